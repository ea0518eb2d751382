// Time and expiry as SQL. All but `now` speak of the row of `junior_conversations` in the query, which must not be
// aliased. They see the Holds as of the statement's start, so lock the row in one statement and ask in the next.
import { MAX_RETENTION_SECONDS } from "@junior-sealed/protocol";
import { type SQL, sql } from "drizzle-orm";
import { conversations } from "../schema/conversations.ts";

// Names are spelled out: in a one-table query Drizzle drops the table's name, and a subquery would capture the column.

/** PostgreSQL's time to the millisecond, never below the stored high-water mark. */
export const now: SQL<Date> = sql`greatest(
  date_trunc('milliseconds', clock_timestamp()), (select high_water_at from junior_audit_head limit 1)
)`.mapWith(conversations.lastActivityAt);

/** The owner's choice or the recorded policy, whichever is shorter. */
export const retentionSeconds: SQL<number> = sql`least(
  junior_conversations.retention_seconds,
  (select junior_policy.retention_seconds from junior_policy limit 1),
  ${sql.raw(`${MAX_RETENTION_SECONDS}`)}
)`.mapWith(Number);

/** When the Conversation expires, were there no Hold. */
export const expiresAt: SQL<Date> =
  sql`(junior_conversations.last_activity_at + ${retentionSeconds} * interval '1 second')`.mapWith(
    conversations.lastActivityAt,
  );

export const isHeld: SQL<boolean> = sql<boolean>`exists (
  select from junior_holds where junior_holds.account_id = junior_conversations.account_id
    and (junior_holds.conversation_id is null or junior_holds.conversation_id = junior_conversations.id)
)`;

/** Past its retention and not held: to be refused, and purged. */
export const isExpired: SQL<boolean> = sql<boolean>`(${expiresAt} <= ${now} and not ${isHeld})`;

export const MAX_SKEW_MS = 5 * 60_000;

/** Whether this machine's clock vouches for the database's time. */
export function clocksAgree(databaseTime: number): boolean {
  return Math.abs(databaseTime - Date.now()) < MAX_SKEW_MS;
}
