import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { textOf } from "../test-support/samples.ts";
import { decodeText, encodeText } from "./encoding.ts";

const CSV = 'Party,Fee,Note\nSociété Générale,€1200,"net 30 – “firm”"\n';
const SAVES: [encoding: string, bom: boolean][] = [
  ["utf-8", false],
  ["utf-8", true],
  ["utf-16le", false],
  ["utf-16le", true],
  ["utf-16be", false],
  ["utf-16be", true],
  ["windows-1252", false],
];

test.for(SAVES)("text in %s (byte order mark: %s) reads the same with any line ends", async ([encoding, bom]) => {
  for (const lineEnd of ["\n", "\r\n", "\r"]) {
    const text = CSV.replaceAll("\n", lineEnd);
    const bytes = iconv.encode(text, encoding, { addBOM: bom });
    expect(await textOf(bytes)).toBe(CSV);
    expect(decodeText(bytes)).toEqual({ text, encoding, bom });
    expect(encodeText(decodeText(bytes))).toEqual(bytes);
  }
});

test("a character that Windows-1252 lacks is refused, and never saved as a question mark", () => {
  expect(() => encodeText({ text: "Łódź", encoding: "windows-1252", bom: false })).toThrow('cannot hold "Ł"');
});

test("Cyrillic UTF-16 is told without a byte order mark", async () => {
  expect(await textOf(Buffer.from("Договор поставки", "utf16le"))).toBe("Договор поставки");
});

test("an accent far into a long file decides its encoding", async () => {
  const text = `${"The fee is due.\n".repeat(20_000)}Société pays £5.\n`;
  for (const encoding of ["utf-8", "windows-1252"]) expect(await textOf(iconv.encode(text, encoding))).toBe(text);
});

test("a text is read whatever letters it starts with", async () => {
  for (const text of ["BMW zahlt £5 für alles.\n", "MZ Holdings kündigt.\n"]) {
    for (const encoding of ["utf-8", "windows-1252"]) expect(await textOf(iconv.encode(text, encoding))).toBe(text);
  }
});

test("the end-of-file marks of old Windows programs are dropped", async () => {
  expect(await textOf("Terms\r\n\x1a\0\0\0")).toBe("Terms\n");
  expect(await textOf(iconv.encode("Fee £5\r\n\x1a", "windows-1252"))).toBe("Fee £5\n");
});
