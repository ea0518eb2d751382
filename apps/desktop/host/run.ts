import {
  type Agent,
  type Conversation,
  type OutgoingMessage,
  type Problem,
  problemOf,
  type TurnOptions,
  type TurnResult,
  type TurnUpdate,
} from "@junior-sealed/agent";
import { hasCode } from "@junior-sealed/protocol";
import type { Changes } from "./changes.ts";
import type { NotificationKind } from "./options.ts";
import { pause, RETRY_MS } from "./retry.ts";

/** What a Turn in this process has to show that history does not hold yet. */
export interface Activity {
  running: boolean;
  /** The reply so far. */
  text: string;
  progress: string;
  /** The user's message, until it is in history or back in the message box. */
  unsent?: string;
  /** The message was not sent, and is back in the box. */
  returned?: boolean;
  /** Why the Turn could not run. */
  problem?: Problem;
}

export type Work = (options: TurnOptions) => Promise<TurnResult>;

export interface RunContext {
  deviceId: string;
  outgoing: Agent["unfinished"]["outgoing"];
  changes: Changes;
  /** Aborts when the app locks. */
  locked: AbortSignal;
  notify(kind: NotificationKind): void;
}

const WAITING = "Waiting for the server. This carries on by itself when it is back.";

function notificationFor({ status }: TurnResult): NotificationKind | undefined {
  if (status === "cancelled") return undefined;
  return status === "completed" ? "reply" : status === "failed" ? "failure" : "approval";
}

/** One piece of work that the user set off in a Conversation. It waits out an outage, whether or not a page watches. */
export class Run {
  done: Promise<void> | undefined;
  /** How the Turn ended. Undefined while it runs, and if it could not run. */
  result: TurnResult | undefined;
  readonly #conversation: Conversation;
  readonly #context: RunContext;
  readonly #stopping = new AbortController();
  readonly #activity: Activity = { running: true, text: "", progress: "" };
  /** How long history was when it began, and when it ended. */
  readonly #since: number;
  #until = Number.POSITIVE_INFINITY;
  #message: OutgoingMessage | undefined;

  constructor(conversation: Conversation, context: RunContext) {
    this.#conversation = conversation;
    this.#context = context;
    this.#since = conversation.events.length;
  }

  get running(): boolean {
    return this.#activity.running;
  }

  activity(): Activity {
    const unsent = this.#isUnsent() ? this.#message?.text : undefined;
    // Once history has grown, an earlier failure is out of date.
    const isOld = this.#conversation.events.length > this.#until;
    return { ...this.#activity, unsent, ...(isOld && { problem: undefined, returned: false }) };
  }

  /** `onApproval` also answers for a Turn that is resumed after an outage. Without it, an approval parks the Turn. */
  start(work: Work, onApproval?: TurnOptions["onApproval"]): void {
    this.done = this.#retryThroughOutages(work, onApproval).then(
      (result) => {
        this.result = result;
        return this.#finish(notificationFor(result));
      },
      (error) => (this.#stopping.signal.aborted ? this.#finish() : this.#finish("failure", problemOf(error))),
    );
    this.#context.changes.announce();
  }

  async send(text: string): Promise<void> {
    const message = { text, since: this.#since };
    await this.#context.outgoing.set(this.#conversation.id, message).catch(async (error) => {
      await this.#finish();
      throw error;
    });
    this.#message = message;
    this.start((options) => this.#conversation.send(text, options));
  }

  /** True when an earlier run left a message that never landed. */
  async recover(): Promise<boolean> {
    this.#message = await this.#context.outgoing.get(this.#conversation.id);
    // If another process runs the Turn, or the server refuses, the outbox waits. History must stay readable meanwhile.
    await this.#conversation.deliver().catch(() => {});
    await this.#finish();
    return this.#isUnsent();
  }

  async takenBack(): Promise<void> {
    if (this.running || !this.#message) return;
    this.#message = undefined;
    this.#activity.returned = true;
    await this.#context.outgoing.set(this.#conversation.id, undefined);
    this.#context.changes.announce();
  }

  stop(): void {
    this.#stopping.abort();
    this.#show({ progress: "Stopping…" });
  }

  #isUnsent(): boolean {
    if (!this.#message) return false;
    const { text, since } = this.#message;
    return !this.#conversation.events
      .slice(since)
      .some((event) => event.type === "user_message" && event.content?.text === text);
  }

  async #retryThroughOutages(work: Work, onApproval: TurnOptions["onApproval"]): Promise<TurnResult> {
    const { signal } = this.#stopping;
    const options = { signal, onApproval, onUpdate: (update: TurnUpdate) => this.#apply(update) };
    // A locked app must not keep its keys for as long as an outage lasts.
    const givingUp = AbortSignal.any([signal, this.#context.locked]);
    for (let attempt = work; ; attempt = (again) => this.#carryOn(work, again)) {
      try {
        return await attempt(options);
      } catch (error) {
        if (!hasCode(error, "server_unreachable", "server_unavailable")) throw error;
        this.#show({ progress: WAITING });
        await pause(RETRY_MS, givingUp);
        if (givingUp.aborted) throw error;
      }
    }
  }

  /** Work that has left its mark in history is resumed, never done twice. */
  async #carryOn(work: Work, options: TurnOptions): Promise<TurnResult> {
    const conversation = this.#conversation;
    await conversation.deliver();
    await conversation.sync();
    this.#show({ text: "", progress: "" });
    const own = conversation.events.slice(this.#since).filter(({ deviceId }) => deviceId === this.#context.deviceId);
    const hasBegun = this.#message
      ? !this.#isUnsent()
      : own.some(({ type }) => ["turn_started", "approval_decided"].includes(type));
    return hasBegun ? conversation.resume(options) : work(options);
  }

  #apply(update: TurnUpdate): void {
    const { text } = this.#activity;
    this.#show({
      progress: update.kind === "progress" ? update.message : "",
      text: update.kind === "text" ? text + update.text : update.kind === "reply" ? "" : text,
    });
  }

  async #finish(kind?: NotificationKind, problem?: Problem): Promise<void> {
    const { outgoing, notify } = this.#context;
    // A record that cannot be removed is recognised as sent by the next `recover`.
    if (this.#message && !this.#isUnsent()) await outgoing.set(this.#conversation.id, undefined).catch(() => {});
    this.#until = this.#conversation.events.length;
    this.#show({ running: false, text: "", progress: "", problem });
    if (kind) notify(kind);
  }

  #show(change: Partial<Activity>): void {
    Object.assign(this.#activity, change);
    this.#context.changes.announce();
  }
}
