import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, type TestContext, test } from "vitest";
import { needTestData } from "../../../test/support/environment.ts";
import { savedByLibreOffice } from "../../../test/support/libre-office.ts";
import { DocumentError } from "./index.ts";
import { CONTRACT_STYLES, CONTRACT_TEXT, FEE_SHEET, flatOdt, workbookParts } from "./test-support/office-samples.ts";
import { column, pdfOf } from "./test-support/pdf-sample.ts";
import { extract, zipOf } from "./test-support/samples.ts";

interface Subject {
  seed(context: TestContext): Uint8Array;
  /** Packs mutated content, so that it gets past a checksum to the parser behind. */
  wrap?(content: Buffer): Uint8Array;
}

const corpus = (file: string) => (context: TestContext) => readFileSync(needTestData(context, "corpus", file));
const PROSE = ["The Seller shall deliver the ship-", "ment within thirty days of the", "order and bears the risk."];

const SUBJECTS: Record<string, Subject> = {
  ".doc": { seed: corpus("formats/word-legacy-notes.doc") },
  ".msg": { seed: corpus("formats/outlook-attachments.msg") },
  ".eml": { seed: corpus("formats/mixed.eml") },
  ".xls": {
    seed: (context) => savedByLibreOffice(context, "a.csv", "Fee,5.5\nDue,2024-03-31,=B1*2\n", ["xls"])[0] as Buffer,
  },
  HTML: {
    seed: () =>
      Buffer.from(
        "<html><style>.a{display:none}</style><table><tr><td rowspan=2 colspan=3>Fee<td class=a>5<tr><td><ol start=4><li>Due</table>".repeat(
          3,
        ),
      ),
  },
  RTF: { seed: corpus("contracts/accord-sales-contract.rtf") },
  text: { seed: () => Buffer.from("\ufeffSociété pays €500.\r\n".repeat(9), "utf16le") },
  "PDF page": {
    seed: () => Buffer.from([...column(72, 700, PROSE), ...column(320, 700, PROSE)].join("")),
    wrap: (content) => pdfOf({ content: content.toString("latin1") }, { content: column(72, 700, PROSE).join("") }),
  },
  ODT: {
    seed: () => Buffer.from(flatOdt(CONTRACT_TEXT, CONTRACT_STYLES)),
    wrap: (content) => zipOf({ "content.xml": content }),
  },
  sheet: { seed: () => Buffer.from(FEE_SHEET), wrap: (content) => zipOf(workbookParts(content.toString())) },
};

/** Digits keep most syntax whole, and so reach deeper than other bytes do. */
const byte = fc.oneof(fc.integer({ min: 0x30, max: 0x39 }), fc.constantFrom(0, 0xff), fc.nat(0xff));
const place = fc.noBias(fc.nat(2 ** 24));
const damage = fc.record({
  changes: fc.array(fc.tuple(place, byte), { minLength: 1, maxLength: 10 }),
  cut: fc.oneof({ weight: 4, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: place }),
});

for (const [kind, { seed, wrap }] of Object.entries(SUBJECTS)) {
  test(`a cut or mutated ${kind} file gives a sound result or a clean error`, async (context) => {
    const original = seed(context);
    // Most of a binary file is padding, where a change would test nothing.
    const used = [...original.keys()].filter((at) => original[at] !== 0 && original[at] !== 0xff);
    let results = 0;
    const property = fc.asyncProperty(damage, async ({ changes, cut }) => {
      const bytes = Buffer.from(original);
      for (const [at, value] of changes) bytes[used[at % used.length] ?? 0] = value;
      const content = bytes.subarray(0, cut === undefined ? undefined : cut % bytes.length);
      const outcome = await extract(wrap?.(content) ?? content).catch((error: unknown) => error);
      if (outcome instanceof Error) return void expect(outcome).toBeInstanceOf(DocumentError);
      const { text, spans, anchors } = outcome as Awaited<ReturnType<typeof extract>>;
      results++;
      expect(text.trim()).not.toBe("");
      expect(text.length).toBeLessThan(10 * original.length);
      expect(spans.filter(({ start, end }) => !(start < end && end <= text.length))).toEqual([]);
      for (const offsets of [spans.map(({ start }) => start), anchors.map(({ offset }) => offset)]) {
        expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
      }
    });
    await fc.assert(property, { seed: 3, numRuns: kind === "PDF page" ? 40 : 400 });
    expect(results).toBeGreaterThan(10);
  });
}
