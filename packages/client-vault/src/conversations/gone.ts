// What this device knows of Conversations that no longer exist: each one's verified Receipt, or that the user accepted
// its loss after a restore. A Receipt holds no content, so it is kept for good.
import type { DeviceLog } from "@junior-sealed/crypto-envelope/verify";
import type { ErasureReach, Receipt } from "@junior-sealed/protocol";
import type { VaultStore } from "../vault/sealed-store.ts";
import type { Vault } from "../vault/vault.ts";

export interface KeptReceipt extends Receipt {
  /** When the key that its backups need was destroyed. Null until the audit log proves that. */
  erasedAt: number | null;
  /** As the server reports it, unverified. Null when it has not said. */
  reach: ErasureReach | null;
}

const LOST = "null";

export class GoneConversations {
  readonly #store: VaultStore;

  constructor(vault: Vault) {
    this.#store = vault.store("gone");
  }

  has(id: string): Promise<boolean> {
    return this.#store.has(id);
  }

  /** A record that does not open is left out. The server can prove that Receipt again. */
  async all(): Promise<{ receipts: Map<string, KeptReceipt>; lost: string[] }> {
    const found = { receipts: new Map<string, KeptReceipt>(), lost: [] as string[] };
    for (const { name, bytes } of (await this.#store.survey()).entries) {
      const receipt: KeptReceipt | null = JSON.parse(Buffer.from(bytes).toString());
      if (receipt) found.receipts.set(name, receipt);
      else found.lost.push(name);
    }
    return found;
  }

  keep(receipt: KeptReceipt): Promise<void> {
    return this.#store.put(receipt.conversationId, Buffer.from(JSON.stringify(receipt)));
  }

  acceptLoss(id: string): Promise<void> {
    return this.#store.put(id, Buffer.from(LOST));
  }

  /** For a Conversation that a restore has brought back. */
  async revive(id: string): Promise<void> {
    if (await this.has(id)) await this.#store.delete(id);
  }

  /** The Conversations that a signed rotation names, less those known to be gone. A device with no pins has only these. */
  async namedIn(log: DeviceLog): Promise<string[]> {
    const named = new Set([...log.fixedHeads.values()].flatMap((heads) => [...heads.keys()]));
    const expected: string[] = [];
    for (const id of named) if (!(await this.has(id))) expected.push(id);
    return expected;
  }
}
