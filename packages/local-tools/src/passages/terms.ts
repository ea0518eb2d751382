// Text as the terms that a ranked search compares: stems, as numbers, without the words that every sentence has.
import { foldAccents, LOOSE_ACCENTS, UNSPACED } from "@junior-sealed/documents/text";
import { stemmer } from "stemmer";

/** Negations, and words such as "all" and "each", stay: in a contract they carry the meaning. */
const COMMON = new Set(
  `a an the of to and or in on at by for with from as is are was were be been being it its this that these those such
   which what who whom whose how does do did has have had there their they them he she his her we our us you your i s
   shall will would should any if than then so into hereby herein hereof hereunder thereof thereto`.split(/\s+/),
);
const WORD = new RegExp(`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{N}${LOOSE_ACCENTS}])+|%`, "gu");
const LATIN_WORD = /[A-Za-z\d]+|%/g;
const BEYOND_LATIN = /[^\0-\xbf\u2000-\u2bff\ufeff]/;
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`);
const LOOSE_ACCENT = new RegExp(`[${LOOSE_ACCENTS}]`, "g");
/** British spellings as American ones, which the stemmer knows. */
const SPELLINGS: [RegExp, string][] = [
  [/^(sub)?licenc/, "$1licens"],
  [/(?<=.{3})our(?=$|s$|ed$|able$|ably$)/, "or"],
  [/(?<=.{4})is(?=e$|es$|ed$|ing$|ations?$)/, "iz"],
  [/^defenc/, "defens"],
];

/** The term of each word seen so far in one job, or 0 for a common word. It holds text, so it is not kept longer. */
export type StemCache = Map<string, number>;

/** Calls `visit` with each term of `text`, and where its word starts. */
export function forEachTerm(text: string, cache: StemCache, visit: (term: number, at: number) => void): void {
  for (const { 0: word, index } of text.matchAll(BEYOND_LATIN.test(text) ? WORD : LATIN_WORD)) {
    if (word.charCodeAt(0) >= 0x0e00 && IS_UNSPACED.test(word)) {
      // With no spaces to go by, each pair of characters is a term.
      for (let at = 0; at < Math.max(word.length - 1, 1); at++) visit(hashOf(word.slice(at, at + 2)), index + at);
      continue;
    }
    let term = cache.get(word);
    if (term === undefined) {
      term = termOf(word);
      cache.set(word, term);
    }
    if (term) visit(term, index);
  }
}

export function termsOf(text: string): number[] {
  const terms: number[] = [];
  forEachTerm(text, new Map(), (term) => terms.push(term));
  return terms;
}

function termOf(word: string): number {
  const plain = foldAccents(word.toLowerCase()).replace(LOOSE_ACCENT, "");
  if (COMMON.has(plain)) return 0;
  return hashOf(stemmer(SPELLINGS.reduce((spelled, [from, to]) => spelled.replace(from, to), plain)));
}

/** FNV-1a. Two stems that share a number would only be ranked as one word. */
function hashOf(stem: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < stem.length; index++) hash = Math.imul(hash ^ stem.charCodeAt(index), 0x01000193);
  return hash >>> 0 || 1;
}
