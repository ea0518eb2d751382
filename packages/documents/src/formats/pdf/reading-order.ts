import { splitColumns } from "./columns.ts";
import { extent, type Fragment, onSameLine, type Row, rowText, toRows } from "./rows.ts";

/** Lines further apart than this are not one block, even when double-spaced. */
const MAX_LEADING = 2.6;
const MAX_SPLITS = 12;
const LABEL = /:$|\ufdd0$|^\(?(?:\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|[a-z]{1,4}[.)])$|^[^\p{L}\d]$/iu;

/** Lines drawn one under another, such as a paragraph or a table cell. */
interface Block extends ReturnType<typeof extent> {
  fragments: Fragment[];
  size: number;
  order: number;
}

/**
 * The lines of a page as a person reads them. Columns of prose are found by their gutters, whatever the order of
 * drawing. Elsewhere that order tells which lines form a cell, and position tells which cell comes first.
 */
export function readingOrder(fragments: Fragment[], splits = 0): string[] {
  const regions = fragments.length > 3 && splits < MAX_SPLITS ? splitColumns(fragments) : undefined;
  if (regions) return regions.flatMap((region) => readingOrder(region, splits + 1));
  return bands(drawnBlocks(fragments)).flatMap(readBand).map(rowText).filter(Boolean);
}

function drawnBlocks(fragments: Fragment[]): Block[] {
  const lines: Row[] = [];
  for (const fragment of fragments.toSorted((a, b) => a.order - b.order)) {
    const line = lines.at(-1);
    const last = line?.at(-1);
    if (last && onSameLine(last, fragment)) line?.push(fragment);
    else lines.push([fragment]);
  }
  const blocks: Block[] = [];
  let above: ReturnType<typeof extent> | undefined;
  for (const line of lines) {
    const box = extent(line);
    const size = line[0]?.size ?? 0;
    const block = blocks.at(-1);
    const drop = box.bottom - (above?.bottom ?? Infinity);
    if (block && above && drop > 0 && drop < MAX_LEADING * size && box.left < above.right && box.right > above.left) {
      for (const fragment of line) block.fragments.push(fragment);
      block.left = Math.min(block.left, box.left);
      block.right = Math.max(block.right, box.right);
      block.bottom = box.bottom;
    } else blocks.push({ ...box, fragments: line, size, order: blocks.length });
    above = box;
  }
  return blocks;
}

/** Groups the blocks that stand side by side, from top to bottom. Each band keeps the order of drawing. */
function bands(blocks: Block[]): Block[][] {
  const found: Block[][] = [];
  let bottom = -Infinity;
  for (const block of blocks.toSorted((a, b) => a.top - b.top)) {
    if (block.top > bottom + 0.5 * block.size) found.push([]);
    found.at(-1)?.push(block);
    bottom = Math.max(bottom, block.bottom);
  }
  return found.map((band) => band.sort((a, b) => a.order - b.order));
}

function readBand(band: Block[]): Row[] {
  const cells = band.map((block) => ({ ...block, rows: toRows(block.fragments) }));
  const loose = new Set(cells.filter(({ rows }) => rows.length === 1 || rows.every((row) => LABEL.test(rowText(row)))));
  const firm = cells.filter((cell) => !loose.has(cell));
  if (firm.length === 0) return toRows(band.flatMap((block) => block.fragments));
  // A name typed into a blank, or a column of numbers, is drawn apart but belongs in the lines that it sits on.
  const kept = cells.filter((cell) => {
    if (!loose.has(cell) || (cell.rows.length === 1 && firm.some((other) => isNextCell(cell, other)))) return true;
    const level = firm.filter(({ top, bottom }) => cell.bottom > top - cell.size && cell.top < bottom + cell.size / 2);
    const host = level.findLast(({ left }) => left <= cell.left) ?? level[0];
    for (const fragment of cell.fragments) host?.fragments.push(fragment);
    return !host;
  });
  const across = kept.toSorted((a, b) => a.left - b.left);
  const sideBySide = across.every((cell, index) => cell.left >= (across[index - 1]?.right ?? -Infinity));
  return (sideBySide ? across : kept).flatMap((cell) => toRows(cell.fragments));
}

/** Drawn just before or after `other`, and on none of its lines. */
function isNextCell(cell: Block, other: Block): boolean {
  const [first] = cell.fragments;
  const sitsOnLine = cell.left > other.left && other.fragments.some((fragment) => first && onSameLine(first, fragment));
  return Math.abs(cell.order - other.order) === 1 && !(sitsOnLine && cell.left < other.right + cell.size);
}
