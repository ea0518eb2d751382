import { expect, test } from "vitest";
import { FEE_SHEET, workbookParts } from "../../test-support/office-samples.ts";
import { extract, placeOf, savedByLibreOffice, spansOf, textOf, zipOf } from "../../test-support/samples.ts";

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
