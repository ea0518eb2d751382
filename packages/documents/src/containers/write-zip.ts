import zlib from "node:zlib";
import { DEFLATED, pathKey, ZIP_SIGNATURE, type Zip, type ZipEntry } from "./zip.ts";

const VERSION = 20;
const UTF8_NAMES = 0x800;
/** 1 January 1980, which Word too gives every part. */
const EPOCH = 0x00210000;

/** A new archive of these parts. The same parts always give the same bytes. */
export function createZip(parts: Record<string, string>): Uint8Array {
  return writeZip({ entries: [] }, new Map(Object.entries(parts)));
}

/** The archive with some entries replaced or added. All others keep their packed bytes and their order. */
export function writeZip(zip: Pick<Zip, "entries">, changes: Map<string, string | Uint8Array>): Uint8Array {
  const entries = new Map(zip.entries.map((entry) => [pathKey(entry.name), entry]));
  for (const [path, content] of changes) {
    const bytes = Buffer.from(content);
    const { name = path, modified = EPOCH } = entries.get(pathKey(path)) ?? {};
    const packed = zlib.deflateRawSync(bytes, { level: 3 });
    entries.set(pathKey(path), {
      name,
      modified,
      method: DEFLATED,
      crc: zlib.crc32(bytes),
      size: bytes.length,
      packed,
    });
  }
  const files: Uint8Array[] = [];
  const directory: Uint8Array[] = [];
  let offset = 0;
  for (const entry of entries.values()) {
    const name = Buffer.from(entry.name);
    const local = record(30, ZIP_SIGNATURE.local);
    describe(entry, name, local.subarray(4));
    const central = record(46, ZIP_SIGNATURE.central);
    central.writeUInt16LE(VERSION, 4);
    describe(entry, name, central.subarray(6));
    central.writeUInt32LE(offset, 42);
    files.push(local, name, entry.packed);
    directory.push(central, name);
    offset += local.length + name.length + entry.packed.length;
  }
  const listing = Buffer.concat(directory);
  const end = record(22, ZIP_SIGNATURE.end);
  end.writeUInt16LE(entries.size, 8);
  end.writeUInt16LE(entries.size, 10);
  end.writeUInt32LE(listing.length, 12);
  end.writeUInt32LE(offset, 16);
  return Buffer.concat([...files, listing, end]);
}

function record(length: number, signature: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUInt32LE(signature);
  return bytes;
}

/** The fields that a local header and a directory entry share. */
function describe(entry: ZipEntry, name: Buffer, fields: Buffer): void {
  fields.writeUInt16LE(VERSION, 0);
  fields.writeUInt16LE(name.length === entry.name.length ? 0 : UTF8_NAMES, 2);
  fields.writeUInt16LE(entry.method, 4);
  fields.writeUInt32LE(entry.modified, 6);
  fields.writeUInt32LE(entry.crc, 10);
  fields.writeUInt32LE(entry.packed.length, 14);
  fields.writeUInt32LE(entry.size, 18);
  fields.writeUInt16LE(name.length, 22);
}
