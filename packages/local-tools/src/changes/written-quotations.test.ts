import { expect, test } from "vitest";
import { docx } from "../test-support/documents.ts";
import { changing } from "./test-support/changing.ts";

const FILES = {
  "Deal/The MSA (v2).docx": docx("Fees are due within thirty days.{#Why?}", "The cap is ten million pounds."),
};
const [MSA] = Object.keys(FILES);
const verdicts = ({ details }) => details.quotations.map(({ found, citation }) => [found, citation]);

test("the approval and the model are told of each quotation that is invented or wrongly cited", async () => {
  const { propose, call } = changing(FILES);
  const content = [
    `It says "due within thirty days" (${MSA}, clause 1).`,
    'It says "due within ninety days".',
    'It says "The cap is ten million pounds".[^1]',
    `[^1]: ${MSA}, clause 1.`,
  ].join("\n\n");
  const { summary, changes, warnings } = await propose("writeFile", { path: "Memo.docx", content });
  expect(summary).toContain("1 of 3 quotations passed the check.");
  expect(changes.at(-1)).toEqual({
    place: `quotation found in ${MSA}, clause 1`,
    pieces: [{ kind: "same", text: "due within thirty days" }],
  });
  expect(warnings).toEqual([
    expect.stringMatching(/ninety days”: not found/),
    expect.stringMatching(/million pounds”: wrongly cited: not in .*clause 1; found in .*clause 2/),
  ]);
  const output = await call("writeFile", { path: "Memo.docx", content });
  for (const warning of warnings) expect(output.text).toContain(warning);
  for (const { start, end, text } of output.details.quotations) expect(content.slice(start, end)).toBe(text);
});

test("the documents that were read bear a quotation out, but not the file that is being replaced", async () => {
  const content = '"due within thirty days" and "due within ninety days"';
  const { toolbox } = changing({ ...FILES, "Notes.md": content });
  const [args, options] = [{ path: "Notes.md", content: `${content}.` }, { documents: ["Notes.md", MSA] }];
  const { proposal } = await toolbox.propose("writeFile", args, options);
  expect(verdicts(await toolbox.run("writeFile", args, { ...options, approved: proposal }))).toEqual([
    [true, "none"],
    [false, "none"],
  ]);
});

test.for([
  ["List.xlsx", `| File | Words |\n|-|-|\n| ${MSA} | "due within thirty days" |`, [true]],
  ["List.csv", `File,Note\n${MSA},"Long, but fair: ""due within thirty days"""\nx,"Late, by a month"\n`, [true]],
  ["List.json", '{"note": "due within ninety days"}', []],
])("in %s, only what is quoted counts as a quotation", async ([path, content, found]) => {
  const output = await changing(FILES).call("writeFile", { path, content });
  expect(verdicts(output).map(([one]) => one)).toEqual(found);
});

test("a comment or a reply that misquotes the contract is warned of", async () => {
  const { propose } = changing(FILES);
  const text = 'You wrote "due within ninety days", not "due within thirty days".';
  for (const [tool, args] of [
    ["editFile", { edits: [{ oldText: "ten million", newText: "five million", comment: text }] }],
    ["answerChanges", { replies: [{ id: "0", text }] }],
  ]) {
    const { warnings } = await propose(tool, { path: MSA, ...args });
    expect(warnings).toEqual([expect.stringMatching(/ninety days”: not found/)]);
  }
});

test.for([
  [{ path: "Memo.txt", template: MSA }, /only a \.docx can be written in it/],
  [{ path: "Memo.docx", template: "Firm.docx" }, /There is no Firm\.docx/],
  [{ path: "Memo.docx", template: "Broken.docx" }, /Broken\.docx/],
])("writeFile with %j says what is wrong with the template", async ([args, message]) => {
  const output = await changing({ ...FILES, "Broken.docx": "text" }).call("writeFile", { content: "Hello", ...args });
  expect(output).toMatchObject({ status: "error", text: expect.stringMatching(message) });
});
