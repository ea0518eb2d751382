// An Excel workbook of plain tables. It has no formula, link, author or date, and the same tables give the same bytes.
import { contentTypesXml, relationshipsXml } from "../../containers/relationships.ts";
import { escapeXml, RELATIONSHIP_NAMESPACE, XML_HEADER } from "../../containers/write-xml.ts";
import { createZip } from "../../containers/write-zip.ts";
import { DocumentError } from "../../errors.ts";
import { cellValue } from "./cell-value.ts";

export interface Column {
  heading: string;
  /** Its cells stay text even where they look like numbers or dates, as a clause number must. */
  textOnly?: boolean;
}

/** A cell with `warning` is shaded. */
export type SheetCell = string | { text: string; warning: boolean };

export interface Sheet {
  name: string;
  columns: Column[];
  rows: SheetCell[][];
}

const MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";
const LONGEST_CELL = 32_767;
const LONGEST_SHEET_NAME = 31;
const FIRST_OWN_FORMAT = 164;
/** The built-in format `@`, under which a cell stays text even after someone has edited it. */
const TEXT_FORMAT = 49;
/** A wider sheet would be too small to read on one page across. */
const WIDTH_OF_A_PAGE = 220;
/** In characters, like a column's width. */
const CELL_PADDING = 3;
const LINE_POINTS = 15;
const TALLEST_ROW = 409;
const FILLS = { none: 0, heading: 2, warning: 3 };

const textOf = (cell: SheetCell | undefined): string => (typeof cell === "object" ? cell.text : (cell ?? ""));

/** Hands out an index for each look that a cell asks for. */
class Styles {
  readonly #formats: string[] = [];
  readonly #looks = ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'];

