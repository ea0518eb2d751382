// Kinds of misreading that put a right-looking but wrong value in front of a lawyer.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { needTestData } from "../../../../../test/support/environment.ts";
import { editDocx } from "../../edit/index.ts";
import { extractDocument, readDocument } from "../../read.ts";
import * as word from "./test-support/word-file.ts";

const { linesOf, paragraph, row, run, style, table, wordFile } = word;
const cell = (text, properties = "") => `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(text)}</w:tc>`;
const cells = (content, properties = "") => `<w:tr><w:trPr>${properties}</w:trPr>${content.join("")}</w:tr>`;
const span = (columns) => `<w:gridSpan w:val="${columns}"/>`;
const RAISED = '<w:vertAlign w:val="superscript"/>';
const edited = (file, oldText, newText) =>
  editDocx(file, [{ oldText, newText }], { name: "a.docx", author: "Us", date: new Date(0) });

const FEES = table(
  row(["Service", "2026", "2027", "2028"]),
  cells([cell("Hosting", '<w:vMerge w:val="restart"/>'), cell("Free", span(2)), cell("900")]),
  cells([cell("", "<w:vMerge/>"), cell("10", '<w:hMerge w:val="restart"/>'), cell("", "<w:hMerge/>"), cell("30")]),
  cells([cell("40"), cell("50")], '<w:gridBefore w:val="2"/>'),
);

test("merged and skipped cells keep every amount under its heading", () => {
  expect(linesOf(wordFile(FEES)).slice(1)).toEqual([
    "Hosting | Free | [merged with left] | 900",
    "[merged with above] | 10 | [merged with left] | 30",
    "[no cell] | [no cell] | 40 | 50",
  ]);
});

test("grid columns in which no cell starts are not shown as merges", () => {
  const body = table(cells([cell("a", span(2)), cell("b")]), cells([cell("c", span(2)), cell("d", span(3))]));
  expect(linesOf(wordFile(body))).toEqual(["a | b", "c | d"]);
});

test("a cell's paragraphs and line breaks stay in it, and separate tables stay separate", () => {
  const notes = paragraph("First") + paragraph("") + paragraph(`${run("Second")}<w:r><w:br/></w:r>${run("line")}`);
  const body = table(row(["a", notes, "c"])) + paragraph("") + table(row(["d", "e"]));
  expect(linesOf(wordFile(body))).toEqual(["a | First [¶] Second line | c", "[another table]", "d | e"]);
});

test("a row can be edited as it is printed", () => {
  const { bytes } = edited(wordFile(FEES), "Free | [merged with left] | 900", "Free | [merged with left] | 800");
  expect(linesOf(bytes)[1]).toBe("Hosting | Free | [merged with left] | [deleted by Us: 900][inserted by Us: 800]");
  const file = wordFile(table(row(["a", paragraph("One fee") + paragraph("Two fees")])));
  expect(linesOf(edited(file, "a | One fee [¶] Two fees", "a | One fee [¶] Six fees").bytes)).toEqual([
    "a | One fee [¶] [deleted by Us: Two][inserted by Us: Six] fees",
  ]);
});

test("a raised or lowered figure never joins a number, however it was set", () => {
  const styles = style("Raised", `<w:rPr>${RAISED}</w:rPr>`, "character");
  const formats = [RAISED, '<w:rStyle w:val="Raised"/>', '<w:position w:val="8"/>', '<w:vertAlign w:val="subscript"/>'];
  const body = formats.map((format) => paragraph(run("$250") + run("1", format))).join("");
  const more = paragraph(run("10") + run("-3", RAISED) + run(" on the 1") + run("st", RAISED));
  expect(linesOf(wordFile(body + more, { styles }))).toEqual(["$250¹", "$250¹", "$250¹", "$250₁", "10⁻³ on the 1st"]);
});

test("a symbol font works through a paragraph's style, and a run's own font overrides it", () => {
  const styles =
    style("Base", '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>') + style("Boxes", '<w:basedOn w:val="Base"/>');
  const body = paragraph(
    run("þ") + run(" Agreed", '<w:rFonts w:asciiTheme="minorHAnsi"/>'),
    '<w:pStyle w:val="Boxes"/>',
  );
  expect(linesOf(wordFile(body, { styles }))).toEqual(["☑ Agreed"]);
});

