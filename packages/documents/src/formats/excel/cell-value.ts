// What Excel shows for a value, in either of its formats.
import { format, isDateFormat } from "numfmt";
import { hide } from "../../build/sheet.ts";
import { isSymbolFont, symbolText } from "../../build/symbols.ts";
import type { Block, CommentThread, Run } from "../../model/document.ts";
import { paragraphOf, STRUCK } from "../../model/query.ts";

/** ECMA-376 part 1, 18.8.30. Excel shows 14 and 22 in its user's own order, so we use year, month and day. */
const BUILT_IN_FORMATS: Record<string, string> = {
  1: "0",
  2: "0.00",
  3: "#,##0",
  4: "#,##0.00",
  5: "$#,##0_);($#,##0)",
  6: "$#,##0_);($#,##0)",
  7: "$#,##0.00_);($#,##0.00)",
  8: "$#,##0.00_);($#,##0.00)",
  9: "0%",
  10: "0.00%",
  11: "0.00E+00",
  12: "# ?/?",
  13: "# ??/??",
  14: "yyyy-mm-dd",
  15: "d-mmm-yy",
  16: "d-mmm",
  17: "mmm-yy",
  18: "h:mm AM/PM",
  19: "h:mm:ss AM/PM",
  20: "h:mm",
  21: "h:mm:ss",
  22: "yyyy-mm-dd h:mm",
  37: "#,##0_);(#,##0)",
  38: "#,##0_);(#,##0)",
  39: "#,##0.00_);(#,##0.00)",
  40: "#,##0.00_);(#,##0.00)",
  41: '#,##0;(#,##0);"-"',
  42: '$#,##0;$(#,##0);$"-"',
  43: '#,##0.00;(#,##0.00);"-"',
  44: '$#,##0.00;$(#,##0.00);$"-"',
  45: "mm:ss",
  46: "[h]:mm:ss",
  47: "mm:ss.0",
  48: "##0.0E+0",
};
const EAST_ASIAN_DATE = /^(?:2[7-9]|3[016]|5[0-8])$/;
const DAYS_FROM_1900_TO_1904 = 1462;
/** Codes for fonts, sizes, colours and page numbers in a header or footer. `&&` is a real ampersand. */
const MARGIN_CODES = /&(?:"[^"]*"|\d+|K[\dA-F+-]{6}|[A-Z&])/gi;
const AS_STORED = /^(?:general|@)?$/i;
const STRUCK_ONLY = [STRUCK];

export interface Font extends Pick<Run, "bold" | "italic" | "underline" | "script"> {
  name?: string | undefined;
  struck?: boolean;
}

export interface CellStyle {
  /** Its number format. */
  pattern: string;
  font: Font;
}

/** A piece without a font has that of its cell. */
export type RichText = { text: string; font?: Font | undefined }[];

/** What a cell needs from the rest of its workbook. */
export interface Workbook {
  name: string;
  strings: RichText[];
  styles: CellStyle[];
  date1904: boolean;
}

export const PLAIN_STYLE: CellStyle = { pattern: "General", font: {} };

export function builtInFormat(id: number): string {
  return BUILT_IN_FORMATS[EAST_ASIAN_DATE.test(String(id)) ? 14 : id] ?? "General";
}

export function textRuns(pieces: RichText, style: CellStyle): Run[] {
  const runs = pieces.map(({ text, font = style.font }) => runOf(text.replace(/[\r\n]+/g, " "), font));
  if (AS_STORED.test(style.pattern)) return runs;
  const text = runs.map((run) => run.text).join("");
  const shown = formatted(style.pattern, text) ?? text;
  if (!shown) runs.forEach(hide);
  return shown && shown !== text.trim() && runs.length === 1 ? [{ ...runs[0], text: shown }] : runs;
}

export function numberRuns(value: number, { pattern, font }: CellStyle, date1904: boolean): Run[] {
  // A time of day or a duration counts from no date.
  const isDay = date1904 && isDate(pattern) && /[dy]/i.test(pattern.replace(/\[.*?\]|".*?"/g, ""));
  const shown = AS_STORED.test(pattern)
    ? undefined
    : formatted(pattern, isDay ? value + DAYS_FROM_1900_TO_1904 : value);
  // Excel keeps 15 digits. It would shorten a long number to fit its column, which loses an account number.
  const run = runOf(shown || String(Number(value.toPrecision(15))), font);
  if (shown === "") hide(run);
  return [run];
}

function runOf(text: string, { name, struck, bold, italic, underline, script }: Font): Run {
  const run: Run = { text: isSymbolFont(name) ? symbolText(text, name) : text };
  if (struck) run.marks = STRUCK_ONLY;
  if (bold) run.bold = true;
  if (italic) run.italic = true;
  if (underline) run.underline = true;
  if (script) run.script = script;
  return run;
}

/** Empty when the format shows nothing, and undefined when it cannot show this value. */
function formatted(pattern: string, value: string | number): string | undefined {
  try {
    const text = format(pattern, value).trim();
    return /^#+$/.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

export function isDate(pattern: string): boolean {
  try {
    return isDateFormat(pattern);
  } catch {
    return false;
  }
}

/** A sheet's header or footer, unless it only numbers the pages. */
export function marginBlocks(what: "header" | "footer", coded: string): Block[] {
  const text = coded.replace(MARGIN_CODES, (code) => (code === "&&" ? "&" : /^&[LCR]$/.test(code) ? " " : ""));
  if (/^\s*(?:Page)?\s*$/.test(text)) return [];
  return [{ kind: "inset", what, blocks: [paragraphOf(text.replace(/\s+/g, " "))] }];
}

export function noteThread(sheet: number, cell: string, author: string | undefined, text: string): CommentThread {
  const id = `${sheet + 1}!${cell}`;
  const blocks = [paragraphOf(text.replace(/\s+/g, " "))];
  return { id, cell, comments: [{ id, author: author || "unknown author", blocks }] };
}