  /** With no `format`, the cell is text. Excel shows a long text in the text format as ####, so that gets none. */
  indexOf(fill: keyof typeof FILLS, format: string | undefined, isLong: boolean): number {
    if (format && !this.#formats.includes(format)) this.#formats.push(format);
    const id = format ? FIRST_OWN_FORMAT + this.#formats.indexOf(format) : isLong ? 0 : TEXT_FORMAT;
    const look =
      `<xf numFmtId="${id}" fontId="${Number(fill === "heading")}" fillId="${FILLS[fill]}" borderId="1" xfId="0"` +
      `${format ? "" : ' quotePrefix="1"'} applyNumberFormat="1" applyFont="1" applyFill="1" applyBorder="1" applyAlignment="1">` +
      `<alignment horizontal="${format ? "right" : "left"}" vertical="top" wrapText="1" indent="1"/></xf>`;
    if (!this.#looks.includes(look)) this.#looks.push(look);
    return this.#looks.indexOf(look);
  }

  xml(): string {
    const formats = this.#formats.map(
      (code, index) => `<numFmt numFmtId="${FIRST_OWN_FORMAT + index}" formatCode="${escapeXml(code)}"/>`,
    );
    const font = (look: string): string => `<font>${look}<name val="Calibri"/><family val="2"/></font>`;
    const fill = (rgb: string): string =>
      `<fill><patternFill patternType="solid"><fgColor rgb="${rgb}"/></patternFill></fill>`;
    const sides = ["left", "right", "top", "bottom"].map(
      (side) => `<${side} style="thin"><color rgb="FFCFD4DA"/></${side}>`,
    );
    return [
      `${XML_HEADER}<styleSheet xmlns="${MAIN}">`,
      formats.length > 0 ? `<numFmts count="${formats.length}">${formats.join("")}</numFmts>` : "",
      `<fonts count="2">${font('<sz val="11"/>')}${font('<b/><sz val="11"/><color rgb="FFFFFFFF"/>')}</fonts>`,
      '<fills count="4"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>',
      `${fill("FF24364B")}${fill("FFFDE9C9")}</fills>`,
      `<borders count="2"><border><left/><right/><top/><bottom/><diagonal/></border><border>${sides.join("")}<diagonal/></border></borders>`,
      '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>',
      `<cellXfs count="${this.#looks.length}">${this.#looks.join("")}</cellXfs>`,
      '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
    ].join("");
  }
}

/** A, B, … Z, AA. */
function letterOf(column: number): string {
  return (column >= 26 ? letterOf(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26));
}

/** Excel reads `_x0041_` as the letter A, unless its underscore is itself written that way. */
const escapeCell = (text: string): string => escapeXml(text.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_"));

/** Wide enough for most of a column's cells, and for its heading in three lines beside the filter's button. */
function widthOf({ columns, rows }: Sheet, column: number): number {
  const texts = rows.map((row) => textOf(row[column]));
  const longestLine = (text: string): number => Math.max(...text.split("\n").map(({ length }) => length));
  const lengths = texts.map(longestLine).sort((a, b) => a - b);
  const usual = lengths[Math.floor(lengths.length * 0.9)] ?? 0;
  const heading = columns[column]?.heading.length ?? 0;
  // A number or a date cannot wrap, and shows as #### where it does not fit. A month may be written out.
  const unwrapped = texts.some((text) => cellValue(text)) ? 21 : 10;
  const wrapped = usual <= 30 ? usual + 4 : 34 + (usual - 30) / 6;
  return Math.ceil(Math.min(60, Math.max(unwrapped, wrapped, Math.min(heading + 5, 22), heading / 3 + 5)));
}

/** How many lines `text` takes when it wraps between words. It errs towards too many, since too few would hide words. */
function linesIn(text: string, width: number): number {
  const room = width - CELL_PADDING;
  let lines = 0;
  for (const paragraph of text.split("\n")) {
    let used = 0;
    lines++;
    for (const word of paragraph.split(" ")) {
      // Capitals are wider than the digit by which a column is measured, and Chinese and Japanese twice as wide.
      const length =
        word.length +
        word.replace(/\P{Lu}/gu, "").length / 4 +
        word.replace(/[^\u2e80-\ud7ff\uff00-\uff60]/g, "").length;
      if (used > 0 && used + length > room) [lines, used] = [lines + 1, 0];
      const overflow = Math.max(0, Math.ceil(length / room) - 1);
      lines += overflow;
      used += length - overflow * room + 1;
    }
  }
  return lines;
}

/** LibreOffice and most viewers do not fit a row to its wrapped text, and would show only the first line. */
function heightOf(cells: SheetCell[], widths: number[]): number {
  const lines = Math.max(...widths.map((width, column) => linesIn(textOf(cells[column]), width)));
  return Math.min(TALLEST_ROW, lines * LINE_POINTS + 5);
}

function sheetXml(sheet: Sheet, styles: Styles): string {
  const { name, columns, rows } = sheet;
  function cellXml(cell: SheetCell | undefined, column: number, row: number): string {
    const [text, place] = [textOf(cell), `${letterOf(column)}${row + 1}`];
    if (text.length > LONGEST_CELL) {
      const message = `Cell ${place} of ${name} has more than the ${LONGEST_CELL} characters that Excel allows. Split it over several rows.`;
      throw new DocumentError("file_too_large", message);
    }
    const typed = row === 0 || columns[column]?.textOnly ? undefined : cellValue(text);
    const fill = row === 0 ? "heading" : typeof cell === "object" && cell.warning ? "warning" : "none";
    const opening = `<c r="${place}" s="${styles.indexOf(fill, typed?.format, text.length > 255)}"`;
    if (typed) return `${opening}><v>${typed.value}</v></c>`;
    return text
      ? `${opening} t="inlineStr"><is><t xml:space="preserve">${escapeCell(text)}</t></is></c>`
      : `${opening}/>`;
  }
  const widths = columns.map((_, column) => widthOf(sheet, column));
  const pages = Math.ceil(widths.reduce((sum, width) => sum + width) / WIDTH_OF_A_PAGE);
  const pane =
    columns.length > 4
      ? 'xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight"'
      : 'ySplit="1" topLeftCell="A2" activePane="bottomLeft"';
  const area = `A1:${letterOf(columns.length - 1)}${rows.length + 1}`;
  return [
    `${XML_HEADER}<worksheet xmlns="${MAIN}"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><dimension ref="${area}"/>`,
    `<sheetViews><sheetView workbookViewId="0"><pane ${pane} state="frozen"/></sheetView></sheetViews><cols>`,
    ...widths.map((width, index) => `<col min="${index + 1}" max="${index + 1}" width="${width}" customWidth="1"/>`),
    "</cols><sheetData>",
    ...[columns.map(({ heading }) => heading), ...rows].map(
      (cells, row) =>
        `<row r="${row + 1}" ht="${heightOf(cells, widths)}">${columns.map((_, column) => cellXml(cells[column], column, row)).join("")}</row>`,
    ),
    `</sheetData><autoFilter ref="${area}"/>`,
    '<pageMargins left="0.4" right="0.4" top="0.5" bottom="0.5" header="0.3" footer="0.3"/>',
    `<pageSetup orientation="landscape" fitToWidth="${pages}" fitToHeight="0"/>`,
    `<ignoredErrors><ignoredError sqref="${area}" numberStoredAsText="1"/></ignoredErrors></worksheet>`,
  ].join("");
}

/** Excel calls a file damaged when a sheet's name is long, repeats another, is History, or has one of a few signs. */
function sheetNames(sheets: Sheet[]): string[] {
  const taken = new Set(["history"]);
  return sheets.map(({ name }) => {
    const plain =
      name
        .replace(/[\s\p{Cc}:\\/?*[\]]+/gu, " ")
        .replaceAll("'", "’")
        .trim() || "Table";
    for (let count = 1; ; count++) {
      const suffix = count > 1 ? ` ${count}` : "";
      const candidate =
        plain
          .slice(0, LONGEST_SHEET_NAME - suffix.length)
          .toWellFormed()
          .trim() + suffix;
      if (taken.has(candidate.toLowerCase())) continue;
      taken.add(candidate.toLowerCase());
      return candidate;
    }
  });
}

function workbookXml(sheets: Sheet[]): string {
  const names = sheetNames(sheets).map(escapeXml);
  const ranges = sheets.map(({ columns, rows }, index) => {
    const sheet = `'${names[index]}'!`;
    const area = `${sheet}$A$1:$${letterOf(columns.length - 1)}$${rows.length + 1}`;
    return (
      `<definedName name="_xlnm._FilterDatabase" localSheetId="${index}" hidden="1">${area}</definedName>` +
      `<definedName name="_xlnm.Print_Titles" localSheetId="${index}">${sheet}$A:$A,${sheet}$1:$1</definedName>`
    );
  });
  return [
    `${XML_HEADER}<workbook xmlns="${MAIN}" xmlns:r="${RELATIONSHIP_NAMESPACE}"><bookViews><workbookView/></bookViews><sheets>`,
    ...names.map((name, index) => `<sheet name="${name}" sheetId="${index + 1}" r:id="rId${index + 1}"/>`),
    `</sheets><definedNames>${ranges.join("")}</definedNames></workbook>`,
  ].join("");
}

/** Each sheet has a frozen heading row with filters, wrapped text, and real dates and numbers. */
export function writeWorkbook(sheets: Sheet[]): Uint8Array {
  const styles = new Styles();
  const parts = sheets.map((sheet, index) => ({
    type: "worksheet",
    path: `worksheets/sheet${index + 1}.xml`,
    xml: sheetXml(sheet, styles),
  }));
  parts.push({ type: "styles", path: "styles.xml", xml: styles.xml() });
  const link = ({ type, path }: { type: string; path: string }, index: number) => ({
    id: `rId${index + 1}`,
    uri: `${RELATIONSHIP_NAMESPACE}/${type}`,
    target: path,
  });
  return createZip({
    "[Content_Types].xml": contentTypesXml([
      ["xl/workbook.xml", `${TYPE}.sheet.main+xml`],
      ...parts.map(({ type, path }): [string, string] => [`xl/${path}`, `${TYPE}.${type}+xml`]),
    ]),
    "_rels/.rels": relationshipsXml([link({ type: "officeDocument", path: "xl/workbook.xml" }, 0)]),
    "xl/workbook.xml": workbookXml(sheets),
    "xl/_rels/workbook.xml.rels": relationshipsXml(parts.map(link)),
    ...Object.fromEntries(parts.map(({ path, xml }) => [`xl/${path}`, xml])),
  });
}
