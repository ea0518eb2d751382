import {
  type Account,
  confirmClock,
  deleteConversation,
  dropExpired,
  type KeptReceipt,
  listReceipts,
  peekNewest,
  retentionState,
  rotateForErasure,
  SealedConversation,
  Vault,
} from "@junior-sealed/client-vault";
import { type Library, openLibrary, openSandbox, type Sandbox } from "@junior-sealed/local-tools";
import { hasCode, JuniorError, type Policy, type Receipt, type RetentionState } from "@junior-sealed/protocol";
import { decodeEvent, type HistoryEvent, type TranscriptItem, transcriptOf } from "@junior-sealed/replay";
import { Conversation, type ConversationSettings } from "./conversation/conversation.ts";
import { transcriptMarkdown } from "./conversation/export.ts";
import { codec, stateOf } from "./conversation/history.ts";
import {
  type ListedConversation,
  type Listing,
  listAll,
  type SearchResult,
  searchAll,
} from "./conversation/listing.ts";
import { type Devices, devicesOf } from "./device/devices.ts";
import { dropCaches, readGrant } from "./device/grants.ts";
import { chooseModel, probeModel, savedModelSettings } from "./device/model-route.ts";
import { changePreferences, type Preferences, readPreferences } from "./device/preferences.ts";
import {
  describeModel,
  type ModelDescription,
  type SandboxStatus,
  type Status,
  sandboxStatus,
  statusOf,
} from "./device/status.ts";
import type { ThisDevice } from "./device/this-device.ts";
import { type Unfinished, unfinishedIn } from "./device/unfinished.ts";
import { serverHomeFrom } from "./environment.ts";
import { readLibrary, setLibrary } from "./library/library.ts";
import { withoutEmbeds } from "./markdown.ts";
import { type PendingApproval, SHUTDOWN } from "./turn/turn.ts";
import { UNTITLED } from "./wording.ts";

const EXPIRY_CHECK_MS = 60_000;

/** An unlocked device: the one API that the CLI, the desktop and ACP call. */
export class Agent {
  readonly devices: Devices;
  readonly unfinished: Unfinished;
  readonly #account: Account;
  readonly #device: ThisDevice;
  readonly #closing = new AbortController();
  readonly #open = new Map<string, Promise<Conversation>>();
  #lastListing: Omit<Listing, "listed"> | undefined;
  readonly #expiryTimer = setInterval(() => this.#dropExpired(), EXPIRY_CHECK_MS).unref();
  #dropping: Promise<void> = Promise.resolve();

