import { hasCode } from "@junior-sealed/protocol";
import { and, eq, gt, inArray, lt, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import {
  challenges,
  conversationEvents,
  conversationKeys,
  conversations,
  invitations,
  notices,
  olderKeys,
  pairings,
  signOns,
  tokens,
  usage,
  wraps,
} from "../schema/index.ts";
import { auditHead } from "../schema/retention.ts";
import { checkClock } from "./clock.ts";
import { isExpired } from "./expiry.ts";
import { issueReceipts, removeConversations } from "./receipts.ts";

const BATCH = { conversations: 200, events: 10_000 };

interface PurgeOptions {
  /** Only this account's Conversations. */
  accountId?: string;
  /** Stops after the current batch. */
  signal?: AbortSignal;
}

interface Pass extends PurgeOptions {
  waitForLocks: boolean;
}

async function purgeBatch(tx: Database, after: string, pass: Pass): Promise<{ purged: number; last?: string }> {
  // A stuck transaction elsewhere fails this run instead of holding up every later one.
  if (pass.waitForLocks) await tx.execute(sql`set local lock_timeout = '20s'`);
  const owner = pass.accountId === undefined ? undefined : eq(conversations.accountId, pass.accountId);
  const locked = await tx
    .select({ id: conversations.id, headSeq: conversations.headSeq })
    .from(conversations)
    .where(and(gt(conversations.id, after), owner, isExpired))
    .orderBy(conversations.id)
    .limit(BATCH.conversations)
    .for("update", pass.waitForLocks ? {} : { skipLocked: true });

  const ids: string[] = [];
  let events = 0;
  for (const { id, headSeq } of locked) {
    if (events >= BATCH.events) break;
    ids.push(id);
    events += headSeq + 1;
  }
  if (ids.length === 0) return { purged: 0 };
  // Asked again now that the rows are ours: a Hold may have committed while we waited.
  const removed = await removeConversations(tx, and(inArray(conversations.id, ids), isExpired));
  await issueReceipts(tx, removed, { reason: "expired", request: null });
  return { purged: removed.length, last: ids.at(-1) };
}

/** One walk through the Conversations in order of id. */
async function purgePass(db: Database, pass: Pass): Promise<number> {
  let total = 0;
  let after: string | undefined = "";
  while (after !== undefined && !pass.signal?.aborted) {
    const from: string = after;
    try {
      const { purged, last } = await db.transaction((tx) => purgeBatch(tx, from, pass));
      total += purged;
      after = last;
    } catch (error) {
      // A Hold arrived in mid-batch and undid it. The next try leaves that account out.
      if (!hasCode(error, "on_hold")) throw error;
    }
  }
  return total;
}

/**
 * Deletes every expired Conversation, each with its Receipt, then vacuums, and resolves to how many it deleted. Any
 * number of replicas may run it at once. `db` must not be a transaction. Throws `clock_skewed`.
 */
export async function purge(db: Database, options: PurgeOptions = {}): Promise<number> {
  await checkClock(db);
  // Replicas share the work by skipping each other's rows. The second pass waits for the rows that the first one
  // skipped.
  const shared = await purgePass(db, { ...options, waitForLocks: false });
  const awaited = await purgePass(db, { ...options, waitForLocks: true });
  if (!options.signal?.aborted) await vacuum(db);
  return shared + awaited;
}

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

/** Deletes the short-lived rows whose time is up. Every reader already ignores them. */
export async function sweep(db: Database): Promise<void> {
  for (const table of [challenges, invitations, notices, pairings, signOns, tokens, usage]) {
    await db.delete(table).where(lt(table.expiresAt, sql`now()`));
  }
}
