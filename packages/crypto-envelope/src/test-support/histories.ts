// Accounts and Conversations to test with, built by the real code from fixed seeds.
import { type Draft, type Head, JuniorError, type LogAction, type SealedEvent } from "@junior-sealed/protocol";
import * as seal from "../seal/index.ts";
import type { SecretKey } from "../seal/symmetric.ts";
import { type DeviceLog, NO_PREVIOUS, parseHeader, toHex, verifyDeviceLog } from "../verify/index.ts";

const seedOf = (byte: number): Buffer => Buffer.alloc(32, byte);
export const identity = (byte: number): seal.Identity => seal.identityFromSeed(seedOf(byte));
export const [laptop, phone, recovery, stranger] = [identity(1), identity(2), identity(3), identity(4)];
export const CONVERSATION = "c0".repeat(16);
export const SEEDED = { seed: 20_260_101, numRuns: 200 };

export const created = seal.createAccount(laptop, recovery, "Buyer's counsel's laptop");

export function entry(
  log: DeviceLog | undefined,
  signer: seal.Identity,
  action: LogAction,
  added: seal.Identity[] = [],
): DeviceLog["entries"][number] {
  const body = seal.draftEntry(log, signer.id, action);
  const countersignatures = added.map((key) => seal.countersign(body, key));
  return seal.signEntry(body, signer, countersignatures);
}

export function add(log: DeviceLog, signer: seal.Identity, device: seal.Identity): DeviceLog {
  return verifyDeviceLog([entry(log, signer, { kind: "add", device: device.publicKeys }, [device])], log);
}

/** The laptop and the phone, in generation 1. */
export const paired = add(created.log, laptop, phone);

/** The laptop revokes the phone, and fixes this head of the Conversation, if one is given. */
export function revokePhone(head?: Head): seal.NewGeneration {
  return seal.rotateAccount(paired, {
    signer: laptop,
    keep: [laptop.id],
    heads: head ? [{ conversationId: CONVERSATION, ...head }] : [],
    olderKeys: [created.accountKey],
    names: new Map([[laptop.id, "Buyer's counsel's laptop"]]),
  });
}

export function keyFor(generation: number): seal.ConversationKey {
  return { generation, secret: seedOf(100 + generation) as Uint8Array as SecretKey<"conversation"> };
}

export const contextOf = (log: DeviceLog): seal.ReadContext => ({ conversationId: CONVERSATION, log, keyFor });

export function at<T>(items: readonly T[], index: number): T {
  const item = items.at(index);
  if (item === undefined) throw new Error(`There is no item ${index}.`);
  return item;
}

export const headOf = (events: SealedEvent[]): Head => ({
  seq: events.length - 1,
  hash: toHex(at(events, -1).eventHash),
});

export const message = (text: string): Draft => ({ type: "user_message", stub: {}, content: Buffer.from(text) });
export const restored = (head: Head): Draft => ({
  type: "history_restored",
  stub: { abandoned: [head] },
  content: Buffer.from("{}"),
});
export const FIRST: Draft = {
  type: "conversation_created",
  stub: { retentionSeconds: 3600 },
  content: Buffer.from("Supply agreement"),
};
export const COMPACTION: Draft = {
  type: "compaction",
  stub: { provider: "anthropic", route: "direct", inputTokens: 4096, outputTokens: 256 },
  content: Buffer.from("A summary"),
};

/** All but `author` and `log` are ways to write an event that an honest device would not. */
export interface Writing extends Partial<seal.Position> {
  author?: seal.Identity;
  log?: DeviceLog;
  generation?: number;
  idempotencyKey?: string;
}

/** `events`, and one more. */
export function write(events: SealedEvent[], draft: Draft, writing: Writing = {}): SealedEvent[] {
  const { author = laptop, log = paired, generation = log.generation, idempotencyKey, ...changes } = writing;
  const last = events.at(-1);
  const position = {
    accountId: log.accountId,
    conversationId: CONVERSATION,
    seq: events.length,
    historyVersion: (last ? parseHeader(last.header).historyVersion : 0) + (draft.type === "compaction" ? 1 : 0),
    previousHash: last ? toHex(last.eventHash) : NO_PREVIOUS,
    logHead: log.head,
    time: 1_767_225_600_000 + events.length,
    ...changes,
  };
  const pending = { ...seal.prepareEvent(draft), ...(idempotencyKey && { idempotencyKey }) };
  return [...events, seal.sealEvent(pending, { position, key: keyFor(generation), author })];
}

/** `accept`, or the code of the refusal. Any other error is a crash, and is thrown. */
export function outcome(work: () => unknown): string {
  try {
    work();
    return "accept";
  } catch (error) {
    if (error instanceof JuniorError) return error.code;
    throw error;
  }
}

/** Reads a whole Conversation as a device does, and gives its contents. */
export function readAll(
  events: SealedEvent[],
  context: seal.ReadContext,
  { pins = [], everySignature = false }: { pins?: Head[]; everySignature?: boolean } = {},
): (string | null)[] {
  const chain = new seal.Chain();
  const opened = events.map((event) => chain.read(event, context, everySignature));
  if (chain.settle(context, pins).length) throw seal.rolledBack();
  return opened.map(({ content }) => content && Buffer.from(content).toString());
}

export function flip(bytes: Uint8Array, bit: number): Buffer {
  const copy = Buffer.from(bytes);
  const index = (bit >> 3) % copy.length;
  copy.writeUInt8(copy.readUInt8(index) ^ (1 << (bit & 7)), index);
  return copy;
}
