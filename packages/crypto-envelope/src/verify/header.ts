// An event's signed header: fixed-width fields, then the type behind its length, then the stub as JSON.
import {
  type EventHeader,
  isEventType,
  SCHEMA_VERSION,
  type SealedEvent,
  STUB_SCHEMAS,
  type TypedStub,
} from "@junior-sealed/protocol";
import { digest, encode, toHex, view } from "./encoding.ts";
import { tampered, upgradeNeeded } from "./failures.ts";
import { isSignedBy } from "./signatures.ts";

const AT = {
  account: 1,
  conversation: 33,
  seq: 49,
  historyVersion: 53,
  idempotencyKey: 57,
  author: 73,
  logHead: 105,
  time: 137,
  previous: 143,
  typeLength: 175,
  type: 176,
} as const;
const MAX_HEADER_BYTES = 8192;

interface UnknownStub {
  type: string;
  stub: undefined;
}

/** A header whose stub this release may not know. */
export type AnyHeader = EventHeader | (Omit<EventHeader, "type" | "stub"> & UnknownStub);

export const isKnown = (header: AnyHeader): header is EventHeader => header.stub !== undefined;

/** The `previousHash` of a Conversation's first event. */
export const NO_PREVIOUS = "0".repeat(64);

/** Throws on a stub outside its schema, so that none can be signed. */
export function encodeHeader(header: EventHeader): Buffer {
  const tail = header.type + JSON.stringify(STUB_SCHEMAS[header.type].parse(header.stub));
  const bytes = Buffer.alloc(AT.type + tail.length);
  bytes[0] = SCHEMA_VERSION;
  bytes.write(header.accountId, AT.account, 32, "hex");
  bytes.write(header.conversationId, AT.conversation, 16, "hex");
  bytes.writeInt32BE(header.seq, AT.seq);
  bytes.writeInt32BE(header.historyVersion, AT.historyVersion);
  bytes.write(header.idempotencyKey, AT.idempotencyKey, 16, "hex");
  bytes.write(header.authorDeviceId, AT.author, 32, "hex");
  bytes.write(header.logHead, AT.logHead, 32, "hex");
  bytes.writeUIntBE(header.time, AT.time, 6);
  bytes.write(header.previousHash, AT.previous, 32, "hex");
  bytes[AT.typeLength] = header.type.length;
  bytes.write(tail, AT.type, "latin1");
  return bytes;
}

// Closed stubs repeat endlessly, and checking one costs as much as unsealing its event.
const knownStubs = new Map<string, TypedStub>();

function parseStub(tail: string): TypedStub {
  const known = knownStubs.get(tail);
  if (known) return known;
  const end = 1 + tail.charCodeAt(0);
  const [type, json] = [tail.slice(1, end), tail.slice(end)];
  if (!isEventType(type)) {
    throw /^[a-z_]+$/.test(type) && json.startsWith("{") ? upgradeNeeded("An event") : tampered("an event has no type");
  }
  let stub: unknown;
  try {
    stub = STUB_SCHEMAS[type].parse(JSON.parse(json));
  } catch {
    throw tampered("an event's stub is outside its schema");
  }
  // One spelling only: white space or a repeated key would be room for text.
  if (JSON.stringify(stub) !== json) throw tampered("an event's stub is outside its schema");
  if (knownStubs.size >= 1024) knownStubs.clear();
  const typed = { type, stub: Object.freeze(stub) } as TypedStub;
  knownStubs.set(tail, typed);
  return typed;
}

/** A stub that a later release might have written: a plain name, and an object that has no room for text. */
function parseAnyStub(tail: string): TypedStub | UnknownStub {
  try {
    return parseStub(tail);
  } catch (error) {
    const end = 1 + tail.charCodeAt(0);
    const [type, json] = [tail.slice(1, end), tail.slice(end)];
    if (/^[a-z_]+$/.test(type) && isClosedJson(json)) return { type, stub: undefined };
    throw error;
  }
}

/** An object in its one spelling, whose strings are single words. */
function isClosedJson(json: string): boolean {
  try {
    const strings = json.split('"').filter((_, index) => index % 2 === 1);
    return (
      json.startsWith("{") &&
      strings.every((word) => /^[\w.-]{1,64}$/.test(word)) &&
      JSON.stringify(JSON.parse(json)) === json
    );
  } catch {
    return false;
  }
}

/** Reads a header, or throws `history_tampered` or `upgrade_needed`. It checks no signature. */
export function parseHeader(header: Uint8Array): EventHeader {
  return parseWith(parseStub, header) as EventHeader;
}

/** Like `parseHeader`, but an unknown type or stub is no fault: the event can still be placed, vouched for and resealed. */
export function parseAnyHeader(header: Uint8Array): AnyHeader {
  return parseWith(parseAnyStub, header);
}

function parseWith(readStub: (tail: string) => TypedStub | UnknownStub, header: Uint8Array): AnyHeader {
  const bytes = view(header);
  if ((bytes[0] ?? 0) > SCHEMA_VERSION) throw upgradeNeeded("An event");
  if (bytes[0] !== SCHEMA_VERSION || bytes.length <= AT.type || bytes.length > MAX_HEADER_BYTES) {
    throw tampered("an event's header is malformed");
  }
  const [seq, historyVersion] = [bytes.readInt32BE(AT.seq), bytes.readInt32BE(AT.historyVersion)];
  if (seq < 0 || historyVersion < 0) throw tampered("an event's header is malformed");
  const { type, stub } = readStub(bytes.toString("latin1", AT.typeLength));
  const hex = bytes.toString("hex", 0, AT.typeLength);
  return {
    accountId: hex.slice(AT.account * 2, AT.conversation * 2),
    conversationId: hex.slice(AT.conversation * 2, AT.seq * 2),
    seq,
    historyVersion,
    idempotencyKey: hex.slice(AT.idempotencyKey * 2, AT.author * 2),
    authorDeviceId: hex.slice(AT.author * 2, AT.logHead * 2),
    logHead: hex.slice(AT.logHead * 2, AT.time * 2),
    time: bytes.readUIntBE(AT.time, 6),
    previousHash: hex.slice(AT.previous * 2),
    type,
    stub,
  } as AnyHeader;
}

export function eventHashOf(header: Uint8Array, commitment: Uint8Array): string {
  return digest("event-hash", header, commitment);
}

export function eventMessage(eventHash: Uint8Array): Uint8Array {
  return encode("event-signature", eventHash);
}

/** The header and hash of an event whose stated hash is the true one. Its stub may be unknown. */
export function checkEventHash(event: SealedEvent): { header: AnyHeader; eventHash: string } {
  // A later version may hash another way, so its events must not read as tampering.
  if ((event.header[0] ?? 0) > SCHEMA_VERSION) throw upgradeNeeded("An event");
  const eventHash = eventHashOf(event.header, event.commitment);
  if (eventHash !== toHex(event.eventHash)) throw tampered("an event does not match its hash");
  return { header: parseAnyHeader(event.header), eventHash };
}

export function isEventSignedBy(signingKey: Uint8Array, event: SealedEvent): boolean {
  return isSignedBy(signingKey, eventMessage(event.eventHash), event.signature);
}
