// An edit keeps the contract whole: its cross-references, its table of contents and its content controls.
import { expect, test } from "vitest";
import { corpusFiles } from "../../formats/docx/test-support/corpus.ts";
import * as word from "../../formats/docx/test-support/word-file.ts";
import { answerChanges, editDocx } from "../index.ts";
import { edit, OPTIONS, partOf } from "./test-support/editing.ts";

const { CLAUSES, control, field, linesOf, numbered, paragraph, run, wordFile } = word;
const marked = (name, text) =>
  `<w:bookmarkStart w:id="${name.length}" w:name="${name}"/>${run(text)}<w:bookmarkEnd w:id="${name.length}"/>`;
const settle = (bytes, choice) => linesOf(answerChanges(bytes, { [choice]: ["all"] }, OPTIONS).bytes);
const entry = (text) =>
  paragraph(
    text
      .split("\t")
      .map((part) => run(part))
      .join("<w:r><w:tab/></w:r>"),
    '<w:pStyle w:val="TOC1"/>',
  );

const AGREEMENT = wordFile(
  [
    entry("1.\tFees\t1"),
    entry("2.\tIndemnity\t2"),
    entry("3.\tLiability\t2"),
    numbered("Fees"),
    numbered("Pay on time.", 1),
    numbered("Indemnity"),
    numbered(marked("_Ref1", "The Supplier indemnifies:"), 1),
    numbered(marked("_Ref22", "the Buyer."), 2),
    numbered("Liability"),
    numbered(
      run("The cap does not apply to clause ") +
        field("REF _Ref1 \\r \\h", "2.1") +
        run(" or ") +
        `<w:fldSimple w:instr="REF _Ref22 \\w">${run("2.1(a)")}</w:fldSimple>` +
        run("."),
      1,
    ),
    numbered("Section 2.1 survives, as does Section 2.1 of the Master Agreement.", 1),
  ].join(""),
  { numbering: CLAUSES, styles: word.style("TOC1", "").replace('w:val="TOC1"', 'w:val="toc 1"') },
);

test("cross-references and the contents follow a new clause as tracked changes, and stay live fields", () => {
  const { bytes, followed, warnings } = edit(AGREEMENT, "Pay on time.", "Pay on time.\n2. Audit");
  expect(linesOf(bytes)).toContain(
    "4.1 The cap does not apply to clause [deleted by Us: 2.1][inserted by Us: 3.1] or [deleted by Us: 2.1(a)][inserted by Us: 3.1(a)].",
  );
  expect(settle(bytes, "accept").slice(0, 4)).toEqual([
    "1.\tFees\t1",
    "2.\tAudit",
    "3.\tIndemnity\t2",
    "4.\tLiability\t2",
  ]);
  expect(settle(bytes, "reject")).toEqual(linesOf(AGREEMENT));
  expect(followed.map(({ place }) => place)).toContain("clause 4.1: cross-reference");
  expect(warnings).toEqual([
    expect.stringContaining("F9"),
    "clause 4.2 refers to Section 2.1 in typed text, which was not changed. That clause is now 3.1.",
    expect.stringContaining("no clause 2.1"),
  ]);
  expect(partOf(bytes)).not.toContain("delInstrText");

  // They are still fields, so they follow a second edit too.
  const again = edit(bytes, "Audit", "Audit\n3. Insurance").bytes;
  expect(settle(again, "accept")).toContain("5.1 The cap does not apply to clause 4.1 or 4.1(a).");
});

test("deleting or renaming a heading changes its entry, and a reference to a deleted clause is reported", () => {
  const renamed = edit(AGREEMENT, "3. Liability", "3. Limit of Liability").bytes;
  expect(settle(renamed, "accept")[2]).toBe("3.\tLimit of Liability\t2");
  const { bytes, warnings } = edit(AGREEMENT, "Indemnity\nThe Supplier indemnifies:\nthe Buyer.", "");
  expect(settle(bytes, "accept").slice(0, 3)).toEqual(["1.\tFees\t1", "2.\tLiability\t2", "1. Fees"]);
  expect(warnings.join("\n")).toMatch(
    /Section 2.1 in typed text.*has been deleted.*“2.1”. The clause that this cross-reference pointed at is gone/s,
  );
});

