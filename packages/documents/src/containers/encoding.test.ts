import * as fc from "fast-check";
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
  }
});

test("decoding and encoding gives back the very same bytes", async () => {
  const starts = fc.constantFrom([], [0xff, 0xfe], [0xfe, 0xff], [0xef, 0xbb, 0xbf, 0x20]);
  const roundTrip = fc.property(starts, fc.uint16Array(), (start, units) => {
    const bytes = Buffer.concat([Buffer.from(start), Buffer.from(units.buffer)]);
    expect(Buffer.from(encodeText(decodeText(bytes)))).toEqual(bytes);
  });
  await fc.assert(roundTrip, { seed: 3, numRuns: 500 });
});

test("a character that Windows-1252 lacks is refused, and never saved as a question mark", () => {
  expect(() => encodeText({ text: "Łódź", encoding: "windows-1252", bom: false })).toThrow('cannot hold "Ł"');
});

test("Cyrillic UTF-16 is told without a byte order mark", async () => {
  expect(await textOf(Buffer.from("Договор поставки", "utf16le"))).toBe("Договор поставки");
});

test("one stray Windows byte garbles no other accent", async () => {
  expect(await textOf(Buffer.concat([Buffer.from("Société "), Buffer.from([0x80, 0x35])]))).toBe("Société €5");
});

test("the end-of-file marks of old Windows programs are dropped", async () => {
  expect(await textOf("Terms\r\n\x1a\0\0\0")).toBe("Terms\n");
});
