import { LIMITS, type Stub } from "@junior-sealed/protocol";
import type { CallResult, Content } from "./content.ts";
import { type Approval, type Call, type Turn, textOf } from "./state.ts";

/** What the device that runs the Turn knows beyond its events. */
export interface Circumstances {
  deviceId: string;
  /** This device's Folder Grant; `elsewhere` when only another device has one; `none` when there is no folder. */
  grant: { id: string } | "elsewhere" | "none";
  needsApproval(call: Call): boolean;
  isRevoked(deviceId: string): boolean;
  guardian: boolean;
  /** The user has stopped the Turn, or moved on to another. */
  cancelled: boolean;
  now: number;
}

export type Step =
  | { kind: "ask-model" }
  | { kind: "run-reads"; calls: Call[] }
  | { kind: "propose"; call: Call }
  | { kind: "review" | "decide" | "expire" | "run-approved"; call: Call; approval: Approval }
  | { kind: "close-call"; call: Call; result: CallResult }
  | { kind: "await-device" }
  | { kind: "complete" }
  | { kind: "fail"; reason: Stub<"turn_failed">["reason"]; error: Content<"turn_failed">["error"] };

const close = (call: Call, status: CallResult["status"], text: string): Step => ({
  kind: "close-call",
  call,
  result: { status, text, truncated: false },
});

const fail = (reason: Stub<"turn_failed">["reason"], code: string, message: string): Step => ({
  kind: "fail",
  reason,
  error: { code, message },
});

function reasonToStop(turn: Turn, { isRevoked, cancelled }: Circumstances): Step | undefined {
  if ([...turn.authors].some(isRevoked)) {
    return fail(
      "cancelled",
      "device_revoked",
      "This was left unfinished by a device that has been revoked, so it was not carried on.",
    );
  }
  if (turn.damaged) {
    return fail(
      "other",
      "history_rolled_back",
      "Part of this Turn was lost, so it was not carried on. Check the folder, and ask again.",
    );
  }
  return cancelled ? fail("cancelled", "cancelled", "Stopped.") : undefined;
}

function approvalStep(call: Call, grantId: string, { deviceId, guardian, now }: Circumstances): Step {
  const { approval } = call;
  // A refusal stands under any grant, on any device.
  if (approval?.decision === "denied") {
    return close(call, "denied", "The user denied this. Nothing was changed. Do not try it another way.");
  }
  if (approval?.review?.verdict === "deny") {
    return close(call, "denied", `The safety review refused this, and nothing was changed: ${approval.review.reason}`);
  }
  // A new folder or mode is a new grant, and what was shown or approved under the old one no longer counts.
  if (approval?.deviceId !== deviceId || approval.grantId !== grantId) return { kind: "propose", call };
  if (approval.decision === "expired" || now >= approval.expiresAt) {
    if (!approval.decision) return { kind: "expire", call, approval };
    return close(call, "denied", "The approval expired. Nothing was changed.");
  }
  if (approval.decision) return { kind: "run-approved", call, approval };
  return { kind: guardian && !approval.review ? "review" : "decide", call, approval };
}

function modelStep({ direct, reply, steps }: Turn): Step {
  if (direct) return { kind: "complete" };
  switch (reply?.finish) {
    case "stop":
      if (textOf(reply.parts).trim()) return { kind: "complete" };
      return fail("model", "model_interrupted", "The model gave an empty answer. Try again.");
    case "cancelled":
      return fail("cancelled", "cancelled", "Stopped.");
    case "failed": {
      const { exactCode, ...error } = reply.error ?? { code: "model_unavailable", message: "The model failed." };
      return { kind: "fail", reason: "model", error: { ...error, code: exactCode ?? error.code } };
    }
    case "length":
      return fail(
        "model",
        "model_interrupted",
        "The reply reached the model's length limit. Ask for the rest, or for less.",
      );
    case "refused":
      return fail("model", "model_rejected", "The model declined to answer. Try putting it another way.");
    default:
      if (steps < LIMITS.turnSteps) return { kind: "ask-model" };
      return fail(
        "step_limit",
        "step_limit",
        `Stopped after ${LIMITS.turnSteps} steps with no answer. Resume to go on, or narrow the question.`,
      );
  }
}

/** What an open Turn needs next. It depends on the events alone, so any process can resume it. */
export function nextStep(turn: Turn, circumstances: Circumstances): Step {
  const { grant, needsApproval } = circumstances;
  const pending = turn.calls.filter(({ result }) => !result);
  const stop = reasonToStop(turn, circumstances);
  const [call] = pending;
  if (!call) return stop && turn.reply?.finish !== "stop" && !turn.direct ? stop : modelStep(turn);
  // First, since the granting device may hold the result in its outbox.
  if (grant === "elsewhere" && !stop) return { kind: "await-device" };
  // It may have run before the crash, and running it again could apply an edit twice.
  const started = pending.find(({ started }) => started);
  if (started) {
    return close(
      started,
      "outcome_unknown",
      "This was interrupted, and it is not known whether it took effect. It was not run again. Check the folder before going on.",
    );
  }
  if (stop) return stop;
  if (typeof grant === "string")
    return close(call, "error", "This Conversation has no folder, so no tool can run. Ask the user to choose one.");
  if (needsApproval(call)) return approvalStep(call, grant.id, circumstances);
  // Reads run together, but never ahead of a change that the model asked for first.
  const firstChange = pending.findIndex(needsApproval);
  return { kind: "run-reads", calls: firstChange < 0 ? pending : pending.slice(0, firstChange) };
}
