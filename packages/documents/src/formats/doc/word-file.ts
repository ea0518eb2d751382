import type { Storage } from "../../containers/compound-file.ts";
import { damaged, passwordProtected, unsupported } from "../../errors.ts";
import { lastAtMost, type Range } from "../../text/places.ts";

// The Word 97-2003 binary format: [MS-DOC]. These are places in its FibRgFcLcb97.
const TABLES = {
  styles: 1,
  footnoteReferences: 2,
  footnoteTexts: 3,
  commentReferences: 4,
  commentTexts: 5,
  sections: 6,
  headerTexts: 11,
  characterPages: 12,
  paragraphPages: 13,
  fonts: 15,
  pieces: 33,
  commenters: 36,
  commentBookmarks: 37,
  commentStarts: 42,
  endnoteReferences: 46,
  endnoteTexts: 47,
  revisers: 51,
  lists: 73,
  listUses: 74,
  commentThreads: 112,
} as const;
/** They follow one another in the text, in this order. */
const STORIES = ["body", "footnotes", "headers", "macros", "comments", "endnotes", "boxes", "headerBoxes"] as const;
const FIRST_WORD_97_VERSION = 106;
const ENCRYPTED = 0x100;
const SECOND_TABLE = 0x200;

export type TableName = keyof typeof TABLES;

/** The streams of a .doc file. A read outside them throws a RangeError. */
export class WordFile {
  readonly main: Buffer;
  readonly data: Buffer;
  readonly #tables: Buffer;

  constructor(root: Storage, name: string) {
    this.main = root.stream("WordDocument") ?? Buffer.alloc(0);
    const flags = this.main.readUInt16LE(10);
    if (flags & ENCRYPTED) throw passwordProtected(name, "Word");
    if (this.main.readUInt16LE(2) < FIRST_WORD_97_VERSION) {
      throw unsupported(name, "a Word 6 or Word 95 document", "Save it as .docx and try again.");
    }
    const tables = root.stream(flags & SECOND_TABLE ? "1Table" : "0Table");
    if (!tables) throw damaged(name, "a part of it is missing");
    this.#tables = tables;
    this.data = root.stream("Data") ?? Buffer.alloc(0);
  }

  story(name: (typeof STORIES)[number]): Range {
    const length = (index: number): number => this.main.readUInt32LE(76 + 4 * index);
    const index = STORIES.indexOf(name);
    const start = STORIES.slice(0, index).reduce((total, _, before) => total + length(before), 0);
    return { start, end: start + length(index) };
  }

  /** With `openEnded`, also what follows the table: list levels lie outside its stated size. */
  table(name: TableName, openEnded = false): Buffer {
    // Each version of Word added tables at the end.
    if (TABLES[name] >= this.main.readUInt16LE(152)) return Buffer.alloc(0);
    const at = this.main.readUInt32LE(154 + 8 * TABLES[name]);
    const size = this.main.readUInt32LE(158 + 8 * TABLES[name]);
    return this.#tables.subarray(at, openEnded && size ? undefined : at + size);
  }

  /** The name of each font (SttbfFfn). */
  fonts(): string[] {
    const table = this.table("fonts");
    const names = [];
    for (let at = 4; at < table.length; at += 1 + table.readUInt8(at)) {
      names.push(table.toString("utf16le", at + 40, at + 1 + table.readUInt8(at)).split("\0")[0] ?? "");
    }
    return names;
  }

  /** A table of strings (Sttb), each with the data that follows it. */
  strings(name: TableName): { text: string; extra: Buffer }[] {
    const table = this.table(name);
    if (table.length < 6) return [];
    const entries = [];
    for (let at = 6; entries.length < table.readUInt16LE(2) && at < table.length; ) {
      const text = countedString(table, at);
      at += 2 + 2 * text.length + table.readUInt16LE(4);
      entries.push({ text, extra: table.subarray(at - table.readUInt16LE(4), at) });
    }
    return entries;
  }
}

/** A Plc: ascending positions, and then `dataBytes` about each range between two of them. */
export function ranges(table: Buffer, dataBytes: number): (Range & { data: Buffer })[] {
  const count = Math.max(0, Math.floor((table.length - 4) / (4 + dataBytes)));
  return Array.from({ length: count }, (_, index) => {
    const at = 4 * (count + 1) + index * dataBytes;
    const [start, end] = [table.readUInt32LE(4 * index), table.readUInt32LE(4 * index + 4)];
    return { start, end, data: table.subarray(at, at + dataBytes) };
  });
}

/** An Xst: a count of UTF-16 units, and the units. */
export function countedString(bytes: Buffer, at: number): string {
  return bytes.toString("utf16le", at + 2, at + 2 + 2 * bytes.readUInt16LE(at));
}

/** The one of these sorted ranges that holds `position`. */
export function rangeAt<T extends Range>(sorted: T[], position: number): T | undefined {
  const found = sorted[lastAtMost(sorted, position, ({ end }) => end) + 1];
  return found && found.start <= position ? found : undefined;
}
