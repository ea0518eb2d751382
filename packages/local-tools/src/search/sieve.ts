// A sieve tells, without a document's text, that a pattern cannot match it. It is a Bloom filter of every run of four
// ASCII letters and digits in any version of the text, with case, accents and all other characters ignored. It may let a
// document through in vain, but never holds one back that matches.
import type { PrintedDocument } from "@junior-sealed/documents";
import { foldAccents, wordingsOf } from "@junior-sealed/documents/text";

const RUN = 4;
const LEAST_BYTES = 64;

/** The runs that a document must have for a pattern to match: all those of at least one alternative. */
export type Needs = number[][];

export function buildSieve(document: PrintedDocument): Uint8Array {
  // A search must see these documents anyway, to go on into their files or to say what it could not read.
  if (document.files || document.gaps) return new Uint8Array();
  // One or two bits a character leave most bits clear, since contracts repeat themselves.
  const sieve = new Uint8Array(2 ** Math.ceil(Math.log2(Math.max(LEAST_BYTES, document.text.length / 8))));
  const mask = sieve.length * 8 - 1;
  for (const { text } of wordingsOf(document, { withoutAccents: true })) {
    forEachRun(text, (hash) => {
      const bit = hash & mask;
      sieve[bit >>> 3] = (sieve[bit >>> 3] ?? 0) | (1 << (bit & 7));
    });
  }
  return sieve;
}

/** An empty sieve lets everything through. */
export function passes(sieve: Uint8Array, needs: Needs): boolean {
  if (sieve.length === 0) return true;
  const mask = sieve.length * 8 - 1;
  const has = (hash: number): boolean => ((sieve[(hash & mask) >>> 3] ?? 0) & (1 << (hash & 7))) !== 0;
  return needs.some((hashes) => hashes.every(has));
}

/** What a valid regular expression needs, or undefined where its plain letters tell nothing. */
export function needsOf(source: string): Needs | undefined {
  // An escape such as \x41 or \p{L} goes on in characters that look plain and are not.
  if (/\\[^\WbBdDsSwWnt]/.test(source)) return undefined;
  // A full stop stands for anything of unknown text: an escape, a class, a group, or what may be absent or repeated.
  let plain = foldAccents(source).replace(/\\.|\[(?:\[:\w+:\]|\\.|[^\]\\])*\]/gs, ".");
  while (/\([^()]*\)/.test(plain)) plain = plain.replace(/\([^()]*\)/g, ".");
  plain = plain.replace(/[^|]?(?:[*+?]|\{[\d,]*\})/g, ".");

  const needs = plain.split("|").map((alternative) => {
    const hashes: number[] = [];
    for (const words of alternative.split(/[^A-Za-z\d ]/)) forEachRun(words, (hash) => hashes.push(hash));
    return hashes;
  });
  return needs.every((hashes) => hashes.length > 0) ? needs : undefined;
}

function forEachRun(text: string, visit: (hash: number) => void): void {
  let run = 0;
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const lower = code | 0x20;
    if (!((lower >= 0x61 && lower <= 0x7a) || (code >= 0x30 && code <= 0x39))) continue;
    run = (run << 8) | lower;
    if (++length < RUN) continue;
    const mixed = Math.imul(run, 0x9e3779b1);
    visit(mixed ^ (mixed >>> 15));
  }
}
