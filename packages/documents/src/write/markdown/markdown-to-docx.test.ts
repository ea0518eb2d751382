import * as fc from "fast-check";
import { strFromU8, unzipSync } from "fflate";
import { expect, test, vi } from "vitest";
import { parseXml } from "../../containers/xml.ts";
import { libreOfficeLines, pandoc } from "../test-support/judges.ts";
import { markdownToDocx } from "./markdown-to-docx.ts";

const partsOf = (markdown: string): string[] =>
  Object.values(unzipSync(markdownToDocx(markdown))).map((part) => strFromU8(part));

test("pandoc finds headings, emphasis, quotes, lists, tables and code", (context) => {
  const markdown =
    "# Memo\n\n### Risk\n\n**Bold** *italic* ~~struck~~ `code`\n\n> Quoted\n\n- one\n  - two\n\n| Clause | Fee |\n|---|--:|\n| 4 | -5 |\n\n```\na  <b>\n```";
  const html = pandoc(context, markdownToDocx(markdown), "--to=html").replace(
    /\n|<\/?p>|<colgroup>.*<\/colgroup>| (?:id|class|style)="[^"]*"/gs,
    "",
  );
  expect(html).toBe(
    "<h1>Memo</h1><h3>Risk</h3><strong>Bold</strong> <em>italic</em> <del>struck</del> <code>code</code>" +
      "<blockquote>Quoted</blockquote><ul><li>one<ul><li>two</li></ul></li></ul>" +
      "<table><thead><tr><th>Clause</th><th>Fee</th></tr></thead><tbody><tr><td>4</td><td>-5</td></tr></tbody></table>" +
      "<pre><code>a  &lt;b&gt;</code></pre>",
  );
});

test("LibreOffice numbers clauses as a contract does, and keeps the numbers that were written", (context) => {
  const markdown =
    "1. A\n   1. B\n      1. C\n         1. D\n      1. E\n   1. F\n2. G\n\n   3. H\n   4. I\n3. J\n   1. K\n9. L\n   1. M\n\nText\n\n1. N\n1. O";
  expect(libreOfficeLines(context, markdownToDocx(markdown)).join("|")).toBe(
    "1. A|1.1 B|(a) C|(i) D|(b) E|1.2 F|2. G|2.3 H|2.4 I|3. J|3.1 K|9. L|9.1 M|Text|1. N|2. O",
  );
  expect(partsOf(markdown).join("")).not.toMatch(/<w:t [^>]*>[\d(]/);
});

test.for([
  "Between <Party Name> and [____], for R&D &notice; at ~5%~10%",
  "<Buyer>",
  "[Buyer]: Acme",
  "Name: ______ Date: ______",
  "__________",
  "Acme Ltd\n1 High Street",
])("a contract's %j is kept as written", (text, context) => {
  expect(pandoc(context, markdownToDocx(text), "--to=plain").trim()).toBe(text);
});

test("links and images show their address, and nothing in the file points outside it", (context) => {
  const markdown =
    "[Terms](https://example.com/?q=secret) ![Logo](https://example.com/a.png) <img src='https://example.com/b.png'>";
  expect(pandoc(context, markdownToDocx(markdown), "--to=plain")).toContain(
    "Terms (https://example.com/?q=secret) [Image: Logo] (https://example.com/a.png)",
  );
  expect(partsOf(markdown).join("")).not.toMatch(/External|hyperlink|<w:drawing|Target="http/i);
});

test("the same Markdown gives the same bytes on any day", (context) => {
  const first = markdownToDocx("# Memo");
  vi.setSystemTime(Date.now() + 1e10);
  context.onTestFinished(() => void vi.useRealTimers());
  expect(markdownToDocx("# Memo")).toEqual(first);
});

test("any text gives well-formed parts that lose no word", async () => {
  const unit = fc.constantFrom(
    ...'\n\n  *_`#>|-<&"[]()~\\\0\v\ud800',
    "1. ",
    "- ",
    "\n   1. ",
    "- [ ] ",
    "[^1]",
    "\n[^1]: ",
    "\n|-|-|\n",
    " Word ",
  );
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 25 }), (markdown) => {
      const parts = partsOf(markdown);
      const text = parts.map((part) => parseXml(part, "part").text()).join("");
      expect(text).not.toMatch(/[\0\v]/);
      expect(text.split("Word").length).toBeGreaterThanOrEqual(markdown.split("Word").length);
    }),
    { seed: 4, numRuns: 400 },
  );
});

test("a row with more cells than its heading loses no words", (context) => {
  const markdown =
    "> | Clause | Advice |\n> |---|---|\n> | 4 | Accept | **only** with a cap \\| floor |\n> | 5 | Reject | |";
  expect(libreOfficeLines(context, markdownToDocx(markdown)).join("/")).toMatch(
    /4\/Accept \| only with a cap \| floor\/5\/Reject$/,
  );
});