test.for([
  ["hebrew1", 14, ["יד.", "טו.", "טז.", "יז."]],
  ["arabicAbjad", 1, ["أ.", "ب.", "ج.", "د."]],
  ["arabicAlpha", 1, ["أ.", "ب.", "ت.", "ث."]],
])("clauses numbered in %s keep their letters", ([format, start, labels]) => {
  const numbering = word.abstractList(0, word.level(0, format, "%1.", "", start)) + word.list(1, 0);
  expect(linesOf(wordFile(word.numbered("x").repeat(4), { numbering }))).toEqual(labels.map((label) => `${label} x`));
});

test("ruby text is shown beside its base, and is no part of the sentence", () => {
  const ruby = `<w:r><w:ruby><w:rubyPr/><w:rt>${run("こう")}</w:rt><w:rubyBase>${run("甲")}</w:rubyBase></w:ruby></w:r>`;
  const { text, spans } = word.read(wordFile(paragraph(ruby + run("は支払う"))));
  expect(text).toBe("甲[reading: こう]は支払う\n");
  expect(spans.filter(({ kind }) => kind === "layout").map(({ start, end }) => text.slice(start, end))).toEqual([
    "こう",
  ]);
});

function placesOf(...blocks) {
  const { text, anchors } = word.read(wordFile(blocks.map((one) => (one[0] === "<" ? one : paragraph(one))).join("")));
  return [...text.matchAll(/.+/g)].map(({ index }) => anchors.findLast(({ offset }) => offset <= index)?.label ?? "");
}

test("a place is never named after an unrelated list", () => {
  const cover = table(row(["Payment Terms", "30 days"]));
  expect(placesOf("1. Read this.", "2. Sign it.", cover, "1. Services", "1.1 We serve.", "2. Fees")).toEqual([
    ...["item 1", "item 2", ""],
    ...["clause 1", "clause 1.1", "clause 2"],
  ]);
  expect(placesOf("4. Fees", "4.1 These are due:", "1. Hosting.", "2. Support.", "4.2 Late fees apply.")).toEqual([
    ...["clause 4", "clause 4.1", "clause 4.1(1)", "clause 4.1(2)", "clause 4.2"],
  ]);
  const notes = table(row(["Notes", paragraph("1. One.") + paragraph("2. Two.")]), row(["Next", "Row"]));
  expect(placesOf("7. Order form", notes)).toEqual(["clause 7", "clause 7", "clause 7"]);
});

test("an edit on the cover page of a real contract is not headed by a list on the page before", (context) => {
  const path = needTestData(context, "corpus/contracts/common-paper-independent-contractor-agreement.docx");
  const cover = linesOf(readFileSync(path)).find((line) => line.startsWith("Payment Terms"));
  const { changes } = edited(readFileSync(path), cover, cover.replace("Payment Terms", "Payment Dates"));
  expect(changes.map(({ place }) => place)).toEqual([""]);
});

test("the Document of every Word file is plain data", async (context) => {
  const folder = needTestData(context, "corpus/contracts");
  for (const name of readdirSync(folder).filter((name) => name.endsWith(".docx"))) {
    const document = await readDocument(readFileSync(`${folder}/${name}`), { name });
    expect(JSON.parse(JSON.stringify(document))).toEqual(document);
  }
});

test("every Word file among the reported faults reads rightly", async (context) => {
  const faults = JSON.parse(readFileSync(needTestData(context, "faults/expected.json"), "utf8"));
  const own = faults.filter(({ file }) => file.endsWith(".docx"));
  expect(own.length).toBeGreaterThan(3);
  for (const { file, mustContain, mustNotContain } of own) {
    const { text } = await extractDocument(readFileSync(needTestData(context, "faults", file)), { name: file });
    for (const phrase of mustContain) expect(text.replace(/\s+/g, " ")).toContain(phrase);
    for (const phrase of mustNotContain) expect(text.replace(/\s+/g, " ")).not.toContain(phrase);
  }
});

test("a note is deleted or hidden with the reference to it", () => {
  const hidden = '<w:r><w:rPr><w:vanish/></w:rPr><w:footnoteReference w:id="2"/></w:r>';
  const file = wordFile(paragraph(run("Pay.") + word.noteReference(1) + hidden), {
    footnotes: word.note(1, "Before tax.") + word.note(2, "We can go lower."),
  });
  expect(linesOf(edited(file, "Pay.[footnote 1]", "Pay.").bytes).slice(1)).toEqual([
    "[footnote 1] [deleted by Us: Before tax.]",
    "[footnote 2] [hidden: We can go lower.]",
  ]);
});
