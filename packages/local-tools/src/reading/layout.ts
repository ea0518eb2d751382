import type { PrintedDocument } from "@junior-sealed/documents";
import { INVISIBLES } from "./look-alikes.ts";
import { lineEndAt, lineStartAt, type Range } from "./places.ts";

const LINES_AT_EACH_EDGE = 3;
/** The page's number changes from page to page, and stands at one end of the line or after the word "page". */
const PAGE_NUMBER = /^\W*\d+\W*$|\bpage\W*\d+|\d+(?= ?(?:of|\/) ?\d+\W*$)|\s\d+$/gi;
const INVISIBLE = new RegExp(`[${INVISIBLES}]+`, "g");

const known = new WeakMap<PrintedDocument, Range[]>();

/** What a document's text holds only for its layout, and a phrase passes over: invisible characters and running lines. */
export function layoutOf(document: PrintedDocument): Range[] {
  const layout =
    known.get(document) ??
    Array.from(document.text.matchAll(INVISIBLE), ({ 0: run, index }) => ({
      start: index,
      end: index + run.length,
    })).concat(runningLines(document));
  known.set(document, layout);
  return layout;
}

/** Spares working the layout out again for a document that comes from the cache. */
export function restoreLayout(document: PrintedDocument, layout: Range[]): void {
  known.set(document, layout);
}

/** A PDF's headers, footers and page numbers: the lines at a page's edge that at least half of its pages repeat. */
function runningLines({ format, text, anchors }: PrintedDocument): Range[] {
  const pages = format === "pdf" ? anchors.filter(({ label }) => label.startsWith("page ")) : [];
  const byWording = new Map<string, Range[]>();
  for (const [index, { offset }] of pages.entries()) {
    const page = { start: lineEndAt(text, offset) + 1, end: pages[index + 1]?.offset ?? text.length };
    for (const { edge, ...line } of edgeLines(text, page)) {
      const key = edge + text.slice(line.start, line.end - 1).replace(PAGE_NUMBER, "#");
      const same = byWording.get(key);
      if (same) same.push(line);
      else byWording.set(key, [line]);
    }
  }
  return [...byWording.values()].filter((lines) => lines.length >= Math.max(2, pages.length / 2)).flat();
}

function edgeLines(text: string, page: Range): (Range & { edge: "top" | "bottom" })[] {
  const lines: ReturnType<typeof edgeLines> = [];
  let { start, end } = page;
  for (let count = 0; count < LINES_AT_EACH_EDGE && start < end; count++) {
    const last = lineStartAt(text, end - 1);
    lines.push({ edge: "bottom", start: last, end });
    end = last;
    if (start >= end) break;
    const second = lineEndAt(text, start) + 1;
    lines.push({ edge: "top", start, end: second });
    start = second;
  }
  return lines;
}
