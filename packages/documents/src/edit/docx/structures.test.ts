import { describe, expect, test } from "vitest";
import {
  control,
  field,
  headerSection,
  linesOf,
  note,
  noteReference,
  paragraph,
  row,
  run,
  table,
  textBox,
  wordFile,
} from "../../formats/docx/test-support/word-file.ts";
import { editDocx } from "../index.ts";
import { contract, edit, failure, OPTIONS, partOf, prose, redline } from "./test-support/editing.ts";

describe("fields, links and notes", () => {
  const simple = `<w:fldSimple w:instr="REF Fees \\r">${run("3.1")}</w:fldSimple>`;

  test.each([field("REF Fees \\r", "3.1"), simple])(
    "a cross-reference stays live when the words around it change",
    (reference) => {
      const file = prose(run("See clause ") + reference + run(" above."));
      const { bytes } = edit(file, "See clause 3.1 above", "Read section 3.1(a) below");
      expect(partOf(bytes)).toContain(reference);
      expect(linesOf(bytes)).toEqual([
        "[deleted by Us: See clause][inserted by Us: Read section] 3.1[deleted by Us:  above][inserted by Us: (a) below].",
      ]);
    },
  );

  test.each([field("REF Fees \\r", "clause 3.1"), simple.replace("3.1", "clause 3.1")])(
    "a changed cross-reference is deleted whole, so that Word cannot bring it back",
    (reference) => {
      const { bytes } = edit(prose(run("See ") + reference + run(".")), "3.1", "4.2");
      expect(linesOf(bytes)).toEqual(["See [deleted by Us: clause 3.1][inserted by Us: clause 4.2]."]);
      expect(partOf(bytes).replace(/<w:del .*?<\/w:del>/g, "")).not.toMatch(/fld|nstr/);
      expect(partOf(bytes)).toContain("<w:delInstrText");
    },
  );

  test("words after a link stay outside it, and so does a new address", () => {
    const file = prose(`${run("See ")}<w:hyperlink w:anchor="a">${run("old terms")}</w:hyperlink>${run(".")}`);
    expect(partOf(edit(file, "terms", "terms online").bytes)).toContain("</w:hyperlink><w:ins ");
    expect(partOf(edit(file, "old terms", "Annex 2").bytes)).toContain("</w:del></w:hyperlink><w:ins ");
    expect(partOf(edit(file, "old", "new").bytes)).toMatch(/<w:hyperlink.*<w:ins .*<\/w:hyperlink>/);
  });

  const noted = wordFile(paragraph(run("Fees are fixed.") + noteReference(1) + run(" So is the term.")), {
    footnotes: note(1, "Before tax."),
  });

  test("a note's reference stays with its sentence unless the edit drops it", () => {
    expect(redline(noted, "fixed. So", "agreed. So")[0]).toBe(
      "Fees are [deleted by Us: fixed][inserted by Us: agreed].[footnote 1] So is the term.",
    );
    expect(redline(noted, "fixed.[footnote 1] So", "fixed. So")[0]).toContain("fixed.[deleted by Us: [footnote 1]] So");
  });

  test("a note's text can be edited", () => {
    const { bytes, changes } = edit(noted, "[footnote 1] Before tax.", "[footnote 1] After tax.");
    expect(linesOf(bytes)[1]).toBe("[footnote 1] [deleted by Us: Before][inserted by Us: After] tax.");
    expect(changes[0]?.place).toBe("footnote 1");
  });
});

