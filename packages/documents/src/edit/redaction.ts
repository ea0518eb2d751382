// What redacting a Word file and redacting a PDF have in common.
import { refusal } from "../errors.ts";
import { compilePattern } from "../text/match.ts";

/** Always this long, so that it does not tell the length of the words. */
export const BLACK_BOX = "███";
/** How many characters on each side of a redacted place are shown with it. */
export const CONTEXT = 40;

export function checkTextsToRedact(texts: string[], name: string): void {
  if (texts.length === 0 || texts.some((text) => !/[\p{L}\p{N}]/u.test(text))) {
    throw refusal(`Each text to redact from ${name} needs a letter or a digit.`);
  }
}

/** The search's own pattern, or the same characters spaced otherwise, as letter-spacing and OCR leave them. */
export function patternFor(words: string): RegExp {
  // In capitals, ß is written SS.
  const spellings = new Set([words, words.replace(/[ßẞ]/g, "ss"), words.replace(/ss/gi, "ß")]);
  return new RegExp(Array.from(spellings, sourceFor).join("|"), "gi");
}

function sourceFor(words: string): string {
  const compile = (text: string): string => compilePattern(text, { literal: true, ignoreCase: true }).expression.source;
  const plain = words.replace(/\s+/g, " ").trim();
  const spaced = Array.from(plain.normalize().replace(/[ \p{M}\p{Cf}]/gu, ""), compile).join("[\\s\\u0300-\\u036f]*");
  return `${compile(plain)}|(?<![a-z\\d])${spaced}(?![a-z\\d])`;
}
