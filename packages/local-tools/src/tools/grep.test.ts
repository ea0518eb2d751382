import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { compilePattern } from "@junior-sealed/documents/text";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { needTestData } from "../../../../test/support/environment.ts";
import { docx, LEASE_PDF } from "../test-support/documents.ts";
import { type Files, scratchToolbox } from "../test-support/scratch-toolbox.ts";

/** Searches twice, since only the second search goes through the sieve. */
async function grep(files: Files, args: object): Promise<string> {
  const { toolbox } = scratchToolbox(files);
  const cold = await toolbox.run("grep", args);
  expect(await toolbox.run("grep", args)).toEqual(cold);
  return cold.text;
}

const REDLINE = {
  "MSA.docx": docx(
    "Definitions",
    "The Buyer shall pay within {-thirty}{+sixty} days.{#Too long for us}",
    "The Seller is {+not }liable{~ in secret}.",
  ),
};

test("a hit gives the file, line and clause, and counts as a document read", async () => {
  expect(await scratchToolbox({ ...REDLINE, "b.txt": "b" }).toolbox.run("grep", { pattern: "Defin" })).toEqual({
    status: "ok",
    text: "1 match in 1 of 2 files searched.\n\nMSA.docx:1 (clause 1): 1. Definitions",
    truncated: false,
    documents: ["MSA.docx"],
    details: {
      hits: [
        {
          path: "MSA.docx",
          place: "clause 1",
          text: "1. Definitions",
          line: 1,
          start: 3,
          end: 8,
          match: { start: 3, end: 8 },
        },
      ],
      files: [{ path: "MSA.docx", count: 1 }],
      searched: 2,
      unread: [],
    },
  });
});

test.for([
  ["within sixty days", ":2 (clause 2): "],
  ["within thirty days", ":2 (clause 2; deleted by Seller): "],
  ["thirty", "within [deleted by Seller: thirty]"],
  ["shall pay", "1 match in"],
  ["is not liable", ":4 (clause 3): "],
  ["is liable", ":4 (clause 3; before a tracked insertion): "],
  ["liable in secret", ":4 (clause 3; hidden): "],
  ["Too long", "; comment by Seller): "],
  ["inserted by Seller", "No match"],
  ["comment|hidden|\\[", "No match"],
  ["thirty ?sixty", "No match"],
] as const)("in a redline, %s gives %s", async ([pattern, shown]) => {
  expect(await grep(REDLINE, { pattern })).toContain(shown);
});

test.for(["pay within sixty days", "pay +within (sixty) days"])(
  "%s is found once at each place in a long clause, near a mark or far from any",
  async (pattern) => {
    const filler = " and so on".repeat(60);
    const clause = ["pay within {-thirty}{+sixty} days", "pay within sixty days", "pay {+within }sixty days"].join(
      `${filler} `,
    );
    const text = await grep({ "a.docx": docx(clause) }, { pattern });
    expect(text.match(/^a.docx:1 \(clause 1\): /gm)).toHaveLength(3);
    expect(text).toContain("3 matches");
  },
);

test("an excerpt from the middle of a long deletion is still shown as struck", async () => {
  const filler = "and so on ".repeat(60);
  const text = await grep({ "a.docx": docx(`Fees {-${filler}are waived ${filler}}`) }, { pattern: "waived" });
  expect(text).toMatch(/deleted by Seller\): …\[deleted by Seller, continued: .*are waived.*…$/);
});

test("a phrase is found across a PDF's lines, and across its pages with their headers and footers", async () => {
  const files = { "Lease.pdf": LEASE_PDF };
  expect(await grep(files, { pattern: "keep the Premises" })).toContain(
    "Lease.pdf:3-4 (page 1): The Tenant shall keep the Premises",
  );
  expect(await grep(files, { pattern: "non-refundable" })).toContain("1 match");
  expect(await grep(files, { pattern: "within ten days" })).toContain("(page 1): ");
  expect(await grep(files, { pattern: "^Rent" })).toContain("(page 2): Rent is due monthly.");
  expect(await grep(files, { pattern: "Acme Lease" })).toContain("2 matches");
});

