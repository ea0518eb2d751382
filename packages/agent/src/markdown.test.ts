import * as fc from "fast-check";
import { Parser } from "htmlparser2";
import { marked } from "marked";
import { expect, test } from "vitest";
import { asWritten, literal, withOwnNumbers } from "./markdown.ts";

const html = (markdown: string): string => marked.parse(markdown, { async: false }).trim();

function shown(markdown: string): string {
  let text = "";
  new Parser({ ontext: (part) => (text += part) }).end(html(markdown).replaceAll("<br>", "\n"));
  return text;
}

test.for([
  "1,200*12 + 300*12",
  "(a+b)*(c+d)*2",
  "A fee of [***] for [***] months, or [*] and [*], or [**] and [**].",
  "It pays ***% of $*** monthly.",
  "Signed [___] on [___], by a_b_c",
  "~5% to ~7%, or 5~7 and 8~9",
  "* * *",
  "__________",
  ">50% of the shares",
  "[Buyer]: Acme",
  "See [4](a).",
])("a model's %j is shown as written", (text) => {
  expect(shown(asWritten(text))).toBe(text);
});

test.for([
  "**Cap:** *twice* the fees, (**not** ~~half~~), _so_ **bold and *italic***.",
  '* one\n* **two**\n  * "*three*"\n\n1. a\n2. b',
  "| **A** | B |\n| - | - |\n| `a*b*c` | [site](https://example.com/a_b_c) |",
  "```\n1*2*3\n4. a\n7. b\n```\n\n> **“Quoted”**\n\n---",
])("the formatting of %j is kept", (text) => {
  expect(html(withOwnNumbers(asWritten(text)))).toBe(html(text));
});

test("a redaction inside emphasis keeps its stars", () => {
  expect(html(asWritten("**Fee: [***]** a month"))).toBe("<p><strong>Fee: [***]</strong> a month</p>");
});

test("clause numbers survive a viewer that counts", () => {
  expect(shown(withOwnNumbers("4. Term\n7. Fees\n\n12. Law"))).toBe("4. Term\n7. Fees\n12. Law");
});

test("what the user typed is never Markdown", () => {
  const piece = fc.constantFrom(..."*_~`#>-+=|[]()<!\\:", "1.", "a", "a b", "&amp;", "http://a.b/", "a\n1", "a\n-");
  fc.assert(
    fc.property(fc.array(piece, { minLength: 1, maxLength: 12 }), (pieces) => {
      expect(shown(literal(pieces.join("")))).toBe(pieces.join(""));
    }),
    { seed: 3, numRuns: 500 },
  );
});

test.for([
  ['| Fee | "Hosting | EUR 18,400" | Too high |', ["Fee", '"Hosting | EUR 18,400"', "Too high"]],
  ["| Fee | “a | b” and `c|d` | Fine |", ["Fee", "“a | b” and c|d", "Fine"]],
  ["| Cap | Twice | Fine | but not for data |", ["Cap", "Twice", "Fine | but not for data"]],
  ["Cap | Twice | Fine | but not for data", ["Cap", "Twice", "Fine | but not for data"]],
  ['| Pipe | 6" | 8" |', ["Pipe", '6"', '8"']],
])("no words are lost from the table row %j", ([row, cells]) => {
  const table = html(asWritten(`| Topic | Words | View |\n|---|:-:|---|\n${row}\n\na | b | c | d`));
  expect([...table.matchAll(/<td.*?>(.*)<\/td>/g)].map(([, cell]) => shown(cell))).toEqual(cells);
  expect(table).toContain("<p>a | b | c | d</p>");
});
