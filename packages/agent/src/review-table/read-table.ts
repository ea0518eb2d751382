import type { Quotation } from "@junior-sealed/protocol";
import type { TranscriptItem } from "@junior-sealed/replay";
import type { Conversation } from "../conversation/conversation.ts";
import { cellsOf, type ReviewCell } from "./cells.ts";
import { parseRowMessage } from "./plan.ts";

export type { ReviewCell };

export interface ReviewRow {
  file: string;
  /** Whether the model has been asked about this contract. */
  asked: boolean;
  /** One for each question; null until it is answered. */
  cells: (ReviewCell | null)[];
}

export interface ReviewTable {
  questions: string[];
  rows: ReviewRow[];
}

/** The newest table in a transcript. A row that is asked again keeps each cell until a new answer replaces it. */
export function tableOf(items: TranscriptItem[]): ReviewTable | undefined {
  let table: ReviewTable | undefined;
  let row: ReviewRow | undefined;
  for (const [index, item] of items.entries()) {
    if (item.kind === "user") {
      const { file, plan } = parseRowMessage(item.text) ?? {};
      if (plan) {
        const { files, questions } = plan;
        table = { questions, rows: files.map((file) => ({ file, asked: false, cells: questions.map(() => null) })) };
      }
      row = table?.rows.find((candidate) => candidate.file === file);
      if (row) row.asked = true;
    }
    const next = items[index + 1];
    // A reply that was stopped or cut off may end in the middle of a figure.
    const cutShort = next?.kind === "notice" && next.code !== undefined;
    if (item.kind === "assistant" && row && !cutShort) {
      const earlier = row.cells;
      row.cells = cellsOf(item, earlier.length).map((cell, question) => cell ?? earlier[question] ?? null);
    }
  }
  return table;
}

/** A reply is checked against every contract read so far, but a cell must be borne out by its own. */
async function checkedIn(file: string, quotation: Quotation, conversation: Conversation): Promise<Quotation> {
  if (!quotation.source || quotation.source.path === file) return quotation;
  const checks = await conversation
    .reader()
    .then((reader) => reader.checkQuotations(`> “${quotation.text.replace(/\s+/g, " ")}”`, [file]))
    .catch(() => []);
  return { ...quotation, found: checks[0]?.found ?? false, source: checks[0]?.source, citation: "none" };
}

/** The Conversation's table, if it has one. */
export async function readReviewTable(conversation: Conversation): Promise<ReviewTable | undefined> {
  const table = tableOf(conversation.transcript());
  for (const { file, cells } of table?.rows ?? []) {
    for (const cell of cells) {
      if (cell) cell.quotations = await Promise.all(cell.quotations.map((one) => checkedIn(file, one, conversation)));
    }
  }
  return table;
}
