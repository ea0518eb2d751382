import { expect, test } from "vitest";
import { libreOfficeTexts } from "../../../../../test/support/libre-office.ts";
import { formatNumber } from "../../build/number-formats.ts";
import { corpusFiles } from "./test-support/corpus.ts";
import * as word from "./test-support/word-file.ts";

const { abstractList, CLAUSES, field, level, linesOf, list, numbered, paragraph, run, style, tracked, wordFile } = word;

/** The labels of paragraphs given as [level, list]. */
function labels(numbering: string, ...items: (number | [number, number])[]): string {
  const body = items.map((item) => (Array.isArray(item) ? numbered("x", ...item) : numbered("x", item)));
  return linesOf(wordFile(body.join(""), { numbering }))
    .join(" ")
    .replaceAll(" x", "");
}

function places(body: string): string[] {
  const { text, anchors } = word.read(wordFile(body, { numbering: CLAUSES }));
  return [...text.matchAll(/.+/g)].map(({ index }) => anchors.findLast(({ offset }) => offset <= index)?.label ?? "");
}

test("every label in the corpus's contracts is the one that LibreOffice shows", (context) => {
  const files = [
    ...corpusFiles(context, "contracts"),
    ...corpusFiles(context, "formats").filter(({ name }) => /docxodus|lists|headings/.test(name)),
  ];
  const texts = libreOfficeTexts(
    context,
    files.map(({ bytes }) => bytes),
  );
  // Each line that opens with a number or letter and its punctuation, as far as its first word.
  const openings = (text: string): string[] =>
    text
      .split(/\n| \| | \[¶\] /)
      .flatMap((line) => /^\(?(?:\d[\d.]*[.)]?|[a-z]{1,4}[.)]) \S+/i.exec(line.replace(/\s+/g, " ").trim()) ?? []);
  let count = 0;
  for (const [index, { name, bytes }] of files.entries()) {
    const ours = openings(word.read(bytes).text);
    expect(ours, name).toEqual(openings(texts[index] ?? ""));
    count += ours.length;
  }
  expect(count).toBeGreaterThan(500);
});

test("a level starts again after a higher one, and a skipped level counts as used", () => {
  expect(labels(CLAUSES, 0, 1, 2, 3, 2, 1, 2, 0, 1)).toBe("1. 1.1 (a) (i) (b) 1.2 (a) 2. 2.1");
  expect(labels(CLAUSES, 1, 0)).toBe("1.1 2.");
});

test("lists of one definition count on together, until one overrides the start", () => {
  const restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>';
  const reformat = `<w:lvlOverride w:ilvl="0">${level(0, "upperRoman", "Part %1")}</w:lvlOverride>`;
  const numbering = CLAUSES + list(2, 0) + list(3, 0, restart) + list(4, 0, reformat);
  expect(labels(numbering, 0, [0, 2], [0, 3], [0, 3], [0, 4], 1)).toBe("1. 2. 7. 8. Part IX 9.1");
});

test("a level may never restart, or only after a level further up", () => {
  const restarting = (after: number): string =>
    abstractList(
      0,
      level(0, "upperLetter", "%1") +
        level(1, "lowerLetter", "%2") +
        level(2, "decimal", "%3", `<w:lvlRestart w:val="${after}"/>`),
    ) + list(1, 0);
  expect(labels(restarting(0), 0, 1, 2, 1, 2, 0, 2)).toBe("A a 1 b 2 B 3");
  expect(labels(restarting(1), 0, 1, 2, 1, 2, 0, 2)).toBe("A a 1 b 2 B 1");
});

test("legal numbering turns Article II into Section 2.01", () => {
  const levels = level(0, "upperRoman", "Article %1", "", 2) + level(1, "decimalZero", "Section %1.%2", "<w:isLgl/>");
  expect(labels(abstractList(0, levels) + list(1, 0), 0, 1)).toBe("Article II Section 2.01");
});

test("numbers come through styles, their bases and numbering styles, and can be switched off", () => {
  const levels = level(0, "decimal", "%1.") + level(1, "decimal", "%1.%2", '<w:pStyle w:val="Sub"/>');
  const numbering =
    abstractList(0, `<w:styleLink w:val="Legal"/>${levels}`) +
    abstractList(1, '<w:numStyleLink w:val="Legal"/>') +
    list(1, 0) +
    list(2, 1);
  const inList = (numId: number): string => `<w:pPr><w:numPr><w:numId w:val="${numId}"/></w:numPr></w:pPr>`;
  const based = (id: string, base: string): string => style(id, `<w:basedOn w:val="${base}"/>`);
  const styles =
    style("Top", inList(2)) +
    style("Legal", inList(1), "numbering") +
    based("Sub", "Top") +
    based("Quiet", "Sub") +
    based("Loop", "Loop");
  const styled = (id: string, more = ""): string => paragraph(id, `<w:pStyle w:val="${id}"/>${more}`);
  const body =
    styled("Top") +
    styled("Sub") +
    styled("Quiet") +
    styled("Top", '<w:numPr><w:numId w:val="0"/></w:numPr>') +
    styled("Loop") +
    numbered("Direct");
  expect(linesOf(wordFile(body, { numbering, styles }))).toEqual([
    "1. Top",
    "1.1 Sub",
    "1.2 Quiet",
    "Top",
    "Loop",
    "2. Direct",
  ]);
});

