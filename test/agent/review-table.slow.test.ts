import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fillReviewTable, readReviewTable } from "@junior-sealed/agent/review-table";
import { extractDocument } from "@junior-sealed/documents";
import { editDocx } from "@junior-sealed/documents/edit";
import { markdownToDocx } from "@junior-sealed/documents/write";
import { detailsOf } from "@junior-sealed/protocol";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import type { MockScript } from "../support/mock-provider.ts";
import { waitFor } from "../support/product.ts";
import { calls, inSteps, sharedPostgres } from "../support/suite.ts";
import { recorded, rowAsked } from "../support/table-model.ts";
import { setUpAgent, typesOf } from "./harness.ts";

const postgres = sharedPostgres();
const FILLER = "Each party shall perform its obligations with reasonable skill and care.\n";
const contract = (number: number, lines = 1) => `${FILLER.repeat(lines)}The cap is ${1000 + number} crowns.\n`;
const contracts = (count: number, lines?: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`c${`${n}`.padStart(2, "0")}.txt`, contract(n, lines)]));
const CAP = { questions: ["What is the cap?"] };

/** Answers every question with the cap that the request holds. */
const findsTheCap: MockScript = (request) => {
  const row = rowAsked(request);
  const [quotation, answer = "Not addressed"] = /The cap is (\d+) crowns/.exec(row?.text ?? "") ?? [];
  return row ? recorded(...row.questions.map((): [string, string?] => [answer, quotation])) : "Done.";
};
const rowsOf = ({ toolResult }) => detailsOf("reviewTable", toolResult)?.rows ?? [];

test("24 contracts cost no more than 1.3 times 24 fresh Conversations, in parallel, and no request holds two", async () => {
  let asking = 0;
  const script: MockScript = async (request) => {
    if (!rowAsked(request))
      return inSteps(calls(["readFile", { path: request.messages[0].text.split(" ")[0] }]))(request);
    asking++;
    await waitFor(() => asking > 1);
    return findsTheCap(request);
  };
  const files = contracts(24, 300);
  const { agent, folder, model } = await setUpAgent(postgres(), { script, files });
  const rows = rowsOf(await (await agent.start({ folder })).callTool("reviewTable", CAP));
  expect(rows.map(({ path, cells }) => [path, cells[0].answer, cells[0].found])).toEqual(
    Object.keys(files).map((path, number) => [path, `${1000 + number}`, true]),
  );
  const table = model.requests.splice(0);
  expect(table.map(({ body }) => body.match(/\d+ crowns/g)?.length)).toEqual(Array(24).fill(1));

  for (const path of Object.keys(files)) await (await agent.start({ folder })).send(`${path} What is the cap?`);
  const size = (requests) => requests.reduce((sum, { body }) => sum + body.length, 0);
  expect(size(table) / size(model.requests)).toBeLessThan(1.3);
});

test("a row that is refused, fails, is answered badly or cannot be read is marked, and stops no other", async () => {
  const faults = {
    "c00.txt": { text: "No.", finish: "content_filter" },
    "c01.txt": { error: { status: 400 } },
    "c02.txt": "## 1\nSome Markdown.",
    "c03.txt": { ...recorded(["10"]), finish: "length" },
    "c04.txt": recorded(["one"], ["too many"]),
    "c05.txt": '{"answers": [{"question": "1", "answer": 1005}]}',
  };
  const script: MockScript = (request) => faults[rowAsked(request)?.path ?? ""] ?? findsTheCap(request);
  const files = { ...contracts(7), "broken.docx": "PK\u0003\u0004 not a zip" };
  const { agent, folder, model } = await setUpAgent(postgres(), { script, files });
  const conversation = await agent.start({ folder });
  const turn = await conversation.callTool("reviewTable", { ...CAP, paths: [...Object.keys(files), "gone.txt"] });
  expect(rowsOf(turn).map(({ cells, error }) => error ?? cells[0].answer)).toEqual([
    "The model declined to answer.",
    expect.stringContaining("HTTP 400"),
    "The model did not give one answer for each question.",
    expect.stringContaining("length limit"),
    "The model did not give one answer for each question.",
    "1005",
    "1006",
    expect.stringContaining("broken.docx is damaged"),
    expect.stringContaining("There is no gone.txt"),
  ]);
  expect(turn.toolResult?.text).toMatch(/^2 of 9 files reviewed/);

  for (const path of Object.keys(faults)) delete faults[path];
  model.requests.length = 0;
  expect(rowsOf(await fillReviewTable(conversation)).filter(({ error }) => error)).toHaveLength(2);
  expect(model.requests).toHaveLength(5);
});

