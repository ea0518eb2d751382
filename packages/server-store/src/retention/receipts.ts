// Every deletion removes rows and issues Receipts. Both happen in one transaction, so neither happens alone.
import { type ErasureReach, type Receipt, serverError } from "@junior-sealed/protocol";
import { and, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { conversations } from "../schema/conversations.ts";
import { holds, tombstones } from "../schema/retention.ts";
import { appendRecords, lockLog, ROWS_PER_INSERT } from "./audit-log.ts";
import { retentionSeconds } from "./expiry.ts";

type Removed = Omit<Receipt, "kind" | "time" | "reason" | "request"> & { reach: ErasureReach };

const REACH = sql<ErasureReach>`case
  when not junior_conversations.began_bare then 'all_copies'
  when (select epoch > 0 from junior_erasure limit 1) and exists (
    select from junior_accounts where junior_accounts.id = junior_conversations.account_id and bare_generation is null
  ) then 'since_rotation'
  else 'none' end`;

/** Deletes Conversations, and with them their events and keys. */
export async function removeConversations(tx: Database, which: SQL | undefined): Promise<Removed[]> {
  const rows = await tx.delete(conversations).where(which).returning({
    accountId: conversations.accountId,
    conversationId: conversations.id,
    seq: conversations.headSeq,
    hash: conversations.headHash,
    lastActivityAt: conversations.lastActivityAt,
    retentionSeconds,
    reach: REACH,
  });
  return rows.map(({ seq, hash, lastActivityAt, ...row }) => ({
    ...row,
    head: { seq, hash },
    lastActivityAt: lastActivityAt.getTime(),
  }));
}

/** Writes a Receipt and a tombstone for each. Throws `on_hold`, which undoes the deletion, if a Hold came first. */
export async function issueReceipts(
  tx: Database,
  removed: Removed[],
  cause: Pick<Receipt, "reason" | "request">,
): Promise<void> {
  if (removed.length === 0) return;
  const end = await lockLog(tx);
  // A Hold on an account locks none of its Conversations. It does need the log's lock, which we hold, so none can
  // arrive after this check.
  const accountIds = [...new Set(removed.map(({ accountId }) => accountId))];
  const held = await tx.$count(holds, and(inArray(holds.accountId, accountIds), isNull(holds.conversationId)));
  if (held > 0) throw serverError("on_hold");

  const receipts = removed.map(({ reach: _, ...conversation }) => ({
    kind: "purged" as const,
    ...conversation,
    ...cause,
  }));
  await appendRecords(tx, end, receipts);
  const rows = removed.map(({ conversationId, accountId, reach }, offset) => ({
    conversationId,
    accountId,
    reach,
    position: end.tree.size + offset,
  }));
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
    await tx.insert(tombstones).values(rows.slice(start, start + ROWS_PER_INSERT));
  }
}

/** Whose this Conversation was, if it has been deleted. */
export async function formerOwner(db: Database, conversationId: string): Promise<string | undefined> {
  return (await db.select().from(tombstones).where(eq(tombstones.conversationId, conversationId)))[0]?.accountId;
}
