import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { openZip } from "./zip.ts";

const MIB = 1024 * 1024;

/** An archive of one entry, with one field of its directory record overwritten. */
function forged(content: Uint8Array, field: number, value: number): Buffer {
  const file = Buffer.from(zipSync({ "a.xml": content }));
  file.writeUInt32LE(value, file.lastIndexOf("PK\x01\x02", undefined, "latin1") + field);
  return file;
}

function codeOf(file: Uint8Array): unknown {
  try {
    return openZip(file, "Contract.docx").read("a.xml");
  } catch (error) {
    return (error as { code: string }).code;
  }
}

test("stored and packed entries are found whatever the case or slash of their names", () => {
  const zip = openZip(zipSync({ "Word\\A.xml": strToU8("packed"), b: [strToU8("stored"), { level: 0 }] }), "a.zip");
  expect([zip.read("word/a.xml"), zip.read("/B")].map((bytes) => Buffer.from(bytes ?? []).toString())).toEqual([
    "packed",
    "stored",
  ]);
  expect([zip.has("c"), zip.read("c")]).toEqual([false, undefined]);
});

test("an archive that gives its sizes in ZIP64 fields is read", () => {
  const extra = Buffer.alloc(8);
  extra.writeUInt32LE(4);
  const file = Buffer.from(zipSync({ "a.xml": [strToU8("text"), { extra: { 30583: extra } }] }));
  file.writeUInt16LE(1, file.lastIndexOf("ww"));
  file.writeUInt32LE(0xffffffff, file.lastIndexOf("PK\x01\x02", undefined, "latin1") + 24);
  expect(codeOf(file)).toEqual(Buffer.from("text"));
});

test.each<[string, () => Uint8Array, string]>([
  ["holds more than it declares", () => forged(new Uint8Array(MIB), 24, 100), "file_bomb"],
  ["declares more than 1 GiB", () => forged(strToU8("a"), 24, 1025 * MIB), "file_bomb"],
  ["packs 40 MiB into almost nothing", () => zipSync({ "a.xml": new Uint8Array(40 * MIB) }, { level: 1 }), "file_bomb"],
  ["holds less than it declares", () => forged(strToU8("a"), 24, 100), "file_damaged"],
  ["fails its checksum", () => forged(strToU8("a"), 16, 1), "file_damaged"],
  ["points outside itself", () => forged(strToU8("a"), 42, MIB), "file_damaged"],
  ["is cut short", () => zipSync({ "a.xml": strToU8("a") }).subarray(0, -10), "file_damaged"],
  ["holds one name twice", () => zipSync({ "a.xml": strToU8("1"), "A.xml": strToU8("2") }), "file_damaged"],
  ["is encrypted", () => forged(strToU8("a"), 8, 0x00080001), "password_protected"],
])("an archive that %s is refused", (_, make, code) => {
  expect(codeOf(make())).toBe(code);
});
