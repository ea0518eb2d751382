// A draft as the units by which it is compared: paragraphs and table rows, or sentences.
import type { Block, Cell, Document, Paragraph, Row, Run } from "../model/document.ts";
import { hasMark, isTracked, paragraphsIn, wordsOf } from "../model/query.ts";
import { foldTypography } from "../text/look-alikes.ts";

export interface Passage {
  place: string;
  /** The clause number that it starts with, if any. */
  number: string;
  /** The live wording after the number. It is empty when all of it was deleted. */
  text: string;
  /** Equal for equal wording. */
  key: string;
  /** The key that it would have with its tracked changes rejected. */
  earlierKey: string;
  /** What it was made from. A sentence has the runs of all the paragraphs that it touches. */
  runs: Run[];
  /** It is a row, in which it matters under which heading a figure stands. */
  hasColumns?: boolean;
  /** The paragraph break after it is a tracked insertion. */
  isSplitOff?: boolean;
}

export const PARAGRAPH_SIGN = " ¶ ";
const CELL_BAR = " | ";
// `1.5 million` and `30 days` start with figures too, and a change to them is no renumbering.
const MARKER = String.raw`\(?(?:\d{1,3}|[a-z]{1,2}|[A-Z]|[ivxl]{1,6}|[IVXL]{1,6})\)|(?:\d{1,3}\.)+|(?:[a-zA-Z]|[ivxl]{2,6}|[IVXL]{2,6})\.`;
const DOTTED = String.raw`\d{1,3}(?:\.\d{1,2})+|(?:Article|ARTICLE|Section|SECTION) (?:\d+(?:\.\d+)*|[IVXL]+)\.?`;
const NUMBER = new RegExp(String.raw`^(?:(?:${MARKER})(?: |$)|(?:${DOTTED})(?: (?=[\p{Lu}“"[(])|$))+`, "u");
const PAGE_NUMBER = /\bpage \d+(?: of \d+)?\b|^[-–— ]*(?:\d{1,4}|[ivxl]{1,6})(?: ?(?:\/|of) ?\d{1,4})?[-–— ]*$/i;
const SENTENCE_END = `[.;:!?][”"’')]?`;

/** Wording on one line with single spaces, less the signs of cells and paragraphs that are empty at its end. */
export function tidyWording(text: string): string {
  // A line that ends after a hyphen puts no space in the word.
  const words = text
    .normalize()
    .replace(/(?<=\p{L}-)\n(?=\p{L})/gu, "")
    .split(/\s+/)
    .filter(Boolean);
  const last = words.findLastIndex((word) => word !== "|" && word !== "¶");
  const kept = words.slice(0, last + 1).filter((word, index) => word !== "¶" || !/^[|¶]$/.test(words[index + 1] ?? ""));
  return kept.filter((word, index) => word !== "¶" || !/^\|?$/.test(kept[index - 1] ?? "")).join(" ");
}

/** The number that `line` starts with. One such as the 4 of `4 Term` is known only by the place that the reader gave. */
function typedNumber(line: string, place: string): string {
  const bare = /^(\d+(?:\.\d+)*)(?: |$)/.exec(line);
  return NUMBER.exec(line)?.[0] ?? (bare && place === `clause ${bare[1]}` ? bare[0] : "");
}

/** Tidy wording without the number that is typed at its start. */
export function afterNumber(wording: string, place: string): string {
  const line = tidyWording(wording);
  return line.slice(typedNumber(line, place).length);
}

function passage(place: string, runs: Run[], label = ""): Passage {
  const live = tidyWording(wordsOf(runs, "live"));
  const typed = typedNumber(live, place);
  const text = live.slice(typed.length);
  const key = foldTypography(text);
  const isMarked = runs.some(({ marks }) => marks?.length);
  const earlierKey = isMarked ? foldTypography(afterNumber(wordsOf(runs, "earlier"), place)) : key;
  return { place, number: `${label} ${typed}`.trim(), text, key, earlierKey, runs };
}

export function withNumber({ number, text }: Pick<Passage, "number" | "text">): string {
  return number && text ? `${number} ${text}` : number + text;
}

/** Whether the passage is there once the tracked changes are accepted. A clause may keep only its number. */
export function isLive({ text, number, runs }: Passage): boolean {
  return text !== "" || (number !== "" && !runs.some(({ marks }) => marks?.length));
}

