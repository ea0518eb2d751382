import { serverError } from "@junior-sealed/protocol";
import { and, eq, inArray, lt } from "drizzle-orm";
import { type Caller, lockAccount } from "../access/caller.ts";
import type { Database } from "../database/database.ts";
import { recordAudit } from "../retention/index.ts";
import { accounts, conversationEvents, conversationKeys, conversations, olderKeys } from "../schema/index.ts";

/** Deletes every older key, provided that no event needs one. */
export function finishRotation(
  db: Database,
  caller: Caller,
  generation: number,
): Promise<"finished" | "already" | "unfinished"> {
  const { accountId } = caller;
  return db.transaction(async (tx) => {
    const account = await lockAccount(tx, caller, "no key update");
    if (generation !== account.generation) throw serverError("log_stale");
    if (!account.rotating) return "already";
    const owned = tx.select({ id: conversations.id }).from(conversations).where(eq(conversations.accountId, accountId));
    const older = and(
      inArray(conversationEvents.conversationId, owned),
      lt(conversationEvents.keyGeneration, generation),
    );
    if ((await tx.$count(conversationEvents, older)) > 0) return "unfinished";
    await tx
      .delete(conversationKeys)
      .where(and(inArray(conversationKeys.conversationId, owned), lt(conversationKeys.generation, generation)));
    await tx.delete(olderKeys).where(eq(olderKeys.accountId, accountId));
    // A rotation that began before erasure was turned on may have stored its own keys bare.
    const bareGeneration = account.bareGeneration === generation ? generation : null;
    await tx.update(accounts).set({ rotating: false, bareGeneration }).where(eq(accounts.id, accountId));
    await recordAudit(tx, { kind: "rotation", action: "completed", accountId, generation });
    return "finished";
  });
}
