import { isDeepStrictEqual } from "node:util";
import { JuniorError, type Proposal, proposalSchema, TOOL_ERROR_CODES, type ToolOutput } from "@junior-sealed/protocol";
import { explain, throwIfCancelled } from "./failure.ts";
import { RESULT_LIMIT, type Tool, type ToolContext } from "./tool.ts";
import type { CallOptions } from "./toolbox-api.ts";

/** A call whose tool exists and whose arguments are valid. */
export interface Call {
  tool: Tool;
  args: unknown;
}

export function parseCall(tools: Tool[], name: string, input: unknown, context: ToolContext): Call {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) {
    const names = offeredTools(tools, context).map((candidate) => candidate.name);
    throw new JuniorError("unknown_tool", `There is no tool named ${name}. Use one of: ${names.join(", ")}.`);
  }
  const parsed = tool.args.safeParse(withoutNulls(input ?? {}));
  if (parsed.success) return { tool, args: parsed.data };
  const problems = parsed.error.issues.map(({ path, message }) => (path.length ? `${path.join(".")}: ` : "") + message);
  throw new JuniorError("invalid_arguments", `The arguments of ${name} are not valid. ${problems.join(". ")}.`);
}

/** Some models send null for an argument that they leave out. */
function withoutNulls(input: unknown): unknown {
  if (Array.isArray(input)) return input.map(withoutNulls);
  if (typeof input !== "object" || input === null) return input;
  const given = Object.entries(input).filter(([, value]) => value !== null);
  return Object.fromEntries(given.map(([key, value]) => [key, withoutNulls(value)]));
}

export function offeredTools(tools: Tool[], context: Pick<ToolContext, "mode" | "sandbox">): Tool[] {
  return tools.filter(
    (tool) => !(tool.onlyWrites && context.mode === "read-only") && (tool.offered?.(context) ?? true),
  );
}

export function needsApproval({ tool, args }: Call): boolean {
  return Boolean(tool.writes?.(args) || tool.needsApproval?.(args));
}

export async function proposeCall(call: Call, context: ToolContext, options: CallOptions): Promise<Proposal> {
  const { tool, args } = call;
  throwIfCancelled(options.signal);
  if (context.mode === "read-only" && tool.writes?.(args)) {
    throw new JuniorError(
      "read_only",
      `This Conversation may only read the folder, so ${tool.name} cannot write to it. The user can allow changes with read-write mode.`,
    );
  }
  if (!tool.propose || !needsApproval(call)) {
    throw new JuniorError("invalid_arguments", `This call of ${tool.name} changes nothing, and needs no approval.`);
  }
  return tool.propose(args, context, options);
}

export async function runCall(
  call: Call,
  context: ToolContext,
  options: CallOptions & { approved?: Proposal },
): Promise<ToolOutput> {
  if (needsApproval(call)) checkApproval(await proposeCall(call, context, options), options.approved);
  throwIfCancelled(options.signal);
  const result = await call.tool.run(call.args, context, options);
  return cut({ status: "ok", truncated: false, ...result }, call.tool.whenCut);
}

function checkApproval(current: Proposal, approved: Proposal | undefined): void {
  if (!approved) throw new JuniorError("tool_failed", "This call needs the user's approval, and was not run.");
  // An approval has been through JSON, which drops undefined fields.
  const asStored = (proposal: Proposal): unknown => JSON.parse(JSON.stringify(proposalSchema.parse(proposal)));
  if (!isDeepStrictEqual(asStored(current), asStored(approved))) {
    throw new JuniorError(
      "file_changed",
      "The folder changed after this call was approved, so it would now do something else. Nothing was done. Read the file again and repeat the call.",
    );
  }
}

export function errorOutput(error: unknown, toolName: string): ToolOutput {
  const { code, message } = explain(error, toolName);
  const known = TOOL_ERROR_CODES.find((candidate) => candidate === code);
  return cut({ status: "error", code: known ?? "tool_failed", text: message, truncated: false });
}

function cut(output: ToolOutput, whenCut = "Ask for less at a time to get the rest."): ToolOutput {
  if (output.text.length <= RESULT_LIMIT) return output;
  const note = `\n[Cut here: the whole result has ${output.text.length} characters. ${whenCut}]`;
  const kept = output.text.slice(0, RESULT_LIMIT - note.length).replace(/[\ud800-\udbff]$/, "");
  return { ...output, text: kept + note, truncated: true };
}
