import { appendLeaf, type Frontier, leafHash } from "@junior-sealed/crypto-envelope/verify";
import { type AuditRecord, auditRecordSchema, JuniorError } from "@junior-sealed/protocol";
import { sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { auditHead, auditLog } from "../schema/retention.ts";
import { clocksAgree, now } from "./expiry.ts";

type WithoutTime<Record> = Record extends unknown ? Omit<Record, "time"> : never;

/** A record before the log has given it its time. */
export type NewAuditRecord = WithoutTime<AuditRecord>;

/** The end of the log, and the time at which it was read. */
export interface LogEnd {
  tree: Frontier;
  time: number;
  /** The high-water mark, when the embedded database's clock is so far past it that `time` is in doubt. */
  leaptFrom?: number;
}

const MAX_LEAP_MS = 60 * 86_400_000;

/** Rows in one INSERT, well inside PostgreSQL's limit on parameters. */
export const ROWS_PER_INSERT = 1000;

export const splitHashes = (joined: string): string[] => joined.match(/.{64}/g) ?? [];

async function selectEnd(db: Database, lock: boolean): Promise<LogEnd> {
  const { size, frontier, highWaterAt, sharesClock } = auditHead;
  const query = db.select({ size, frontier, highWaterAt, sharesClock, time: now }).from(auditHead);
  const [row] = await (lock ? query.for("update") : query);
  if (row) {
    const [time, mark] = [row.time.getTime(), (row.highWaterAt ?? row.time).getTime()];
    const leaptFrom = row.sharesClock && time - mark > MAX_LEAP_MS ? mark : undefined;
    return { tree: { size: row.size, hashes: splitHashes(row.frontier) }, time, leaptFrom };
  }
  await db.insert(auditHead).values({ frontier: "" }).onConflictDoNothing();
  return selectEnd(db, lock);
}

export function readLogEnd(db: Database): Promise<LogEnd> {
  return selectEnd(db, false);
}

/** Makes `tx` the log's only writer until it ends. This must be the last lock that it waits for. */
export function lockLog(tx: Database): Promise<LogEnd> {
  return selectEnd(tx, true);
}

function encodeRecord(record: NewAuditRecord, time: number): string {
  const parsed = auditRecordSchema.safeParse({ ...record, time });
  if (parsed.success) return JSON.stringify(parsed.data);
  const field = parsed.error.issues[0]?.path[0];
  if (field !== "by" && field !== "matter") throw new Error(`A "${record.kind}" record is outside its schema.`);
  throw new JuniorError("invalid_request", `--${field} takes 1 to 254 characters. Nothing was changed.`);
}

const leavesDeadRows = (record: NewAuditRecord): boolean =>
  record.kind === "purged" || record.kind === "cleared" || record.kind === "rotation";

const needsErasure = (record: NewAuditRecord): boolean =>
  record.kind === "purged" || (record.kind === "rotation" && record.action === "completed");

/** Appends to the log whose lock gave `end`. The first record lands at `end.tree.size`. */
export async function appendRecords(tx: Database, end: LogEnd, records: NewAuditRecord[]): Promise<void> {
  let { tree } = end;
  for (let start = 0; start < records.length; start += ROWS_PER_INSERT) {
    const rows = records.slice(start, start + ROWS_PER_INSERT).map((fields) => {
      const [position, record] = [tree.size, encodeRecord(fields, end.time)];
      const next = appendLeaf(tree, leafHash(record));
      tree = next.tree;
      return { position, record, subtrees: next.completed.join("") };
    });
    await tx.insert(auditLog).values(rows);
  }
  // A clock that jumped years ahead must not stay behind as the mark once it is put right.
  const isTrusted = clocksAgree(end.time) && end.leaptFrom === undefined;
  await tx.update(auditHead).set({
    size: tree.size,
    frontier: tree.hashes.join(""),
    ...(isTrusted && { highWaterAt: sql`greatest(${auditHead.highWaterAt}, ${new Date(end.time)})` }),
    ...(records.some(leavesDeadRows) && { vacuumOwed: true }),
    ...(records.some(needsErasure) && { deletionsEnd: tree.size }),
  });
}

/**
 * Adds records to the audit log, so that they commit with `tx` or not at all. Writers queue on one row until they
 * commit: call this last, once `tx` has taken every other row lock that it needs, and it cannot deadlock.
 */
export async function recordAudit(tx: Database, ...records: NewAuditRecord[]): Promise<void> {
  if (records.length > 0) await appendRecords(tx, await lockLog(tx), records);
}

/** Notes that the database was restored from a backup. The server must then purge before it serves. */
export async function recordRestore(db: Database, by: string): Promise<void> {
  await db.transaction((tx) => recordAudit(tx, { kind: "restored", by }));
}
