import { problemOf } from "@junior-sealed/agent";
import { JuniorError } from "@junior-sealed/protocol";
import { onLongWait } from "@junior-sealed/system/locks";
import { useNetwork } from "@junior-sealed/system/network";
import { Command, CommanderError } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { addAccountCommands } from "./commands/account.ts";
import { addApprovalCommands } from "./commands/approvals.ts";
import { addAuditCommands } from "./commands/audit.ts";
import { addChatCommands } from "./commands/chat.ts";
import { addConversationCommands } from "./commands/conversations.ts";
import { addDemoCommand } from "./commands/demo.ts";
import { addDeviceCommands } from "./commands/devices.ts";
import { addExtractCommand } from "./commands/extract.ts";
import { addFrontEndCommands } from "./commands/front-ends.ts";
import { addReceiptsCommand } from "./commands/receipts.ts";
import { addServerCommands } from "./commands/server.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addToolCommand } from "./commands/tool.ts";
import { Output } from "./terminal/output.ts";

export function buildProgram(output: Output): Command {
  const program = new Command("junior-sealed")
    .description("An AI agent for legal work on a folder of contracts. Document text is never stored.")
    .version(manifest.version)
    .option("--json", "print one JSON value on one line")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  for (const add of [
    addFrontEndCommands,
    addDemoCommand,
    addAccountCommands,
    addChatCommands,
    addToolCommand,
    addExtractCommand,
    addConversationCommands,
    addReceiptsCommand,
    addApprovalCommands,
    addDeviceCommands,
    addStatusCommand,
    addServerCommands,
    addAuditCommands,
  ]) {
    add(program, output);
  }
  return program;
}

function usageError({ code, message }: CommanderError): JuniorError {
  const cause = code === "commander.help" ? "A command is missing" : message.replace(/^error: /, "").replace(/\.$/, "");
  return new JuniorError(
    "invalid_arguments",
    `${cause.charAt(0).toUpperCase()}${cause.slice(1)}. Add --help to see the usage.`,
  );
}

export async function main(args: string[]): Promise<never> {
  const output = new Output(args.includes("--json"));
  useNetwork(process.env);
  onLongWait((notice) => output.note(["dim", notice]));
  const exit = async (): Promise<never> => {
    await output.drained();
    process.exit(output.exitCode);
  };
  const fail = (error: unknown): void =>
    output.failure(problemOf(error instanceof CommanderError ? usageError(error) : error));
  // Node would print the error itself, and a library's error can quote a document.
  process.on("uncaughtException", (error) => {
    fail(error);
    void exit();
  });
  try {
    await buildProgram(output).parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError && error.exitCode === 0)) fail(error);
  }
  return exit();
}
