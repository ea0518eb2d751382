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
export interface Token extends Rect {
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

/** `content` must still have its glyphs, and `page` is its layout. Tokens that the layout left out come last. */
export function tokensOfPage(content: PageContent, page: Page): Token[] {
  const recognitions = [content.recognition, ...content.pictures.map(({ recognition }) => recognition)];
  const drawn = [
    ...inPrintedOrder(content.glyphs).map(tokenOf),
    ...recognitions.flatMap((recognition) => (recognition ? recognisedTokens(recognition, content) : [])),
  ];
  const left = new Set(drawn);
  const bands = groupBy(drawn, ({ top, bottom }) => Math.floor((top + bottom) / 2));
  for (const [order, token] of drawn.entries()) token.order = order;
  const tokens: Token[] = [];
  for (const { runs } of paragraphsIn(page.blocks)) {
    for (const { source, role, marks, text } of runs) {
      if (!source || !("box" in source)) continue;
      const [x1, top, x2, bottom] = source.box;
      const own: Token[] = [];
      for (let band = Math.floor(Math.max(top, -1e4)); band <= Math.min(bottom, 3e4); band++) {
        for (const token of bands.get(band) ?? []) {
          const isInside = holdsCentre({ left: x1 - 0.1, top, right: x2 + 0.1, bottom }, token);
          const isAlike = (token.mark?.kind === "hidden") === (marks?.[0]?.kind === "hidden");
          // The box of a slanted watermark takes in words that belong to other runs, but those were read before it.
          if (isInside && isAlike && left.delete(token))
            own.push(Object.assign(token, { isLayout: role === "layout" }));
        }
      }
      own.sort((a, b) => a.order - b.order);
      tokens.push(...(hasRightToLeft(text) && !own[0]?.isRecognised ? turnedForReading(own) : own));
    }
  }
  const all = [...tokens, ...left];
  for (const [index, token] of all.entries()) {
    const before = all[index - 1];
    const follows = before && token.order === before.order + 1 && !hasRightToLeft(token.text + before.text);
    const seen = before ? spaceBetween(before, token) : "\n";
    // PDFium knows best whether neighbours have a space between them, but tells of no line end after a hyphen.
    if (!follows || token.before === "\n" || seen === "\n") token.before = seen;
  }
  return all;
}

/** Tokens with no white space between them, and all marked alike. */
export function groupIntoWords(tokens: Token[]): Token[][] {
  const words: Token[][] = [];
  for (const token of tokens) {
    const word = words.at(-1);
    // Chinese and Japanese have no spaces, so each character is a word.
    const continues = !token.before && word?.[0]?.mark === token.mark && !/[\u3000-\u9fff]/.test(token.text);
    if (word && continues) word.push(token);
    else words.push([token]);
  }
  return words;
}

/** One rectangle for each stretch of tokens that stand side by side. */
export function stretchesOf(tokens: Token[]): Rect[] {
  const stretches: Token[][] = [];
  for (const token of tokens) {
    const last = stretches.at(-1)?.at(-1);
    if (last && token.before !== "\n" && distance(last, token) < 2 * token.size) stretches.at(-1)?.push(token);
    else stretches.push([token]);
  }
  return stretches.map(union);
}

function distance(a: Rect, b: Rect): number {
  return Math.max(b.left - a.right, a.left - b.right, b.top - a.bottom, a.top - b.bottom);
}

function spaceBetween(before: Token, token: Token): Token["before"] {
  const [x1, y1, x2, y2] = before.baseline;
  const aside =
    ((x2 - x1) * (token.baseline[1] - y1) - (y2 - y1) * (token.baseline[0] - x1)) / Math.hypot(x2 - x1, y2 - y1);
  if (Math.abs(aside) > 0.6 * before.size) return "\n";
  return distance(before, token) > 0.15 * token.size || token.isRecognised ? " " : "";
}

function tokenOf({ left, top, right, bottom, text, x, y, style, after, mark }: Glyph): Token {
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

function recognisedTokens({ words, turns }: Recognition, { size: [width, height] }: PageContent): Token[] {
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

function turnedForReading(tokens: Token[]): Token[] {
  const owners = tokens.flatMap((token) =>
    Array<Token | undefined>(token.before ? 1 : 0)
      .fill(undefined)
      .concat(token),
  );
  const printed = owners.map((token) => token?.text[0] ?? " ").join("");
  return inReadingOrder(printed).flatMap(({ at }) => {
    const token = owners[at];
    return token ? [Object.assign(token, { text: [...token.text].reverse().join("") })] : [];
  });
}
