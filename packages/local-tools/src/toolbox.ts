import type { ToolDefinition } from "@junior-sealed/protocol";
import { z } from "zod";
import { errorOutput, needsApproval, offeredTools, parseCall, proposeCall, runCall } from "./call-tool.ts";
import { changeTools, planUndo, undoLastChange } from "./changes/index.ts";
import { explained } from "./failure.ts";
import { checkQuotations } from "./quotations/check-quotations.ts";
import { DocumentReader } from "./reading/document-reader.ts";
import { readingMethods } from "./reading/for-the-screen.ts";
import type { Tool, ToolContext } from "./tool.ts";
import type { Toolbox, ToolboxOptions } from "./toolbox-api.ts";
import { grep } from "./tools/grep.ts";
import { findFiles, listDir } from "./tools/listing.ts";
import { readFile } from "./tools/read-file.ts";
import { reviewTable, tableRequest } from "./tools/review-table.ts";
import { searchPassages } from "./tools/search-passages.ts";

const TOOLS: Tool[] = [readFile, listDir, findFiles, grep, searchPassages, reviewTable, ...changeTools];

/** The tools of one Conversation on its granted folder. */
export function createToolbox(options: ToolboxOptions): Toolbox {
  return assembleToolbox(TOOLS, { ...options, reader: new DocumentReader(options.cache) });
}

/** What a toolbox would offer the model, for a device that lacks the folder. */
export function toolDefinitions(options: Pick<ToolboxOptions, "mode" | "sandbox">): ToolDefinition[] {
  return offeredTools(TOOLS, options).map((tool) => define(tool, {}));
}

export function assembleToolbox(tools: Tool[], context: ToolContext): Toolbox {
  return {
    definitions: offeredTools(tools, context).map((tool) => define(tool, context)),
    needsApproval(name, input) {
      try {
        return needsApproval(parseCall(tools, name, input, context));
      } catch {
        // `run` gives the reason, and does nothing.
        return false;
      }
    },
    async propose(name, input, options = {}) {
      try {
        return { proposal: await proposeCall(parseCall(tools, name, input, context), context, options) };
      } catch (error) {
        return { output: errorOutput(error, name) };
      }
    },
    async run(name, input, options = {}) {
      try {
        return await runCall(parseCall(tools, name, input, context), context, options);
      } catch (error) {
        return errorOutput(error, name);
      }
    },
    tableRequest: (input, options = {}) =>
      explained(reviewTable.name, () =>
        tableRequest(parseCall(tools, reviewTable.name, input, context).args, context, options),
      ),
    undo: (choice) => explained("Undo", () => undoLastChange(context, choice)),
    planUndo: (choice) => explained("Undo", () => planUndo(context, choice)),
    checkQuotations: (reply, paths, options = {}) =>
      explained("Checking quotations", () => checkQuotations(reply, paths, context, options)),
    ...readingMethods(context),
    close: () => context.reader.close(),
  };
}

function define({ name, description, args }: Tool, options: Pick<ToolboxOptions, "programs">): ToolDefinition {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(args, {
    io: "input",
    // Every request carries the definitions, and these bounds tell a model nothing.
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
    },
  });
  return { name, description: typeof description === "string" ? description : description(options), inputSchema };
}
