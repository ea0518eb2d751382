// Counts what the rows hold. Only checked values leave this file: a row that fails is counted, never copied.
import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import {
  checkEventHash,
  isCiphertextLength,
  NO_PREVIOUS,
  parseHeader,
  toHex,
} from "@junior-sealed/crypto-envelope/verify";
import {
  type AuditSnapshot,
  type EventHeader,
  hashSchema,
  headSchema,
  idSchema,
  MAX_RETENTION_SECONDS,
  SCHEMA_VERSION,
  type SnapshotConversation,
  type SnapshotEvent,
  timeSchema,
} from "@junior-sealed/protocol";
import { type FaultyEvents, type InventoryRow, isWithin, type Period, parseJson, type StubCount } from "./format.ts";

/** The parts of an event that its hash does not cover, and that a snapshot leaves out. */
const UNHASHED = { signature: new Uint8Array(), generation: 0, ciphertext: new Uint8Array() };

const checkedTime = (time: number): number => timeSchema.safeParse(time).data ?? 0;

function startRow(id: string, stored?: SnapshotConversation): InventoryRow {
  return {
    conversationId: idSchema.safeParse(id).data ?? hash("sha256", id).slice(0, 32),
    accountId: hashSchema.safeParse(stored?.accountId).data ?? null,
    statedHead: headSchema.safeParse(stored?.head).data ?? null,
    head: null,
    events: 0,
    lastActivityAt: checkedTime(stored?.lastActivityAt ?? 0),
    retentionSeconds: stored?.retentionSeconds ?? MAX_RETENTION_SECONDS,
    withoutCiphertext: 0,
    badStubs: { count: 0, firstSeq: null },
    altered: { count: 0, firstSeq: null },
  };
}

function countFault(faulty: FaultyEvents, seq: number): void {
  faulty.count++;
  faulty.firstSeq ??= seq;
}

/** The signed header, if its stub is within its schema and is exactly what the `type` and `payload` columns hold. */
function headerIfStubIsValid(event: SnapshotEvent): EventHeader | undefined {
  try {
    const header = parseHeader(event.header);
    return header.type === event.type && isDeepStrictEqual(parseJson(event.payload), header.stub) ? header : undefined;
  } catch {
    return undefined;
  }
}

function matchesHash(event: SnapshotEvent): boolean {
  try {
    checkEventHash({ ...event, ...UNHASHED });
    return true;
  } catch {
    return false;
  }
}

function isIntact(event: SnapshotEvent, header: EventHeader, { head, accountId }: InventoryRow): boolean {
  // After a gap there is nothing to link to, and the gap is a finding of its own.
  const previous = event.seq === 0 ? NO_PREVIOUS : head?.seq === event.seq - 1 ? head.hash : header.previousHash;
  return (
    header.previousHash === previous &&
    header.accountId === (accountId ?? header.accountId) &&
    header.conversationId === event.conversationId &&
    header.seq === event.seq &&
    header.historyVersion === event.historyVersion &&
    header.idempotencyKey === event.idempotencyKey &&
    header.authorDeviceId === event.authorDeviceId &&
    event.schemaVersion === SCHEMA_VERSION &&
    event.commitment.length === 32 &&
    event.signatureBytes === 64 &&
    (event.ciphertextBytes === 0 || isCiphertextLength(event.ciphertextBytes)) &&
    matchesHash(event)
  );
}

export interface Inventory {
  rows: InventoryRow[];
  stubs: StubCount[];
}

/** Every Conversation that has a row or an event, and every distinct stub that is within its schema. */
export async function takeInventory(snapshot: AuditSnapshot, period: Period): Promise<Inventory> {
  const entries = new Map<string, { row: InventoryRow; newestEventAt?: number; signedRetention?: number }>();
  for await (const page of snapshot.conversations()) {
    for (const stored of page) entries.set(stored.id, { row: startRow(stored.id, stored) });
  }

  const stubs = new Map<string, StubCount>();
  for await (const page of snapshot.events()) {
    for (const event of page) {
      const entry = entries.get(event.conversationId) ?? { row: startRow(event.conversationId) };
      entries.set(event.conversationId, entry);
      const { row } = entry;
      const header = headerIfStubIsValid(event);
      const isSound = header !== undefined && isIntact(event, header, row);
      if (!header) countFault(row.badStubs, event.seq);
      else if (!isSound) countFault(row.altered, event.seq);
      else {
        const { type, stub } = header;
        const count = stubs.get(type + event.payload) ?? { type, stub, events: 0, eventsInPeriod: 0 };
        stubs.set(type + event.payload, count);
        count.events++;
        if (isWithin(period, event.createdAt)) count.eventsInPeriod++;
        if ("retentionSeconds" in stub) entry.signedRetention = stub.retentionSeconds;
      }
      row.events++;
      if (event.ciphertextBytes === 0) row.withoutCiphertext++;
      row.head = headSchema.safeParse({ seq: event.seq, hash: toHex(event.eventHash) }).data ?? null;
      entry.newestEventAt = checkedTime(event.createdAt);
    }
  }

  // The stricter of the row and its events counts, so that editing only the row cannot delay a Conversation's expiry.
  const rows = [...entries.values()].map(({ row, newestEventAt = Infinity, signedRetention = Infinity }) => {
    row.lastActivityAt = Math.min(row.lastActivityAt, newestEventAt);
    row.retentionSeconds = Math.min(row.retentionSeconds, signedRetention);
    return row;
  });
  return { rows, stubs: [...stubs.values()] };
}
