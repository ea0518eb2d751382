import { deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { MAX_FILE_BYTES } from "./index.ts";
import { compoundFileOf, properties } from "./test-support/compound-sample.ts";
import { odtOf, workbookParts } from "./test-support/office-samples.ts";
import { at, pdfOf } from "./test-support/pdf-sample.ts";
import { refusalOf, textOf, zipOf } from "./test-support/samples.ts";

type Case = [what: string, code: string, says: string, content: () => Uint8Array | string];

const latin1 = (text: string): Buffer => Buffer.from(text, "latin1");
const half = (bytes: Uint8Array): Uint8Array => bytes.subarray(0, bytes.length >> 1);
const pdf = (): Buffer => pdfOf({ content: at(72, 700, "Secret wording") });
const message = (): Buffer => compoundFileOf(properties({ 1000: "Secret wording ".repeat(400) }));

function wordStream(version: number, flags: number): Buffer {
  const stream = Buffer.alloc(1024);
  stream.writeUInt16LE(version, 2);
  stream.writeUInt16LE(flags, 10);
  return compoundFileOf({ WordDocument: stream });
}

/** The directory's chain of sectors leads back to its own start. */
function looped(file: Buffer): Buffer {
  const directory = file.readUInt32LE(48);
  file.writeUInt32LE(directory, 512 * (file.readUInt32LE(76) + 1) + 4 * directory);
  return file;
}

function pdfBomb(): Buffer {
  return pdfOf({ content: deflateSync(Buffer.alloc(130 * 2 ** 20, " "), { level: 1 }) });
}

function repeatedString(): Uint8Array {
  const parts = workbookParts(`<sheetData>${'<row><c t="s"><v>0</v></c></row>'.repeat(5000)}</sheetData>`);
  return zipOf({ ...parts, "xl/strings.xml": `<sst><si><t>${"x".repeat(32_000)}</t></si></sst>` });
}

const CASES: Case[] = [
  ["an empty file", "file_empty", "is empty", () => ""],
  ["a byte order mark and a line end", "file_empty", "is empty", () => "\ufeff\r\n"],
  ["an oversized file", "file_too_large", "200 MiB", () => new Uint8Array(MAX_FILE_BYTES + 1)],
  ["a placeholder of zeros", "file_not_downloaded", "not downloaded", () => new Uint8Array(50_000)],
  ["an iCloud stub", "file_not_downloaded", "not downloaded", () => latin1("bplist00\xd3\x01\x02\\NSURLNameKey_\x10")],
  ["a locked workbook", "password_protected", "unprotected copy", () => compoundFileOf({ EncryptedPackage: pdf() })],
  ["a locked .doc", "password_protected", "Word", () => wordStream(193, 0x100)],
  [
    "a locked ODT",
    "password_protected",
    "LibreOffice",
    () => zipOf({ "META-INF/manifest.xml": "<manifest:encryption-data/>", "content.xml": "?" }),
  ],
  [
    "an encrypted email",
    "password_protected",
    "mail program",
    () => "From: a@example.com\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAG",
  ],
  ["a cut PDF", "file_damaged", "cut short", () => pdf().subarray(0, -30)],
  ["a PDF whose last update is cut", "file_damaged", "cut short", () => Buffer.concat([pdf(), latin1("9 0 obj <<")])],
  ["a PDF with nothing in it", "file_damaged", "damaged", () => "%PDF-1.4\nSecret wording\n%%EOF"],
  ["a cut RTF", "file_damaged", "cut short", () => "{\\rtf1 Secret wording {\\b and"],
  ["a cut ODT", "file_damaged", "cut short", () => half(odtOf("<text:p>Secret wording</text:p>"))],
  ["a cut .msg", "file_damaged", "cut short", () => half(message())],
  ["a .msg with a loop", "file_damaged", "damaged", () => looped(message())],
  ["a .doc without its tables", "file_damaged", "missing", () => wordStream(193, 0)],
  ["cut UTF-16", "file_damaged", "cut short", () => Buffer.from("\ufeffSecret wording", "utf16le").subarray(0, -1)],
  [
    "a workbook without its strings",
    "file_damaged",
    "missing",
    () => zipOf(workbookParts('<sheetData><row><c t="s"><v>9</v></c></row></sheetData>')),
  ],
  ["half a download", "file_damaged", "end is missing", () => "Secret wording".padEnd(20_000, "\0")],
  ["a PDF bomb", "file_bomb", "far more", pdfBomb],
  ["a zip bomb", "file_bomb", "zip bomb", () => zipOf({ "content.xml": new Uint8Array(33 * 2 ** 20) })],
  ["an XML bomb", "file_bomb", "XML bomb", () => zipOf({ "content.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>' })],
  ["RTF nested without end", "file_bomb", "far more", () => `{\\rtf1 ${"{".repeat(100_000)}`],
  ["a workbook that repeats one string", "file_bomb", "far more", repeatedString],
  ["a picture", "unsupported_format", "a picture", () => latin1("GIF89a\x01\0\x01\0\0\0\0")],
  ["a gzip file", "unsupported_format", "an archive", () => gzipSync("Secret wording")],
  ["old slides", "unsupported_format", "a presentation", () => compoundFileOf({ "PowerPoint Document": pdf() })],
  ["an Excel 95 file", "unsupported_format", "Save it as .xlsx", () => compoundFileOf({ Book: pdf() })],
  ["a Word 95 file", "unsupported_format", "Word 95", () => wordStream(104, 0)],
  ["unknown bytes", "unsupported_format", "unknown kind", () => Uint8Array.from({ length: 999 }, (_, at) => at * 37)],
];

test.for(CASES)("%s is refused as %s, with its own message", async ([, code, says, content]) => {
  const refusal = await refusalOf(content());
  expect(refusal.code).toBe(code);
  expect(refusal.message).toContain(says);
  expect(refusal.message).toMatch(/^Sample /);
  expect(refusal.message).not.toContain("Secret");
});

test("a document without words says so", async () => {
  expect(await textOf(odtOf("<text:p/>"))).toBe("[this document holds no text]\n");
});
