// A table as a file that can be sent: each answer has its quotation, its place and its check beside it.
import type { Sheet, SheetCell } from "@junior-sealed/documents/write";
import type { Quotation } from "@junior-sealed/protocol";
import { describeQuotation, isSoundQuotation } from "../wording.ts";
import type { ReviewCell, ReviewRow, ReviewTable } from "./table.ts";

export type TableFormat = "xlsx" | "csv";

/** Without it, Excel reads UTF-8 as the system's old code page. */
const BYTE_ORDER_MARK = "\ufeff";
const NOT_ANSWERED = "(not answered)";
const LONGEST_TEXT = 30_000;

/** A cell's quotation was looked for in its own contract alone. */
export function checkOf(quotation: Quotation): string {
  if (isSoundQuotation(quotation)) return "Found";
  return quotation.found || quotation.inLibrary
    ? `Check: ${describeQuotation(quotation)}`
    : "Not found in this contract";
}

export function problemIn({ error, partlyRead }: ReviewRow): string {
  return [error, partlyRead && `Read only in part: ${partlyRead}`].filter(Boolean).join(" ");
}

/** A spreadsheet's cell holds little more than this. */
const fitted = (text: string): string =>
  text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)} [cut short: the rest is in the Conversation]` : text;

const lines = ({ quotations }: ReviewCell, part: (quotation: Quotation) => string): string =>
  fitted(quotations.map(part).join("\n"));

function sheetOf({ questions, rows }: ReviewTable): Sheet {
  const hasProblems = rows.some(problemIn);
  function cellsFor(cell: ReviewCell | null): SheetCell[] {
    if (!cell) return [{ text: NOT_ANSWERED, warning: true }, "", "", ""];
    const warning = !cell.quotations.every(isSoundQuotation);
    // Wrapped text hides where one quotation ends, so several are numbered, and their places and checks with them.
    const numbered = (part: (quotation: Quotation) => string): string =>
      lines(cell, (one) => (cell.quotations.length > 1 ? `(${cell.quotations.indexOf(one) + 1}) ` : "") + part(one));
    return [
      { text: fitted(cell.answer), warning },
      { text: numbered(({ text }) => text), warning },
      numbered(({ source }) => source?.place ?? ""),
      { text: numbered(checkOf) || "No quotation", warning },
    ];
  }
  const own = (heading: string): Sheet["columns"][number] => ({ heading, textOnly: true });
  return {
    name: "Review table",
    columns: [
      own("Contract"),
      ...(hasProblems ? [own("Problem")] : []),
      ...questions.flatMap((heading, index) => [
        { heading },
        ...["Quotation", "Place", "Check"].map((name) => own(`${name} ${index + 1}`)),
      ]),
    ],
    rows: rows.map((row) => [
      row.file,
      ...(hasProblems ? [{ text: problemIn(row), warning: problemIn(row) !== "" }] : []),
      ...row.cells.flatMap(cellsFor),
    ]),
  };
}

/** The columns of the first release, in which the check names the place. Problems come last, so that none moves. */
function csvRows({ questions, rows }: ReviewTable): string[][] {
  const hasProblems = rows.some(problemIn);
  const cellsFor = (cell: ReviewCell | null): string[] =>
    cell
      ? [cell.answer, lines(cell, ({ text }) => text), lines(cell, describeQuotation) || "no quotation"]
      : [NOT_ANSWERED, "", ""];
  const headings = questions.flatMap((question, index) => [question, `Quotation ${index + 1}`, `Check ${index + 1}`]);
  return [
    ["Contract", ...headings, ...(hasProblems ? ["Problem"] : [])],
    ...rows.map((row) => [row.file, ...row.cells.flatMap(cellsFor), ...(hasProblems ? [problemIn(row)] : [])]),
  ];
}

export async function tableFile(table: ReviewTable, format: TableFormat): Promise<Uint8Array> {
  const { toCsv, writeWorkbook } = await import("@junior-sealed/documents/write");
  return format === "xlsx" ? writeWorkbook([sheetOf(table)]) : Buffer.from(BYTE_ORDER_MARK + toCsv(csvRows(table)));
}
