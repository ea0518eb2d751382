import type { RotationOptions, RotationResult } from "@junior-sealed/agent";
import { JuniorError } from "@junior-sealed/protocol";
import { interruptible } from "./interrupt.ts";
import { count, type Output } from "./output.ts";
import { confirm, hasTerminal } from "./prompts.ts";

export const CLEAR_FLAG = ["--clear-unreadable", "consent to clearing any event that will not open"] as const;

/** Runs a rotation with progress in tenths, and with the owner's consent asked before anything is cleared. */
export function rotating<T>(
  output: Output,
  clearUnreadable: boolean | undefined,
  work: (options: RotationOptions) => Promise<T>,
): Promise<T> {
  let shown = -1;
  const onProgress: RotationOptions["onProgress"] = ({ done, total }) => {
    const tenth = Math.floor((done / total) * 10);
    if (tenth !== shown) output.note(["dim", `Resealing: ${done} of ${count(total, "event")}`]);
    shown = tenth;
  };
  const consentToClear: RotationOptions["consentToClear"] = async (events) => {
    for (const { conversationId, seq } of events)
      output.note(["yellow", `Event ${seq} of Conversation ${conversationId} does not open.`]);
    return (
      clearUnreadable ||
      (hasTerminal() &&
        confirm(`Clear ${count(events.length, "event")} for good, so that the old keys can be destroyed?`))
    );
  };
  return interruptible((signal) => work({ onProgress, consentToClear, signal }));
}

/** An unfinished rotation is a failure: the old keys still open something. */
export function reportRotation(output: Output, { generation, complete, unreadable, damaged }: RotationResult): void {
  if (damaged.length) {
    throw new JuniorError(
      "history_tampered",
      `Rotation is not finished, and old keys remain, because these Conversations are altered, have lost their keys or need a newer version: ${damaged.join(", ")}. Upgrade or delete them, then run \`junior-sealed devices finish\`.`,
    );
  }
  if (!complete) {
    throw new JuniorError(
      "history_tampered",
      `Rotation is not finished: ${count(unreadable.length, "event")} would not open, so old keys remain. To clear them, run \`junior-sealed devices finish --clear-unreadable\`.`,
    );
  }
  output.line(`Done. All history is sealed under generation ${generation}, and the older keys are destroyed.`);
}
