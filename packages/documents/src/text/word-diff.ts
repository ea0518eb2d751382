import { diffArrays } from "diff";

export interface Piece {
  kind: "same" | "deleted" | "inserted";
  text: string;
}

/** One changed place, as an approval shows it. */
export interface Change {
  place: string;
  pieces: Piece[];
}

/** A stretch in which two sequences differ: `[from, to)` in each. */
export interface Gap {
  old: [number, number];
  new: [number, number];
}

// A bound on work, not on time, so that the same texts always give the same result and an approval stays valid.
const MAX_EDITS = 1500;
// Scripts without spaces go by character. An amount such as 1,000.50 is one word.
const TOKEN = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\d+(?:[.,]\d+)+|[\p{L}\p{N}\p{M}]+|\r\n|[^\S\r\n]+|./gsu;

/** The words, spaces and signs that a change takes or leaves whole. Joined, they are the text. */
export function tokensOf(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

/** The stretches in which two sequences differ, in order. */
export function gapsBetween(before: string[], after: string[]): Gap[] {
  // What only one side has can never match, and leaving it out makes a rewrite as quick as a small edit.
  const shared = (own: string[], other: Set<string>): number[] => own.flatMap((key, i) => (other.has(key) ? [i] : []));
  const left = shared(before, new Set(after));
  const right = shared(after, new Set(before));
  const runs = diffArrays(left, right, { comparator: (a, b) => before[a] === after[b], maxEditLength: MAX_EDITS });

  const gaps: Gap[] = [];
  let [nextOld, nextNew, i, j] = [0, 0, 0, 0];
  const match = (old: number, now: number): void => {
    if (old > nextOld || now > nextNew) gaps.push({ old: [nextOld, old], new: [nextNew, now] });
    [nextOld, nextNew] = [old + 1, now + 1];
  };
  for (const { added, removed, count } of runs ?? []) {
    if (removed) i += count;
    else if (added) j += count;
    else for (let n = 0; n < count; n++) match(left[i++] ?? 0, right[j++] ?? 0);
  }
  match(before.length, after.length);
  return gaps;
}

/**
 * The words that differ. The pieces that are not inserted make up `before`; those that are not deleted make up
 * `after`, but for what `fold` makes equal.
 */
export function diffWords(before: string, after: string, fold = (text: string): string => text): Piece[] {
  const old = tokensOf(before);
  const now = tokensOf(after);
  const gaps: Gap[] = [];
  for (const gap of gapsBetween(old.map(fold), now.map(fold))) {
    const last = gaps.at(-1);
    // One changed phrase reads better than changed words with the old spaces between them.
    if (last && gap.old[0] === last.old[1] + 1 && old[last.old[1]] === " ") {
      last.old[1] = gap.old[1];
      last.new[1] = gap.new[1];
    } else gaps.push(gap);
  }
  const pieces = gaps.flatMap((gap, index): Piece[] => [
    { kind: "same", text: old.slice(gaps[index - 1]?.old[1] ?? 0, gap.old[0]).join("") },
    { kind: "deleted", text: old.slice(...gap.old).join("") },
    { kind: "inserted", text: now.slice(...gap.new).join("") },
  ]);
  pieces.push({ kind: "same", text: old.slice(gaps.at(-1)?.old[1] ?? 0).join("") });
  return pieces.filter((piece) => piece.text);
}

/** The unchanged characters shown on each side of a change. */
const CONTEXT = 160;

/** Cuts long unchanged stretches down to the words beside a change. Changed words are never cut. */
export function shortenContext<Kind extends Piece>(pieces: Kind[]): Kind[] {
  return pieces.map((piece, index) => {
    const { kind, text } = piece;
    if (kind !== "same" || text.length <= 2 * CONTEXT + 20) return piece;
    const head = index > 0 || pieces.length === 1 ? text.slice(0, CONTEXT).replace(/\s\S{0,30}$/, " ") : "";
    const tail = index < pieces.length - 1 ? text.slice(-CONTEXT).replace(/^\S{0,30}\s/, " ") : "";
    return { ...piece, text: `${head.toWellFormed()}…${tail.toWellFormed()}` };
  });
}

function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}

/** Every difference between two texts, placed by its line in the first. */
export function lineChanges(before: string, after: string): Change[] {
  const old = linesOf(before);
  const now = linesOf(after);
  return gapsBetween(old, now).map((gap) => {
    const [from, to] = gap.old;
    const lines = to - from > 1 ? `lines ${from + 1} to ${to}` : `line ${from + 1}`;
    const pieces = diffWords(old.slice(from, to).join(""), now.slice(...gap.new).join(""));
    return { place: before ? lines : "whole file", pieces: shortenContext(pieces) };
  });
}
