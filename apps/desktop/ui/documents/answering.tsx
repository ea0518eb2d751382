// Accepting, rejecting and replying from the reader, and what the user is told of the outcome.
import { createContext, type ReactNode, useMemo, useState } from "react";
import type { Answered } from "../../host/procedures/markup.ts";
import { call, type Input } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useConversation } from "../conversation/conversation-context.ts";
import { type ReplyDrafts, useReplyDrafts } from "../conversation/use-draft.ts";
import { Notice, ProblemNotice } from "../parts/notice.tsx";
import { isLibraryPath } from "../plain-words.ts";

export interface Answering {
  /** An answer is being saved, or the file is being read again after one. */
  isBusy: boolean;
  answer(answers: Input<"answerChanges">["answers"], onSaved?: () => void): void;
  drafts: ReplyDrafts;
}

/** Undefined where the file cannot be changed. */
export const AnsweringContext = createContext<Answering | undefined>(undefined);

const OUTCOMES: Record<Answered["status"], string> = {
  saved: "Saved. Undo, above the Conversation, takes it back.",
  awaiting_approval: "This was not saved straight away. Approve or deny it in the Conversation.",
  unknown: "This is not known to be saved. The Conversation says why.",
};

/** Answers the markup of the file as it was at `stamp`, and says what came of it. */
export function useAnswering(
  path: string,
  stamp: string | undefined,
  isReading: boolean,
  readAgain: () => void,
): { answering?: Answering; outcome: ReactNode } {
  const { id } = useConversation();
  const { busy, problem, run } = useAction();
  const [ended, setEnded] = useState<Answered>();
  const [progress, setProgress] = useState("");
  const { drafts, problem: draftProblem } = useReplyDrafts(id, path);
  const answering = useMemo(
    (): Answering | undefined =>
      drafts && {
        isBusy: busy || isReading,
        drafts,
        answer: (answers, onSaved) =>
          run(async () => {
            setEnded(undefined);
            setProgress("");
            const result = await call(
              "answerChanges",
              { id, path, stamp: stamp ?? "", answers },
              { onUpdate: (update) => setProgress(update.progress) },
            ).finally(readAgain);
            setEnded(result);
            if (result.status !== "saved") return;
            if (onSaved) return onSaved();
            // The button is about to go, and the keyboard carries on from its paragraph.
            const from = document.activeElement?.closest<HTMLElement>(".block, .drawer");
            from?.setAttribute("tabindex", "-1");
            from?.focus({ preventScroll: true });
          }),
      },
    [id, path, stamp, busy, isReading, drafts, run, readAgain],
  );
  const isFine = ended?.status === "saved" && ended.warnings.length === 0;
  const outcome = (
    <>
      <ProblemNotice problem={problem ?? draftProblem} />
      {busy && <Notice icon="clock">Saving… {progress}</Notice>}
      {!busy && ended && (
        <Notice tone={isFine ? "good" : "warning"}>{[OUTCOMES[ended.status], ...ended.warnings].join(" ")}</Notice>
      )}
    </>
  );
  return { answering, outcome };
}

export function whyNotAnswer(path: string, isInner: boolean | undefined, mayWrite: boolean): string | undefined {
  const copy = "Save a copy in the folder to answer its changes and comments.";
  if (isLibraryPath(path)) return `Files in your library are never changed. ${copy}`;
  if (isInner) return `This file is inside another. ${copy}`;
  return mayWrite ? undefined : "To answer changes and comments, choose Edit with approval above the Conversation.";
}
