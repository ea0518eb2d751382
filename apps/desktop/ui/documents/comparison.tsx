import type { ReactNode } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { useConversation } from "../conversation/conversation-context.ts";
import { Button } from "../parts/button.tsx";
import { SCROLLABLE } from "../parts/keyboard.ts";
import { Busy, ProblemNotice } from "../parts/notice.tsx";
import { Redline } from "../parts/redline.tsx";
import { redlineName } from "../tasks/copy-names.ts";

interface ComparisonProps {
  original: string;
  revised: string;
  mayWrite: boolean;
  revision: string;
}

export function Comparison({ original, revised, mayWrite, revision }: ComparisonProps): ReactNode {
  const { id, showBeside } = useConversation();
  const { data, problem, update, reload } = useQuery("compare", { id, original, revised }, revision);
  const action = useAction();
  const output = redlineName(revised);
  const text = `Compare ${original} with ${revised}. Explain what each change means for us, the most important first, and point out any that was not tracked.`;
  // The answer, or the approval, appears in the chat, which a narrow window hides behind this panel.
  const toChat = (work: () => Promise<void>) => (): void =>
    action.run(() => work().then(() => !document.querySelector(".chat")?.checkVisibility() && showBeside(undefined)));
  return (
    <>
      <div className="panel-tools">
        <Button onClick={toChat(() => call("send", { id, text }))}>Explain the changes</Button>
        <Button disabled={!mayWrite} onClick={toChat(() => call("saveRedline", { id, original, revised, output }))}>
          Save as a redline
        </Button>
        {!mayWrite && <small>Saving needs editing to be on.</small>}
      </div>
      <ProblemNotice problem={action.problem} />
      <section className="reading" aria-label="Differences" {...SCROLLABLE}>
        <ProblemNotice problem={problem} retry={reload} />
        {!data && !problem && <Busy>{update?.progress ?? "Comparing…"}</Busy>}
        {data && !problem && (
          <div className="page stack">
            <p className="summary">{data.notes.join(" ")}</p>
            {data.differences.map(({ heading, untracked, warning, pieces }, index) => (
              <div key={index} className="change">
                <p className="place sentence">
                  {heading}{" "}
                  {untracked && (
                    <span className="badge error">
                      {pieces.some((piece) => piece.untracked) ? "Not tracked: the outlined words" : "Not tracked"}
                    </span>
                  )}
                </p>
                <Redline pieces={pieces} />
                {warning && <small>{warning}</small>}
              </div>
            ))}
          </div>
        )}
      </section>
    </>
  );
}
