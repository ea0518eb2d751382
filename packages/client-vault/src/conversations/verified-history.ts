import { Chain, rolledBack } from "@junior-sealed/crypto-envelope/seal";
import { type Head, hasCode, type OpenedEvent, type SealedEvent } from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";
import { type ConversationKeys, conversationKeys } from "./conversation-keys.ts";
import { type StateAndKeys, withStateAndKeys } from "./conversation-state.ts";
import { eventPages } from "./event-pages.ts";
import { noteExpiries } from "./expiries.ts";
import { Pins } from "./pins.ts";

export interface ReadOptions {
  /** Checks each event's signature, and not only the one that ends each author's run. */
  everySignature?: boolean;
  /** Returns the heads that the server has lost, in place of refusing. Only for accepting a restore. */
  tolerateLoss?: boolean;
  /** With `tolerateLoss`: also takes a revoked device's newest events on trust. */
  trustRevoked?: boolean;
}

/** A Conversation's events as far as this process has verified them. It fetches only what is new. Not reentrant. */
export class VerifiedHistory<T> {
  /** Grows in place. It is replaced by another array when history had to be read again from the start. */
  events: T[] = [];
  state: StateAndKeys["state"] | undefined;
  readonly #account: Account;
  readonly #id: string;
  readonly #decode: (event: OpenedEvent) => T;
  readonly #pins: Pins;
  /** Absent before the first read, and after one that failed. */
  #verified: { chain: Chain; keys: ConversationKeys } | undefined;
  /** Outlives a failed read, so that a server cannot take back what it showed by breaking one. */
  #seen: Head | undefined;

  constructor(account: Account, id: string, decode: (event: OpenedEvent) => T) {
    this.#account = account;
    this.#id = id;
    this.#decode = decode;
    this.#pins = new Pins(account.vault);
  }

  /** Starts a Conversation that the server has yet to hear of. */
  async startEmpty(): Promise<void> {
    this.#verified = { chain: new Chain(), keys: conversationKeys(await this.#account.refresh(), this.#id, []) };
  }

  /** The chain and its keys, read first if they are missing or any process here has seen the device log move on. */
  async current(): Promise<{ chain: Chain; keys: ConversationKeys }> {
    for (;;) {
      if (this.#verified && this.#verified.keys.log.head === this.#account.pinnedLog()?.head) return this.#verified;
      await (this.#verified?.chain.length === 0 ? this.startEmpty() : this.read());
    }
  }

  /** Fetches, verifies and pins what is new. Returns the heads that were lost, if `tolerateLoss` allows any. */
  async read(options: ReadOptions = {}): Promise<Head[]> {
    // Taken before asking the server, or another process's newer pin would look like a rollback.
    const pins = [await this.#pins.get(this.#id), this.#seen].filter((pin) => pin !== undefined);
    const lost = await withStateAndKeys(this.#account, this.#id, async (fetched) => {
      const before = this.#verified;
      this.#verified = undefined;
      // A new generation may have revoked an author of what was already read.
      if (
        before?.keys.log.generation === fetched.keys.log.generation &&
        before.chain.length <= fetched.state.head.seq + 1
      ) {
        try {
          return await this.#extend(before.chain, fetched, pins, options);
        } catch (error) {
          // After an accepted restore the new events follow an earlier one. Only a whole read can tell.
          if (!hasCode(error, "history_tampered", "history_rolled_back")) throw error;
        }
      }
      return this.#extend(new Chain(), fetched, pins, options);
    });
    if (lost.length === 0) await this.pin();
    if (this.state) await noteExpiries(this.#account.vault, [{ ...this.state, id: this.#id }]);
    return lost;
  }

  /** Takes in this device's own event, which the server has committed. The pin moves at the next `pin`. */
  adopt(event: SealedEvent, content: Uint8Array, { chain, keys }: { chain: Chain; keys: ConversationKeys }): void {
    const decoded = this.#decode(chain.adopt(event, content, keys));
    keys.stored();
    this.events.push(decoded);
    this.#seen = chain.head;
  }

  /** Whether the verified head is now on disk. */
  async pin(): Promise<boolean> {
    const chain = this.#verified?.chain;
    if (!chain?.head) return false;
    const next = { conversationId: this.#id, ...chain.head, logIndex: chain.logIndex };
    return this.#pins.advance(next, (pin) => chain.covers(pin));
  }

  async #extend(chain: Chain, { state, keys }: StateAndKeys, pins: Head[], options: ReadOptions): Promise<Head[]> {
    const from = chain.length;
    const added: T[] = [];
    for await (const page of eventPages(this.#account.link, this.#id, from, state.head.seq + 1)) {
      for (const event of page) added.push(this.#decode(chain.read(event, keys, options.everySignature)));
    }
    const lost = chain.settle(keys, pins, options.trustRevoked);
    if (lost.length && !options.tolerateLoss) throw rolledBack();
    if (from === 0) this.events = added;
    else for (const event of added) this.events.push(event);
    this.#verified = { chain, keys };
    this.#seen = chain.head;
    this.state = state;
    return lost;
  }
}
