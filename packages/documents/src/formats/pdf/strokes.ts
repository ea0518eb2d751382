// What lines drawn among the words mean: struck and underlined text, and boxes with or without a tick.
import { STRUCK } from "../../model/query.ts";
import { isLevel, isWhite, lightness, type Shape } from "./drawing.ts";
import { groupBy, holds, holdsCentre, type Rect, touches, union } from "./geometry.ts";
import type { Glyph } from "./glyphs.ts";
import type { Grid } from "./grids.ts";

const [MIN_BOX, MAX_BOX] = [5.5, 22];
const TICK = /^[xX×✓✔✕✖✗✘√•●■]$/;
const EMPTY_BOX = /^[☐□▢◻]$/;
const MAX_SMALL_SHAPES = 2000;

/** Marks the glyphs that a level line crosses or underlines. `rules` holds no line of a table. */
export function markLines(glyphs: Glyph[], rules: Shape[]): void {
  const level = rules.filter((rule) => isLevel(rule) && !rule.isSide && !isWhite(rule));
  if (level.length === 0) return;
  const baselines = [...groupBy(glyphs, ({ y }) => Math.round(y))];
  for (const rule of level) {
    const y = (rule.top + rule.bottom) / 2;
    const near = ([] as Glyph[]).concat(...baselines.filter(([at]) => at > y - 6 && at < y + 24).map(([, own]) => own));
    const crossed: Glyph[] = [];
    for (const glyph of near) {
      const x = (glyph.left + glyph.right) / 2;
      if (x < rule.left || x > rule.right || glyph.mark?.kind === "hidden") continue;
      const height = (glyph.y - y) / glyph.style.size;
      if (height > 0.14 && height < 0.52) crossed.push(glyph);
      else if (height <= 0.02 && height > -0.25) glyph.underline = true;
    }
    if (isStrike(rule, crossed)) for (const glyph of crossed) glyph.mark = STRUCK;
  }
}

/** A strike is about as long as its words. A rule that words were typed over, as on a form, is longer. */
function isStrike(rule: Shape, crossed: Glyph[]): boolean {
  const [first] = crossed;
  if (!first || crossed.every(({ text }) => /[_\-–—=]/.test(text))) return false;
  const { left, right } = union(crossed);
  const { size, colour } = first.style;
  const overhang = Math.max(left - rule.left, rule.right - right);
  // A word processor also strikes the tab before a clause, in the colour of the words.
  const isWithTab = overhang < 4 * size && crossed.length > 30 && rule.colour === colour;
  return (overhang < 1.3 * size || isWithTab) && rule.right - rule.left > 0.2 * size;
}

/**
 * The glyphs with a ☐ or ☒ for each box that is drawn beside words. `marks` are the places of annotations that may be
 * ticks, and `fields` those of form fields, which say their own state.
 */
export function addBoxes(glyphs: Glyph[], shapes: Shape[], grids: Grid[], marks: Rect[], fields: Rect[]): Glyph[] {
  const small = shapes.filter(({ left, top, right, bottom }) => Math.max(right - left, bottom - top) < 2 * MAX_BOX);
  if (small.length > MAX_SMALL_SHAPES) return glyphs;
  const typed = glyphs.filter(({ text }) => text.charCodeAt(0) > 0xff && EMPTY_BOX.test(text));
  const drawn = drawnBoxes(small, grids).filter((box) => ![...fields, ...typed].some((other) => touches(box, other)));
  if (typed.length + drawn.length === 0) return glyphs;
  const used = new Set<Glyph>();
  const added = new Map<Glyph, Glyph[]>();
  for (const box of [...typed, ...drawn]) {
    const inside = glyphs.filter((glyph) => glyph !== box && !glyph.mark && holdsCentre(box, glyph));
    if (inside.length > 1 || inside.some(({ text }) => !TICK.test(text))) continue;
    const isTicked = inside.length > 0 || marks.some((mark) => isTickIn(box, mark)) || hasDrawnTick(box, small);
    const text = isTicked ? "☒" : "☐";
    if ("text" in box) {
      if (isTicked) box.text = text;
    } else {
      const label = labelOf(box, glyphs, inside);
      if (!label) continue;
      const glyph: Glyph = { ...label, ...union([box]), text, x: box.left, after: "space", mark: undefined };
      added.set(label, [...(added.get(label) ?? []), { ...glyph, underline: false }]);
    }
    for (const glyph of inside) used.add(glyph);
  }
  return glyphs.flatMap((glyph) => {
    const boxes = added.get(glyph);
    if (!boxes) return used.has(glyph) ? [] : glyph;
    const row = [glyph, ...boxes].sort((a, b) => a.left - b.left);
    if (row[0] !== glyph) glyph.after = "space";
    return row;
  });
}

