import iconv from "iconv-lite";
import { decodeWindows1252 } from "./encoding.ts";

/** The code pages that iconv-lite does not know by number. */
const NAMES = new Map([
  [1200, "utf-16le"],
  [10000, "macintosh"],
  [10007, "maccyrillic"],
  [20866, "koi8-r"],
  [21866, "koi8-u"],
  [51932, "euc-jp"],
  [51949, "euc-kr"],
  [54936, "gb18030"],
  [65001, "utf-8"],
]);

/** Decodes bytes in a Windows code page. An unknown one is read as Windows-1252. */
export function decodeCodePage(bytes: Uint8Array, codePage: number): string {
  const name = NAMES.get(codePage) ?? `cp${codePage}`;
  if (codePage === 50220 || codePage === 50221) return new TextDecoder("iso-2022-jp").decode(bytes);
  return codePage !== 1252 && iconv.encodingExists(name) ? iconv.decode(bytes, name) : decodeWindows1252(bytes);
}
