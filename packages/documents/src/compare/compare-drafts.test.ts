import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { PrintedDocument } from "../text/printed.ts";
import { TextBuilder } from "../text/text-builder.ts";
import { wordDraft } from "../write/test-support/drafts.ts";
import { compareDrafts } from "./compare-drafts.ts";
import { describeComparison, describePieces, describePlace } from "./describe.ts";

const PAY = "The Buyer shall pay each invoice within 30 days.";
const CAP = "Liability is capped at 1,000,000 pounds in each year.";
const LAW = "English law governs this agreement.";
const END = "Either party may terminate on written notice.";

const clauses = async (...texts: string[]): Promise<PrintedDocument> =>
  (await wordDraft(texts.map((text) => `1. ${text}`).join("\n"))).document;
const plain = (text: string): PrintedDocument => ({ format: "text", text, anchors: [], spans: [] });

function pdf(...pages: string[]): PrintedDocument {
  const builder = new TextBuilder();
  for (const [index, page] of pages.entries()) {
    builder.anchor(`page ${index + 1}`);
    builder.markup(`[page ${index + 1}]\n`);
    builder.write(`${page}\n`);
  }
  return builder.finish("pdf");
}

function differences(original: PrintedDocument, revised: PrintedDocument): string[] {
  return compareDrafts(original, revised).differences.map(
    (one) => `${describePlace(one)}: ${describePieces(one.pieces)}`,
  );
}

test("a change is shown by clause and by word", async () => {
  expect(differences(await clauses(PAY, CAP), await clauses(PAY, CAP.replace("1,000,000", "1,500,000")))).toEqual([
    "clause 2 (changed): 2. Liability is capped at [-1,000,000-]{+1,500,000+} pounds in each year.",
  ]);
});

test("a new clause is one difference, however many numbers it shifts", async () => {
  const [original, revised] = [await clauses(PAY, CAP, LAW), await clauses(END, PAY, CAP, LAW)];
  expect(differences(original, revised)).toEqual([`clause 1 (added): {+1. ${END}+}`]);
  expect(describeComparison(compareDrafts(original, revised), "a", "b")).toMatch(
    /Renumbered.*: 1\. → 2\.; 2\. → 3\.; 3\. → 4\.$/,
  );
  expect(differences(revised, original)).toEqual([`clause 1 of the original (deleted): [-1. ${END}-]`]);
});

test("a moved clause is one difference, and a word changed on the way is shown", async () => {
  const original = await clauses(PAY, CAP, LAW, END);
  expect(differences(original, await clauses(CAP, LAW, END, PAY))).toEqual([
    `clause 4 (moved from clause 1): [-1-]{+4+}. ${PAY}`,
  ]);
  expect(differences(original, await clauses(CAP, LAW, END, PAY.replace("30", "90")))).toEqual([
    "clause 4 (moved from clause 1 and changed): [-1-]{+4+}. The Buyer shall pay each invoice within [-30-]{+90+} days.",
  ]);
});

test("an edit slipped in among tracked changes is called out", async () => {
  const revised = await clauses(PAY.replace("30", "«-30»«+45»"), CAP.replace("each year", "total"), `«-${LAW}»`);
  expect(compareDrafts(await clauses(PAY, CAP, LAW, END), revised).differences.map(describePlace)).toEqual([
    "clause 1 (changed)",
    "clause 2 (changed, NOT TRACKED)",
    "clause 3 of the original (deleted)",
    "clause 4 of the original (deleted, NOT TRACKED)",
  ]);
});

test("only live wording counts, but a difference in hidden text is mentioned", async () => {
  const revised = await clauses("The Buyer «-must»«+shall» pay each in«+voice» within 30 days.«?unless disputed»");
  expect(compareDrafts(await clauses(PAY), revised)).toEqual({ differences: [], renumbered: [], hiddenDiffers: true });
});

test("a paragraph that was split shows as that, not as a rewrite", async () => {
  const [original, revised] = await Promise.all([wordDraft(`${PAY} ${CAP}`), wordDraft(`${PAY}\n\n${CAP}`)]);
  expect(differences(original.document, revised.document)).toEqual([`line 1 (changed): ${PAY} {+¶ +}${CAP}`]);
});

test("a figure at the start of a line is not taken for a clause number", () => {
  expect(differences(plain("1.5 million shares\nx\n30 Days"), plain("2.5 million shares\nx\n60 Days"))).toEqual([
    "line 1 (changed): [-1.5-]{+2.5+} million shares",
    "line 3 (changed): [-30-]{+60+} Days",
  ]);
});

test("a PDF's line ends and kind of quotes are not differences", async () => {
  const printed = pdf("1. The Buyer’s fee is\ndue within", "60 days. 2. English law\ngoverns this agreement.");
  expect(differences(await clauses("The Buyer's fee is due within 30 days.", LAW), printed)).toEqual([
    "page 1 (changed): 1. The Buyer's fee is due within [-30-]{+60+} days.",
  ]);
});

test("headers and page numbers do not count when pages break elsewhere, but an amount beside them does", () => {
  const paged = (...bodies: string[]): PrintedDocument =>
    pdf(...bodies.map((body, index) => `Confidential\n${body}\n${index + 1}`));
  const original = paged("The fee\nis\n500", "pounds a\nyear.", LAW);
  expect(differences(original, paged("The fee", "is 500 pounds a year.", LAW))).toEqual([]);
  expect(differences(original, paged("The fee\nis\n900", "pounds a\nyear.", LAW))).toEqual([
    "page 1 (changed): The fee is [-500-]{+900+} pounds a year.",
  ]);
});

test("no added or removed word goes unreported", async () => {
  const line = fc
    .array(fc.constantFrom("fee", "rent", "not", "term", "law"), { minLength: 1, maxLength: 6 })
    .map((words) => words.join(" "));
  const draft = fc.array(line, { maxLength: 8 }).map((lines) => lines.join("\n"));
  const wordsIn = (...texts: string[]): string[] => (texts.join(" ").match(/\w+/g) ?? []).sort();
  await fc.assert(
    fc.property(draft, draft, (before, after) => {
      const pieces = compareDrafts(plain(before), plain(after)).differences.flatMap((one) => one.pieces);
      const of = (kind: string): string[] => pieces.filter((piece) => piece.kind === kind).map((piece) => piece.text);
      expect(wordsIn(before, ...of("inserted"))).toEqual(wordsIn(after, ...of("deleted")));
    }),
    { seed: 4, numRuns: 1000 },
  );
});
