import { strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import {
  control,
  linesOf,
  paragraph,
  run,
  style,
  tracked,
  wordFile,
} from "../../formats/docx/test-support/word-file.ts";
import { editDocx } from "../index.ts";
import { contract, edit, failure, OPTIONS, partOf, prose, redline } from "./test-support/editing.ts";

describe("wording", () => {
  test("only the words that changed are tracked, and the approval shows the same", () => {
    const { bytes, changes } = edit(
      contract,
      "The Buyer shall pay within 30 days of the invoice.",
      "The Buyer shall pay within 45 days of the valid invoice.",
    );
    expect(linesOf(bytes)[1]).toBe(
      "1.1 Payment. The Buyer shall pay within [deleted by Us: 30][inserted by Us: 45] days of the [inserted by Us: valid ]invoice.",
    );
    expect(changes).toEqual([
      {
        place: "clause 1.1",
        pieces: [
          { kind: "same", text: "Payment. The Buyer shall pay within " },
          { kind: "deleted", text: "30" },
          { kind: "inserted", text: "45" },
          { kind: "same", text: " days of the " },
          { kind: "inserted", text: "valid " },
          { kind: "same", text: "invoice." },
        ],
      },
    ]);
    expect(partOf(bytes)).toMatch(/w:author="Us" w:date="[^"]+" w16du:dateUtc="2026-03-01T09:30:00Z"/);
  });

  test("a change inside a word or an amount replaces the whole of it, across runs", () => {
    const file = prose(run("a cap of $1,0") + run("00,000 for Sup") + run("plier"));
    expect(redline(file, "1,000", "2,500")).toEqual([
      "a cap of $[deleted by Us: 1,000,000][inserted by Us: 2,500,000] for Supplier",
    ]);
  });

  test("new text takes the format of what it replaces, and not that of a bold heading before it", () => {
    expect(partOf(edit(contract, "Payment.", "Invoices.").bytes)).toMatch(/<w:b\/><\/w:rPr><w:t [^>]*>Invoices</);
    expect(partOf(edit(contract, "Payment.", "Payment. Time matters.").bytes)).toMatch(
      /<w:r><w:t [^>]*> ?Time matters/,
    );
  });

  test("blanks, brackets and signs that mean something in XML or Markdown stay literal", () => {
    expect(redline(prose("Pay $[____] to [____] **now**."), "to [____] **now**", "to [A & <B>] **now**")).toEqual([
      "Pay $[____] to [[deleted by Us: ____][inserted by Us: A & <B>]] **now**.",
    ]);
  });

  test("straight quotes match curly ones, and new quotes follow the document", () => {
    expect(
      redline(prose("The “Buyer’s Site” is ready."), `"Buyer's Site" is`, `"Buyer's Site" (the "Seller's Yard") is`),
    ).toEqual(["The “Buyer’s Site” [inserted by Us: (the “Seller’s Yard”) ]is ready."]);
    expect(redline(prose('The "Site" is ready.'), "is ready", "is “ready”")[0]).toBe(
      'The "Site" is [inserted by Us: "]ready[inserted by Us: "].',
    );
  });

  test("a retyped dash, fixed space or soft hyphen is no change, unless it is the only one", () => {
    const file = prose("Years 1–3\u00a0apply to ser\u00advices.  Always.");
    expect(redline(file, "1-3 apply to services. Always", "1-3 apply to services. Never")).toEqual([
      "Years 1–3\u00a0apply to services.  [deleted by Us: Always][inserted by Us: Never].",
    ]);
    expect(redline(file, ".  Always", ". Always")[0]).toContain("[deleted by Us:   ][inserted by Us:  ]Always");
  });

  test("all edits are looked up in the document as it was", () => {
    const edits = [
      { oldText: "30", newText: "60" },
      { oldText: "60", newText: "90" },
    ];
    expect(linesOf(editDocx(prose("From 30 to 60."), edits, OPTIONS).bytes)).toEqual([
      "From [deleted by Us: 30][inserted by Us: 60] to [deleted by Us: 60][inserted by Us: 90].",
    ]);
  });

  test("hidden text may be copied or left out, survives, and never hides new words", () => {
    const file = prose(run("Pay ") + run("secretly ", "<w:vanish/>") + run("today."));
    expect(redline(file, "Pay today", "Pay soon")).toEqual([
      "Pay [hidden: secretly ][deleted by Us: today][inserted by Us: soon].",
    ]);
    expect(redline(file, "[hidden: secretly ]today", "openly today")).toEqual([
      "Pay [deleted by Us: [hidden: secretly]][inserted by Us: openly][hidden:  ]today.",
    ]);
  });
});

describe("finding the place", () => {
  test.each([
    [
      "2.1 Either party may end this agreement within 30 days",
      "2.1 Either party may end this agreement within 60 days",
    ],
    ["2.1 Either party may end this agreement within 30 days", "Either party may end this agreement within 60 days"],
    ["Clause 2.1 within 30 days", "Clause 2.1 within 60 days"],
    ["2.1. within 30\n days", "within 60\n days"],
    ["Term Either party may end this agreement within 30", "Term Either party may end this agreement within 60"],
    [
      "2. Term\n\n2.1 Either party may end this agreement within 30",
      "2. Term\n\n2.1 Either party may end this agreement within 60",
    ],
  ])("%j is found however it was copied", (oldText, newText) => {
    expect(redline(contract, oldText, newText).slice(4)).toEqual([
      "2. Term",
      "2.1 Either party may end this agreement within [deleted by Us: 30][inserted by Us: 60] days of a breach.",
    ]);
  });

  test("a copy that ends on the next clause's number adds no number", () => {
    expect(redline(contract, "cheque.\n2.", "card.\n2.")[4]).toBe("2. Term");
  });

  test("text that occurs twice is refused, with its places", () => {
    expect(failure(contract, { oldText: "within 30 days", newText: "at once" })).toMatchObject({
      code: "edit_ambiguous",
      message: expect.stringContaining("(clause 1.1; clause 2.1)"),
    });
  });

  test("text that is not there is refused, with the edit's number and how far it matched, and no wording", () => {
    const error = failure(
      contract,
      { oldText: "cheque", newText: "card" },
      { oldText: "The Buyer shall remit", newText: "x" },
    );
    expect(error).toMatchObject({
      code: "edit_not_found",
      message: expect.stringMatching(
        /^Contract.docx was not changed. Edit 2 of 2: .*first 3 words match in clause 1.1/,
      ),
    });
    expect(String(error)).not.toContain("Buyer");
  });

  test("a heading is meant, not its line in the table of contents", () => {
    const file = wordFile(paragraph("Charges", '<w:pStyle w:val="toc 1"/>') + paragraph("Charges"), {
      styles: style("toc 1", ""),
    });
    expect(redline(file, "Charges", "Fees")).toEqual(["Charges", "[deleted by Us: Charges][inserted by Us: Fees]"]);
  });
});

describe("the last round", () => {
  const negotiated = prose(
    `${run("Notice is ")}${tracked("del", "Seller", "ninety")}${tracked("ins", "Seller", "sixty business")}${run(" days.")}`,
    "Cure is sixty business days.",
  );
  const countered =
    "Notice is [deleted by Seller: ninety][inserted by Seller: sixty [deleted by Us: business]][inserted by Us: calendar] days.";

  test.each([
    ["Notice is sixty business days", "Notice is sixty calendar days"],
    ["[deleted by Seller: ninety][inserted by Seller: sixty business] days", "sixty calendar days"],
    [
      "is [deleted by Seller: ninety][inserted by Seller: sixty business",
      "is [deleted by Seller: ninety][inserted by Seller: sixty calendar",
    ],
    ["business] days.\nCure", "calendar] days.\nCure"],
  ])("stays as it was under a counter-edit of %j", (oldText, newText) => {
    expect(redline(negotiated, oldText, newText)[0]).toBe(countered);
  });

  test("words added inside someone's insertion are ours, and both halves stay theirs", () => {
    const { bytes } = edit(negotiated, "Notice is sixty business", "Notice is sixty full business");
    expect(linesOf(bytes)[0]).toContain(
      "[inserted by Seller: sixty ][inserted by Us: full ][inserted by Seller: business]",
    );
    const ids = [...partOf(bytes).matchAll(/w:id="(\d+)"/g)].map(([, id]) => id);
    expect(new Set(ids).size).toBe(ids.length);
  });

  test("deleted words cannot be edited, and the message says why", () => {
    expect(failure(negotiated, { oldText: "ninety", newText: "ten" })).toMatchObject({
      code: "edit_not_found",
      message: expect.stringContaining("already marked as deleted"),
    });
  });

  test("our own earlier edit can be edited again", () => {
    const once = edit(prose("Pay in 30 days."), "30", "45").bytes;
    expect(redline(once, "45", "60")).toEqual([
      "Pay in [deleted by Us: 30][inserted by Us: [deleted by Us: 45]60] days.",
    ]);
  });
});

describe("clauses", () => {
  test("a new clause takes its neighbour's numbering, and a number typed for it is dropped", () => {
    for (const added of ["in cash; or", "(b) in cash; or"]) {
      expect(redline(contract, "by bank transfer; or", `by bank transfer; or\n${added}`).slice(2, 5)).toEqual([
        "(a) by bank transfer; or",
        "[inserted by Us: (b) in cash; or]",
        "(c) by cheque.",
      ]);
    }
  });

  test("a number of another level picks that level, with its run-in heading", () => {
    const { bytes } = edit(contract, "by cheque.", "by cheque.\n\n1.2 Interest. Late sums bear interest.");
    expect(linesOf(bytes)[4]).toBe("[inserted by Us: 1.2 Interest. Late sums bear interest.]");
    expect(partOf(bytes)).toMatch(/<w:b\/><\/w:rPr><w:t [^>]*>Interest<.*<w:r><w:t [^>]*> Late sums/);
  });

  test("a clause can go before the first or after the last", () => {
    expect(redline(contract, "1. Fees", "1. Scope\n2. Fees").slice(0, 2)).toEqual([
      "[inserted by Us: 1. Scope]",
      "2. Fees",
    ]);
    const last = redline(contract, "of a breach.", "of a breach.\n3. Law\n3.1 English law applies.").slice(5);
    expect(last).toEqual([
      expect.stringMatching(/^2.1 Either .* breach. \[paragraph break inserted by Us\]$/),
      "[inserted by Us: 3. Law]",
      "3.1 [inserted by Us: English law applies.]",
    ]);
  });

  test("typed numbers are kept, with the neighbour's tab", () => {
    expect(redline(prose("(a)\tOne.", "End."), "One.", "One.\n(b) Two.")[1]).toBe("[inserted by Us: (b)\tTwo.]");
  });

  test("a deleted clause gives up its number, even the last one", () => {
    expect(redline(contract, "(a) by bank transfer; or", "").slice(2, 4)).toEqual([
      "[deleted by Us: (a) by bank transfer; or]",
      "(a) by cheque.",
    ]);
    const last = "Either party may end this agreement within 30 days of a breach.";
    expect(redline(contract, last, "")[5]).toBe(`[deleted by Us: ${last}]`);
  });

  test("splitting and joining paragraphs retypes nothing", () => {
    expect(redline(prose("The first point stands. The second falls."), "stands. The", "stands.\nThe")).toEqual([
      expect.stringMatching(/^The first point stands. \[paragraph break inserted by Us\]$/),
      "The second falls.",
    ]);
    expect(redline(prose("The first point stands.", "The second falls."), "stands.\nThe", "stands, but the")).toEqual([
      "The first point stands[deleted by Us: .] [paragraph break deleted by Us]",
      "[deleted by Us: The ][inserted by Us: , but the ]second falls.",
    ]);
  });

  test("a line break stays a line break", () => {
    const { bytes } = edit(
      prose(`${run("Acme Ltd")}<w:r><w:br/></w:r>${run("1 Dock Road")}`),
      "Acme Ltd\n1 Dock Road",
      "Acme Ltd\nUnit 4\n1 Dock Road",
    );
    expect(partOf(bytes).match(/<w:p>|<w:br\/>/g)).toEqual(["<w:p>", "<w:br/>", "<w:br/>"]);
  });

  test("a section break is never deleted or doubled", () => {
    const file = wordFile(paragraph("Last words.", "<w:sectPr/>") + paragraph("Schedule"));
    expect(partOf(edit(file, "Last words.", "Last words.\nMore.").bytes)).toMatch(
      /^(?:(?!sectPr).)*<w:sectPr\/><\/w:pPr><w:ins (?:(?!sectPr).)*$/s,
    );
    expect(partOf(edit(file, "Last words.", "").bytes)).toContain("<w:pPr><w:sectPr/></w:pPr>");
  });
});

describe("the file", () => {
  test("the same edit gives the same bytes, and every character outside its paragraph is kept", () => {
    const { bytes } = edit(contract, "cheque", "card");
    expect(edit(contract, "cheque", "card").bytes).toEqual(bytes);
    const [before = "", after = ""] = partOf(contract).split(run("by cheque."));
    // The root also declares the namespace of the UTC time.
    const edited = partOf(bytes).replace(/ xmlns:w16du="[^"]*"| mc:Ignorable="w16du"/g, "");
    expect(edited.startsWith(before) && edited.endsWith(after)).toBe(true);
  });

  test("a file in UTF-16 with other prefixes is edited like any other", () => {
    const xml = partOf(contract).replace(/\bw:/g, "x:").replace("xmlns:w=", "xmlns:x=").replace("UTF-8", "UTF-16");
    const file = zipSync({ ...unzipSync(contract), "word/document.xml": Buffer.from(`\ufeff${xml}`, "utf16le") });
    const { bytes } = edit(file, "cheque", "card", "Quicker");
    expect(linesOf(bytes)[3]).toBe("(b) by [deleted by Us: cheque][inserted by Us: card].");
    expect(partOf(bytes)).toMatch(/encoding="UTF-8".*xmlns:w="http/s);
  });

  const protection = '<w:documentProtection w:edit="readOnly" w:enforcement="1"/>';
  test.each<[string, Uint8Array, string, string]>([
    ["changes no wording", contract, "1. Fees", "7. Fees"],
    ["control character", prose("Fee"), "Fee", "Fee\u0007"],
    ["locked content control", prose(control(run("Fee"), '<w:lock w:val="sdtContentLocked"/>')), "Fee", "Cost"],
    ["document's data", prose(control(run("Fee"), '<w:dataBinding w:xpath="/a"/>')), "Fee", "Cost"],
    ["equation", prose("<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>"), "x=1", "x=2"],
    ["cut through a content control", prose(control(run("One thing. Another thing."))), ". Another", ".\nAnother"],
    ["restricted editing", wordFile(paragraph("Fee"), { settings: protection }), "Fee", "Cost"],
    [
      "digitally signed",
      zipSync({ ...unzipSync(prose("Fee")), "_xmlsignatures/sig1.xml": strToU8("<a/>") }),
      "Fee",
      "Cost",
    ],
  ])("an unsafe edit is refused: %s", (reason, file, oldText, newText) => {
    expect(failure(file, { oldText, newText })).toMatchObject({
      code: "edit_refused",
      message: expect.stringContaining(reason),
    });
  });

  test("two edits of the same words are refused", () => {
    expect(
      failure(contract, { oldText: "by cheque", newText: "by card" }, { oldText: "cheque.", newText: "cash." }),
    ).toMatchObject({ code: "edit_refused", message: expect.stringContaining("earlier edit") });
  });
});
