// Tables that only their alignment shows. Their words stay in the order of reading or of drawing.
import { isLabel, type Line, leadOf, lineText } from "./fragments.ts";
import { type Rect, union } from "./geometry.ts";

const MAX_CELL_LINES = 15;
/** How many rows with only one cell, such as subheadings, may stand together inside a table. */
const MAX_THIN_ROWS = 2;
const MAX_COLUMNS = 40;

/** For each row, the lines of each of its cells. */
export interface OpenTable {
  rows: Line[][][];
}

interface ColumnRange {
  left: number;
  right: number;
}

interface Cell extends Rect {
  lines: Line[];
  size: number;
}

type Row = Cell[];

export function isAmount(text: string): boolean {
  return /^[-–(]?(?:[$€£¥]|[A-Z]{3})? ?\(?\d[\d.,' ]*(?:%|[$€£])?\)?$/.test(text);
}

/** The same lines in the same order, with those that form a table gathered into one. */
export function findOpenTables(lines: Line[]): (Line | OpenTable)[] {
  const parted = lines.map(partAtGaps);
  const isProse = ([first, ...others]: Line[]): boolean =>
    others.length === 0 || (others.length === 1 && isLabel(lineText(first ?? [])));
  if (parted.every((parts, index) => isProse(parts) && !goesBackUp(lines, index))) return lines;
  const rows = toRows(parted.flat());
  const tables = new Map<Line, OpenTable>();
  for (let start = 0; start < rows.length; ) {
    const table = tableFrom(rows, start);
    const end = start + (table?.rows.length ?? 1);
    if (table) for (const cell of rows.slice(start, end).flat()) for (const part of cell.lines) tables.set(part, table);
    start = end;
  }
  const found = new Set<Line | OpenTable>();
  for (const parts of parted) {
    const outside = parts.filter((part) => !tables.has(part)).flat();
    for (const part of parts) found.add(tables.get(part) ?? outside);
  }
  return [...found];
}

function goesBackUp(lines: Line[], index: number): boolean {
  return (lines[index]?.[0]?.y ?? 0) <= (lines[index - 1]?.[0]?.y ?? -Infinity);
}

/** Cuts a line where a gap is too wide to be a space, even a stretched one. */
function partAtGaps(line: Line): Line[] {
  if (line.length === 1) return [line];
  const { size } = leadOf(line);
  const gaps = line.map(({ left }, index) => (left - (line[index - 1]?.right ?? left)) / size);
  const words = lineText(line).split(" ");
  const stretched = gaps.filter((gap) => gap > 0.7 && gap < 2.6).length;
  const wordy = words.filter((word) => /^[("“]?\p{L}{2}/u.test(word)).length > 0.7 * words.length;
  const smallStarts = line.filter(({ text }, index) => (gaps[index] ?? 0) > 0.7 && /^\p{Ll}/u.test(text)).length;
  const isJustified = wordy && (smallStarts > 1 || (stretched > 2 && words.length > 6));
  const isFixedWidth = line.every(
    ({ text, left, right }) => Math.abs((right - left) / text.length / size - 0.6) < 0.02,
  );
  const narrowest = isJustified ? 3.2 : isFixedWidth ? 1.5 : 0.95;
  const parts: Line[] = [];
  for (const [index, fragment] of line.entries()) {
    const last = parts.at(-1);
    const isSign = (last?.length === 1 && /^[$€£¥]$/.test(lineText(last))) || /^[%)]+$/.test(fragment.text);
    if (last && ((gaps[index] ?? 0) < narrowest || isSign)) last.push(fragment);
    else parts.push([fragment]);
  }
  return parts;
}

/** A part beside the last cell starts the next cell, and one just under it continues it. */
function toRows(parts: Line[]): Row[] {
  const rows: Row[] = [];
  for (const part of parts) {
    const own = cellOf([part]);
    const row = rows.at(-1) ?? [];
    const last = row.at(-1);
    const { size } = own;
    if (last && row.length === 1 && own.top < last.bottom - size / 2) {
      // Only now is it known that the lines before were a first cell. Those that stand higher up were not.
      const level = last.lines.findIndex((line) => union(line).bottom > own.top + size / 2);
      const reach = last.lines.findLastIndex((line) => union(line).right > own.left - size / 2) + 1;
      const from = Math.max(level, reach);
      if (from > 0 && from < last.lines.length) {
        rows.splice(-1, 0, ...last.lines.slice(0, from).map((line) => [cellOf([line])]));
        Object.assign(last, cellOf(last.lines.slice(from)));
      }
    }
    const isBeside = last && own.left > last.right && own.top < union(row).bottom - size / 3;
    const isUnder = last && own.top > last.bottom - size && own.top < last.bottom + 0.6 * size && overlap(own, last);
    const isClear = own.left > (row.at(-2)?.right ?? -Infinity);
    // A cell's later lines may be read after the cells beside it, but were drawn before them.
    const wrapped = row.find((cell, index) => overlap(cell, own) && isDrawnBefore(own, row[index + 1]));
    if (isBeside) row.push(own);
    else if (wrapped && own.top < wrapped.bottom + 0.6 * size)
      Object.assign(wrapped, union([wrapped, own])).lines.push(part);
    else if (last && isUnder && isClear) Object.assign(last, union([last, own])).lines.push(part);
    else rows.push([own]);
  }
  return rows;
}

function cellOf(lines: Line[]): Cell {
  const { left, top, right, bottom } = union(lines.length === 1 ? (lines[0] as Line) : lines.flat());
  return { left, top, right, bottom, lines, size: leadOf(lines[0] as Line).size };
}

/** Hanging numbers and form fields are drawn apart from their lines, so their order says nothing. */
function isDrawnBefore(part: Cell, other: Cell | undefined): boolean {
  const [own, next] = [part.lines[0]?.[0], other?.lines[0]?.[0]];
  return !!own && !!next && own.order < next.order && next.field === undefined && !isLabel(textOf(part));
}

function overlap(a: ColumnRange, b: ColumnRange): boolean {
  return a.left < b.right && b.left < a.right;
}

function textOf({ lines }: Cell): string {
  return lines.map(lineText).join(" ");
}

/** A hanging number, a bullet or "Name:" with its words is no row of a table. */
function isFullRow(row: Row): boolean {
  if (row.length < 2 || row.length > MAX_COLUMNS || row.some(({ lines }) => lines.length > MAX_CELL_LINES))
    return false;
  const texts = row.map(textOf);
  const first = texts.findIndex((text, index) => !isLabel(text) || (index > 0 && isAmount(text)));
  const rest = texts.slice(first);
  return first >= 0 && rest.length > 1 && !(rest.length === 2 && rest[0]?.endsWith(":") && !rest[1]?.includes(":"));
}

/** The longest table that starts at this row, if there is one. */
function tableFrom(rows: Row[], start: number): OpenTable | undefined {
  if (!isFullRow(rows[start] as Row)) return undefined;
  let columns: ColumnRange[] = [];
  let widened: ColumnRange[] | undefined = columns;
  let end = start;
  for (let next = start; next < rows.length && next - end <= MAX_THIN_ROWS; next++) {
    const row = rows[next] as Row;
    const { top, left } = union(row);
    const drop = next > start ? (top - union(rows[next - 1] as Row).bottom) / (row[0] as Cell).size : 0;
    widened = drop < 3 && drop > -1 ? withRow(widened, row) : undefined;
    if (!widened) break;
    const isUnderLaterColumn = next === end && drop < 1.2 && left > (columns[0]?.right ?? Infinity);
    const fits = widened.length === columns.length;
    if (isFullRow(row) || (fits && (isUnderLaterColumn || (row.length > 1 && columns.length > 2)))) {
      [columns, end] = [widened, next + 1];
    }
  }
  const own = rows.slice(start, end);
  const grid = own.map((row) => columns.map((column) => row.find((cell) => overlap(cell, column))));
  const isAligned = columns.every((_, index) => lineUp(grid.flatMap((row) => row[index] ?? [])));
  const full = own.filter(isFullRow).length;
  const cells = grid.map((row) => row.map((cell) => cell?.lines ?? []));
  const joined = joinColumns(cells, columns);
  const width = joined[0]?.length ?? 0;
  const hasAmounts = own.slice(1).every((row) => isAmount(textOf(row.at(-1) as Cell)));
  return isAligned && width > 1 && full >= (width > 2 || hasAmounts ? 2 : 3) ? { rows: joined } : undefined;
}

/** The columns with room for this row too. Undefined when a cell bridges two of them, or two cells share one. */
function withRow(columns: ColumnRange[], row: Row): ColumnRange[] | undefined {
  const next = [...columns];
  const taken = new Set<number>();
  for (const cell of row) {
    const index = columns.findIndex((column) => overlap(column, cell));
    const column = columns[index] ?? cell;
    const wider = { left: Math.min(column.left, cell.left), right: Math.max(column.right, cell.right) };
    if (taken.has(index)) return undefined;
    if (index < 0) next.push(wider);
    else next[index] = wider;
    if (index >= 0) taken.add(index);
  }
  next.sort((a, b) => a.left - b.left);
  return next.every(({ left }, index) => left > (next[index - 1]?.right ?? -Infinity)) ? next : undefined;
}

/** Whether the cells under a heading keep to one edge or to the centre, as cells do and chance gaps do not. */
function lineUp(cells: Cell[]): boolean {
  const body = cells.slice(1);
  const edges = [(cell: Cell) => cell.left, (cell: Cell) => cell.right, (cell: Cell) => (cell.left + cell.right) / 2];
  const agrees = (cell: Cell, index: number): boolean =>
    cells
      .slice(Math.max(index - 3, 0), index + 1)
      .some((other) => edges.some((edge) => Math.abs(edge(cell) - edge(other)) < 0.4 * cell.size));
  return body.length < 2 || body.filter(agrees).length >= (body.length - 1) / 2;
}

/** Joins hanging numbers to their words, and a heading to the values that stand a little to one side of it. */
function joinColumns(rows: Line[][][], columns: ColumnRange[]): Line[][][] {
  const has = (column: number, from: number, to?: number): boolean =>
    rows.slice(from, to).some((row) => (row[column]?.length ?? 0) > 0);
  const isHeadingOnly = (column: number): boolean => has(column, 0, 1) && !has(column, 1);
  const isHeadless = (column: number): boolean => column > 0 && !has(column, 0, 1) && has(column, 1);
  const gapAfter = (column: number): number =>
    (columns[column + 1]?.left ?? Infinity) - (columns[column]?.right ?? -Infinity);
  const joins = new Set<number>();
  if (rows.every(([first = []]) => first.every((line) => isLabel(lineText(line))))) joins.add(0);
  for (const column of columns.keys()) {
    if (!isHeadless(column)) continue;
    const [side] = [column - 1, column]
      .filter((left) => isHeadingOnly(left === column ? column + 1 : left) && !joins.has(left - 1))
      .sort((a, b) => gapAfter(a) - gapAfter(b));
    if (side !== undefined) joins.add(side);
  }
  return rows.map((row) => {
    const cells: Line[][] = [];
    for (const [column, lines] of row.entries()) {
      const before = joins.has(column - 1) ? (cells.pop() ?? []) : [];
      cells.push(before.length > 0 ? [[...before.flat(), ...(lines[0] ?? [])], ...lines.slice(1)] : lines);
    }
    return cells;
  });
}