test.for([
  [{ pattern: "30 days' notice" }, "30\u00a0days’  notice"],
  [{ pattern: "the “Goods”" }, 'the "Goods"'],
  [{ pattern: '["]Goods[^"]*\\"' }, "“Goods, wares”"],
  [{ pattern: "non-compete" }, "non\u2011compete"],
  [{ pattern: "indemnification" }, "indemni\u00adfication"],
  [{ pattern: "\\bsociété\\b", ignoreCase: true }, "la SOCIÉTÉ".normalize("NFD")],
  [{ pattern: "\\bété\\b" }, "cet été là"],
  [{ pattern: "11.1(a) [$5]", literal: true }, "see 11.1(a) [$5]"],
  [{ pattern: "(?i)net +[[:digit:]]{2} ?days" }, "Net  30 days"],
  [{ pattern: "\\p{Sc}\\d+ - 'x'" }, "€40 – ‘x’"],
] as const)("%j finds %s", async ([args, text]) => {
  expect(await grep({ "a.txt": `Start\n${text}\n` }, args)).toContain(`a.txt:2: ${text}`);
});

test("any text finds itself when taken literally", async () => {
  const unit = fc.constantFrom(..."ab1 \u00a0'’\"-–\\[](){}^$.*+?|/:é😀");
  await fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), (text) =>
      compilePattern(text, { literal: true }).expression.test(text),
    ),
    { seed: 3, numRuns: 2000 },
  );
});

test("context lines are shown once, around their hits", async () => {
  const text = await grep({ "a.txt": "a\nb\nrent\nc\nrent\nrent\nd\ne\n" }, { pattern: "rent", context: 1 });
  expect(text.split("\n").slice(2).join("|").replaceAll("a.txt", "")).toBe(
    "-2- b|:3: rent|-4- c|:5: rent|:6: rent|-7- d",
  );
});

test("matches beyond the limit are counted, and their files named", async () => {
  const { toolbox } = scratchToolbox({ "a.txt": "rent\nrent\n", "b.txt": "rent\nrent\n", "c.md": "rent" });
  const output = await toolbox.run("grep", { pattern: "rent", limit: 1, glob: "*.txt" });
  expect(output).toMatchObject({ truncated: true, documents: ["a.txt"] });
  expect(output.text).toMatch(/^4 matches in 2 of 2 files.*raise limit.*\na.txt \(1\)\nb.txt \(2\)$/s);
});

test("every unread file is named with its reason, however many matches there are", async (context) => {
  const { toolbox, root } = scratchToolbox({
    "a.txt": `${"rent ".repeat(40)}\n`.repeat(2000),
    "cut.docx": docx("rent").slice(0, 300),
    "empty.txt": "",
  });
  copyFileSync(needTestData(context, "corpus/formats/locked.docx"), join(root, "locked.docx"));
  for (const pattern of ["rent", "absent"]) {
    const { text } = await toolbox.run("grep", { pattern, limit: 5000 });
    expect(text.length).toBeLessThanOrEqual(32_000);
    expect(text).toMatch(
      /3 could not be read.*cut.docx is damaged.*empty.txt is empty.*locked.docx is password-protected/s,
    );
  }
});

test("finding nothing is told apart from searching nothing, and from a misread pattern", async () => {
  const files = { "a.txt": "see 11.1(a)" };
  expect(await grep(files, { pattern: "see", glob: "*.pdf" })).toContain("Nothing was searched");
  expect(await grep(files, { pattern: "11.1(a)" })).toMatch(/^No match in 1 file searched.*set literal/);
  expect(await grep(files, { pattern: "11.1(a" })).toContain("not a valid regular expression");
});

test("a runaway pattern or glob ends in one clear error, while other calls go on", async () => {
  const { toolbox } = scratchToolbox({ [`${"a".repeat(200)}.txt`]: `${"a".repeat(200)}!`, "b.txt": "rent" });
  let ended = 0;
  const runaways = [
    toolbox.run("grep", { pattern: "(a+)+$", glob: "aa*" }),
    toolbox.run("findFiles", { pattern: `${"*a".repeat(14)}*b` }),
  ].map((call) => call.finally(() => ended++));
  expect((await toolbox.run("readFile", { path: "b.txt" })).text).toBe("rent");
  expect(ended).toBe(0);
  for (const output of await Promise.all(runaways)) {
    expect(output).toMatchObject({ code: "tool_timeout", text: expect.stringContaining("Use a simpler one") });
  }
});

