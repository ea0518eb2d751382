import { expect, test } from "vitest";
import { savedByLibreOffice } from "../../../../../test/support/libre-office.ts";
import { FEE_SHEET, flatOdt, workbookParts } from "../../test-support/office-samples.ts";
import { extract, placeOf, refusalOf, spansOf, textOf, zipOf } from "../../test-support/samples.ts";

test("every sheet reads as Excel shows it, and what is hidden is marked", async () => {
  const document = await extract(zipOf(workbookParts(FEE_SHEET)));
  expect(document.text).toBe(`[sheet Fees]
Set-up fee | 2024-03-31 | €1,200.50 | 7.50%
Account | | 123456789012345 | TRUE
0.3 | #REF! | [formula with no saved result: =SUM(D3:D4)] | [hidden: 7] | [hidden: 8]
[hidden: Rebate]
[sheet Floor, hidden]
750
[comment by Finance, on A1: Our lowest]
`);
  expect(placeOf(document, "750")).toBe("sheet Floor");
  expect(spansOf(document, "hidden").at(-1)?.[1]).toMatch(/^750/);
});

test("a date reads the same however the workbook stores it", async () => {
  const dated = (cell: string, settings?: string): Promise<string> =>
    textOf(zipOf(workbookParts(`<sheetData><row>${cell}</row></sheetData>`, settings)));
  const usual = await dated('<c s="1"><v>45382</v></c>');
  expect(usual).toContain("2024-03-31");
  expect(await dated('<c s="1"><v>43920</v></c>', '<workbookPr date1904="1"/>')).toBe(usual);
  expect(await dated('<c s="1" t="d"><v>2024-03-31T00:00:00</v></c>')).toBe(usual);
});

test("a table keeps its values when a spreadsheet program saves it", async (context) => {
  const csv = 'Party,Due,Fee\r\n"Acme, Ltd",2024-03-31,1200.5\r\n,,\r\nTotal,,=C2*2\r\n';
  const [workbook = ""] = savedByLibreOffice(context, "Fees.csv", csv, ["xlsx"]);
  expect(await textOf(workbook)).toBe(
    "[sheet Fees]\nParty | Due | Fee\nAcme, Ltd | 2024-03-31 | 1200.5\nTotal | | 2401\n",
  );
});

test("struck, raised, merged and hidden cells and notes read alike in .xlsx and .xls", async (context) => {
  const text = (name: string, family: string, properties: string): string =>
    `<style:style style:name="${name}" style:family="${family}"><style:text-properties ${properties}/></style:style>`;
  const line = 'style:text-line-through-style="solid" style:text-line-through-type="single"';
  const styles =
    text("Old", "table-cell", line) + text("Cut", "text", line) + text("Up", "text", 'style:text-position="super 58%"');
  const cell = (words: string, more = ""): string =>
    `<table:table-cell ${more}><text:p>${words}</text:p></table:table-cell>`;
  const number = (value: number, more = ""): string =>
    `<table:table-cell office:value-type="float" office:value="${value}" ${more}/>`;
  const covered = "<table:covered-table-cell/>";
  const long = "Договор ".repeat(1500).trim();
  const note = "<office:annotation><dc:creator>Ann</dc:creator><text:p>Check</text:p></office:annotation>";
  const rows = [
    [cell("Item"), cell("Set-up"), `<table:table-cell>${note}<text:p>Yearly</text:p></table:table-cell>`],
    [cell("Hosting", 'table:number-rows-spanned="2"'), cell("Free", 'table:number-columns-spanned="2"'), covered],
    [covered, number(-40.25, 'table:style-name="Old"'), number(1234567.891)],
    [
      cell('<text:span text:style-name="Cut">No </text:span>refund'),
      cell('$250<text:span text:style-name="Up">1</text:span>'),
    ],
    [
      cell(long),
      '<table:table-cell table:formula="=[.A1]&amp;&quot;s&quot;"/>',
      '<table:table-cell table:formula="=2*3"/>',
    ],
  ].map((cells) => `<table:table-row>${cells.join("")}</table:table-row>`);
  const hidden = `<table:table-row table:visibility="collapse">${cell("Floor")}</table:table-row>`;
  const source = flatOdt(`<table:table table:name="Fees">${rows.join("")}${hidden}</table:table>`, styles)
    .replace("opendocument.text", "opendocument.spreadsheet")
    .replaceAll("office:text>", "office:spreadsheet>");
  for (const file of savedByLibreOffice(context, "Fees.fods", source, ["xlsx", "xls"])) {
    const { text: read, format } = await extract(file);
    expect(
      read
        .replace(long, "…")
        .replace(/\[(?:header|footer).*\n/g, "")
        .replace(/by .*, on/, "on"),
      format,
    ).toBe(`[sheet Fees]
Item | Set-up | Yearly
Hosting | Free | [merged with left]
[merged with above] | [struck through: -40.25] | 1234567.891
[struck through: No ]refund | $250¹
… | Items | 6
[hidden: Floor]
[comment on C1: Check]
`);
  }
});

test("a sheet of 100,000 rows is read to its end, and a far larger one is refused before any cell is", async () => {
  const sheet = (row: string): Uint8Array =>
    zipOf({
      ...workbookParts(""),
      "xl/fees.xml": Buffer.from(
        `<worksheet><sheetData>${Array.from({ length: 100_000 }, (_, index) => `<row><c><v>${index}</v></c>${row}</row>`).join("")}</sheetData></worksheet>`,
      ),
    });
  expect(await textOf(sheet("<c><v>7</v></c>"))).toContain("\n99999 | 7\n");
  // These cells point at no string, so reading even one would call the file damaged.
  expect((await refusalOf(sheet('<c t="s"><v>9</v></c>'.repeat(16)))).code).toBe("file_too_large");
});

test("a document that is embedded in a sheet is marked as not read", async () => {
  const object = '<oleObject progId="Word.Document.12" shapeId="1025"/>';
  const twice = `<mc:AlternateContent><mc:Choice>${object}</mc:Choice><mc:Fallback>${object}</mc:Fallback></mc:AlternateContent>`;
  const { text, gaps } = await extract(zipOf(workbookParts(`<sheetData/><oleObjects>${twice}</oleObjects>`)));
  expect(text).toMatch(/^\[sheet Fees\]\n\[embedded object, not read\]\n\[sheet Floor/);
  expect(gaps).toEqual(["embedded object, not read"]);
});
