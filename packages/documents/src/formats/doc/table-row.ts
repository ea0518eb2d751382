import type { CellShape } from "../../build/grid.ts";

const TABLE_DEFINITION = 0xd608;
const VERTICAL_MERGE = 0xd62b;
const HORIZONTAL_MERGE = 0x5624;
const CELL_BYTES = 20;

/** Applies a property modifier, if it is one that shapes the cells of a row: [MS-DOC] 2.6.3. */
export function shapeCells(cells: CellShape[] | undefined, sprm: number, operand: Buffer): CellShape[] | undefined {
  if (sprm === TABLE_DEFINITION) return definedCells(operand.subarray(2));
  const join = (from: number, to: number, joins: CellShape["joins"]): CellShape[] | undefined =>
    cells?.map((cell, index) => (index >= from && index < to ? { ...cell, joins } : cell));
  const [first = 0, second = 0, third = 0] = operand;
  if (sprm === VERTICAL_MERGE) return join(second, second + 1, third === 1 ? "above" : undefined);
  return sprm === HORIZONTAL_MERGE ? join(first + 1, second, "left") : cells;
}

/** A count, the borders from left to right, and then flags for some or all of the cells. */
function definedCells(definition: Buffer): CellShape[] | undefined {
  const count = definition[0] ?? 0;
  const flagsAt = 1 + 2 * (count + 1);
  if (definition.length < flagsAt) return undefined;
  return Array.from({ length: count }, (_, index) => {
    const flags = definition[flagsAt + index * CELL_BYTES] ?? 0;
    return {
      borders: [definition.readInt16LE(1 + 2 * index), definition.readInt16LE(3 + 2 * index)],
      // Word sets the low bit on the first of some cells that are merged sideways, and the high bit on the others.
      joins: ((flags >> 5) & 3) === 1 ? "above" : (flags & 3) === 2 ? "left" : undefined,
    };
  });
}
