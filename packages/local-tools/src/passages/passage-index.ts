// One document cut into passages of about a clause each, with the terms of its live wording. An index belongs to one
// file, so a changed file is indexed again and no other is touched.
import type { PrintedDocument } from "@junior-sealed/documents";
import { lastAtMost, sourceRange, wholeCharacter, wordingsOf } from "@junior-sealed/documents/text";
import { forEachTerm } from "./terms.ts";

/** A passage is at most 1,000 characters. Some are kept for the mark that may be put back in front of it. */
const LONGEST = 1000;
const ROOM_FOR_MARK = 60;
/** A clause shorter than this, such as a heading or one item of a list, shares a passage with the next. */
const SHORTEST = 400;
const LONGEST_HEADING = 70;
const SENTENCE_END = /(?<=[\p{Ll}\p{Lu})\]"”][.!?]["”)]?|;|:(?=\n))\s+|(?<=[。；])|\n\s*\n/gu;

export interface PassageIndex {
  /** Each different term of the document, in ascending order. */
  terms: Uint32Array;
  /** The document's terms in the order of its text, as positions in `terms`. */
  sequence: Uint16Array | Uint32Array;
  /** `FIELDS` numbers for each passage. */
  passages: Uint32Array;
}

/** Where a passage starts and ends in the printed text; and in `sequence`, where it and its clause's heading do. */
export const [START, END, FIRST, AFTER, HEADING_FIRST, HEADING_AFTER, FIELDS] = [0, 1, 2, 3, 4, 5, 6];

interface Cut {
  start: number;
  end: number;
  /** Where its clause starts. */
  clause: number;
}

export function buildIndex(document: PrintedDocument): PassageIndex {
  const [live] = wordingsOf(document);
  const [found, offsets]: [number[], number[]] = [[], []];
  if (live) {
    forEachTerm(live.text, new Map(), (term, at) => {
      found.push(term);
      offsets.push(sourceRange(live, { start: at, end: at }).start);
    });
  }
  const terms = Uint32Array.from(new Set(found)).sort();
  const positions = new Map(Array.from(terms, (term, position) => [term, position]));
  const ordered = found.map((term) => positions.get(term) ?? 0);
  const sequence = terms.length > 0xffff ? Uint32Array.from(ordered) : Uint16Array.from(ordered);
  const termAt = (offset: number): number => lastAtMost(offsets, offset - 1, (at) => at) + 1;
  const passages = cutsOf(document).flatMap(({ start, end, clause }) => {
    const [first, after] = [termAt(start), termAt(end)];
    return first < after ? [start, end, first, after, termAt(clause), termAt(headingEnd(document.text, clause))] : [];
  });
  return { terms, sequence, passages: Uint32Array.from(passages) };
}

/** A clause's heading is its first few words, where a full stop or the end of a line comes soon after its number. */
function headingEnd(text: string, clause: number): number {
  const opening = text.slice(clause, clause + LONGEST_HEADING);
  return clause + (/^.{0,20}?\p{L}{3}[^.:\n]*[.:\n]/su.exec(opening)?.[0].length ?? 0);
}

function cutsOf({ text, anchors, spans }: PrintedDocument): Cut[] {
  const longest = spans.some(({ kind }) => kind !== "markup" && kind !== "layout") ? LONGEST - ROOM_FOR_MARK : LONGEST;
  // A page's end is not a clause's, and the (a) and (b) of one clause belong together.
  const clauseOf = (index: number): string | undefined => {
    const { label = "", page, clause } = anchors[index] ?? {};
    return (page ? clause : label)?.replace(/\(.*/, "");
  };
  const starts = [0];
  let current = clauseOf(0);
  for (const [index, { offset }] of anchors.entries()) {
    const clause = clauseOf(index) ?? current;
    if (clause !== current && offset > 0) starts.push(offset);
    current = clause;
  }
  const cuts: Cut[] = [];
  for (const [index, clause] of starts.entries()) {
    for (const [start, end] of split(text, clause, starts[index + 1] ?? text.length, longest)) {
      const last = cuts.at(-1);
      const joins = last && end - last.start <= longest && Math.min(last.end - last.start, end - start) < SHORTEST;
      if (last && joins) last.end = end;
      else cuts.push({ start, end, clause });
    }
  }
  return cuts;
}

/** A stretch in pieces that end with a sentence where they can, else with a line or a word. */
function* split(text: string, from: number, to: number, longest: number): Generator<[number, number]> {
  let start = from;
  while (to - start > longest) {
    const window = text.slice(start, start + longest);
    const sentences = Array.from(window.matchAll(SENTENCE_END), ({ 0: gap, index }) => index + gap.length);
    const choices = [sentences.at(-1) ?? 0, window.lastIndexOf("\n") + 1, window.lastIndexOf(" ") + 1];
    const end = wholeCharacter(text, start + (choices.find((length) => length > longest / 2) ?? longest));
    yield [start, end];
    start = end;
  }
  yield [start, to];
}

/** Three lengths, then the three lists, in the machine's own byte order: an index never leaves its device. */
export function indexBytes({ terms, sequence, passages }: PassageIndex): Uint8Array {
  const lists = [Uint32Array.of(terms.length, passages.length, sequence.length), terms, passages, sequence];
  return Buffer.concat(
    lists.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength)),
  );
}

export function indexFrom(bytes: Uint8Array): PassageIndex {
  // A copy starts on a boundary that the wider numbers need.
  const { buffer } = new Uint8Array(bytes);
  const [termCount = 0, passageCount = 0, length = 0] = new Uint32Array(buffer, 0, 3);
  const sequenceAt = 4 * (3 + termCount + passageCount);
  return {
    terms: new Uint32Array(buffer, 12, termCount),
    passages: new Uint32Array(buffer, 12 + 4 * termCount, passageCount),
    sequence:
      termCount > 0xffff ? new Uint32Array(buffer, sequenceAt, length) : new Uint16Array(buffer, sequenceAt, length),
  };
}
