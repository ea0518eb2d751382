// Events that this device has accepted but not yet seen in its pinned chain, one sealed file each.
import type { PendingEvent } from "@junior-sealed/crypto-envelope/seal";
import { fromBase64, toBase64 } from "@junior-sealed/crypto-envelope/verify";
import type { TypedStub } from "@junior-sealed/protocol";
import type { VaultStore } from "../vault/sealed-store.ts";
import type { Vault } from "../vault/vault.ts";

/** The first line of a file, named for the idempotency key. The content follows it. */
type EntryHeader = TypedStub & { order: number; salt: string };

export class Outbox {
  readonly #store: VaultStore;
  #lastOrder = 0;

  constructor(vault: Vault, conversationId: string) {
    this.#store = vault.store("outbox", { owner: conversationId });
  }

  /** When this resolves, the event survives a crash. */
  add({ idempotencyKey, content, salt, ...typed }: PendingEvent): Promise<void> {
    // The clock orders the entries of different processes; the increment guards against its standing still or going back.
    this.#lastOrder = Math.max(this.#lastOrder + 1, Date.now());
    const header: EntryHeader = { ...typed, order: this.#lastOrder, salt: toBase64(salt) };
    return this.#store.put(idempotencyKey, Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), content]));
  }

  /** Oldest first. */
  async list(): Promise<PendingEvent[]> {
    const entries = (await this.#store.entries()).map(({ name, bytes }) => {
      const end = bytes.indexOf(0x0a);
      const { order, salt, ...typed }: EntryHeader = JSON.parse(Buffer.from(bytes.subarray(0, end)).toString());
      this.#lastOrder = Math.max(this.#lastOrder, order);
      const event = { ...typed, idempotencyKey: name, salt: fromBase64(salt), content: bytes.subarray(end + 1) };
      return { order, event };
    });
    return entries.sort((a, b) => a.order - b.order).map(({ event }) => event);
  }

  remove(idempotencyKey: string): Promise<void> {
    return this.#store.delete(idempotencyKey);
  }

  clear(): Promise<void> {
    return this.#store.clear();
  }
}
