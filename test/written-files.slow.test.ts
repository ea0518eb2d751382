// The Open XML SDK's validator judges what every tool writes. A fault that the source already had is not ours.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { markdownToDocx, markdownToWorkbook } from "@junior-sealed/documents/write";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, type TestContext, test, vi } from "vitest";
import { corpusFiles } from "../packages/documents/src/formats/docx/test-support/corpus.ts";
import { changeTools } from "../packages/local-tools/src/changes/index.ts";
import { changing } from "../packages/local-tools/src/changes/test-support/changing.ts";
import { setUpAgent } from "./agent/harness.ts";
import { errorsInBytes, openXmlErrors } from "./support/open-xml.ts";
import { smallPdf } from "./support/small-pdf.ts";
import { sharedPostgres } from "./support/suite.ts";
import { recorded } from "./support/table-model.ts";

vi.setConfig({ testTimeout: 1_800_000 });

/** Here a tool refuses, so there is no file to judge. Any other refusal fails the test. */
const KNOWN_REFUSALS = [
  // The engine strikes a section break and inserts it again, and gives the struck one the next section's header.
  /^compareFiles on powertools-RA001.*would not have matched both drafts.*give back the original \(header\)/,
  /^No word of powertools-RP009/,
];

const LONG = "The Supplier's liability is limited to the fees paid.";
const MARKDOWN = `# Advice

**Bold**, *italic*, ~~struck~~ and \`code\`, with a note.[^1]

> ${LONG}

1. One
   1. Two
      - Three

---

## Issues

| Clause | Ends | Cap | Share | Theirs | Ours | Advice | Note | Counterparty | Recommendation |
|:-:|---|--:|---|---|---|---|---|---|---|
| 4.10[^1] | 2027-03-01 | $1,250,000.50 | 12.5% | ${LONG} | ${LONG} | **=1+1** | a<br>b | | Unacceptable |

${`${LONG}\n\n`.repeat(30)}
| | |
|-|-|
| Signed | ________ |

[^1]: See *clause 4*.`;

/** Takes one Word file through every tool that writes, and gives the names of those tools. */
async function judgeEveryTool(context: TestContext, name: string, bytes: Uint8Array): Promise<string[]> {
  const { root, call, toolbox } = changing({ "0.docx": bytes });
  const known = new Set(openXmlErrors(context, join(root, "0.docx")));
  const used: string[] = [];
  const write = async (tool: string, args: object): Promise<string> => {
    const output = `${used.push(tool)}.docx`;
    const result = await call(tool, { ...args, [tool === "writeFile" ? "path" : "output"]: output });
    expect(result.status, `${tool} on ${name}: ${result.text}`).toBe("ok");
    const errors = openXmlErrors(context, join(root, output)).filter((error) => !known.has(error));
    expect.soft([...new Set(errors)], `${tool} ${JSON.stringify(args).slice(0, 100)} on ${name}`).toEqual([]);
    return output;
  };
  const listed = async (path: string) => (await toolbox.run("listChanges", { path })).details;

  const memo = { content: MARKDOWN, template: "0.docx" };
  if (!name.includes("strict")) await write("writeFile", memo);
  else expect((await call("writeFile", { ...memo, path: "a.docx" })).text).toContain("cannot be used as a template");
  const clean = await write("prepareToSend", { path: "0.docx", changes: "accept" });
  const { text } = await toolbox.readDocument(clean);
  const words = text.replace(/\[[^\]]*\]/g, " ").match(/\p{L}{4,}/gu) ?? [];
  let word: string | undefined;
  for (const one of words.filter((one) => text.split(one).length === 2).slice(0, 20)) {
    const edits = [{ oldText: one, newText: `${one} promptly\nA new clause.` }];
    if ("proposal" in (await toolbox.propose("editFile", { path: "0.docx", edits }))) word = one;
    if (word) break;
  }
  if (!word) return used;
  const edits = [{ oldText: word, newText: `${word} promptly\nA new clause.`, comment: "Why?" }];
  const marked = await write("editFile", { path: "0.docx", edits });
  const filled = await write("editFile", { path: clean, edits: [{ oldText: word, newText: "Filled" }], track: false });
  const { changes, comments } = await listed(marked);
  const [{ id }] = comments;
  const answered = await write("answerChanges", {
    path: marked,
    accept: [changes[0].id],
    replies: [{ id, text: "Agreed." }],
    resolve: [id],
  });
  await write("answerChanges", { path: marked, reject: ["all"], deleteComments: ["all"] });
  await write("prepareToSend", { path: answered, changes: "keep", keepComments: ["all"] });
  await write("redactFile", { path: marked, texts: [word] });
  await write("compareFiles", { original: filled, revised: marked });
  return used;
}

