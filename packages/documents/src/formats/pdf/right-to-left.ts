// A page holds Arabic and Hebrew as it is printed, from the left. Layout works on that, and each finished line is
// turned into the order in which it is read.
import type { Glyph } from "./glyphs.ts";

const RIGHT_TO_LEFT = /[\u05d0-\u05f4\u0621-\u064a\u066e-\u06d3\u06fa-\u08ff]/;
const COMBINING = /^\p{M}/u;
const ALEF = /[\u0622\u0623\u0625\u0627]/;
const LAM = "\u0644";
const OPPOSITES = "()[]{}";
/** Latin words and figures keep their direction, with the signs between them. */
const FORWARDS = /[$€£]?[A-Za-zÀ-ɏ][A-Za-zÀ-ɏ\d .,:/@&'’_-]*[A-Za-zÀ-ɏ\d]|[$€£]?\p{Nd}+(?:[.,:/٫٬-]\p{Nd}+)*%?/gu;
const BACKWARDS = /[\u0590-\u08ff](?:[^A-Za-zÀ-ɏ]*[\u0590-\u08ff])?/g;

export function hasRightToLeft(text: string): boolean {
  return RIGHT_TO_LEFT.test(text);
}

export function readsRightToLeft(text: string): boolean {
  if (!hasRightToLeft(text)) return false;
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2 * letters.filter(hasRightToLeft).length >= letters.length;
}

/** Undoes PDFium's own reordering, which reverses the letters of a ligature and does not know a line's direction. */
export function inPrintedOrder(glyphs: Glyph[]): Glyph[] {
  if (!glyphs.some(({ text }) => text.charCodeAt(0) >= 0x5d0 && hasRightToLeft(text))) return glyphs;
  const lines: Glyph[][] = [];
  let y = Number.NaN;
  for (const glyph of glyphs) {
    if (!COMBINING.test(glyph.text) && !(Math.abs(glyph.y - y) < 0.5 * glyph.style.size)) {
      lines.push([]);
      y = glyph.y;
    }
    if (!lines.at(-1)?.push(glyph)) lines.push([glyph]);
  }
  return lines.flatMap((line) => (line.some(({ text }) => hasRightToLeft(text)) ? fromTheLeft(line) : line));
}

function fromTheLeft(line: Glyph[]): Glyph[] {
  const signs: Glyph[] = [];
  for (const glyph of line.filter(({ text }) => !COMBINING.test(text))) {
    const last = signs.at(-1);
    const isLigature = last?.style === glyph.style && last.left === glyph.left && last.right === glyph.right;
    if (last && isLigature) last.text += glyph.text;
    else signs.push({ ...glyph, text: hasRightToLeft(glyph.text) ? [...glyph.text].reverse().join("") : glyph.text });
  }
  const centre = ({ left, right }: Glyph): number => (left + right) / 2;
  for (const sign of signs) if (sign.text[0] === LAM && ALEF.test(sign.text.slice(1))) sign.text = sign.text[1] + LAM;
  for (const vowel of line.filter(({ text }) => COMBINING.test(text))) {
    const distance = (sign: Glyph): number => Math.abs(centre(sign) - centre(vowel));
    const base = signs.reduce((best, sign) => (distance(sign) < distance(best) ? sign : best), signs[0] ?? vowel);
    base.text = vowel.text + base.text;
  }
  signs.sort((a, b) => centre(a) - centre(b));
  for (const [index, sign] of signs.entries()) {
    sign.after = sign.left - (signs[index - 1]?.right ?? -Infinity) > 0.13 * sign.style.size ? "space" : "nothing";
  }
  return signs;
}

/** The characters of a printed line in the order of reading, each with its place in `text`. */
export function inReadingOrder(text: string): { character: string; at: number }[] {
  const order = text.split("").map((character, at) => ({ character, at }));
  const reverse = (start: number, length: number): void => {
    order.splice(start, length, ...order.slice(start, start + length).reverse());
  };
  const stretches = readsRightToLeft(text) ? [{ index: 0, 0: text }] : [...text.matchAll(BACKWARDS)];
  for (const { index, 0: stretch } of stretches) {
    for (const kept of stretch.matchAll(FORWARDS)) reverse(index + kept.index, kept[0].length);
    reverse(index, stretch.length);
  }
  // A file may name a bracket by its shape or by its meaning, so only the side that its words are on can tell.
  for (const [index, entry] of order.entries()) {
    const kind = OPPOSITES.indexOf(entry.character);
    if (kind < 0) continue;
    const [isAfterWord, isBeforeWord] = [-1, 1].map((step) =>
      /[\p{L}\p{M}\d%]/u.test(order[index + step]?.character ?? ""),
    );
    if (isAfterWord !== isBeforeWord) entry.character = OPPOSITES.charAt((kind & ~1) + Number(isAfterWord));
  }
  return order;
}
