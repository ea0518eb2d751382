import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { SearchTargets } from "./documents.ts";
import type { ScanFinding } from "./findings.ts";
import { scanSource } from "./scan-source.ts";
import { pieceAt } from "./sources/source.ts";
import { CONTRACT, NAME, noise, PASSAGE, WORDS } from "./test-support/samples.ts";

const SEEDED = { seed: 20_260_101, numRuns: 150 };
const RUSSIAN = "Поставщик обязуется передать товар покупателю в течение тридцати дней после получения заказа";
const CHINESE = "供应商应在收到订单后三十日内将货物交付买方";
const wanted = new SearchTargets();
wanted.add(NAME, [CONTRACT]);
wanted.add("nda.docx", [RUSSIAN]);
wanted.add("Reçu.xlsx", [`${CHINESE}\n${"0 | ".repeat(30)}`]);

function scan(content: Buffer | string, size = 65_536): Promise<ScanFinding[]> {
  const bytes = Buffer.from(content);
  const starts = Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) => index * size);
  return scanSource(
    { where: "x", pieces: () => starts.map((at) => pieceAt(bytes.subarray(at, at + size), at)) },
    wanted,
  );
}
const kindsIn = async (content: Buffer | string, size?: number): Promise<string[]> =>
  (await scan(content, size)).map(({ kind }) => kind);

type Encode = (bytes: Buffer) => Buffer | string;
const wrapped = (text: string, width: number, end: string): string =>
  text.replace(RegExp(`.{${width}}`, "g"), `$&${end}`);
const eachByte = (bytes: Buffer, spell: (byte: number) => string): string =>
  bytes.toString("latin1").replace(/[^\w]/g, (character) => spell(character.charCodeAt(0)));

