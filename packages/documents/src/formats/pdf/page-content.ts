// Everything that one page holds, gathered while it is loaded. Layout comes later, when all pages can be compared.

import { createHash } from "node:crypto";
import type { CommentThread, Page } from "../../model/document.ts";
import { HIDDEN } from "../../model/query.ts";
import { type Annotation, SUBTYPES, threadsOf } from "./annotations.ts";
import { type Drawing, isLevel, readDrawing, type Shape } from "./drawing.ts";
import { type Fragment, toFragments } from "./fragments.ts";
import {
  apply,
  area,
  groupBy,
  holds,
  intersection,
  invert,
  type Matrix,
  median,
  moveRect,
  quarterTurns,
  type Rect,
  toBox,
  touches,
  union,
} from "./geometry.ts";
import { characterCount, type Glyph, readGlyphs, type TextStyle } from "./glyphs.ts";
import { findGrids, type Grid } from "./grids.ts";
import { isLegible, markHidden, mayHide } from "./hidden.ts";
import type { Recognition } from "./ocr.ts";
import { withoutOverprint } from "./overprint.ts";
import { type PdfPage, wholePage } from "./page.ts";
import { hasRightToLeft } from "./right-to-left.ts";
import { isTableGrid } from "./ruled-tables.ts";
import { addBoxes, markLines } from "./strokes.ts";

/** A filing header, a Bates number and an e-signature banner together stay under this. */
const MAX_STAMP_CHARACTERS = 500;
const MIN_SCAN_SHARE = 0.25;
/** This many curved shapes on a page with hardly any text are probably letters turned into outlines. */
const MIN_OUTLINES = 150;
/** As many as the letters of a short name. */
const MIN_LETTERING = 3;
/** A smaller picture, in points, is a bullet or a spacer. */
const MIN_PICTURE_SIDE = 7;
const MAX_PICTURES = 2000;
/** With more shapes than this, comparing each with each text costs more than it saves. */
const MAX_COMPARED_SHAPES = 1000;
/** This many unknown characters on a page may be bullets or other signs. More are words. */
const MAX_STRAY_SIGNS = 100;
const UNREADABLE = /[\p{Co}\ufffd]/u;
const MAY_COVER: number[] = [SUBTYPES.square, SUBTYPES.freeText, SUBTYPES.stamp];
const MAY_TICK: number[] = [SUBTYPES.ink, SUBTYPES.stamp];

/** Text that runs one way, turned so that it reads across. */
export interface Direction {
  fragments: Fragment[];
  turns: number;
  toDisplay: Matrix;
}

export interface Picture extends Rect {
  /** The same for a logo or letterhead that returns in the same place. */
  identity: string;
  /** What OCR made of it, if it was tried. */
  recognition?: Recognition | undefined;
}

export interface PageContent {
  number: number;
  size: [width: number, height: number];
  state?: Page["state"];
  /** The direction with most text comes first. The others are watermarks, stamps and tables on their side. */
  directions: Direction[];
  /** Text on a slant or a curve, in the order of drawing. */
  slanted: Fragment[];
  grids: Grid[];
  /** The pictures that have no text layer, as displayed. */
  pictures: Picture[];
  threads: CommentThread[];
  /** Its words exist only as a picture, or in fonts that do not say which characters they draw. */
  needsOcr: boolean;
  /** What OCR made of the whole page. */
  recognition?: Recognition | undefined;
  /** It has a picture, outlines or unknown characters, which may show words. */
  hasArtwork: boolean;
  /** The text objects that were read, which OCR should not read again. They are valid while the page is loaded. */
  readObjects: number[];
  /** The characters, as displayed. Reading drops them with the page. */
  glyphs: Glyph[];
}

export interface PageOptions {
  /** Keep the glyphs, each of which is then one character. */
  keepGlyphs?: boolean;
  /** The file has a layer that is switched off, so any of its text may be out of sight. */
  hasLayerOff?: boolean;
}

