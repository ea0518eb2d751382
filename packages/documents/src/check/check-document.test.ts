import { expect, test } from "vitest";
import { editDocx } from "../edit/index.ts";
import { corpusFiles } from "../formats/docx/test-support/corpus.ts";
import { linesOf, paragraph, wordFile } from "../formats/docx/test-support/word-file.ts";
import { readDocument } from "../read.ts";
import { checkDocument } from "./index.ts";

const findingsOf = async (bytes) =>
  checkDocument(await readDocument(bytes, { name: "a.docx" })).map(({ kind, text }) => `${kind} ${text}`);
const BASE = [
  "1. Definitions. “Fee” means money. “Goods” means wares. Acme Inc. (the “Supplier”) sells them.",
  "2. Payment. The Supplier is paid the Fees for the Goods (a) on delivery or (b) on demand.",
  "3. Notices. They are written.",
  "Schedule 1",
];
const check = (sentence) =>
  findingsOf(wordFile([...BASE.slice(0, 3), sentence, BASE[3]].map((text) => paragraph(text)).join("")));

test.for([
  ["See Section 9.", "broken_reference Section 9"],
  ["See clauses 1 and 2.4.", "broken_reference clause 2.4"],
  ["See Section 2(c).", "broken_reference Section 2(c)"],
  ["See Section 3 (Payment).", "broken_reference Section 3"],
  ["See Schedule 2.", "broken_reference Schedule 2"],
  ["Deliver by the Delivery Date.", "undefined_term Delivery Date"],
  ["“Territory” means Wales.", "unused_term Territory"],
  ["Pay [●] by then.", "blank [●]"],
  ["Pay $______ by then.", "blank ______"],
  ["[Note to draft: ask tax]", "drafting_note [Note to draft: ask tax]"],
])("%s is found", async ([sentence, finding]) => {
  expect(await check(sentence)).toEqual([finding]);
});

test.for([
  "See Section 2(b), Section 2 (Payment), Schedule 1 and Exhibit A.",
  "Sections 304, 1036 and 1202 of the Internal Revenue Code apply, and 11 U.S.C. Section 365.",
  "Under Section 2 or 30 days later.",
  "Zenith, a Delaware corporation, obeys the Health Insurance Portability and Accountability Act in the State of Ohio.",
  "A Data Breach as defined in the GDPR is reported to the Supplier's office.",
  "The price is [***]. [Signature page follows]",
  "By: ____________",
])("%s is no false alarm", async (sentence) => {
  expect(await check(sentence)).toEqual([]);
});

test("each defect that is planted in a real contract is found, and nothing else appears", async (context) => {
  const planted =
    " This is subject to Section 87.3 and the Zebra Crossing Fee, due on [insert day]. “Spare Widget” means a part.";
  let checked = 0;
  for (const { name, bytes } of corpusFiles(context, "contracts")) {
    const lines = linesOf(bytes);
    const clause = lines.find((line) => /^(?:\d+\.\d|\(b\)).{200,}\.$/.test(line) && !/[[|]/.test(line));
    if (!clause) continue;
    const options = { name, author: "Us", date: new Date(0) };
    const before = await findingsOf(bytes);
    const after = await findingsOf(editDocx(bytes, [{ oldText: clause, newText: clause + planted }], options).bytes);
    expect(after.filter((finding) => !before.includes(finding)).sort(), name).toEqual([
      "blank [insert day]",
      "broken_reference Section 87.3",
      "undefined_term Zebra Crossing Fee",
      "unused_term Spare Widget",
    ]);
    checked++;
  }
  expect(checked).toBeGreaterThan(4);
});