function isSquare({ left, top, right, bottom }: Rect): boolean {
  const [width, height] = [right - left, bottom - top];
  return Math.min(width, height) >= MIN_BOX && width <= MAX_BOX && Math.abs(width - height) < 0.25 * width;
}

/** Squares of four rules, closed outlines, and dark squares with a light tick on them. A plain dark one is a bullet. */
function drawnBoxes(small: Shape[], grids: Grid[]): Rect[] {
  const framed = grids.filter((grid) => grid.xs.length === 2 && grid.ys.length === 2 && grid.rules.length >= 4);
  const outlined = small.filter((shape) => {
    if (isWhite(shape) || !isSquare(shape)) return false;
    if (shape.kind !== "area") return shape.isClosed;
    const isOn = (other: Shape): boolean => other !== shape && other.depth >= shape.depth && holds(shape, other, 0.1);
    // A frame may also be filled between two squares.
    const isFrame = (other: Shape): boolean => other.object === shape.object && !other.isIrregular && isSquare(other);
    return small.some((other) => isOn(other) && (isFrame(other) || (isWhite(other) && lightness(shape.colour) < 200)));
  });
  const boxes: Rect[] = [];
  for (const box of [...framed.filter(isSquare), ...outlined]) {
    if (!boxes.some((other) => holdsCentre(other, box))) boxes.push(box);
  }
  return boxes;
}

function isTickIn(box: Rect, mark: Rect): boolean {
  return holds(box, mark, box.right - box.left) && (holdsCentre(box, mark) || holdsCentre(mark, box));
}

function hasDrawnTick(box: Rect, small: Shape[]): boolean {
  const width = box.right - box.left;
  const within = small.filter((shape) => shape.kind !== "rule" && isTickIn(box, shape));
  const isOnDark = within.some(
    (shape) => shape.kind === "area" && holds(shape, box, 1) && lightness(shape.colour) < 200,
  );
  return within.some((shape) => {
    const fillsBox = shape.right - shape.left > 0.8 * width && shape.bottom - shape.top > 0.8 * (box.bottom - box.top);
    if (shape.right - shape.left < 0.2 * width) return false;
    if (shape.kind === "picture") return true;
    if (shape.kind === "figure" && !shape.isClosed) return !isWhite(shape) || isOnDark;
    if (fillsBox) return shape.kind === "area" && shape.isIrregular && !holds(box, shape, 1) && !isWhite(shape);
    return shape.kind === "area" && (!isWhite(shape) || (isOnDark && shape.isIrregular));
  });
}

/** The nearest glyph on the box's line, if the box is about the size of a letter. */
function labelOf(box: Rect, glyphs: Glyph[], inside: Glyph[]): Glyph | undefined {
  const middle = (box.top + box.bottom) / 2;
  const distance = ({ left, right }: Glyph): number => Math.max(left - box.right, box.left - right);
  const [nearest] = glyphs
    .filter((glyph) => glyph.top < middle && glyph.bottom > middle && !glyph.mark && !inside.includes(glyph))
    .sort((a, b) => distance(a) - distance(b));
  return nearest && box.right - box.left > 0.55 * nearest.style.size ? nearest : undefined;
}
