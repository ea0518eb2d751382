import { type DeviceLog, fromBase64, parseEntry, verifyDeviceLog } from "@junior-sealed/crypto-envelope/verify";
import { type CreateAccount, hasCode, type KeyUpdate, type LogAppend, serverError } from "@junior-sealed/protocol";
import { eq, sql } from "drizzle-orm";
import { type Caller, lockAccount } from "../access/caller.ts";
import { redeemInvitation } from "../access/invitations.ts";
import type { Database } from "../database/database.ts";
import { recordAudit } from "../retention/index.ts";
import { accounts, deviceLog, devices, pairings } from "../schema/index.ts";
import { readEntries } from "./read-account.ts";
import { checkHeads, clearEvents, storeKeyUpdate } from "./rotation.ts";
import { endAccess } from "./suspension.ts";

/** What fails verification in a request is the sender's mistake, not tampering with what is stored. */
function fromRequest<T>(verify: () => T): T {
  try {
    return verify();
  } catch (error) {
    throw hasCode(error, "history_tampered", "upgrade_needed") ? serverError("invalid_request") : error;
  }
}

/** Stores what `log` has from index `from` on, and brings the devices and keys into line with it. */
async function storeEntries(
  tx: Database,
  log: DeviceLog,
  from: number,
  keys: KeyUpdate,
  replaces: boolean,
): Promise<void> {
  const { accountId } = log;
  for (const [offset, { body, signature, countersignatures }] of log.entries.slice(from).entries()) {
    const joined = Buffer.concat(countersignatures.map(fromBase64));
    await tx
      .insert(deviceLog)
      .values({ accountId, position: from + offset, body, signature, countersignatures: joined });
  }
  for (const { id, role, keys, addedAt, revokedAt } of log.members.values()) {
    if (addedAt >= from) {
      const row = { id, accountId, role, signingKey: keys.signing };
      // A token names only a key, so each key must belong to only one account.
      const added = await tx.insert(devices).values(row).onConflictDoNothing().returning();
      if (added.length === 0) throw serverError("account_exists");
    }
    if (revokedAt !== undefined && revokedAt >= from) {
      await tx.update(devices).set({ revokedAt: sql`now()` }).where(eq(devices.id, id));
      await endAccess(tx, accountId, [id]);
    }
  }
  await storeKeyUpdate(tx, keys, { log, from, replaces });
}

async function recordDeviceChanges(tx: Database, log: DeviceLog, from: number): Promise<void> {
  for (const { id, role, keys, addedAt, revokedAt = -1 } of log.members.values()) {
    if (role !== "device") continue;
    const record = {
      kind: "device",
      accountId: log.accountId,
      deviceId: id,
      signingKey: keys.signing,
      by: null,
    } as const;
    if (addedAt >= from) await recordAudit(tx, { ...record, action: "added" });
    if (revokedAt >= from) await recordAudit(tx, { ...record, action: "revoked" });
  }
}

/** Makes the account that `entry` starts. Sending the same entry again succeeds, and uses no invitation. */
export async function createAccount(db: Database, { invite, entry, keys }: CreateAccount): Promise<void> {
  const log = fromRequest(() => verifyDeviceLog([entry]));
  const id = log.accountId;
  await db.transaction(async (tx) => {
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${id}))`);
    if ((await tx.$count(accounts, eq(accounts.id, id))) > 0) return;
    const email = await redeemInvitation(tx, invite);
    await tx.insert(accounts).values({ id, email, logHead: log.head, logLength: 1, generation: log.generation });
    await storeEntries(tx, log, 0, keys, true);
    await recordDeviceChanges(tx, log, 0);
  });
}

/** Appends to the device log if it still ends where the caller thinks. Repeating a stored append succeeds. */
export async function appendLog(db: Database, caller: Caller, { entries, keys }: LogAppend): Promise<void> {
  const parsed = fromRequest(() => entries.map(({ body }) => parseEntry(body)));
  const from = parsed[0]?.index ?? 0;
  const rotates = parsed.at(-1)?.action.kind === "rotate";
  const restores = entries.length > 1;
  if (restores && !rotates) throw serverError("invalid_request");

  await db.transaction(async (tx) => {
    const account = await lockAccount(tx, caller, "no key update");
    const stored = await readEntries(tx, account.id);
    if (entries.every(({ body }, offset) => stored[from + offset]?.body === body)) return;
    if (from !== stored.length || parsed[0]?.previous !== account.logHead) throw serverError("log_stale");
    const before = verifyDeviceLog(stored);
    const log = fromRequest(() => verifyDeviceLog(entries, before));
    const { accountId, generation } = log;
    if (rotates) await checkHeads(tx, log, log.entries.length - 1);

    await storeEntries(tx, log, from, keys, rotates);
    await tx
      .update(accounts)
      .set({ logHead: log.head, logLength: log.entries.length, generation, rotating: account.rotating || rotates })
      .where(eq(accounts.id, accountId));
    if (rotates) await tx.delete(pairings).where(eq(pairings.accountId, accountId));
    const places = parsed.flatMap(({ action }) => (action.kind === "clear" ? action.events : []));
    // After a restore these entries cannot be left out, and a Hold must not keep a revocation from landing.
    const cleared = await clearEvents(tx, accountId, places, restores ? "skip" : "refuse");

    for (const place of cleared) await recordAudit(tx, { kind: "cleared", accountId, ...place });
    await recordDeviceChanges(tx, log, from);
    if (rotates) await recordAudit(tx, { kind: "rotation", action: "started", accountId, generation });
  });
}