test("in a real contract, every cross-reference is right after a clause is added at the top", (context) => {
  const { bytes } = corpusFiles(context, "formats").find(({ name }) => name.includes("cross-references"));
  const edited = edit(bytes, "2. Services\n2.1 Statements of Work", "2. Audit\n3. Services\n3.1 Statements of Work");
  const accepted = settle(edited.bytes, "accept");
  expect(accepted.slice(3, 7)).toEqual([
    "1. Definitions\t1",
    "2. Audit",
    "3. Services\t2",
    "3.1 Statements of Work\t2",
  ]);
  expect(edited.followed.filter(({ place }) => place.endsWith("cross-reference")).length).toBeGreaterThan(1);
  expect(edited.warnings).toEqual([expect.stringContaining("F9")]);
  expect(settle(edited.bytes, "reject")).toEqual(linesOf(bytes));
});

test("an edit reports the defects that it causes, and not those that were there", () => {
  const definitions = ["Fee", "Goods", "Term"].map((term) => paragraph(`“${term}” means that.`)).join("");
  const file = wordFile(definitions + paragraph("Pay the Fee for the Goods by the Old Date."));
  expect(edit(file, "the Fee for", "the Service Charge of [amount] for").warnings).toEqual([
    "“Fee”. It is defined, but never used.",
    expect.stringContaining("“Service Charge”"),
    expect.stringContaining("“[amount]”"),
  ]);
});

test("a change can be made everywhere, as whole words, and without tracking", () => {
  const file = wordFile(
    paragraph(run("The Fee") + word.tracked("ins", "Seller", " is due")) + paragraph("Feedback on the Fee."),
  );
  const edits = [{ oldText: "Fee", newText: "Charge", all: true }];
  expect(editDocx(file, edits, OPTIONS).changes).toHaveLength(2);
  expect(linesOf(editDocx(file, edits, { ...OPTIONS, track: false }).bytes)).toEqual([
    "The Charge[inserted by Seller:  is due]",
    "Feedback on the Charge.",
  ]);
});

const LAW =
  '<w:alias w:val="Law"/><w:showingPlcHdr/><w:dropDownList><w:listItem w:displayText="England" w:value="EN"/><w:listItem w:displayText="Scotland" w:value="SC"/></w:dropDownList>';
const FORM = wordFile(
  paragraph(control(run("☐"), '<w14:checkbox><w14:checked w14:val="0"/></w14:checkbox>') + run(" Renews")) +
    paragraph(run("Law: ") + control(run("Choose one"), LAW)) +
    paragraph(run("Party: ") + control(run("Acme"), '<w:dataBinding w:xpath="/party"/>')),
);

test("a control shows its name and choices, and its state follows its text", () => {
  expect(linesOf(FORM)).toContain("[field “Law” at “Choose one”, not filled in; choices: England / Scotland]");
  const edits = [
    ["☐ Renews", "☒ Renews"],
    ["Choose one", "Scotland"],
    ["Acme", "Zenith"],
  ].map(([oldText, newText]) => ({ oldText, newText }));
  const { bytes } = editDocx(FORM, edits, { ...OPTIONS, track: false });
  expect(linesOf(bytes)).toEqual([
    "☒ Renews",
    "Law: Scotland",
    "[field “Law” at “Scotland”; choices: England / Scotland]",
    "Party: Zenith",
  ]);
  expect(partOf(bytes)).toMatch(/w14:checked w14:val="1".*w:lastValue="SC"/);
  expect(partOf(bytes)).not.toMatch(/dataBinding|showingPlcHdr|<w:ins|<w:del/);
  expect(() => edit(FORM, "Choose one", "Wales")).toThrow(/not one of its choices/);
});

test("rejecting a tick unticks the box", () => {
  const { bytes } = edit(FORM, "☐ Renews", "☒ Renews");
  expect(partOf(answerChanges(bytes, { reject: ["all"] }, OPTIONS).bytes)).toContain('w14:checked w14:val="0"');
});
