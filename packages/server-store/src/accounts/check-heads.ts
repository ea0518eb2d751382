import type { DeviceLog } from "@junior-sealed/crypto-envelope/verify";
import { serverError } from "@junior-sealed/protocol";
import { and, eq, inArray, isNull, max, or } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { isExpired } from "../retention/index.ts";
import { conversationEvents, conversations, devices } from "../schema/index.ts";

/**
 * Refuses a rotation that misses an event of a device that it revokes: no reader would accept that Conversation again.
 * A suspended device cannot have written since the heads were read. If the signer fixed less than it wrote, the rest
 * did not verify, and that must not keep the revocation from landing. That excuse does not hold for a Conversation that
 * has expired, which an older device cannot see and a Hold can bring back. The account must be locked.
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
