// The table of a spreadsheet, whichever format its cells came from.
import { bomb, DocumentError } from "../errors.ts";
import type { Block, Cell, Row, Run } from "../model/document.ts";
import { HIDDEN } from "../model/query.ts";

/** More cells than this would not fit in the memory that one reading may use. */
export const MAX_CELLS = 1_600_000;
/** Shared strings let a small file spell out far more than it holds. */
const MAX_TEXT = 128 * 1024 * 1024;

/** Rows and columns count from 0, and both ends are included. */
export interface CellRange {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

/** What the sheets of one workbook have spelled out so far. */
export class CellBudget {
  readonly #name: string;
  #cells = 0;
  #characters = 0;

  constructor(name: string) {
    this.#name = name;
  }

  spend(cells: number, characters = 0): void {
    this.#cells += cells;
    this.#characters += characters;
    if (this.#characters > MAX_TEXT) throw bomb(this.#name);
    if (this.#cells > MAX_CELLS) throw tooManyCells(this.#name);
  }
}

export function tooManyCells(name: string): DocumentError {
  return new DocumentError(
    "file_too_large",
    `${name} has more than ${MAX_CELLS / 1e6} million cells, which is too many to read. Save the sheets or columns that matter as a new file, or as CSV.`,
  );
}

/** Collects the cells that hold something. Rows and columns that are empty throughout are left out of the table. */
export class SheetBuilder {
  readonly hiddenRows = new Set<number>();
  readonly hiddenColumns = new Uint8Array(16_384);
  readonly merges: CellRange[] = [];
  readonly #rows = new Map<number, { columns: number[]; cells: Run[][] }>();
  readonly #budget: CellBudget;

  constructor(budget: CellBudget) {
    this.#budget = budget;
  }

  put(row: number, column: number, runs: Run[]): void {
    if (!runs.some(({ text, unread }) => unread || /\S/.test(text))) return;
    this.#budget.spend(
      1,
      runs.reduce((total, { text }) => total + text.length, 0),
    );
    const own = this.#rows.get(row) ?? { columns: [], cells: [] };
    this.#rows.set(row, own);
    own.columns.push(column);
    own.cells.push(runs);
  }

  finish(): Block[] {
    const used = new Set<number>();
    for (const { columns } of this.#rows.values()) for (const column of columns) used.add(column);
    const columns = [...used].sort((a, b) => a - b);
    const places = new Map(columns.map((column, place) => [column, place]));
    const waiting = this.merges.toSorted((a, b) => b.top - a.top);
    let merges: CellRange[] = [];
    const rows: Row[] = [];
    for (const [number, own] of [...this.#rows].sort(([a], [b]) => a - b)) {
      const grid: (Cell | undefined)[] = [];
      for (const [index, column] of own.columns.entries()) {
        const runs = own.cells[index] ?? [];
        if (this.hiddenRows.has(number) || this.hiddenColumns[column]) for (const run of runs) hide(run);
        grid[places.get(column) ?? 0] = { blocks: [{ kind: "paragraph", runs, place: "" }] };
      }
      while ((waiting.at(-1)?.top ?? Number.POSITIVE_INFINITY) <= number) merges.push(waiting.pop() as CellRange);
      merges = merges.filter(({ bottom }) => bottom >= number);
      for (const range of merges) merge(grid, range, number, columns);
      this.#budget.spend(grid.length - own.columns.length + merges.length);
      rows.push({ cells: cellsOf(grid) });
      this.#rows.delete(number);
    }
    return rows.length > 0 ? [{ kind: "table", rows }] : [];
  }
}

export function hide(run: Run): void {
  if (!run.marks?.includes(HIDDEN)) run.marks = [HIDDEN, ...(run.marks ?? [])];
}

/** A merged range shows only its first cell. What the others still hold stays in its own column, as hidden. */
function merge(grid: (Cell | undefined)[], { top, left, right }: CellRange, row: number, columns: number[]): void {
  const first = columns.findIndex((column) => column >= left);
  const last = columns.findLastIndex((column) => column <= right);
  if (first < 0 || last < first) return;
  const covered = grid.slice(row === top && columns[first] === left ? first + 1 : first, last + 1);
  const unseen = covered.flatMap((cell) => cell?.blocks ?? []);
  for (const block of unseen) if (block.kind === "paragraph") block.runs.forEach(hide);
  if (unseen.length > 0 || (row === top && !grid[first])) return;
  grid[first] = {
    ...(grid[first] ?? { blocks: [], filler: "merged" }),
    ...(last > first && { span: last - first + 1 }),
  };
}

function cellsOf(grid: (Cell | undefined)[]): Cell[] {
  const cells: Cell[] = [];
  for (let place = 0; place < grid.length; place += grid[place]?.span ?? 1) cells.push(grid[place] ?? { blocks: [] });
  return cells;
}
