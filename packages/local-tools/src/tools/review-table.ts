// The folder's side of a review table: which files it covers, and saving it. The agent asks the model about each row.
import { JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { save } from "../changes/save.ts";
import { findTarget } from "../changes/target.ts";
import { hashOf } from "../changes/undo/entry.ts";
import { explain, throwIfCancelled } from "../failure.ts";
import { byPath, type Entry } from "../folder/list-entries.ts";
import { readBytes } from "../folder/read-bytes.ts";
import { Coverage, filesToSearch } from "../search/scope.ts";
import { forEachAtOnce } from "../search/search-files.ts";
import { defineTool, type ToolContext } from "../tool.ts";
import type { CallOptions, TableRequest } from "../toolbox-api.ts";

const MOST_FILES = 2000;
const MOST_QUESTIONS = 40;
const LONGEST_QUESTION = 1000;

const args = z.strictObject({
  questions: z.array(z.string()),
  paths: z.array(z.string()).optional().describe("Default: all files."),
  glob: z.string().max(500).optional(),
  output: z.string().optional().describe("An .xlsx or .csv to save."),
});
type Args = z.infer<typeof args>;

const refuse = (message: string): JuniorError => new JuniorError("invalid_arguments", message);

function targetOf({ output = "" }: Args, root: string): { path: string; replaces?: string } {
  if (!/\.(?:xlsx|csv)$/i.test(output)) throw refuse("A table's name must end in .xlsx or .csv.");
  const target = findTarget(root, output);
  return { path: target.path, replaces: target.exists ? hashOf(readBytes(target).bytes) : undefined };
}

export const reviewTable = defineTool({
  name: "reviewTable",
  description: "Asks the same questions of many contracts, each read whole and alone. It cannot compare them.",
  args,
  writes: ({ output }) => output !== undefined,
  async propose(given, { root }) {
    const { path, replaces } = targetOf(given, root);
    const summary = replaces ? `Replace the whole of ${path} with the table.` : `Save the table as ${path}.`;
    return { kind: "write", path, summary, changes: [], basis: hashOf(JSON.stringify([path, replaces])) };
  },
  async run(given, context, { tableFile, signal }) {
    if (!tableFile) throw new JuniorError("tool_failed", "A review table needs a model, so it runs only in a Turn.");
    const target = targetOf(given, context.root);
    await save(context, { ...target, bytes: tableFile }, signal);
    return { text: `Saved the table as ${target.path}.` };
  },
});

function tidyQuestions(given: string[]): string[] {
  const questions = [...new Set(given.map((text) => text.replace(/\s+/g, " ").trim()).filter(Boolean))];
  if (questions.length === 0 || questions.length > MOST_QUESTIONS)
    throw refuse(`Ask from 1 to ${MOST_QUESTIONS} questions.`);
  if (questions.some(({ length }) => length > LONGEST_QUESTION))
    throw refuse(`Keep each question within ${LONGEST_QUESTION} characters.`);
  return questions;
}

/** Of several paths, one that is wrong becomes a marked row, so that it stops no other. */
async function entriesOf({ paths = ["."], glob }: Args, context: ToolContext, call: CallOptions): Promise<Entry[]> {
  const entries = new Map<string, Entry>();
  for (const path of paths) {
    try {
      for (const entry of (await filesToSearch(context, { path, glob }, call)).entries) entries.set(entry.path, entry);
    } catch (error) {
      throwIfCancelled(call.signal);
      if (paths.length === 1) throw error;
      entries.set(path, { path, problem: explain(error, path), mayHoldFiles: false });
    }
  }
  return [...entries.values()];
}

function checkCount(count: number): void {
  if (count > MOST_FILES) throw refuse(`A table holds up to ${MOST_FILES} files, and this has more. Choose fewer.`);
}

/** Each file gets a row, and so does each file inside it. The rows keep the order in which they were asked for. */
export async function tableRequest(input: unknown, context: ToolContext, call: CallOptions): Promise<TableRequest> {
  const given = input as Args;
  const questions = tidyQuestions(given.questions);
  const output = given.output === undefined ? undefined : targetOf(given, context.root).path;
  const entries = (await entriesOf(given, context, call)).filter(({ path }) => path !== output);
  const files = new Map<string, TableRequest["files"][number]>();
  const coverage = new Coverage();

  async function read(entry: Entry, signal: AbortSignal): Promise<void> {
    const { path } = entry;
    try {
      if ("problem" in entry) throw entry.problem;
      const document = await context.reader.read(entry, { ...call, signal });
      coverage.note(entry, document);
      // A zip has no words of its own, only the list of its files.
      if (document.format === "zip" && document.files?.length) return;
      const text = { hash: hashOf(document.text), bytes: Buffer.byteLength(document.text) };
      files.set(path, { path, text, partlyRead: document.gaps?.join("; ").slice(0, 300) });
    } catch (error) {
      throwIfCancelled(signal);
      files.set(path, { path, error: explain(error, path).message });
    }
    call.onProgress?.(`Reading: ${files.size} of ${coverage.paths.size} files`);
  }
  await coverage.inRounds(entries, (round) => {
    checkCount(files.size + round.length);
    return forEachAtOnce(round, call.signal, read);
  });
  if (files.size === 0) throw refuse("No file matches, so there is nothing to review. Check the paths and the glob.");

  const order = new Map(entries.map(({ path }, index) => [path, index]));
  const rank = (path: string): number =>
    order.get(path) ?? (path.includes("/") ? rank(path.slice(0, path.lastIndexOf("/"))) : order.size);
  return { questions, output, files: [...files.values()].sort((a, b) => rank(a.path) - rank(b.path) || byPath(a, b)) };
}
