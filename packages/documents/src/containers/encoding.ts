import { isUtf8 } from "node:buffer";
import { DocumentError } from "../errors.ts";

export type TextEncoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

/** A text file's characters, with what is needed to save it as it was. */
export interface DecodedText {
  /** Without the byte order mark; line ends are as in the file. */
  text: string;
  encoding: TextEncoding;
  bom: boolean;
}

// Bytes 0x80 to 0x9F. Some Node versions' TextDecoder reads this code page as Latin-1, so it cannot be used.
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
const SAMPLE_BYTES = 8192;

/** Tells the encoding from the bytes. `encodeText` gives the same bytes back, unless UTF-16 ends in half a unit. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const encoding = detectEncoding(buffer);
  if (encoding === "windows-1252") return { text: decodeWindows1252(buffer), encoding, bom: false };
  const units = encoding === "utf-16be" ? Buffer.from(buffer.subarray(0, buffer.length & ~1)).swap16() : buffer;
  const text = units.toString(encoding === "utf-8" ? "utf8" : "utf16le");
  const bom = text.startsWith("\ufeff");
  return { text: bom ? text.slice(1) : text, encoding, bom };
}

/** The reverse of `decodeText`. Refuses a character that the encoding cannot hold. */
export function encodeText({ text, encoding, bom }: DecodedText): Uint8Array {
  if (encoding === "windows-1252") return Buffer.from(text.replace(/[^\0-\x7f\xa0-\xff]/gu, toWindows1252), "latin1");
  const bytes = Buffer.from(bom ? `\ufeff${text}` : text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

export function decodeWindows1252(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    .toString("latin1")
    .replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
}

function toWindows1252(character: string): string {
  const index = WINDOWS_1252.indexOf(character);
  if (index >= 0) return String.fromCharCode(0x80 + index);
  throw new DocumentError(
    "edit_refused",
    `The file is saved as Windows-1252, which cannot hold "${character}". Use another character, or save the file as UTF-8 first.`,
  );
}

function detectEncoding(bytes: Buffer): TextEncoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return unmarkedUtf16(bytes) ?? (isUtf8(bytes) ? "utf-8" : "windows-1252");
}

/** In UTF-16 the high bytes of alphabetic scripts are control codes, which single-byte text hardly ever holds. */
function unmarkedUtf16(bytes: Buffer): TextEncoding | undefined {
  if (bytes.length % 2) return undefined;
  const units = Math.min(bytes.length, SAMPLE_BYTES) / 2;
  let even = 0;
  let odd = 0;
  for (let unit = 0; unit < units; unit++) {
    if (bytes.readUInt8(2 * unit) < 9) even++;
    if (bytes.readUInt8(2 * unit + 1) < 9) odd++;
  }
  if (odd > units / 4 && odd > 3 * even) return "utf-16le";
  if (even > units / 4 && even > 3 * odd) return "utf-16be";
  return undefined;
}
