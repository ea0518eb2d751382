import { hashSchema, JuniorError } from "@junior-sealed/protocol";
import { eq } from "drizzle-orm";
import { noSuchAccount } from "../access/caller.ts";
import type { Database } from "../database/database.ts";
import { accounts, conversations } from "../schema/index.ts";
import { holds } from "../schema/retention.ts";
import { recordAudit } from "./audit-log.ts";
import { vacuum } from "./purge.ts";
import { issueReceipts, removeConversations } from "./receipts.ts";

/** Locks the account's row against every append, Hold and change of keys. Throws `account_not_found`. */
export async function lockWholeAccount(tx: Database, accountId: string): Promise<void> {
  const query = tx.select({ id: accounts.id }).from(accounts).where(eq(accounts.id, accountId));
  if (!hashSchema.safeParse(accountId).success || (await query.for("update")).length === 0) {
    throw noSuchAccount();
  }
}

/**
 * Deletes an account with its devices, keys and Conversations, for an owner who has lost every key and must start
 * again. Resolves to the number of Receipts. Throws `on_hold` while any Hold touches the account.
 */
export async function resetAccount(db: Database, accountId: string, by: string): Promise<number> {
  const count = await db.transaction(async (tx) => {
    await lockWholeAccount(tx, accountId);
    if ((await tx.$count(holds, eq(holds.accountId, accountId))) > 0) {
      throw new JuniorError(
        "on_hold",
        "This account, or one of its Conversations, is under a legal hold. Nothing was deleted. Release the Hold first.",
      );
    }
    const owned = eq(conversations.accountId, accountId);
    // In order of id, as the purge takes them.
    await tx.select({ id: conversations.id }).from(conversations).where(owned).orderBy(conversations.id).for("update");
    const removed = await removeConversations(tx, owned);
    await tx.delete(accounts).where(eq(accounts.id, accountId));
    await recordAudit(tx, { kind: "admin", action: "reset", accountId, by });
    await issueReceipts(tx, removed, { reason: "account_reset", request: null });
    return removed.length;
  });
  await vacuum(db);
  return count;
}
