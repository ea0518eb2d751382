import { sql } from "drizzle-orm";
import type { Database } from "./database/database.ts";
import { expiresAt, isExpired, now } from "./retention/index.ts";
import { conversations } from "./schema/index.ts";

export interface Statistics {
  /** Conversations that have expired and wait for the purge. */
  expired: number;
  /** How long ago the first of them expired. */
  purgeLagSeconds: number;
  databaseBytes: number;
  /** Whether PostgreSQL is set to sync a commit to disk before it answers. */
  durable: boolean;
  erasureEpoch: number;
}

/** The state of the whole database, for metrics. It reads one row for each Conversation. */
export async function readStatistics(db: Database): Promise<Statistics> {
  const [statistics] = await db
    .select({
      expired: sql<number>`count(*)::integer`,
      purgeLagSeconds: sql<number>`coalesce(extract(epoch from ${now} - min(${expiresAt})), 0)::float8`,
      databaseBytes: sql<number>`pg_database_size(current_database())::float8`,
      durable: sql<boolean>`current_setting('fsync') = 'on' and current_setting('synchronous_commit') <> 'off'`,
      erasureEpoch: sql<number>`(select epoch from junior_erasure limit 1)`,
    })
    .from(conversations)
    .where(isExpired);
  return statistics as Statistics;
}
