import { splitColumns } from "./columns.ts";
import { type Fragment, isLabel, type Line, lineText, onSameLine, toLines } from "./fragments.ts";
import { readsRightToLeft } from "./right-to-left.ts";

/** Lines further apart than this are not one block, even when double-spaced. */
const MAX_LEADING = 2.6;
const MAX_SPLITS = 12;
/** Past this many blocks side by side, as on a map, the order of drawing is all there is to go by. */
const MAX_BAND = 300;

/** From the first baseline to the last. */
interface Extent {
  left: number;
  right: number;
  first: number;
  last: number;
}

/** Lines drawn one under another, such as a paragraph or a table cell. */
interface Stack extends Extent {
  fragments: Fragment[];
  size: number;
  order: number;
}

/**
 * The lines of each column as a person reads them. Columns of prose are found by their gutters, whatever the order of
 * drawing. Elsewhere that order tells which lines form a cell, and position tells which cell comes first.
 */
export function readingOrder(fragments: Fragment[], splits = 0): Line[][] {
  if (fragments.length === 0) return [];
  const regions = fragments.length > 3 && splits < MAX_SPLITS ? splitColumns(fragments) : undefined;
  if (regions) return regions.flatMap((region) => readingOrder(region, splits + 1));
  return [bands(drawnStacks(fragments)).flatMap(readBand)];
}

function extent(fragments: Fragment[]): Extent {
  const all = { left: Infinity, right: -Infinity, first: Infinity, last: -Infinity };
  for (const { left, right, y } of fragments) {
    all.left = Math.min(all.left, left);
    all.right = Math.max(all.right, right);
    all.first = Math.min(all.first, y);
    all.last = Math.max(all.last, y);
  }
  return all;
}

function drawnStacks(fragments: Fragment[]): Stack[] {
  const lines: Line[] = [];
  for (const fragment of fragments.toSorted((a, b) => a.order - b.order)) {
    const line = lines.at(-1);
    const last = line?.at(-1);
    if (last && onSameLine(last, fragment)) line?.push(fragment);
    else lines.push([fragment]);
  }
  const stacks: Stack[] = [];
  let above: Extent | undefined;
  for (const line of lines) {
    const box = extent(line);
    const size = line[0]?.size ?? 0;
    const stack = stacks.at(-1);
    const drop = box.last - (above?.last ?? Infinity);
    if (stack && above && drop > 0 && drop < MAX_LEADING * size && box.left < above.right && box.right > above.left) {
      for (const fragment of line) stack.fragments.push(fragment);
      stack.left = Math.min(stack.left, box.left);
      stack.right = Math.max(stack.right, box.right);
      stack.last = box.last;
    } else stacks.push(Object.assign(extent(line), { fragments: line, size, order: stacks.length }));
    above = box;
  }
  return stacks;
}

/** Groups the stacks that stand side by side, from top to bottom. Each band keeps the order of drawing. */
function bands(stacks: Stack[]): Stack[][] {
  const found: Stack[][] = [];
  let bottom = -Infinity;
  for (const stack of stacks.toSorted((a, b) => a.first - b.first)) {
    if (stack.first > bottom + 0.5 * stack.size) found.push([]);
    found.at(-1)?.push(stack);
    bottom = Math.max(bottom, stack.last);
  }
  return found.map((band) => band.sort((a, b) => a.order - b.order));
}

function readBand(band: Stack[]): Line[] {
  if (band.length === 1 || band.length > MAX_BAND) return band.flatMap(({ fragments }) => toLines(fragments));
  const cells = band.map((stack) => ({ ...stack, lines: toLines(stack.fragments) }));
  const loose = new Set(cells.filter(({ lines }) => lines.length === 1 || lines.every(belongsToNeighbour)));
  const firm = cells.filter((cell) => !loose.has(cell));
  if (firm.length === 0) return toLines(band.flatMap((stack) => stack.fragments));
  // A name typed into a blank, or a column of numbers, is drawn apart but belongs in the lines that it sits on.
  const kept = cells.filter((cell) => {
    if (!loose.has(cell)) return true;
    const isCell = cell.lines.length === 1 && !cell.fragments.some(({ field }) => field !== undefined);
    if (isCell && firm.some((other) => isNextCell(cell, other))) return true;
    const level = firm.filter(({ first, last }) => cell.last > first - cell.size && cell.first < last + cell.size / 2);
    const host = level.findLast(({ left }) => left <= cell.left) ?? level[0];
    for (const fragment of cell.fragments) host?.fragments.push(fragment);
    return !host;
  });
  const across = kept.toSorted((a, b) => a.left - b.left);
  const isSideBySide = across.every((cell, index) => cell.left >= (across[index - 1]?.right ?? -Infinity));
  if (readsRightToLeft(band.map(({ fragments }) => lineText(fragments)).join(""))) across.reverse();
  return (isSideBySide ? across : kept).flatMap((cell) => toLines(cell.fragments));
}

function belongsToNeighbour(line: Line): boolean {
  const text = lineText(line);
  return text.endsWith(":") || (isLabel(text) && !/^\d+$/.test(text)) || line.some(({ field }) => field !== undefined);
}

/** Drawn just before or after `other`, and on none of its lines. */
function isNextCell(cell: Stack, other: Stack): boolean {
  const [first] = cell.fragments;
  const sitsOnLine = cell.left > other.left && other.fragments.some((fragment) => first && onSameLine(first, fragment));
  return Math.abs(cell.order - other.order) === 1 && !(sitsOnLine && cell.left < other.right + cell.size);
}
