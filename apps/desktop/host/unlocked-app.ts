import { setMaxListeners } from "node:events";
import type { Agent, Conversation, ConversationSettings, TurnOptions } from "@junior-sealed/agent";
import { JuniorError, serverError } from "@junior-sealed/protocol";
import { Changes } from "./changes.ts";
import type { NotificationKind } from "./options.ts";
import { Revocations } from "./revocations.ts";
import { type Activity, Run, type RunContext, type Work } from "./run.ts";

/** Text stays in memory for this many Conversations, and for any that is shown or running. */
const KEPT_OPEN = 3;

/** How long a lock waits for a server that hangs. What is not sent by then stays in the outbox. */
const CLOSING_TIMEOUT_MS = 5000;

/** The unlocked app: its agent, the Conversations that are open, and the Turns that run whether or not a page watches. */
export class UnlockedApp {
  readonly agent: Agent;
  readonly changes = new Changes();
  readonly revocations: Revocations;
  readonly #notify: (kind: NotificationKind) => void;
  readonly #locking = new AbortController();
  readonly #runs = new Map<string, Run>();
  readonly #recovering = new Map<string, Promise<void>>();
  readonly #shown: Conversation[] = [];
  /** Least recently used first. */
  readonly #recent = new Map<string, Conversation>();
  readonly #listed = new Set<string>();
  /** The Conversations that have expired or been deleted since the app was unlocked. */
  readonly gone = new Set<string>();
  /** Rises when a setting changes that an open Conversation shows. */
  settingsVersion = 0;
  #closing: Promise<void> | undefined;

  constructor(agent: Agent, notify: (kind: NotificationKind) => void) {
    this.agent = agent;
    this.#notify = notify;
    setMaxListeners(0, this.locked);
    this.revocations = new Revocations(agent, this.locked);
  }

  /** Aborts when the app locks. */
  get locked(): AbortSignal {
    return this.#locking.signal;
  }

  isOpen(id: string): boolean {
    return this.#recent.has(id);
  }

  isRunning(id: string): boolean {
    return this.#runs.get(id)?.running ?? false;
  }

