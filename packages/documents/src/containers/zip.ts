import { isUtf8 } from "node:buffer";
import zlib from "node:zlib";
import { DocumentError, damaged } from "../errors.ts";
import { decodeCodePage } from "./encoding.ts";

const MIB = 1024 * 1024;
const MAX_UNPACKED = 1024 * MIB;
const MAX_ENTRIES = 65_000;
/** Real documents pack about 10 to 1, and rarely 100 to 1. Small entries are harmless at any ratio. */
const MAX_RATIO = 250;
const RATIO_FREE_SIZE = 32 * MIB;

// Record layouts: PKWARE APPNOTE 6.3, section 4.3.
export const ZIP_SIGNATURE = { local: 0x04034b50, central: 0x02014b50, end: 0x06054b50 } as const;
const ZIP64_LOCATOR = 0x07064b50;
const ZIP64_MARK = 0xffffffff;
const STORED = 0;
export const DEFLATED = 8;

/** One file of an archive, still packed. `size` and `crc` are claims until the entry has been read. */
export interface ZipEntry {
  name: string;
  method: number;
  crc: number;
  size: number;
  /** MS-DOS time and date, as one little-endian word. */
  modified: number;
  packed: Uint8Array;
}

/** An archive whose entries are unpacked when asked for. Look-ups ignore case, as Office does. */
export interface Zip {
  readonly entries: readonly ZipEntry[];
  has(path: string): boolean;
  /** The entry's bytes, checked against its size and checksum, or undefined when there is no such entry. */
  read(path: string): Uint8Array | undefined;
  /** The same for an entry of the list, whose name another may share. */
  unpack(entry: ZipEntry): Uint8Array;
}

/** Opens a zip archive. `name` is for messages. Every failure, here or in `read`, is a `DocumentError`. */
export function openZip(bytes: Uint8Array, name: string): Zip {
  const entries = readDirectory(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), name);
  if (entries.reduce((total, entry) => total + entry.size, 0) > MAX_UNPACKED) throw zipBomb(name);
  const byPath = new Map(entries.map((entry) => [pathKey(entry.name), entry]));
  return {
    entries,
    has: (path) => byPath.has(pathKey(path)),
    read(path) {
      const entry = byPath.get(pathKey(path));
      // Programs disagree on which twin counts, so we could show other words than Word does.
      if (entry && byPath.size < entries.length) throw damaged(name, "it holds two parts with the same name");
      return entry && unpack(entry, name);
    },
    unpack: (entry) => unpack(entry, name),
  };
}

/** The form in which two spellings of one path are equal. */
export function pathKey(path: string): string {
  return path.replaceAll("\\", "/").replace(/^\//, "").toLowerCase();
}

function unpack(entry: ZipEntry, name: string): Uint8Array {
  if (entry.size > RATIO_FREE_SIZE && entry.size > entry.packed.length * MAX_RATIO) throw zipBomb(name);
  if (entry.method !== STORED && entry.method !== DEFLATED) throw damaged(name, "it is packed in an unknown way");
  let bytes = entry.packed;
  if (entry.method === DEFLATED && entry.packed.length > 0) {
    try {
      // Stopping at the declared size is what makes the checks on declared sizes hold.
      const chunkSize = Math.min(Math.max(entry.size + 1, 1024), 4 * MIB);
      bytes = zlib.inflateRawSync(entry.packed, { maxOutputLength: entry.size + 1, chunkSize });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw zipBomb(name);
      throw damaged(name, "a part of it cannot be unpacked");
    }
  }
  if (bytes.length !== entry.size || zlib.crc32(bytes) !== entry.crc) {
    throw damaged(name, "a part of it fails its checksum");
  }
  return bytes;
}

function readDirectory(file: Buffer, name: string): ZipEntry[] {
  try {
    const { count, offset } = findDirectory(file, name);
    if (count > MAX_ENTRIES) throw zipBomb(name);
    const entries: ZipEntry[] = [];
    for (let at = offset; entries.length < count; ) {
      entries.push(readEntry(file, at, name));
      at += 46 + file.readUInt16LE(at + 28) + file.readUInt16LE(at + 30) + file.readUInt16LE(at + 32);
    }
    return entries;
  } catch (error) {
    // Buffer's readers throw this for an offset outside the file.
    throw error instanceof RangeError ? damaged(name, "it is cut short") : error;
  }
}

function findDirectory(file: Buffer, name: string): { count: number; offset: number } {
  const lowest = Math.max(0, file.length - 22 - 0xffff);
  let end = file.length - 22;
  while (end >= lowest && file.readUInt32LE(end) !== ZIP_SIGNATURE.end) end--;
  if (end < lowest) throw damaged(name, "it is cut short");
  if (end < 20 || file.readUInt32LE(end - 20) !== ZIP64_LOCATOR) {
    return { count: file.readUInt16LE(end + 10), offset: file.readUInt32LE(end + 16) };
  }
  const end64 = Number(file.readBigUInt64LE(end - 12));
  return { count: Number(file.readBigUInt64LE(end64 + 32)), offset: Number(file.readBigUInt64LE(end64 + 48)) };
}

function readEntry(file: Buffer, at: number, name: string): ZipEntry {
  if (file.readUInt32LE(at) !== ZIP_SIGNATURE.central) throw damaged(name, "its list of parts is broken");
  if (file.readUInt16LE(at + 8) & 1) {
    throw new DocumentError(
      "password_protected",
      `${name} is password-protected. Save an unprotected copy and try again.`,
    );
  }
  const nameEnd = at + 46 + file.readUInt16LE(at + 28);
  const widen = zip64Values(file.subarray(nameEnd, nameEnd + file.readUInt16LE(at + 30)));
  const size = widen(file.readUInt32LE(at + 24));
  const packedSize = widen(file.readUInt32LE(at + 20));
  const local = widen(file.readUInt32LE(at + 42));
  if (file.readUInt32LE(local) !== ZIP_SIGNATURE.local) throw damaged(name, "its list of parts is broken");
  const start = local + 30 + file.readUInt16LE(local + 26) + file.readUInt16LE(local + 28);
  if (start + packedSize > file.length) throw damaged(name, "it is cut short");
  const written = file.subarray(at + 46, nameEnd);
  return {
    // Windows names files in the old code page of MS-DOS. Most programs write UTF-8, and not all of them say so.
    name: isUtf8(written) ? written.toString("utf8") : decodeCodePage(written, 850),
    method: file.readUInt16LE(at + 10),
    modified: file.readUInt32LE(at + 12),
    crc: file.readUInt32LE(at + 16),
    size,
    packed: file.subarray(start, start + packedSize),
  };
}

/** A field too large for 32 bits holds a mark; the true values follow one another in extra field 1. */
function zip64Values(extra: Buffer): (value: number) => number {
  let at = 0;
  while (at + 4 <= extra.length && extra.readUInt16LE(at) !== 1) at += 4 + extra.readUInt16LE(at + 2);
  at -= 4;
  return (value) => {
    if (value !== ZIP64_MARK) return value;
    at += 8;
    return Number(extra.readBigUInt64LE(at));
  };
}

function zipBomb(name: string): DocumentError {
  return new DocumentError(
    "file_bomb",
    `${name} would unpack to far more than any real document (a zip bomb), so it was not opened. Ask for a new copy.`,
  );
}
