// What to look for, as hashes of letters. A rolling hash of the last few letters picks candidates, and a 64-bit hash of
// the whole pattern confirms them. Word breaks are left out, so a passage is found though a line end splits a word or
// a length byte sticks to it.
import { FULL_STOP, gapOf, lettersOf } from "./letters.ts";
import { PairTable } from "./pair-table.ts";

export const PASSAGE_WORDS = 12;
/** A longer pattern is cut to its end. */
export const LONGEST_PATTERN = 255;

export type PatternKind = "passage" | "file_name";
export type OnMatch = (kind: PatternKind, document: number, end: number) => void;

/** What must agree besides the letters. The likelier a pattern is to arise by chance, the more. */
const [LETTERS_ONLY, WORD_BREAKS, NAME, SHORT_NAME] = [0, 1, 2, 3];

/** Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, so each character counts as a word. */
const UNSPACED = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]/;
const isUnspaced = (cell: number): boolean => (cell & 0xffff) >= 0xe00 && UNSPACED.test(String.fromCharCode(cell));

/** A pattern is filed under the hash of its last 32, 11 or 4 letters. Each shift drops a letter after that many. */
const [LONG, MEDIUM, SHORT] = [1, 3, 8];
/** Small enough to stay in the processor's cache, since every letter is looked up in it. */
const ENDINGS_BITS = 21;
const ANCHORS_BITS = 25;

const mixed = (cell: number): number => Math.imul(cell & 0xffff, 0x9e3779b1);
const bitOf = (hash: number, bits: number): number => Math.imul(hash, 0x85ebca6b) >>> (32 - bits);
const isSet = (filter: Int32Array, bit: number): boolean => ((filter[bit >>> 5] as number) & (1 << bit)) !== 0;

function set(filter: Int32Array, bit: number): void {
  filter[bit >>> 5] = (filter[bit >>> 5] as number) | (1 << bit);
}

function hashOfEnd(letters: Int32Array, shift: number): number {
  let hash = 0;
  for (let index = letters.length - Math.ceil(32 / shift); index < letters.length; index++) {
    hash = ((hash << shift) + mixed(letters[index] as number)) | 0;
  }
  return hash;
}

/** Such as a row of zeros, whose letters alone would be found in any hex dump. */
function isMatchedByChance(letters: Int32Array): boolean {
  let [seen, kinds] = [0, 0];
  for (const cell of letters) {
    if ((cell & 0xffff) > 0x7f) return false;
    if (!(seen & (1 << cell))) kinds++;
    seen |= 1 << cell;
  }
  return letters.length < 24 || kinds < 8;
}

export class PatternIndex {
  /** A bit for the last 11 letters of each pattern, or 4 if it has fewer, and one for each hash in `shapes`. */
  readonly #endings = new Int32Array(2 ** (ENDINGS_BITS - 5));
  readonly #anchors = new Int32Array(2 ** (ANCHORS_BITS - 5));
  /** From the hash of a pattern's end to its length and strictness. */
  readonly #shapes = new PairTable();
  /** From a pattern's two hashes to its document's number, plus one. */
  readonly #documents = new PairTable();
  readonly #hashes = new Int32Array(2);
  #anyShort = false;

