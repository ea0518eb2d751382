// A thief who ignores SQL, and searches the raw bytes of a database's files for keys: live rows, dead rows, statistics
// and the write-ahead log alike. He holds every account key, which is all that any device key or the recovery key gives.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Account } from "@junior-sealed/client-vault";
import type { ErasureKey } from "@junior-sealed/crypto-envelope/erasure";
import {
  type AccountKey,
  type ConversationKey,
  openConversationKey,
  openEvent,
} from "@junior-sealed/crypto-envelope/seal";
import { toHex } from "@junior-sealed/crypto-envelope/verify";
import { decodeEvents, SEALED_KEY_BYTES, type SealedEvent } from "@junior-sealed/protocol";
import type { TestStore } from "./key-stores.ts";

const ERASABLE_BYTES = SEALED_KEY_BYTES + 40;
const MOST_EPOCHS = 4;

/** A Conversation that he is after, with what it looked like while it lived. */
export interface Quarry {
  id: string;
  accountKeys: AccountKey[];
  events: SealedEvent[];
}

export async function markQuarry(account: Account, id: string): Promise<Quarry> {
  const events = decodeEvents(await account.link.bytes({ path: `/conversations/${id}/events` }));
  return { id, events, accountKeys: (await account.refresh()).keyring.all };
}

/** Ciphertext does, which rules out nearly all else. */
const looksRandom = (value: Buffer): boolean => new Set(value).size > value.length / 2;

/** Each run of `length` bytes that follows PostgreSQL's header for a value that long, in a row or in an array. */
function valuesOf(bytes: Buffer, length: number): Buffer[] {
  const long = Buffer.alloc(4);
  long.writeUInt32LE((length + 4) << 2);
  return [Buffer.of(((length + 1) << 1) | 1), long].flatMap((header) => {
    const values: Buffer[] = [];
    for (let at = bytes.indexOf(header); at >= 0; at = bytes.indexOf(header, at + 1)) {
      const value = bytes.subarray(at + header.length, at + header.length + length);
      if (value.length === length && looksRandom(value)) values.push(Buffer.from(value));
    }
    return values;
  });
}

/**
 * The keys that a roll's updates left in the log. It omits what the new row shares with the old, so there is no header,
 * but the padding and the epoch follow.
 */
function updatedValues(bytes: Buffer): Buffer[] {
  const values: Buffer[] = [];
  for (let epoch = 1; epoch <= MOST_EPOCHS; epoch++) {
    const end = Buffer.of(0, 0, 0, epoch);
    for (let at = bytes.indexOf(end, ERASABLE_BYTES); at >= 0; at = bytes.indexOf(end, at + 1)) {
      const value = bytes.subarray(at - ERASABLE_BYTES, at);
      // Ciphertext is seldom zero, which is much the quicker test.
      if (value.readUInt32BE(ERASABLE_BYTES - 4) >= 256 && value.readUInt32BE(8) >= 256 && looksRandom(value))
        values.push(Buffer.from(value));
    }
  }
  return values;
}

function openedKey(sealed: Uint8Array | undefined, id: string, accountKey: AccountKey): ConversationKey[] {
  try {
    return sealed ? [openConversationKey(sealed, id, accountKey)] : [];
  } catch {
    return [];
  }
}

/** The Conversation's keys among these stored values, whether they are bare or under one of the erasure keys. */
export function openKeys(
  { id, accountKeys }: Omit<Quarry, "events">,
  values: Uint8Array[],
  erasureKeys: ErasureKey[],
): ConversationKey[] {
  const found = accountKeys.flatMap((accountKey) =>
    values.flatMap((value) => {
      const place = { conversationId: id, generation: accountKey.generation };
      const inner = value.length === SEALED_KEY_BYTES ? [value] : erasureKeys.map((key) => key.open(value, place));
      return inner.flatMap((sealed) => openedKey(sealed, id, accountKey));
    }),
  );
  return [...new Map(found.map((key) => [toHex(key.secret), key])).values()];
}

/** How many of the quarry's keys and events he opens, and how many of its events' ciphertexts he found at all. */
export async function ransack(
  folders: string[],
  store: Pick<TestStore, "keysFor">,
  quarry: Quarry,
): Promise<{ keys: number; events: number; ciphertexts: number }> {
  const [values, updated] = [new Map<string, Buffer>(), new Map<string, Buffer>()];
  const [handles, present] = [new Set<string>(), new Set<SealedEvent>()];
  for (const file of folders.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))) {
    if (!file.isFile()) continue;
    const bytes = readFileSync(join(file.parentPath, file.name));
    for (const length of [SEALED_KEY_BYTES, ERASABLE_BYTES]) {
      for (const value of valuesOf(bytes, length)) values.set(value.toString("latin1"), value);
    }
    for (const value of updatedValues(bytes)) updated.set(value.toString("latin1"), value);
    for (const [handle] of bytes.toString("latin1").matchAll(/vault:v\d+:[\w+/]{80}/g)) handles.add(handle);
    for (const event of quarry.events) if (bytes.includes(event.ciphertext.subarray(0, 24))) present.add(event);
  }
  // One update in 256 shares its first byte with the old row too, and so with a value that was found elsewhere.
  const found = [...values.values(), ...updated.values()];
  const firstBytes = new Set(found.map((value) => value[0]));
  const mended = [...updated.values()]
    .filter((value) => !values.has(value.toString("latin1")))
    .flatMap((value) => [...firstBytes].map((first) => Buffer.concat([Buffer.of(first), value.subarray(1)])));
  const keys = openKeys(quarry, [...found, ...mended], await store.keysFor(handles));
  const opened = [...present].filter((event) => keys.some((key) => openEvent(event, key)));
  return { keys: keys.length, events: opened.length, ciphertexts: present.size };
}
