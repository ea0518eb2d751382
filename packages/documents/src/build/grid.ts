// Puts each cell of a table in its column, however the format says where it stands.
import type { Cell, Row } from "../model/document.ts";

/** Borders that are closer than this many twips, about 2 mm, are one border that was dragged by hand. */
const SAME_BORDER = 120;
/** No real table is wider, and this bounds what one merged cell can add to each row below it. */
const MAX_SPAN = 256;

export interface CellShape {
  /** How many columns and rows it covers, as HTML and ODT say it. */
  columns?: number;
  rows?: number;
  /** Its left and right borders in twips, as .doc and RTF say it. */
  borders?: [left: number, right: number];
  /** It continues a neighbour. */
  joins?: "above" | "left" | undefined;
}

export type OpenRow = { cell: Cell; shape: CellShape }[];

export function layOutRows(rows: OpenRow[]): Row[] {
  const hasBorders = rows.every((row) => row.every(({ shape }) => shape.borders));
  const columnAt = hasBorders ? columnsOf(rows) : undefined;
  /** By column: the cells that reach down into later rows. */
  const hanging = new Map<number, { span: number; lastRow: number }>();
  return rows.map((row, index) => {
    const cells: Cell[] = [];
    let column = 0;
    const put = (cell: Cell, span: number): void => {
      cells.push(span > 1 ? { ...cell, span } : cell);
      column += span;
    };
    const passHanging = (): void => {
      for (let above = hanging.get(column); above && above.lastRow >= index; above = hanging.get(column)) {
        put({ blocks: [], filler: "merged" }, above.span);
      }
    };
    for (const { cell, shape } of row) {
      passHanging();
      const [left, right] = (columnAt && shape.borders?.map(columnAt)) || [];
      if (left !== undefined && left > column) put({ blocks: [], filler: "skipped" }, left - column);
      const span = Math.max(1, Math.min(right === undefined ? shape.columns || 1 : right - column, MAX_SPAN));
      const before = cells.at(-1);
      if (shape.joins === "left" && before) {
        before.span = (before.span ?? 1) + span;
        before.blocks = before.blocks.concat(cell.blocks);
        column += span;
        continue;
      }
      const lastRow = index + (shape.rows ?? 1) - 1;
      if (lastRow > index && column < MAX_SPAN) hanging.set(column, { span, lastRow });
      put(shape.joins === "above" ? { ...cell, filler: "merged" } : cell, span);
    }
    passHanging();
    return { cells };
  });
}

/** Returns the number of the column that starts at a border. */
function columnsOf(rows: OpenRow[]): (border: number) => number {
  const borders = [...new Set(rows.flat().flatMap(({ shape }) => shape.borders ?? []))].sort((a, b) => a - b);
  const columns = new Map<number, number>();
  let column = -1;
  let start = Number.NEGATIVE_INFINITY;
  for (const border of borders) {
    if (border - start > SAME_BORDER) [column, start] = [column + 1, border];
    columns.set(border, column);
  }
  return (border) => columns.get(border) ?? 0;
}
