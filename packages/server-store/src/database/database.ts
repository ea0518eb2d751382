import { DrizzleQueryError, type SQL, sql } from "drizzle-orm";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";

type Result<Row> = { rows: Row[] };

interface Rows extends PgQueryResultHKT {
  type: Result<this["row"]>;
}

/**
 * Drizzle over `pg` or PGlite, or a transaction on either. PGlite is one session: inside a transaction, using the
 * outer handle hangs. Nothing may outlive a transaction in its session, since PgBouncer hands that session on.
 */
export type Database = PgDatabase<Rows>;

export const NOTIFY_CHANNEL = "junior";

/** An open database. */
export interface Connection {
  db: Database;
  /** Reports each NOTIFY that arrives. Some never do, so a listener must poll as well. */
  listen(onNotice: (payload: string) => void): Promise<void>;
  close(): Promise<void>;
}

/** False for a standby, or a database that was set to read-only. Rejects unless it answers. */
export async function isWritable(db: Database): Promise<boolean> {
  const { rows } = await db.execute<{ transaction_read_only: string }>(sql`show transaction_read_only`);
  return rows[0]?.transaction_read_only === "off";
}

/** A moment this far ahead, by the database's clock. */
export const inSeconds = (seconds: number): SQL<Date> => sql`now() + make_interval(secs => ${seconds})`;

const ROWS_PER_PAGE = 2000;

/** One pass through a cursor, which ends with the transaction and so is safe behind PgBouncer. */
export async function* pages<Fields>(tx: Database, query: SQL): AsyncIterable<Fields[]> {
  await tx.execute(sql`declare junior_export no scroll cursor for ${query}`);
  for (;;) {
    const { rows } = await tx.execute(sql.raw(`fetch ${ROWS_PER_PAGE} from junior_export`));
    if (rows.length === 0) break;
    yield rows as Fields[];
  }
  await tx.execute(sql`close junior_export`);
}

/** No connection to the database could be made. */
export class ConnectError extends Error {}

/**
 * SQLSTATEs that a retry may cure: connection, sign-in, missing database, shutdown, resources, deadlock, standby and
 * I/O.
 */
const TRANSIENT_CODES = /^(08|28|3D|57|53|40|25006|58|55P03)/;

/**
 * What a database error means to a client, and the code to log. Its message is never used: it can quote the query's
 * parameters. Undefined for any other error.
 */
export function databaseFailure(
  error: unknown,
): { code: "server_storage_full" | "server_unavailable" | "server_error"; cause: string } | undefined {
  const wrapped = error instanceof DrizzleQueryError || error instanceof ConnectError;
  const { code, severity } = ((wrapped ? error.cause : error) ?? {}) as { code?: unknown; severity?: unknown };
  if (!wrapped && !severity) return undefined;
  const cause = typeof code === "string" && /^[A-Z0-9_]{1,30}$/.test(code) ? code : "no_connection";
  if (cause === "53100" || cause === "ENOSPC") return { code: "server_storage_full", cause };
  return { code: !severity || TRANSIENT_CODES.test(cause) ? "server_unavailable" : "server_error", cause };
}
