import { existsSync } from "node:fs";
import { collectReceipts, SealedConversation, storedRow } from "@junior-sealed/client-vault";
import type { Toolbox, UndoChoice, Undone } from "@junior-sealed/local-tools";
import {
  describeDuration,
  hasCode,
  isLibraryPath,
  JuniorError,
  type Mode,
  type Policy,
  type StoredRow,
} from "@junior-sealed/protocol";
import {
  draftOf,
  type HistoryEvent,
  openTurn,
  type Settings,
  type StandingRule,
  type TranscriptItem,
  transcriptOf,
} from "@junior-sealed/replay";
import { cappedMode, grantNotice, newGrant, readGrant, saveGrant } from "../device/grants.ts";
import type { ThisDevice } from "../device/this-device.ts";
import type { Decision, PendingApproval, TurnOptions, TurnResult } from "../turn/turn.ts";
import { titleFrom, UNTITLED } from "../wording.ts";
import { AttachedFolder } from "./attached-folder.ts";
import { codec, stateOf } from "./history.ts";
import * as turns from "./turns.ts";

export interface ConversationSettings {
  title?: string;
  folder?: string;
  mode?: Mode;
  retentionSeconds?: number;
}

/** A Conversation at a glance, as of its last read. */
export interface ConversationOverview {
  id: string;
  title: string;
  retentionSeconds: number;
  expiresAt: number;
  held: boolean;
  /** `path` is set when the folder is on this device. */
  folder: { name: string; path?: string; mode: Mode; deviceId: string } | null;
  /** `unfinished` is running elsewhere or was interrupted; `resume` carries on all but `idle`. */
  turn: "idle" | "unfinished" | "awaiting_approval" | "awaiting_device" | "failed";
  approval?: PendingApproval;
  /** The Turn stopped at an approval that can no longer be given. `resume` goes on. */
  lapsed?: turns.Lapse;
  /** The "always" answers in force on this device. */
  rules: StandingRule[];
}

function checkRetention(seconds: number, policy: Policy): number {
  if (Number.isInteger(seconds) && seconds >= 1 && seconds <= policy.retentionSeconds) return seconds;
  const longest = describeDuration(policy.retentionSeconds);
  throw new JuniorError(
    "policy_forbids",
    `A Conversation can be kept from 1 second to ${longest}. Choose a time in that range.`,
  );
}

/** One Conversation, open on this device. */
export class Conversation {
  readonly id: string;
  readonly #host: turns.TurnHost;
  readonly #running = new Set<Promise<unknown>>();

  private constructor(device: ThisDevice, sealed: SealedConversation<HistoryEvent>) {
    this.id = sealed.id;
    this.#host = { device, sealed, folder: new AttachedFolder(device, sealed.id) };
  }

  static async open(device: ThisDevice, id: string): Promise<Conversation> {
    return new Conversation(device, await SealedConversation.open(device.account, id, codec));
  }

  static async start(
    device: ThisDevice,
    { title = "", folder, mode = "read-only", ...rest }: ConversationSettings,
  ): Promise<Conversation> {
    const { account } = device;
    const { policy } = (await account.ready()).state;
    const retentionSeconds = checkRetention(rest.retentionSeconds ?? policy.retentionSeconds, policy);
    const grant = folder === undefined ? undefined : await newGrant(device, folder, mode);
    const settings = {
      title: titleFrom(title),
      grant: grant ? grantNotice(grant, account.identity.id) : null,
      removedRules: [],
    };
    const sealed = await SealedConversation.create(
      account,
      draftOf("conversation_created", { retentionSeconds }, settings),
      codec,
    );
    if (grant) await saveGrant(account.vault, sealed.id, grant);
    return new Conversation(device, sealed);
  }

  get events(): readonly HistoryEvent[] {
    return this.#host.sealed.events;
  }

  /** Whether this process is running its Turn. */
  get busy(): boolean {
    return this.#running.size > 0;
  }

  /** The transcript of the events in [from, to). */
  transcript(from = 0, to = this.events.length): TranscriptItem[] {
    return transcriptOf(this.events.slice(from, to));
  }

