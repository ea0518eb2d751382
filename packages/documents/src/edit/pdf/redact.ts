// Redaction builds a new file from nothing but a picture of each page and the words that are left on it. A PDF has too
// many places to keep text for any list of them to be trusted, so nothing of the old file is copied.

import { type Pdf, withPdf } from "../../containers/pdfium.ts";
import { type LayerWord, type PicturePage, packPicture, writePicturePdf } from "../../containers/write-pdf.ts";
import { damaged, refusal } from "../../errors.ts";
import { pictureKindOf } from "../../formats/detect.ts";
import { groupBy, holdsCentre, type Rect, toBox, touches, union } from "../../formats/pdf/geometry.ts";
import type { PageContent } from "../../formats/pdf/page-content.ts";
import { hasRightToLeft, inReadingOrder } from "../../formats/pdf/right-to-left.ts";
import { surveyPdf } from "../../formats/pdf/survey.ts";
import { groupIntoWords, stretchesOf, type Token } from "../../formats/pdf/tokens.ts";
import { pictureToPdf } from "../../formats/picture/picture-to-pdf.ts";
import type { ReadOptions } from "../../formats/reader.ts";
import type { Box } from "../../model/document.ts";
import { foldAccents } from "../../text/look-alikes.ts";
import { BLACK_BOX, CONTEXT, checkTextsToRedact, patternFor } from "../redaction.ts";
import { isBlank, readDoubtfulPages, rowsOf, withDrawnPage } from "./doubtful-pages.ts";
import { type Flattening, flatten } from "./flatten.ts";
import { type PlacedToken, readTokens, textOf, tokensIn } from "./read-tokens.ts";

/** How far ink may stray outside the box of a character, and of a word that OCR found, in ems. */
const MARGINS = { stored: 0.06, recognised: 0.15 };

export interface PdfRedactionPlace {
  /** Which of the texts it is, from 0. */
  text: number;
  page: number;
  /** The words around it, as they were. It is for the approval, and is as secret as the original. */
  excerpt: string;
  /** It could not be seen on the page, so it was removed and no box marks it. */
  hidden: boolean;
  boxes: { page: number; box: Box }[];
}

export interface PdfRedaction extends Flattening {
  /** Always a PDF, even when a picture was given. */
  bytes: Uint8Array;
  places: PdfRedactionPlace[];
  /** The texts that stand on no page, by their index. The copy has none of the other places where they may have stood. */
  notFound: number[];
  /** Pages that were read by OCR. OCR misses handwriting and poor print, so a person must look at these. */
  pagesToCheck: number[];
}

/** Blacks out every place where one of the texts stands, in any case. Rejects if its own copy still has one. */
export async function redactPdf(bytes: Uint8Array, texts: string[], options: ReadOptions): Promise<PdfRedaction> {
  checkTextsToRedact(texts, options.name);
  return copyPages(bytes, texts, options);
}

/** The same copy with nothing blacked out: what the pages show, and nothing else. */
export function preparePdf(bytes: Uint8Array, options: ReadOptions): Promise<PdfRedaction> {
  return copyPages(bytes, [], options);
}

