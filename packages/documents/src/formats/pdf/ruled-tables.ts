// Tables whose lines are drawn.
import { type Fragment, leadOf, lineText, toLines } from "./fragments.ts";
import { area, holdsCentre, type Rect } from "./geometry.ts";
import { type Grid, isRuled } from "./grids.ts";
import { isAmount } from "./open-tables.ts";

const MAX_CELLS = 20_000;

export interface RuledCell {
  fragments: Fragment[];
  span: number;
  /** It continues the cell above. */
  isMerged?: boolean;
}

export interface RuledTable extends Rect {
  rows: RuledCell[][];
}

/** The tables that these grids frame, from the top, and the fragments that are in none of them. */
export function ruledTables(grids: Grid[], fragments: Fragment[]): { tables: RuledTable[]; rest: Fragment[] } {
  const tables: RuledTable[] = [];
  let rest = fragments;
  for (const grid of grids.filter(isTableGrid).sort((a, b) => area(a) - area(b))) {
    if (tables.some((table) => holdsCentre(grid, table))) continue;
    const rows = rowsOf(
      grid,
      rest.filter((fragment) => holdsCentre(grid, fragment)),
    );
    // One row of tall cells is a frame round a page with a line between its columns.
    const filled = rows.filter((cells) => cells.filter((cell) => cell.fragments.length > 0).length > 1);
    const isFrame = filled.length === 1 && filled[0]?.some((cell) => toLines(cell.fragments).length > 25);
    if (filled.length === 0 || isFrame) continue;
    tables.push({ left: grid.left, top: grid.top, right: grid.right, bottom: grid.bottom, rows });
    rest = rest.filter((fragment) => !holdsCentre(grid, fragment));
  }
  return { tables: tables.sort((a, b) => a.top - b.top), rest };
}

export function isTableGrid({ xs, ys }: Grid): boolean {
  return xs.length > 2 && ys.length > 1 && xs.length * ys.length < MAX_CELLS;
}

function rowsOf(grid: Grid, fragments: Fragment[]): RuledCell[][] {
  const { xs, ys } = grid;
  const middle = (edges: number[], index: number): number => ((edges[index] ?? 0) + (edges[index + 1] ?? 0)) / 2;
  /** For each row and column, the cell that takes the words printed there. */
  const owners: RuledCell[][] = [];
  const rows = ys.slice(1).map((_, row) => {
    const cells: RuledCell[] = [];
    const own: RuledCell[] = [];
    for (let column = 0, span = 1; column < xs.length - 1; column += span) {
      span = 1;
      while (column + span < xs.length - 1 && !isRuled(grid, xs[column + span] ?? 0, middle(ys, row), false)) span++;
      const above = owners[row - 1]?.[column];
      const isOpen = above?.span === span && !isRuled(grid, middle(xs, column), ys[row] ?? 0, true);
      const cell: RuledCell = { fragments: [], span, isMerged: isOpen };
      cells.push(cell);
      for (let more = 0; more < span; more++) own.push(isOpen ? above : cell);
    }
    owners.push(own);
    return cells;
  });
  const indexAt = (edges: number[], at: number): number =>
    Math.min(
      Math.max(
        edges.findLastIndex((edge) => edge <= at),
        0,
      ),
      edges.length - 2,
    );
  for (const fragment of fragments) {
    const row = owners[indexAt(ys, fragment.y - 0.3 * fragment.size)];
    row?.[indexAt(xs, (fragment.left + fragment.right) / 2)]?.fragments.push(fragment);
  }
  return rows.filter((cells) => cells.some((cell) => cell.fragments.length > 0)).flatMap(splitAtAmounts);
}

/** A price list often has no rules between its items. Each amount then starts a row. */
function splitAtAmounts(cells: RuledCell[]): RuledCell[][] {
  const stacks = cells.map(({ fragments }) => toLines(fragments));
  const amounts = stacks.findLast((lines) => lines.length > 1 && lines.every((line) => isAmount(lineText(line))));
  const starts = (amounts ?? []).map(leadOf).map(({ y, size }) => y - size / 2);
  const isBesideEach = (lines: Fragment[][]): boolean =>
    lines !== amounts &&
    starts.every((start) => lines.map(leadOf).some(({ y, size }) => y > start && y < start + size));
  if (!amounts || !stacks.some(isBesideEach)) return [cells];
  return starts.map((start, index) =>
    cells.map((cell) => ({
      ...cell,
      fragments: cell.fragments.filter(({ y }) => (index === 0 || y > start) && y <= (starts[index + 1] ?? Infinity)),
    })),
  );
}
