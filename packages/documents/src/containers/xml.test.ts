import { expect, test } from "vitest";
import { parseXml } from "./xml.ts";

const SAMPLE = `<?xml version="1.0"?><!-- <x> --><a b='1 > 0' c="&lt;&#x20AC;">x &amp; y<d/><![CDATA[<z>]]>\r\n</a >`;

test("text, references, attributes and source positions come out as written", () => {
  const root = parseXml(SAMPLE, "a.xml");
  expect([root.attribute("b"), root.attribute("c"), root.attribute("d")]).toEqual(["1 > 0", "<€", undefined]);
  expect(root.text()).toBe("x & y<z>\n");
  expect(SAMPLE.slice(root.child("d")?.start, root.child("d")?.end)).toBe("<d/>");
});

test("XML cut short at any point is refused, never read in part", () => {
  for (let length = 0; length < SAMPLE.length; length++) {
    expect(() => parseXml(SAMPLE.slice(0, length), "a.xml")).toThrow(/^a.xml is damaged/);
  }
});

test("a namespace is known under any prefix or none, Strict or Transitional, and only where it is declared", () => {
  const strict = 'xmlns:x="http://purl.oclc.org/ooxml/wordprocessingml/main"';
  const plain = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const root = parseXml(`<x:document ${strict} x:val="1"><p ${plain}><r/></p><p/></x:document>`, "a.xml");
  expect([root.name, root.attribute("w:val"), root.descendants("w:r").length]).toEqual(["w:document", "1", 1]);
  expect(root.elements().map(({ name }) => name)).toEqual(["w:p", "p"]);
});

test.each([
  Buffer.from("\ufeff<a>é</a>"),
  Buffer.from("\ufeff<a>é</a>", "utf16le"),
  Buffer.from("<a>é</a>", "utf16le").swap16(),
  Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>', "latin1"),
])("each usual encoding is read (%#)", (bytes) => {
  expect(parseXml(bytes, "a.xml").text()).toBe("é");
});

test.each<[string, () => string | Uint8Array, string]>([
  ["declares entities", () => '<!DOCTYPE a [<!ENTITY b "bb">]><a>&b;</a>', "file_bomb"],
  ["nests without end", () => "<a>".repeat(500) + "</a>".repeat(500), "file_bomb"],
  ["has millions of elements", () => `<a>${"<b/>".repeat(4_000_000)}</a>`, "file_too_large"],
  ["closes the wrong element", () => "<a><b></a></b>", "file_damaged"],
  ["has two roots", () => "<a/><a/>", "file_damaged"],
  ["is not valid UTF-8", () => Buffer.from("<a>é</a>", "latin1"), "file_damaged"],
])("XML that %s is refused", (_, make, code) => {
  expect(() => parseXml(make(), "a.xml")).toThrow(expect.objectContaining({ code }));
});
