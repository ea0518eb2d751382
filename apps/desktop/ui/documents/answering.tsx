// Accepting, rejecting and replying from the reader, and what the user is told of the outcome.
import { createContext, type ReactNode, useMemo, useState } from "react";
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

/** Answers the markup of the file as it was at `stamp`, and says what came of it. */
export function useAnswering(
  path: string,
  stamp: string | undefined,
  isReading: boolean,
  readAgain: () => void,
): { answering?: Answering; outcome: ReactNode } {
  const { id } = useConversation();
  const { busy, problem, run } = useAction();
  const [ended, setEnded] = useState<{ isSaved: boolean; warnings: string[] }>();
  const { drafts, problem: draftProblem } = useReplyDrafts(id, path);
  const answering = useMemo(
    (): Answering | undefined =>
      drafts && {
        isBusy: busy || isReading,
        drafts,
        answer: (answers, onSaved) =>
          run(async () => {
            setEnded(undefined);
            const result = await call("answerChanges", { id, path, stamp: stamp ?? "", answers }).finally(readAgain);
            setEnded(result);
            if (!result.isSaved) return;
            if (onSaved) return onSaved();
            // The button is about to go, and the keyboard carries on from its paragraph.
            const from = document.activeElement?.closest<HTMLElement>(".block, .drawer");
            from?.setAttribute("tabindex", "-1");
            from?.focus({ preventScroll: true });
          }),
      },
    [id, path, stamp, busy, isReading, drafts, run, readAgain],
  );
  const isFine = ended?.isSaved && ended.warnings.length === 0;
  const words = ended?.isSaved
    ? ["Saved. Undo, above the Conversation, takes it back.", ...ended.warnings].join(" ")
    : "This is not known to be saved. The Conversation says why.";
  const outcome = (
    <>
      <ProblemNotice problem={problem ?? draftProblem} />
      {busy && <Notice icon="clock">Saving…</Notice>}
      {!busy && ended && <Notice tone={isFine ? "good" : "warning"}>{words}</Notice>}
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
