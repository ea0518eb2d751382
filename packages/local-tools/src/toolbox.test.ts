import { type Proposal, TOOL_NAMES } from "@junior-sealed/protocol";
import { countTokens } from "gpt-tokenizer";
import { expect, test } from "vitest";
import { z } from "zod";
import { scratchToolbox } from "./test-support/scratch-toolbox.ts";
import { defineTool, type Tool } from "./tool.ts";

/** A writing tool with no guards of its own. */
function careless(): { tools: Tool[]; state: { basis: string; runs: number } } {
  const state = { basis: "first", runs: 0 };
  const tool = defineTool({
    name: "writeFile",
    description: "Writes.",
    args: z.strictObject({ path: z.string() }),
    writes: () => true,
    propose: async ({ path }) => ({ kind: "write", path, summary: "Write", changes: [], basis: state.basis }),
    run: async () => ({ text: `run ${++state.runs}` }),
  });
  return { tools: [tool], state };
}

function reading(run: Tool["run"]): Tool[] {
  return [{ name: "readFile", description: "Reads.", args: z.object({}), whenCut: "Use offset.", run }];
}

test("each mode offers its own tools, each with a schema", () => {
  const sandbox = (): never => expect.unreachable("The self-test is slow, and waits for a command.");
  const { definitions } = scratchToolbox({}, { sandbox }).toolbox;
  expect(definitions.map(({ name }) => name).sort()).toEqual(TOOL_NAMES.toSorted());
  expect(definitions[0]?.inputSchema).toMatchObject({ type: "object", required: ["path"] });
  const readOnly = scratchToolbox({}, { mode: "read-only" }).toolbox.definitions.map(({ name }) => name);
  expect(readOnly).toEqual([
    "readFile",
    "listDir",
    "findFiles",
    "grep",
    "searchPassages",
    "reviewTable",
    "compareFiles",
    "listChanges",
    "checkDocument",
  ]);
});

test("the definitions of all the tools take under 3,500 tokens", () => {
  const { definitions } = scratchToolbox({}, { sandbox: () => expect.unreachable() }).toolbox;
  expect(countTokens(JSON.stringify(definitions))).toBeLessThan(3500);
});

test("an invented tool or a bad argument comes back as an error that says what to fix", async () => {
  const { toolbox } = scratchToolbox({ "a.txt": "rent" });
  expect(await toolbox.run("sendEmail", {})).toMatchObject({
    code: "unknown_tool",
    text: expect.stringContaining("grep"),
  });
  for (const [input, named] of [
    [{}, "path"],
    [{ path: "a.txt", limit: -1 }, "limit"],
    [{ path: "a.txt", page: 2 }, "page"],
    ["a.txt", "object"],
  ] as const) {
    expect(await toolbox.run("readFile", input)).toMatchObject({
      code: "invalid_arguments",
      text: expect.stringContaining(named),
    });
  }
  expect(toolbox.needsApproval("sendEmail", {})).toBe(false);
  expect((await toolbox.run("readFile", { path: "a.txt", offset: null })).text).toBe("rent");
});

test("a write runs only with an approval of exactly what it would do now", async () => {
  const { tools, state } = careless();
  const { toolbox } = scratchToolbox({}, { tools });
  const input = { path: "a.txt" };
  expect(toolbox.needsApproval("writeFile", input)).toBe(true);
  const { proposal: approved } = (await toolbox.propose("writeFile", input)) as { proposal: Proposal };

  expect((await toolbox.run("writeFile", input)).text).toContain("needs the user's approval");
  expect(await toolbox.run("writeFile", { path: "b.txt" }, { approved })).toMatchObject({ code: "file_changed" });
  state.basis = "second";
  expect(await toolbox.run("writeFile", input, { approved })).toMatchObject({ code: "file_changed" });
  state.basis = "first";
  expect((await toolbox.run("writeFile", input, { approved })).text).toBe("run 1");
});

test("read-only mode refuses a write, even an approved one", async () => {
  const { tools, state } = careless();
  const { toolbox } = scratchToolbox({}, { tools, mode: "read-only" });
  const approved: Proposal = { kind: "write", path: "a.txt", summary: "Write", changes: [], basis: "first" };
  expect(await toolbox.propose("writeFile", { path: "a.txt" })).toMatchObject({ output: { code: "read_only" } });
  expect(await toolbox.run("writeFile", { path: "a.txt" }, { approved })).toMatchObject({ code: "read_only" });
  expect(state.runs).toBe(0);
});

test("a result is cut at 32,000 characters, and says how to get the rest", async () => {
  for (const text of ["😀".repeat(20_000), `a${"😀".repeat(20_000)}`]) {
    const output = await scratchToolbox({}, { tools: reading(async () => ({ text })) }).toolbox.run("readFile", {});
    expect(output).toMatchObject({ status: "ok", truncated: true, text: expect.stringMatching(/Use offset\.\]$/) });
    expect(output.text.length).toBeLessThanOrEqual(32_000);
    expect(output.text.isWellFormed()).toBe(true);
  }
});

test("the text of a library's error never reaches the result", async () => {
  const tools = reading(() => Promise.reject(new Error("cannot parse 'the price is secret'")));
  const output = await scratchToolbox({}, { tools }).toolbox.run("readFile", {});
  expect(output.code).toBe("tool_failed");
  expect(output.text).not.toContain("secret");
});

test("every tool says what it cannot do, and bash says what is installed", () => {
  const sandbox = () => Promise.reject(new Error("Describing a tool must not start the sandbox."));
  const { definitions } = scratchToolbox({}, { sandbox, programs: ["awk", "pandoc"] }).toolbox;
  for (const { description } of definitions) expect(description).toMatch(/\bcannot\b/);
  expect(definitions.find(({ name }) => name === "bash")?.description).toContain("core utilities, awk, pandoc.");
});
