import type { CellShape } from "../../build/grid.ts";
import type { Range } from "../../text/places.ts";
import { ranges, type WordFile } from "./word-file.ts";

const TABLE_DEFINITION = 0xd608;
const VERTICAL_MERGE = 0xd62b;
const HORIZONTAL_MERGE = 0x5624;
const CELL_BYTES = 20;

/** Applies a property modifier, if it is one that shapes the cells of a row: [MS-DOC] 2.6.3. */
function shapeCells(cells: CellShape[] | undefined, sprm: number, operand: Buffer): CellShape[] | undefined {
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

/** The property modifiers (sprms) that change what is read: [MS-DOC] 2.6. */
const SPRMS = {
  deleted: 0x0800,
  inserted: 0x0801,
  bold: 0x0835,
  italic: 0x0836,
  underline: 0x2a3e,
  script: 0x2a48,
  position: 0x4845,
  alignment: 0x2461,
  oldAlignment: 0x2403,
  opensPage: 0x2407,
  tableDepth: 0x6649,
  hidden: 0x083c,
  struck: 0x0837,
  doublyStruck: 0x2a53,
  font: 0x4a4f,
  outlineLevel: 0x2640,
  inserter: 0x4804,
  deleter: 0x4863,
  characterStyle: 0x4a30,
  symbol: 0x6a09,
  dataOffset: 0x6a03,
  level: 0x260a,
  list: 0x460b,
  inTable: 0x2416,
  endsRow: 0x2417,
  endsInnerCell: 0x244b,
  endsInnerRow: 0x244c,
  overflow: 0x6646,
} as const;
const SPRM_NAMES = new Map<number, NumberProperty>(
  Object.entries(SPRMS).map(([name, sprm]) => [sprm, name as NumberProperty]),
);
/** By the top three bits of a sprm. 0 stands for a length byte. */
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
const PAGE_BYTES = 512;
const MAX_STYLE_DEPTH = 32;

export type Properties = { [Name in keyof typeof SPRMS | "style"]?: number } & { cells?: CellShape[] };
export type NumberProperty = Exclude<keyof Properties, "cells">;

/** Properties of a range of offsets in the main stream. */
export type Formatting = Range & { properties: Properties };

/** Reads a list of property modifiers (a grpprl). */
export function readProperties(list: Buffer): Properties {
  const properties: Properties = {};
  for (let at = 0; at + 2 < list.length; ) {
    const sprm = list.readUInt16LE(at);
    at += 2;
    const fixed = OPERAND_BYTES[sprm >> 13];
    const size = fixed || 1 + (list[at] ?? 0) + (sprm === TABLE_DEFINITION ? 256 * (list[at + 1] ?? 0) : 0);
    const name = SPRM_NAMES.get(sprm);
    if (name && at + size <= list.length) properties[name] = list.readUIntLE(at, size);
    const cells = name ? undefined : shapeCells(properties.cells, sprm, list.subarray(at, at + size));
    if (cells) properties.cells = cells;
    at += size;
  }
  return properties;
}

export function characterFormatting(file: WordFile): Formatting[] {
  return pageEntries(file, "characterPages", 1).map(({ start, end, entry }) => {
    return { start, end, properties: entry ? readProperties(entry.subarray(1, 1 + entry.readUInt8(0))) : {} };
  });
}

export function paragraphFormatting(file: WordFile): Formatting[] {
  return pageEntries(file, "paragraphPages", 13).map(({ start, end, entry }) => {
    const list = entry?.[0] ? entry.subarray(1, 2 * entry[0]) : entry?.subarray(2, 2 + 2 * entry.readUInt8(1));
    if (!list || list.length < 2) return { start, end, properties: {} };
    const own = readProperties(list.subarray(2));
    const more = file.data.subarray(own.overflow ?? file.data.length);
    const overflow = more.length > 2 ? readProperties(more.subarray(2, 2 + more.readUInt16LE(0))) : {};
    return { start, end, properties: { style: list.readUInt16LE(0), ...overflow, ...own } };
  });
}

/** Formatting is kept in pages (FKPs) that end with a count, and point to their entries in units of two bytes. */
function pageEntries(
  file: WordFile,
  table: "characterPages" | "paragraphPages",
  pointerBytes: number,
): (Range & { entry: Buffer | undefined })[] {
  const numbers = new Set(ranges(file.table(table), 4).map(({ data }) => data.readUInt32LE(0) & 0x3fffff));
  return [...numbers].flatMap((number) => {
    const page = file.main.subarray(number * PAGE_BYTES, (number + 1) * PAGE_BYTES);
    const size = 4 + page.readUInt8(PAGE_BYTES - 1) * (4 + pointerBytes);
    return ranges(page.subarray(0, size), pointerBytes).map(({ start, end, data }) => {
      return { start, end, entry: data[0] ? page.subarray(2 * data[0]) : undefined };
    });
  });
}

/** Each style's properties, with those of the styles that it is based on. */
export function readStyles(file: WordFile): Properties[] {
  const sheet = file.table("styles");
  const styles: { base: number; own: Properties }[] = [];
  for (let at = 2 + sheet.readUInt16LE(0); styles.length < sheet.readUInt16LE(2) && at + 2 <= sheet.length; ) {
    const size = sheet.readUInt16LE(at);
    styles.push(readStyle(sheet.subarray(at + 2, at + 2 + size), sheet.readUInt16LE(4)));
    at += 2 + size + (size % 2);
  }
  const resolve = (index: number, depth: number): Properties => {
    const style = styles[index];
    return style && depth < MAX_STYLE_DEPTH ? { ...resolve(style.base, depth + 1), ...style.own } : {};
  };
  return styles.map((_, index) => resolve(index, 0));
}

function readStyle(style: Buffer, nameAt: number): { base: number; own: Properties } {
  if (style.length < nameAt + 2) return { base: -1, own: {} };
  const kind = style.readUInt16LE(2) & 15;
  // A paragraph style (1) holds paragraph properties after its own number, then character ones like a character style (2).
  const leads = kind === 1 ? [2, 0] : kind === 2 ? [0] : [];
  const own: Properties = {};
  let at = nameAt + 4 + 2 * style.readUInt16LE(nameAt);
  for (const lead of leads) {
    if (at + 2 > style.length) break;
    const size = style.readUInt16LE(at);
    Object.assign(own, readProperties(style.subarray(at + 2 + lead, at + 2 + size)));
    at += 2 + size + (size % 2);
  }
  return { base: style.readUInt16LE(2) >> 4, own };
}
