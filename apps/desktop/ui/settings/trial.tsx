import type { TrialStep } from "@junior-sealed/agent";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { Button } from "../parts/button.tsx";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { plainWords } from "../plain-words.ts";

/** Runs one real question on the sample contracts, and shows each step as it ends. */
export function Trial(): ReactNode {
  const [steps, setSteps] = useState<TrialStep[]>([]);
  const [passed, setPassed] = useState(false);
  const checking = useAction();
  const section = useRef<HTMLElement>(null);
  // The steps appear at the foot of a dialog that scrolls.
  useEffect(() => {
    if (steps.length > 0 || passed) section.current?.scrollIntoView({ block: "end" });
  }, [steps, passed]);

  async function check(signal: AbortSignal): Promise<void> {
    setSteps([]);
    setPassed(false);
    const { ok } = await call(
      "runTrial",
      {},
      { signal, onUpdate: (step) => setSteps((earlier) => [...earlier, step]) },
    );
    setPassed(ok);
  }

  return (
    <section ref={section} className="stack" aria-label="Full check">
      <p>A full check asks the saved model one question about a fictional contract. It sends none of your documents.</p>
      {steps.length > 0 && (
        <ol>
          {steps.map(({ name, title, ok }) => (
            <li key={name}>
              {title}: {ok ? "passed" : <strong>failed</strong>}
            </li>
          ))}
        </ol>
      )}
      {steps.map(
        ({ name, problem }) =>
          problem && (
            <Notice key={name} tone="danger">
              {plainWords(problem)}
            </Notice>
          ),
      )}
      {passed && <Notice tone="good">Every step passed.</Notice>}
      <ProblemNotice problem={checking.problem} />
      <div className="buttons end">
        <Button busy={checking.busy} onClick={() => checking.run(check)}>
          Run a full check
        </Button>
      </div>
    </section>
  );
}