async function copyPages(bytes: Uint8Array, texts: string[], options: ReadOptions): Promise<PdfRedaction> {
  const { name } = options;
  const original = pictureKindOf(bytes) ? await pictureToPdf(bytes, name) : bytes;
  if (surveyPdf(original, name).hasBrokenStream) throw damaged(name, "a part of it does not unpack");
  const { flat, removed, notes } = await withPdf(original, name, (pdf) => flatten(pdf, name));
  const { pages, places, pagesToCheck } = await withPdf(flat ?? original, name, async (pdf) => {
    const { tokens: read, contents } = await readTokens(pdf, options, "thorough");
    const visible = read.filter((token) => !isHidden(token));
    const reread = await readDoubtfulPages(pdf, visible, texts, options);
    const all = reread.size > 0 ? read.concat(...reread.values()).sort((a, b) => a.page - b.page) : read;
    const found = findAll(all, texts);
    const toPaint = groupBy(
      found.flatMap((place) => place.lines),
      ({ page }) => page,
    );
    const unseen = groupBy(read.filter(isHidden), ({ page }) => page);
    const kept = new Map([...groupBy(visible, ({ page }) => page), ...reread]);
    return {
      pages: contents.map(({ number }) => {
        const [covers = [], faint = [], tokens = []] = [toPaint.get(number), unseen.get(number), kept.get(number)];
        return copyPage(pdf, number, { covers, faint: stretchesOf(faint), tokens }, name);
      }),
      places: found.map(({ text, excerpt, tokens, lines }) => ({
        text,
        page: tokens[0]?.page ?? 0,
        excerpt,
        hidden: lines.length === 0,
        boxes: lines.map((line) => ({ page: line.page, box: toBox(line) })),
      })),
      pagesToCheck: contents
        .filter((content) => hasPictures(content) || reread.has(content.number))
        .map(({ number }) => number),
    };
  });
  const copy = writePicturePdf(pages);
  const painted = new Set(places.flatMap(({ boxes }) => boxes.map(({ page }) => page)));
  await checkRedacted(
    copy,
    texts,
    pagesToCheck.filter((page) => painted.has(page)),
    options,
  );
  const notFound = [...texts.keys()].filter((index) => !places.some(({ text }) => text === index));
  return { bytes: copy, places, notFound, removed, notes, pagesToCheck };
}

/** Rejects if a text stands in the copy's words, or can be read from the pixels of `pagesToScan`. */
export async function checkRedacted(
  copy: Uint8Array,
  texts: string[],
  pagesToScan: number[],
  options: ReadOptions,
): Promise<void> {
  const { tokens } = await withPdf(copy, options.name, (pdf) => readTokens(pdf, options, pagesToScan));
  const [left] = findAll(tokens, texts);
  if (!left) return;
  throw refusal(
    `Text ${left.text + 1} could still be read on page ${left.tokens[0]?.page} of the redacted copy of ${options.name}, so no copy was made. Redact that page in a PDF editor.`,
  );
}

function isHidden({ mark }: Token): boolean {
  return mark?.kind === "hidden";
}

function hasPictures({ needsOcr, hasArtwork }: PageContent): boolean {
  return needsOcr || hasArtwork;
}

interface Found {
  text: number;
  excerpt: string;
  tokens: PlacedToken[];
  /** What must be painted over. */
  lines: (Rect & { page: number })[];
}

/** Looks in every way of reading the pages, since a name may be cut by a footer, a struck word or a line end. */
function findAll(tokens: PlacedToken[], texts: string[]): Found[] {
  const wording = tokens.filter(({ isLayout }) => !isLayout);
  const readings = [
    tokens,
    wording,
    wording.filter(({ mark }) => !mark),
    wording.filter(({ isRecognised }) => isRecognised),
    wording.filter(({ isRecognised }) => !isRecognised),
    tokens.toSorted((a, b) => a.page - b.page || a.order - b.order),
  ].filter(
    (some, index) => index === 0 || some.some((token, at) => token !== tokens[at]) || some.length < tokens.length,
  );
  const found: Found[] = [];
  const seen = texts.map(() => new Set<Token>());
  for (const reading of readings.flatMap((some) => [textOf(some), textOf(some, true)])) {
    // One character at a time, so that offsets stay as they are.
    const folded = reading.text.replace(/[^\0-\x7f]/g, (character) => foldAccents(character)[0] ?? character);
    for (const [text, words] of texts.entries()) {
      for (const { index: start, 0: match } of folded.matchAll(patternFor(words))) {
        const own = tokensIn(reading, { start, end: start + match.length });
        const known = seen[text] as Set<Token>;
        if (own.every((token) => known.has(token))) continue;
        for (const token of own) known.add(token);
        const around = reading.text.slice(Math.max(start - CONTEXT, 0), start + match.length + CONTEXT);
        found.push({ text, excerpt: around.replace(/\s+/g, " ").trim(), tokens: own, lines: linesToPaint(own) });
      }
    }
  }
  return withoutDoubles(found).sort((a, b) => (a.tokens[0]?.page ?? 0) - (b.tokens[0]?.page ?? 0));
}