test("a quotation counts only as live wording of the row's own contract, and files inside files get rows", async () => {
  const edits = [{ oldText: "7 crowns", newText: "nothing" }];
  const about = { name: "struck.docx", author: "Seller", date: new Date() };
  const files = {
    "a.txt": "The cap is 7 crowns.",
    "room.zip": zipSync({ "b.txt": Buffer.from("There is no cap.") }),
    "struck.docx": editDocx(markdownToDocx("The cap is 7 crowns."), edits, about).bytes,
  };
  const { agent, folder } = await setUpAgent(postgres(), { script: () => recorded(["7", "“7 crowns”"]), files });
  expect(rowsOf(await (await agent.start({ folder })).callTool("reviewTable", CAP))).toMatchObject([
    { path: "a.txt", cells: [{ found: true, quotation: "7 crowns" }] },
    { path: "room.zip/b.txt", cells: [{ found: false, check: "Not found in this contract" }] },
    { path: "struck.docx", cells: [{ found: false, check: expect.stringContaining("only as deleted text") }] },
  ]);
});

test.for([
  ["as the model says", { JUNIOR_MODEL_CONTEXT: "8000" }],
  ["though the model does not say so", {}],
] as const)("every line is read of a contract that is longer than the window, %s", async ([, env]) => {
  const lines = Array.from({ length: 1200 }, (_, line) => `Line ${line} says nothing of any importance at all.`);
  lines[700] = "The cap is 4242 crowns.";
  const read: string[] = [];
  const script: MockScript = (request) => {
    const error = {
      status: 400,
      body: { error: { code: "context_length_exceeded", message: "maximum context length" } },
    };
    if (request.body.length > 24_000) return { error };
    read.push(request.messages[0].text);
    return findsTheCap(request);
  };
  const { agent, folder } = await setUpAgent(postgres(), { script, env, files: { "long.txt": lines.join("\n") } });
  const rows = rowsOf(await (await agent.start({ folder })).callTool("reviewTable", CAP));
  expect(rows).toMatchObject([{ cells: [{ answer: "4242", found: true }] }]);
  expect(lines.filter((line) => !read.some((part) => part.includes(line)))).toEqual([]);
});

test("a question that is added later is the only one asked, and a changed contract is asked again", async () => {
  const { agent, folder, model } = await setUpAgent(postgres(), { script: findsTheCap, files: contracts(2) });
  const conversation = await agent.start({ folder });
  await conversation.callTool("reviewTable", CAP);
  model.requests.length = 0;
  writeFileSync(join(folder, "c01.txt"), contract(500));
  await fillReviewTable(conversation, { more: ["And again?"] });
  expect(Object.fromEntries(model.requests.map(rowAsked).map((row) => [row?.path, row?.questions]))).toEqual({
    "c00.txt": ["And again?"],
    "c01.txt": ["What is the cap?", "And again?"],
  });
  expect((await readReviewTable(conversation))?.rows.map(({ cells }) => cells.map((cell) => cell?.answer))).toEqual([
    ["1000", "1000"],
    ["1500", "1500"],
  ]);
});

test("a large table that the model asks for waits for her, with its size, and sends nothing until she agrees", async () => {
  const script: MockScript = (request) =>
    rowAsked(request)
      ? findsTheCap(request)
      : inSteps(calls(["reviewTable", CAP]), 'One says "The cap is 1050 crowns".')(request);
  const { agent, folder, model } = await setUpAgent(postgres(), { script, files: contracts(51) });
  const conversation = await agent.start({ folder });
  const first = await conversation.send("Compare the caps.");
  expect(first.approval).toMatchObject({
    rule: null,
    proposal: {
      summary: expect.stringMatching(/^Review 51 files, which sends about \d\d,000 tokens .* No file is changed/),
    },
  });
  await conversation.answer(`${first.approval?.id}`, "denied");
  expect(model.requests.filter(rowAsked)).toEqual([]);

  const { approval } = await conversation.send("Go on after all.");
  const turn = await conversation.answer(`${approval?.id}`, "once");
  expect(turn).toMatchObject({ status: "completed", quotations: [{ found: true, source: { path: "c50.txt" } }] });
  expect(model.requests.filter(rowAsked)).toHaveLength(51);
  expect(model.requests.at(-1)?.messages.at(-1)?.text).toContain("51 of 51 files reviewed");
});

