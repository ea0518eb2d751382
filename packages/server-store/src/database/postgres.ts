import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { ConnectError, type Connection, type Database, databaseFailure, NOTIFY_CHANNEL } from "./database.ts";

const CONNECT_TIMEOUT_MS = 10_000;
/** A database that has gone silent, or waits for a lost standby, would otherwise keep a connection for good. */
const QUERY_TIMEOUT_MS = 60_000;
const RELISTEN_MS = 2000;

/** A broken connection also fails its query. Without a listener, its `error` event would end the process. */
const ignore = (): void => {};

/** A pool on PostgreSQL. It connects on first use, and again after any failure. */
export function connectPostgres(url: string): Connection {
  const config = {
    connectionString: url,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    // Kept by this process, so PgBouncer needs to know nothing of it. The URL may set another.
    query_timeout: QUERY_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    fallback_application_name: "junior-sealed",
  };
  const pool = new pg.Pool(config);
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));

  const db = drizzle(pool) as unknown as Database;
  // Drizzle's own never gives back a connection whose BEGIN failed, so each restart of PostgreSQL would shrink the pool.
  db.transaction = async (work, options) => {
    const client = await pool.connect().catch((cause: unknown) => {
      throw new ConnectError("No connection to PostgreSQL.", { cause });
    });
    let suspect = false;
    try {
      // Our code reads again after each lock. Under a stricter isolation level that read would return old rows.
      return await (drizzle(client) as unknown as Database).transaction(work, {
        isolationLevel: "read committed",
        ...options,
      });
    } catch (error) {
      // It may be stuck in a statement, or lead to a primary that has become a standby.
      suspect = databaseFailure(error)?.code === "server_unavailable";
      throw error;
    } finally {
      client.release(suspect);
    }
  };

  let listener: pg.Client | undefined;
  let retry: NodeJS.Timeout | undefined;
  let closed = false;

  async function listen(onNotice: (payload: string) => void): Promise<void> {
    const client = new pg.Client(config);
    listener = client;
    client.on("error", ignore).on("notification", ({ payload }) => onNotice(payload ?? ""));
    client.once("end", () => {
      if (!closed) retry = setTimeout(() => void listen(onNotice), RELISTEN_MS).unref();
    });
    try {
      await client.connect();
      await client.query(`listen ${NOTIFY_CHANNEL}`);
    } catch {
      await client.end();
    }
  }

  async function close(): Promise<void> {
    closed = true;
    clearTimeout(retry);
    await Promise.all([listener?.end(), pool.end()]);
  }

  return { db, listen, close };
}