test("the control: the validator finds a fault that is planted in a document and in a workbook", (context) => {
  const spoilt = (file: Uint8Array, part: string, from: string): Uint8Array => {
    const parts = unzipSync(file);
    return zipSync({
      ...parts,
      [part]: strToU8(strFromU8(parts[part]).replace(from, `${from}${from.replace(">", "/>")}`)),
    });
  };
  const document = spoilt(markdownToDocx(MARKDOWN), "word/document.xml", "<w:body>");
  const workbook = spoilt(markdownToWorkbook(MARKDOWN), "xl/worksheets/sheet1.xml", "<sheetData>");
  expect(errorsInBytes(context, "a.docx", document)).toEqual([expect.stringMatching(/child element.*body/)]);
  expect(errorsInBytes(context, "a.xlsx", workbook)).toEqual([expect.stringMatching(/child element.*sheetData/)]);
});

test("new documents, workbooks and a redline of two PDFs have no error", async (context) => {
  const { root, call } = changing({ "a.pdf": smallPdf(["Pay in ten days."]), "b.pdf": smallPdf(["Pay in six days."]) });
  for (const [tool, args, path] of [
    ["writeFile", { path: "Memo.docx", content: MARKDOWN }, "Memo.docx"],
    ["writeFile", { path: "Empty.docx", content: "" }, "Empty.docx"],
    ["writeFile", { path: "Issues.xlsx", content: MARKDOWN }, "Issues.xlsx"],
    ["compareFiles", { original: "a.pdf", revised: "b.pdf", output: "Redline.docx" }, "Redline.docx"],
  ]) {
    expect(await call(tool, args)).toMatchObject({ status: "ok" });
    expect.soft(openXmlErrors(context, join(root, path)), path).toEqual([]);
  }
});

test("every tool that writes leaves a valid document valid", async (context) => {
  const used = await judgeEveryTool(context, "a memo", markdownToDocx(MARKDOWN));
  const writers = changeTools.filter(({ writes, name }) => writes && name !== "bash").map(({ name }) => name);
  expect(new Set(used)).toEqual(new Set(writers));
});

test.for(["contracts", "formats"] as const)("no tool adds an error to the corpus's %s", async (kind, context) => {
  const problems: string[] = [];
  for (const { name, bytes } of corpusFiles(context, kind)) {
    const used = await judgeEveryTool(context, name, bytes).catch(({ message }) => void problems.push(message));
    if (used && !used.includes("editFile")) problems.push(`No word of ${name} could be edited`);
  }
  expect(problems.filter((problem) => !KNOWN_REFUSALS.some((known) => known.test(problem)))).toEqual([]);
});

describe("a review table", () => {
  const postgres = sharedPostgres();

  test("is saved as a workbook with no error", async (context) => {
    const { agent, folder } = await setUpAgent(postgres(), {
      script: () => recorded(["2027-03-01", "It ends on 1 March 2027"], ["$1,000", "An invented quotation"]),
      files: { "a.txt": "It ends on 1 March 2027.", "b.docx": "not a document" },
    });
    const conversation = await agent.start({ folder, mode: "read-write" });
    await conversation.callTool("reviewTable", { questions: ["End?", "Cap?"], output: "Table.xlsx" }, { yes: true });
    expect(errorsInBytes(context, "Table.xlsx", readFileSync(join(folder, "Table.xlsx")))).toEqual([]);
  });
});
