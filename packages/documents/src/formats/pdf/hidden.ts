// Finds text that is in the file and cannot be seen. The page's objects only show which text to suspect. The page is
// then drawn with and without that text, since calling visible wording hidden would be the worse mistake.
import { HIDDEN } from "../../model/query.ts";
import { type Drawing, lightness, type Shape } from "./drawing.ts";
import { area, groupBy, holds, holdsCentre, intersection, moveRect, type Rect, touches, union } from "./geometry.ts";
import type { Glyph, TextStyle } from "./glyphs.ts";
import {
  drawPage,
  drawWithout,
  type PdfPage,
  type Pixels,
  scaleWithin,
  type View,
  viewMatrix,
  wholePage,
} from "./page.ts";

const SCALE = 2;
const MAX_PIXELS = 4_000_000;
/** Shades closer than this, out of 255, look the same. */
const SAME_SHADE = 10;
/** Text that is lighter than this may not show on paper. */
const PALE = 235;
const MIN_LEGIBLE_SIZE = 1.2;
/** On a map or a drawing with more areas than this, only the largest are taken for covers. */
const MAX_COVERS = 500;
/** Bounds the drawing for texts that are piled on each other. */
const MAX_TURNS = 8;

/**
 * Marks the glyphs that are covered, clipped away, unpainted, minute, off the page or the colour of their background.
 * Text in the `suspect` places, such as under an annotation, is always tested. Returns the pictures that have a text
 * layer, as a searchable scan has.
 */
export function markHidden(page: PdfPage, glyphs: Glyph[], drawing: Drawing, suspect: Rect[]): Set<Shape> {
  const paper = wholePage(page);
  const pictures = drawing.shapes.filter(({ kind }) => kind === "picture");
  const { layer, read } = textLayer(glyphs, pictures, paper);
  const covers = drawing.shapes
    .filter((shape) => (shape.kind === "area" || shape.kind === "picture") && area(shape) > 8)
    .sort((a, b) => area(b) - area(a))
    .slice(0, MAX_COVERS);
  const painted: Glyph[] = [];
  const unpainted: Glyph[] = [];
  for (const [style, own] of groupBy(glyphs, (glyph) => glyph.style)) {
    const bounds = union(own);
    const shade = lightness(style.colour ?? 0);
    const near: Rect[] = covers.filter((cover) => touches(cover, bounds) && mayHide(cover, style));
    if (drawing.clipped.has(drawing.texts.get(style.object) as Rect)) near.push(bounds);
    near.push(...suspect.filter((place) => touches(place, bounds)));
    if (isLegible(style) && near.length === 0 && holds(paper, bounds)) continue;
    for (const glyph of own) {
      if (!touches(glyph, paper) || style.size < MIN_LEGIBLE_SIZE) glyph.mark = HIDDEN;
      else if (layer.has(glyph)) {
        if (near.some((cover) => !read.has(cover as Shape) && holdsCentre(cover, glyph))) unpainted.push(glyph);
      } else if (style.colour === undefined) unpainted.push(glyph);
      else if (shade > PALE || near.some((cover) => holdsCentre(cover, glyph))) painted.push(glyph);
    }
  }
  if (painted.length + unpainted.length === 0) return read;

  const region = intersection(union(painted.concat(unpainted)), paper);
  const view = { region, scale: scaleWithin(region, SCALE, MAX_PIXELS), annotations: true };
  const matrix = viewMatrix(page, view);
  const cores = (glyph: Glyph): Rect => moveRect(matrix, coreOf(glyph));
  if (painted.length > 0) {
    // PDFium leaves out text that repeats what is under it, so such a copy may be what shows.
    const withGlyphs = new Set(glyphs.map(({ style }) => style.object));
    const copies = [...drawing.texts.keys()].filter((object) => !withGlyphs.has(object));
    const shown = drawPage(page, view);
    const without = drawWithout(page, new Set(painted.map(({ style }) => style.object).concat(copies)), view);
    const unseen = painted.filter((glyph) => {
      const rect = { ...moveRect(matrix, glyph), ...sides(cores(glyph)) };
      return !somePixel(shown, rect, (at) => differ(shown.data, at, without.data, at));
    });
    for (const glyph of unseen) glyph.mark = HIDDEN;
    const undecided = painted.filter(({ mark }) => mark !== HIDDEN);
    for (const glyph of unseenAlone(page, undecided, view)) glyph.mark = HIDDEN;
  }
  if (unpainted.length > 0) {
    // Invisible text over a picture of words, or over their outlines, is a transcript of them and is not hidden.
    const bare = drawWithout(page, drawing.texts.keys(), view);
    for (const word of groupIntoWords(unpainted)) {
      const rect = moveRect(matrix, union(word.map(coreOf)));
      let first = -1;
      const hasInk = somePixel(bare, rect, (at) => {
        if (first < 0) first = at;
        return differ(bare.data, at, bare.data, first, 4 * SAME_SHADE);
      });
      if (!hasInk) for (const glyph of word) glyph.mark = HIDDEN;
    }
  }
  return read;
}

