import type { PrintedDocument } from "@junior-sealed/documents";
import {
  asideIn,
  countLineEnds,
  describeAside,
  lineEndAt,
  lineStartAt,
  markedSlice,
  placeAt,
  type Range,
  wholeCharacter,
} from "../reading/places.ts";
import { EXCERPT_RADIUS, type Hit } from "./find-hits.ts";

const LONGEST_MATCH = 1000;

/** One block of lines for each hit: `path:line (place): text`, between its `path-line- text` context lines. */
export function* showHits(path: string, document: PrintedDocument, hits: Hit[], context: number): Generator<string> {
  const { text } = document;
  const contextLine = (line: number, start: number): string => {
    const end = Math.min(lineEndAt(text, start), start + EXCERPT_RADIUS);
    return `${path}-${line}- ${excerpt(document, { start, end })}`;
  };
  let line = 1;
  let counted = 0;
  let lastShown = 0;

  for (const [index, hit] of hits.entries()) {
    line += countLineEnds(text, { start: counted, end: hit.start });
    counted = hit.start;
    const range = { start: hit.start, end: Math.min(hit.end, hit.start + LONGEST_MATCH) };
    const lastLine = line + countLineEnds(text, range);
    const notes = [placeAt(document, hit.start), standing(document, hit)].filter(Boolean).join("; ");
    const lines = lastLine > line ? `${line}-${lastLine}` : line;
    const block = [`${path}:${lines}${notes && ` (${notes})`}: ${excerpt(document, range)}`];

    let start = lineStartAt(text, hit.start);
    for (let before = line - 1; before >= line - context && before > lastShown; before--) {
      start = lineStartAt(text, start - 1);
      block.unshift(contextLine(before, start));
    }
    const nextHitLine = lineStartAt(text, hits[index + 1]?.start ?? text.length);
    const stop = index + 1 < hits.length ? nextHitLine : text.length;
    start = lineEndAt(text, range.end) + 1;
    for (lastShown = lastLine; lastShown < lastLine + context && start < stop; start = lineEndAt(text, start) + 1) {
      block.push(contextLine(++lastShown, start));
    }
    yield block.join("\n");
  }
}

/** Says so when a hit is not the live wording. */
function standing(document: PrintedDocument, hit: Hit): string {
  if (hit.version === "live") return "";
  const aside = asideIn(document, hit);
  if (aside) return describeAside(aside);
  const interrupted = document.spans.some(
    ({ kind, start }) => kind === "inserted" && hit.start < start && start < hit.end,
  );
  return hit.version === "earlier" && interrupted ? "before a tracked insertion" : "";
}

/** The lines that `range` touches, as one line, shortened where they run on. */
function excerpt(document: PrintedDocument, range: Range): string {
  const { text } = document;
  const lines = { start: lineStartAt(text, range.start), end: lineEndAt(text, range.end) };
  const start = wholeCharacter(text, Math.max(lines.start, range.start - EXCERPT_RADIUS));
  const end = wholeCharacter(text, Math.min(lines.end, range.end + EXCERPT_RADIUS));
  const words = markedSlice(document, { start, end }).replaceAll("\n", " ");
  return `${start > lines.start ? "…" : ""}${words}${end < lines.end ? "…" : ""}`;
}
