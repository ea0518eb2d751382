import { JuniorError, type Proposal } from "@junior-sealed/protocol";
import { z } from "zod";
import { resolveExisting } from "../folder/resolve-path.ts";
import type { CommandResult, Executor } from "../sandbox/backend.ts";
import { defineTool, RESULT_LIMIT, type ToolContext, type ToolResult } from "../tool.ts";
import { realPathIn } from "./target.ts";
import type { Step } from "./undo/journal.ts";
import { protectCommand } from "./undo/protect-command.ts";
import { canSnapshot } from "./undo/snapshot.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
const LONGEST_TIMEOUT_MS = 600_000;
/** Linux passes no argument of 128 KiB or more to a program. */
const LONGEST_COMMAND_BYTES = 100_000;
const MOST_PATHS_NAMED = 20;

const args = z.object({
  command: z
    .string()
    .regex(/\S/, "The command is empty")
    .refine((command) => !command.includes("\0"), "A command cannot hold a NUL character")
    .refine(
      (command) => Buffer.byteLength(command) <= LONGEST_COMMAND_BYTES,
      "A command may have 100,000 bytes at most",
    )
    .describe("A line for bash."),
  cwd: z.string().optional().describe("The folder to start in. Default: the granted folder."),
  timeoutMs: z
    .int()
    .min(1)
    .max(LONGEST_TIMEOUT_MS, "A command may run for 10 minutes (600000) at most")
    .optional()
    .describe("Default: 120000."),
});

async function executorOf({ sandbox }: ToolContext): Promise<Executor> {
  if (!sandbox) throw new JuniorError("sandbox_unavailable", "Policy does not allow commands. Use the file tools.");
  const chosen = await sandbox();
  if (chosen.passed) return chosen.executor;
  throw new JuniorError(
    "sandbox_unavailable",
    `Commands are off, because there is no working sandbox. ${chosen.problem} ${chosen.fix} The file tools still work.`,
  );
}

function startFolder(root: string, cwd = "."): string {
  const folder = resolveExisting(root, cwd);
  if (folder.stats.isDirectory()) return realPathIn(root, folder);
  throw new JuniorError("invalid_arguments", `${folder.path} is a file. Give a folder as cwd.`);
}

function describeSteps(steps: Step[]): string {
  const named = steps.slice(0, MOST_PATHS_NAMED).map(({ path, before, after }) => {
    const verb = before && after ? "changed" : after ? "created" : "deleted";
    return `${verb} ${path.slice(0, 200)}`;
  });
  const others = steps.length - named.length;
  return `[The command ${named.join(", ")}${others ? ` and touched ${others} more` : ""}.]`;
}

function report(result: CommandResult, timeoutMs: number, steps: Step[] = []): ToolResult {
  const ending = {
    exited: result.exitCode === 0 ? "" : `[Exit code ${result.exitCode ?? "unknown"}.]`,
    cancelled: "[The command was cancelled, and all its processes were ended.]",
    "timed-out": `[The command was stopped after ${timeoutMs / 1000} s, with all its processes. Do less at a time, or raise timeoutMs (at most ${LONGEST_TIMEOUT_MS}).]`,
  }[result.ended];
  const notes = [steps.length ? describeSteps(steps) : "", ending].filter(Boolean);
  // The end of the output and these notes say how the command went, so the middle is what gives way.
  const half = Math.floor((RESULT_LIMIT - notes.join("\n").length - 200) / 2);
  const cut = result.output.length > 2 * half;
  const output = cut
    ? `${result.output.slice(0, half)}\n[…]\n${result.output.slice(-half)}`.toWellFormed()
    : result.output;
  const truncated = cut || result.truncated;
  if (truncated) notes.unshift("[The middle of the output was left out. Narrow it with head, tail or grep.]");

  const text = notes.length
    ? [output.replace(/\n$/, ""), ...notes].filter(Boolean).join("\n")
    : output || "[No output.]";
  if (result.ended !== "exited")
    throw new JuniorError(result.ended === "cancelled" ? "cancelled" : "tool_timeout", text);
  return { text, truncated, ...(result.exitCode !== 0 && { status: "error" }) };
}

export const bash = defineTool({
  name: "bash",
  description: ({ programs }) =>
    "Runs a command, once approved, in a sandbox that sees only the folder. It cannot use the network, install anything, or write " +
    "in read-only mode. Prefer the file tools. " +
    (programs
      ? `Installed: ${["core utilities", ...programs].join(", ")}. Assume no others.`
      : "Check for a program with command -v."),
  args,
  offered: (options) => options.sandbox !== undefined,
  needsApproval: () => true,

  async propose({ command, cwd, timeoutMs = DEFAULT_TIMEOUT_MS }, context): Promise<Proposal> {
    await executorOf(context);
    const mayWrite = context.mode === "read-write";
    const start = startFolder(context.root, cwd);
    return {
      kind: "command",
      command,
      cwd: start,
      timeoutMs,
      mayWrite,
      undoable: !mayWrite || (await canSnapshot(context.root)),
    };
  },

  async run(_args, context, { approved, ...call }): Promise<ToolResult> {
    if (approved?.kind !== "command")
      throw new JuniorError("tool_failed", "The command was not approved, and did not run.");
    const { command: line, cwd, timeoutMs, mayWrite: writable, undoable } = approved;
    const executor = await executorOf(context);
    const run = (): Promise<CommandResult> =>
      executor.run({ line, folder: context.root, cwd, writable, timeoutMs, signal: call.signal });
    if (!writable) return report(await run(), timeoutMs);
    const { result, steps } = await protectCommand(context, { ...call, undoable, command: line }, run);
    return report(result, timeoutMs, steps);
  },
});
