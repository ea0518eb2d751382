import { expect, test } from "vitest";
import { convertWithLibreOffice, savedByLibreOffice } from "../../../../test/support/libre-office.ts";
import { CONTRACT_STYLES, CONTRACT_TEXT, flatOdt, odtOf } from "../test-support/office-samples.ts";
import { extract, placeOf, spansOf, textOf } from "../test-support/samples.ts";
import * as word from "./docx/test-support/word-file.ts";

const CONTRACT = `1. Payment
1.1 Pay within [deleted by Buyer: ninety][inserted by Seller: sixty] days.
1.2 Société “Договор” pays:
(a) €500[footnote 1] a month; and
(b) costs.[hidden: Can drop this.]
Item | Unit | Fee
Audit | | 900
2. The law of England applies.
[comment by Buyer, 2026-03-02, on “England”: Why not Ireland?]
[footnote 1] Before tax.
`;

test("one contract keeps its numbers, changes, notes and comments as .odt, .rtf and .doc", async (context) => {
  const formats = ["odt", "rtf", "doc"];
  const files = savedByLibreOffice(context, "contract.fodt", flatOdt(CONTRACT_TEXT, CONTRACT_STYLES), formats);
  for (const [index, file] of files.entries()) {
    const document = await extract(file);
    expect(document.format).toBe(formats[index]);
    expect(document.text).toBe(CONTRACT);
    expect(spansOf(document, "deleted")).toEqual([["Buyer", "ninety"]]);
    expect(spansOf(document, "inserted")).toEqual([["Seller", "sixty"]]);
    expect(spansOf(document, "hidden")).toEqual([[undefined, "Can drop this."]]);
    expect(placeOf(document, "costs")).toBe("clause 1.2(b)");
  }
});

test("an ODT list starts again unless it is told to go on, and obeys a start value", async () => {
  const list = (words: string, options = "", item = ""): string =>
    `<text:list text:style-name="Clauses" ${options}><text:list-item ${item}><text:p>${words}</text:p></text:list-item></text:list>`;
  const lists = [
    list("A", 'xml:id="first"', 'text:start-value="7"'),
    list("B"),
    list("C", 'text:continue-list="first"'),
  ];
  expect(await textOf(odtOf(lists.join(""), CONTRACT_STYLES))).toBe("7. A\n1. B\n8. C\n");
});

test("ODT headings take the outline's numbers, and letters go on from z to aa and ab", async () => {
  const outline = `<text:outline-style style:name="Outline">
    <text:outline-level-style text:level="1" style:num-format="I" style:num-prefix="Article "/>
    <text:outline-level-style text:level="2" style:num-format="a" text:start-value="28" style:num-suffix=")"/>
  </text:outline-style>`;
  const headings = [1, 2, 1].map((level) => `<text:h text:outline-level="${level}">Term</text:h>`);
  expect(await textOf(odtOf(headings.join(""), outline))).toBe("Article I Term\nab) Term\nArticle II Term\n");
});

test("a whole deleted ODT paragraph stays apart from the next", async () => {
  const text = `<text:tracked-changes><text:changed-region text:id="a"><text:deletion><office:change-info>
    <dc:creator>Buyer</dc:creator></office:change-info><text:p>No refunds.</text:p><text:p/></text:deletion>
    </text:changed-region></text:tracked-changes><text:p><text:change text:change-id="a"/>Fees are due.</text:p>`;
  expect(await textOf(odtOf(text))).toBe("[deleted by Buyer: No refunds.]\nFees are due.\n");
});

