// The three ways in: a new account, the recovery key, and (in pairing.ts) a code from another device.
import {
  countersign,
  createAccount,
  draftEntry,
  formatCode,
  type Identity,
  identityFromSeed,
  keysForNewDevice,
  parseCode,
  randomKey,
  signEntry,
} from "@junior-sealed/crypto-envelope/seal";
import { tampered, toBase64, verifyDeviceLog } from "@junior-sealed/crypto-envelope/verify";
import {
  accountStateSchema,
  hasCode,
  JuniorError,
  serverError,
  signOnPollSchema,
  signOnStartSchema,
} from "@junior-sealed/protocol";
import { Account, type AccountOptions, type AccountView } from "../account/account.ts";
import { openKeyring } from "../account/keyring.ts";
import { ServerLink } from "../account/server-link.ts";
import { pause, readBytes, readJson, Transport } from "../account/transport.ts";
import { type Pin, Pins } from "../conversations/pins.ts";
import { collectReceipts } from "../conversations/receipts.ts";
import type { Vault } from "../vault/vault.ts";
import type { Enrolment } from "../vault/vault-file.ts";

const MAX_LOST_RACES = 10;

export interface EnrolOptions extends AccountOptions {
  /** From `checkServerUrl`, or null for the embedded server. */
  serverUrl: string | null;
  deviceName: string;
}

/**
 * Saves the new device's keys. Call it before the server can learn of them, so that a crash cannot leave the account
 * with a device whose keys are lost.
 */
type SaveKeys = (extra?: Partial<Enrolment> & { pins?: Pin[] }) => Promise<Account>;

/** An enrolment that was cut short may have reached its server. One that has is never replaced. */
async function isEnrolled(vault: Vault, options: EnrolOptions): Promise<boolean> {
  const enrolment = vault.read();
  if (!enrolment || enrolment.log.length > 0) return enrolment !== null;
  try {
    await new Account(vault, options).refresh();
    return true;
  } catch (error) {
    if (hasCode(error, "not_set_up") || enrolment.serverUrl !== options.serverUrl) return false;
    throw error;
  }
}

/** Gives `join` fresh device keys, and confirms with the server that it got them into an account. */
export function enrol(
  vault: Vault,
  options: EnrolOptions,
  join: (device: Identity, save: SaveKeys, transport: Transport) => Promise<Account>,
): Promise<Account> {
  return vault.exclusive("enrol", async () => {
    if (await isEnrolled(vault, options)) {
      throw new JuniorError("already_set_up", "This device already has an account.", "use-another-home");
    }
    const seed = randomKey();
    const save: SaveKeys = async ({ pins = [], ...extra } = {}) => {
      await new Pins(vault).reset(pins);
      const { serverUrl } = options;
      await vault.update(() => ({
        seed: toBase64(seed),
        serverUrl,
        log: [],
        audit: null,
        unseenRecoveryKey: null,
        ...extra,
      }));
      return new Account(vault, options);
    };
    const account = await join(identityFromSeed(seed), save, new Transport(options.serverUrl ?? options.embedded));
    await account.refresh();
    // Pins the audit key. The account is whole without that, and every listing tries again and reports it.
    await collectReceipts(account, []).catch(() => {});
    return account;
  });
}

/** A new account. Its recovery key waits in the vault for `takeRecoveryKey`. */
export function enrolNewAccount(
  vault: Vault,
  options: EnrolOptions & { invite: () => Promise<string> },
): Promise<Account> {
  return enrol(vault, options, async (device, save, transport) => {
    const invite = await options.invite();
    const recoverySeed = randomKey();
    const { entry, keys } = createAccount(device, identityFromSeed(recoverySeed), options.deviceName);
    const account = await save({ unseenRecoveryKey: formatCode("recovery-key", recoverySeed) });
    await transport.send({ method: "POST", path: "/accounts", json: { invite, entry, keys } }, readBytes);
    return account;
  });
}

