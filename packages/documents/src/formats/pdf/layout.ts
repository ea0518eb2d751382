// From the fragments of a page to its blocks.
import type { Block, Cell, Table } from "../../model/document.ts";
import { type Fragment, type Line, lineText } from "./fragments.ts";
import { type Rect, union } from "./geometry.ts";
import type { Grid } from "./grids.ts";
import { findOpenTables, type OpenTable } from "./open-tables.ts";
import { type PageContext, toParagraphs } from "./paragraphs.ts";
import { readingOrder } from "./reading-order.ts";
import { readsRightToLeft } from "./right-to-left.ts";
import { type RuledCell, type RuledTable, ruledTables } from "./ruled-tables.ts";

/** A block that has its own place on the page, such as a picture. */
export interface Placed extends Rect {
  block: Block;
}

export function layOut(fragments: Fragment[], grids: Grid[], pictures: Placed[], context: PageContext): Block[] {
  const { tables, rest } = ruledTables(grids, fragments);
  const waiting = [...tables.map((table) => ({ ...table, block: ruledTable(table, context) })), ...pictures];
  waiting.sort((a, b) => a.top - b.top);
  const blocks: Block[] = [];
  for (const lines of readingOrder(rest)) {
    const column = union(lines.flat());
    let start = 0;
    const addLines = (end: number): void => {
      blocks.push(...flow(lines.slice(start, end), column, context));
      start = end;
    };
    // A table or picture comes before the first line that is under it.
    for (const [index, line] of waiting.length > 0 ? lines.entries() : []) {
      const { top } = union(line);
      const isAbove = (one: Rect): boolean =>
        one.bottom < top + 3 && one.left < column.right && one.right > column.left;
      for (const one of waiting.filter(isAbove)) {
        addLines(index);
        blocks.push(one.block);
        waiting.splice(waiting.indexOf(one), 1);
      }
    }
    addLines(lines.length);
  }
  return blocks.concat(waiting.map(({ block }) => block));
}

function flow(lines: Line[], column: Rect, context: PageContext): Block[] {
  const blocks: Block[] = [];
  let prose: Line[] = [];
  for (const found of findOpenTables(lines)) {
    if (Array.isArray(found)) prose.push(found);
    else {
      blocks.push(...toParagraphs(prose, context, column), openTable(found, context));
      prose = [];
    }
  }
  return blocks.concat(toParagraphs(prose, context, column));
}

function openTable({ rows }: OpenTable, context: PageContext): Table {
  const cells = rows.map((row) => row.map((lines): Cell => ({ blocks: toParagraphs(lines, context) })));
  return tableOf(cells, rows.flat(2));
}

function ruledTable({ rows }: RuledTable, context: PageContext): Table {
  const cellOf = ({ fragments, span, isMerged }: RuledCell): Cell => ({
    blocks: readingOrder(fragments).flatMap((lines) => toParagraphs(lines, context)),
    ...(span > 1 && { span }),
    ...(isMerged && { filler: "merged" }),
  });
  return tableOf(
    rows.map((row) => row.map(cellOf)),
    rows.flat().map(({ fragments }) => fragments),
  );
}

function tableOf(rows: Cell[][], lines: Line[]): Table {
  if (readsRightToLeft(lines.map(lineText).join(""))) for (const cells of rows) cells.reverse();
  if (isContents(rows)) {
    for (const block of rows.flat().flatMap(({ blocks }) => blocks))
      if (block.kind === "paragraph") block.inContents = true;
  }
  return { kind: "table", rows: rows.map((cells) => ({ cells })) };
}

/** A table of contents ends its rows with page numbers, which never fall. */
function isContents(rows: Cell[][]): boolean {
  const ends = rows.map((cells) => cells.at(-1)?.blocks[0]);
  const texts = ends.map((block) => (block?.kind === "paragraph" ? block.runs.map(({ text }) => text).join("") : ""));
  const pages = texts.filter((text) => /^\d{1,3}$/.test(text)).map(Number);
  return (
    pages.length >= Math.max(4, 0.6 * rows.length) && pages.every((page, index) => page >= (pages[index - 1] ?? 0))
  );
}
