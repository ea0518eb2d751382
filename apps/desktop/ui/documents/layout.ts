// Turns the reader's plain text, with its bracketed marks, back into something that looks like Word's review view.
import type { PrintedDocument, Span } from "@junior-sealed/agent";

/** A stretch of one line with the same marks throughout. A `note` is the reader's own words, such as `page 3`. */
export interface Run {
  start: number;
  text: string;
  note: boolean;
  marks: Span[];
}

export interface Block {
  start: number;
  end: number;
  kind: "paragraph" | "heading" | "row";
  /** The clause number, which hangs in the margin. */
  label: Run[];
  depth: number;
  /** One cell, unless it is a table's row. */
  cells: Run[][];
  comments: { heading: string; runs: Run[] }[];
}

interface Line {
  start: number;
  end: number;
  runs: Run[];
}

/** A mark that styling shows instead: the opening of a change, or the bracket that closes anything. */
const SHOWN_BY_STYLE = /^(?:\[(?:(?:inserted|deleted|moved here|moved away) by .*|hidden|struck through): |\])$/s;
const COMMENT = /^\[((?:resolved )?(?:comment|reply)\b.*): $/s;
const LABEL = /^(?:\d{1,3}(?:\.\d{1,3})+\.?|\d{1,3}[.)]|\(\w{1,5}\)|[a-zA-Z][.)]|[ivxIVX]{2,5}[.)]|[•◦▪–])[ \t]+(?=\S)/;

/** Each line's runs, marks and all. Spans are sorted by their start, so one pass finds those that cover each run. */
function* linesOf({ text, spans }: PrintedDocument): Generator<Line> {
  let next = 0;
  let open: Span[] = [];
  for (let start = 0; start < text.length; ) {
    const lineEnd = text.indexOf("\n", start);
    const end = lineEnd < 0 ? text.length : lineEnd;
    const runs: Run[] = [];
    for (let at = start; at < end; ) {
      for (let span = spans[next]; span && span.start <= at; span = spans[++next]) open.push(span);
      open = open.filter((span) => span.end > at);
      const stop = Math.min(end, spans[next]?.start ?? end, ...open.map((span) => span.end));
      const marks = open.filter(({ kind }) => kind !== "markup");
      runs.push({ start: at, text: text.slice(at, stop), note: marks.length < open.length, marks });
      at = stop;
    }
    yield { start, end, runs };
    start = end + 1;
  }
}

/** The runs before and after the first `length` characters. */
export function splitRuns(runs: Run[], length: number): [Run[], Run[]] {
  const [before, after]: [Run[], Run[]] = [[], []];
  let left = length;
  for (const run of runs) {
    const cut = Math.max(0, Math.min(left, run.text.length));
    if (cut > 0) before.push({ ...run, text: run.text.slice(0, cut) });
    if (cut < run.text.length) after.push({ ...run, start: run.start + cut, text: run.text.slice(cut) });
    left -= run.text.length;
  }
  return [before, after];
}

const wordsOf = (runs: Run[]): string => runs.map(({ text }) => text).join("");

function cellsOf(runs: Run[]): Run[][] {
  const cells: Run[][] = [[]];
  for (const run of runs) {
    if (run.note && run.text.trim() === "|") cells.push([]);
    else if (!run.note) cells.at(-1)?.push(run);
    else if (!SHOWN_BY_STYLE.test(run.text))
      cells.at(-1)?.push({ ...run, text: run.text.replace(/^\s*\[|\]?\s*$/g, "") });
  }
  return cells;
}

function depthOf(label: string): number {
  if (/^\d/.test(label)) return Math.min(2, label.trim().replace(/\.$/, "").split(".").length - 1);
  return label ? 2 : 0;
}

/** The text has no bold, so a heading is told by its shape: short, with capitals, and no closing punctuation. */
function isHeading(runs: Run[]): boolean {
  const words = wordsOf(runs).trim();
  if (words.length > 70 || !/^\p{Lu}.*[\p{L}\d)]$/u.test(words) || runs.some(({ note }) => note)) return false;
  return !/(?:^|\s)\p{Ll}{5,}|:/u.test(words);
}

/** A PDF has only printed lines. This one carries on the last if that is long and broke off in mid-sentence. */
function carriesOn(last: Run[], runs: Run[]): boolean {
  const [before, words] = [wordsOf(last), wordsOf(runs)];
  if (before.length < 50 || LABEL.test(words) || [...last, ...runs].some(({ note }) => note)) return false;
  return /[\p{Ll},]$/u.test(before) || /^\p{Ll}/u.test(words);
}

function paragraphsOf(lines: Iterable<Line>): Line[] {
  const paragraphs: Line[] = [];
  let last: Run[] = [];
  for (const { start, end, runs } of lines) {
    const paragraph = paragraphs.at(-1);
    if (paragraph && carriesOn(last, runs)) {
      paragraph.runs.push({ start: paragraph.end, text: " ", note: false, marks: [] }, ...runs);
      paragraph.end = end;
    } else paragraphs.push({ start, end, runs: [...runs] });
    last = runs;
  }
  return paragraphs;
}

export function layOut(document: PrintedDocument): Block[] {
  const isProse = ["docx", "doc", "odt", "rtf", "pdf"].includes(document.format);
  const lines = document.format === "pdf" ? paragraphsOf(linesOf(document)) : linesOf(document);
  const blocks: Block[] = [];
  for (const { start, end, runs } of lines) {
    const heading = runs[0]?.note ? COMMENT.exec(runs[0].text)?.[1] : undefined;
    const commented = blocks.at(-1);
    if (heading && commented) {
      commented.comments.push({ heading, runs: cellsOf(runs.slice(1)).flat() });
      commented.end = end;
      continue;
    }
    const cells = cellsOf(runs);
    const [first = []] = cells;
    if (cells.length > 1 || !isProse) {
      blocks.push({
        start,
        end,
        kind: cells.length > 1 ? "row" : "paragraph",
        label: [],
        depth: 0,
        cells,
        comments: [],
      });
      continue;
    }
    const number = LABEL.exec(wordsOf(first))?.[0] ?? "";
    const [label, body] = splitRuns(first, number.length);
    const depth = depthOf(number);
    blocks.push({
      start,
      end,
      kind: depth === 0 && isHeading(body) ? "heading" : "paragraph",
      label,
      depth,
      cells: [body],
      comments: [],
    });
  }
  return blocks;
}

/** Neighbouring rows of a table share a group; every other block is alone in its own. */
export function grouped(blocks: Block[]): Block[][] {
  const groups: Block[][] = [];
  for (const block of blocks) {
    const group = groups.at(-1);
    if (block.kind === "row" && group?.[0]?.kind === "row") group.push(block);
    else groups.push([block]);
  }
  return groups;
}