test("saving a table needs read-write mode and an approval, and can be undone", async () => {
  const { agent, folder, model } = await setUpAgent(postgres(), { script: findsTheCap, files: contracts(2) });
  const conversation = await agent.start({ folder });
  const run = async (output: string, yes = true) => conversation.callTool("reviewTable", { ...CAP, output }, { yes });
  expect((await run("caps.xlsx")).toolResult?.code).toBe("read_only");
  await conversation.update({ mode: "read-write" });
  expect((await run("caps.pdf")).toolResult?.code).toBe("invalid_arguments");
  const { approval } = await run("caps.xlsx", false);
  expect(approval?.proposal).toMatchObject({
    path: "caps.xlsx",
    summary: expect.stringContaining("Save the table as"),
  });
  writeFileSync(join(folder, "late.txt"), contract(9));
  expect((await conversation.answer(`${approval?.id}`, "once")).toolResult?.code).toBe("file_changed");
  expect(model.requests).toEqual([]);

  expect((await run("caps.xlsx")).toolResult?.status).toBe("ok");
  const { text } = await extractDocument(readFileSync(join(folder, "caps.xlsx")), { name: "caps.xlsx" });
  expect(text).toMatch(/c01\.txt.*1001.*The cap is 1001 crowns.*Found/);
  await conversation.undo();
  expect(existsSync(join(folder, "caps.xlsx"))).toBe(false);
  await run("caps.csv");
  expect(readFileSync(join(folder, "caps.csv"), "utf8")).toContain(
    "c00.txt,1000,The cap is 1000 crowns,found in c00.txt",
  );
  expect(model.requests).toHaveLength(3);
});

test("a table with no questions or no files is refused in plain words, and starts nothing", async () => {
  const { agent, folder } = await setUpAgent(postgres(), { files: contracts(1) });
  const conversation = await agent.start({ folder });
  for (const [input, words] of [
    [{ questions: [" "] }, "Ask from 1 to 40 questions"],
    [{ ...CAP, glob: "*.pdf" }, "No file matches"],
    [{ ...CAP, paths: ["../c00.txt"] }, "outside the granted folder"],
    [{ questions: "Cap?" }, "questions"],
  ] as const) {
    expect((await conversation.callTool("reviewTable", input)).toolResult).toMatchObject({
      status: "error",
      text: expect.stringContaining(words),
    });
  }
  expect(await readReviewTable(conversation)).toBeUndefined();
  expect(typesOf(conversation).filter((type) => type === "tool_result")).toHaveLength(4);
});

test("in a table that the first release stored, a cell's quotation counts only in its own contract", async () => {
  const reply =
    "## 1\n1001\n\n> “The cap is 1001 crowns.”\n\n## 2\nCare\n\n> “Each party shall perform its obligations with reasonable skill and care.”";
  const script = inSteps(calls(["readFile", { path: "c01.txt" }]), reply);
  const { agent, folder } = await setUpAgent(postgres(), { script, files: contracts(2) });
  const conversation = await agent.start({ folder });
  const { quotations } = await conversation.send(
    'Review table row: "c00.txt"\n\n1. Cap?\n2. Duty?\n\nAnswer.\n\nContracts:\n- "c00.txt"',
  );
  expect(quotations.map(({ source }) => source?.path)).toEqual(["c01.txt", "c01.txt"]);
  const { rows } = await readReviewTable(conversation);
  expect(rows[0].cells.map(({ quotations: [{ found, source }] }) => [found, source?.path])).toEqual([
    [false, undefined],
    [true, "c00.txt"],
  ]);
});
