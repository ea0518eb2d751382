// The device's side of the audit log: pinning its key and a checkpoint, and believing only proven deletions.
import { signDeletion } from "@junior-sealed/crypto-envelope/seal";
import {
  type DeviceLog,
  deletionMessage,
  fromBase64,
  isCheckpointSignedBy,
  isSignedBy,
  leafHash,
  tampered,
  verifyConsistency,
  verifyInclusion,
} from "@junior-sealed/crypto-envelope/verify";
import { JuniorError, LIMITS, type Proofs, proofsSchema, type Receipt, receiptSchema } from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";
import type { AuditPin } from "../vault/vault-file.ts";
import { checkConversationId } from "./conversation-id.ts";
import { Outbox } from "./outbox.ts";
import { type Pin, Pins } from "./pins.ts";

function checkCheckpoint({ publicKey, checkpoint, consistency }: Proofs, pin: AuditPin | null): void {
  if (pin && pin.publicKey !== publicKey)
    throw tampered("the audit log is signed by a key that this device has not seen");
  if (!isCheckpointSignedBy(publicKey, checkpoint)) throw tampered("the audit log's signature is not valid");
  const old = pin?.checkpoint;
  if (old?.size && !verifyConsistency({ oldSize: old.size, oldRoot: old.root, ...checkpoint, proof: consistency })) {
    throw new JuniorError(
      "history_rolled_back",
      "The server's audit log has lost or changed records that this device has seen.",
      "accept-restore",
    );
  }
}

function isJustified(receipt: Receipt, log: DeviceLog): boolean {
  if (receipt.reason === "expired") return receipt.time >= receipt.lastActivityAt + receipt.retentionSeconds * 1000;
  // An account that was reset has no device left to read its Receipts.
  if (receipt.reason !== "deleted" || !receipt.request) return false;
  const { request } = receipt;
  const device = log.members.get(request.deviceId);
  const message = deletionMessage(receipt, request);
  return (
    device?.role === "device" && isSignedBy(fromBase64(device.keys.signing), message, fromBase64(request.signature))
  );
}

function checkReceipt(
  { index, record, inclusion }: Proofs["receipts"][number],
  proofs: Proofs,
  log: DeviceLog,
): Receipt {
  let receipt: Receipt | undefined;
  try {
    receipt = receiptSchema.parse(JSON.parse(record));
  } catch {
    // Refused below, with every other bad Receipt.
  }
  const included = verifyInclusion({ leaf: leafHash(record), index, ...proofs.checkpoint, proof: inclusion });
  if (!receipt || !included || receipt.accountId !== log.accountId || !isJustified(receipt, log)) {
    throw tampered("the Receipt for a deleted Conversation is not valid");
  }
  return receipt;
}

/** Drops all that this device keeps for a Conversation. The pin goes last, so that a crash leads here again. */
export async function forgetConversation(account: Account, conversationId: string): Promise<void> {
  await account.options.onDeleted?.(conversationId);
  await new Outbox(account.vault, conversationId).clear();
  await new Pins(account.vault).forget(conversationId);
}

/** The server's Receipts for these Conversations, unchecked, under a checkpoint that has been checked and pinned. */
function fetchProofs(account: Account, conversationIds: string[]): Promise<Proofs> {
  // One process at a time, so that every pin is proven consistent with the one that it replaces.
  return account.vault.exclusive("audit", async () => {
    const pin = account.vault.read()?.audit ?? null;
    const json = { since: pin?.checkpoint.size ?? 0, conversationIds };
    const proofs = await account.link.json({ method: "POST", path: "/audit/proofs", json }, proofsSchema);
    checkCheckpoint(proofs, pin);
    const { publicKey, checkpoint } = proofs;
    if (checkpoint.size !== pin?.checkpoint.size) await account.amend(() => ({ audit: { publicKey, checkpoint } }));
    return proofs;
  });
}

/** Refuses a Receipt that what this device has seen contradicts. */
function checkAgainstPin({ conversationId, head, request }: Receipt, pin: Pin | undefined, log: DeviceLog): void {
  const revokedAt = request ? log.members.get(request.deviceId)?.revokedAt : undefined;
  // A revoked key can sign anything, at any date. It counts only if nothing shows that the Conversation outlived it.
  if (
    revokedAt !== undefined &&
    (log.fixedHeads.get(revokedAt)?.has(conversationId) || (pin?.logIndex ?? -1) >= revokedAt)
  ) {
    throw tampered("a Conversation was deleted in the name of a revoked device");
  }
  // Cutting off recent activity would make an early purge look due.
  if (pin && (pin.seq > head.seq || (pin.seq === head.seq && pin.hash !== head.hash))) {
    throw new JuniorError(
      "history_rolled_back",
      `Conversation ${conversationId} was deleted without events that this device had seen.`,
      "accept-restore",
    );
  }
}

/**
 * Checks that the audit log has only grown, and moves its pin. Returns the valid Receipts for these Conversations,
 * having dropped what the device kept for each. A bad Receipt rejects, but only after the good ones have been acted on.
 */
export async function collectReceipts(account: Account, conversationIds: string[]): Promise<Receipt[]> {
  const { log } = await (conversationIds.length ? account.refresh() : account.ready());
  const receipts: Receipt[] = [];
  let problem: unknown;
  for (let start = 0; start === 0 || start < conversationIds.length; start += LIMITS.receiptsPerRequest) {
    const asked = conversationIds.slice(start, start + LIMITS.receiptsPerRequest);
    const proofs = await fetchProofs(account, asked);
    for (const proven of proofs.receipts) {
      try {
        const receipt = checkReceipt(proven, proofs, log);
        if (!asked.includes(receipt.conversationId)) continue;
        checkAgainstPin(receipt, await new Pins(account.vault).get(receipt.conversationId), log);
        await forgetConversation(account, receipt.conversationId);
        receipts.push(receipt);
      } catch (error) {
        problem ??= error;
      }
    }
  }
  if (problem) throw problem;
  return receipts;
}

/** Like `collectReceipts`, after having the server purge whatever of this account has expired. */
export async function receiptsForMissing(account: Account, conversationIds: string[]): Promise<Receipt[]> {
  if (conversationIds.length) await account.link.bytes({ method: "POST", path: "/account/purge" });
  return collectReceipts(account, conversationIds);
}

export function vanished(): JuniorError {
  return new JuniorError(
    "history_tampered",
    "This Conversation has vanished from the server with no Receipt for its deletion. Tell your administrator.",
    "accept-restore",
  );
}

/** Deletes a Conversation at its owner's request, and returns the verified Receipt. */
export async function deleteConversation(account: Account, conversationId: string): Promise<Receipt> {
  checkConversationId(conversationId);
  const { accountId } = (await account.ready()).log;
  const json = signDeletion(account.identity, { accountId, conversationId }, Date.now());
  await account.link.bytes({ method: "POST", path: `/conversations/${conversationId}/delete`, json });
  const [receipt] = await collectReceipts(account, [conversationId]);
  if (!receipt) throw tampered("it gave no Receipt for the deletion");
  return receipt;
}