/** Every paragraph and row of a draft, those that are deleted included, and then its notes, headers and footers. */
export function linesOf({ body, margins }: Document): Passage[] {
  const lines: Passage[] = [];
  /** A PDF repeats its header and footer on each page. Each is compared once, after the rest. */
  const running = new Set<string>();
  const add = (place: string | undefined, runs: Run[], label?: string): Passage => {
    const line = passage(place || `line ${lines.length + 1}`, runs, label);
    lines.push(line);
    return line;
  };

  const addParagraphs = (joined: Paragraph[]): void => {
    const [first] = joined as [Paragraph];
    const runs = joined.flatMap((paragraph, index): Run[] => {
      if (index === 0) return runsOf(paragraph, false);
      // A paragraph that is joined to the one before it loses its number.
      return [
        { text: `${PARAGRAPH_SIGN}${paragraph.label?.text ?? ""} `, marks: joined[index - 1]?.endMarks },
        ...paragraph.runs,
      ];
    });
    add(first.place, runs, numberOf(first)).isSplitOff = hasMark(joined.at(-1)?.endMarks, "inserted");
  };

  const addRow = (row: Row): void => {
    const all = paragraphsIn(row.cells.flatMap((cell) => cell.blocks));
    const [opener] = row.cells[0]?.blocks ?? [];
    const numbered = opener?.kind === "paragraph" ? opener : undefined;
    const line = add(all[0]?.place, rowRuns(row, numbered), numbered && numberOf(numbered));
    // Two filled cells are as often a term beside its definition, which a PDF may show as plain lines.
    line.hasColumns = /^\||\| .*\|/.test(line.text);
  };

  const walk = (blocks: Block[]): void => {
    let joined: Paragraph[] = [];
    for (const [index, block] of blocks.entries()) {
      if (block.kind === "paragraph") {
        if (block.verbatim) for (const text of wordsOf(block.runs, "live").split("\n")) add(block.place, [{ text }]);
        else if (block.runs.length > 0 && block.runs.every(({ role }) => role === "layout")) {
          running.add(tidyWording(tidyWording(block.runs.map(({ text }) => text).join("")).replace(PAGE_NUMBER, "")));
        } else {
          joined.push(block);
          // Accepting the deletion of a paragraph's end runs its words on into the next paragraph.
          const runsOn = hasMark(block.endMarks, "deleted") && blocks[index + 1]?.kind === "paragraph";
          if (runsOn && joined.some(({ runs }) => /\S/.test(wordsOf(runs, "live")))) continue;
          addParagraphs(joined);
          joined = [];
        }
      } else if (block.kind === "table") {
        const isFrame = block.rows.every(({ cells }) => cells.length === 1);
        for (const row of block.rows) isFrame ? walk(row.cells[0]?.blocks ?? []) : addRow(row);
      } else if (block.kind === "attachment" && !block.blocks) add("attachments", [{ text: block.name }]);
      else if (block.kind !== "unread" && !("hidden" in block && block.hidden)) walk(block.blocks ?? []);
    }
  };

  walk(body);
  for (const { blocks } of margins) walk(blocks);
  for (const text of running) if (text) add("header or footer", [{ text }]);
  return lines;
}

function numberOf({ label }: Paragraph): string | undefined {
  return label?.format === "bullet" ? undefined : label?.text;
}

/** A bullet, or a number that does not open the passage, counts as wording. It comes and goes with its paragraph. */
function runsOf(paragraph: Paragraph, withItsNumber: boolean): Run[] {
  const { label, runs, endMarks } = paragraph;
  if (!label || (!withItsNumber && numberOf(paragraph))) return runs;
  const shared = runs[0]?.marks?.filter(({ kind }) => runs.every(({ marks }) => hasMark(marks, kind)));
  return [{ text: `${label.text} `, marks: shared?.length ? shared : runs.length > 0 ? undefined : endMarks }, ...runs];
}

/** Each column that a cell covers gets its sign, so the same words in another column are other wording. */
function rowRuns({ cells }: Row, numbered?: Paragraph): Run[] {
  const cellRuns = ({ blocks }: Cell): Run[] =>
    blocks.flatMap((block, index): Run[] => {
      const own =
        block.kind === "table"
          ? block.rows.flatMap((row) => [...rowRuns(row), { text: PARAGRAPH_SIGN }])
          : paragraphsIn([block]).flatMap((paragraph) => [...runsOf(paragraph, paragraph !== numbered), { text: " " }]);
      const before = blocks[index - 1];
      const marks = before?.kind === "paragraph" ? before.endMarks : undefined;
      return before && own.length > 0 ? [{ text: PARAGRAPH_SIGN, marks }, ...own] : own;
    });
  return cells.flatMap((cell) => [...cellRuns(cell), { text: CELL_BAR.repeat(cell.span ?? 1) }]);
}

/** The same wording by sentence, for a draft such as a PDF, whose paragraphs are only inferred and end with the page. */
export function sentencesOf(lines: Passage[]): Passage[] {
  const sentences: Passage[] = [];
  let open: { place: string; text: string; runs: Run[] } | undefined;
  const close = (): void => {
    if (open) sentences.push({ ...passage(open.place, [{ text: open.text }]), runs: open.runs });
    open = undefined;
  };
  const [between, ending] = [new RegExp(`(?<=${SENTENCE_END}) `), new RegExp(`${SENTENCE_END}$`)];
  for (const line of lines) {
    const isMargin = /header|footer/.test(line.place);
    if (line.hasColumns || isMargin) close();
    const wording = withNumber(line).replaceAll(PARAGRAPH_SIGN, " ");
    const marked = line.runs.some(({ marks }) => marks?.some(isTracked)) ? line.runs : [];
    for (const part of (line.hasColumns ? wording : wording.replaceAll(CELL_BAR, " ")).split(between)) {
      if (!part) continue;
      open = open
        ? { ...open, text: `${open.text} ${part}`, runs: open.runs.concat(marked) }
        : { place: line.place, text: part, runs: marked };
      if (ending.test(part) && afterNumber(open.text, open.place)) close();
    }
    if (line.hasColumns || isMargin) close();
  }
  close();
  return sentences;
}
