import { lexer, type MarkedToken, type Tokens } from "marked";
import { refusal } from "../../errors.ts";
import { plainText } from "../markdown/runs.ts";
import { writtenRows } from "../markdown/table.ts";
import { type Sheet, writeWorkbook } from "./write-workbook.ts";

/** Under such a heading, 4.10 is a name and not a quantity. */
const NAMES_A_PLACE =
  /^(?:clause|section|article|paragraph|place|ref|reference|version|id)s?\b(?: no\.?| number)?\.?$/i;

/** A sheet for each table, named by the heading above it. Any other text goes on a last sheet, so that none is lost. */
export function markdownToWorkbook(markdown: string): Uint8Array {
  const sheets: Sheet[] = [];
  const notes: string[][] = [];
  let heading = "";
  for (const token of lexer(markdown) as MarkedToken[]) {
    if (token.type === "table") {
      const columns = token.header.map(({ tokens, text }) => ({
        heading: plainText(tokens),
        textOnly: NAMES_A_PLACE.test(text),
      }));
      checkWidth(token);
      sheets.push({
        name: heading,
        columns,
        rows: token.rows.map((row) => row.map(({ tokens }) => plainText(tokens))),
      });
    } else if (token.type === "heading") {
      heading = plainText(token.tokens);
      notes.push([heading]);
    } else if (token.type !== "space" && token.type !== "hr") {
      notes.push([token.type === "paragraph" ? plainText(token.tokens) : token.raw.trim()]);
    }
  }
  if (sheets.length === 0) {
    throw refusal(
      "A workbook is made from Markdown tables, and this has none. Give a heading row, a row of |---|, and then the rows.",
    );
  }
  // A short heading is already there, as its sheet's name.
  if (notes.some(([note = ""]) => note.length > 31 || !sheets.some(({ name }) => name === note)))
    sheets.push({ name: "Notes", columns: [{ heading: "Notes", textOnly: true }], rows: notes });
  return writeWorkbook(sheets);
}

function checkWidth(table: Tokens.Table): void {
  const wide = writtenRows(table).findIndex((cells) => cells.length > table.header.length);
  if (wide < 0) return;
  throw refusal(`Row ${wide + 1} of a table has more cells than its heading. Write a | inside a cell as \\|.`);
}
