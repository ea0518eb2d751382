import { roundTokens } from "@junior-sealed/protocol";
import { readStatistics } from "@junior-sealed/server-store";
import { Hono } from "hono";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { refusal } from "../http/failures.ts";
import type { App } from "../http/guards.ts";
import { sharedProbe } from "../routes/health.ts";
import type { Services } from "../services.ts";
import type { Meter } from "./meter.ts";

const BUCKETS = [0.005, 0.025, 0.1, 0.25, 1, 5, 30];

export interface Metrics extends Meter {
  /** Serves `GET /metrics`, for an address of its own. */
  app(services: Services): App;
}

/** The process's own figures keep monitors running, so all its servers share one set. */
let ofProcess: Registry | undefined;

function processRegistry(): Registry {
  if (!ofProcess) {
    ofProcess = new Registry();
    collectDefaultMetrics({ register: ofProcess });
  }
  return ofProcess;
}

/** What is read at each scrape. The database's figures are left out while it is away. */
function gaugeReader({ db, watcher, auditKey, erasure }: Services): () => Promise<Registry> {
  const statistics = sharedProbe(async () => ({
    ...(await readStatistics(db)),
    canSign: await auditKey().then(Boolean, () => false),
  }));
  // This is a separate probe, so that a stuck key store is not mistaken for a stuck database.
  const erasureWorks = sharedProbe(async () => (await erasure.problem()) === undefined);
  return async () => {
    const registry = new Registry();
    const gauge = (name: string, help: string, value: number | boolean): void =>
      new Gauge({ name: `junior_${name}`, help, registers: [registry] }).set(Number(value));
    const found = await statistics().catch(() => undefined);
    gauge("open_requests", "Requests that wait for news, and relay streams.", watcher.size());
    gauge("database_up", "1 when the database answered within three seconds.", found !== undefined);
    if (!found) return registry;
    gauge("database_bytes", "The size of the database.", found.databaseBytes);
    gauge("database_durable", "1 unless fsync or synchronous_commit is off.", found.durable);
    gauge("expired_conversations", "Conversations that wait for the purge.", found.expired);
    gauge("purge_lag_seconds", "How long ago the first of them expired.", found.purgeLagSeconds);
    gauge("audit_key_ok", "1 when this replica can sign checkpoints.", found.canSign);
    gauge("erasure_epoch", "The number of the current erasure key, or 0 while erasure is off.", found.erasureEpoch);
    gauge("erasure_ok", "0 when erasure has stopped.", (await erasureWorks().catch(() => false)) ?? false);
    return registry;
  };
}

export function createMetrics(): Metrics {
  const registry = new Registry();
  const registers = [registry];
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `junior_${name}_total`, help, labelNames, registers });
  const requests = counter("requests", "Requests answered.", "method", "route", "status");
  const refusals = counter("refusals", "Requests refused, by error code.", "code");
  const relayCalls = counter("relay_calls", "Calls to the model, by how they ended.", "outcome");
  const relayTokens = counter("relay_tokens", "Tokens relayed, each call rounded up to a power of two.");
  const jobs = counter("jobs", "Rounds of background work.", "task", "outcome");
  const seconds = new Histogram({
    name: "junior_request_seconds",
    help: "Time until the answer began.",
    labelNames: ["method", "route"],
    buckets: BUCKETS,
    registers,
  });

  return {
    request({ method, route, status }, ms, code) {
      requests.inc({ method, route, status });
      seconds.observe({ method, route }, ms / 1000);
      if (code) refusals.inc({ code });
    },
    relayed({ finish, error }, tokens) {
      relayCalls.inc({ outcome: error?.code ?? finish });
      // On a quiet server, two scrapes of an exact total would measure one user's text.
      relayTokens.inc(roundTokens(tokens));
    },
    job: (task, outcome) => jobs.inc({ task, outcome }),
    app(services) {
      const [readGauges, process] = [gaugeReader(services), processRegistry()];
      const app: App = new Hono();
      app.get("/metrics", async (c) => {
        const all = Registry.merge([registry, await readGauges(), process]);
        return c.body(await all.metrics(), 200, { "content-type": all.contentType });
      });
      app.notFound(() => refusal("route_not_found"));
      app.onError(() => refusal("server_error"));
      return app;
    },
  };
}