describe("tables, boxes and headers", () => {
  const fees = wordFile(
    table(
      row(["Item", "Fee"], "<w:tblHeader/>"),
      row(["Setup", "$100"]),
      row(["Support", "$100"]),
      row(["Travel", ""]),
    ) + paragraph(""),
  );

  test("a cell is found by its row, and an empty one can be filled", () => {
    expect(redline(fees, "Support | $100", "Support | $250")[2]).toBe(
      "Support | $[deleted by Us: 100][inserted by Us: 250]",
    );
    expect(redline(fees, "Travel |", "Travel | At cost")[3]).toBe("Travel | [inserted by Us: At cost]");
  });

  test("a row can be added or deleted", () => {
    const { bytes } = edit(fees, "Item | Fee", "Item | Fee\nAudit | $50");
    expect(linesOf(bytes)[1]).toBe("[row inserted by Us] [inserted by Us: Audit] | [inserted by Us: $50]");
    expect(partOf(bytes).match(/tblHeader/g)).toHaveLength(1);
    expect(redline(fees, "Setup | $100\n", "")[1]).toBe(
      "[row deleted by Us] [deleted by Us: Setup] | [deleted by Us: $100]",
    );
  });

  test("a cell can gain a paragraph", () => {
    expect(redline(fees, "Setup", "Setup\nand training")[1]).toBe(
      "Setup [paragraph break inserted by Us] [¶] [inserted by Us: and training] | $100",
    );
  });

  test("a change to the number of cells is refused", () => {
    expect(failure(fees, { oldText: "Setup | $100", newText: "Setup | $100 | yearly" })).toMatchObject({
      code: "edit_refused",
    });
  });

  test("both copies of a text box change, along with the paragraph that holds it", () => {
    const file = prose(run("Old host ") + textBox(paragraph("Draft only")));
    const { bytes } = editDocx(
      file,
      [
        { oldText: "[text box] Draft", newText: "Final" },
        { oldText: "Old", newText: "New" },
      ],
      OPTIONS,
    );
    expect(linesOf(bytes)).toEqual([
      "[deleted by Us: Old][inserted by Us: New] host",
      "[text box] [deleted by Us: Draft][inserted by Us: Final] only",
    ]);
    expect(partOf(bytes).match(/>Final</g)).toHaveLength(2);
  });

  test("a header that several sections repeat changes in all of them", () => {
    const header = paragraph("Draft 1");
    const file = wordFile(paragraph("Body", headerSection("header1")) + headerSection("header2"), {
      header1: header,
      header2: header,
    });
    const { bytes } = edit(file, "Draft 1", "Draft 2");
    for (const part of ["header1", "header2"]) expect(partOf(bytes, `word/${part}.xml`)).toContain("<w:ins ");
    expect(failure(file, { oldText: "Draft 1", newText: "Draft 2", comment: "Why" })).toMatchObject({
      code: "edit_refused",
    });
  });

  test("a content control's prompt becomes real text", () => {
    const { bytes } = edit(
      prose(run("Buyer: ") + control(run("Enter name"), "<w:showingPlcHdr/>")),
      "Enter name",
      "Acme Ltd",
    );
    expect(partOf(bytes)).toMatch(/<w:sdtPr><\/w:sdtPr><w:sdtContent>.*Acme Ltd.*<\/w:sdtContent>/);
  });
});

describe("comments", () => {
  test("a comment alone changes no wording, and a second joins the first", () => {
    const first = edit(contract, "by cheque", "by cheque", "Still used?\nAsk <Finance>.");
    expect(first.changes).toEqual([
      {
        place: "clause 1.1(b)",
        pieces: [{ kind: "same", text: "by cheque." }],
        comment: "Still used?\nAsk <Finance>.",
      },
    ]);
    expect(redline(first.bytes, "bank transfer", "wire transfer", "US usage").slice(2, 6)).toEqual([
      "(a) by [deleted by Us: bank][inserted by Us: wire] transfer; or",
      "[comment by Us, 2026-03-01, on “wire transfer”: US usage]",
      "(b) by cheque.",
      "[comment by Us, 2026-03-01, on “by cheque”: Still used? Ask <Finance>.]",
    ]);
    expect(partOf(first.bytes, "[Content_Types].xml")).toContain('PartName="/word/comments.xml"');
  });

  test("a comment on a note or text box goes to the paragraph that it belongs to", () => {
    const file = wordFile(paragraph(run("Fees.") + noteReference(1) + textBox(paragraph("Draft"))), {
      footnotes: note(1, "Net."),
    });
    for (const oldText of ["Net", "Draft"]) {
      expect(redline(file, oldText, "Gross", "Why")[1]).toBe("[comment by Us, 2026-03-01, on “Fees.”: Why]");
    }
  });

  test("a comment on a new clause is attached to that clause", () => {
    expect(redline(contract, "by cheque.", "by cheque.\nin cash.", "New")[5]).toBe(
      "[comment by Us, 2026-03-01, on “in cash.”: New]",
    );
  });
});