  async open(id: string): Promise<Conversation> {
    const conversation = await this.agent.open(id);
    this.#recent.delete(id);
    this.#recent.set(id, conversation);
    for (const old of [...this.#recent.keys()].slice(0, -KEPT_OPEN)) {
      if (this.isRunning(old) || this.#shown.some((shown) => shown.id === old)) continue;
      this.#recent.delete(old);
      await this.agent.release(old);
    }
    return conversation;
  }

  async start(settings: ConversationSettings): Promise<Conversation> {
    return this.open((await this.agent.start(settings)).id);
  }

  /** Keeps a Conversation open while `work` shows it. */
  async showing(conversation: Conversation, work: () => Promise<void>): Promise<void> {
    this.#shown.push(conversation);
    await work().finally(() => this.#shown.splice(this.#shown.indexOf(conversation), 1));
  }

  /** Asks no server if the Conversation is in memory and has not expired. Otherwise it is the same as `open`. */
  async openFromMemory(id: string): Promise<Conversation> {
    const conversation = this.#recent.get(id);
    const { held = false, expiresAt = 0 } = (await conversation?.overview()) ?? {};
    return conversation && (held || expiresAt > Date.now()) ? conversation : this.open(id);
  }

  /** For reading. One that is on the screen is being kept up to date already, so this works offline too. */
  async shown(id: string): Promise<Conversation> {
    return this.#shown.find((shown) => shown.id === id) ?? this.open(id);
  }

  /** Lists, and drops what is held here for any Conversation that is no longer listed. */
  async list(): ReturnType<Agent["conversations"]> {
    const known = [...this.#listed];
    const rows = await this.agent.conversations();
    const ids = new Set(rows.map(({ id }) => id));
    for (const id of known) if (!ids.has(id)) this.forget(id);
    // Those that expired while the app was shut.
    for (const id of this.agent.lastListing?.deleted ?? []) this.gone.add(id);
    for (const id of ids) {
      this.#listed.add(id);
      // A Hold brings back one that has expired but is not purged yet.
      if (!known.includes(id)) this.gone.delete(id);
    }
    return rows;
  }

  forget(id: string): void {
    this.#runs.get(id)?.stop();
    for (const byId of [this.#runs, this.#recent, this.#listed]) byId.delete(id);
    this.gone.add(id);
    this.changes.announce();
  }

  /** Starts `work` and returns at once. */
  begin(conversation: Conversation, work: Work, onApproval?: TurnOptions["onApproval"]): Run {
    const recovering = this.#recovering.get(conversation.id);
    const run = this.#newRun(conversation);
    run.start(async (options) => {
      await recovering;
      return work(options);
    }, onApproval);
    return run;
  }

  /** Resolves once the message is sealed in the vault. It is shown until it has landed, and given back if it never does. */
  async send(conversation: Conversation, text: string): Promise<void> {
    await this.recover(conversation);
    const { running, unsent } = this.activity(conversation);
    if (!running && unsent && !text.includes(unsent))
      throw new JuniorError(
        "conversation_busy",
        "An earlier message was not sent. Check the message box, and send again.",
      );
    await this.#newRun(conversation).send(text);
  }

  /** Takes up what a lock, a restart or an outage left on this device: an answer in the outbox, or an unsent message. */
  recover(conversation: Conversation): Promise<void> {
    const { id } = conversation;
    const work = async (): Promise<void> => {
      if (this.#runs.has(id)) return;
      const run = new Run(conversation, this.#runContext());
      if ((await run.recover()) && !this.#runs.has(id)) this.#runs.set(id, run);
      this.changes.announce();
    };
    const recovering = this.#recovering.get(id) ?? work().finally(() => this.#recovering.delete(id));
    this.#recovering.set(id, recovering);
    return recovering;
  }

  activity({ id }: Conversation): Activity {
    return this.#runs.get(id)?.activity() ?? { running: false, text: "", progress: "" };
  }

  /** Seals what is in the message box. `tookBack` says that it now holds the message that was not sent. */
  async saveDraft(id: string, text: string, tookBack: boolean): Promise<void> {
    if (this.gone.has(id)) return;
    await this.agent.unfinished.drafts.set(id, text || undefined);
    if (tookBack) await this.#runs.get(id)?.takenBack();
  }

  /** Stops the Conversation's Turn, or dismisses the problem that its last one left. */
  async stop(id: string): Promise<void> {
    const run = this.#runs.get(id);
    run?.stop();
    await run?.done;
    // A message that was stopped before it landed still has to go back to the box.
    if (this.#runs.get(id) === run && !run?.activity().unsent) this.#runs.delete(id);
    this.changes.announce();
  }

  #newRun(conversation: Conversation): Run {
    if (this.isRunning(conversation.id)) throw serverError("conversation_busy");
    const run = new Run(conversation, this.#runContext());
    this.#runs.set(conversation.id, run);
    return run;
  }

  #runContext(): RunContext {
    return {
      deviceId: this.agent.identity().deviceId,
      outgoing: this.agent.unfinished.outgoing,
      changes: this.changes,
      locked: this.locked,
      notify: this.#notify,
    };
  }

  /** Cuts off every page now, and closes once the running Turns have ended. */
  async leave(): Promise<void> {
    this.#locking.abort();
    await Promise.allSettled([...this.#runs.values()].map(({ done }) => done));
    await this.close();
  }

  close(): Promise<void> {
    for (const run of this.#runs.values()) run.stop();
    if (!this.#closing) {
      const timer = setTimeout(() => this.agent.disconnect(), CLOSING_TIMEOUT_MS);
      this.#closing = this.agent.close().finally(() => {
        clearTimeout(timer);
        this.agent.disconnect();
      });
    }
    return this.#closing;
  }
}
