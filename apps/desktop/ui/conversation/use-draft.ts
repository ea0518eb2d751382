// What is typed in the message box goes to the vault as it is typed. The page keeps none of it.
import type { Problem } from "@junior-sealed/agent";
import { useEffect, useRef, useState } from "react";
import { call, type Input, problemFrom } from "../calls/call.ts";

/** The newest text of each box that is not sealed yet. One save runs at a time, so the last one wins. */
const unsaved = new Map<string, Input<"saveDraft">>();
let saving: Promise<unknown> = Promise.resolve();

function save(draft: Input<"saveDraft">): Promise<unknown> {
  const { id } = draft;
  unsaved.set(id, { ...draft, tookBack: draft.tookBack || unsaved.get(id)?.tookBack });
  const saved = saving.then(() => {
    const newest = unsaved.get(id);
    unsaved.delete(id);
    return newest && call("saveDraft", newest);
  });
  saving = saved.catch(() => {});
  return saved;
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
