import { type Lease, serverError } from "@junior-sealed/protocol";
import { and, eq, isNull, lte, or, type SQL, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { type Database, inSeconds } from "../database/database.ts";
import { conversations } from "../schema/index.ts";
import { findConversation, isReadable } from "./find-conversation.ts";

const LEASE_SECONDS = 30;
const { leaseDeviceId, leaseExpiresAt, leaseFence } = conversations;

const isLeaseHolder = ({ keyId }: Caller, fence: number): SQL | undefined =>
  and(eq(leaseDeviceId, keyId), eq(leaseFence, fence));

/**
 * Takes the lease or, given its fence, renews it. Running out only lets another device take it: a fence is good until
 * it is superseded or released. A device may supersede its own at once, since its processes share a local lock.
 */
export async function takeLease(db: Database, caller: Caller, id: string, fence?: number): Promise<Lease> {
  const ref = { accountId: caller.accountId, id };
  const renews = fence !== undefined;
  const free = or(isNull(leaseDeviceId), eq(leaseDeviceId, caller.keyId), lte(leaseExpiresAt, sql`now()`));
  const [taken] = await db
    .update(conversations)
    .set({
      leaseFence: fence ?? sql`${leaseFence} + 1`,
      leaseDeviceId: caller.keyId,
      leaseExpiresAt: inSeconds(LEASE_SECONDS),
    })
    .where(and(isReadable(ref), renews ? isLeaseHolder(caller, fence) : free))
    .returning({ fence: leaseFence });
  if (taken) return { fence: taken.fence, seconds: LEASE_SECONDS };
  await findConversation(db, ref);
  throw serverError(renews ? "lease_lost" : "conversation_busy");
}

/** Releasing a lease that was already lost changes nothing. */
export async function releaseLease(db: Database, caller: Caller, id: string, fence: number): Promise<void> {
  const ref = { accountId: caller.accountId, id };
  const released = await db
    .update(conversations)
    .set({ leaseDeviceId: null, leaseExpiresAt: null })
    .where(and(isReadable(ref), isLeaseHolder(caller, fence)))
    .returning({ id: conversations.id });
  if (released.length === 0) await findConversation(db, ref);
}
