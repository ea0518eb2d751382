import { JuniorError, serverError } from "@junior-sealed/protocol";
import { and, eq, inArray, sql } from "drizzle-orm";
import { announceCutOff, type Caller, lockAccount, noSuchAccount } from "../access/caller.ts";
import type { Database } from "../database/database.ts";
import { recordAudit } from "../retention/index.ts";
import { accounts, conversations, devices, pairings, tokens } from "../schema/index.ts";

/** Ends the keys' tokens, open requests, pairings and leases. */
export async function endAccess(tx: Database, accountId: string, keyIds: string[]): Promise<void> {
  await tx.delete(tokens).where(inArray(tokens.keyId, keyIds));
  await tx.delete(pairings).where(inArray(pairings.deviceId, keyIds));
  // A row that someone else holds is being purged, or its lease will run out: neither is worth waiting for.
  const leased = tx
    .select({ id: conversations.id })
    .from(conversations)
    .where(and(eq(conversations.accountId, accountId), inArray(conversations.leaseDeviceId, keyIds)))
    .for("no key update", { skipLocked: true });
  await tx
    .update(conversations)
    .set({ leaseDeviceId: null, leaseExpiresAt: null })
    .where(inArray(conversations.id, leased));
  await announceCutOff(tx);
}

/** Finds a device. It never finds a recovery key, because a thief must not be able to suspend that. */
export async function findDevice(db: Database, id: string, accountId: string): Promise<typeof devices.$inferSelect> {
  const [device] = await db
    .select()
    .from(devices)
    .where(and(eq(devices.id, id), eq(devices.role, "device")));
  if (device?.accountId !== accountId) throw serverError("device_not_found");
  return device;
}

/** The account must be locked. */
async function setSuspended(
  tx: Database,
  accountId: string,
  deviceId: string,
  suspended: boolean,
  by: string | null,
): Promise<void> {
  const { signingKey, suspendedAt, revokedAt } = await findDevice(tx, deviceId, accountId);
  if (revokedAt && !suspended) throw serverError("device_revoked");
  if (revokedAt || suspended === (suspendedAt !== null)) return;
  await tx
    .update(devices)
    .set({ suspendedAt: suspended ? sql`now()` : null })
    .where(eq(devices.id, deviceId));
  // On reinstatement too, for a token that was being issued just as the suspension came.
  await endAccess(tx, accountId, [deviceId]);
  await recordAudit(tx, {
    kind: "device",
    action: suspended ? "suspended" : "reinstated",
    accountId,
    deviceId,
    signingKey,
    by,
  });
}

/** Suspends one of the caller's own devices. Once this returns, no write of that device can land. */
export function suspendOwnDevice(db: Database, caller: Caller, deviceId: string): Promise<void> {
  return db.transaction(async (tx) => {
    await lockAccount(tx, caller, "no key update");
    await setSuspended(tx, caller.accountId, deviceId, true, null);
  });
}

export const noSuchDevice = (): JuniorError =>
  new JuniorError("device_not_found", "There is no such device. List them with `junior-sealed server accounts`.");

/** An administrator suspends or reinstates a device. */
export function setDeviceSuspended(
  db: Database,
  deviceId: string,
  { suspended, by }: { suspended: boolean; by: string },
): Promise<void> {
  return db.transaction(async (tx) => {
    const [device] = await tx
      .select()
      .from(devices)
      .where(and(eq(devices.id, deviceId), eq(devices.role, "device")));
    if (!device) throw noSuchDevice();
    const { accountId } = device;
    await tx.select().from(accounts).where(eq(accounts.id, accountId)).for("no key update");
    await setSuspended(tx, accountId, deviceId, suspended, by);
  });
}

/** An administrator disables or enables an account. Its history stays, and goes on expiring. */
export function setAccountDisabled(
  db: Database,
  accountId: string,
  { disabled, by }: { disabled: boolean; by: string },
): Promise<void> {
  return db.transaction(async (tx) => {
    const [account] = await tx.select().from(accounts).where(eq(accounts.id, accountId)).for("no key update");
    if (!account) throw noSuchAccount();
    if (disabled === (account.disabledAt !== null)) return;
    await tx
      .update(accounts)
      .set({ disabledAt: disabled ? sql`now()` : null })
      .where(eq(accounts.id, accountId));
    const keys = await tx.select({ id: devices.id }).from(devices).where(eq(devices.accountId, accountId));
    await endAccess(
      tx,
      accountId,
      keys.map(({ id }) => id),
    );
    await recordAudit(tx, { kind: "admin", action: disabled ? "disabled" : "enabled", accountId, by });
  });
}
