import { CellBudget, SheetBuilder } from "../../build/sheet.ts";
import { damaged, passwordProtected, unsupported } from "../../errors.ts";
import type { Block, CommentThread, Document, Run, Sheet } from "../../model/document.ts";
import { paragraphOf } from "../../model/query.ts";
import {
  builtInFormat,
  type CellStyle,
  type Font,
  marginBlocks,
  noteThread,
  numberRuns,
  PLAIN_STYLE,
  textRuns,
  type Workbook,
} from "./cell-value.ts";
import { RecordReader, recordsAt, type XlsRecord } from "./xls-records.ts";

/** Record types: [MS-XLS] 2.3. */
const BOOK = { date1904: 0x22, password: 0x2f, font: 0x31, sheet: 0x85, style: 0xe0, strings: 0xfc, format: 0x41e };
const CELL = { formula: 0x06, numbers: 0xbd, shared: 0xfd, number: 0x203, label: 0x204, flag: 0x205, packed: 0x27e };
const SHEET = {
  header: 0x14,
  footer: 0x15,
  note: 0x1c,
  object: 0x5d,
  columns: 0x7d,
  merges: 0xe5,
  objectText: 0x1b6,
  formulaText: 0x207,
  row: 0x208,
};
const CELL_TYPES = new Set(Object.values(CELL));
const EXCEL_97 = 0x0600;
const PICTURE = 8;
const ERRORS: Record<number, string> = {
  0: "#NULL!",
  7: "#DIV/0!",
  15: "#VALUE!",
  23: "#REF!",
  29: "#NAME?",
  36: "#NUM!",
};

interface XlsWorkbook extends Workbook {
  sheets: { name: string; hidden: boolean; start: number }[];
}

/** Every sheet of an Excel 97-2003 workbook, whose `Workbook` stream this is. */
export function readXls(stream: Buffer, name: string): Document {
  const workbook = readWorkbook(stream, name);
  const starts = new Set(workbook.sheets.map(({ start }) => start));
  if (starts.size === 0 || starts.size < workbook.sheets.length) throw damaged(name, "its list of sheets is broken");
  const budget = new CellBudget(name);
  const sheets = workbook.sheets.map(({ name: title, hidden, start }, index) => {
    const { blocks, threads } = readSheet(recordsAt(stream, start), index, workbook, new SheetBuilder(budget));
    const threadIds = threads.map(({ id }) => id);
    return { threads, sheet: { kind: "sheet", name: title, ...(hidden && { hidden }), blocks, threadIds } as Sheet };
  });
  const threads = sheets.flatMap((one) => one.threads);
  return { format: "xls", body: sheets.map(({ sheet }) => sheet), margins: [], threads };
}

/** The string that follows its length, which takes `lengthBytes` from `at`. */
function stringAt(record: XlsRecord, at: number, lengthBytes = 2): string {
  const reader = new RecordReader(record, at);
  const length = reader.number(lengthBytes);
  return length > 0 ? reader.string(length).text : "";
}

function readWorkbook(stream: Buffer, name: string): XlsWorkbook {
  if (stream.readUInt16LE(4) !== EXCEL_97) {
    throw unsupported(name, "a workbook from before Excel 97", "Save it as .xlsx and try again.");
  }
  const workbook: XlsWorkbook = { name, sheets: [], strings: [], styles: [], date1904: false };
  const fonts: Font[] = [];
  const patterns = new Map<number, string>();
  // No font has the number 4.
  const fontAt = (index: number): Font => fonts[index < 4 ? index : index - 1] ?? {};
  for (const record of recordsAt(stream, 0)) {
    const { type, data } = record;
    if (type === BOOK.password) throw passwordProtected(name, "Excel");
    if (type === BOOK.date1904) workbook.date1904 = data.readUInt16LE(0) === 1;
    else if (type === BOOK.font) fonts.push(fontOf(record));
    else if (type === BOOK.format) patterns.set(data.readUInt16LE(0), stringAt(record, 2));
    else if (type === BOOK.style) {
      const id = data.readUInt16LE(2);
      workbook.styles.push({ font: fontAt(data.readUInt16LE(0)), pattern: patterns.get(id) ?? builtInFormat(id) });
    } else if (type === BOOK.sheet && data.readUInt8(5) !== 6) {
      const hidden = (data.readUInt8(4) & 3) > 0;
      workbook.sheets.push({ start: data.readUInt32LE(0), hidden, name: stringAt(record, 6, 1) });
    } else if (type === BOOK.strings) {
      for (const reader = new RecordReader(record, 8); reader.hasMore; ) {
        const { text, fonts: changes } = reader.string(reader.number(2));
        const pieces = changes.map(([from, font], index) => ({
          text: text.slice(from, changes[index + 1]?.[0]),
          font: fontAt(font),
        }));
        workbook.strings.push([{ text: text.slice(0, changes[0]?.[0]) }, ...pieces]);
      }
    }
  }
  return workbook;
}

