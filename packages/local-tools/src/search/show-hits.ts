import type { PrintedDocument } from "@junior-sealed/documents";
import {
  countLineEnds,
  describeNotLive,
  lineEndAt,
  lineStartAt,
  type Match,
  markedSlice,
  notLiveIn,
  placeAt,
  type Range,
  wholeCharacter,
} from "@junior-sealed/documents/text";
import type { ToolDetails } from "@junior-sealed/protocol";
import { EXCERPT_RADIUS } from "./pattern-jobs.ts";

const LONGEST_MATCH = 1000;

export type Hit = ToolDetails<"grep">["hits"][number];

export function describeHits(path: string, document: PrintedDocument, matches: Match[]): Hit[] {
  let [line, counted] = [1, 0];
  return matches.map((match) => {
    const { start, end } = match;
    line += countLineEnds(document.text, { start: counted, end: start });
    counted = start;
    const shown = excerpt(document, { start, end: Math.min(end, start + LONGEST_MATCH) });
    const note = standing(document, match);
    return { path, place: placeAt(document, start), ...shown, line, start, end, ...(note && { standing: note }) };
  });
}

/** One block of lines for each hit: `path:line (place): text`, between its `path-line- text` context lines. */
export function* showHits(document: PrintedDocument, hits: Hit[], context: number): Generator<string> {
  const { text } = document;
  const path = hits[0]?.path;
  const contextLine = (line: number, start: number): string => {
    const end = Math.min(lineEndAt(text, start), start + EXCERPT_RADIUS);
    return `${path}-${line}- ${excerpt(document, { start, end }).text}`;
  };
  let lastShown = 0;

  for (const [index, hit] of hits.entries()) {
    const { line } = hit;
    const range = { start: hit.start, end: Math.min(hit.end, hit.start + LONGEST_MATCH) };
    const lastLine = line + countLineEnds(text, range);
    const notes = [hit.place, hit.standing].filter(Boolean).join("; ");
    const lines = lastLine > line ? `${line}-${lastLine}` : line;
    const block = [`${path}:${lines}${notes && ` (${notes})`}: ${hit.text}`];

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
function standing(document: PrintedDocument, hit: Match): string {
  if (hit.version === "live") return "";
  const aside = notLiveIn(document, hit);
  if (aside) return describeNotLive(aside);
  const interrupted = document.spans.some(
    ({ kind, start }) => kind === "inserted" && hit.start < start && start < hit.end,
  );
  return hit.version === "earlier" && interrupted ? "before a tracked insertion" : "";
}

/** The lines that `range` touches, as one line, shortened where they run on; and where `range` is in it. */
function excerpt(document: PrintedDocument, range: Range): { text: string; match: Range } {
  const { text } = document;
  const lines = { start: lineStartAt(text, range.start), end: lineEndAt(text, range.end) };
  const start = wholeCharacter(text, Math.max(lines.start, range.start - EXCERPT_RADIUS));
  const end = wholeCharacter(text, Math.min(lines.end, range.end + EXCERPT_RADIUS));
  const words = markedSlice(document, { start, end }).replaceAll("\n", " ");
  const opened = (start > lines.start ? "…" : "") + words;
  const shift = opened.length - end;
  return { text: opened + (end < lines.end ? "…" : ""), match: { start: range.start + shift, end: range.end + shift } };
}
