import type { CellRange, SheetBuilder } from "../../build/sheet.ts";
import { isTrue, type XmlElement } from "../../containers/xml.ts";
import { damaged } from "../../errors.ts";
import type { Run } from "../../model/document.ts";
import {
  builtInFormat,
  type CellStyle,
  type Font,
  isDate,
  numberRuns,
  PLAIN_STYLE,
  type RichText,
  textRuns,
  type Workbook,
} from "./cell-value.ts";

const UNIX_EPOCH_SERIAL = 25569;
const DAY_MS = 86_400_000;

export function cellStyles(styles: XmlElement | undefined): CellStyle[] {
  const own = styles?.child("numFmts")?.elements() ?? [];
  const codes = new Map(own.map((entry) => [entry.attribute("numFmtId"), entry.attribute("formatCode")]));
  const fonts = styles?.child("fonts")?.elements().map(fontOf) ?? [];
  return (styles?.child("cellXfs")?.elements() ?? []).map((style) => {
    const id = style.attribute("numFmtId") ?? "0";
    return {
      pattern: codes.get(id) ?? builtInFormat(Number(id)),
      font: fonts[Number(style.attribute("fontId"))] ?? {},
    };
  });
}

function fontOf(font: XmlElement): Font {
  const value = (name: string): string | undefined => font.child(name)?.attribute("val");
  const isOn = (name: string): boolean =>
    font.child(name) !== undefined && !/^(?:0|false|none)$/.test(value(name) ?? "");
  const position = value("vertAlign");
  return {
    name: value("name") ?? value("rFont"),
    struck: isOn("strike"),
    bold: isOn("b"),
    italic: isOn("i"),
    underline: isOn("u"),
    script: position === "superscript" ? "super" : position === "subscript" ? "sub" : undefined,
  };
}

/** A shared string, an inline string or a note, without its phonetic guides. */
export function richText(element: XmlElement | undefined): RichText {
  return (element?.elements() ?? []).flatMap((child): RichText => {
    if (child.name === "t") return [{ text: unescaped(child.text()) }];
    const font = child.child("rPr");
    return child.name === "r" ? [{ text: unescaped(child.child("t")?.text() ?? ""), font: font && fontOf(font) }] : [];
  });
}

/** Puts the cells of a `row` element in the sheet, and returns the row's number. */
export function readRow(row: XmlElement, previous: number, sheet: SheetBuilder, workbook: Workbook): number {
  const number = Number(row.attribute("r")) || previous + 1;
  if (isTrue(row.attribute("hidden"))) sheet.hiddenRows.add(number - 1);
  let column = -1;
  for (const cell of row.elements("c")) {
    column = columnOf(cell.attribute("r") ?? "") ?? column + 1;
    if (cell.children.length > 0) sheet.put(number - 1, column, cellRuns(cell, workbook));
  }
  return number;
}

/** Such as `B2:D4`. */
export function rangeOf(reference = ""): CellRange {
  const [from = "", to = from] = reference.split(":");
  const rowOf = (cell: string): number => Number(cell.replace(/\D/g, "")) - 1;
  return { top: rowOf(from), left: columnOf(from) ?? 0, bottom: rowOf(to), right: columnOf(to) ?? 0 };
}

function columnOf(cell: string): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(cell)?.[0];
  return letters ? [...letters].reduce((total, letter) => 26 * total + letter.charCodeAt(0) - 64, 0) - 1 : undefined;
}

function cellRuns(cell: XmlElement, { name, strings, styles, date1904 }: Workbook): Run[] {
  const type = cell.attribute("t");
  const stored = cell.child("v")?.text() ?? "";
  const style = styles[Number(cell.attribute("s") ?? 0)] ?? PLAIN_STYLE;
  const plain = (text: string): Run[] => textRuns([{ text }], style);
  if (type === "inlineStr") return cell.child("is") ? textRuns(richText(cell.child("is")), style) : plain(stored);
  if (!stored) {
    const formula = type === "str" && cell.child("v") ? undefined : cell.child("f")?.text();
    if (formula === undefined) return [];
    return [{ text: "", unread: { kind: "unread", what: "formula", ...(formula && { description: `=${formula}` }) } }];
  }
  if (type === "s") {
    const text = strings[Number(stored)];
    if (!text) throw damaged(name, "the text of some cells is missing");
    return textRuns(text, style);
  }
  if (type === "b") return plain(isTrue(stored) ? "TRUE" : "FALSE");
  if (type === "str" || type === "e") return plain(unescaped(stored));
  if (type === "d") {
    const serial = Date.parse(/T[\d:.]+$/.test(stored) ? `${stored}Z` : stored) / DAY_MS + UNIX_EPOCH_SERIAL;
    return isDate(style.pattern) && serial ? numberRuns(serial, style, false) : plain(stored);
  }
  return Number.isFinite(Number(stored)) ? numberRuns(Number(stored), style, date1904) : plain(stored);
}

/** Excel writes a character that XML cannot hold as `_x000D_`. */
function unescaped(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}
