import { refusal } from "../../errors.ts";

const MAX_PAIRS = 40_000;
/** Makes a rewritten paragraph a change of its words, though it keeps none, and not a removal and an addition. */
const PAIRING_BONUS = 0.01;

/** An old line and the new line that it becomes, by index. One is missing when a line goes or comes. */
export interface Pair {
  old: number | undefined;
  now: number | undefined;
}

/** Pairs lines so that the most words stay where they are. */
export function alignLines(old: string[], now: string[], canPair: (old: number, now: number) => boolean): Pair[] {
  if (old.length * now.length > MAX_PAIRS)
    throw refusal("It rewrites too many paragraphs at once. Split it into smaller edits.");
  const words = (text: string): string[] => text.match(/[\p{L}\p{N}]+|\S/gu) ?? [];
  const [oldWords, nowWords] = [old.map(words), now.map(words)];
  const width = now.length + 1;
  const best = new Float64Array((old.length + 1) * width);
  const score = (i: number, j: number): number => best[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      const paired = canPair(i, j) ? score(i + 1, j + 1) + likeness(oldWords[i] ?? [], nowWords[j] ?? []) : 0;
      best[i * width + j] = Math.max(paired, score(i + 1, j), score(i, j + 1));
    }
  }
  const pairs: Pair[] = [];
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    const isPair =
      i < old.length &&
      j < now.length &&
      canPair(i, j) &&
      score(i, j) === score(i + 1, j + 1) + likeness(oldWords[i] ?? [], nowWords[j] ?? []);
    if (isPair) pairs.push({ old: i++, now: j++ });
    else if (i < old.length && score(i, j) === score(i + 1, j)) pairs.push({ old: i++, now: undefined });
    else pairs.push({ old: undefined, now: j++ });
  }
  return pairs;
}

/** The words kept, counting for less the more else changes. */
function likeness(old: string[], now: string[]): number {
  const unused = new Map<string, number>();
  for (const word of old) unused.set(word, (unused.get(word) ?? 0) + 1);
  let kept = 0;
  for (const word of now) {
    const count = unused.get(word) ?? 0;
    if (count > 0) kept++;
    unused.set(word, count - 1);
  }
  return PAIRING_BONUS + (2 * kept * kept) / (old.length + now.length || 1);
}
