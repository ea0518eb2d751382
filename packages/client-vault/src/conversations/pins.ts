// The newest verified head of each Conversation. A server that later shows less has rolled history back.
import { rolledBack } from "@junior-sealed/crypto-envelope/seal";
import { countSchema, type Head, headSchema, idSchema, type JuniorError } from "@junior-sealed/protocol";
import type { z } from "zod";
import type { VaultStore } from "../vault/sealed-store.ts";
import type { Vault } from "../vault/vault.ts";

/** `logIndex` is how far the head's author had read the device log. */
export const pinSchema = headSchema.extend({ conversationId: idSchema, logIndex: countSchema });
export type Pin = z.infer<typeof pinSchema>;

const decode = (bytes: Uint8Array): Pin => pinSchema.parse(JSON.parse(Buffer.from(bytes).toString()));

export class Pins {
  readonly #vault: Vault;
  readonly #store: VaultStore;

  constructor(vault: Vault) {
    this.#vault = vault;
    this.#store = vault.store("pins");
  }

  async get(conversationId: string): Promise<Pin | undefined> {
    const bytes = await this.#store.get(conversationId);
    return bytes && decode(bytes);
  }

  /** True also for a pin that is damaged. */
  has(conversationId: string): Promise<boolean> {
    return this.#store.has(conversationId);
  }

  /** The pins that open. A damaged one closes its own Conversation, where `get` rejects, and no other. */
  async all(): Promise<Pin[]> {
    return (await this.survey()).pins;
  }

  async survey(): Promise<{ pins: Pin[]; damaged: JuniorError[] }> {
    const { entries, damaged } = await this.#store.survey();
    return { pins: entries.map(({ bytes }) => decode(bytes)), damaged };
  }

  /**
   * Moves the pin to the end of a verified chain; `covers` says which heads that chain accounts for.
   * False when another process has pinned something further on, which the next read is held to.
   */
  advance(next: Pin, covers: (pin: Head) => boolean): Promise<boolean> {
    return this.#vault.exclusive("pins", async () => {
      const pin = await this.get(next.conversationId);
      if (pin && !covers(pin)) {
        if (pin.seq > next.seq) return false;
        throw rolledBack();
      }
      if (pin?.hash !== next.hash) await this.#store.put(next.conversationId, Buffer.from(JSON.stringify(next)));
      return true;
    });
  }

  /** Starts from the pins of the device that paired this one, or from none. */
  async reset(pins: Pin[]): Promise<void> {
    await this.#store.clear();
    for (const pin of pins) await this.advance(pin, () => true);
  }

  forget(conversationId: string): Promise<void> {
    return this.#store.delete(conversationId);
  }
}
