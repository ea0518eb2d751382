import { wordsOf } from "../model/query.ts";
import type { Gap } from "../text/word-diff.ts";
import type { Passage } from "./passages.ts";

/** In the same place, less likeness is enough to be the same clause reworded than after a move. */
const LIKENESS = { inPlace: 0.35, moved: 0.6 };
/** Short lines, such as `Name:`, recur by chance. */
const FEWEST_WORDS_MOVED = 3;
/** Beyond this many candidate pairs the drafts have little in common, and only equal wording is paired. */
const MOST_PAIRS = 250_000;

export interface Pairing {
  /** For each new passage, the old one that it came from. */
  origin: Map<number, number>;
  moved: Set<number>;
}

export function range([from, to]: [number, number]): number[] {
  return Array.from({ length: to - from }, (_, index) => from + index);
}

function vocabulary(text = ""): Set<string> {
  return new Set(text.toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]+/gu));
}

function likenessOf(own: string[], other: Set<string>): number {
  return (2 * own.filter((word) => other.has(word)).length) / (own.length + other.size);
}

const deletedWords = new WeakMap<Passage, Set<string>>();

/** The one of these deleted paragraphs that once said much the same as `passage`. */
export function mostAlike(passage: Passage, deleted: Passage[]): Passage | undefined {
  const own = [...vocabulary(passage.key)];
  let [best, most] = [undefined as Passage | undefined, LIKENESS.moved];
  for (const line of deleted) {
    const words = deletedWords.get(line) ?? vocabulary(wordsOf(line.runs, "full"));
    deletedWords.set(line, words);
    const likeness = line.earlierKey === passage.key ? 2 : likenessOf(own, words);
    if (likeness > most) [best, most] = [line, likeness];
  }
  return best;
}

/** Pairs of passages that are alike enough, the most alike first. */
function candidates(
  old: Passage[],
  now: Passage[],
  left: number[],
  right: number[],
  least: number,
): [number, number][] {
  if (left.length * right.length > MOST_PAIRS) return [];
  const newWords = right.map((j) => ({ j, words: vocabulary(now[j]?.key) }));
  const pairs = left.flatMap((i) => {
    const own = [...vocabulary(old[i]?.key)];
    return newWords.flatMap(({ j, words }) => {
      const likeness = likenessOf(own, words);
      return likeness >= least ? [{ i, j, likeness }] : [];
    });
  });
  return pairs.sort((a, b) => b.likeness - a.likeness).map(({ i, j }) => [i, j]);
}

/** Finds where each passage inside a gap came from: moved as it was, reworded in place, or moved and reworded. */
export function pairPassages(old: Passage[], now: Passage[], gaps: Gap[]): Pairing {
  const pairing: Pairing = { origin: new Map(), moved: new Set() };
  const taken = new Set<number>();
  const pair = (i: number, j: number, moved: boolean): void => {
    if (taken.has(i) || pairing.origin.has(j)) return;
    taken.add(i);
    pairing.origin.set(j, i);
    if (moved) pairing.moved.add(j);
  };
  const freeOld = (gap: Gap): number[] => range(gap.old).filter((i) => !taken.has(i));
  const freeNew = (gap: Gap): number[] => range(gap.new).filter((j) => !pairing.origin.has(j));
  const movable = (i: number): boolean => vocabulary(old[i]?.key).size >= FEWEST_WORDS_MOVED;

  const byKey = new Map(
    gaps
      .flatMap(freeOld)
      .filter(movable)
      .map((i) => [old[i]?.key, i]),
  );
  for (const j of gaps.flatMap(freeNew)) {
    const i = byKey.get(now[j]?.key);
    if (i !== undefined) pair(i, j, true);
  }
  for (const gap of gaps) {
    // However much a tracked change rewrites a passage, rejecting it shows where the passage came from.
    const byEarlierKey = new Map(freeOld(gap).map((i) => [old[i]?.key, i]));
    const rewritten = freeNew(gap).flatMap((j): [number, number][] => {
      const i = now[j]?.earlierKey ? byEarlierKey.get(now[j]?.earlierKey) : undefined;
      return i === undefined ? [] : [[i, j]];
    });
    const inOrder: [number, number][] = [];
    for (const [i, j] of rewritten.concat(candidates(old, now, freeOld(gap), freeNew(gap), LIKENESS.inPlace))) {
      if (!inOrder.every(([a, b]) => (a - i) * (b - j) > 0)) continue;
      inOrder.push([i, j]);
      pair(i, j, false);
    }
  }
  for (const [i, j] of candidates(
    old,
    now,
    gaps.flatMap(freeOld).filter(movable),
    gaps.flatMap(freeNew),
    LIKENESS.moved,
  )) {
    pair(i, j, true);
  }
  // One line that takes the place of one other is a change to it, such as a new amount.
  for (const gap of gaps) {
    const [i, j] = [gap.old[0], gap.new[0]];
    if (gap.old[1] === i + 1 && gap.new[1] === j + 1) pair(i, j, false);
  }
  return pairing;
}
