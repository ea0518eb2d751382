import { type PendingEvent, prepareEvent, randomId, sealEvent } from "@junior-sealed/crypto-envelope/seal";
import { tampered, toHex } from "@junior-sealed/crypto-envelope/verify";
import {
  appendResultSchema,
  type ConversationState,
  conversationStateSchema,
  type Draft,
  encodeAppend,
  FENCE_HEADER,
  hasCode,
  needsLease,
  type OpenedEvent,
  serverError,
} from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";
import { checkConversationId } from "../account/server-link.ts";
import { serial } from "../serial.ts";
import { type TurnLease, withLease } from "./lease.ts";
import { Outbox } from "./outbox.ts";
import { type ReadOptions, VerifiedHistory } from "./verified-history.ts";

/** A burst of appends shares one write of the pin. Until then the outbox still holds them. */
const PIN_DELAY_MS = 250;
const MAX_LOST_RACES = 50;
/** The most that the stub of a `history_restored` can name. */
const HEADS_PER_STUB = 64;

/** What this package needs to know about content, which it cannot read itself. */
export interface Codec<T> {
  decode(event: OpenedEvent): T;
  /** Asked before every attempt, so also after a lost race or a crash. A draft that no longer fits is dropped. */
  stillValid(draft: Draft, events: readonly T[]): boolean;
}

/** One Conversation, open on this device: verified reads, and appends that survive any crash. */
export class SealedConversation<T> {
  readonly id: string;
  readonly #account: Account;
  readonly #codec: Codec<T>;
  readonly #history: VerifiedHistory<T>;
  readonly #outbox: Outbox;
  readonly #inOrder = serial();
  /** In the outbox and not known to have landed, oldest first. Undefined until the outbox has been read. */
  #unsent: PendingEvent[] | undefined;
  /** The idempotency keys of those that have landed, and leave the outbox once pinned. */
  #landed: string[] = [];
  #pinTimer: NodeJS.Timeout | undefined;

  private constructor(account: Account, id: string, codec: Codec<T>) {
    this.id = id;
    this.#account = account;
    this.#codec = codec;
    this.#history = new VerifiedHistory(account, id, (event) => codec.decode(event));
    this.#outbox = new Outbox(account.vault, id);
  }

  /** Verifies and unseals the whole history. It writes nothing to the server. */
  static async open<T>(
    account: Account,
    id: string,
    codec: Codec<T>,
    options: Pick<ReadOptions, "everySignature"> = {},
  ): Promise<SealedConversation<T>> {
    checkConversationId(id);
    const conversation = new SealedConversation(account, id, codec);
    await conversation.#history.read(options);
    return conversation;
  }

  /** Starts a Conversation. It exists once this resolves, so its first event needs no outbox. */
  static async create<T>(
    account: Account,
    first: Draft & { type: "conversation_created" },
    codec: Codec<T>,
  ): Promise<SealedConversation<T>> {
    const conversation = new SealedConversation(account, randomId(), codec);
    await conversation.#history.startEmpty();
    await conversation.#land(prepareEvent(first), () => true);
    await conversation.sync();
    return conversation;
  }

