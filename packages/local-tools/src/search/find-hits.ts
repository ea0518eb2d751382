import type { PrintedDocument } from "@junior-sealed/documents";
import { lastAtMost, lineEndAt, type Range } from "../reading/places.ts";
import { seamsOf, sourceRange, type Version, wordingsOf } from "../reading/wording.ts";
import type { Pattern } from "./pattern.ts";

/** How much of a long line is shown on each side of a match. Further matches that near are part of the same hit. */
export const EXCERPT_RADIUS = 240;

/** A match, as offsets in the document's text. */
export interface Hit extends Range {
  version: Version;
}

export interface DocumentHits {
  /** The first ones, in order. */
  hits: Hit[];
  count: number;
}

/** Searches every version of a document. Where several match at one spot, the live one is reported. */
export function findHits(document: PrintedDocument, { expression, isPhrase }: Pattern, most: number): DocumentHits {
  let hits: Hit[] = [];
  for (const wording of isPhrase ? seamsOf(document) : wordingsOf(document)) {
    const known = hits;
    const fresh = matchesIn(wording.text, expression)
      .map((match) => ({ ...sourceRange(wording, match), version: wording.version }))
      .filter((hit) => !isBeside(known, hit, document.text));
    if (fresh.length > 0) hits = known.concat(fresh).sort((a, b) => a.start - b.start);
  }
  return { hits: hits.slice(0, most), count: hits.length };
}

function matchesIn(text: string, pattern: RegExp): Range[] {
  const matches: Range[] = [];
  let lineEnd = -1;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match && match.index < text.length; match = pattern.exec(text)) {
    // White space at either end may reach into other lines, which are no part of the hit.
    const words = match[0].trim();
    const start = words ? match.index + match[0].indexOf(words) : match.index;
    const end = start + words.length;
    matches.push({ start, end });
    if (lineEnd < end) lineEnd = lineEndAt(text, end);
    pattern.lastIndex = Math.min(lineEnd + 1, end + EXCERPT_RADIUS);
  }
  return matches;
}

/** Whether one of `known` already shows `hit` in its excerpt. */
function isBeside(known: Hit[], hit: Hit, text: string): boolean {
  const index = lastAtMost(known, hit.start, ({ start }) => start);
  const near = (first?: Range, second?: Range): boolean =>
    first !== undefined &&
    second !== undefined &&
    second.start - first.end < EXCERPT_RADIUS &&
    !text.slice(first.end, second.start).includes("\n");
  return near(known[index], hit) || near(hit, known[index + 1]);
}
