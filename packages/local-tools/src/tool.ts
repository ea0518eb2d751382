import type { Proposal, ToolName } from "@junior-sealed/protocol";
import type { z } from "zod";
import type { DocumentReader } from "./reading/document-reader.ts";
import type { CallOptions, ToolboxOptions } from "./toolbox-api.ts";

/** The most characters that one result holds, its closing note included. */
export const RESULT_LIMIT = 32_000;

/** What every tool of one Conversation works with. Paths go through `folder/`, given `root`. */
export interface ToolContext extends ToolboxOptions {
  reader: DocumentReader;
}

export interface ToolResult {
  /** Words for the model. */
  text: string;
  /** The result as data, in the shape that `TOOL_DETAILS` gives. It is whole even where `text` is cut. */
  details?: unknown;
  /** For a call that ran and went badly, such as a command that exited non-zero. Other failures are thrown. */
  status?: "error";
  /** Set by a tool that left something out itself, and said so in `text`. */
  truncated?: boolean;
  /** The documents whose text this result shows. */
  documents?: string[];
}

/**
 * One tool. It fails by throwing a JuniorError or a DocumentError; the text of any other error is withheld.
 * The toolbox checks arguments, mode and approval before it calls `run`, and cuts the result afterwards.
 */
export interface Tool<Args = unknown> {
  name: ToolName;
  /** What it does and what it cannot do, tersely: it is sent with every request. */
  description: string | ((options: Pick<ToolboxOptions, "programs">) => string);
  args: z.ZodType<Args>;
  /** How to get the rest of a result that the toolbox had to cut, as one sentence. */
  whenCut?: string;
  /** Whether the model is told of this tool. Default: always. */
  offered?(options: Pick<ToolboxOptions, "sandbox">): boolean;
  /** Every call of it writes, so it is not offered in read-only mode. */
  onlyWrites?: true;
  /** Whether read-only mode refuses this call. */
  writes?(args: Args): boolean;
  /** Default: whatever `writes` says. */
  needsApproval?(args: Args): boolean;
  /** Must give the same proposal for the same files: the toolbox asks again just before `run`, and compares. */
  propose?(args: Args, context: ToolContext, call: CallOptions): Promise<Proposal>;
  run(args: Args, context: ToolContext, call: CallOptions & { approved?: Proposal }): Promise<ToolResult>;
}

/** Infers a tool's argument type from its schema. */
export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}