export function readPageContent(
  page: PdfPage,
  annotations: Annotation[],
  { keepGlyphs, hasLayerOff }: PageOptions = {},
): PageContent {
  const drawing = readDrawing(page);
  const found = readGlyphs(page, drawing, keepGlyphs ? () => false : joinableText(page, drawing, annotations));
  const { garbled, hasLostWords } = garbledObjects(found);
  const legible = hasLostWords ? found.filter(({ style }) => !garbled.has(style.object)) : found;
  const ofKinds = (kinds: number[]): Rect[] => annotations.filter(({ subtype }) => kinds.includes(subtype));
  const withLayer = markHidden(page, legible, drawing, hasLayerOff ? [wholePage(page)] : ofKinds(MAY_COVER));
  const glyphs = withoutOverprint(legible);
  const pictures = drawing.shapes.filter((shape) => shape.kind === "picture" && !withLayer.has(shape));

  const byTurns = [...groupBy(glyphs, ({ style }) => style.turns)].sort(
    (a, b) => characterCount(b[1]) - characterCount(a[1]),
  );
  const straight = byTurns.flatMap(([turns, own]) => (turns === undefined ? [] : [{ turns, own }]));
  let grids: Grid[] = [];
  const directions = (straight.length > 0 ? straight : [{ turns: 0, own: [] }]).map(({ turns, own }, index) => {
    const matrix = quarterTurns(turns, page.width, page.height);
    const turn = <T extends Rect>(rect: T): T => (turns === 0 ? rect : { ...rect, ...moveRect(matrix, rect) });
    const upright = turns === 0 ? own : own.map((glyph) => turnGlyph(glyph, matrix));
    if (index > 0) return { fragments: toFragments(upright), turns, toDisplay: invert(matrix) };
    const shapes = drawing.shapes.map(turn);
    const frames = findGrids(shapes);
    grids = frames.filter(isTableGrid);
    const borders = grids.flatMap(({ rules }) => rules);
    const isBorder = (rule: Shape): boolean => borders.some((line) => holds(line, rule, 0.1) && isLong(line));
    markLines(
      upright,
      shapes.filter((shape) => shape.kind === "rule" && !isBorder(shape)),
    );
    const fields = annotations.filter(({ field }) => field).map(turn);
    const boxed = addBoxes(upright, shapes, frames, ofKinds(MAY_TICK).map(turn), fields);
    const fragments = toFragments(
      boxed,
      borders.filter((line) => !isLevel(line)),
    );
    return { fragments: withFields(fragments, fields), turns, toDisplay: invert(matrix) };
  });

  const paper = wholePage(page);
  const share = pictures.reduce((sum, picture) => sum + area(intersection(picture, paper)), 0) / area(paper);
  const outlines = drawing.shapes.filter(({ isIrregular }) => isIrregular).length;
  const isStamped = withLayer.size === 0 && characterCount(glyphs) <= MAX_STAMP_CHARACTERS;
  const isDrawn = glyphs.length === 0 && (pictures.length > 0 || outlines > 0);
  return {
    number: page.number,
    size: [page.width, page.height],
    directions,
    slanted: slantedLines(glyphs.filter(({ style }) => style.turns === undefined)),
    grids,
    pictures: joinPictures(page, pictures),
    threads: threadsOf(annotations, glyphs, page.number),
    needsOcr:
      isDrawn || legible.length < found.length || (isStamped && (share > MIN_SCAN_SHARE || outlines > MIN_OUTLINES)),
    hasArtwork: garbled.size > 0 || outlines > MIN_LETTERING || drawing.shapes.some(({ kind }) => kind === "picture"),
    readObjects: [...drawing.texts.keys()].filter((object) => !garbled.has(object)),
    glyphs,
  };
}

/** The words that OCR found, as fragments in the order in which it read them. */
export function recognisedText({ words, turns }: Recognition, [width, height]: PageContent["size"]): Direction {
  const fragments: Fragment[] = [];
  for (const { startsLine, ...word } of words) {
    // Layout expects what is printed, from the left.
    const text = hasRightToLeft(word.text) ? [...word.text].reverse().join("") : word.text;
    const last = fragments.at(-1);
    const gap = last && !startsLine ? word.left - last.right : Infinity;
    if (last && gap > -word.size && gap < 0.9 * word.size && !/^\d+$/.test(last.text) && word.left > last.left) {
      Object.assign(last, union([last, word])).text += ` ${text}`;
    } else fragments.push({ ...word, text, order: fragments.length, spaced: true });
  }
  return { fragments, turns, toDisplay: invert(quarterTurns(turns, width, height)) };
}

/** Returns a test for plain, upright text that no line, cover, annotation or other text comes near. */
function joinableText(
  page: PdfPage,
  { shapes, texts, clipped }: Drawing,
  annotations: Annotation[],
): (style: TextStyle) => boolean {
  if (shapes.length > MAX_COMPARED_SHAPES) return () => false;
  const overlapping = new Set<Rect>();
  const downwards = [...texts.values()].filter((text) => area(text) > 0).sort((a, b) => a.top - b.top);
  for (const [index, text] of downwards.entries()) {
    const middle = (text.top + text.bottom) / 2;
    for (let next = index + 1; (downwards[next]?.top ?? Infinity) < middle; next++) {
      const other = downwards[next] as Rect;
      if (other.left < text.right - 0.5 && text.left < other.right - 0.5) overlapping.add(text).add(other);
    }
  }
  const paper = wholePage(page);
  return (style) => {
    const bounds = texts.get(style.object);
    if (!bounds || style.turns !== 0 || !isLegible(style) || overlapping.has(bounds) || !holds(paper, bounds))
      return false;
    if (clipped.has(bounds)) return false;
    const isNear = (other: Rect): boolean => touches(other, bounds, 0.3 * style.size);
    return (
      !annotations.some(isNear) &&
      !shapes.some((shape) => isNear(shape) && (shape.kind !== "area" || mayHide(shape, style)))
    );
  };
}

