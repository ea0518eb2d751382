import { damaged } from "../errors.ts";

// The container of .doc, .msg and locked Office files: [MS-CFB].
const HEADER_SECTOR_SLOTS = 109;
const LAST_SECTOR = 0xfffffffa;
const NO_ENTRY = 0xffffffff;
const ENTRY_BYTES = 128;
const MINI_SECTOR_BYTES = 64;
const MINI_STREAM_LIMIT = 4096;
const STREAM = 2;

/** A folder inside a compound file. */
export interface Storage {
  names: string[];
  stream(name: string): Buffer | undefined;
  storage(name: string): Storage | undefined;
}

/** Opens a compound file. A loop or a pointer out of the file, here or in a later read, is `file_damaged`. */
export function openCompoundFile(bytes: Uint8Array, name: string): Storage {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const broken = (): Error => damaged(name, "it is cut short or its parts are out of order");
  const sectorBytes = file.length >= 512 ? 2 ** file.readUInt16LE(30) : 0;
  if (sectorBytes !== 512 && sectorBytes !== 4096) throw broken();
  const sectors = file.subarray(sectorBytes);
  // Streams share no sector, so reading far more than the file means entries that all point at the same data.
  let allowance = 8 * file.length;

  function follow(source: Buffer, unit: number, table: Buffer, first: number, size?: number): Buffer {
    const parts: Buffer[] = [];
    for (let at = first; at <= LAST_SECTOR && parts.length * unit < (size ?? Infinity); ) {
      allowance -= unit;
      if (allowance < 0 || at * unit >= source.length || 4 * at + 4 > table.length) throw broken();
      parts.push(source.subarray(at * unit, (at + 1) * unit));
      at = table.readUInt32LE(4 * at);
    }
    const data = Buffer.concat(parts);
    if (data.length < (size ?? 0)) throw broken();
    return data.subarray(0, size);
  }

  const table = allocationTable(file, sectorBytes, broken);
  const read = (first: number, size?: number): Buffer => follow(sectors, sectorBytes, table, first, size);
  const directory = read(file.readUInt32LE(48));
  const entryAt = (index: number): Buffer => {
    if ((index + 1) * ENTRY_BYTES > directory.length) throw broken();
    return directory.subarray(index * ENTRY_BYTES, (index + 1) * ENTRY_BYTES);
  };
  const miniTable = read(file.readUInt32LE(60));
  const miniSectors = read(entryAt(0).readUInt32LE(116), entryAt(0).readUInt32LE(120));

  function open(folder: Buffer): Storage {
    const entries = new Map<string, Buffer>();
    const pending = [folder.readUInt32LE(76)];
    for (let index = pending.pop(); index !== undefined; index = pending.pop()) {
      if (index === NO_ENTRY) continue;
      allowance -= ENTRY_BYTES;
      if (allowance < 0) throw broken();
      const entry = entryAt(index);
      entries.set(entry.toString("utf16le", 0, Math.max(entry.readUInt16LE(64) - 2, 0)).toUpperCase(), entry);
      pending.push(entry.readUInt32LE(68), entry.readUInt32LE(72));
    }
    return {
      names: [...entries.keys()].sort(),
      stream(streamName) {
        const entry = entries.get(streamName.toUpperCase());
        if (entry?.[66] !== STREAM) return undefined;
        const [first, size] = [entry.readUInt32LE(116), entry.readUInt32LE(120)];
        if (size >= MINI_STREAM_LIMIT) return read(first, size);
        return follow(miniSectors, MINI_SECTOR_BYTES, miniTable, first, size);
      },
      storage(storageName) {
        const entry = entries.get(storageName.toUpperCase());
        return entry && entry[66] !== STREAM ? open(entry) : undefined;
      },
    };
  }
  return open(entryAt(0));
}

/** The header lists the table's first sectors, and a chain of further sectors lists the rest. */
function allocationTable(file: Buffer, sectorBytes: number, broken: () => Error): Buffer {
  const sector = (index: number): Buffer => {
    if ((index + 1) * sectorBytes >= file.length) throw broken();
    return file.subarray((index + 1) * sectorBytes, (index + 2) * sectorBytes);
  };
  const count = file.readUInt32LE(44);
  if (count * sectorBytes > file.length) throw broken();
  const parts: Buffer[] = [];
  let list = file.subarray(76, 76 + 4 * HEADER_SECTOR_SLOTS);
  let next = file.readUInt32LE(68);
  while (true) {
    for (let at = 0; at < list.length && parts.length < count; at += 4) parts.push(sector(list.readUInt32LE(at)));
    if (parts.length === count) return Buffer.concat(parts);
    const more = sector(next);
    list = more.subarray(0, sectorBytes - 4);
    next = more.readUInt32LE(sectorBytes - 4);
  }
}
