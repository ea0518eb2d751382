// The checks that need no key. The writer runs them for its report, and the auditor runs them again on the files.
import { rootOf } from "@junior-sealed/crypto-envelope/verify";
import { type Checkpoint, isEventType, STUB_SCHEMAS } from "@junior-sealed/protocol";
import type { FaultyEvents, InventoryRow, StubCount, Table } from "../bundle/format.ts";
import { counted, duration, moment } from "../words.ts";
import { type Finding, finding, findingAbout } from "./findings.ts";
import { describeTables } from "./known-columns.ts";
import { CLOCK_TOLERANCE_MS, type Ledger } from "./ledger.ts";

export interface Evidence {
  checkpoint: Checkpoint;
  ledger: Ledger;
  inventory: InventoryRow[];
  stubs: StubCount[];
  tables: Table[];
}

export interface RetentionStatus {
  status: "live" | "held" | "awaiting_purge" | "overdue";
  dueAt: number;
}

/** Where a stored Conversation stood at the snapshot. Holds and policy come from the log, not from their tables. */
export function retentionStatusOf(row: InventoryRow, { ledger: { deadlines }, checkpoint }: Evidence): RetentionStatus {
  const dueAt = deadlines.dueAt(row, row.retentionSeconds);
  if (deadlines.isHeld(row)) return { status: "held", dueAt };
  if (checkpoint.time < dueAt) return { status: "live", dueAt };
  return { status: checkpoint.time > dueAt + deadlines.allowanceAt(dueAt) ? "overdue" : "awaiting_purge", dueAt };
}

const describeEvents = ({ count, firstSeq }: FaultyEvents): string =>
  count === 1 ? `event ${firstSeq}` : `${counted(count, "event")}, from event ${firstSeq} on`;

function* checkEvents(row: InventoryRow, cleared: number): Iterable<Finding> {
  const { conversationId: id, head, statedHead, badStubs, altered } = row;
  const expected = Math.max(head?.seq ?? 0, statedHead?.seq ?? 0) + 1;
  if (row.events < expected) {
    yield findingAbout(id, "events_missing", `has ${row.events} of its ${counted(expected, "event")}, and no Receipt.`);
  } else if (row.events > expected || head?.seq !== statedHead?.seq || head?.hash !== statedHead?.hash) {
    yield findingAbout(id, "event_altered", "does not end with the event that its row names.");
  }
  if (row.withoutCiphertext > cleared) {
    const lost = counted(row.withoutCiphertext - cleared, "event");
    yield findingAbout(id, "events_missing", `has lost the sealed content of ${lost}, with no record of why.`);
  }
  if (badStubs.count > 0) {
    const cause = "is outside its schema or differs from the signed one, and may hold text";
    yield findingAbout(id, "stub_outside_schema", `has a stub that ${cause} (${describeEvents(badStubs)}).`);
  }
  if (altered.count > 0) {
    yield findingAbout(
      id,
      "event_altered",
      `has a row that does not match its signed header (${describeEvents(altered)}).`,
    );
  }
}

function* checkStored(row: InventoryRow, evidence: Evidence): Iterable<Finding> {
  const { ledger, checkpoint } = evidence;
  const id = row.conversationId;
  const deletion = ledger.deletions.get(id);
  if (deletion) {
    yield findingAbout(
      id,
      "not_deleted",
      `is still stored, though its Receipt is dated ${moment(deletion.receipt.time)}.`,
    );
  } else if (ledger.created.get(id)?.accountId !== row.accountId) {
    yield findingAbout(id, "log_mismatch", "is stored, but the log does not show its account creating it.");
  }
  const { status, dueAt } = retentionStatusOf(row, evidence);
  if (status === "overdue") {
    const late = duration(checkpoint.time - dueAt);
    yield findingAbout(id, "overdue", `was due for deletion on ${moment(dueAt)}, and was still stored ${late} later.`);
  } else if (row.lastActivityAt > checkpoint.time + CLOCK_TOLERANCE_MS) {
    yield findingAbout(id, "overdue", "has its last activity in the future, so it will not expire on time.");
  }
  yield* checkEvents(row, ledger.cleared.get(id) ?? 0);
}

function* checkTables(tables: Table[]): Iterable<Finding> {
  const risk = "so it could hold anything.";
  for (const { name, purpose, columns } of describeTables(tables)) {
    if (!purpose)
      yield finding("unknown_table", `The table ${JSON.stringify(name)} is not one of the product's, ${risk}`);
    for (const column of purpose ? columns.filter(({ mayHold }) => !mayHold) : []) {
      const described = `${JSON.stringify(column.name)} (${column.type}) of ${name}`;
      yield finding("unknown_column", `The column ${described} is not one of the product's, ${risk}`);
    }
    for (const column of columns.filter(({ isCopied }) => isCopied)) {
      const cause = "is sampled by ANALYZE, so pg_stats can keep its values after they are deleted.";
      yield finding("sampled_column", `The column ${JSON.stringify(column.name)} of ${name} ${cause}`);
    }
  }
}

function* checkErasures({ ledger, checkpoint }: Evidence): Iterable<Finding> {
  for (const { record, dueAt } of ledger.erasures.waiting) {
    if (checkpoint.time <= dueAt) continue;
    const predicate = `on ${moment(record.time)}. Its erasure was due on ${moment(dueAt)}, so backups may still open`;
    yield record.kind === "purged"
      ? findingAbout(record.conversationId, "erasure_overdue", `was deleted ${predicate} it.`)
      : finding("erasure_overdue", `Account ${record.accountId} finished a rotation ${predicate} with the old keys.`);
  }
}

function* checkAll(evidence: Evidence): Iterable<Finding> {
  const { checkpoint, ledger, inventory } = evidence;
  if (ledger.tree.size !== checkpoint.size || rootOf(ledger.tree.hashes) !== checkpoint.root) {
    const sizes = `It has ${counted(ledger.tree.size, "record")}, and the checkpoint covers ${checkpoint.size}.`;
    yield finding("bad_proof", `The audit log is not the one that its signed checkpoint describes. ${sizes}`);
  }
  yield* ledger.findings;

  const stored = new Set<string>();
  for (const row of inventory) {
    if (stored.has(row.conversationId)) yield findingAbout(row.conversationId, "log_mismatch", "is listed twice.");
    stored.add(row.conversationId);
    yield* checkStored(row, evidence);
  }
  for (const [id, { time }] of ledger.created) {
    if (stored.has(id) || ledger.deletions.has(id)) continue;
    yield findingAbout(id, "events_missing", `was created on ${moment(time)}. It is gone, and has no Receipt.`);
  }

  if (evidence.stubs.some(({ type, stub }) => !isEventType(type) || !STUB_SCHEMAS[type].safeParse(stub).success)) {
    yield finding("stub_outside_schema", "The server passed a stub in stubs.json that is outside its schema.");
  }
  yield* checkErasures(evidence);
  yield* checkTables(evidence.tables);
}

export function examine(evidence: Evidence): Finding[] {
  return [...checkAll(evidence)];
}
