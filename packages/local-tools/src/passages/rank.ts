// Okapi BM25 over passages, with phrases as terms of their own and extra weight for a clause's heading.
import { AFTER, END, FIELDS, FIRST, HEADING_AFTER, HEADING_FIRST, type PassageIndex, START } from "./passage-index.ts";
import type { Query } from "./query.ts";

const SATURATION = 1.2;
const LENGTH_EFFECT = 0.3;
/** A word in the heading counts as this many more in the text. */
const HEADING_BONUS = 2;
/** How many other terms may stand between two words of a phrase. */
const SLACK = 2;

export interface Ranked {
  path: string;
  start: number;
  end: number;
  score: number;
}

/** Takes the files one at a time and keeps only their counts, since a phrase's weight is known only after the last. */
export class Ranking {
  readonly #phrases: Query["phrases"];
  readonly #passagesWith: Uint32Array;
  /** For each passage with a match: its start, end, length and number of phrases, then each phrase and its count. */
  readonly #files: { path: string; counts: Uint32Array }[] = [];
  #passages = 0;
  #terms = 0;

  constructor({ phrases }: Query) {
    this.#phrases = phrases;
    this.#passagesWith = new Uint32Array(phrases.length);
  }

  add(path: string, { terms, sequence, passages }: PassageIndex): void {
    const local = this.#phrases.map((phrase) => phrase.terms.map((term) => positionOf(terms, term)));
    // For each of the file's terms, the first phrase that it opens; and for each phrase, the next with that opening.
    const opens = new Int32Array(terms.length).fill(-1);
    const next = local.map((steps, phrase) => {
      if (steps.includes(-1)) return -1;
      const earlier = opens[steps[0] as number] as number;
      opens[steps[0] as number] = phrase;
      return earlier;
    });
    const tally = new Uint32Array(local.length);
    const seen: number[] = [];
    const count = (first: number, after: number, worth: number): void => {
      for (let at = first; at < after; at++) {
        for (let phrase = opens[sequence[at] as number] as number; phrase >= 0; phrase = next[phrase] as number) {
          if (!goesOn(sequence, at, after, local[phrase] as number[])) continue;
          if (tally[phrase] === 0) seen.push(phrase);
          tally[phrase] = (tally[phrase] as number) + worth;
        }
      }
    };
    const counts: number[] = [];
    for (let base = 0; base < passages.length; base += FIELDS) {
      const field = (name: number): number => passages[base + name] as number;
      count(field(FIRST), field(AFTER), 1);
      if (seen.length === 0) continue;
      count(field(HEADING_FIRST), field(HEADING_AFTER), HEADING_BONUS);
      counts.push(field(START), field(END), field(AFTER) - field(FIRST), seen.length);
      for (const phrase of seen) {
        counts.push(phrase, tally[phrase] as number);
        tally[phrase] = 0;
        this.#passagesWith[phrase] = (this.#passagesWith[phrase] as number) + 1;
      }
      seen.length = 0;
    }
    this.#passages += passages.length / FIELDS;
    this.#terms += sequence.length;
    this.#files.push({ path, counts: Uint32Array.from(counts) });
  }

  /** Best first, with at most `perFile` from any one file. */
  best(limit: number, perFile: number): Ranked[] {
    const weights = this.#phrases.map(({ weight }, phrase) => {
      const having = this.#passagesWith[phrase] as number;
      return weight * Math.log(1 + (this.#passages - having + 0.5) / (having + 0.5));
    });
    const usualLength = this.#terms / this.#passages;
    const byScore = (a: Ranked, b: Ranked): number =>
      b.score - a.score || (a.path < b.path ? -1 : a.path > b.path ? 1 : a.start - b.start);
    let best: Ranked[] = [];
    let lowest = 0;
    for (const { path, counts } of this.#files) {
      const own: Ranked[] = [];
      for (let at = 0; at < counts.length; ) {
        const base = at;
        const damping = SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * (counts[base + 2] as number)) / usualLength);
        let score = 0;
        for (at += 4; at < base + 4 + 2 * (counts[base + 3] as number); at += 2) {
          const times = counts[at + 1] as number;
          score += ((weights[counts[at] as number] as number) * times) / (times + damping);
        }
        if (score >= lowest) own.push({ path, start: counts[base] as number, end: counts[base + 1] as number, score });
      }
      best.push(...own.sort(byScore).slice(0, Math.min(perFile, limit)));
      if (best.length < 2 * limit) continue;
      best = best.sort(byScore).slice(0, limit);
      lowest = best.at(-1)?.score ?? 0;
    }
    return best.sort(byScore).slice(0, limit);
  }
}

/** Whether the rest of a phrase follows its first word, which is at `start`. */
function goesOn(sequence: PassageIndex["sequence"], start: number, after: number, steps: number[]): boolean {
  let at = start;
  for (let step = 1; step < steps.length; step++) {
    const last = Math.min(at + 1 + SLACK, after - 1);
    do at++;
    while (at <= last && sequence[at] !== steps[step]);
    if (at > last) return false;
  }
  return true;
}

function positionOf(sorted: Uint32Array, term: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as number) < term) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === term ? low : -1;
}
