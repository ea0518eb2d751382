import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { convertWithLibreOffice } from "../../../../../test/support/libre-office.ts";
import { extractDocument } from "../../index.ts";
import { cellValue } from "./cell-value.ts";
import { markdownToWorkbook } from "./markdown-to-workbook.ts";

const MARKDOWN = `# Caps: Bob's [draft]

| Contract | Clause | Ends | Cap | Note |
|---|---|---|---|---|
| **A & B** | 4.10 | 2027-03-01 | $1,250,000.50 | =1+1 |
| C \\| D | 7 | 1 March 2027 | 12.5% | one<br>\`_x0041_\` <Party> |

Figures exclude tax.`;

test.each([
  "03/04/2026",
  "31 February 2026",
  "1 Smarch 2026",
  "1850-01-01",
  "007",
  "4.1.2",
  "1.000",
  "1,5",
  "+44 20",
  "12345678901234567",
  "30 days",
  "",
])("%j has no single reading as a number or a date, and stays text", (text) => expect(cellValue(text)).toBeUndefined());

test.each([
  ["2027-03-01", 46_447],
  ["1st Mar 2027", 46_447],
  ["March 1, 2027", 46_447],
  ["-£1,200.50", -1200.5],
  ["EUR 18,400", 18_400],
  ["1.1%", 0.011],
])("%s is the value %d", (text, value) => expect(cellValue(text)?.value).toBe(value));

test("LibreOffice finds real dates and numbers, filters and no formula, and shows each cell as it was written", (context) => {
  const xml = String(convertWithLibreOffice(context, { "caps.xlsx": markdownToWorkbook(MARKDOWN) }, "fods")[0]);
  expect(xml.match(/office:date-value="2027-03-01"/g)).toHaveLength(2);
  expect([...xml.matchAll(/office:value="(.*?)"/g)].map(([, value]) => value)).toEqual(["1250000.5", "0.125"]);
  for (const shown of [
    "4.10",
    "$1,250,000.50",
    "=1+1",
    "1 March 2027",
    "12.5%",
    "_x0041_ &lt;Party&gt;",
    "Figures exclude tax.",
  ])
    expect(xml).toContain(`<text:p>${shown}</text:p>`);
  expect(xml).toMatch(/display-filter-buttons="true"/);
  expect(xml).toMatch(/fo:wrap-option="wrap"/);
  expect(xml).not.toContain("table:formula");
});

test("the heading row is frozen, and sheets get names that Excel accepts", async () => {
  const table = "\n\n| a |\n|---|\n| b |\n\n";
  const bytes = markdownToWorkbook(`${MARKDOWN}\n\n# History${table}# ${"Long ".repeat(9)}${table}${table}`);
  const parts = unzipSync(bytes);
  expect(strFromU8(parts["xl/worksheets/sheet1.xml"])).toMatch(/<pane [^>]*ySplit="1"[^>]*state="frozen"/);
  expect([...strFromU8(parts["xl/workbook.xml"]).matchAll(/<sheet name="(.*?)"/g)].map(([, name]) => name)).toEqual([
    "Caps Bob’s draft",
    "History 2",
    "Long Long Long Long Long Long L",
    "Long Long Long Long Long Long 2",
    "Notes",
  ]);
  expect((await extractDocument(bytes, { name: "caps.xlsx" })).text).toContain("A & B");
});

test("what a workbook cannot hold is refused, and never dropped", () => {
  expect(() => markdownToWorkbook("a,b\n1,2")).toThrow("made from Markdown tables");
  expect(() => markdownToWorkbook("| a |\n|---|\n| 1 | 2 |")).toThrow("Row 1 of a table has more cells");
  expect(() => markdownToWorkbook(`| a |\n|---|\n| ${"x ".repeat(17_000)} |`)).toThrow("Cell A2");
});

test("a row is tall enough for its wrapped text, which LibreOffice would otherwise cut to one line", () => {
  const long = "The Supplier shall indemnify the Customer. ".repeat(10);
  const parts = unzipSync(markdownToWorkbook(`| Clause | Words |\n|---|---|\n| 1 | Short |\n| 2 | ${long} |`));
  const heights = [...strFromU8(parts["xl/worksheets/sheet1.xml"]).matchAll(/ ht="(\d+)"/g)].map(([, ht]) => +ht);
  // 430 characters in a column of at most 60 take eight lines or more, of 15 points each.
  expect(heights.slice(0, 2)).toEqual([20, 20]);
  expect(heights[2]).toBeGreaterThanOrEqual(8 * 15);
});

test("a tab in a cell does not join the words beside it", async () => {
  const { text } = await extractDocument(markdownToWorkbook("| Fee |\n|---|\n| 10\t500 |"), { name: "a.xlsx" });
  expect(text).toMatch(/^10\s500$/m);
});