  /** Adds every run of 12 words. Returns how many there were, and how many of them no earlier text had. */
  addPassages(text: string, document: number): { all: number; added: number } {
    const letters = lettersOf(text);
    const starts: number[] = [];
    for (let index = 0; index < letters.length; index++) {
      const cell = letters[index] as number;
      if (gapOf(cell) || isUnspaced(cell) || isUnspaced(letters[index - 1] ?? 0)) starts.push(index);
    }
    starts.push(letters.length);
    let added = 0;
    for (let word = PASSAGE_WORDS; word < starts.length; word++) {
      const passage = letters.subarray(starts[word - PASSAGE_WORDS], starts[word]).subarray(-LONGEST_PATTERN);
      if (this.#add(passage, isMatchedByChance(passage) ? WORD_BREAKS : LETTERS_ONLY, document)) added++;
    }
    return { all: Math.max(0, starts.length - PASSAGE_WORDS), added };
  }

  /** False when the name is so short that any megabyte of ciphertext would hold it. */
  addName(name: string, document: number): boolean {
    const letters = lettersOf(name).subarray(-LONGEST_PATTERN);
    if (letters.length < (letters.some((cell) => gapOf(cell) === FULL_STOP) ? 4 : 8)) return false;
    this.#add(letters, letters.length < 12 ? SHORT_NAME : NAME, document);
    return true;
  }

  /** Reports each pattern that ends in `cells` from `from` up to `to`. Earlier cells are there to look back on. */
  search(cells: Int32Array, from: number, to: number, onMatch: OnMatch): void {
    const endings = this.#endings;
    const anchors = this.#anchors;
    const anyShort = this.#anyShort;
    let long = 0;
    let medium = 0;
    let short = 0;
    for (let index = Math.max(0, from - 32); index < to; index++) {
      const letter = mixed(cells[index] as number);
      long = ((long << LONG) + letter) | 0;
      medium = ((medium << MEDIUM) + letter) | 0;
      short = ((short << SHORT) + letter) | 0;
      const likely =
        isSet(endings, bitOf(medium, ENDINGS_BITS)) || (anyShort && isSet(endings, bitOf(short, ENDINGS_BITS)));
      if (!likely || index < from) continue;
      if (isSet(anchors, bitOf(long, ANCHORS_BITS))) this.#confirm(long, cells, index, onMatch);
      if (isSet(anchors, bitOf(medium, ANCHORS_BITS))) this.#confirm(medium, cells, index, onMatch);
      if (isSet(anchors, bitOf(short, ANCHORS_BITS))) this.#confirm(short, cells, index, onMatch);
    }
  }

  #confirm(anchor: number, cells: Int32Array, end: number, onMatch: OnMatch): void {
    this.#shapes.forEachSecond(anchor, (shape) => {
      const [length, strictness] = [shape >> 2, shape & 3];
      if (length > end + 1) return;
      const hashes = this.#hash(cells, end + 1 - length, end + 1, strictness);
      const document = this.#documents.get(hashes[0] as number, hashes[1] as number);
      if (document) onMatch(strictness >= NAME ? "file_name" : "passage", document - 1, end);
    });
  }

  #add(letters: Int32Array, strictness: number, document: number): boolean {
    const hashes = this.#hash(letters, 0, letters.length, strictness);
    if (!this.#documents.add(hashes[0] as number, hashes[1] as number, document + 1)) return false;
    const ending = hashOfEnd(letters, letters.length >= 11 ? MEDIUM : SHORT);
    const anchor = letters.length >= 32 ? hashOfEnd(letters, LONG) : ending;
    this.#anyShort ||= letters.length < 11;
    set(this.#endings, bitOf(ending, ENDINGS_BITS));
    set(this.#anchors, bitOf(anchor, ANCHORS_BITS));
    this.#shapes.add(anchor, (letters.length << 2) | strictness, 1);
    return true;
  }

  #hash(cells: Int32Array, start: number, end: number, strictness: number): Int32Array {
    const gapKinds = Math.min(strictness, 2);
    // A short name must start a word: "nda.docx" is not in "agenda.docx".
    let kindsHere = strictness === SHORT_NAME ? 1 : 0;
    let [first, second] = [strictness + 1, end - start];
    for (let index = start; index < end; index++) {
      const cell = cells[index] as number;
      const value = (cell & 0xffff) | (Math.min(gapOf(cell), kindsHere) << 16);
      kindsHere = gapKinds;
      first = Math.imul(first ^ value, 0xcc9e2d51);
      first ^= first >>> 15;
      second = Math.imul(second + value, 0x1b873593);
      second ^= second >>> 13;
    }
    this.#hashes[0] = first;
    this.#hashes[1] = second;
    return this.#hashes;
  }
}
