// What a change of an account's keys does in the database. `append-log.ts` starts one, and `finishRotation` ends it.
import type { DeviceLog } from "@junior-sealed/crypto-envelope/verify";
import { type EventPlace, type KeyUpdate, serverError } from "@junior-sealed/protocol";
import { and, eq, inArray, isNotNull, isNull, lt, max, or } from "drizzle-orm";
import { type Caller, lockAccount } from "../access/caller.ts";
import type { Database } from "../database/database.ts";
import { isExpired, isHeld, recordAudit } from "../retention/index.ts";
import {
  accounts,
  conversationEvents,
  conversationKeys,
  conversations,
  deviceNames,
  devices,
  olderKeys,
  wraps,
} from "../schema/index.ts";

function areDistinct<T>(items: T[], isAllowed: (item: T) => boolean): boolean {
  return new Set(items).size === items.length && items.every(isAllowed);
}

/** Whether the update is for exactly the keys that the entries from `from` on call for. */
function hasExpectedKeys(update: KeyUpdate, log: DeviceLog, from: number, replaces: boolean): boolean {
  const members = [...log.members.values()].filter(({ addedAt }) => replaces || addedAt >= from);
  const recipients = new Set(members.filter(({ revokedAt }) => revokedAt === undefined).map(({ id }) => id));
  const named = new Set(members.filter(({ role }) => role === "device").map(({ id }) => id));
  return (
    update.wraps.length === recipients.size &&
    areDistinct(
      update.wraps.map(({ keyId }) => keyId),
      (id) => recipients.has(id),
    ) &&
    areDistinct(
      update.names.map(({ deviceId }) => deviceId),
      (id) => named.has(id),
    ) &&
    areDistinct(
      update.olderKeys.map(({ generation }) => generation),
      (older) => replaces && older < log.generation,
    )
  );
}

/** Stores the keys that come with new log entries. When those start a generation, the keys replace all others. */
export async function storeKeyUpdate(
  tx: Database,
  update: KeyUpdate,
  { log, from, replaces }: { log: DeviceLog; from: number; replaces: boolean },
): Promise<void> {
  const { accountId } = log;
  if (!hasExpectedKeys(update, log, from, replaces)) throw serverError("invalid_request");
  if (replaces) {
    const inUse = await tx
      .selectDistinct({ generation: conversationKeys.generation })
      .from(conversationKeys)
      .innerJoin(conversations, eq(conversations.id, conversationKeys.conversationId))
      .where(eq(conversations.accountId, accountId));
    const kept = new Set(update.olderKeys.map(({ generation }) => generation));
    if (inUse.some(({ generation }) => !kept.has(generation))) throw serverError("key_missing");
    const members = [...log.members.keys()];
    await tx.delete(wraps).where(inArray(wraps.keyId, members));
    await tx.delete(deviceNames).where(inArray(deviceNames.deviceId, members));
    await tx.delete(olderKeys).where(eq(olderKeys.accountId, accountId));
  }
  if (update.wraps.length > 0) await tx.insert(wraps).values(update.wraps);
  if (update.names.length > 0) await tx.insert(deviceNames).values(update.names);
  if (update.olderKeys.length > 0)
    await tx.insert(olderKeys).values(update.olderKeys.map((key) => ({ ...key, accountId })));
}

/**
 * Refuses a rotation that misses an event of a device that it revokes: no reader would accept that Conversation again.
 * A suspended device cannot have written since the heads were read. So if the rotation leaves out some of its
 * events, they did not verify, and that must not block the revocation. An expired Conversation is still checked, because
 * an older device cannot see it and a Hold can bring it back. The account must be locked.
 */
export async function checkHeads(tx: Database, log: DeviceLog, index: number): Promise<void> {
  const revoked = [...log.members.values()].filter(({ revokedAt }) => revokedAt === index).map(({ id }) => id);
  if (revoked.length === 0) return;
  const newest = await tx
    .select({ id: conversations.id, seq: max(conversationEvents.seq) })
    .from(conversations)
    .innerJoin(conversationEvents, eq(conversationEvents.conversationId, conversations.id))
    .innerJoin(devices, eq(devices.id, conversationEvents.authorDeviceId))
    .where(
      and(
        eq(conversations.accountId, log.accountId),
        inArray(devices.id, revoked),
        or(isNull(devices.suspendedAt), isExpired),
      ),
    )
    .groupBy(conversations.id);
  const heads = log.fixedHeads.get(index);
  if (newest.some(({ id, seq }) => (seq ?? 0) > (heads?.get(id)?.seq ?? -1))) throw serverError("log_stale");
}

/** Drops the ciphertext of those of the events that are the account's and still there, and lists them. */
export async function clearEvents(
  tx: Database,
  accountId: string,
  places: EventPlace[],
  whenHeld: "refuse" | "skip",
): Promise<Omit<EventPlace, "hash">[]> {
  const cleared: Omit<EventPlace, "hash">[] = [];
  for (const { conversationId, seq, hash } of places.toSorted((a, b) =>
    a.conversationId.localeCompare(b.conversationId),
  )) {
    const owned = and(eq(conversations.id, conversationId), eq(conversations.accountId, accountId));
    if ((await tx.select({ id: conversations.id }).from(conversations).where(owned).for("no key update")).length === 0)
      continue;
    const event = and(
      eq(conversationEvents.conversationId, conversationId),
      eq(conversationEvents.seq, seq),
      eq(conversationEvents.eventHash, hash),
      isNotNull(conversationEvents.ciphertext),
    );
    if ((await tx.$count(conversationEvents, event)) === 0) continue;
    if ((await tx.$count(conversations, and(owned, isHeld))) > 0) {
      if (whenHeld === "skip") continue;
      throw serverError("on_hold");
    }
    await tx.update(conversationEvents).set({ keyGeneration: null, ciphertext: null }).where(event);
    cleared.push({ conversationId, seq });
  }
  return cleared;
}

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
