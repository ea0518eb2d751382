import { isAscii, transcode } from "node:buffer";
import type { PrintedDocument } from "@junior-sealed/documents";
import type { ErrorCode } from "@junior-sealed/protocol";

/** Raise this when a reader's output, the sieve, the index or this layout changes, so that what an earlier release cached is dropped. */
const EXTRACTOR_VERSION = 8;
const LENGTH_BYTES = 4;

/** What reading a file gave. */
export type Reading = { document: PrintedDocument } | { failure: { code: ErrorCode; message: string } };

/** A value, with the stamp of the file that it was made from. */
export interface Stamped<Value> {
  stamp: string;
  value: Value;
}

/** The text goes in the body: inside JSON it would decode much more slowly. */
export function encodeReading({ stamp, value }: Stamped<Reading>): Uint8Array {
  if ("failure" in value) return encode(stamp, value, new Uint8Array());
  const { document } = value;
  return encode(stamp, { document: { ...document, text: "" } }, Buffer.from(document.text));
}

export function decodeReading(record: Uint8Array): Stamped<Reading> {
  const { stamp, head: value, body } = decode<Reading>(record);
  if ("document" in value) value.document.text = decodeText(body);
  return { stamp, value };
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