function isLong(line: Rect): boolean {
  return line.right - line.left > 12;
}

function turnGlyph(glyph: Glyph, matrix: Matrix): Glyph {
  const [x, y] = apply(matrix, glyph.x, glyph.y);
  return { ...glyph, ...moveRect(matrix, glyph), x, y };
}

/** When fonts map to no real characters, the page shows words that its text does not hold. OCR reads those. */
function garbledObjects(glyphs: Glyph[]): { garbled: Set<number>; hasLostWords: boolean } {
  // Without a map, a font's own codes stand in for its characters. Vowels show whether they happen to be right.
  const guessed = glyphs.filter(({ isUnmapped }) => isUnmapped);
  const areGuessesWrong = guessed.filter(({ text }) => /[aeiou]/i.test(text)).length < 0.22 * guessed.length;
  const isUnreadable = ({ text, isUnmapped }: Glyph): boolean =>
    (isUnmapped && areGuessesWrong) || (text.charCodeAt(0) >= 0xe000 && UNREADABLE.test(text));
  const unreadable = glyphs.filter(isUnreadable);
  const objects = unreadable.length > 0 ? [...groupBy(glyphs, ({ style }) => style.object)] : [];
  const garbled = objects.filter(([, own]) => own.filter(isUnreadable).length > 0.25 * characterCount(own));
  return {
    garbled: new Set(garbled.map(([object]) => object)),
    hasLostWords: unreadable.length > Math.min(0.25 * characterCount(glyphs), MAX_STRAY_SIGNS),
  };
}

function slantedLines(glyphs: Glyph[]): Fragment[] {
  const lines: Glyph[][] = [];
  for (const glyph of glyphs) {
    const last = lines.at(-1)?.at(-1);
    const isNear = last && Math.hypot(glyph.x - last.x, glyph.y - last.y) < 2 * glyph.style.size;
    if (isNear && last.mark === glyph.mark) lines.at(-1)?.push(glyph);
    else lines.push([glyph]);
  }
  return lines.map((line, order) => {
    const { y, style, mark } = line[0] as Glyph;
    const text = line.map(({ text, after }) => (after === "space" || after === "gap" ? ` ${text}` : text)).join("");
    return { ...union(line), text: text.trim(), y, size: style.size, order, mark };
  });
}

/** A field has a box and no baseline, so it takes that of the nearest text beside it. */
function withFields(fragments: Fragment[], fields: Annotation[]): Fragment[] {
  if (fields.length === 0) return fragments;
  const size = median(fragments.map((fragment) => fragment.size)) || 10;
  const values = fields.flatMap(({ field, isHidden, left, top, right, bottom }, index): Fragment[] => {
    if (!field?.value) return [];
    const distance = (fragment: Fragment): number => Math.max(fragment.left - left, left - fragment.right, 0);
    const level = fragments.filter(({ y }) => y > top && y < bottom + size / 3);
    const y = level.sort((a, b) => distance(a) - distance(b))[0]?.y ?? bottom;
    const [order, mark] = [fragments.length + index, isHidden ? HIDDEN : undefined];
    return [{ left, top, right, bottom, text: field.value, y, size, order, mark, field: field.name }];
  });
  return fragments.concat(values);
}

/** A scanner or a printer driver may cut one picture into strips. */
function joinPictures(page: PdfPage, shapes: Shape[]): Picture[] {
  const { engine, api } = page;
  const groups: { bounds: Rect; first: Shape }[] = [];
  for (const shape of shapes) {
    const group = groups.slice(-MAX_PICTURES).findLast(({ bounds }) => touches(bounds, shape, 0.5));
    if (group) group.bounds = union([group.bounds, shape]);
    else groups.push({ bounds: shape, first: shape });
  }
  return groups.flatMap(({ bounds, first }) => {
    const rect = intersection(bounds, wholePage(page));
    if (Math.min(rect.right - rect.left, rect.bottom - rect.top) < MIN_PICTURE_SIDE) return [];
    const data = engine.fetch((buffer, length) => api.FPDFImageObj_GetImageDataRaw(first.object, buffer, length));
    const place = bounds === first ? toBox(rect).map(Math.round) : page.number;
    return [{ ...rect, identity: `${place} ${createHash("sha256").update(data).digest("base64")}` }];
  });
}
