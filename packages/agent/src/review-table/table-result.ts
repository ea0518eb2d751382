// A finished table as the result of its call.
import { RESULT_LIMIT } from "@junior-sealed/local-tools";
import type { ToolDetails } from "@junior-sealed/protocol";
import type { CallResult } from "@junior-sealed/replay";
import { isSoundQuotation } from "../wording.ts";
import type { ReviewCell, ReviewRow, ReviewTable } from "./table.ts";
import { checkOf, problemIn } from "./table-file.ts";

type Details = ToolDetails<"reviewTable">;

const NOTE_ROOM = 400;

function cellDetails({ answer, quotations: [quotation] }: ReviewCell): Details["rows"][number]["cells"][number] {
  if (!quotation) return { answer };
  const { text, source } = quotation;
  return {
    answer,
    quotation: text,
    found: isSoundQuotation(quotation),
    place: source?.place,
    check: checkOf(quotation),
  };
}

function rowText(row: ReviewRow, withQuotations: boolean): string {
  const cells = row.cells.flatMap((cell, index) => {
    if (!cell) return [];
    const proof = cell.quotations.map((quotation) => {
      const verdict = isSoundQuotation(quotation)
        ? quotation.source?.place || "checked"
        : `quotation: ${checkOf(quotation)}`;
      return `${withQuotations ? ` "${quotation.text}"` : ""} [${verdict}]`;
    });
    return `  ${index + 1}. ${cell.answer}${proof.join("") || " [no quotation]"}`.replace(/\s*\n\s*/g, " ");
  });
  return [`${row.file}${row.error ? " NOT REVIEWED:" : ""} ${problemIn(row)}`.trimEnd(), ...cells].join("\n");
}

/** Rows that failed come first, so that a cut never hides one. Quotations give way before rows do. */
export function tableResult({ questions, rows }: ReviewTable, saved = ""): CallResult {
  const [failed, answered] = [rows.filter(({ error }) => error), rows.filter(({ error }) => !error)];
  const head = [
    `${answered.length} of ${rows.length} files reviewed. ${saved}`.trim(),
    ...questions.map((question, index) => `${index + 1}. ${question.slice(0, 200)}`),
  ].join("\n");
  let room = RESULT_LIMIT - NOTE_ROOM - head.length;
  const quoted = rows.reduce((sum, row) => sum + rowText(row, true).length + 1, 0) <= room;
  const shown = [...failed, ...answered].filter((row) => {
    room -= rowText(row, quoted).length + 1;
    return room >= 0;
  });
  const left = shown.length < rows.length ? `, and ${rows.length - shown.length} of the rows` : "";
  const note = quoted
    ? ""
    : `[The quotations${left} did not fit here. To see them, call again with fewer paths: no answered cell is asked twice.]`;
  const details: Details = {
    questions,
    rows: rows.map(({ file, cells, error, partlyRead }) => ({
      path: file,
      cells: error ? [] : cells.flatMap((cell) => (cell ? cellDetails(cell) : [])),
      error,
      partlyRead,
    })),
  };
  return {
    status: "ok",
    text: [head, shown.map((row) => rowText(row, quoted)).join("\n"), note].filter(Boolean).join("\n\n"),
    truncated: !quoted,
    documents: quoted ? answered.map(({ file }) => file) : [],
    details,
  };
}
