// Getting an Agent: unlocking this device, or enrolling it first.
import { hostname } from "node:os";
import {
  Account,
  checkNewPassphrase,
  checkServerUrl,
  type EmbeddedServer,
  type EnrolOptions,
  enrolByPairing,
  enrolByRecovery,
  enrolNewAccount,
  inspectVault,
  notSetUp,
  type SignOnOptions,
  setVaultAside,
  signOn,
  type UnlockOptions,
  Vault,
  wipedError,
} from "@junior-sealed/client-vault";
import { hasCode, JuniorError } from "@junior-sealed/protocol";
import { Agent } from "./agent.ts";
import { dropGrant } from "./device/grants.ts";
import { changePreferences, hasPreferences } from "./device/preferences.ts";
import { dropTyped } from "./device/unfinished.ts";

export interface DeviceOptions extends UnlockOptions {
  /** JUNIOR_HOME, as an absolute path. */
  home: string;
  env: NodeJS.ProcessEnv;
  embedded: EmbeddedServer;
}

export interface JoinOptions {
  /** A team server's address, as typed. Without it, the embedded server. */
  server?: string;
  allowHttp?: boolean;
  /** Default: this computer's name. It is sealed. */
  deviceName?: string;
}

function enrolOptions(device: DeviceOptions, { server, allowHttp, deviceName }: JoinOptions): EnrolOptions {
  const serverUrl =
    server === undefined ? null : checkServerUrl(server, allowHttp === true || device.env.JUNIOR_ALLOW_HTTP === "1");
  return { embedded: device.embedded, serverUrl, deviceName: deviceName?.trim() || hostname() };
}

function agentFor(vault: Vault, { embedded, env }: DeviceOptions): Agent {
  return new Agent(
    new Account(vault, { embedded, onDeleted: (id) => dropTyped(vault, id).then(() => dropGrant(vault, id)) }),
    env,
  );
}

/** Unlocks this device, with no need for the server. Rejects with `not_set_up` when it has no account. */
export async function openAgent(device: DeviceOptions): Promise<Agent> {
  const found = inspectVault(device.home);
  if (found === "revoked") throw wipedError();
  if (found === "none") throw notSetUp();
  const vault = await Vault.open(device.home, device);
  // An enrolment that was cut short, or that another process is making now, counts only once the server confirms it.
  if (!vault.read()?.log.length) await vault.exclusive("enrol", () => new Account(vault, device).refresh());
  return agentFor(vault, device);
}

/** A new account. A team server needs an invitation, or else single sign-on. */
export async function createAccount(
  device: DeviceOptions,
  join: JoinOptions & { invite?: string; signOn?: SignOnOptions } = {},
): Promise<Agent> {
  const options = enrolOptions(device, join);
  const invite = async (): Promise<string> => {
    if (options.serverUrl === null) return device.embedded.invite();
    if (join.invite !== undefined) return join.invite;
    if (join.signOn) return signOn(options.serverUrl, join.signOn);
    throw new JuniorError("invalid_arguments", "Joining a team needs an invitation or single sign-on.");
  };
  const vault = await Vault.open(device.home, device);
  await enrolNewAccount(vault, { ...options, invite });
  return agentFor(vault, device);
}

/** Unlocks this device; on first use, makes an account on the embedded server. */
export async function openOrCreateAgent(device: DeviceOptions, onCreated?: () => void): Promise<Agent> {
  try {
    return await openAgent(device);
  } catch (error) {
    if (!hasCode(error, "not_set_up")) throw error;
  }
  // A user who set out to join a team must not end up, unawares, in an account that only this computer has.
  if (inspectVault(device.home) !== "none" && (await Vault.open(device.home, device)).read()?.serverUrl)
    throw notSetUp();
  try {
    const agent = await createAccount(device);
    onCreated?.();
    return agent;
  } catch (error) {
    if (!hasCode(error, "already_set_up")) throw error;
    return openAgent(device);
  }
}

export async function pairWithCode(
  device: DeviceOptions,
  join: JoinOptions & { server: string; code: string; signal?: AbortSignal },
): Promise<Agent> {
  const options = { ...enrolOptions(device, join), code: join.code, signal: join.signal };
  const vault = await Vault.open(device.home, device);
  await enrolByPairing(vault, options);
  return agentFor(vault, device);
}

/** Adds this device with the recovery key. A vault that will not open is moved aside whole, and `onSetAside` says where. */
export async function recoverWithKey(
  device: DeviceOptions,
  join: JoinOptions & { recoveryKey: string; onSetAside?: (path: string) => void; askForModel?: boolean },
): Promise<Agent> {
  let askForModel = join.askForModel;
  async function openVault(): Promise<Vault> {
    try {
      // The old passphrase is forgotten, so it is not asked for.
      if (["passphrase", "keychain"].includes(inspectVault(device.home)))
        return await Vault.open(device.home, { passphrase: device.passphrase });
    } catch (error) {
      if (!hasCode(error, "vault_locked", "vault_damaged")) throw error;
      // With no way to protect a new vault, moving the old one would only leave the user with none.
      if (device.passphrase === undefined && !device.askPassphrase) throw error;
      if (device.passphrase !== undefined) checkNewPassphrase(device.passphrase);
      const path = await setVaultAside(device.home);
      join.onSetAside?.(path);
      askForModel ||= hasPreferences(path);
    }
    return Vault.open(device.home, device);
  }
  async function prepareVault(): Promise<Vault> {
    const vault = await openVault();
    // The choice of model was lost with the old vault, and the team's model must not take its place unasked.
    if (askForModel && !vault.read()?.log.length) await changePreferences(vault, { modelUnchosen: true });
    return vault;
  }
  const options = { ...enrolOptions(device, join), recoveryKey: join.recoveryKey };
  return agentFor((await enrolByRecovery(prepareVault, options)).vault, device);
}
