import type { ReactNode } from "react";
import type { Activity } from "../../host/run.ts";
import type { ShownItem } from "../../host/shown-items.ts";
import type { ShownOverview } from "../../host/watch-conversation.ts";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { plainWords } from "../plain-words.ts";
import { useWindow } from "../window/window-context.ts";
import { ApprovalCard } from "./approval-card.tsx";
import { Markdown } from "./markdown.tsx";

interface TurnStateProps {
  overview: ShownOverview;
  activity: Activity;
  last?: ShownItem;
  /** A table shows its own progress, and carries on from where it stopped. */
  forTable: boolean;
}

const LAPSES = {
  expired: "This approval expired before it was answered, so nothing was changed.",
  grant: "The folder or its mode has changed since you were asked, so nothing was changed.",
  author: "Your name has changed since you were asked, so nothing was changed.",
};

function Running({ text, progress, unsent }: Activity): ReactNode {
  return (
    <>
      {unsent && (
        <div className="item user sending">
          <p className="bubble">{unsent}</p>
        </div>
      )}
      {text && (
        <div className="item assistant">
          <Markdown text={text} />
        </div>
      )}
      <Busy>{unsent ? `Sending… ${progress}` : progress || (text ? "Writing…" : "Working…")}</Busy>
    </>
  );
}

/** How the newest Turn stands, and the way forward from there. */
export function TurnState({ overview, activity, last, forTable }: TurnStateProps): ReactNode {
  const { showSettings } = useWindow();
  const action = useAction();
  const { id, turn, approval, lapsed } = overview;
  if (activity.running) return forTable ? null : <Running {...activity} />;
  const resume = (label: string): ReactNode =>
    !forTable && <Button onClick={() => action.run(() => call("resume", { id }))}>{label}</Button>;
  const failure =
    last?.kind === "notice" && last.code ? { code: last.code, message: last.text, remedy: last.remedy } : undefined;

  function currentState(): ReactNode {
    if (lapsed) {
      return (
        <Notice icon="clock" actions={resume(lapsed === "expired" ? "Carry on without it" : "Ask me again")}>
          {LAPSES[lapsed]}
        </Notice>
      );
    }
    if (turn === "awaiting_approval" && approval)
      return <ApprovalCard key={approval.id} approval={approval} always={overview.always} />;
    if (turn === "awaiting_device") {
      return (
        <Notice icon="device">
          This is waiting for the device that has the folder. Carry on there, or choose this computer's own copy of the
          folder above.
        </Notice>
      );
    }
    if (turn === "unfinished") {
      return (
        <Notice icon="clock" actions={resume("Carry on here")}>
          This answer is not finished. It is running on another device, or it was interrupted.
        </Notice>
      );
    }
    if (!failure) return null;
    const actions = (
      <>
        {failure.code.startsWith("model_") && <Button onClick={() => showSettings("Model")}>Model settings</Button>}
        {(turn === "failed" || failure.code === "cancelled") && resume("Try again")}
      </>
    );
    return (
      <Notice
        tone={failure.code === "cancelled" ? "info" : "danger"}
        icon={failure.code === "cancelled" ? "stop" : "alert"}
        actions={actions}
      >
        {plainWords(failure)}
      </Notice>
    );
  }

  return (
    <>
      {currentState()}
      {(activity.problem || activity.returned) && (
        <Notice
          tone={activity.problem ? "danger" : "warning"}
          actions={<Button onClick={() => action.run(() => call("stop", { id }))}>Dismiss</Button>}
        >
          {activity.problem && plainWords(activity.problem)}{" "}
          {activity.returned && "Your message was not sent. It is back in the box below."}
        </Notice>
      )}
      <ProblemNotice problem={action.problem} />
    </>
  );
}
