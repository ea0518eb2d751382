import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { convertWithLibreOffice } from "../../../../../test/support/libre-office.ts";
import { markdownInTemplate } from "../../edit/docx/from-template.ts";
import { plantedFile } from "../../edit/docx/test-support/planted-file.ts";
import { abstractList, level, list, paragraph, wordFile } from "../../formats/docx/test-support/word-file.ts";
import { outputOf } from "../../test-support/pdf-sample.ts";
import { libreOfficeLines, pandoc, schemaErrors } from "../test-support/judges.ts";
import { markdownToDocx } from "./markdown-to-docx.ts";

const SENTENCE = "The Supplier's aggregate liability is limited to half of the fees paid in the preceding year.";
const tableOf = (...rows: string[][]): string =>
  [rows[0], rows[0].map(() => "-"), ...rows.slice(1)].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
const NARROW = tableOf(["#", "Clause", "Issue", "Risk"], ["10", "12.3(a)(ii)", SENTENCE.repeat(4), "Medium"]);
const WIDE = tableOf(
  ["No.", "Clause", "Topic", "Their position", "Our position", "Recommendation", "Status"],
  ["1", "12.3(a)", "Indemnification", SENTENCE, SENTENCE, SENTENCE, "Outstanding"],
);
const PAGE_OF_PROSE = `${SENTENCE}\n\n`.repeat(15);
const partOf = (docx: Uint8Array, name: string): string => strFromU8(unzipSync(docx)[`word/${name}.xml`]);

test("no word is broken in a cell, and only a wide table with its heading stands on a turned page", (context) => {
  const crowded = tableOf(Array(9).fill("Counterparty"), Array(9).fill("2027-03-01"));
  const markdown = `# Memo\n\n${NARROW}\n\n${PAGE_OF_PROSE}## Issues\n\n${WIDE}\n\n${crowded}\n\n## Next steps\n\n${PAGE_OF_PROSE}`;
  const [pdf] = convertWithLibreOffice(context, { "memo.docx": markdownToDocx(markdown) }, "pdf");
  const pages = outputOf(context, "pdftotext", pdf, "-bbox", "FILE", "-").toString().split("<page ").slice(1);
  const wordsOf = (page: string): string[] =>
    Array.from(page.matchAll(/>([^<]+)<\/word>/g), ([, word]) => word.replace("&apos;", "'"));
  expect(pages.map((page) => [/^width="8/.test(page), wordsOf(page)[0]])).toEqual([
    [false, "Memo"],
    [true, "Issues"],
    [false, "Next"],
  ]);
  const written = new Set([...markdown.split(/\s+/), "2", "3", "year.The"]);
  expect(pages.flatMap(wordsOf).filter((word) => !written.has(word))).toEqual([]);
});

test("an issues list with a short introduction is turned from its first page to its last", () => {
  const xml = partOf(markdownToDocx(`# Issues\n\nFor Ann.\n\n## Open\n\n${WIDE}\n\nThat is all.`), "document");
  expect(xml.match(/<w:pgSz[^>]*>/g)).toEqual([expect.stringContaining("landscape")]);
});

test("footnotes are real ones, and a sign or a note that stands alone is kept as written", async (context) => {
  const docx = markdownToDocx(
    `Capped.[^cap] Lost.[^9]\n[^cap]: See *clause 5*\n    of the MSA.\n\n${tableOf(["Fee"], ["Ten[^2]"])}\n\n[^2]: Net.\n[^3]: Uncited.`,
  );
  const text = pandoc(context, docx, "--to=plain").replace(/\s+/g, " ");
  expect(text).toMatch(
    /^Capped\.\[1\] Lost\.\[\^9\].* Ten\[2\].*\[\^3\]: Uncited\. \[1\] See clause 5 of the MSA\. \[2\] Net\. $/,
  );
  expect(await schemaErrors(docx)).toEqual([]);
});

test("a template gives its styles, page, header and footer, and the numbers stay as written", async (context) => {
  const bytes = wordFile(
    `${paragraph("Dear [Name]")}<w:sectPr><w:headerReference w:type="default" r:id="header1"/><w:pgSz w:w="12240" w:h="15840"/></w:sectPr>`,
    {
      header1: paragraph("Letterhead LLP"),
      styles:
        '<w:style w:type="paragraph" w:styleId="berschrift1"><w:name w:val="heading 1"/><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>',
      numbering: abstractList(1, level(0, "upperRoman", "Article %1")) + list(1, 1),
      settings: '<w:trackRevisions/><w:documentProtection w:edit="readOnly" w:enforcement="1"/>',
    },
  );
  const docx = markdownInTemplate(`# Advice\n\n1. One[^1]\n   1. Two\n\n[^1]: A note.`, { name: "Firm.docx", bytes });
  expect(libreOfficeLines(context, docx)).toEqual(["Advice", "1. One1", "1.1 Two"]);
  expect(partOf(docx, "document")).toMatch(/"berschrift1".*headerReference.*w:w="12240"/);
  expect(partOf(docx, "header1")).toContain("Letterhead LLP");
  expect(partOf(docx, "footnotes")).toContain("A note.");
  expect(partOf(docx, "settings")).not.toMatch(/track|Protection/);
  expect(await schemaErrors(docx)).toEqual([]);
});

test("nothing of the matter that a template was used for comes with it, but its header, footer and styles", () => {
  const docx = markdownInTemplate("Advice.[^1]\n\n[^1]: Ours.", { name: "Old.docx", bytes: plantedFile() });
  const everything = Object.entries(unzipSync(docx)).map(([name, part]) => name + strFromU8(part));
  const places = new Set(everything.join().match(/(?<=Halvorsen_)[a-z]+|media/g));
  expect([...places].sort()).toEqual(["footer", "header", "numbering", "style"]);
});
