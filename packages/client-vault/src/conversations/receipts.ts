// The device's side of the audit log: pinning its key and a checkpoint, and believing only proven deletions.
import { isDeepStrictEqual } from "node:util";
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
import {
  erasedSchema,
  hasCode,
  JuniorError,
  LIMITS,
  type Proofs,
  type ProvenRecord,
  proofsSchema,
  type Receipt,
  type ReceiptPage,
  receiptPageSchema,
  receiptSchema,
} from "@junior-sealed/protocol";
import type { z } from "zod";
import type { Account } from "../account/account.ts";
import { checkConversationId } from "../account/server-link.ts";
import type { AuditPin } from "../vault/vault-file.ts";
import { forgetExpiry } from "./expiries.ts";
import { GoneConversations, type KeptReceipt } from "./gone.ts";
import { Outbox } from "./outbox.ts";
import { type Pin, Pins } from "./pins.ts";
import { ifRouteMissing, purgeExpired } from "./retention.ts";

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

/** Undefined unless the record is of this kind, and is in the log that the checkpoint covers. */
function provenAs<T>(schema: z.ZodType<T>, { index, record, inclusion }: ProvenRecord, proofs: Proofs): T | undefined {
  if (!verifyInclusion({ leaf: leafHash(record), index, ...proofs.checkpoint, proof: inclusion })) return undefined;
  try {
    return schema.parse(JSON.parse(record));
  } catch {
    return undefined;
  }
}

/** A later release may add fields to a Receipt. */
const readableReceipt = receiptSchema
  .extend({ head: receiptSchema.shape.head.strip(), request: receiptSchema.shape.request.unwrap().strip().nullable() })
  .strip();

function checkReceipt(proven: ProvenRecord, proofs: Proofs, log: DeviceLog): Receipt {
  const receipt = provenAs(readableReceipt, proven, proofs);
  if (!receipt || receipt.accountId !== log.accountId || !isJustified(receipt, log)) {
    throw tampered("the Receipt for a deleted Conversation is not valid");
  }
  return receipt;
}

function checkErasure({ index, erased }: ReceiptPage["receipts"][number], proofs: Proofs): number | null {
  if (!erased) return null;
  const record = provenAs(erasedSchema.strip(), erased, proofs);
  if (!record || record.before <= index) throw tampered("the record of a Conversation's erasure is not valid");
  return record.time;
}

/**
 * Drops all that this device keeps for a Conversation, and notes why: its Receipt, or without one that the user has
 * accepted its loss. The pin goes last, so that a crash leads here again.
 */
export async function forgetConversation(account: Account, id: string, receipt?: KeptReceipt): Promise<void> {
  const { vault } = account;
  await account.options.onDeleted?.(id);
  await new Outbox(vault, id).clear();
  await forgetExpiry(vault, id);
  const gone = new GoneConversations(vault);
  await (receipt ? gone.keep(receipt) : gone.acceptLoss(id));
  await new Pins(vault).forget(id);
}

/** The server's answer, unchecked, under a checkpoint that has been checked and pinned. */
function fetchProofs<T extends Proofs>(
  account: Account,
  path: string,
  asked: object,
  schema: z.ZodType<T>,
): Promise<T> {
  // One process at a time, so that every pin is proven consistent with the one that it replaces.
  return account.vault.exclusive("audit", async () => {
    const pin = account.vault.read()?.audit ?? null;
    const json = { since: pin?.checkpoint.size ?? 0, ...asked };
    const proofs = await account.link.json({ method: "POST", path, json }, schema);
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

async function applyReceipt(account: Account, receipt: KeptReceipt, log: DeviceLog): Promise<void> {
  // A damaged pin contradicts nothing, and must not keep its Conversation from being deleted.
  const pin = await new Pins(account.vault)
    .get(receipt.conversationId)
    .catch((error) => (hasCode(error, "vault_damaged") ? undefined : Promise.reject(error)));
  checkAgainstPin(receipt, pin, log);
  await forgetConversation(account, receipt.conversationId, receipt);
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
    const proofs = await fetchProofs(account, "/audit/proofs", { conversationIds: asked }, proofsSchema);
    for (const proven of proofs.receipts) {
      try {
        const receipt = checkReceipt(proven, proofs, log);
        if (!asked.includes(receipt.conversationId)) continue;
        await applyReceipt(account, { ...receipt, erasedAt: null, reach: null }, log);
        receipts.push(receipt);
      } catch (error) {
        problem ??= error;
      }
    }
  }
  if (problem) throw problem;
  return receipts;
}

/**
 * All the account's Receipts, or one Conversation's, newest first: those that the server proves now, and those that
 * this device verified earlier. An older server cannot list them, so there it has only the second kind.
 */
export async function listReceipts(account: Account, conversationId?: string): Promise<KeptReceipt[]> {
  if (conversationId !== undefined) checkConversationId(conversationId);
  const { log } = await account.refresh();
  const [gone, pins] = [new GoneConversations(account.vault), new Pins(account.vault)];
  const { receipts } = await gone.all();
  for (let from = 0, more = true; more; ) {
    const page = await fetchProofs(account, "/audit/receipts", { from, conversationId }, receiptPageSchema).catch(
      ifRouteMissing(undefined),
    );
    if (!page) {
      for (const receipt of await collectReceipts(account, conversationId ? [conversationId] : [])) {
        receipts.set(receipt.conversationId, { ...receipt, erasedAt: null, reach: null });
      }
      break;
    }
    for (const proven of page.receipts) {
      if (proven.index < from) throw tampered("it lists a Receipt twice");
      from = proven.index + 1;
      const receipt = { ...checkReceipt(proven, page, log), erasedAt: checkErasure(proven, page), reach: proven.reach };
      const id = receipt.conversationId;
      if (!isDeepStrictEqual(receipts.get(id), receipt) || (await pins.has(id)))
        await applyReceipt(account, receipt, log);
      receipts.set(id, receipt);
    }
    more = page.more && page.receipts.length > 0;
  }
  return [...receipts.values()]
    .filter((receipt) => conversationId === undefined || receipt.conversationId === conversationId)
    .sort((a, b) => b.time - a.time);
}

/** Like `collectReceipts`, after having the server purge whatever of this account has expired. */
export async function receiptsForMissing(account: Account, conversationIds: string[]): Promise<Receipt[]> {
  if (conversationIds.length) await purgeExpired(account);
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
