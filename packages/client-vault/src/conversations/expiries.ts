// When each Conversation will expire, as the server last said. With it, the device drops what it can rebuild on time
// by its own clock, even if it never reaches the server again. What cannot be rebuilt waits for a Receipt.
import type { ConversationSummary } from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";
import type { VaultStore } from "../vault/sealed-store.ts";
import type { Vault } from "../vault/vault.ts";

/** A note may be early by this much, which spares a write for most reads. */
const SLACK_MS = 60_000;

/**
 * A store with a size limit is not synced to disk, which is why this has one. A note that a crash loses is made again
 * at the next listing.
 */
const notesOf = (vault: Vault): VaultStore => vault.store("expiries", { maxBytes: 64 * 1024 * 1024 });

const timeIn = (bytes: Uint8Array): number => Number(Buffer.from(bytes).toString());

export async function noteExpiries(
  vault: Vault,
  conversations: Pick<ConversationSummary, "id" | "expiresAt" | "held">[],
): Promise<void> {
  const notes = notesOf(vault);
  for (const { id, expiresAt, held } of conversations) {
    const bytes = await notes.get(id).catch(() => undefined);
    const early = bytes ? expiresAt - timeIn(bytes) : -1;
    if (held && !bytes) continue;
    // A full or read-only disk must not keep anyone from reading.
    if (held) await notes.delete(id).catch(() => {});
    else if (early < 0 || early > SLACK_MS) await notes.put(id, Buffer.from(`${expiresAt}`)).catch(() => {});
  }
}

export const forgetExpiry = (vault: Vault, id: string): Promise<void> => notesOf(vault).delete(id);

/** Calls `drop` once for each Conversation that has expired by this device's clock. Needs no server. */
export async function dropExpired({ vault }: Account, drop: (id: string) => Promise<void>): Promise<void> {
  for (const { name, bytes } of (await notesOf(vault).survey()).entries) {
    if (timeIn(bytes) > Date.now()) continue;
    await drop(name);
    await forgetExpiry(vault, name);
  }
}
