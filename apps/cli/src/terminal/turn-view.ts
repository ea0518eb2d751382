import {
  describeCall,
  describeQuotation,
  isSoundQuotation,
  type PendingApproval,
  type TurnOptions,
  type TurnResult,
  type TurnUpdate,
} from "@junior-sealed/agent";
import type { Quotation } from "@junior-sealed/protocol";
import { iso } from "../command.ts";
import { approvalLines, askApproval } from "./approval-view.ts";
import { interruptible } from "./interrupt.ts";
import type { Output } from "./output.ts";
import { hasTerminal } from "./prompts.ts";

const EXIT_CODES = { completed: 0, awaiting_approval: 3, awaiting_device: 3, cancelled: 1, failed: 1 } as const;

export const excerptOf = ({ text }: Quotation): string => text.replace(/\s+/g, " ").replace(/^(.{70}).+/u, "$1…");

function showQuotation(output: Output, quotation: Quotation): void {
  const sound = isSoundQuotation(quotation);
  output.line([sound ? "green" : "yellow", sound ? "✓" : "!"], ` “${excerptOf(quotation)}” `, [
    sound ? "dim" : "yellow",
    describeQuotation(quotation),
  ]);
}

/** The check of each quotation. It follows a reply wherever one is printed. */
export function showQuotations(output: Output, quotations: Quotation[]): void {
  output.endLine();
  if (quotations.length) output.line();
  for (const quotation of quotations) showQuotation(output, quotation);
}

function showUpdate(output: Output, update: TurnUpdate): void {
  if (update.kind === "text") output.write(update.text);
  if (update.kind === "reply") showQuotations(output, update.quotations);
  // Off a terminal, standard error is often a log, and these lines name files and search terms.
  if (!process.stderr.isTTY) return;
  if (update.kind === "progress") output.note(["dim", `· ${update.message}`]);
  if (update.kind === "tool-start") output.note(["dim", `· ${describeCall(update)}`]);
  if (update.kind === "tool-end" && update.result.status !== "ok")
    output.note(["dim", `  ${update.result.text.split("\n")[0]}`]);
}

/** Runs a Turn on this terminal: streamed, with approvals asked where someone can answer, and stopped by Ctrl-C. */
export function runOnTerminal(
  output: Output,
  yes: boolean | undefined,
  run: (options: TurnOptions) => Promise<TurnResult>,
): Promise<TurnResult> {
  return interruptible((signal) =>
    run({
      signal,
      yes,
      onUpdate: (update) => showUpdate(output, update),
      onApproval: hasTerminal() ? (approval) => askApproval(output, approval, signal) : undefined,
    }),
  );
}

export const approvalJson = (approval: PendingApproval): object => ({
  ...approval,
  expiresAt: iso(approval.expiresAt),
});

export const turnJson = ({ approval, ...result }: TurnResult): object => ({
  ...result,
  approval: approval && approvalJson(approval),
});

/** Says how a Turn ended and what to do next, and sets the exit code. */
export function showEnding(output: Output, { conversationId, status, error, approval, toolResult }: TurnResult): void {
  output.exitCode = EXIT_CODES[status];
  if (output.json) return;
  if (toolResult) output.line(toolResult.text.trimEnd());
  if (status === "awaiting_approval" && approval) {
    if (!hasTerminal()) for (const line of approvalLines(approval)) output.line(...line);
    output.note(`This waits for your approval: junior-sealed approvals approve ${approval.id}`);
  } else if (status === "awaiting_device") {
    output.note(`This needs the folder on your other device. There, run: junior-sealed resume ${conversationId}`);
    output.note("Or add --folder here, to use this device's own copy.");
  } else if (error) {
    output.note([status === "failed" ? "red" : "dim", error.message], ["dim", ` (${error.code})`]);
  }
}
