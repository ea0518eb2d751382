// A question as weighted phrases: its own words, and the words that contracts use for the kind of clause it asks about.
import { z } from "zod";
import { termsOf } from "./terms.ts";
import shipped from "./vocabulary.json" with { type: "json" };

/** `names` are what a lawyer calls a kind of clause, and `words` are what a contract says in one. */
export const vocabularySchema = z.array(
  z.object({ names: z.array(z.string().min(1)).min(1).max(200), words: z.array(z.string().min(1)).max(500) }),
);
export type Vocabulary = z.infer<typeof vocabularySchema>;

export interface Query {
  phrases: { terms: number[]; weight: number }[];
  /** The first name of each kind of clause that was recognised, the likeliest first. */
  kinds: string[];
}

const WEIGHTS = { word: 1, pair: 0.3, kind: 1, otherKind: 0.25, later: 0.6 };
const MOST_KINDS = 3;

interface Kind {
  name: string;
  names: number[][];
  words: number[][];
}

let shippedKinds: Kind[] | undefined;

function kindsOf(vocabulary: Vocabulary): Kind[] {
  const phrases = (texts: string[]): number[][] => texts.map(termsOf).filter((terms) => terms.length > 0);
  return vocabulary.map(({ names, words }) => ({ name: names[0] ?? "", names: phrases(names), words: phrases(words) }));
}

/** `own` is the user's vocabulary. A kind with the first name of a shipped one adds to it. */
export function parseQuery(question: string, own: Vocabulary = []): Query {
  const terms = termsOf(question);
  // The first sentence says what is wanted, and the rest explains.
  const opening = termsOf(/^.*?(?:[.?!:]\s|$)/s.exec(question)?.[0] ?? "").length;
  const phrases = new Map<string, Query["phrases"][number]>();
  const add = (phrase: number[], weight: number): void => {
    const known = phrases.get(phrase.join());
    // A word counts a little more each time that it is asked for.
    phrases.set(phrase.join(), {
      terms: phrase,
      weight: known ? Math.max(known.weight, weight) + Math.min(known.weight, weight) / 2 : weight,
    });
  };
  for (const [index, term] of terms.entries()) {
    const scale = index < opening ? 1 : WEIGHTS.later;
    add([term], WEIGHTS.word * scale);
    if (index > 0) add(terms.slice(index - 1, index + 1), WEIGHTS.pair * scale);
  }

  shippedKinds ??= kindsOf(shipped);
  const recognised = merged([...shippedKinds, ...kindsOf(own)])
    .map((kind) => ({ kind, strength: strengthOf(kind, terms, opening) }))
    .filter(({ strength }) => strength > 0)
    .sort((a, b) => b.strength - a.strength)
    .slice(0, MOST_KINDS);
  for (const { kind, strength } of recognised) {
    const weight = strength > 0.9 * (recognised[0]?.strength ?? 0) ? WEIGHTS.kind : WEIGHTS.otherKind;
    for (const phrase of kind.words) add(phrase, weight);
  }
  return { phrases: [...phrases.values()], kinds: recognised.map(({ kind }) => kind.name) };
}

function merged(kinds: Kind[]): Kind[] {
  const byName = new Map<string, Kind>();
  for (const kind of kinds) {
    const { name = kind.name, names = [], words = [] } = byName.get(kind.name.toLowerCase()) ?? {};
    byName.set(name.toLowerCase(), { name, names: [...names, ...kind.names], words: [...words, ...kind.words] });
  }
  return [...byName.values()];
}

/** Zero unless the question has every word of one of the kind's names. A longer name, and one said early, count more. */
function strengthOf({ names }: Kind, terms: number[], opening: number): number {
  const covered = new Set<number>();
  let best = 0;
  for (const name of names) {
    const places = name.map((term) => terms.indexOf(term));
    const isNear = Math.max(...places) - Math.min(...places) < name.length + 3;
    const isTogether = terms.some((_, at) => name.every((term, step) => terms[at + step] === term));
    if (places.includes(-1) || !(isNear || isTogether)) continue;
    for (const term of name) covered.add(term);
    best = Math.max(best, name.length * (Math.max(...places) < opening ? 3 : 1));
  }
  return best && best + covered.size / 4;
}