  async overview(): Promise<ConversationOverview> {
    const { device, sealed } = this.#host;
    const { vault, identity, view } = device.account;
    const grant = await readGrant(vault, this.id);
    const lapsed = await turns.lapsedApproval(this.#host, grant?.id);
    const state = stateOf(this.events);
    const notice = grant ? grantNotice(grant, identity.id) : state.settings.grant;
    const approval = turns.pendingApproval(this.#host);
    const open = openTurn(state);
    const unanswered = state.waiting.some(({ note, deviceId }) => !note && !turns.isRevoked(device, deviceId));
    let turn: ConversationOverview["turn"] =
      state.turn?.end?.status === "failed" && !state.turn.damaged ? "failed" : "idle";
    if (open || unanswered) turn = "unfinished";
    if (notice && !grant && open?.calls.some(({ result }) => !result)) turn = "awaiting_device";
    if (grant && approval?.deviceId === identity.id) turn = "awaiting_approval";
    return {
      id: this.id,
      title: state.settings.title || UNTITLED,
      retentionSeconds: Math.min(state.retentionSeconds, view.state.policy.retentionSeconds),
      expiresAt: sealed.state?.expiresAt ?? 0,
      held: sealed.state?.held ?? false,
      folder: notice && {
        name: notice.folderName,
        path: grant?.root,
        mode: cappedMode(notice.mode, view.state.policy),
        deviceId: notice.deviceId,
      },
      turn,
      approval,
      lapsed,
      rules: state.rules.filter((rule) => rule.grantId === grant?.id && rule.deviceId === identity.id),
    };
  }

  /** Fetches, verifies and pins what is new. */
  sync(): Promise<void> {
    return this.#host.sealed.sync();
  }

  /** Waits until there may be something new from any device, up to half a minute, and syncs. It runs nothing. */
  async nextChange(signal: AbortSignal): Promise<void> {
    await this.#host.sealed.waitForNews(AbortSignal.any([signal, this.#host.device.closing]));
    await this.sync();
  }

  async send(text: string, options: TurnOptions = {}): Promise<TurnResult> {
    if (!text.trim()) throw new JuniorError("invalid_arguments", "The message is empty. Type a question first.");
    if (!stateOf(this.events).settings.title) await this.#saveSettings({ title: titleFrom(text) });
    return this.#track(turns.sendMessage(this.#host, text, options));
  }

  /** Carries on a parked or interrupted Turn, or tries a failed one again. With nothing to do, gives the last result. */
  resume(options: TurnOptions = {}): Promise<TurnResult> {
    return this.#track(turns.resumeTurn(this.#host, options));
  }

  /** Sends what an outage left on this device, such as a finished answer. It asks no model and runs no tool. */
  deliver(): Promise<void> {
    return this.#track(turns.deliverOutbox(this.#host));
  }

  /** One tool call with no model, checked and sealed like any other. `input` is JSON. */
  callTool(toolName: string, input: unknown, options: TurnOptions = {}): Promise<TurnResult> {
    return this.#track(turns.callTool(this.#host, { toolName, input } as turns.DirectCall, options));
  }

  /** Answers a parked approval and carries on the Turn. */
  answer(approvalId: string, decision: Decision, options: TurnOptions = {}): Promise<TurnResult> {
    return this.#track(turns.answerAndResume(this.#host, approvalId, decision, options));
  }

  /** Answers a parked approval, and leaves the Turn for `resume`. */
  answerOnly(approvalId: string, decision: Decision): Promise<void> {
    return this.#track(turns.answerOnly(this.#host, approvalId, decision));
  }

  /** A new folder or mode is a new Folder Grant on this device: earlier approvals and rules stop counting. */
  async update({ title, folder, mode, retentionSeconds }: ConversationSettings): Promise<void> {
    const { vault, identity, view } = this.#host.device.account;
    if (retentionSeconds !== undefined) checkRetention(retentionSeconds, view.state.policy);
    const change: Partial<Settings> = title === undefined ? {} : { title: titleFrom(title) };
    if (folder !== undefined || mode !== undefined) {
      const old = await readGrant(vault, this.id);
      const root = folder ?? old?.root;
      if (root === undefined) throw turns.noFolder(stateOf(this.events).settings.grant !== null);
      const chosen = await newGrant(this.#host.device, root, mode ?? "read-only");
      // Write permission applies only to the folder it was granted for, even if that folder has moved.
      const same = old && (old.root === chosen.root || !existsSync(old.root));
      const grant = same && mode === undefined ? { ...chosen, mode: old.mode } : chosen;
      if (grant.root !== old?.root || grant.mode !== old.mode) {
        // Under the lease, so that no Turn goes on under the grant that this replaces.
        await this.#host.sealed.withLease(() => saveGrant(vault, this.id, grant));
        change.grant = grantNotice(grant, identity.id);
        if (grant.root !== old?.root && stateOf(this.events).documents.size > 0) {
          await this.#tellModel("The folder was changed, so files must be read again.");
        }
      }
    }
    if (Object.keys(change).length > 0 || retentionSeconds !== undefined)
      await this.#saveSettings(change, retentionSeconds);
  }

  /** Takes back an "always" answer. */
  async removeRule(seq: number): Promise<void> {
    const { rules, settings } = stateOf(this.events);
    if (!rules.some((rule) => rule.seq === seq)) {
      throw new JuniorError("approval_not_found", "This Conversation has no such rule.", "list-rules");
    }
    await this.#saveSettings({ removedRules: [...settings.removedRules, seq] });
  }

  /** Reverts the last change to the folder, or the last undo, and tells the model so at the next Turn. */
  undo(choice: UndoChoice = {}): Promise<Undone> {
    let undone: Undone | undefined;
    const undoing = this.#host.sealed.withLease(async () => {
      undone = await (await this.#toolbox()).undo(choice);
      const named = (paths: string[]): string => JSON.stringify(paths.slice(0, 20)).slice(1, -1);
      const what = choice.redo ? "The change that was undone was made again" : "The last change was undone";
      const left = undone.left ? ` Left as they are: ${named(undone.left)}.` : "";
      await this.#tellModel(`${what}: ${named(undone.paths)}.${left}`);
      return undone;
    });
    return this.#track(
      undoing.catch((error) => {
        // The files have been reverted, so an error would be untrue. The note for the model waits in the outbox.
        if (undone && hasCode(error, "server_unreachable", "server_unavailable")) return undone;
        throw error;
      }),
    );
  }

  /**
   * The folder, for showing to the user. Nothing read this way enters history or reaches a model.
   * When `path` is in the library, the Conversation need not have a folder on this device.
   */
  async reader(path = "."): Promise<Omit<Toolbox, "propose" | "undo" | "close">> {
    const { propose: _propose, undo: _undo, close: _close, run, ...reading } = await this.#toolbox(path);
    // With no approval to pass on, this `run` can only read.
    return {
      ...reading,
      run: (name, input, options) => run(name, input, { ...options, approved: undefined }),
    };
  }

  /** What the server holds for one event. */
  storedRow(seq: number): Promise<StoredRow> {
    return storedRow(this.#host.device.account, this.id, seq);
  }

  /** Waits for running work, pins, and drops the text held in memory. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#running);
    this.#host.folder.close();
    await this.#host.sealed.settle();
  }

  async #toolbox(path = "."): Promise<Toolbox> {
    const attached = this.#host.folder;
    const folder = (await attached.open()) ?? (isLibraryPath(path) ? await attached.openLibrary() : undefined);
    if (!folder) throw turns.noFolder(stateOf(this.events).settings.grant !== null);
    return folder.toolbox;
  }

  async #tellModel(note: string): Promise<void> {
    await this.#host.sealed.append(draftOf("user_message", {}, { text: `[${note}]`, note: true }));
  }

  async #saveSettings(change: Partial<Settings>, retentionSeconds?: number): Promise<void> {
    const { sealed } = this.#host;
    await sealed.flush();
    const state = stateOf(this.events);
    const stub = { retentionSeconds: retentionSeconds ?? state.retentionSeconds };
    await sealed.append(draftOf("settings_changed", stub, { ...state.settings, ...change }));
    await sealed.settle();
  }

  #track<T>(work: Promise<T>): Promise<T> {
    const tracked = work
      .catch(async (error) => {
        // The Conversation was deleted while this ran. The work may have written to the outbox, the cache or the undo
        // copies after they were cleared, so they are cleared again.
        if (hasCode(error, "conversation_expired"))
          await collectReceipts(this.#host.device.account, [this.id]).catch(() => {});
        throw error;
      })
      .finally(() => this.#running.delete(tracked));
    this.#running.add(tracked);
    return tracked;
  }
}
