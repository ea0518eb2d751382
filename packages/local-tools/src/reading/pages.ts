// From a passage of a PDF's printed text to the page that it is on, and to its place on that page.
import type { Box, PrintedDocument, RenderedPage } from "@junior-sealed/documents";
import { lastAtMost, lineEndAt, type Range } from "@junior-sealed/documents/text";
import type { OutlineEntry, Passage } from "../toolbox-api.ts";

const LONGEST_TITLE = 90;
const starts = new WeakMap<PrintedDocument, number[]>();

/** Where each page begins in the text. Empty for a format that has no pages. */
function pageStarts(document: PrintedDocument): number[] {
  const known = starts.get(document);
  if (known) return known;
  const offsets: number[] = [];
  if (document.format === "pdf" || document.format === "picture") {
    for (const { offset, page } of document.anchors) if (page === offsets.length + 1) offsets.push(offset);
  }
  starts.set(document, offsets);
  return offsets;
}

export function withPages(document: PrintedDocument, { start, end }: Range): Passage {
  const offsets = pageStarts(document);
  const pageAt = (offset: number): number => lastAtMost(offsets, offset, (at) => at) + 1;
  return { start, end, ...(offsets.length > 0 && { pages: [pageAt(start), pageAt(end - 1)] }) };
}

/** The first line of each clause that a PDF's numbers show, less the clauses inside it. */
export function clauseOutline(document: PrintedDocument): OutlineEntry[] {
  const { anchors, text, spans } = document;
  const notWording = new Map(spans.flatMap(({ kind, start, end }) => (kind === "markup" ? [[start, end]] : [])));
  const entries: OutlineEntry[] = [];
  const seen = new Set<string>();
  let open: string | undefined;
  for (const { offset, clause } of anchors) {
    if (!clause || seen.has(clause) || (open && clause.startsWith(open) && /\W/.test(clause.charAt(open.length))))
      continue;
    open = clause;
    seen.add(clause);
    const start = notWording.get(offset) ?? offset;
    const end = Math.min(lineEndAt(text, start), start + LONGEST_TITLE);
    entries.push({ title: text.slice(start, end).trim(), level: 0, passage: withPages(document, { start, end }) });
  }
  return entries;
}

/** Spaces, hyphens and ligatures differ between the text and the page. Letters and digits do not. */
const lettersOf = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

function positionsOf(needle: string, text: string): number[] {
  const positions: number[] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + 1)) positions.push(at);
  return positions;
}

/** The letters that the text has for one page, each with its offset, less whatever is not drawn there. */
function lettersOnPage(document: PrintedDocument, page: number): { letter: string; at: number; isLayout: boolean }[] {
  const { text, spans } = document;
  const [start = text.length, end = text.length] = pageStarts(document).slice(page - 1, page + 1);
  const [undrawn, layout] = [new Uint8Array(end - start), new Uint8Array(end - start)];
  for (const span of spans) {
    if (span.start >= end || span.end <= start || span.kind === "inserted" || span.kind === "deleted") continue;
    (span.kind === "layout" ? layout : undrawn).fill(1, Math.max(0, span.start - start), span.end - start);
  }
  return [...text.slice(start, end).matchAll(/\S/gu)].flatMap(({ 0: character, index }) =>
    undrawn[index]
      ? []
      : lettersOf(character)
          .split("")
          .map((letter) => ({ letter, at: start + index, isLayout: layout[index] === 1 })),
  );
}

/**
 * One box for each line that `passage` has on the page. Empty when the page does not show those words, or when it is
 * not certain which of several places they are: no mark is better than one on the wrong clause.
 */
export function boxesOf(document: PrintedDocument, passage: Range, page: number, words: RenderedPage["words"]): Box[] {
  const letters = lettersOnPage(document, page);
  const inside = letters.map(({ at }) => at >= passage.start && at < passage.end);
  // A sentence that runs over the end of a page has the footer inside it, and a numbered line has its number.
  const hasWording = letters.some(({ isLayout }, index) => inside[index] && !isLayout);
  const wanted = letters.map(({ isLayout }, index) => inside[index] && !(hasWording && isLayout));
  const [first, last] = [wanted.indexOf(true), wanted.lastIndexOf(true)];
  if (first < 0) return [];

  const printed = letters.map(({ letter }) => letter).join("");
  const drawn = words.map(({ text }) => lettersOf(text));
  const needle = printed.slice(first, last + 1);
  const [inText, onPage] = [positionsOf(needle, printed), positionsOf(needle, drawn.join(""))];
  const found = inText.length === onPage.length ? onPage[inText.indexOf(first)] : undefined;
  if (found === undefined) return [];

  const boxes: Box[] = [];
  let index = first - found;
  for (const [number, { box }] of words.entries()) {
    const from = index;
    index += drawn[number]?.length ?? 0;
    if (index <= first || from > last || !wanted.slice(Math.max(from, first), index).includes(true)) continue;
    const line = boxes.at(-1);
    const middle = (box[1] + box[3]) / 2;
    const gap = line ? Math.max(box[0] - line[2], line[0] - box[2]) : 0;
    if (line && line[1] < middle && middle < line[3] && gap < 3 * (box[3] - box[1])) {
      boxes[boxes.length - 1] = line.map((edge, side) => (side < 2 ? Math.min : Math.max)(edge, box[side] ?? 0)) as Box;
    } else boxes.push(box);
  }
  return boxes;
}
