import { commandRule, ruleAllows, type Toolbox } from "@junior-sealed/local-tools";
import { hasCode, type Proposal, type Stub } from "@junior-sealed/protocol";
import type { Approval, Call, Content, Rule } from "@junior-sealed/replay";
import { callOptions, closeCall, toolOf } from "./tool-calls.ts";
import type { TurnRun } from "./turn.ts";
import { type PendingApproval, SHUTDOWN } from "./turn.ts";

/** An approval's id starts with its Conversation's, so that it can be answered without a search. */
export const conversationOfApproval = (approvalId: string): string => approvalId.split("-")[0] ?? "";

export function describeApproval(conversationId: string, call: Call, approval: Approval): PendingApproval {
  const { eventHash, proposal, rule, expiresAt, deviceId, review } = approval;
  const id = `${conversationId}-${eventHash.slice(0, 12)}`;
  const caution = review?.verdict === "ask" ? { caution: review.reason } : {};
  return { id, conversationId, tool: call.toolName, proposal, rule, expiresAt, deviceId, ...caution };
}

function ruleFor(tool: string, proposal: Proposal): Rule | null {
  // Only the approval shows which comments will leave and what was not redacted, so each copy is asked about.
  if (tool === "prepareToSend" || tool === "redactFile") return null;
  if (proposal.kind === "write") return { tool };
  const prefix = commandRule(proposal.command);
  return prefix === undefined || !isUndoable(proposal) ? null : { tool, prefix };
}

const isUndoable = (proposal: Proposal): boolean =>
  proposal.kind === "write" || !proposal.mayWrite || proposal.undoable;

function isCoveredByRule(run: TurnRun, call: Call, { proposal, grantId }: Approval): boolean {
  // A rule covers only work that was begun on this device, and never a request that came from another.
  const authors = [...(run.state().turn?.authors ?? [])];
  if (authors.some((id) => id !== run.deviceId) || !isUndoable(proposal)) return false;
  return run.state().rules.some(({ tool, prefix, ...rule }) => {
    if (rule.deviceId !== run.deviceId || rule.grantId !== grantId || tool !== call.toolName) return false;
    return proposal.kind === "write" || (prefix !== undefined && ruleAllows(prefix, proposal.command));
  });
}

/** Seals exactly what the call would do. A call that cannot work goes back to the model, and nobody is asked. */
export async function propose(
  run: TurnRun,
  { grantId, toolbox }: { grantId: string; toolbox: Toolbox },
  call: Call,
): Promise<void> {
  const planned = await toolbox.propose(call.toolName, call.input, callOptions(run));
  if (run.signal.aborted) return;
  if ("output" in planned) return closeCall(run, call, planned.output);
  await requestApproval(run, call, grantId, planned.proposal, ruleFor(call.toolName, planned.proposal));
}

/** With no `rule`, the call can only be approved once. */
export async function requestApproval(
  run: TurnRun,
  call: Call,
  grantId: string,
  proposal: Proposal,
  rule: Rule | null,
): Promise<void> {
  const expiresAt = Date.now() + run.policy.approvalSeconds * 1000;
  const author = proposal.kind === "write" && proposal.summary.includes(run.author) ? run.author : undefined;
  const request = { call: call.ref, grantId, proposal, rule, expiresAt, author };
  await run.append("approval_requested", toolOf(call), request).catch((error) => {
    if (!hasCode(error, "event_too_large")) throw error;
    const text = "This change is too large to show for approval, so nothing was changed. Make it in smaller parts.";
    return closeCall(run, call, { status: "error", text, truncated: false });
  });
}

export function recordDecision(
  run: TurnRun,
  call: Call,
  { eventHash, rule }: Approval,
  { decision, by }: Stub<"approval_decided"> & Pick<Content<"approval_decided">, "by">,
): Promise<void> {
  const stub = { decision: decision === "always" && !rule ? "once" : decision };
  return run.append("approval_decided", stub, { call: call.ref, request: eventHash, by });
}

/** Gets an answer from a rule, from `yes` or from the user. False when there is none yet, and the Turn must park. */
export async function decide(run: TurnRun, call: Call, approval: Approval): Promise<boolean> {
  const unattended = approval.review?.verdict !== "ask";
  if (unattended && isCoveredByRule(run, call, approval)) {
    await recordDecision(run, call, approval, { decision: "once", by: "rule" });
  } else if (unattended && run.yes && run.policy.allowYes) {
    await recordDecision(run, call, approval, { decision: "once", by: "yes" });
  } else {
    const decision = await untilAborted(
      run.onApproval?.(describeApproval(run.conversationId, call, approval)),
      run.signal,
    );
    if (!decision) return run.signal.aborted && run.signal.reason !== SHUTDOWN;
    await recordDecision(run, call, approval, { decision, by: "user" });
  }
  return true;
}

function untilAborted<T>(answer: Promise<T> | undefined, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const stop = (): void => resolve(undefined);
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    Promise.resolve(answer)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", stop));
  });
}