const OF_TEXT: Record<string, Encode> = {
  plain: (bytes) => bytes,
  "UTF-16LE": (bytes) => Buffer.from(`${bytes}`, "utf16le"),
  "UTF-16BE": (bytes) => Buffer.from(`${bytes}`, "utf16le").swap16(),
  "JSON in JSON": (bytes) => JSON.stringify(JSON.stringify(`${bytes}`)),
  "ASCII JSON": (bytes) => `${bytes}`.replace(/[^ -~]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`),
  "bytea's escape format": (bytes) => eachByte(bytes, (byte) => `\\\\${byte.toString(8).padStart(3, "0")}`),
  "a URL": (bytes) => encodeURIComponent(`${bytes}`),
  XML: (bytes) => `${bytes}`.replace(/[^ -~]/g, (c) => `&#${c.charCodeAt(0)};`),
};
const OF_BYTES: Record<string, Encode> = {
  "hex in a dump": (bytes) => `17\t\\\\x${bytes.toString("hex")}\t2\n`,
  "spaced hex": (bytes) => wrapped(bytes.toString("hex").toUpperCase(), 2, " "),
  "hex stuck to a digit": (bytes) => `a${bytes.toString("hex")}`,
  "base64 stuck to a label": (bytes) => `key${bytes.toString("base64")}`,
  base64url: (bytes) => bytes.toString("base64url"),
  "indented base64": (bytes) => wrapped(bytes.toString("base64"), 61, "\r\n    "),
  "wrapped base64 in JSON": (bytes) =>
    JSON.stringify(wrapped(bytes.toString("base64"), 76, "\n")).replaceAll("/", "\\/"),
  gzip: (bytes) => gzipSync(bytes),
  "gzip in two members": (bytes) =>
    Buffer.concat([bytes.subarray(0, 30), bytes.subarray(30)].map((part) => gzipSync(part))),
  zip: (bytes) => Buffer.from(zipSync({ "word/document.xml": bytes })),
};

test("any 12 consecutive words are found, whatever their case and what is between them, and 11 are not", async () => {
  const gap = fc.string({ unit: fc.constantFrom(..." \t\r\n\0\\%&.,;-_*|\"'—“\u00a0•😀"), minLength: 1, maxLength: 4 });
  const spelling = fc.array(fc.tuple(gap, fc.boolean()), { minLength: 12, maxLength: 12 });
  const size = fc.integer({ min: 1, max: 200 });
  const property = fc.asyncProperty(fc.nat(WORDS.length - 12), spelling, size, async (first, spellings, pieceSize) => {
    const words = spellings.map(
      ([before, upper], n) => before + WORDS[first + n]?.[upper ? "toUpperCase" : "toString"](),
    );
    expect(await kindsIn(`Q${words.join("")}Q`, pieceSize)).toEqual(["passage"]);
    expect(await kindsIn(`Q${words.slice(1).join("")} Q`, pieceSize)).toEqual([]);
  });
  await fc.assert(property, SEEDED);
});

test("a passage or a name is found in any nesting of encodings, at any alignment, across any borders", async () => {
  const planted = fc.constantFrom(PASSAGE.replaceAll(" ", "\n"), RUSSIAN.toUpperCase(), NAME, "nda.docx");
  const layers = fc.array(fc.tuple(fc.constantFrom(...Object.keys(OF_BYTES)), fc.nat(40)), { maxLength: 3 });
  const inner = fc.constantFrom(...Object.keys(OF_TEXT));
  const property = fc.asyncProperty(
    planted,
    inner,
    layers,
    fc.integer({ min: 5, max: 400 }),
    async (text, first, rest, size) => {
      let bytes = Buffer.from(OF_TEXT[first]?.(Buffer.from(`"${text}"`)) ?? "");
      for (const [name, padding] of rest) {
        bytes = Buffer.from(OF_BYTES[name]?.(Buffer.concat([noise(padding), bytes, noise(padding, 1)])) ?? "");
      }
      const kinds = await kindsIn(Buffer.concat([noise(size % 7), bytes, noise(9)]), size);
      expect(kinds).toEqual([text.includes(".") ? "file_name" : "passage"]);
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 300 });
});

test.for<[string, Buffer | string, string[]]>([
  ["Windows-1252", Buffer.from(PASSAGE.replace("’", "\x92"), "latin1"), ["passage"]],
  ["a word that a line end splits", PASSAGE.replace("warehouse", "ware-\nhouse"), ["passage"]],
  ["Chinese in UTF-16", Buffer.from(CHINESE.slice(3, 15), "utf16le"), ["passage"]],
  ["a Windows path", "C:\\matters\\nda.docx", ["file_name"]],
  ["a name as macOS spells it", "Reçu.xlsx".normalize("NFD"), ["file_name"]],
  ["a longer name", "agenda.docx", []],
  ["a name's words without their dot", "the nda docx", []],
  ["a passage with one word changed", PASSAGE.replace("Goods", "Foods"), []],
  ["a row of zeros", "0,".repeat(12), ["passage"]],
  ["zeros in hex", "0".repeat(200), []],
])("the scan judges %s", async ([, content, kinds]) => {
  expect(await kindsIn(content)).toEqual(kinds);
});

test("ciphertext raises no alarm, however it is encoded", async () => {
  for (const encode of [OF_TEXT.plain, ...Object.values(OF_BYTES)])
    expect(await scan(encode?.(noise(100_000)) ?? "")).toEqual([]);
});

test("a finding gives the place and the encodings, and none of the text", async () => {
  const encoded = Buffer.from(Buffer.from(PASSAGE).toString("hex")).toString("base64");
  const [finding] = await scan(Buffer.concat([noise(70_000), Buffer.alloc(140_000), Buffer.from(encoded)]));
  expect(finding).toMatchObject({ document: NAME, encodings: ["base64", "hex"] });
  expect(Math.abs(Number(finding?.at) - (210_000 + encoded.length))).toBeLessThan(10);
  expect(JSON.stringify(finding)).not.toMatch(/deliver|goods|warehouse|thirty/i);
});

test("gzip that breaks off is searched as far as it goes, and reported as not read", async () => {
  const cut = gzipSync(CONTRACT + noise(3000).toString("hex")).subarray(0, 1000);
  expect(await kindsIn(cut)).toEqual(["passage", "not_read"]);
  const stored = gzipSync(Buffer.concat([gzipSync(CONTRACT), noise(99)]), { level: 0 }).subarray(0, -8);
  const broken = Buffer.concat([stored.fill(0, 10, 11), Buffer.alloc(9, 0xff)]);
  expect((await kindsIn(broken)).sort()).toEqual(["not_read", "passage"]);
});

test("a header that only looks like gzip neither alarms nor hides what follows", async () => {
  const lookalike = Buffer.from("1f8b0800000000000003ffffffff", "hex");
  expect(await kindsIn(Buffer.concat([lookalike, gzipSync(CONTRACT)]))).toEqual(["passage"]);
});

test("what is nested too deep is reported as not read", async () => {
  let bytes = Buffer.from("nothing");
  for (let depth = 0; depth < 9; depth++) bytes = gzipSync(bytes);
  expect(await kindsIn(bytes)).toContain("not_read");
});
