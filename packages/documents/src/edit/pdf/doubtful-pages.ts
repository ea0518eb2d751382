// The text that a PDF stores need not be what its page shows. It may be clipped away, in a layer that is switched off,
// left under a scan that was painted over, or spelt wrongly by its font. Such a page is read again from its pixels.

import { type Pdf, savePdf, withPdf } from "../../containers/pdfium.ts";
import { packPicture, writePicturePdf } from "../../containers/write-pdf.ts";
import { damaged } from "../../errors.ts";
import { readDrawing } from "../../formats/pdf/drawing.ts";
import { groupBy, type Rect } from "../../formats/pdf/geometry.ts";
import { drawPage, loadPage, type PdfPage, type Pixels, scaleWithin, wholePage } from "../../formats/pdf/page.ts";
import { switchesLayerOff } from "../../formats/pdf/survey.ts";
import type { ReadOptions } from "../../formats/reader.ts";
import { foldAccents } from "../../text/look-alikes.ts";
import { type PlacedToken, readTokens, textOf } from "./read-tokens.ts";

const DOTS_PER_INCH = 200;
const MAX_PIXELS = 16_000_000;
/** Shades closer than this, out of 255, are no ink. */
const FAINT = 32;
/** A shorter replacement stands for a ligature or a hyphen. */
const WORDS = /[\p{L}\p{N}].*[\p{L}\p{N}].*[\p{L}\p{N}].*[\p{L}\p{N}]/su;
/** The letters that fonts join into one glyph, and then often name wrongly. */
const LIGATURE = /ff[il]|tti|f[fijlt]|t[fit]/gi;
/** With fewer letters beside its ligatures, a word is too like other words. */
const MIN_OTHER_LETTERS = 4;

export interface DrawnPage {
  size: [width: number, height: number];
  pixels: Pixels;
  scale: number;
}

/** Lends `use` a page and its picture, as the copy will have it. */
export function withDrawnPage<T>(
  pdf: Pdf,
  number: number,
  name: string,
  use: (drawn: DrawnPage, page: PdfPage) => T,
): T {
  const page = loadPage(pdf, number);
  if (!page) throw damaged(name, `its page ${number} is broken`);
  const scale = scaleWithin(wholePage(page), DOTS_PER_INCH / 72, MAX_PIXELS);
  const result = use({ size: [page.width, page.height], pixels: drawPage(page, { scale }), scale }, page);
  pdf.api.FPDF_ClosePage(page.handle);
  return result;
}

/** The pixels of a rectangle, as a view of each of its rows. */
export function rowsOf({ width, height, data }: Pixels, { left, top, right, bottom }: Rect, scale: number): Buffer[] {
  const [from, to] = [Math.max(Math.floor(left * scale), 0), Math.min(Math.ceil(right * scale), width)];
  const rows: Buffer[] = [];
  for (let y = Math.max(Math.floor(top * scale), 0); y < Math.min(bottom * scale, height) && from < to; y++) {
    rows.push(data.subarray(4 * (y * width + from), 4 * (y * width + to)));
  }
  return rows;
}

/** Whether these pixels are all of one shade, to the eye. */
export function isBlank(rows: Buffer[]): boolean {
  const [first] = rows;
  return rows.every((row) => row.every((value, at) => Math.abs(value - (first?.[at % 4] ?? 0)) < FAINT));
}

/** What OCR reads on each page whose stored text cannot be trusted. `tokens` are those that pass for visible. */
export async function readDoubtfulPages(
  pdf: Pdf,
  tokens: PlacedToken[],
  texts: string[],
  options: ReadOptions,
): Promise<Map<number, PlacedToken[]>> {
  const hasLayerOff = switchesLayerOff(savePdf(pdf));
  const misspellings = texts.flatMap(misspellingsOf);
  const stored = groupBy(
    tokens.filter(({ isRecognised }) => !isRecognised),
    ({ page }) => page,
  );
  const doubtful = [...stored].flatMap(([number, own]) =>
    withDrawnPage(pdf, number, options.name, ({ size, pixels, scale }, page) => {
      const { text } = textOf(own, true);
      const isDoubtful =
        hasLayerOff ||
        misspellings.some((pattern) => pattern.test(foldAccents(text))) ||
        hasReplacedText(page) ||
        own.some((token) => /[\p{L}\p{N}]/u.test(token.text) && isBlank(rowsOf(pixels, middleOf(token), scale)));
      return isDoubtful ? { number, size, picture: packPicture(pixels.width, pixels.height, pixels.data) } : [];
    }),
  );
  if (doubtful.length === 0) return new Map();
  const read = await withPdf(writePicturePdf(doubtful), options.name, (copy) => readTokens(copy, options, "thorough"));
  const byPage = groupBy(read.tokens, ({ page }) => page);
  return new Map(
    doubtful.map(({ number }, index) => [
      number,
      (byPage.get(index + 1) ?? []).map((token) => ({ ...token, page: number })),
    ]),
  );
}

/** Its edges may touch the ink of a neighbour, or the rim of a box that covers it. */
function middleOf({ left, top, right, bottom }: Rect): Rect {
  const [across, down] = [0.1 * (right - left), 0.25 * (bottom - top)];
  return { left: left + across, top: top + down, right: right - across, bottom: bottom - down };
}

/** Each word of the text with a ligature lost or named wrongly, as in `Mar5n` and `P zer`. */
function misspellingsOf(text: string): RegExp[] {
  const words = foldAccents(text).match(/\p{L}{4,}/gu) ?? [];
  return words.flatMap((word) => {
    if (word.search(LIGATURE) < 0 || word.replace(LIGATURE, "").length < MIN_OTHER_LETTERS) return [];
    const pattern = word.replace(LIGATURE, (letters) => `(?:${letters}|.{0,${letters.length - 1}})`);
    return new RegExp(`(?<!\\p{L})(?!.?${word})${pattern}(?!\\p{L})`, "iu");
  });
}

/** Whether the page tells a program to read other words than those that it draws. */
function hasReplacedText(page: PdfPage): boolean {
  const { api, engine } = page;
  return [...readDrawing(page).texts.keys()].some((object) =>
    Array.from({ length: api.FPDFPageObj_CountMarks(object) }, (_, index) => {
      const mark = api.FPDFPageObj_GetMark(object, index);
      const bytes = engine.fetch((buffer, length) =>
        api.FPDFPageObjMark_GetParamBlobValue(mark, engine.key("ActualText"), buffer, length, engine.out)
          ? engine.integer(0)
          : 0,
      );
      return bytes[0] === 0xfe && bytes.length % 2 === 0
        ? Buffer.from(bytes).swap16().toString("utf16le")
        : bytes.toString("latin1");
    }).some((words) => WORDS.test(words)),
  );
}
