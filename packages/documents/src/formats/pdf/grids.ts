// Rules that meet, which frame a table or a box.
import { isLevel, isWhite, type Shape } from "./drawing.ts";
import { groupBy, type Rect, touches, union } from "./geometry.ts";

/** Rules closer than this are one line, such as the halves of a double border. */
const SLACK = 2.8;
/** More lines than this are a drawing or graph paper. */
const MAX_LINES = 1500;

export interface Grid extends Rect {
  /** The edges of its columns and of its rows, in order. */
  xs: number[];
  ys: number[];
  /** Whole lines, each joined from the pieces that the page draws. */
  rules: Rect[];
}

export function findGrids(shapes: Shape[]): Grid[] {
  const rules = shapes.filter((shape) => shape.kind === "rule" && !isWhite(shape));
  const uprights = rules.filter((rule) => !isLevel(rule));
  if (uprights.length === 0) return [];
  const down = joined(uprights.map(flip)).map(flip);
  const across = joined(rules.filter(isLevel));
  if (down.length + across.length > MAX_LINES) return [];
  const parents = new Map<Rect, Rect>();
  const rootOf = (line: Rect): Rect => {
    let root = line;
    for (let next = parents.get(root); next; next = parents.get(root)) root = next;
    if (root !== line) parents.set(line, root);
    return root;
  };
  for (const upright of down) {
    for (const level of across) {
      if (touches(upright, level, SLACK / 2) && rootOf(upright) !== rootOf(level)) {
        parents.set(rootOf(upright), rootOf(level));
      }
    }
  }
  const groups = [...groupBy([...across, ...down], rootOf).values()].filter((lines) => lines.length > 2);
  return groups.map((lines) => {
    const bounds = union(lines);
    // A table may have no outer border, and has none where a page break cuts it.
    const xs = [bounds.left, bounds.right, ...lines.filter((line) => !isLevel(line)).map(({ left }) => left)];
    const ys = [bounds.top, bounds.bottom, ...lines.filter(isLevel).map(({ top }) => top)];
    return { ...bounds, xs: distinct(xs), ys: distinct(ys), rules: lines };
  });
}

/** Whether a rule of the grid passes through this point, across or down. */
export function isRuled({ rules }: Grid, x: number, y: number, level: boolean): boolean {
  const point = { left: x, top: y, right: x, bottom: y };
  return rules.some((rule) => isLevel(rule) === level && touches(rule, point, 1.5 * SLACK));
}

function flip({ left, top, right, bottom }: Rect): Rect {
  return { left: top, top: left, right: bottom, bottom: right };
}

/** Joins level pieces that continue one another. */
function joined(pieces: Rect[]): Rect[] {
  const bands: Rect[][] = [];
  for (const piece of pieces.toSorted((a, b) => a.top - b.top)) {
    const band = bands.at(-1);
    if (band && piece.top - (band[0] as Rect).top < SLACK) band.push(piece);
    else bands.push([piece]);
  }
  return bands.flatMap((band) => {
    const lines: Rect[] = [];
    for (const piece of band.sort((a, b) => a.left - b.left)) {
      const last = lines.at(-1);
      if (last && piece.left < last.right + SLACK) lines[lines.length - 1] = union([last, piece]);
      else lines.push(union([piece]));
    }
    return lines.filter(({ left, right }) => right - left > 4);
  });
}

function distinct(values: number[]): number[] {
  const sorted = values.sort((a, b) => a - b);
  return sorted.filter((value, index) => value - (sorted[index - 1] ?? -Infinity) > 1.5 * SLACK);
}