  constructor(account: Account, env: NodeJS.ProcessEnv) {
    let sandbox: Promise<Sandbox> | undefined;
    this.#account = account;
    this.devices = devicesOf(account);
    this.unfinished = unfinishedIn(account.vault);
    this.#device = {
      account,
      env,
      closing: this.#closing.signal,
      readLibrary: openLibrary(),
      sandbox: () => {
        sandbox ??= openSandbox({
          env,
          hidden: [account.vault.home, ...(env.JUNIOR_SERVER_HOME ? [serverHomeFrom(env)] : [])],
        });
        return sandbox;
      },
    };
    this.#dropExpired();
  }

  /** A failure, such as a vault that was locked meanwhile, leaves the work for the next time. */
  #dropExpired(): void {
    const drop = (id: string): Promise<void> => dropCaches(this.#account.vault, id);
    this.#dropping = this.#dropping.then(() => dropExpired(this.#account, drop)).catch(() => {});
  }

  /** Who this is. Needs no server. */
  identity(): { accountId: string; deviceId: string; serverUrl: string | null; recoveryKeyUnseen: boolean } {
    const { identity, serverUrl, vault } = this.#account;
    const accountId = this.#account.pinnedLog()?.accountId ?? "";
    return { accountId, deviceId: identity.id, serverUrl, recoveryKeyUnseen: Boolean(vault.read()?.unseenRecoveryKey) };
  }

  async policy(): Promise<Policy> {
    return (await this.#account.refresh()).state.policy;
  }

  /** Tries the server, the model, the sandbox and the audit log. */
  status(): Promise<Status> {
    return statusOf(this.#device);
  }

  async sandbox(): Promise<SandboxStatus> {
    return sandboxStatus(this.#device, (await this.#account.ready()).state.policy);
  }

  /** The model that a Turn would use, under the saved preferences or those given. Rejects with why there is none. */
  async model({
    test = false,
    preferences,
    signal,
  }: {
    test?: boolean;
    signal?: AbortSignal;
    preferences?: Preferences;
  } = {}): Promise<ModelDescription> {
    const chosen = await chooseModel(this.#account, this.#device.env, preferences);
    if (test) await probeModel(chosen, this.#device, signal);
    return describeModel(chosen);
  }

  preferences(): Promise<Preferences> {
    return readPreferences(this.#account.vault);
  }

  async changePreferences(change: Preferences): Promise<void> {
    savedModelSettings(change);
    await changePreferences(this.#account.vault, change);
  }

  /** Sets the library folder for every Conversation on this device, or with undefined stops using one. */
  setLibrary(folder: string | undefined): Promise<void> {
    return setLibrary(this.#device, folder);
  }

  /** What the library offers to a Conversation on the folder `matter`. Undefined when none is set. */
  library(matter?: string): Promise<Library | undefined> {
    return readLibrary(this.#device, matter);
  }

  /** Whether `passphrase` opens this device's vault. */
  async isPassphrase(passphrase: string): Promise<boolean> {
    try {
      (await Vault.open(this.#account.vault.home, { passphrase })).lock();
      return true;
    } catch (error) {
      if (hasCode(error, "vault_locked")) return false;
      throw error;
    }
  }

  /** Where a Conversation's folder is, if it is on this device. Needs no server. */
  async folderOf(id: string): Promise<string | undefined> {
    return (await readGrant(this.#account.vault, id))?.root;
  }

  changePassphrase(passphrase: string): Promise<void> {
    return this.#account.vault.changePassphrase(passphrase);
  }

  /** Listing also collects Receipts, and drops what this device kept for Conversations that are gone. */
  async conversations(): Promise<ListedConversation[]> {
    if (!this.#lastListing) await rotateForErasure(this.#account);
    const opened = [...this.#open.keys()];
    const { listed, ...found } = await listAll(this.#account);
    this.#lastListing = found;
    for (const id of opened) if (!listed.some((row) => row.id === id)) await this.release(id);
    return listed;
  }

  /** What else the last call of `conversations` found. */
  get lastListing(): Omit<Listing, "listed"> | undefined {
    return this.#lastListing;
  }

  async search(text: string): Promise<SearchResult> {
    if (!text.trim()) throw new JuniorError("invalid_arguments", "There is nothing to search for. Give some words.");
    return searchAll(this.#account, text);
  }

  async start(settings: ConversationSettings = {}): Promise<Conversation> {
    // Listing cleans up. Without it, a user who never lists would keep the undo copies and cached text of expired Conversations for ever.
    if (!this.#lastListing) await this.conversations();
    const conversation = await Conversation.start(this.#device, settings);
    this.#open.set(conversation.id, Promise.resolve(conversation));
    return conversation;
  }

  /** Verified and up to date. It stays in memory, and is the same object, until `release`. */
  async open(id: string): Promise<Conversation> {
    const known = this.#open.get(id);
    const opening = known ?? Conversation.open(this.#device, id);
    this.#open.set(id, opening);
    try {
      const conversation = await opening;
      if (known) await conversation.sync();
      return conversation;
    } catch (error) {
      if (!known) this.#open.delete(id);
      else if (hasCode(error, "conversation_expired")) await this.release(id);
      throw error;
    }
  }

  /** Lets go of an open Conversation's text, unless its Turn is running. */
  async release(id: string): Promise<void> {
    const conversation = await this.#open.get(id)?.catch(() => undefined);
    if (conversation?.busy) return;
    this.#open.delete(id);
    await conversation?.close();
  }

  /** The newest events at once, however long the history. Show them while `open` verifies the rest. */
  async peek(id: string, events: number): Promise<TranscriptItem[]> {
    return transcriptOf((await peekNewest(this.#account, id, events)).map(decodeEvent));
  }

  /** Read afresh from `seq` 0, with every signature checked. */
  async history(id: string): Promise<readonly HistoryEvent[]> {
    return (await SealedConversation.open(this.#account, id, codec, { everySignature: true })).events;
  }

  /** A copy that is not sealed, if policy allows one. */
  async export(
    id: string,
    { format, toolResults = false }: { format: "markdown" | "docx"; toolResults?: boolean },
  ): Promise<Uint8Array> {
    await this.checkExportAllowed();
    const events = await this.history(id);
    const markdown = transcriptMarkdown(stateOf(events).settings.title || UNTITLED, transcriptOf(events), toolResults);
    // Embeds are broken inside code blocks too: after a reply that leaves a block open, a viewer would take the next
    // block for ordinary text. The Word writer loads nothing, so it needs no such care.
    if (format === "markdown") return Buffer.from(withoutEmbeds(markdown));
    return (await import("@junior-sealed/documents/write")).markdownToDocx(markdown);
  }

  async checkExportAllowed(): Promise<void> {
    if ((await this.policy()).allowExport) return;
    throw new JuniorError(
      "policy_forbids",
      "Your organisation's policy does not allow unsealed copies. Ask your administrator.",
    );
  }

  /** Returns the verified Receipt. Undo copies and cached text go too; the folder is not touched. */
  async delete(id: string): Promise<Receipt> {
    await this.release(id);
    await rotateForErasure(this.#account);
    return deleteConversation(this.#account, id);
  }

  /** The account's verified Receipts, newest first, or one Conversation's. */
  async receipts(id?: string): Promise<KeptReceipt[]> {
    // Listing has the server purge what has just expired.
    if (id === undefined) await this.conversations();
    return listReceipts(this.#account, id);
  }

  /** Whether deletion reaches backups, and whether the server trusts its clock. */
  retention(): Promise<RetentionState> {
    return retentionState(this.#account);
  }

  /** Confirms to the embedded server that it is now `time`. Whatever has expired by then is deleted. */
  confirmClock(time: number): Promise<void> {
    return confirmClock(this.#account, time);
  }

  /** The approvals that wait, on any device. `unread` lists Conversations that might hold more. */
  async approvals(): Promise<{ pending: PendingApproval[]; unread: string[] }> {
    const found: { pending: PendingApproval[]; unread: string[] } = { pending: [], unread: [] };
    for (const { id } of (await this.conversations()).filter(({ unfinished }) => unfinished)) {
      try {
        const { approval } = await (await this.open(id)).overview();
        if (approval) found.pending.push(approval);
      } catch (error) {
        if (!hasCode(error, "conversation_expired")) found.unread.push(id);
      }
    }
    return found;
  }

  /** Fails every request to the server, now and from now on, so that `close` does not wait for one that hangs. */
  disconnect(): void {
    this.#account.disconnect();
  }

  /** Stops running Turns and their commands, pins what has landed, and locks the vault. */
  async close(): Promise<void> {
    this.#closing.abort(SHUTDOWN);
    const opened = [...this.#open.values()];
    this.#open.clear();
    // What cannot be pinned now is still in the outbox, and is pinned at the next read.
    await Promise.allSettled(opened.map(async (conversation) => (await conversation).close()));
    clearInterval(this.#expiryTimer);
    await this.#dropping;
    this.#account.vault.lock();
  }
}
