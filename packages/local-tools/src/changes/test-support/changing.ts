import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { type Proposal, proposalSchema, type ToolOutput } from "@junior-sealed/protocol";
import type { TestContext } from "vitest";
import { skipOrFail } from "../../../../../test/support/environment.ts";
import { openSandbox, type Sandbox } from "../../sandbox/index.ts";
import { type Files, type ScratchToolbox, scratchToolbox } from "../../test-support/scratch-toolbox.ts";
import type { CallOptions, Toolbox, ToolboxOptions } from "../../toolbox-api.ts";
import { changeTools, undoLastChange } from "../index.ts";

export interface Changing extends ScratchToolbox {
  /** The proposal as it comes back from history. */
  propose(name: string, input: unknown): Promise<Proposal>;
  /** Proposes, approves and runs. */
  call(name: string, input: unknown, options?: CallOptions): Promise<ToolOutput>;
  undo(): Promise<string[]>;
  read(path: string): string;
}

async function approveAndRun(
  toolbox: Toolbox,
  name: string,
  input: unknown,
  options?: CallOptions,
): Promise<ToolOutput> {
  const answer = await toolbox.propose(name, input);
  return "output" in answer ? answer.output : toolbox.run(name, input, { ...options, approved: answer.proposal });
}

/** The tools that change things, on a new folder that holds `files`. */
export function changing(files: Files = {}, options: Partial<ToolboxOptions> = {}): Changing {
  const scratch = scratchToolbox(files, { ...options, tools: changeTools });
  return {
    ...scratch,
    async propose(name, input) {
      const answer = await scratch.toolbox.propose(name, input);
      if ("output" in answer) throw new Error(answer.output.text);
      return proposalSchema.parse(JSON.parse(JSON.stringify(answer.proposal)));
    },
    call: (name, input, call) => approveAndRun(scratch.toolbox, name, input, call),
    undo: async () => (await undoLastChange(scratch.context)).paths,
    read: (path) => readFileSync(join(scratch.root, path), "utf8"),
  };
}

let opened: Promise<Sandbox> | undefined;

/** The real sandbox, opened once for a test file. */
export async function needSandbox(context: TestContext): Promise<() => Promise<Sandbox>> {
  opened ??= openSandbox();
  const sandbox = await opened;
  if (!sandbox.passed) skipOrFail(context, sandbox.problem);
  return async () => sandbox;
}

/** Every entry under `root`, with its mode and what it holds. */
export function treeOf(root: string, folder = "."): Record<string, string> {
  const tree: Record<string, string> = {};
  for (const name of readdirSync(join(root, folder))) {
    const path = posix.join(folder, name);
    const real = join(root, path);
    const stats = lstatSync(real);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) tree[path] = `link to ${readlinkSync(real)}`;
    else if (stats.isDirectory()) Object.assign(tree, { [path]: `folder ${mode}` }, treeOf(root, path));
    else tree[path] = stats.isFile() ? `${mode} ${readFileSync(real, "latin1")}` : "special";
  }
  return tree;
}
