import { createDirectModel, modelSettingsFromEnv } from "@junior-sealed/model";
import { allowsModel, JuniorError } from "@junior-sealed/protocol";
import { destination, pino } from "pino";
import type { Routes } from "./app.ts";
import { findOwner, type Ownership } from "./embedded/ownership.ts";
import { erasureSettings } from "./erasure-settings.ts";
import type { Listener } from "./http/listen.ts";
import type { Log } from "./log.ts";
import { webhookFromEnv } from "./notices/webhook.ts";
import { runServer } from "./run-server.ts";
import { databaseUrl, readPolicy, wholeNumber } from "./settings.ts";

const DEFAULT_PORT = 8787;
const LOG_LEVELS = ["debug", "info", "error", "silent"];

export interface ServerOptions {
  env: NodeJS.ProcessEnv;
  /** The server's own files: the audit key and, without DATABASE_URL, the database. */
  home: string;
  host?: string;
  /** 0 picks a free one. */
  port?: number;
  /** By default, JSON lines on standard error. */
  log?: Log;
  /** More routes behind the same middleware, such as a benchmark's plaintext twin. */
  routes?: Routes;
}

function standardErrorLog({ JUNIOR_LOG_LEVEL }: NodeJS.ProcessEnv): Log {
  const level = JUNIOR_LOG_LEVEL || "info";
  if (!LOG_LEVELS.includes(level)) {
    throw new JuniorError("invalid_setting", `JUNIOR_LOG_LEVEL must be one of ${LOG_LEVELS.join(", ")}.`);
  }
  // A full disk under the log must not take the server down with it.
  const stream = destination({ dest: 2, sync: true, maxLength: 2 ** 20 }).on("error", () => {});
  return pino({ level }, stream);
}

async function ownDatabase(home: string): Promise<Ownership> {
  const found = await findOwner(home);
  if ("release" in found) return found;
  throw new JuniorError(
    "database_unavailable",
    `Process ${found.pid} is already serving the database in ${home}. Stop it, or set DATABASE_URL to run several servers.`,
  );
}

export async function startServer({
  env,
  home,
  host = "127.0.0.1",
  port = DEFAULT_PORT,
  routes,
  ...options
}: ServerOptions): Promise<Listener> {
  const policy = readPolicy(env);
  const log = options.log ?? standardErrorLog(env);
  const modelSettings = modelSettingsFromEnv(env);
  const model = modelSettings && createDirectModel(modelSettings);
  if (model && !allowsModel(policy, model.info))
    log.error({ code: "model_not_allowed" }, "the policy forbids JUNIOR_MODEL");
  const usesSignOn = Object.entries(env).some(([name, value]) => name.startsWith("JUNIOR_OIDC_") && value);
  const identityProvider = usesSignOn
    ? (await import("./identity-provider.ts")).createIdentityProvider(env)
    : undefined;
  const webhook = webhookFromEnv(env);
  const metricsPort = wholeNumber(env, "JUNIOR_METRICS_PORT", 0, 65_535);
  const metricsHost = env.JUNIOR_METRICS_HOST || "127.0.0.1";
  const url = databaseUrl(env);
  const erasure = erasureSettings(env, url ? undefined : home);

  const database = url ?? (await ownDatabase(home));
  const server = await runServer({
    database,
    address: { host, port },
    metricsAddress: metricsPort === undefined ? undefined : { host: metricsHost, port: metricsPort },
    erasureSettings: erasure,
    webhook,
    routes,
    home,
    policy,
    log,
    model,
    identityProvider,
  });
  log.info({ url: server.url }, "listening");
  return server;
}