test("merged and nested cells, raised figures, symbols and readings survive as .odt, .rtf and .doc", async (context) => {
  const style = (name: string, properties: string): string =>
    `<style:style style:name="${name}" style:family="text"><style:text-properties ${properties}/></style:style>`;
  const styles =
    style("Up", 'style:text-position="super 58%"') +
    style("Sign", 'fo:font-family="Symbol" style:font-charset="x-symbol"');
  const cell = (text: string, span = ""): string =>
    `<table:table-cell ${span}>${text.startsWith("<") ? text : `<text:p>${text}</text:p>`}</table:table-cell>`;
  const table = (columns: number, ...rows: string[][]): string =>
    `<table:table><table:table-column table:number-columns-repeated="${columns}"/>${rows.map((row) => `<table:table-row>${row.join("")}</table:table-row>`).join("")}</table:table>`;
  const covered = "<table:covered-table-cell/>";
  const text = `<text:h text:outline-level="1">Fees</text:h>${table(
    3,
    [cell("Item"), cell("Set-up"), cell("Yearly")],
    [cell("Hosting", 'table:number-rows-spanned="2"'), cell("Free", 'table:number-columns-spanned="2"'), covered],
    [covered, cell("40"), cell("<text:p>50</text:p><text:p>net</text:p>")],
  )}<text:p/>${table(2, [cell("A"), cell(`${table(2, [cell("B"), cell("C")])}<text:p/>`)])}
  <text:p>$250<text:span text:style-name="Up">1</text:span> if <text:span text:style-name="Sign">\uf0a3</text:span> 5
  <text:ruby><text:ruby-base>契約</text:ruby-base><text:ruby-text>けいやく</text:ruby-text></text:ruby>書</text:p>`;
  for (const file of savedByLibreOffice(context, "fees.fodt", flatOdt(text, styles), ["odt", "rtf", "doc"])) {
    const document = await extract(file);
    expect(document.text, document.format).toBe(`Fees
Item | Set-up | Yearly
Hosting | Free | [merged with left]
[merged with above] | 40 | 50 [¶] net
[another table]
A | [inner table] B [|] C [end of inner table]
$250¹ if ≤ 5 契約[reading: けいやく]書
`);
  }
});

test("a note and a text box are deleted with the text that they are anchored in", async () => {
  const box = "<draw:frame><draw:text-box><text:p>No refunds.</text:p></draw:text-box></draw:frame>";
  const note = "<text:note><text:note-body><text:p>Before tax.</text:p></text:note-body></text:note>";
  const text = `<text:tracked-changes><text:changed-region text:id="a"><text:deletion><office:change-info>
    <dc:creator>Buyer</dc:creator></office:change-info><text:p>${note}${box}</text:p></text:deletion>
    </text:changed-region></text:tracked-changes><text:p>Pay.<text:change text:change-id="a"/></text:p>`;
  expect((await textOf(odtOf(text))).split("\n").slice(1, -1)).toEqual([
    "[text box] [deleted by Buyer: No refunds.]",
    "[footnote 1] [deleted by Buyer: Before tax.]",
  ]);
});

test("clause numbers keep their alphabet in a .doc and an .odt", async (context) => {
  const formats = ["hebrew1", "arabicAlpha", "russianLower", "chineseCountingThousand"];
  const numbering =
    formats.map((format, id) => word.abstractList(id, word.level(0, format, "%1."))).join("") +
    formats.map((_, id) => word.list(id + 1, id)).join("");
  const docx = word.wordFile(formats.map((_, id) => word.numbered("Term", 0, id + 1)).join(""), { numbering });
  for (const format of ["doc", "odt"]) {
    const [file] = convertWithLibreOffice(context, { "a.docx": docx }, format);
    expect(await textOf(file), format).toBe("א. Term\nأ. Term\nа. Term\n一. Term\n");
  }
});

test("clause numbers close up after a deleted clause in a .doc and an .rtf", async (context) => {
  const expected = "1. Fees\n[deleted by Buyer: 2. Audit]\n2. Term\n";
  const body = word.numbered("Fees") + word.numbered(word.tracked("del", "Buyer", "Audit#") + word.run("Term"));
  const [doc] = convertWithLibreOffice(context, { "a.docx": word.wordFile(body, { numbering: word.CLAUSES }) }, "doc");
  // Word marks the end of a deleted paragraph and LibreOffice does not, so a deleted character is made into one.
  doc.write("Audit\r", doc.indexOf("Audit#", 0, "utf16le"), "utf16le");
  expect(await textOf(doc)).toBe(expected);
  const rtf = String.raw`{\rtf1{\*\revtbl{Buyer;}}{\*\listtable{\list{\listlevel{\leveltext\'02\'00.;}}\listid1}}
{\*\listoverridetable{\listoverride\listid1\ls1}}\ls1 Fees\par{\deleted Audit\par}Term\par}`;
  expect(await textOf(rtf)).toBe(expected);
});
