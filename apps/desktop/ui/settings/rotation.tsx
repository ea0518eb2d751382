import type { RotationResult } from "@junior-sealed/agent";
import { type ReactNode, useState } from "react";
import type { RotationUpdate } from "../../host/procedures/devices.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { counted } from "../plain-words.ts";
import { type Listed, useWindow } from "../window/window-context.ts";
import { RecoveryKeySheet } from "./recovery-key.tsx";

type Reply = (answer: boolean) => void;
type Watching = { signal: AbortSignal; onUpdate(update: RotationUpdate, reply: Reply): void };

export interface Rotation {
  /** Whether it is running, or has run to its end. */
  begun: boolean;
  start(work: (watching: Watching) => Promise<RotationResult>): void;
  view: ReactNode;
}

/** Finishing again does not help while a damaged Conversation remains, so those are named. */
function describeUnfinished({ damaged }: RotationResult, conversations: Listed[]): string {
  const state = "New keys are in use, but some history is still under the old ones.";
  if (damaged.length === 0) return `${state} Finish this from Devices.`;
  const titles = damaged.map((id) => `“${conversations.find((row) => row.id === id)?.title ?? id}”`).join(", ");
  return `${state} These Conversations are altered, have lost their keys or need a newer version: ${titles}. Update the app or delete them, and then finish this from Devices.`;
}

/** Resealing history under new keys: its progress, its questions and its end. */
export function useRotation(finished: string, onClose: () => void): Rotation {
  const [step, setStep] = useState<RotationUpdate & { reply: Reply }>();
  const [result, setResult] = useState<RotationResult>();
  const action = useAction();
  const { conversations } = useWindow();
  const onUpdate: Watching["onUpdate"] = (update, reply) =>
    setStep({
      ...update,
      reply(answer) {
        setStep(undefined);
        reply(answer);
      },
    });

  function view(): ReactNode {
    if (result) {
      return (
        <>
          <Notice tone={result.complete ? "good" : "warning"}>
            {result.complete ? finished : describeUnfinished(result, conversations)}
          </Notice>
          <div className="buttons end">
            <Button look="primary" autoFocus onClick={onClose}>
              Done
            </Button>
          </div>
        </>
      );
    }
    if (!action.busy) return <ProblemNotice problem={action.problem} />;
    if (step && "recoveryKey" in step) return <RecoveryKeySheet {...step} />;
    if (step && "unreadable" in step) {
      const choices = (
        <>
          <Button onClick={() => step.reply(false)}>Keep for now</Button>
          <Button look="danger" onClick={() => step.reply(true)}>
            Clear for good
          </Button>
        </>
      );
      return (
        <Notice tone="warning" actions={choices}>
          {counted(step.unreadable, "item")} in your history cannot be opened, and the old keys stay until that is
          cleared.
        </Notice>
      );
    }
    return (
      <label className="stack">
        <span>
          {step
            ? `Resealing your history with new keys: ${step.done} of ${counted(step.total, "item")}. You can close this and keep working.`
            : "Waiting for the server. This is not done yet."}
        </span>
        <progress value={step?.done} max={step?.total} />
      </label>
    );
  }

  return {
    begun: action.busy || result !== undefined,
    start: (work) => action.run((signal) => work({ signal, onUpdate }).then(setResult)),
    view: view(),
  };
}
