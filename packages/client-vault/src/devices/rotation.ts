// Starting a generation is one atomic log entry. All that follows is derived from the server's rows, so any live
// device can finish it after any crash.
import {
  draftEntry,
  formatCode,
  type Identity,
  identityFromSeed,
  randomKey,
  rotateAccount,
  signEntry,
} from "@junior-sealed/crypto-envelope/seal";
import { type DeviceLog, liveDevices, tampered, verifyDeviceLog } from "@junior-sealed/crypto-envelope/verify";
import { type EventPlace, finishRotationSchema, hasCode, JuniorError } from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";
import { purgeExpired, retentionState, waitingOnClock } from "../conversations/retention.ts";
import { descendantsOf, findDeviceId, keepableDevices } from "./device-list.ts";
import { recoveryIdentity, wrongRecoveryKey } from "./enrol.ts";
import { headsToFix } from "./heads.ts";
import { type ResealBlockers, type ResealOptions, resealAll, staleConversations } from "./reseal.ts";

const MAX_ROUNDS = 10;

export interface RotationOptions extends ResealOptions {
  /** Asks the owner whether to clear events that will not open. Without consent the rotation stays unfinished. */
  consentToClear?: (events: EventPlace[]) => Promise<boolean>;
}

export interface RotationResult extends ResealBlockers {
  generation: number;
  /** Until this is true, older keys still open something. */
  complete: boolean;
}

interface Plan {
  /** Asked anew at each attempt, since a thief may be adding devices meanwhile. */
  revoke?: (log: DeviceLog) => string[];
  recovery?: { old: Identity; new: Identity };
}

async function startGeneration(account: Account, { revoke, recovery }: Plan): Promise<void> {
  for (let round = 1; ; round++) {
    const { log, keyring } = await account.refresh();
    if (recovery && recovery.old.id !== log.recoveryId) throw wrongRecoveryKey();
    const revoked = revoke?.(log) ?? [];
    if (revoke && revoked.length === 0) return;
    const keep = keepableDevices(log).filter((id) => !revoked.includes(id));
    // Before the heads are read, so that they miss nothing that these devices wrote.
    for (const { id } of liveDevices(log).filter(({ id }) => !keep.includes(id))) {
      await account.link.bytes({ method: "POST", path: `/devices/${id}/suspend` });
    }
    const next = rotateAccount(log, {
      signer: recovery?.old ?? account.identity,
      newRecovery: recovery?.new,
      keep,
      heads: await headsToFix(account, log),
      olderKeys: keyring.all,
      names: keyring.names,
    });
    try {
      return await account.appendToLog({ entries: [next.entry], keys: next.keys }, next.log);
    } catch (error) {
      if (!hasCode(error, "log_stale") || round === MAX_ROUNDS) throw error;
    }
  }
}

async function clear(account: Account, events: EventPlace[]): Promise<void> {
  const { log } = await account.refresh();
  const entry = signEntry(draftEntry(log, account.identity.id, { kind: "clear", events }), account.identity);
  const keys = { wraps: [], olderKeys: [], names: [] };
  await account.appendToLog({ entries: [entry], keys }, verifyDeviceLog([entry], log));
}

/** Reseals whatever is under an older generation, then has the older keys deleted. Harmless when nothing is. */
export async function finishRotation(account: Account, options: RotationOptions = {}): Promise<RotationResult> {
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const { generation } = (await account.refresh()).log;
    await purgeExpired(account);
    const { unreadable, damaged } = await resealAll(account, generation, options);
    const call = { method: "POST", path: "/account/rotation/finish", json: { generation } } as const;
    const { complete } = await account.link.json(call, finishRotationSchema).catch((error) => {
      if (hasCode(error, "log_stale")) return { complete: false };
      throw error;
    });
    if ((await account.refresh()).log.generation !== generation) continue;
    const stuck = unreadable.length > 0 || damaged.length > 0;
    if (complete && !stuck && (await staleConversations(account, generation)).length === 0) {
      return { generation, complete, unreadable, damaged };
    }
    const waiting = complete || stuck ? undefined : await waitingOnClock(account);
    if (waiting?.ids.size) {
      throw new JuniorError(
        "clock_skewed",
        `The new keys are in use, but old ones remain in Conversations that have expired. ${waiting.problem.message} Then run \`junior-sealed devices finish\`.`,
      );
    }
    // Twice, since another device's reseal can take a key away in the middle of a pass.
    if (!stuck || round === 1) continue;
    if (unreadable.length === 0 || !(await options.consentToClear?.(unreadable))) {
      return { generation, complete: false, unreadable, damaged };
    }
    await clear(account, unreadable);
  }
  throw tampered("it keeps events under an old key and will not hand them over");
}

/** New keys for the same devices. */
export async function rotateKeys(account: Account, options: RotationOptions = {}): Promise<RotationResult> {
  await startGeneration(account, {});
  return finishRotation(account, options);
}

/**
 * On the embedded server, rotates an account that is older than erasure, once: until then erasure does not cover its
 * Conversations. On a team server, the user chooses when. A rotation that cannot end is left for `status` to report.
 */
export async function rotateForErasure(account: Account): Promise<void> {
  if (account.serverUrl !== null || !(await retentionState(account)).erasure?.rotationOwed) return;
  await account.vault.exclusive("rotate-for-erasure", async () => {
    const { erasure, clockDoubt } = await retentionState(account);
    if (!erasure?.rotationOwed || clockDoubt) return;
    await (erasure.rotationOwed === "start" ? rotateKeys(account) : finishRotation(account)).catch((error) => {
      if (!hasCode(error, "history_tampered", "upgrade_needed", "key_missing")) throw error;
    });
  });
}

/** Cuts a device off, with those that it paired unless they are in `keep`. Run again, it finishes what was cut short. */
export async function revokeDevice(
  account: Account,
  typedId: string,
  { keep = [], ...options }: RotationOptions & { keep?: string[] } = {},
): Promise<RotationResult> {
  const { log } = await account.refresh();
  const lostId = findDeviceId(log, typedId);
  const trusted = [account.identity.id, ...keep.map((typed) => findDeviceId(log, typed))];
  if (trusted.includes(lostId)) {
    throw new JuniorError(
      "invalid_arguments",
      "A device cannot revoke itself, or one that it is told to keep. Revoke it from another device.",
    );
  }
  // It may be revoked already: by an earlier run, or by a thief who moved on to a device that it paired.
  const revoke = (log: DeviceLog): string[] =>
    [lostId, ...descendantsOf(log, lostId, trusted)].filter((id) => log.members.get(id)?.revokedAt === undefined);
  await startGeneration(account, { revoke });
  return finishRotation(account, options);
}

/**
 * Replaces the recovery key, which only the old one can do. `show` gets the new key before the change is made, so that
 * no crash can leave the account with a key that nobody has seen. Until this resolves, the user keeps both.
 */
export async function replaceRecoveryKey(
  account: Account,
  oldKey: string,
  { show, ...options }: RotationOptions & { show: (newKey: string) => void | Promise<void> },
): Promise<RotationResult> {
  const old = recoveryIdentity(oldKey);
  if (old.id !== (await account.refresh()).log.recoveryId) throw wrongRecoveryKey();
  const seed = randomKey();
  await show(formatCode("recovery-key", seed));
  await startGeneration(account, { recovery: { old, new: identityFromSeed(seed) } });
  return finishRotation(account, options);
}