/** Hands the recovery key to `show`, and erases it from the vault once that has succeeded. */
export async function takeRecoveryKey(account: Account, show: (key: string) => void | Promise<void>): Promise<void> {
  const key = account.vault.read()?.unseenRecoveryKey;
  if (!key) {
    throw new JuniorError(
      "recovery_key_already_shown",
      "The recovery key is shown once, and this device does not hold it.",
      "replace-recovery-key",
    );
  }
  await show(key);
  await account.amend(() => ({ unseenRecoveryKey: null }));
}

export const recoveryIdentity = (typed: string): Identity => identityFromSeed(parseCode("recovery-key", typed));

export function wrongRecoveryKey(): JuniorError {
  return new JuniorError(
    "recovery_failed",
    "That recovery key is typed correctly, but is not the current key of an account here. Check the server's address, and whether the key was replaced.",
  );
}

async function viewAsRecoveryKey(link: ServerLink, recovery: Identity): Promise<AccountView> {
  const state = await link.json({ path: "/account?from=0" }, accountStateSchema).catch((error) => {
    throw hasCode(error, "device_unknown", "device_revoked") ? wrongRecoveryKey() : error;
  });
  // Verifying checks this key's own countersignature, which no forged account can carry.
  const log = verifyDeviceLog(state.entries);
  if (!log.members.has(recovery.id))
    throw tampered("the account that it offers is not the one that this recovery key made");
  if (log.recoveryId !== recovery.id) throw wrongRecoveryKey();
  return { log, keyring: openKeyring(state, recovery, log), state };
}

/** Adds this device with the recovery key. `openVault` is called only once the key has proved good. */
export async function enrolByRecovery(
  openVault: () => Promise<Vault>,
  options: EnrolOptions & { recoveryKey: string },
): Promise<Account> {
  const recovery = recoveryIdentity(options.recoveryKey);
  const link = new ServerLink(new Transport(options.serverUrl ?? options.embedded), recovery);
  await viewAsRecoveryKey(link, recovery);
  return enrol(await openVault(), options, async (device, save) => {
    const account = await save();
    // Another device may append to the log at the same moment.
    for (let attempt = 1; ; attempt++) {
      const { log, keyring } = await viewAsRecoveryKey(link, recovery);
      const body = draftEntry(log, recovery.id, { kind: "add", device: device.publicKeys });
      const entry = signEntry(body, recovery, [countersign(body, device)]);
      const keys = keysForNewDevice(verifyDeviceLog([entry], log), device.id, options.deviceName, keyring.current);
      try {
        await link.bytes({ method: "POST", path: "/account/log", json: { entries: [entry], keys } });
        return account;
      } catch (error) {
        if (!hasCode(error, "log_stale") || attempt === MAX_LOST_RACES) throw error;
      }
    }
  });
}

export interface SignOnOptions {
  /** Tells the user where to sign in, and the code to enter there. */
  onPrompt: (prompt: { verificationUrl: string; userCode: string }) => void;
  signal?: AbortSignal;
}

/** Single sign-on by the device-code flow. It proves who the user is, and yields an invitation, never a key. */
export async function signOn(serverUrl: string, { onPrompt, signal }: SignOnOptions): Promise<string> {
  const transport = new Transport(serverUrl);
  const start = await transport.send({ method: "POST", path: "/sign-on", signal }, readJson(signOnStartSchema));
  onPrompt({ verificationUrl: new URL(start.verificationUrl).href, userCode: start.userCode });
  for (const deadline = Date.now() + start.expiresInSeconds * 1000; Date.now() < deadline; ) {
    await pause(start.intervalSeconds * 1000, signal);
    const call = { method: "POST", path: "/sign-on/poll", json: { handle: start.handle }, signal } as const;
    const { invite } = await transport.send(call, readJson(signOnPollSchema));
    if (invite) return invite;
  }
  throw serverError("sign_on_refused");
}