  /** Gives up the events that the server has lost, in a signed event that says so. False when none was lost. */
  static async acceptLoss(account: Account, id: string, trustRevoked = false): Promise<boolean> {
    checkConversationId(id);
    const conversation = new SealedConversation(account, id, { decode: () => null, stillValid: () => true });
    const abandoned = await conversation.#history.read({ tolerateLoss: true, trustRevoked });
    if (abandoned.length === 0) return false;
    const heads = abandoned.map(({ seq, hash }) => ({ seq, hash }));
    while (heads.length > 0) {
      const stub = { abandoned: heads.splice(0, HEADS_PER_STUB) };
      await conversation.#land(
        prepareEvent({ type: "history_restored", stub, content: Buffer.from("{}") }),
        () => true,
      );
    }
    await conversation.#history.pin();
    return true;
  }

  /** Grows in place. A different array means that history was read again from the start: fold it anew. */
  get events(): readonly T[] {
    return this.#history.events;
  }

  /** Expiry and Hold, as the server gave them at the last `sync`. */
  get state(): ConversationState | undefined {
    return this.#history.state;
  }

  /** Fetches, verifies and pins what is new. */
  async sync(): Promise<void> {
    await this.#inOrder(() => this.#history.read());
  }

  /** Resolves when the server has something new, or after its longest wait. Follow it with `sync`. */
  async waitForNews(signal?: AbortSignal): Promise<void> {
    const path = `/conversations/${this.id}?wait=${this.events.length - 1}`;
    await this.#account.link.json({ path, signal }, conversationStateSchema);
  }

  /**
   * Syncs the draft to the outbox, then appends it after whatever was waiting there. Returns its event, or undefined
   * when it was no longer valid. If this rejects, the draft stays in the outbox for a later `flush`.
   */
  async append(draft: Draft, lease?: TurnLease): Promise<T | undefined> {
    if (needsLease(draft.type) && !lease) throw serverError("lease_lost");
    const pending = prepareEvent(draft);
    return this.#inOrder(async () => {
      this.#unsent ??= await this.#outbox.list();
      await this.#outbox.add(pending);
      this.#unsent.push(pending);
      const landed = await this.#drain(lease).catch(async (error) => {
        // No later attempt could succeed, and the caller is being told. Left here, it would hold up all that follows.
        if (hasCode(error, "request_too_large", "invalid_request")) await this.#discard(pending);
        throw error;
      });
      const seq = landed.get(pending.idempotencyKey);
      // The tool runs next, and from then on no server may pretend that it never started.
      if (draft.type === "tool_execution_started") await this.#pinLanded();
      return seq === undefined ? undefined : this.events[seq];
    });
  }

  /** Whether any process of this device has left something in the outbox. */
  async hasUnsent(): Promise<boolean> {
    return (await this.#outbox.list()).length > 0;
  }

  /** Sends what any process of this device left in the outbox. A Turn's events wait for a lease. */
  flush(lease?: TurnLease): Promise<void> {
    return this.#inOrder(async () => {
      this.#unsent = await this.#outbox.list();
      await this.#history.read();
      await this.#drain(lease);
    });
  }

  /** Runs `work` as the only runner of this Conversation's Turn, on fresh history and with the outbox sent. */
  withLease<R>(work: (lease: TurnLease) => Promise<R>): Promise<R> {
    return withLease(this.#account, this.id, async (lease) => {
      try {
        await this.flush(lease);
        return await work(lease);
      } finally {
        await this.settle();
      }
    });
  }

  /** Pins what has landed, without the usual delay. Call it before the process ends. */
  settle(): Promise<void> {
    return this.#inOrder(() => this.#pinLanded());
  }

  /** Returns the `seq` of each event that landed, by idempotency key. */
  async #drain(lease: TurnLease | undefined): Promise<Map<string, number>> {
    const landed = new Map<string, number>();
    for (const pending of this.#unsent?.filter(({ type }) => lease || !needsLease(type)) ?? []) {
      const seq = await this.#land(pending, () => this.#codec.stillValid(pending, this.events), lease);
      if (seq === undefined) {
        await this.#discard(pending);
        continue;
      }
      this.#unsent = this.#unsent?.filter((other) => other !== pending);
      landed.set(pending.idempotencyKey, seq);
      this.#landed.push(pending.idempotencyKey);
      // A failure leaves the events in the outbox, and comes up again at the next read.
      this.#pinTimer ??= setTimeout(() => this.settle().catch(() => {}), PIN_DELAY_MS);
    }
    return landed;
  }

  #discard(pending: PendingEvent): Promise<void> {
    this.#unsent = this.#unsent?.filter((other) => other !== pending);
    return this.#outbox.remove(pending.idempotencyKey);
  }

  /** Each attempt builds a new header, signature and ciphertext, so that two devices that race both land. */
  async #land(pending: PendingEvent, valid: () => boolean, lease?: TurnLease): Promise<number | undefined> {
    for (let attempt = 0; attempt < MAX_LOST_RACES; attempt++) {
      const verified = await this.#history.current();
      const { chain, keys } = verified;
      const earlier = chain.seqOf(pending.idempotencyKey, this.#account.identity.id);
      if (earlier !== undefined || !valid()) return earlier;

      const { key, sealedKey } = keys.forWriting();
      const { accountId, head: logHead } = keys.log;
      const position = { ...chain.next(pending.type), accountId, conversationId: this.id, logHead, time: Date.now() };
      const event = sealEvent(pending, { position, key, author: this.#account.identity });
      const headers = lease && needsLease(pending.type) ? { [FENCE_HEADER]: `${lease.fence}` } : undefined;
      const bytes = encodeAppend({ event, sealedKey });
      try {
        const call = { method: "POST", path: `/conversations/${this.id}/events`, bytes, headers } as const;
        const { hash } = await this.#account.link.json(call, appendResultSchema);
        if (hash === toHex(event.eventHash)) {
          this.#history.adopt(event, pending.content, verified);
          return position.seq;
        }
      } catch (error) {
        if (!hasCode(error, "head_moved", "log_stale", "key_exists", "key_missing")) throw error;
        if (chain.length === 0) {
          await this.#history.startEmpty();
          continue;
        }
      }
      await this.#history.read();
    }
    throw tampered("it keeps refusing an event without showing why");
  }

  async #pinLanded(): Promise<void> {
    clearTimeout(this.#pinTimer);
    this.#pinTimer = undefined;
    if (this.#landed.length === 0 || !(await this.#history.pin())) return;
    for (const key of this.#landed.splice(0)) await this.#outbox.remove(key);
  }
}
