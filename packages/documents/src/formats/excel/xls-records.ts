// The records of an Excel 97-2003 workbook, and the strings in them: [MS-XLS] 2.1.4 and 2.5.293.

const CONTINUE = 0x003c;
const BEGIN = 0x0809;
const END = 0x000a;
const [WIDE, PHONETIC, RICH] = [1, 4, 8];

/** A record that is too long for one piece goes on in further ones. */
export interface XlsRecord {
  type: number;
  data: Buffer;
  more: Buffer[];
}

/** The records of the workbook's own part, or of one sheet, from `start`. A chart inside a sheet is passed over. */
export function* recordsAt(stream: Buffer, start: number): Generator<XlsRecord> {
  let at = start;
  const next = (): Buffer => {
    const size = stream.readUInt16LE(at + 2);
    at += 4 + size;
    return stream.subarray(at - size, at);
  };
  for (let depth = 0; ; ) {
    const record: XlsRecord = { type: stream.readUInt16LE(at), data: next(), more: [] };
    while (at + 4 <= stream.length && stream.readUInt16LE(at) === CONTINUE) record.more.push(next());
    if (record.type === BEGIN) depth++;
    if (depth <= 1) yield record;
    if (record.type === END && --depth <= 0) return;
  }
}

/** Reads on through a record and its further pieces. Reading past the last throws a RangeError. */
export class RecordReader {
  readonly #more: Buffer[];
  #piece: Buffer;
  #pieceIndex = 0;
  #at: number;

  constructor({ data, more }: XlsRecord, at: number) {
    this.#more = more;
    this.#piece = data;
    this.#at = at;
  }

  get hasMore(): boolean {
    return this.#at < this.#piece.length || this.#pieceIndex < this.#more.length;
  }

  number(bytes: number): number {
    if (this.#at >= this.#piece.length) this.#nextPiece();
    this.#at += bytes;
    return this.#piece.readUIntLE(this.#at - bytes, bytes);
  }

  /** A string of `length` characters, with the positions at which its font changes. */
  string(length: number): { text: string; fonts: [from: number, font: number][] } {
    const flags = this.number(1);
    const changes = flags & RICH ? this.number(2) : 0;
    let phonetic = flags & PHONETIC ? this.number(4) : 0;
    let text = "";
    for (let isWide = flags & WIDE; text.length < length; ) {
      // Each piece says afresh how wide its characters are.
      if (this.#at >= this.#piece.length) isWide = this.number(1) & WIDE;
      const end = Math.min(this.#piece.length, this.#at + (length - text.length) * (isWide ? 2 : 1));
      text += this.#piece.toString(isWide ? "utf16le" : "latin1", this.#at, end);
      this.#at = end;
    }
    const fonts = Array.from({ length: changes }, (): [number, number] => [this.number(2), this.number(2)]);
    for (; phonetic > 0; phonetic--) this.number(1);
    return { text, fonts };
  }

  #nextPiece(): void {
    const piece = this.#more[this.#pieceIndex++];
    if (!piece) throw new RangeError("The record is cut short");
    [this.#piece, this.#at] = [piece, 0];
  }
}
