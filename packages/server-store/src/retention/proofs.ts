import {
  type AuditSigner,
  consistencyRanges,
  inclusionRanges,
  type LeafRange,
  rootOf,
  subtreesOf,
} from "@junior-sealed/crypto-envelope/verify";
import {
  type Checkpoint,
  type ErasureReach,
  LIMITS,
  type Proofs,
  type ProofsRequest,
  type ProvenRecord,
  type ReceiptPage,
  type ReceiptsRequest,
} from "@junior-sealed/protocol";
import { and, eq, gte, inArray, lt, type SQL, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { auditLog, tombstones } from "../schema/retention.ts";
import { type LogEnd, readLogEnd, splitHashes } from "./audit-log.ts";

export function signLogEnd(key: AuditSigner, { tree, time }: LogEnd): Checkpoint {
  return key.signCheckpoint({ size: tree.size, root: rootOf(tree.hashes), time });
}

/** Fetches what these ranges are made of in one query, and gives the hash of any of them. */
async function loadRanges(db: Database, ranges: LeafRange[]): Promise<(range: LeafRange) => string> {
  const positions = [...new Set(ranges.flatMap(subtreesOf).map(({ lastLeaf }) => lastLeaf))];
  const query = db.select({ position: auditLog.position, subtrees: auditLog.subtrees }).from(auditLog);
  const rows = positions.length > 0 ? await query.where(inArray(auditLog.position, positions)) : [];
  const stored = new Map(rows.map(({ position, subtrees }) => [position, splitHashes(subtrees)]));
  // Where a row has been removed, the proof still goes out and fails, so that the device reports tampering.
  return (range) => rootOf(subtreesOf(range).flatMap(({ lastLeaf, level }) => stored.get(lastLeaf)?.[level] ?? []));
}

type Logged = Omit<ProvenRecord, "inclusion">;

/** What links the checkpoint to the device's pinned one, and a function that proves any of `records`. */
async function proveAll(
  db: Database,
  { size }: Checkpoint,
  since: number,
  records: Logged[],
): Promise<{ consistency: string[]; prove(record: Logged): ProvenRecord }> {
  const consistency = consistencyRanges(since, size);
  const hashOf = await loadRanges(db, [
    ...consistency,
    ...records.flatMap(({ index }) => inclusionRanges(index, size)),
  ]);
  return {
    consistency: consistency.map(hashOf),
    prove: ({ index, record }) => ({ index, record, inclusion: inclusionRanges(index, size).map(hashOf) }),
  };
}

/** The account's Receipts that the checkpoint covers, each with the first erasure that came after it. */
function findReceipts(
  db: Database,
  { size }: Checkpoint,
  accountId: string,
  which: SQL | undefined,
): Promise<(Logged & { reach: ErasureReach; erasedIndex: number | null })[]> {
  const erasedIndex = sql<number | null>`(
    select erased_position::float8 from junior_erasure_rolls
    where junior_erasure_rolls.position > junior_tombstones.position order by junior_erasure_rolls.position limit 1
  )`;
  return db
    .select({ index: auditLog.position, record: auditLog.record, reach: tombstones.reach, erasedIndex })
    .from(tombstones)
    .innerJoin(auditLog, eq(auditLog.position, tombstones.position))
    .where(and(which, eq(tombstones.accountId, accountId), lt(tombstones.position, size)))
    .orderBy(tombstones.position)
    .limit(LIMITS.receiptsPerRequest);
}

/** A fresh checkpoint, with what links it to the device's pinned one and to the account's Receipts. */
export async function proofs(
  db: Database,
  key: AuditSigner,
  accountId: string,
  { since, conversationIds }: ProofsRequest,
): Promise<Proofs> {
  // Rows before this point never change, so the later reads need no shared snapshot.
  const checkpoint = signLogEnd(key, await readLogEnd(db));
  const asked = inArray(tombstones.conversationId, conversationIds);
  const found = conversationIds.length > 0 ? await findReceipts(db, checkpoint, accountId, asked) : [];
  const { consistency, prove } = await proveAll(db, checkpoint, since, found);
  return { publicKey: key.publicKey, checkpoint, consistency, receipts: found.map(prove) };
}

/** Like `proofs`, for a page of all the account's Receipts, each with the record of its erasure. */
export async function listReceipts(
  db: Database,
  key: AuditSigner,
  accountId: string,
  { since, from, conversationId }: ReceiptsRequest,
): Promise<ReceiptPage> {
  const checkpoint = signLogEnd(key, await readLogEnd(db));
  const one = conversationId === undefined ? undefined : eq(tombstones.conversationId, conversationId);
  const found = await findReceipts(db, checkpoint, accountId, and(gte(tombstones.position, from), one));
  const positions = found.flatMap(({ erasedIndex }) => erasedIndex ?? []);
  const erasures = await db
    .select({ index: auditLog.position, record: auditLog.record })
    .from(auditLog)
    .where(and(inArray(auditLog.position, positions), lt(auditLog.position, checkpoint.size)));
  const { consistency, prove } = await proveAll(db, checkpoint, since, [...found, ...erasures]);
  const receipts = found.map(({ reach, erasedIndex, ...receipt }) => {
    const erased = reach === "none" ? undefined : erasures.find(({ index }) => index === erasedIndex);
    return { ...prove(receipt), reach, erased: erased ? prove(erased) : null };
  });
  const more = found.length === LIMITS.receiptsPerRequest;
  return { publicKey: key.publicKey, checkpoint, consistency, receipts, more };
}
