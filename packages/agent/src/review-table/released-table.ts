// The tables that the first release stored: a Turn for each contract, with the answers in the reply's Markdown.
import type { Quotation } from "@junior-sealed/protocol";
import type { TranscriptItem } from "@junior-sealed/replay";
import type { ReviewCell, ReviewRow, ReviewTable } from "./table.ts";

const OPENING = "Review table row: ";

/** `## 2`, and what models write instead: `### 2. Term`, `**2.**` or `**Question 2**`. */
const HEADING =
  /^(?:#{1,6} +\**(?:Question |Q)?(\d+)(?![\d.]*\d)[^\n]*|\*\*(?:Question |Q)?(\d+)(?![\d.]*\d)[.:)]?(?:\*\*|(?<=[.:)]) [^\n]*?\*\*))/gim;

/** A cell for each question, or null where the reply has no answer to it. */
export function cellsOf(
  { text, quotations }: { text: string; quotations: Quotation[] },
  count: number,
): (ReviewCell | null)[] {
  const headings = [...text.matchAll(HEADING)];
  return Array.from({ length: count }, (_, question) => {
    const index = headings.findIndex((heading) => Number(heading[1] ?? heading[2]) === question + 1);
    const heading = headings[index];
    if (!heading) return null;
    const [start, end] = [heading.index + heading[0].length, headings[index + 1]?.index ?? text.length];
    const own = quotations.filter((quotation) => quotation.start >= start && quotation.start < end);
    // A quoted line leaves the answer only if it was checked, so that no words are lost.
    const words = text
      .slice(start, end)
      .replace(/(?:^ *>.*\n?)+/gm, (block, offset: number) =>
        own.some((quotation) => quotation.start >= start + offset && quotation.start < start + offset + block.length)
          ? ""
          : block,
      );
    const answer = words
      .replace(/^ *>|\*\*|^-{3,}$/gm, "")
      .replace(/\s+/g, " ")
      .trim();
    return answer || own.length > 0 ? { answer, quotations: own } : null;
  });
}

/** Only the message that starts a table lists its contracts. Undefined for a message that is no row. */
function parseRowMessage(text: string): { file: string; starts?: ReviewTable } | undefined {
  if (!text.startsWith(OPENING)) return undefined;
  const [opening = "", numbered = "", , contracts] = text.split("\n\n");
  try {
    const file = String(JSON.parse(opening.slice(OPENING.length)));
    if (!contracts) return { file };
    const questions = numbered.split("\n").map((line) => line.replace(/^\d+\. /, ""));
    const rows = contracts
      .split("\n")
      .slice(1)
      .map((line) => ({ file: String(JSON.parse(line.slice("- ".length))), cells: questions.map(() => null) }));
    return rows.length > 0 ? { file, starts: { questions, rows } } : undefined;
  } catch {
    // The user typed something that only starts like a row.
    return undefined;
  }
}

/** The newest one in a transcript. A row that was asked again keeps each cell until a new answer replaces it. */
export function releasedTableIn(items: TranscriptItem[]): ReviewTable | undefined {
  let table: ReviewTable | undefined;
  let row: ReviewRow | undefined;
  for (const [index, item] of items.entries()) {
    if (item.kind === "user") {
      const { file, starts } = parseRowMessage(item.text) ?? {};
      table = starts ?? table;
      row = table?.rows.find((candidate) => candidate.file === file);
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
