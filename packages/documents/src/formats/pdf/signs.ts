// The characters of a page in the order of reading, each with its place. The page view, highlights and redaction use
// them to get from words to the spot where those are printed.
import type { Box, Mark, Page } from "../../model/document.ts";
import { paragraphsIn } from "../../model/query.ts";
import { apply, groupBy, holdsCentre, invert, moveRect, quarterTurns, type Rect, union } from "./geometry.ts";
import type { Glyph } from "./glyphs.ts";
import type { Recognition } from "./ocr.ts";
import type { PageContent } from "./page-content.ts";
import { hasRightToLeft, inPrintedOrder, inReadingOrder } from "./right-to-left.ts";

/** A character, or a whole word that OCR found. Its rectangle is in displayed points. */
export interface Sign extends Rect {
  text: string;
  /** The white space before it: none, a space or a line end. */
  before: "" | " " | "\n";
  /** Where its baseline starts and ends. */
  baseline: Box;
  size: number;
  /** Its place in the order of drawing. */
  order: number;
  mark?: Mark | undefined;
  /** It is part of a running line or a line number. */
  isLayout?: boolean;
  isRecognised?: boolean;
}

/** `content` must still have its glyphs, and `page` is its layout. Signs that the layout left out come last. */
export function signsOf(content: PageContent, page: Page): Sign[] {
  const recognitions = [content.recognition, ...content.pictures.map(({ recognition }) => recognition)];
  const drawn = [
    ...inPrintedOrder(content.glyphs).map(signOf),
    ...recognitions.flatMap((recognition) => (recognition ? recognisedSigns(recognition, content) : [])),
  ];
  const left = new Set(drawn);
  const bands = groupBy(drawn, ({ top, bottom }) => Math.floor((top + bottom) / 2));
  for (const [order, sign] of drawn.entries()) sign.order = order;
  const signs: Sign[] = [];
  for (const { runs } of paragraphsIn(page.blocks)) {
    for (const { source, role, marks, text } of runs) {
      if (!source || !("box" in source)) continue;
      const [x1, top, x2, bottom] = source.box;
      const own: Sign[] = [];
      for (let band = Math.floor(Math.max(top, -1e4)); band <= Math.min(bottom, 3e4); band++) {
        for (const sign of bands.get(band) ?? []) {
          const isInside = holdsCentre({ left: x1 - 0.1, top, right: x2 + 0.1, bottom }, sign);
          const isAlike = (sign.mark?.kind === "hidden") === (marks?.[0]?.kind === "hidden");
          // The box of a slanted watermark takes in words that belong to other runs, but those were read before it.
          if (isInside && isAlike && left.delete(sign)) own.push(Object.assign(sign, { isLayout: role === "layout" }));
        }
      }
      own.sort((a, b) => a.order - b.order);
      signs.push(...(hasRightToLeft(text) && !own[0]?.isRecognised ? turnedForReading(own) : own));
    }
  }
  const all = [...signs, ...left];
  for (const [index, sign] of all.entries()) {
    const before = all[index - 1];
    const follows = before && sign.order === before.order + 1 && !hasRightToLeft(sign.text + before.text);
    const seen = before ? spaceBetween(before, sign) : "\n";
    // PDFium knows best whether neighbours have a space between them, but tells of no line end after a hyphen.
    if (!follows || sign.before === "\n" || seen === "\n") sign.before = seen;
  }
  return all;
}

/** Signs with no white space between them, and all marked alike. */
export function wordsOf(signs: Sign[]): Sign[][] {
  const words: Sign[][] = [];
  for (const sign of signs) {
    const word = words.at(-1);
    // Chinese and Japanese have no spaces, so each character is a word.
    const continues = !sign.before && word?.[0]?.mark === sign.mark && !/[\u3000-\u9fff]/.test(sign.text);
    if (word && continues) word.push(sign);
    else words.push([sign]);
  }
  return words;
}

/** One rectangle for each stretch of signs that stand side by side. */
export function stretchesOf(signs: Sign[]): Rect[] {
  const stretches: Sign[][] = [];
  for (const sign of signs) {
    const last = stretches.at(-1)?.at(-1);
    if (last && sign.before !== "\n" && distance(last, sign) < 2 * sign.size) stretches.at(-1)?.push(sign);
    else stretches.push([sign]);
  }
  return stretches.map(union);
}

function distance(a: Rect, b: Rect): number {
  return Math.max(b.left - a.right, a.left - b.right, b.top - a.bottom, a.top - b.bottom);
}

function spaceBetween(before: Sign, sign: Sign): Sign["before"] {
  const [x1, y1, x2, y2] = before.baseline;
  const aside =
    ((x2 - x1) * (sign.baseline[1] - y1) - (y2 - y1) * (sign.baseline[0] - x1)) / Math.hypot(x2 - x1, y2 - y1);
  if (Math.abs(aside) > 0.6 * before.size) return "\n";
  return distance(before, sign) > 0.15 * sign.size || sign.isRecognised ? " " : "";
}

function signOf({ left, top, right, bottom, text, x, y, style, after, mark }: Glyph): Sign {
  const ends = [
    [right, y],
    [x, bottom],
    [left, y],
    [x, top],
  ] as const;
  const [endX, endY] = ends[style.turns ?? 0] ?? [right, y];
  const before = after === "nothing" ? "" : after === "line" ? "\n" : " ";
  return { left, top, right, bottom, text, before, baseline: [x, y, endX, endY], size: style.size, order: 0, mark };
}

function recognisedSigns({ words, turns }: Recognition, { size: [width, height] }: PageContent): Sign[] {
  const toDisplay = invert(quarterTurns(turns, width, height));
  return words.map((word) => ({
    ...moveRect(toDisplay, word),
    text: word.text,
    before: word.startsLine ? "\n" : " ",
    baseline: [...apply(toDisplay, word.left, word.y), ...apply(toDisplay, word.right, word.y)],
    size: word.size,
    order: 0,
    isRecognised: true,
  }));
}

function turnedForReading(signs: Sign[]): Sign[] {
  const owners = signs.flatMap((sign) =>
    Array<Sign | undefined>(sign.before ? 1 : 0)
      .fill(undefined)
      .concat(sign),
  );
  const printed = owners.map((sign) => sign?.text[0] ?? " ").join("");
  return inReadingOrder(printed).flatMap(({ at }) => {
    const sign = owners[at];
    return sign ? [Object.assign(sign, { text: [...sign.text].reverse().join("") })] : [];
  });
}