function fontOf(record: XlsRecord): Font {
  const { data } = record;
  return {
    name: stringAt(record, 14, 1),
    italic: (data.readUInt8(2) & 2) > 0,
    struck: (data.readUInt8(2) & 8) > 0,
    bold: data.readUInt16LE(6) >= 600,
    script: ([undefined, "super", "sub"] as const)[data.readUInt16LE(8)],
    underline: data.readUInt8(10) > 0,
  };
}

function readSheet(
  records: Iterable<XlsRecord>,
  index: number,
  workbook: Workbook,
  cells: SheetBuilder,
): { blocks: Block[]; threads: CommentThread[] } {
  const drawings: Block[] = [];
  const margins: Block[] = [];
  const threads: CommentThread[] = [];
  /** The words of text boxes and notes, by the id of their object. */
  const texts = new Map<number, string>();
  let object = 0;
  let formula: Buffer | undefined;
  for (const record of records) {
    const { type, data } = record;
    const word = (at: number): number => data.readUInt16LE(at);
    if (CELL_TYPES.has(type)) {
      if (type === CELL.formula) formula = data;
      for (const [step, runs] of cellRuns(record, workbook).entries()) cells.put(word(0), word(2) + step, runs);
    } else if (type === SHEET.formulaText && formula) {
      const style = workbook.styles[formula.readUInt16LE(4)] ?? PLAIN_STYLE;
      cells.put(formula.readUInt16LE(0), formula.readUInt16LE(2), textRuns([{ text: stringAt(record, 0) }], style));
    } else if (type === SHEET.row && word(12) & 0x20) cells.hiddenRows.add(word(0));
    else if (type === SHEET.columns && word(8) & 1) cells.hiddenColumns.fill(1, word(0), word(2) + 1);
    else if (type === SHEET.merges) {
      for (let at = 2; at + 8 <= data.length; at += 8) {
        cells.merges.push({ top: word(at), bottom: word(at + 2), left: word(at + 4), right: word(at + 6) });
      }
    } else if ((type === SHEET.header || type === SHEET.footer) && data.length > 0) {
      margins.push(...marginBlocks(type === SHEET.header ? "header" : "footer", stringAt(record, 0)));
    } else if (type === SHEET.object) {
      object = word(6);
      if (word(4) === PICTURE) drawings.push({ kind: "unread", what: "picture" });
    } else if (type === SHEET.objectText && word(10) > 0) {
      texts.set(object, new RecordReader(record, data.length).string(word(10)).text);
    } else if (type === SHEET.note) {
      threads.push(noteThread(index, cellName(word(0), word(2)), stringAt(record, 8), texts.get(word(6)) ?? ""));
      texts.delete(word(6));
    }
  }
  for (const text of texts.values()) {
    drawings.push({ kind: "inset", what: "text box", blocks: text.split("\n").map((line) => paragraphOf(line)) });
  }
  return { blocks: [...cells.finish(), ...drawings, ...margins], threads };
}

/** The cells of one record, from its first column on. */
function cellRuns(record: XlsRecord, { name, strings, styles, date1904 }: Workbook): Run[][] {
  const { type, data } = record;
  const styleAt = (at: number): CellStyle => styles[data.readUInt16LE(at)] ?? PLAIN_STYLE;
  const plain = (text: string): Run[][] => [textRuns([{ text }], styleAt(4))];
  const flag = (isError: boolean, value: number): Run[][] =>
    plain(isError ? (ERRORS[value] ?? "#N/A") : value ? "TRUE" : "FALSE");
  if (type === CELL.label) return plain(stringAt(record, 6));
  if (type === CELL.flag) return flag(data.readUInt8(7) === 1, data.readUInt8(6));
  if (type === CELL.shared) {
    const text = strings[data.readUInt32LE(6)];
    if (!text) throw damaged(name, "the text of some cells is missing");
    return [textRuns(text, styleAt(4))];
  }
  if (type === CELL.packed || type === CELL.numbers) {
    return Array.from({ length: Math.floor((data.length - 4) / 6) }, (_, step) =>
      numberRuns(unpackNumber(data.readInt32LE(6 + 6 * step)), styleAt(4 + 6 * step), date1904),
    );
  }
  if (type === CELL.number || data.readUInt16LE(12) !== 0xffff) {
    return [numberRuns(data.readDoubleLE(6), styleAt(4), date1904)];
  }
  // A formula's result is of the kind that its first byte says. Text follows in a record of its own.
  return data[6] === 1 || data[6] === 2 ? flag(data[6] === 2, data.readUInt8(8)) : [];
}

/** Thirty bits are a whole number or the top of a double. The other two say which, and whether it is in hundredths. */
function unpackNumber(packed: number): number {
  const double = Buffer.alloc(8);
  double.writeInt32LE(packed & ~3, 4);
  return (packed & 2 ? packed >> 2 : double.readDoubleLE()) / (packed & 1 ? 100 : 1);
}

function cellName(row: number, column: number): string {
  const letter = (index: number): string => String.fromCharCode(65 + index);
  return `${column < 26 ? "" : letter(Math.floor(column / 26) - 1)}${letter(column % 26)}${row + 1}`;
}
