import { describeCall } from "@junior-sealed/agent";
import { JuniorError, TOOL_NAMES } from "@junior-sealed/protocol";
import type { Command } from "commander";
import { command, invalid } from "../command.ts";
import type { Output } from "../terminal/output.ts";
import { approvalJson, runOnTerminal, showEnding } from "../terminal/turn-view.ts";
import { withAgent } from "../this-device.ts";
import { conversationFor, type TurnFlags, withTurnFlags } from "../turn-flags.ts";

function parseArguments(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw invalid(`--args is not valid JSON. It should look like '{"path": "NDA.docx"}'.`);
  }
}

export function addToolCommand(program: Command, output: Output): void {
  const description = `Run one tool with no model, sealed like any other call: ${TOOL_NAMES.join(", ")}`;
  withTurnFlags(
    command(program, "tool <name>", description, `tool grep --args '{"pattern": "indemn"}' --folder ./contracts`),
  )
    .option("--args <json>", "the tool's arguments", "{}")
    .option("--conversation <id>", "run it in this Conversation, with its folder and mode")
    .action(async (toolName: string, { args, ...flags }: TurnFlags & { args: string }) => {
      const input = parseArguments(args);
      if (flags.folder === undefined && flags.conversation === undefined) {
        throw new JuniorError(
          "no_folder",
          "A tool needs a folder. Give --folder, or --conversation to use that one's.",
        );
      }
      await withAgent(output, async (agent) => {
        const conversation = await conversationFor(output, agent, flags, describeCall({ toolName, input }));
        let details: unknown;
        const turn = await runOnTerminal(output, flags.yes, ({ onUpdate, ...options }) =>
          conversation.callTool(toolName, input, {
            ...options,
            onUpdate: (update) => {
              if (update.kind === "progress") onUpdate?.(update);
              if (update.kind === "tool-end") details = update.result.details;
            },
          }),
        );
        const { conversationId, approval, toolResult } = turn;
        const {
          text = turn.error?.message ?? "",
          truncated = false,
          code = turn.error?.code ?? toolResult?.status,
        } = toolResult ?? {};
        const answered = toolResult?.status === "ok" || toolResult?.status === "denied" ? toolResult.status : "error";
        const status = turn.status === "awaiting_approval" ? turn.status : answered;
        output.result({
          conversationId,
          status,
          text,
          truncated,
          details,
          approval: approval && approvalJson(approval),
          ...(status === "error" && { error: { code, message: text } }),
        });
        showEnding(output, turn);
        if (status === "error" || status === "denied") output.exitCode = 1;
      });
    });
}
