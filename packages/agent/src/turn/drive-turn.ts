// The agent loop: `nextStep` decides, and this carries it out.
import { type Circumstances, nextStep, openTurn, type Step } from "@junior-sealed/replay";
import { isTableCall, proposeTable, runTable } from "../review-table/run-table.ts";
import { decide, propose, recordDecision } from "./approvals.ts";
import { askModel } from "./ask-model.ts";
import { review } from "./guardian.ts";
import { announce, closeCall, runApproved, runReads } from "./tool-calls.ts";
import type { TurnRun } from "./turn.ts";

export type Parked = "awaiting_approval" | "awaiting_device";

function circumstancesOf({ deviceId, folder, mode, isRevoked, policy, signal }: TurnRun): Circumstances {
  return {
    deviceId,
    grant: folder ? { id: folder.grantId } : mode ? "elsewhere" : "none",
    // A review table asks for approval only once it has found that it is large.
    needsApproval: (call) =>
      (isTableCall(call) && call.approval !== undefined) ||
      (folder?.toolbox.needsApproval(call.toolName, call.input) ?? false),
    isRevoked,
    guardian: policy.guardian,
    cancelled: signal.aborted,
    now: Date.now(),
  };
}

async function perform(run: TurnRun, step: Step): Promise<Parked | undefined> {
  const folder = (): NonNullable<TurnRun["folder"]> => {
    if (!run.folder) throw new Error("A tool step was chosen with no folder.");
    return run.folder;
  };
  switch (step.kind) {
    case "await-device":
      return "awaiting_device";
    case "decide":
      // The user's name has changed, and with it the author of the tracked changes, so the change is proposed again.
      if ((step.approval.author ?? run.author) !== run.author)
        return perform(run, { kind: "propose", call: step.call });
      return (await decide(run, step.call, step.approval)) ? undefined : "awaiting_approval";
    case "ask-model":
      await askModel(run);
      return;
    case "run-reads": {
      // A table runs alone, after the reads that came before it.
      const next = step.calls.findIndex(isTableCall);
      const [first] = step.calls;
      if (first && next === 0) {
        announce(run, first);
        await runTable(run, folder(), first);
      } else await runReads(run, folder().toolbox, next < 0 ? step.calls : step.calls.slice(0, next));
      return;
    }
    case "propose":
      announce(run, step.call);
      await (isTableCall(step.call) ? proposeTable : propose)(run, folder(), step.call);
      return;
    case "review":
      await review(run, step.call, step.approval);
      return;
    case "expire":
      await recordDecision(run, step.call, step.approval, { decision: "expired", by: "clock" });
      return;
    case "run-approved":
      if (isTableCall(step.call)) await runTable(run, folder(), step.call, step.approval.proposal);
      else await runApproved(run, folder().toolbox, step.call, step.approval);
      return;
    case "close-call":
      await closeCall(run, step.call, step.result);
      return;
    case "complete":
      await run.append("turn_completed", {}, {});
      return;
    case "fail":
      await run.append("turn_failed", { reason: step.reason }, { error: step.error });
      return;
  }
}

/** Runs the open Turn, if there is one, until it ends or parks. A parked Turn that it interrupted is left as it is. */
export async function driveTurn(run: TurnRun): Promise<Parked | undefined> {
  const seq = openTurn(run.state())?.seq;
  for (let turn = openTurn(run.state()); turn && turn.seq === seq; turn = openTurn(run.state())) {
    const parked = await perform(run, nextStep(turn, circumstancesOf(run)));
    if (parked) return parked;
  }
  return undefined;
}

/** Ends whatever is open, and runs nothing that it left pending. */
export async function abandonTurn(run: TurnRun): Promise<void> {
  while (openTurn(run.state())) await driveTurn({ ...run, signal: AbortSignal.abort(), onUpdate: undefined });
}
