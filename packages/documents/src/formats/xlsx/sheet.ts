import type { XmlElement } from "../../containers/xml.ts";
import { bomb, damaged } from "../../errors.ts";
import type { TextBuilder } from "../../text-builder.ts";
import { type CellContext, type CellValue, cellValue } from "./cell-value.ts";

const MAX_COLUMNS = 16_384;
/** Shared strings and empty cells let a small file spell out far more than it holds. */
const MAX_TEXT = 128 * 1024 * 1024;

interface Cell extends CellValue {
  column: number;
}

/** Writes a line for each row that holds something. Columns that are empty throughout are left out. */
export function writeRows(out: TextBuilder, sheet: XmlElement, context: CellContext, name: string): void {
  const rows = (sheet.child("sheetData")?.elements("row") ?? []).map((row) => readRow(row, context, name));
  const used = [...new Set(rows.flat().map(({ column }) => column))].sort((a, b) => a - b);
  const places = new Map(used.map((column, place) => [column, place]));
  const hiddenColumns = hiddenColumnsOf(sheet);
  for (const cells of rows) {
    let place = 0;
    for (const [index, cell] of cells.entries()) {
      const own = places.get(cell.column) ?? 0;
      // The space is real, so that two cells never read as one word.
      if (index > 0) out.write(" ");
      out.markup("| ".repeat(Math.max(own - place, index > 0 ? 1 : 0)));
      place = own;
      writeCell(out, cell, cell.hidden || hiddenColumns[cell.column] === 1);
      if (out.length > MAX_TEXT) throw bomb(name);
    }
    out.endLine();
  }
}

function readRow(row: XmlElement, context: CellContext, name: string): Cell[] {
  const hidden = isTrue(row.attribute("hidden"));
  let column = 0;
  return row.elements("c").flatMap((cell) => {
    const letters = /^[A-Z]{1,3}/.exec(cell.attribute("r") ?? "")?.[0];
    column = letters ? [...letters].reduce((total, letter) => 26 * total + letter.charCodeAt(0) - 64, 0) : column + 1;
    const value = cellValue(cell, context);
    if (!value) throw damaged(name, "the text of some cells is missing");
    return /\S/.test(value.text) ? [{ ...value, column, hidden: hidden || (value.hidden ?? false) }] : [];
  });
}

function writeCell(out: TextBuilder, { text, uncalculated }: Cell, hidden: boolean): void {
  const write = (): void => {
    if (uncalculated) out.markup(`[formula with no saved result${text.length > 1 ? `: ${text}` : ""}]`);
    else out.write(text.replace(/[\r\n]+/g, " ").trim());
  };
  if (hidden) {
    out.markup("[hidden: ");
    out.span("hidden", undefined, write);
    out.markup("]");
  } else write();
}

function hiddenColumnsOf(sheet: XmlElement): Uint8Array {
  const hidden = new Uint8Array(MAX_COLUMNS + 1);
  for (const range of sheet.child("cols")?.elements() ?? []) {
    const [first, last] = [Number(range.attribute("min")), Number(range.attribute("max"))];
    if (isTrue(range.attribute("hidden"))) hidden.fill(1, first, last + 1);
  }
  return hidden;
}

export function isTrue(value: string | undefined): boolean {
  return value === "1" || value === "true";
}