/** A scan's own text layer and our OCR find the same place twice. */
function withoutDoubles(found: Found[]): Found[] {
  const kept: Found[] = [];
  const byPage = new Map<number, Found[]>();
  for (const place of found) {
    const [line] = place.lines;
    const near = byPage.get(line?.page ?? 0) ?? [];
    const same = line && near.find(({ text, lines }) => text === place.text && holdsCentre(lines[0] as Rect, line));
    same?.tokens.push(...place.tokens);
    same?.lines.push(...place.lines);
    if (same) continue;
    kept.push(place);
    if (line) byPage.set(line.page, [...near, place]);
  }
  return kept;
}

function linesToPaint(tokens: PlacedToken[]): Found["lines"] {
  return [
    ...groupBy(
      tokens.filter((token) => !isHidden(token)),
      ({ page }) => page,
    ),
  ].flatMap(([page, own]) => {
    const margin = Math.max(
      ...own.map(({ size, isRecognised }) => size * MARGINS[isRecognised ? "recognised" : "stored"]),
    );
    return stretchesOf(own).map(({ left, top, right, bottom }) => {
      return { page, left: left - margin, top: top - margin, right: right + margin, bottom: bottom + margin };
    });
  });
}

interface PagePlan {
  /** What is painted black. */
  covers: Rect[];
  /** Where words stand that the eye cannot see. */
  faint: Rect[];
  /** All that can be seen, whether it stays or goes. */
  tokens: Token[];
}

function copyPage(pdf: Pdf, number: number, { covers, faint, tokens }: PagePlan, name: string): PicturePage {
  return withDrawnPage(pdf, number, name, ({ size, pixels, scale }) => {
    for (const rect of faint) evenOut(rowsOf(pixels, rect, scale));
    for (const cover of covers) for (const row of rowsOf(pixels, cover, scale)) row.fill(0);
    return { size, picture: packPicture(pixels.width, pixels.height, pixels.data), words: layerOf(tokens, covers) };
  });
}

/** Words in nearly the colour of their background would show to anyone who raised the contrast. */
function evenOut(rows: Buffer[]): void {
  const ground = Buffer.from(rows[0]?.subarray(0, 4) ?? []);
  if (isBlank(rows)) for (const row of rows) row.fill(ground);
}

/** The words that are left, with a mark where others were, so that no reader takes a sentence for whole. */
function layerOf(tokens: Token[], covers: Rect[]): LayerWord[] {
  const stored = tokens.filter(({ isRecognised }) => !isRecognised);
  const left: Token[] = [];
  for (const token of tokens) {
    // Where a scan had a text layer and OCR read it again, the first is kept.
    if (token.isRecognised && stored.some((other) => holdsCentre(token, other))) continue;
    const last = left.at(-1);
    if (!covers.some((cover) => holdsCentre(cover, token))) left.push(token);
    else if (last?.text !== BLACK_BOX || token.before === "\n" || !touches(last, token, 2 * token.size)) {
      left.push({ ...token, text: BLACK_BOX, mark: undefined });
    } else {
      const isBackwards = token.baseline[0] < last.baseline[0] && token.baseline[0] < token.baseline[2];
      Object.assign(last, union([last, token]), { baseline: baselineOf(isBackwards ? [token, last] : [last, token]) });
    }
  }
  const words = groupIntoWords(left);
  return words.map((word, index): LayerWord => {
    const text = word.map((token) => token.text).join("");
    const [{ size, mark }] = word as [Token];
    const isStruck = mark?.kind === "struck";
    if (hasRightToLeft(text)) {
      const printed = inReadingOrder(text).map(({ character }) => character);
      return { text: printed.join(""), baseline: baselineOf(word.toSorted((a, b) => a.left - b.left)), size, isStruck };
    }
    return {
      text: words[index + 1]?.[0]?.before === " " ? `${text} ` : text,
      baseline: baselineOf(word),
      size,
      isStruck,
    };
  });
}

function baselineOf(tokens: Token[]): Box {
  const [[x1, y1], [, , x2, y2]] = [(tokens[0] as Token).baseline, (tokens.at(-1) as Token).baseline];
  return [x1, y1, x2, y2];
}