/** Whether text of this style shows on bare paper. */
export function isLegible({ colour, size }: TextStyle): boolean {
  return colour !== undefined && lightness(colour) <= PALE && size >= MIN_LEGIBLE_SIZE;
}

/** Whether the shape is drawn over text of this style, or is a background of the same colour. */
export function mayHide({ kind, depth, colour }: Shape, style: TextStyle): boolean {
  return depth > style.depth || (kind === "area" && Math.abs(lightness(colour) - lightness(style.colour ?? 0)) < 20);
}

/**
 * Text that was corrected twice, or that lies on text in another layer, shares its pixels with another suspect. Such
 * texts are drawn in turns, each without those that it overlaps, to see which of them paint anything.
 */
function unseenAlone(page: PdfPage, suspects: Glyph[], view: View): Glyph[] {
  const texts = [...groupBy(suspects, ({ style }) => style.object)].map(([object, own]) => ({
    object,
    own,
    bounds: union(own),
  }));
  if (texts.length > MAX_COVERS) return [];
  type Text = (typeof texts)[number];
  const liesOn = (one: Text, other: Text): boolean => one.own.some((glyph) => holdsCentre(other.bounds, glyph));
  const overlap = (one: Text, other: Text): boolean => one !== other && (liesOn(one, other) || liesOn(other, one));
  const sharing = texts.filter((text) => texts.some((other) => overlap(text, other)));
  if (sharing.length === 0) return [];
  const turns: Text[][] = [];
  for (const text of sharing) {
    const turn = turns.find((others) => !others.some((other) => overlap(text, other)));
    if (turn) turn.push(text);
    else turns.push([text]);
  }

  const drawOnly = (kept: Text[]): Pixels =>
    drawWithout(
      page,
      sharing.flatMap((text) => (kept.includes(text) ? [] : text.object)),
      view,
    );
  const [matrix, bare] = [viewMatrix(page, view), drawOnly([])];
  return turns.slice(0, MAX_TURNS).flatMap((turn) => {
    const shown = drawOnly(turn);
    const isSeen = (glyph: Glyph): boolean =>
      somePixel(shown, moveRect(matrix, glyph), (at) => differ(shown.data, at, bare.data, at));
    return turn.flatMap(({ own }) => own.filter((glyph) => !isSeen(glyph)));
  });
}

/** The text that a scanner put behind or in front of its pictures, and those pictures. */
function textLayer(glyphs: Glyph[], pictures: Shape[], paper: Rect): { layer: Set<Glyph>; read: Set<Shape> } {
  const layer = new Set<Glyph>();
  const read = new Set<Shape>();
  const isScan = pictures.reduce((sum, picture) => sum + area(picture), 0) > 0.6 * area(paper);
  const largest = pictures.toSorted((a, b) => area(b) - area(a)).slice(0, MAX_COVERS);
  for (const picture of largest) {
    const on = glyphs.filter((glyph) => holdsCentre(picture, glyph));
    const own = on.filter(({ style }) => style.colour === undefined || (isScan && style.depth < picture.depth));
    if (own.length === 0 || own.length < Math.min(on.length / 2, 200)) continue;
    read.add(picture);
    for (const glyph of own) layer.add(glyph);
  }
  return { layer, read };
}

/** The middle of a glyph, which its neighbours do not reach. */
function coreOf({ left, top, right, bottom }: Glyph): Rect {
  const [across, down] = [0.15 * (right - left), 0.25 * (bottom - top)];
  return { left: left + across, top: top + down, right: right - across, bottom: bottom - down };
}

function sides({ left, right }: Rect): Partial<Rect> {
  return { left, right };
}

function groupIntoWords(glyphs: Glyph[]): Glyph[][] {
  const words: Glyph[][] = [];
  for (const glyph of glyphs) if (glyph.after !== "nothing" || !words.at(-1)?.push(glyph)) words.push([glyph]);
  return words;
}

/** Whether `test` holds for some pixel of the rectangle, which it is given as an offset. */
function somePixel({ width, height }: Pixels, rect: Rect, test: (at: number) => boolean): boolean {
  const [right, bottom] = [Math.min(rect.right, width), Math.min(rect.bottom, height)];
  for (let y = Math.max(Math.floor(rect.top), 0); y < bottom; y++) {
    for (let x = Math.max(Math.floor(rect.left), 0); x < right; x++) if (test(4 * (y * width + x))) return true;
  }
  return false;
}

function differ(one: Buffer, at: number, other: Buffer, otherAt: number, by = SAME_SHADE): boolean {
  for (let part = 0; part < 3; part++) {
    if (Math.abs((one[at + part] as number) - (other[otherAt + part] as number)) > by) return true;
  }
  return false;
}
