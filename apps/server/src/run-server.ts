import { JuniorError } from "@junior-sealed/protocol";
import { ErasureStopped, openDatabase, quickStart } from "@junior-sealed/server-store";
import { createApp, type Routes } from "./app.ts";
import { ownerRoutes } from "./embedded/owner-routes.ts";
import { type Ownership, provesOwnership } from "./embedded/ownership.ts";
import { operatorError } from "./http/failures.ts";
import { type Listener, listen } from "./http/listen.ts";
import { NO_METER } from "./metrics/meter.ts";
import { type Services, type Settings, startServices } from "./services.ts";

interface Address {
  host: string;
  port: number;
}

export interface RunOptions extends Omit<Settings, "meter"> {
  /** PostgreSQL's URL, or the right to open the embedded database, which ends with the server. */
  database: string | Ownership;
  /** Where devices connect. A device's own server has only its private address. */
  address?: Address;
  /** Where Prometheus connects. Without it nothing is counted. */
  metricsAddress?: Address;
  routes?: Routes;
}

/** A device's own server has no log that anyone reads, so it tells the device why no history would open. */
async function checkKeyStore({ erasure }: Services): Promise<void> {
  await erasure.keyring.confirm().catch((error: unknown) => {
    throw error instanceof ErasureStopped
      ? new JuniorError("server_unavailable", error.message, "mend-key-store")
      : error;
  });
}

/** Opens the database and serves it. Whatever was started is undone if a later step fails. */
export async function runServer({
  database,
  address,
  metricsAddress,
  routes,
  ...settings
}: RunOptions): Promise<Listener> {
  const embedded = typeof database === "string" ? undefined : database;
  const listeners: Listener[] = [];
  const undo: (() => void | Promise<void>)[] = embedded ? [embedded.release] : [];
  let closed: Promise<void> | undefined;

  function close(): Promise<void> {
    // A step that fails must not keep the later ones from running.
    closed ??= undo.reduceRight<Promise<void>>((earlier, step) => earlier.finally(step), Promise.resolve());
    return closed;
  }

  try {
    const connection = await openDatabase(
      typeof database === "string" ? { url: database } : { folder: database.folder },
    );
    undo.push(connection.close);
    const metrics = metricsAddress && (await import("./metrics/prometheus.ts")).createMetrics();
    const services = await startServices(connection, { ...settings, meter: metrics ?? NO_METER });
    undo.push(services.upkeep.close, async () => {
      embedded?.withdraw();
      services.watcher.close();
      await Promise.all(listeners.map((listener) => listener.close()));
    });
    if (!address) await checkKeyStore(services);
    if (address) listeners.push(await listen(createApp(services, routes), address));
    if (embedded) {
      const own = await listen(createApp(services, ownerRoutes(embedded.secret)), { host: "127.0.0.1", port: 0 });
      listeners.push(own);
      embedded.announce(own.url, settings.policy);
    }
    if (metrics) {
      const scraped = await listen(metrics.app(services), { ...metricsAddress, setBy: "JUNIOR_METRICS_PORT" });
      listeners.push(scraped);
      settings.log.info({ url: `${scraped.url}/metrics` }, "serving metrics");
    }
    return { url: (listeners[0] as Listener).url, close };
  } catch (error) {
    await close().catch(() => {});
    throw operatorError(error);
  }
}

/** A device's own server. Most commands end within seconds, too soon for optimised WebAssembly to repay its cost. */
export function runEmbeddedServer(options: RunOptions & { database: Ownership }): Promise<Listener> {
  return quickStart(async () => {
    const server = await runServer(options);
    // The HTTP parser behind `fetch` is WebAssembly too, so it gets its first use here.
    await provesOwnership({ url: server.url, secret: options.database.secret });
    return server;
  });
}
