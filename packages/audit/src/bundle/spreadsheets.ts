import { toCsv } from "@junior-sealed/documents/csv";
import { describeAction } from "../report/actions.ts";
import type { ReportFacts } from "../report/facts.ts";
import type { SignedFile } from "./format.ts";

const iso = (time: number | undefined): string | null => (time === undefined ? null : new Date(time).toISOString());

/** A table line by line, behind the byte-order mark that Excel needs. */
function* csvLines<Row>(
  rows: Iterable<Row>,
  columns: Record<string, (row: Row) => string | number | null>,
): Iterable<string> {
  const cells = Object.values(columns);
  yield `\ufeff${toCsv([Object.keys(columns)])}`;
  for (const row of rows) yield toCsv([cells.map((cell) => cell(row) ?? "")], { strict: true });
}

/** The report's tables in full. */
export function spreadsheets(facts: ReportFacts): [SignedFile, Iterable<string>][] {
  return [
    [
      "findings.csv",
      csvLines(facts.findings, {
        kind: (finding) => finding.kind,
        conversation_id: (finding) => finding.conversationId,
        message: (finding) => finding.message,
      }),
    ],
    [
      "inventory.csv",
      csvLines(facts.stored, {
        conversation_id: ({ row }) => row.conversationId,
        account_id: ({ row }) => row.accountId,
        events: ({ row }) => row.events,
        last_activity_at: ({ row }) => iso(row.lastActivityAt),
        retention_seconds: (stored) => stored.retentionSeconds,
        due_at: (stored) => (stored.status === "held" ? null : iso(stored.dueAt)),
        status: (stored) => stored.status,
      }),
    ],
    [
      "receipts.csv",
      csvLines(facts.deletions, {
        record: (deletion) => deletion.index,
        conversation_id: ({ receipt }) => receipt.conversationId,
        account_id: ({ receipt }) => receipt.accountId,
        reason: ({ receipt }) => receipt.reason,
        last_activity_at: ({ receipt }) => iso(receipt.lastActivityAt),
        retention_seconds: ({ receipt }) => receipt.retentionSeconds,
        due_at: (deletion) => iso(deletion.dueAt),
        deleted_at: ({ receipt }) => iso(receipt.time),
        seconds_late: ({ receipt, dueAt }) => (receipt.reason === "expired" ? (receipt.time - dueAt) / 1000 : null),
        final_seq: ({ receipt }) => receipt.head.seq,
        final_event_hash: ({ receipt }) => receipt.head.hash,
        requested_by_device: ({ receipt }) => receipt.request?.deviceId ?? null,
        erased_at: ({ erasure }) => iso(erasure?.erasedAt),
        erasure_reach: ({ erasure }) => erasure?.reach ?? "none",
      }),
    ],
    [
      "holds.csv",
      csvLines(facts.holds, {
        hold_id: ({ placed }) => placed.holdId,
        account_id: ({ placed }) => placed.accountId,
        conversation_id: ({ placed }) => placed.conversationId,
        matter: ({ placed }) => placed.matter,
        placed_at: ({ placed }) => iso(placed.time),
        placed_by: ({ placed }) => placed.by,
        released_at: ({ released }) => iso(released?.time),
        released_by: ({ released }) => released?.by ?? null,
      }),
    ],
    [
      "actions.csv",
      csvLines(facts.actions, {
        time: (record) => iso(record.time),
        action: describeAction,
        by: (record) => ("by" in record ? record.by : null),
        account_id: (record) => ("accountId" in record ? record.accountId : null),
        conversation_id: (record) => ("conversationId" in record ? record.conversationId : null),
        device_id: (record) => ("deviceId" in record ? record.deviceId : null),
      }),
    ],
    [
      "columns.csv",
      csvLines(
        facts.tables.flatMap((table) => table.columns.map((column) => ({ table: table.name, ...column }))),
        {
          table: (column) => column.table,
          column: (column) => column.name,
          type: (column) => column.type,
          may_hold: (column) => column.mayHold ?? "UNKNOWN",
        },
      ),
    ],
  ];
}
