import { LIMITS, serverError } from "@junior-sealed/protocol";
import { and, desc, eq, gt, inArray, type SQL, sql } from "drizzle-orm";
import { type Caller, lockAccount } from "../access/caller.ts";
import { type Database, inSeconds } from "../database/database.ts";
import { pairingMessages, pairings } from "../schema/index.ts";

/** Open pairings are limited, because anyone with the code can write megabytes to one without a token. */
const OPEN_PAIRINGS = 8;

const isOpen = (id: string): SQL | undefined => and(eq(pairings.id, id), gt(pairings.expiresAt, sql`now()`));

/** Opens a mailbox for a new device, and closes the account's oldest beyond a few. A repeat does not prolong it. */
export function openPairing(db: Database, caller: Caller, id: string): Promise<void> {
  const { accountId, keyId: deviceId } = caller;
  return db.transaction(async (tx) => {
    await lockAccount(tx, caller, "no key update");
    await tx
      .insert(pairings)
      .values({ id, accountId, deviceId, expiresAt: inSeconds(LIMITS.pairingSeconds) })
      .onConflictDoNothing();
    const own = eq(pairings.accountId, accountId);
    if ((await tx.$count(pairings, and(isOpen(id), own))) === 0) throw serverError("pairing_not_found");
    const oldest = tx
      .select({ id: pairings.id })
      .from(pairings)
      .where(own)
      .orderBy(desc(pairings.expiresAt))
      .offset(OPEN_PAIRINGS);
    await tx.delete(pairings).where(inArray(pairings.id, oldest));
  });
}

export async function closePairing(db: Database, { accountId }: Caller, id: string): Promise<void> {
  await db.delete(pairings).where(and(eq(pairings.id, id), eq(pairings.accountId, accountId)));
}

/** Undefined while the slot is empty. */
export async function readPairingMessage(db: Database, id: string, slot: number): Promise<Uint8Array | undefined> {
  const [row] = await db
    .select({ sealed: pairingMessages.sealed })
    .from(pairings)
    .leftJoin(pairingMessages, and(eq(pairingMessages.pairingId, pairings.id), eq(pairingMessages.slot, slot)))
    .where(isOpen(id));
  if (!row) throw serverError("pairing_not_found");
  return row.sealed ?? undefined;
}

/** A slot can be written once. A second writer is told that the code has been used. */
export function writePairingMessage(db: Database, id: string, slot: number, sealed: Uint8Array): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.select({ id: pairings.id }).from(pairings).where(eq(pairings.id, id)).for("update");
    const stored = await readPairingMessage(tx, id, slot);
    if (!stored) await tx.insert(pairingMessages).values({ pairingId: id, slot, sealed });
    else if (Buffer.compare(stored, sealed) !== 0) throw serverError("pairing_not_found");
  });
}
