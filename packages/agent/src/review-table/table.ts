// A review table as a person reads it, worked out from the plan and the rows that history holds.
import type { Quotation } from "@junior-sealed/protocol";
import type { ConversationState } from "@junior-sealed/replay";

export interface ReviewCell {
  answer: string;
  quotations: Quotation[];
}

export interface ReviewRow {
  file: string;
  /** One for each question; null until it is answered. */
  cells: (ReviewCell | null)[];
  /** Why it has gaps: the file could not be read, or the model failed or refused. */
  error?: string;
  /** The parts of the file that could not be read. */
  partlyRead?: string;
}

export interface ReviewTable {
  questions: string[];
  rows: ReviewRow[];
  /** The model asked for it, in the course of an answer. */
  byModel?: boolean;
}

/** The Conversation's newest table. */
export function tableIn({ table, cells }: ConversationState): ReviewTable | undefined {
  if (!table) return undefined;
  const { questions, files, failures, direct } = table;
  const rows = files.map(({ path, version = "", error = failures.get(version), partlyRead }) => ({
    file: path,
    cells: questions.map((question) => cells.get(version)?.get(question) ?? null),
    error,
    partlyRead,
  }));
  return { questions, rows, byModel: !direct };
}
