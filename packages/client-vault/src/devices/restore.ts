// A restored backup is a rollback. Nothing here runs unless the user accepts that.
import { rotateAccount } from "@junior-sealed/crypto-envelope/seal";
import { verifyDeviceLog } from "@junior-sealed/crypto-envelope/verify";
import { hasCode, JuniorError } from "@junior-sealed/protocol";
import { type Account, forkedLogError } from "../account/account.ts";
import { openKeyring } from "../account/keyring.ts";
import { listConversations } from "../conversations/conversation-list.ts";
import { collectReceipts, forgetConversation } from "../conversations/receipts.ts";
import { SealedConversation } from "../conversations/sealed-conversation.ts";
import { keepableDevices } from "./device-list.ts";
import { headsToFix } from "./heads.ts";
import { finishRotation, type RotationOptions, type RotationResult } from "./rotation.ts";

export interface RestoreOptions extends RotationOptions {
  conversationId?: string;
  /** Also accepts Conversations that end in a revoked device's events, which nothing can now vouch for. */
  trustRevoked?: boolean;
}

export interface RestoreResult {
  /** The device log was uploaded again, and the keys rotated. */
  devicesRepaired: boolean;
  /** Conversations that lost their newest events, and those that the backup never held. */
  shortened: string[];
  lost: string[];
  /** Conversations that are altered or cannot be opened here, or that need `trustRevoked`. They stay closed. */
  refused: string[];
  /** How the rotation ended, if there was one to finish. */
  rotation?: RotationResult;
}

/** A shorter log is never accepted: the server gets the entries that it lost, and then a new generation. */
async function repairDeviceLog(account: Account): Promise<boolean> {
  const pinned = account.pinnedLog();
  const state = await account.fetchState(0);
  if (!pinned || state.entries.length >= pinned.entries.length) return false;
  const restored = verifyDeviceLog(state.entries);
  if (!pinned.positions.has(restored.head)) throw forkedLogError();
  const keyring = openKeyring(state, account.identity, restored, account.vault.read()?.names);
  const next = rotateAccount(pinned, {
    signer: account.identity,
    keep: keepableDevices(pinned),
    heads: await headsToFix(account, pinned),
    olderKeys: keyring.all,
    names: keyring.names,
  });
  await account.appendToLog({ entries: next.log.entries.slice(state.entries.length), keys: next.keys }, next.log);
  return true;
}

/** Starts again from the audit log as it now is. Its key stays pinned. */
async function repinAuditLog(account: Account): Promise<void> {
  try {
    await collectReceipts(account, []);
  } catch (error) {
    if (!hasCode(error, "history_rolled_back")) throw error;
    await account.amend(({ audit }) => ({
      audit: audit && { ...audit, checkpoint: { ...audit.checkpoint, size: 0 } },
    }));
    await collectReceipts(account, []);
  }
}

/** Accepts what a restore lost: in one Conversation, or in all of them. */
export async function acceptRestore(
  account: Account,
  { conversationId, trustRevoked, ...options }: RestoreOptions = {},
): Promise<RestoreResult> {
  const result: RestoreResult = {
    devicesRepaired: await repairDeviceLog(account),
    shortened: [],
    lost: [],
    refused: [],
  };
  await repinAuditLog(account);
  const { conversations, missing } = await listConversations(account);
  const chosen = ({ id }: { id: string }): boolean => conversationId === undefined || id === conversationId;
  if (conversationId !== undefined && ![...conversations, ...missing].some(chosen)) {
    throw new JuniorError(
      "conversation_not_found",
      "There is no such Conversation. Leave out the id to accept every loss.",
    );
  }
  for (const { id } of conversations.filter(chosen)) {
    try {
      if (await SealedConversation.acceptLoss(account, id, trustRevoked)) result.shortened.push(id);
    } catch (error) {
      if (!hasCode(error, "history_tampered", "key_missing", "upgrade_needed", "vault_damaged")) throw error;
      // With its keys gone it is as good as lost. Its pin would only make the Receipt for its deletion look like a rollback.
      if (hasCode(error, "key_missing")) await forgetConversation(account, id);
      result.refused.push(id);
    }
  }
  for (const { id, problem } of missing.filter(chosen)) {
    if (!hasCode(problem, "history_tampered", "history_rolled_back")) throw problem;
    await forgetConversation(account, id);
    result.lost.push(id);
  }
  if (account.view.state.rotating) result.rotation = await finishRotation(account, options);
  return result;
}
