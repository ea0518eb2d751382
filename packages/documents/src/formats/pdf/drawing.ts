// What a page draws besides its text: rules, filled areas, small figures and pictures, in displayed points.
import { apply, type Matrix, moveRect, multiply, type Rect, touches, union } from "./geometry.ts";
import type { PdfPage } from "./page.ts";

const [TEXT, PATH, IMAGE, SHADING, FORM] = [1, 2, 3, 4, 5];
const [LINE_TO, MOVE_TO] = [0, 2];
/** A filled strip this thin is a line. */
const MAX_RULE_THICKNESS = 2.6;
/** A path with more points is artwork, or text turned into outlines, and only its bounds matter. */
const MAX_PATH_POINTS = 4000;
/** Enough for a frame with rounded corners. Every text under a clipping path has to read all of its points. */
const MAX_CLIP_POINTS = 64;

export interface Shape extends Rect {
  /** A `rule` is a straight line across or down, an `area` is filled, and a `figure` is any other stroke. */
  kind: "rule" | "area" | "figure" | "picture";
  /** Its place in the order of drawing. */
  depth: number;
  /** As 0xRRGGBB. */
  colour: number;
  object: number;
  /** A rule that is one side of a longer stroke, such as a frame. */
  isSide?: boolean;
  /** It has a curve or a slanting side. */
  isIrregular?: boolean;
  /** A figure that ends where it starts. */
  isClosed?: boolean;
}

export interface Drawing {
  shapes: Shape[];
  /** Each text object, with the bounds of its ink and its place in the order of drawing. */
  texts: Map<number, Rect & { depth: number }>;
  /** The texts that lie wholly outside their clipping path. A line that only overflows its margin is still wording. */
  clipped: Set<Rect>;
}

export function readDrawing(page: PdfPage): Drawing {
  const { api } = page;
  const drawing: Drawing = { shapes: [], texts: new Map(), clipped: new Set() };
  let depth = 0;

  function visit(object: number, outer: Matrix, outerClips: Rect[]): void {
    const type = api.FPDFPageObj_GetType(object);
    depth++;
    if (type === TEXT) {
      const text = Object.assign(boundsOf(page, object, outer), { depth });
      drawing.texts.set(object, text);
      const clips = outerClips.concat(clipsOf(page, object, outer));
      if (clips.some((clip) => !touches(clip, text))) drawing.clipped.add(text);
    } else if (type === FORM) {
      const clips = outerClips.concat(clipsOf(page, object, outer));
      const matrix = matrixOf(page, object, outer);
      const count = api.FPDFFormObj_CountObjects(object);
      for (let index = 0; index < count; index++) visit(api.FPDFFormObj_GetObject(object, index), matrix, clips);
    } else if (type === PATH && api.FPDFPath_CountSegments(object) <= MAX_PATH_POINTS) {
      addPath(page, { object, depth }, matrixOf(page, object, outer), drawing.shapes);
    } else if ([PATH, IMAGE, SHADING].includes(type)) {
      const rect = boundsOf(page, object, outer);
      const kind = type !== IMAGE ? "area" : isThin(rect) ? "rule" : "picture";
      drawing.shapes.push({ ...rect, kind, depth, colour: 0, object, isIrregular: type === PATH });
    }
  }

  const count = api.FPDFPage_CountObjects(page.handle);
  for (let index = 0; index < count; index++) visit(api.FPDFPage_GetObject(page.handle, index), page.toDisplay, []);
  return drawing;
}

/** From 0 for black to 255 for white. */
export function lightness(colour: number): number {
  return 0.3 * (colour >> 16) + 0.59 * ((colour >> 8) & 255) + 0.11 * (colour & 255);
}

export function isWhite({ colour }: Shape): boolean {
  return lightness(colour) > 245;
}

export function isLevel({ left, top, right, bottom }: Rect): boolean {
  return right - left > bottom - top;
}

/** The colour that `get` gives an object, or undefined when it is transparent. A pattern counts as black. */
export function colourOf(
  { engine }: PdfPage,
  get: (...values: number[]) => number,
  object: number,
): number | undefined {
  const { out } = engine;
  if (!get(object, out, out + 4, out + 8, out + 12)) return 0;
  return engine.integer(3) < 3 ? undefined : (engine.integer(0) << 16) | (engine.integer(1) << 8) | engine.integer(2);
}

function boundsOf({ engine, api }: PdfPage, object: number, outer: Matrix): Rect {
  const { out } = engine;
  api.FPDFPageObj_GetBounds(object, out, out + 4, out + 8, out + 12);
  return moveRect(outer, {
    left: engine.float(0),
    top: engine.float(1),
    right: engine.float(2),
    bottom: engine.float(3),
  });
}

