import { format, isDateFormat } from "numfmt";
import type { XmlElement } from "../../containers/xml.ts";

/** ECMA-376 part 1, 18.8.30. Excel shows 14 and 22 in its user's own order, so we take the one that nobody misreads. */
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
const UNIX_EPOCH_SERIAL = 25569;
const DAY_MS = 86_400_000;

/** What a cell needs from the rest of its workbook. */
export interface CellContext {
  strings: string[];
  /** The number format of each cell style. */
  formats: string[];
  date1904: boolean;
}

export interface CellValue {
  text: string;
  /** Its number format shows nothing. */
  hidden?: boolean;
  /** The text is a formula for which the file holds no result. */
  uncalculated?: boolean;
}

export function numberFormats(styles: XmlElement | undefined): string[] {
  const own = styles?.child("numFmts")?.elements() ?? [];
  const codes = new Map(own.map((entry) => [entry.attribute("numFmtId"), entry.attribute("formatCode")]));
  return (styles?.child("cellXfs")?.elements() ?? []).map((style) => {
    const id = style.attribute("numFmtId") ?? "0";
    return codes.get(id) ?? BUILT_IN_FORMATS[EAST_ASIAN_DATE.test(id) ? 14 : Number(id)] ?? "General";
  });
}

/** The words of a shared string, an inline string or a note, without their phonetic guides. */
export function richText(element: XmlElement | undefined): string {
  const pieces = element?.elements().map((child) => (child.name === "r" ? child.child("t") : child)) ?? [];
  return unescaped(pieces.map((piece) => (piece?.name === "t" ? piece.text() : "")).join(""));
}

/** A cell as Excel shows it, or undefined when it points at a string that the workbook lacks. */
export function cellValue(cell: XmlElement, { strings, formats, date1904 }: CellContext): CellValue | undefined {
  const type = cell.attribute("t");
  const stored = cell.child("v")?.text() ?? "";
  const pattern = formats[Number(cell.attribute("s") ?? 0)] ?? "General";
  if (type === "inlineStr") return shown(pattern, richText(cell.child("is")) || stored);
  if (!stored) {
    const formula = type === "str" && cell.child("v") ? undefined : cell.child("f");
    return formula ? { text: `=${formula.text()}`, uncalculated: true } : { text: "" };
  }
  if (type === "s") {
    const text = strings[Number(stored)];
    return text === undefined ? undefined : shown(pattern, text);
  }
  if (type === "b") return { text: stored === "1" || stored === "true" ? "TRUE" : "FALSE" };
  if (type === "str" || type === "e") return shown(pattern, unescaped(stored));
  if (type === "d") {
    const serial = Date.parse(/T[\d:.]+$/.test(stored) ? `${stored}Z` : stored) / DAY_MS + UNIX_EPOCH_SERIAL;
    return isDate(pattern) && serial ? shown(pattern, serial) : { text: stored };
  }
  const value = Number(stored);
  if (!Number.isFinite(value)) return { text: stored };
  // A time of day or a duration counts from no date.
  const isDay = date1904 && isDate(pattern) && /[dy]/i.test(pattern.replace(/\[.*?\]|".*?"/g, ""));
  return shown(pattern, isDay ? value + DAYS_FROM_1900_TO_1904 : value);
}

function shown(pattern: string, value: string | number): CellValue {
  // Excel keeps 15 digits. It would shorten a long number to fit its column, which loses an account number.
  const plain = typeof value === "number" ? String(Number(value.toPrecision(15))) : value;
  if (!plain || /^(?:general|@)?$/i.test(pattern)) return { text: plain };
  try {
    const text = format(pattern, value).trim();
    return text ? { text: /^#+$/.test(text) ? plain : text } : { text: plain, hidden: true };
  } catch {
    return { text: plain };
  }
}

function isDate(pattern: string): boolean {
  try {
    return isDateFormat(pattern);
  } catch {
    return false;
  }
}

/** Excel writes a character that XML cannot hold as `_x000D_`. */
function unescaped(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}
