import { createRequire } from "node:module";
import type Iconv from "iconv-lite";
import type * as Jschardet from "jschardet";
import { refusal } from "../errors.ts";

// Both load on first use. Their tables are large, and most commands and most formats never need them.
let iconvLite: typeof Iconv | undefined;
const iconv = (): typeof Iconv => (iconvLite ??= createRequire(import.meta.url)("iconv-lite") as typeof Iconv);
const detector = (): typeof Jschardet.chardet => createRequire(import.meta.url)("jschardet").chardet;

/** A text file's characters, with what is needed to save it as it was. */
export interface DecodedText {
  /** Without the byte order mark; line ends are as in the file. */
  text: string;
  encoding: string;
  bom: boolean;
}

/** Between one single-byte code page and another the detector can only guess, and would turn £ into Ł. */
const ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"];
/** The code pages that iconv-lite does not know by number. */
const CODE_PAGE_NAMES = new Map([
  [1200, "utf-16le"],
  [10000, "macintosh"],
  [10007, "maccyrillic"],
  [20866, "koi8-r"],
  [21866, "koi8-u"],
  [38598, "iso-8859-8"],
  [51932, "euc-jp"],
  [51949, "euc-kr"],
  [54936, "gb18030"],
  [65001, "utf-8"],
]);

/** The text of a file that does not name its encoding. */
export function decodeText(bytes: Uint8Array): DecodedText {
  // The detector takes a text that starts with "BMW" or "MZ" for a picture or a program, so it does not see those letters.
  const seen = bytes.subarray(/^[A-Z]{2}/.test(String.fromCharCode(...bytes.subarray(0, 2))) ? 2 : 0);
  const found = detector().detect(seen, { includeEncodings: ENCODINGS, maxBytes: bytes.length || 1 }).encoding;
  const encoding = savedAs(found?.toLowerCase(), bytes);
  const text = iconv().decode(bytes, encoding, { stripBOM: false });
  const bom = text.startsWith("\ufeff");
  return { text: bom ? text.slice(1) : text, encoding, bom };
}

/** The detector's name for an encoding as one in which any later edit can be saved. */
function savedAs(found: string | undefined, bytes: Uint8Array): string {
  if (found === "utf-16") return bytes[0] === 0xfe ? "utf-16be" : "utf-16le";
  return found && /^(?:utf-16|windows)/.test(found) ? found.replace("16-", "16") : "utf-8";
}

/** The reverse of `decodeText`. Refuses a character that the encoding cannot hold. */
export function encodeText({ text, encoding, bom }: DecodedText): Uint8Array {
  if (!encoding.startsWith("utf")) {
    const lost = text
      .match(/\P{ASCII}/gu)
      ?.find((sign) => iconv().encode(sign, encoding).toString("latin1")[0] === "?");
    if (lost) {
      throw refusal(
        `The file is saved as Windows-1252, which cannot hold "${lost}". Use another character, or save the file as UTF-8 first.`,
      );
    }
  }
  return iconv().encode(text, encoding, { addBOM: bom });
}

/** The text of bytes whose format names their Windows code page. One that nobody knows is read as Windows-1252. */
export function decodeCodePage(bytes: Uint8Array, codePage: number): string {
  if (codePage >= 50220 && codePage <= 50222) return new TextDecoder("iso-2022-jp").decode(bytes);
  const name = CODE_PAGE_NAMES.get(codePage) ?? `cp${codePage}`;
  return iconv().decode(bytes, iconv().encodingExists(name) ? name : "cp1252");
}