/** The bounds of each path that the object is clipped to. */
function clipsOf({ engine, api }: PdfPage, object: number, outer: Matrix): Rect[] {
  const clip = api.FPDFPageObj_GetClipPath(object);
  const clips: Rect[] = [];
  for (let path = api.FPDFClipPath_CountPaths(clip) - 1; path >= 0; path--) {
    const count = api.FPDFClipPath_CountPathSegments(clip, path);
    if (count < 1 || count > MAX_CLIP_POINTS) continue;
    const points = Array.from({ length: count }, (_, index): Rect => {
      api.FPDFPathSegment_GetPoint(api.FPDFClipPath_GetPathSegment(clip, path, index), engine.out, engine.out + 4);
      const [x, y] = apply(outer, engine.float(0), engine.float(1));
      return { left: x, top: y, right: x, bottom: y };
    });
    clips.push(union(points));
  }
  return clips;
}

function matrixOf({ engine, api }: PdfPage, object: number, outer: Matrix): Matrix {
  api.FPDFPageObj_GetMatrix(object, engine.out);
  return multiply([0, 1, 2, 3, 4, 5].map((index) => engine.float(index)) as Matrix, outer);
}

function isThin({ left, top, right, bottom }: Rect): boolean {
  const [short, long] = [Math.min(right - left, bottom - top), Math.max(right - left, bottom - top)];
  return short <= MAX_RULE_THICKNESS && long > 1.5 * short;
}

interface Point extends Rect {
  isCurve: boolean;
}

function addPath(page: PdfPage, origin: Pick<Shape, "object" | "depth">, matrix: Matrix, shapes: Shape[]): void {
  const { engine, api } = page;
  const { object, depth } = origin;
  api.FPDFPath_GetDrawMode(object, engine.out, engine.out + 4);
  const [isFilled, isStroked] = [engine.integer(0), engine.integer(1)];
  const fill = isFilled ? colourOf(page, api.FPDFPageObj_GetFillColor, object) : undefined;
  const stroke = isStroked ? colourOf(page, api.FPDFPageObj_GetStrokeColor, object) : undefined;
  api.FPDFPageObj_GetStrokeWidth(object, engine.out);
  const reach = (engine.float(0) * Math.sqrt(Math.abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]))) / 2;
  const add = ({ left, top, right, bottom }: Rect, kind: Shape["kind"], colour: number, more?: Partial<Shape>) =>
    shapes.push({ left, top, right, bottom, kind, depth, colour, object, ...more });

  for (const points of subpaths(page, object, matrix)) {
    const bounds = union(points);
    const sides = points.slice(1).map((point, index) => union([point, points[index] as Point]));
    if (sides.length === 0) continue;
    // A line that is drawn by hand, or with a ruler tool, is seldom quite level.
    const isStraight = ({ left, top, right, bottom }: Rect): boolean =>
      Math.min(right - left, bottom - top) <= Math.min(0.2 + 0.03 * Math.max(right - left, bottom - top), 3);
    const isIrregular = points.some(({ isCurve }) => isCurve) || !sides.every(isStraight);
    if (fill !== undefined && sides.length > 1) {
      add(bounds, isThin(bounds) && points.length <= 6 ? "rule" : "area", fill, { isIrregular });
    }
    if (stroke === undefined) continue;
    if (isIrregular) {
      const ends = union([points[0] as Point, points.at(-1) as Point]);
      add(bounds, "figure", stroke, { isIrregular, isClosed: ends.right - ends.left + ends.bottom - ends.top < 0.5 });
    }
    for (const [index, side] of sides.entries()) {
      const length = Math.max(side.right - side.left, side.bottom - side.top);
      if (points[index + 1]?.isCurve || !isStraight(side) || length < (isIrregular ? 20 : 1)) continue;
      const wide = isLevel(side)
        ? { ...side, top: side.top - reach, bottom: side.bottom + reach }
        : { ...side, left: side.left - reach, right: side.right + reach };
      add(reach > 2 ? wide : side, reach > 2 ? "area" : "rule", stroke, {
        isSide: sides.length > 1 && !isThin(bounds),
      });
    }
  }
}

function subpaths({ engine, api }: PdfPage, object: number, matrix: Matrix): Point[][] {
  const found: Point[][] = [];
  const count = api.FPDFPath_CountSegments(object);
  for (let index = 0; index < count; index++) {
    const segment = api.FPDFPath_GetPathSegment(object, index);
    const type = api.FPDFPathSegment_GetType(segment);
    api.FPDFPathSegment_GetPoint(segment, engine.out, engine.out + 4);
    const [x, y] = apply(matrix, engine.float(0), engine.float(1));
    const point = { left: x, top: y, right: x, bottom: y, isCurve: type !== LINE_TO && type !== MOVE_TO };
    if (type === MOVE_TO || !found.at(-1)?.push(point)) found.push([point]);
  }
  return found;
}
