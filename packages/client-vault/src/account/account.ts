import { type Identity, identityFromSeed } from "@junior-sealed/crypto-envelope/seal";
import { type DeviceLog, fromBase64, tampered, verifyDeviceLog } from "@junior-sealed/crypto-envelope/verify";
import {
  type AccountState,
  accountStateSchema,
  FULL_REPLY_HEADER,
  JuniorError,
  type LogAppend,
  type ModelRequest,
  type SignedEntry,
} from "@junior-sealed/protocol";
import { serial } from "../serial.ts";
import { type Vault, wipedError } from "../vault/vault.ts";
import type { Enrolment } from "../vault/vault-file.ts";
import { type Keyring, openKeyring } from "./keyring.ts";
import { ServerLink } from "./server-link.ts";
import { type EmbeddedServer, Transport } from "./transport.ts";

export interface AccountOptions {
  embedded: EmbeddedServer;
  /** Called on a valid Receipt, to drop whatever else the device keeps for that Conversation. */
  onDeleted?: (conversationId: string) => Promise<void>;
}

/** The account as the server last showed it, verified. */
export interface AccountView {
  log: DeviceLog;
  keyring: Keyring;
  state: AccountState;
}

export function notSetUp(): JuniorError {
  return new JuniorError("not_set_up", "This device has no account yet.", "set-up");
}

/** Whether `entries`, which start at index `from`, agree with `known` wherever both have an entry. */
function logsAgree(known: readonly SignedEntry[], entries: readonly SignedEntry[], from = 0): boolean {
  return entries.every(({ body }, offset) => (known[from + offset]?.body ?? body) === body);
}

export function forkedLogError(): JuniorError {
  return new JuniorError(
    "history_tampered",
    "The server's list of your devices is not the one that this device knows. Nothing was run or overwritten. Tell your administrator.",
    "set-up-afresh",
  );
}

function unknownDeviceError(): JuniorError {
  return new JuniorError("device_unknown", "The server no longer knows this device.", "restore-or-set-up");
}

/** This device's place in its account: who it is, its link to the server, and the device log that it has pinned. */
export class Account {
  readonly vault: Vault;
  readonly identity: Identity;
  readonly link: ServerLink;
  /** Null for the embedded server. */
  readonly serverUrl: string | null;
  readonly options: AccountOptions;
  readonly #transport: Transport;
  readonly #inOrder = serial();
  #pinned: DeviceLog | undefined;
  #view: AccountView | undefined;

  /** Makes no request. Call `refresh` before anything that needs keys. */
  constructor(vault: Vault, options: AccountOptions) {
    const enrolment = vault.read();
    if (!enrolment) throw notSetUp();
    this.vault = vault;
    this.options = options;
    this.serverUrl = enrolment.serverUrl;
    this.identity = identityFromSeed(fromBase64(enrolment.seed));
    this.#transport = new Transport(enrolment.serverUrl ?? options.embedded);
    this.link = new ServerLink(this.#transport, this.identity, {
      onRevoked: (entries) => this.#checkRevocation(entries),
      unknown: () => (this.pinnedLog() ? unknownDeviceError() : notSetUp()),
    });
  }

  /** Cancels every request, now and from now on. */
  disconnect(): void {
    this.#transport.close();
  }

  /** What the last `refresh` verified. */
  get view(): AccountView {
    if (!this.#view) throw new Error("The account has not been refreshed.");
    return this.#view;
  }

  /** The view, fetched if there is none yet. */
  async ready(): Promise<AccountView> {
    return this.#view ?? this.refresh();
  }

  /** The device log as the vault has it, which another process may have extended. Needs no server. */
  pinnedLog(): DeviceLog | undefined {
    const entries = this.vault.read()?.log ?? [];
    if (entries.length > (this.#pinned?.entries.length ?? 0)) {
      this.#pinned = verifyDeviceLog(entries.slice(this.#pinned?.entries.length), this.#pinned);
    }
    return this.#pinned;
  }

  /** Fetches and verifies what is new in the log, pins it, and unwraps the keys. */
  refresh(): Promise<AccountView> {
    return this.#inOrder(async () => {
      // Read before the request: a pin that another process moves meanwhile would look like a rollback.
      const pinned = this.pinnedLog();
      const from = Math.max(0, (pinned?.entries.length ?? 0) - 1);
      const state = await this.fetchState(from);
      if (pinned && state.entries.length === 0) {
        throw new JuniorError(
          "history_rolled_back",
          "The server's list of your devices is older than the one this device has seen, so nothing was read or written.",
          "accept-restore",
        );
      }
      const log = await this.#extend(pinned, state.entries, from);
      const known = this.vault.read()?.names ?? {};
      const keyring = openKeyring(state, this.identity, log, known);
      if (keyring.names.size > Object.keys(known).length) {
        await this.amend(({ names }) => ({ names: { ...Object.fromEntries(keyring.names), ...names } }));
      }
      this.#view = { log, keyring, state };
      return this.#view;
    });
  }

  /** The account as the server reports it, unverified. */
  fetchState(from: number): Promise<AccountState> {
    return this.link.json({ path: `/account?from=${from}` }, accountStateSchema);
  }

  /** Appends to the log, and pins the result even if the server then denies having it. */
  async appendToLog(append: LogAppend, extended: DeviceLog): Promise<void> {
    await this.link.bytes({ method: "POST", path: "/account/log", json: append });
    await this.#pin(extended);
    await this.refresh();
  }

  /** Changes the enrolment in the vault. */
  amend(change: (enrolment: Enrolment) => Partial<Enrolment>): Promise<void> {
    return this.vault.update((enrolment) => {
      if (!enrolment) throw notSetUp();
      return { ...enrolment, ...change(enrolment) };
    });
  }

  async #extend(pinned: DeviceLog | undefined, entries: SignedEntry[], from: number): Promise<DeviceLog> {
    const known = pinned?.entries ?? [];
    if (!logsAgree(known, entries, from)) throw forkedLogError();
    const log = verifyDeviceLog(entries.slice(known.length - from), pinned);
    // This key countersigned exactly one entry, so a log that lists it is the account that it meant to join.
    const self = log.members.get(this.identity.id);
    if (self?.role !== "device") throw tampered("the account that it offers does not include this device");
    if (self.revokedAt !== undefined) {
      await this.vault.wipe();
      throw wipedError();
    }
    if (log !== pinned) await this.#pin(log);
    return log;
  }

  #pin(log: DeviceLog): Promise<void> {
    return this.amend((enrolment) => {
      if (!logsAgree(enrolment.log, log.entries)) throw forkedLogError();
      return log.entries.length > enrolment.log.length ? { log: [...log.entries] } : {};
    });
  }

  /** The server says that this device is revoked. The device believes that only if a signed log entry proves it. */
  async #checkRevocation(entries: SignedEntry[]): Promise<void> {
    await this.#extend(this.pinnedLog(), entries, 0);
    throw tampered("it says that this device is revoked, but none of your devices signed that");
  }
}

/** The one request that carries plaintext to the server, which passes it to the model and keeps none of it. */
export function sendToRelay(account: Account, request: ModelRequest, signal?: AbortSignal): Promise<Response> {
  return account.link.send(
    { method: "POST", path: "/relay", headers: { [FULL_REPLY_HEADER]: "1" }, json: request, signal },
    async (response) => response,
  );
}