test("a pattern that runs away on one file loses that file alone", async () => {
  const { toolbox } = scratchToolbox({ "a.txt": `${"a".repeat(200)}!`, "b.txt": "baa" });
  expect((await toolbox.run("grep", { pattern: "(a+)+$" })).details).toMatchObject({
    hits: [{ path: "b.txt" }],
    unread: [{ path: "a.txt", code: "tool_timeout" }],
  });
});

test.for([
  ["societe generale", "La Société Générale"],
  ["société", "LA SOCIETE"],
  ["kundigung", "Kündigung".normalize("NFD")],
  ["lodz", "Łódź"],
  ["m2", "120 m²"],
  ["שלום", "שָׁלוֹם"],
])("when case is ignored, %s finds %s", async ([pattern, text]) => {
  expect(await grep({ "a.txt": text }, { pattern, ignoreCase: true })).toContain(`a.txt:1: ${text}`);
  expect(await grep({ "a.txt": text }, { pattern })).toContain("No match");
});

test("grep, Find and the quotation check agree on a phrase across a tracked change or a line of Chinese", async () => {
  const { toolbox } = scratchToolbox({ ...REDLINE, "合同.txt": "每日按合同总价的万分\n之五支付违约金。" });
  for (const [path, phrase, count] of [
    ["MSA.docx", "pay within sixty days", 1],
    ["合同.txt", "总价的万分之五支付", 1],
    ["MSA.docx", "deleted by Seller", 0],
  ]) {
    const { details } = await toolbox.run("grep", { pattern: phrase, literal: true });
    const ranges = details.hits.map(({ start, end }) => ({ start, end }));
    expect(ranges).toHaveLength(count);
    expect(await toolbox.findInDocument(path, phrase)).toMatchObject(ranges);
    const checked = await toolbox.checkQuotations(`It says “${phrase}”`, [path]);
    expect(checked.flatMap(({ source }) => source ?? [])).toMatchObject(ranges);
  }
});

test("every match can be reached by paging, and files can be listed alone", async () => {
  const { toolbox } = scratchToolbox({ "a.txt": "rent\nrent\nrent\n", "b.txt": "none", "c.txt": "rent\nrent\n" });
  const page = (args) => toolbox.run("grep", { pattern: "rent", limit: 2, ...args });
  const pages = await Promise.all([1, 3, 5].map((offset) => page({ offset })));
  expect(pages.map(({ details }) => details.hits.map(({ path, line }) => path[0] + line).join())).toEqual([
    "a1,a2",
    "a3,c1",
    "c2",
  ]);
  expect(pages.map(({ truncated }) => truncated)).toEqual([true, true, false]);
  expect(pages[1].text).toContain("continue with offset 5");
  expect(await page({ offset: 6 })).toMatchObject({ code: "invalid_arguments" });
  expect((await page({ filesOnly: true })).text).toBe("5 matches in 2 of 3 files searched.\n\na.txt (3)\nc.txt (2)");
});

test("searches that run at once read a file once, and cancelling one does not stop the other", async () => {
  const { toolbox, context } = scratchToolbox(REDLINE);
  const put = vi.spyOn(context.cache, "put");
  const cancel = new AbortController();
  const searches = [cancel.signal, undefined, undefined].map((signal) =>
    toolbox.run("grep", { pattern: "pay" }, { signal }),
  );
  setTimeout(() => cancel.abort(), 20);
  expect((await Promise.all(searches)).slice(1).map(({ status }) => status)).toEqual(["ok", "ok"]);
  expect(put.mock.calls.map(([name]) => name).sort()).toEqual(["sieve:MSA.docx", "text:MSA.docx"]);
});

test("a pattern that is merely slow still gives its answer", async () => {
  expect(await grep({ "a.txt": `${"a".repeat(23)}!\naa\n` }, { pattern: "^(a+)+$" })).toContain("a.txt:2: aa");
});

test("a search can be cancelled", async () => {
  const { toolbox } = scratchToolbox({ "a.txt": "rent" });
  const cancel = new AbortController();
  const search = toolbox.run("grep", { pattern: "rent" }, { signal: cancel.signal });
  cancel.abort();
  expect(await search).toMatchObject({ status: "error", text: expect.stringContaining("cancelled") });
});
