import { eq, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { conversationEvents, conversationKeys, conversations, olderKeys, wraps } from "../schema/index.ts";
import { auditHead } from "../schema/retention.ts";

const TABLES = sql.join([conversationKeys, olderKeys, wraps, conversations, conversationEvents], sql`, `);

/**
 * Frees the space of deleted events and keys, if the audit log has recorded a deletion or a rotation since the last
 * time. Every purge ends with it. `db` must not be a transaction.
 */
export async function vacuum(db: Database): Promise<void> {
  const [head] = await db.select().from(auditHead);
  if (!head?.vacuumOwed) return;
  await db.execute(sql`vacuum ${TABLES}`);
  // If the log has grown meanwhile, there may be more to free.
  await db.update(auditHead).set({ vacuumOwed: false }).where(eq(auditHead.size, head.size));
}
