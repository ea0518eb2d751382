// Whether a text bears a quotation out. The shared matcher finds the words, and the rules here say what a quotation
// may leave out or change: not part of a word or number, not a capital that makes a defined term, not a negation.
import type { Range } from "@junior-sealed/documents/text";
import type { Segment } from "./segments.ts";
import { isWeighty, negates, reversesSense } from "./weighty-words.ts";

/** How many characters of the document an ellipsis or a bracket may stand for. */
const LONGEST_GAP = { ellipsis: 2000, bracket: 60 };
/** An omission this short that holds a negation does nothing but reverse the sense. */
const SHORT_GAP = 24;
/** Bounds the work on a document that repeats the same words without end. */
const MOST_ATTEMPTS = 20_000;

const WORD = "(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}])[\\p{L}\\p{Nd}\\p{M}]";
const JOINER = "[-\\u2010\\u2011\\u00ad]\\n?";
const DIGIT_JOINER = "[.,:/'’–\\u00a0\\u202f]";
/** Matches inside a word or number, such as `non-|exclusive`, `1|30`, `1,000|,000` or `can|'t`. */
const INSIDE_WORD = new RegExp(
  `(?<=${WORD}(?:${JOINER})?)${WORD}|(?<=${WORD})${JOINER}${WORD}|(?<=\\d${DIGIT_JOINER})\\d|(?<=\\d)${DIGIT_JOINER}\\d|(?<=n)['’]t\\b`,
  "uy",
);

/** Every place where `text` holds the segments, in order and near each other. */
export function* findPassage(text: string, segments: Segment[]): Generator<Range> {
  let attempts = MOST_ATTEMPTS;

  /** Where the passage ends, if the segments after `index` can be placed from `end`, where that one ends. */
  const endFrom = (index: number, end: number): number | undefined => {
    const [segment, next] = [segments[index] as Segment, segments[index + 1]];
    if (!next) return end;
    const reach = { start: end, end: end + LONGEST_GAP[next.follows] };
    // Words that come again before the next segment belong to it there, and not to this earlier clause.
    const [again] = next.follows === "ellipsis" ? occurrences(text, segment, reach) : [];
    for (const found of occurrences(text, next, { ...reach, end: again?.start ?? reach.end })) {
      if (attempts-- < 0) break;
      const passageEnd = mayBeLeftOut(segment.words, text.slice(end, found.start), next.follows)
        ? endFrom(index + 1, found.end)
        : undefined;
      if (passageEnd !== undefined) return passageEnd;
    }
    return undefined;
  };

  for (const first of segments[0] ? occurrences(text, segments[0]) : []) {
    const end = endFrom(0, first.end);
    if (end !== undefined) yield { start: first.start, end };
    if (attempts < 0) return;
  }
}

function mayBeLeftOut(before: string, gap: string, sign: Segment["follows"]): boolean {
  if (gap.includes("\0")) return false;
  if (sign === "bracket") return !isWeighty(gap);
  if (gap.length <= SHORT_GAP) return !negates(gap);
  return !/^\s*not\b/i.test(gap) && !reversesSense(before, gap);
}

/** Where a segment stands as whole words, in the case in which it is quoted. */
function* occurrences(text: string, { words, phrase, openEnded }: Segment, range?: Range): Generator<Range> {
  for (const found of phrase.find(text, range)) {
    const isWhole = !splitsWord(text, found.start) && (openEnded || !splitsWord(text, found.end));
    if (isWhole && keepsCase(text, found, words)) yield found;
  }
}

function splitsWord(text: string, at: number): boolean {
  INSIDE_WORD.lastIndex = at;
  return INSIDE_WORD.test(text);
}

const CASED_LETTER = /[\p{Lu}\p{Ll}]/gu;
const IN_CAPITALS = /\p{Lu}\p{M}*\p{Lu}|(?<=\p{Lu}[^\p{L}]{0,2})\p{Lu}(?!\p{Ll})/uy;

/** A capital makes a defined term, so case may differ only at the start, or where the document is in capitals. */
function keepsCase(text: string, { start, end }: Range, words: string): boolean {
  const isCapital = (letter = ""): boolean => /\p{Lu}/u.test(letter);
  const wanted = words.match(CASED_LETTER) ?? [];
  return [...text.slice(start, end).matchAll(CASED_LETTER)].every(({ 0: letter, index }, position) => {
    IN_CAPITALS.lastIndex = start + index;
    return index === 0 || isCapital(letter) === isCapital(wanted[position]) || IN_CAPITALS.test(text);
  });
}
