// After a restore, the key store has moved on without this database. Only an administrator can say that this copy is
// now the one in charge.
import { JuniorError } from "@junior-sealed/protocol";
import { and, eq, gt, isNotNull, isNull, lt } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { appendRecords, lockLog, type NewAuditRecord } from "../retention/audit-log.ts";
import { BARE, erasureKeys, erasureRolls } from "../schema/erasure.ts";
import { conversationKeys, conversations } from "../schema/index.ts";
import type { KeyStore } from "./key-store.ts";
import { makeCurrent } from "./roll.ts";
import { checkOwnStore, lockState } from "./state.ts";
import { countRunningTime } from "./window.ts";

/** Deletes the rows that nothing can open any more, and gives a record of each. Their Conversations expire as usual. */
async function dropKeysBefore(tx: Database, oldest: number): Promise<NewAuditRecord[]> {
  const unopenable = and(gt(conversationKeys.epoch, BARE), lt(conversationKeys.epoch, oldest));
  const rows = await tx
    .select({
      accountId: conversations.accountId,
      conversationId: conversations.id,
      head: { seq: conversations.headSeq, hash: conversations.headHash },
      lastActivityAt: conversations.lastActivityAt,
      generation: conversationKeys.generation,
      epoch: conversationKeys.epoch,
    })
    .from(conversationKeys)
    .innerJoin(conversations, eq(conversations.id, conversationKeys.conversationId))
    .where(unopenable);
  await tx.delete(conversationKeys).where(unopenable);
  await tx.delete(erasureKeys).where(and(gt(erasureKeys.epoch, BARE), lt(erasureKeys.epoch, oldest)));
  return rows.map((row) => ({ kind: "key_dropped", ...row, lastActivityAt: row.lastActivityAt.getTime() }));
}

export interface TakeOverOptions {
  by: string;
  /** The administrator confirms that the old store is gone for good, and that this one is new. */
  storeLost?: boolean;
}

/**
 * Starts an epoch after all that the store has, which shuts out every other copy of the database. The epochs that this
 * one never knew are destroyed with its own, after a whole new window. Resolves to how many keys it had to drop.
 */
export function takeOver(db: Database, store: KeyStore, { by, storeLost }: TakeOverOptions): Promise<number> {
  return db.transaction(async (tx) => {
    const state = await lockState(tx);
    const { oldest, newest } = storeLost ? await store.describe() : await checkOwnStore(state, store);
    if (storeLost && (newest > 0 || state.epoch === BARE)) {
      throw new JuniorError(
        "invalid_request",
        "--key-store-lost is for a database that uses erasure, with a key store that is new and empty. No key was changed.",
      );
    }
    const epoch = Math.max(newest, state.epoch) + 1;
    const dropped = await dropKeysBefore(tx, storeLost ? epoch : oldest);
    await tx
      .update(erasureRolls)
      .set({ retiredAtMs: await countRunningTime(tx) })
      .where(and(isNull(erasureRolls.erasedPosition), isNotNull(erasureRolls.retiredAtMs)));
    await store.allocate(epoch, newest === 0);
    await makeCurrent(tx, state, store, epoch);
    if (storeLost) dropped.unshift({ kind: "admin", action: "key_store_lost", accountId: null, by });
    await appendRecords(tx, await lockLog(tx), dropped);
    // With every older epoch dropped, no row is left for a roll to move, so their window starts here.
    if ((await tx.$count(erasureKeys)) === 1) {
      await tx
        .update(erasureRolls)
        .set({ retiredAtMs: await countRunningTime(tx) })
        .where(isNull(erasureRolls.retiredAtMs));
    }
    return dropped.length - Number(Boolean(storeLost));
  });
}