test("a deleted clause keeps its old number, and the others take their new ones", () => {
  const changed = (kind: "ins" | "del", text: string): string =>
    numbered(tracked(kind, "Seller", text), 0, 1, `<w:rPr>${tracked(kind, "Seller")}</w:rPr>`);
  const body = changed("ins", "New") + numbered("Fees") + changed("del", "Audit") + numbered("Term");
  expect(linesOf(wordFile(body, { numbering: CLAUSES }))).toEqual([
    "[inserted by Seller: 1. New]",
    "2. Fees",
    "[deleted by Seller: 2. Audit]",
    "3. Term",
  ]);
  expect(places(body)).toEqual(["clause 1", "clause 2", "clause 2 (deleted)", "clause 3"]);
});

test("a bare section break takes no number; an empty or hidden paragraph takes one", () => {
  const body =
    numbered("A") +
    numbered("", 0, 1, "<w:sectPr/>") +
    numbered("") +
    numbered("", 0, 1, "<w:rPr><w:vanish/></w:rPr>") +
    numbered("B");
  expect(linesOf(wordFile(body, { numbering: CLAUSES }))).toEqual(["1. A", "2.", "4. B"]);
});

test("a number field inside a clause goes on with its list", () => {
  const body =
    numbered(field("LISTNUM") + run(" pay and ") + field("LISTNUM") + run(" report"), 1) + numbered("comply", 2);
  expect(linesOf(wordFile(body, { numbering: CLAUSES }))).toEqual(["1.1 (a) pay and (b) report", "(c) comply"]);
});

test("bullets in picture fonts are readable", () => {
  const font = (name: string): string => `<w:rPr><w:rFonts w:ascii="${name}"/></w:rPr>`;
  const levels =
    level(0, "bullet", "\uf0b7", font("Symbol")) +
    level(1, "bullet", "o") +
    level(2, "bullet", "\uf0a8", font("Wingdings"));
  expect(labels(abstractList(0, levels) + list(1, 0), 0, 1, 2)).toBe("• ◦ ☐");
});

test.each<[string, number, string]>([
  ["lowerLetter", 28, "bb"],
  ["upperRoman", 1994, "MCMXCIV"],
  ["ordinal", 112, "112th"],
  ["ordinal", 23, "23rd"],
  ["cardinalText", 121, "One hundred twenty-one"],
  ["ordinalText", 20, "Twentieth"],
  ["001, 002, 003, ...", 7, "007"],
  ["chicago", 6, "††"],
  ["chineseCounting", 21, "二十一"],
  ["upperRoman", 2e9, "2000000000"],
  ["unheardOf", 3, "3"],
])("%s writes %i as %s", (format, value, text) => {
  expect(formatNumber(value, format)).toBe(text);
});

test("a place is cited in full, whether its numbers are computed, typed or both", () => {
  const body =
    numbered("Fees") +
    numbered("Pay:", 1) +
    numbered("on time;", 2) +
    paragraph("(i) in full.") +
    paragraph("That is all.") +
    numbered("Term");
  expect(places(body)).toEqual([
    "clause 1",
    "clause 1.1",
    "clause 1.1(a)",
    "clause 1.1(a)(i)",
    "clause 1.1",
    "clause 2",
  ]);
});

test.each([
  [["11. Liability", "11.1 The cap is:", "(h) one;", "(i) two;", "(i) deeper."], "clause 11.1(i)(i)"],
  [["3.2\tFees", "30 days is the limit.", "1.5 million shares are issued.", "A party may object."], "clause 3.2"],
  [["ARTICLE IV", "COVENANTS", "Section 4.01 Notices.", "(a) By post."], "Section 4.01(a)"],
  [["Article 2 Price", "Section 5 shall survive."], "Article 2"],
  [["9. Law", "SCHEDULE 2 – Prices", "1. Rates", "a. Daily."], "Schedule 2, clause 1(a)"],
  [["Exhibit 10.1", "1. Sale"], "clause 1"],
  [["9. Law", "IN WITNESS WHEREOF the parties sign."], ""],
])("typed text %j ends in %j", (lines, place) => {
  expect(places(lines.map((line) => paragraph(line)).join("")).at(-1)).toBe(place);
});
