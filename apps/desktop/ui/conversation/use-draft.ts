// What is typed in the message box, or in reply to a comment, goes to the vault as it is typed. The page keeps none of it.
import type { Problem } from "@junior-sealed/agent";
import { useEffect, useMemo, useRef, useState } from "react";
import { call, type Input, type Name, problemFrom } from "../calls/call.ts";

/** The newest text of each box that is not sealed yet. One save runs at a time, so the last one wins. */
const unsaved = new Map<string, Input<"saveDraft">>();
const unsavedReplies = new Map<string, Input<"saveReplyDraft">>();
let saving: Promise<unknown> = Promise.resolve();

function saveNewest<N extends Name>(name: N, waiting: Map<string, Input<N>>, box: string): Promise<unknown> {
  const saved = saving.then(() => {
    const newest = waiting.get(box);
    waiting.delete(box);
    return newest && call(name, newest);
  });
  saving = saved.catch(() => {});
  return saved;
}

function save(draft: Input<"saveDraft">): Promise<unknown> {
  const { id } = draft;
  unsaved.set(id, { ...draft, tookBack: draft.tookBack || unsaved.get(id)?.tookBack });
  return saveNewest("saveDraft", unsaved, id);
}

/** Resolves when all that was typed so far has reached the vault, or has failed to. */
export const draftsSaved = (): Promise<unknown> => saving;

export interface Draft {
  text: string;
  change(next: (typed: string) => string): void;
  /** Why it is not safe from a lock or a restart. */
  problem?: Problem;
}

const joined = (first: string, second: string): string =>
  second.includes(first) ? second : [first, second].filter(Boolean).join("\n");

/** `returned` is a message that could not be sent. It goes back into the box. */
export function useDraft(id: string, returned: string | undefined): Draft {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<Problem>();
  const [loaded, setLoaded] = useState(false);
  const current = useRef({ text: "", loaded: false });

  function change(next: (typed: string) => string, tookBack = false): void {
    current.current.text = next(current.current.text);
    setText(current.current.text);
    // Saving before the old draft has been read would replace it.
    if (!current.current.loaded) return;
    setProblem(undefined);
    save({ id, text: current.current.text, tookBack }).catch((error) => setProblem(problemFrom(error)));
  }

  useEffect(() => {
    function adopt(saved: string): void {
      const typed = current.current.text;
      current.current = { text: typed || saved, loaded: true };
      if (typed) change(() => joined(saved, typed));
      else setText(saved);
      setLoaded(true);
    }
    draftsSaved()
      .then(() => call("draft", { id }))
      .then(adopt, (error) => setProblem(problemFrom(error)));
  }, [id]);
  useEffect(() => {
    if (loaded && returned) change((typed) => joined(returned, typed), true);
  }, [loaded, returned]);
  return { text, change, problem };
}

/** Replies that are typed and not yet saved in their file, by comment. */
export interface ReplyDrafts {
  get(comment: string): string | undefined;
  set(comment: string, text: string | undefined): void;
}

/** `drafts` is undefined until the earlier ones have been read. `problem` says why they are not safe from a lock. */
export function useReplyDrafts(id: string, path: string): { drafts?: ReplyDrafts; problem?: Problem } {
  const [typed, setTyped] = useState<Map<string, string | undefined>>();
  const [problem, setProblem] = useState<Problem>();
  useEffect(() => {
    draftsSaved()
      .then(() => call("replyDrafts", { id, path }))
      .then(
        (saved) => setTyped(new Map(saved.map(({ comment, text }) => [comment, text]))),
        (error) => setProblem(problemFrom(error)),
      );
  }, [id, path]);
  const drafts = useMemo(
    (): ReplyDrafts | undefined =>
      typed && {
        get: (comment) => typed.get(comment),
        set(comment, text) {
          const box = JSON.stringify([id, path, comment]);
          typed.set(comment, text);
          unsavedReplies.set(box, { id, path, comment, text: text ?? "" });
          setProblem(undefined);
          saveNewest("saveReplyDraft", unsavedReplies, box).catch((error) => setProblem(problemFrom(error)));
        },
      },
    [id, path, typed],
  );
  return { drafts, problem };
}
