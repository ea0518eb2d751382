import { isAscii, transcode } from "node:buffer";
import type { PrintedDocument } from "@junior-sealed/documents";
import type { ErrorCode } from "@junior-sealed/protocol";

/** Raise this when a reader's output, the sieve, the index or this layout changes, so that what an earlier release cached is dropped. */
const EXTRACTOR_VERSION = 9;
const LENGTH_BYTES = 4;

/** What reading a file gave. */
export type Reading = { document: PrintedDocument } | { failure: { code: ErrorCode; message: string } };

/** A value, with the stamp of the file that it was made from. */
export interface Stamped<Value> {
  stamp: string;
  value: Value;
}

/** A list of objects as one list for each property, with `null` where an object lacks it. */
type Columns = Record<string, unknown[]>;
type StoredDocument = Omit<PrintedDocument, "text" | "anchors" | "spans"> & Record<"anchors" | "spans", Columns>;

/** Laid out to decode fast, since a search decodes thousands: the text is outside the JSON, and the lists are columns. */
export function encodeReading({ stamp, value }: Stamped<Reading>): Uint8Array {
  if ("failure" in value) return encode(stamp, value, new Uint8Array());
  const { text, anchors, spans, ...rest } = value.document;
  const stored: StoredDocument = { ...rest, anchors: toColumns(anchors), spans: toColumns(spans) };
  return encode(stamp, stored, Buffer.from(text));
}

export function decodeReading(record: Uint8Array): Stamped<Reading> {
  const { stamp, head, body } = decode<StoredDocument | Extract<Reading, { failure: unknown }>>(record);
  if ("failure" in head) return { stamp, value: head };
  const document: PrintedDocument = {
    ...head,
    text: decodeText(body),
    anchors: fromColumns(head.anchors),
    spans: fromColumns(head.spans),
  };
  // Not the literal `{ document }`: once memory has filled with those, V8 takes them all for long-lived, and the texts
  // that a search only passes through pile up until the next full garbage collection.
  return { stamp, value: Object.assign({}, { document }) };
}

function toColumns(rows: object[]): Columns {
  const columns: Columns = {};
  for (const [index, row] of rows.entries()) {
    for (const [key, value] of Object.entries(row)) {
      columns[key] ??= new Array(rows.length);
      columns[key][index] = value;
    }
  }
  return columns;
}

function fromColumns<Row>(columns: Columns): Row[] {
  const rows: Record<string, unknown>[] = Object.values(columns)[0]?.map(() => ({})) ?? [];
  for (const [key, values] of Object.entries(columns)) {
    rows.forEach((row, index) => {
      if (values[index] !== null) row[key] = values[index];
    });
  }
  return rows as Row[];
}

/** For what is made from a file's text: its sieve, or its index of passages. */
export function encodeBytes({ stamp, value }: Stamped<Uint8Array>): Uint8Array {
  return encode(stamp, null, value);
}

export function decodeBytes(record: Uint8Array): Stamped<Uint8Array> {
  const { stamp, body } = decode(record);
  return { stamp, value: body };
}

/** A length, a JSON header of that length, then the body. */
function encode(stamp: string, head: unknown, body: Uint8Array): Uint8Array {
  const header = Buffer.from(JSON.stringify([EXTRACTOR_VERSION, stamp, head]));
  const record = Buffer.alloc(LENGTH_BYTES + header.length + body.length);
  record.writeUInt32BE(header.length);
  record.set(header, LENGTH_BYTES);
  record.set(body, LENGTH_BYTES + header.length);
  return record;
}

/** Throws on a record of another version. */
function decode<Head>(bytes: Uint8Array): { stamp: string; head: Head; body: Buffer } {
  const record = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const bodyStart = LENGTH_BYTES + record.readUInt32BE();
  const [version, stamp, head] = JSON.parse(record.toString("utf8", LENGTH_BYTES, bodyStart));
  if (version !== EXTRACTOR_VERSION) throw new Error("The record is of another version.");
  return { stamp, head, body: record.subarray(bodyStart) };
}

/** One curly quote puts V8's own decoder on a path several times slower than `transcode`. */
function decodeText(utf8: Buffer): string {
  return isAscii(utf8) ? utf8.toString("latin1") : transcode(utf8, "utf8", "utf16le").toString("utf16le");
}
