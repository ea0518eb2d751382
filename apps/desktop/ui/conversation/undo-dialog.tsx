import type { UndoPlan } from "@junior-sealed/agent";
import { type ReactNode, useState } from "react";
import { call, problemFrom } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Form, Tick } from "../parts/fields.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { counted, plainWords } from "../plain-words.ts";
import { useConversation } from "./conversation-context.ts";

const EFFECTS: Record<UndoPlan["files"][number]["effect"], [verb: string, note?: string]> = {
  restore: ["Revert"],
  "bring-back": ["Bring back"],
  remove: ["Remove"],
  "copy-beside": [
    "Put the earlier version beside",
    "You may have saved it while the command ran, so it is not replaced.",
  ],
  leave: ["Remove", "It appeared while the command ran, and may be your own. It stays unless you tick it."],
};

/** Says what an undo or a redo will do to each file, and does only what is ticked. */
export function UndoDialog({ redo, onClose }: { redo: boolean; onClose(): void }): ReactNode {
  const { id } = useConversation();
  const { data: plan, problem } = useQuery("planUndo", { id, redo });
  const [ticks, setTicks] = useState(new Map<string, boolean>());
  const action = useAction();
  const folders = plan?.folders ?? [];
  const files = plan?.files.filter(({ changedSince }) => !changedSince) ?? [];
  const changed = plan?.files.filter(({ changedSince }) => changedSince) ?? [];
  const only = files.filter(({ path, effect }) => ticks.get(path) ?? effect !== "leave").map(({ path }) => path);
  const losesOne = files.some(({ path, noCopy }) => noCopy && only.includes(path));
  const revertsNothing = only.length === 0 && folders.length === 0;
  async function revert(): Promise<void> {
    await call("undo", { id, redo, planId: plan?.id, only }).catch((error) => {
      // Passing over a change that reverts nothing is what the user asked for.
      if (!revertsNothing || problemFrom(error).code !== "nothing_to_undo") throw error;
    });
    onClose();
  }
  return (
    <Dialog title={redo ? "Redo what was undone?" : "Undo the last change?"} onClose={onClose}>
      <Form onSubmit={() => action.run(revert)}>
        {!plan && !problem && <Busy>Looking at the last change…</Busy>}
        {problem && <Notice tone="warning">{plainWords(problem)}</Notice>}
        {plan?.unprotected && (
          <Notice tone="warning">The last command ran without a copy of the folder, so it cannot be undone.</Notice>
        )}
        {changed.map(({ path }) => (
          <Notice key={path} tone="warning">
            <strong className="file-name">{path}</strong> has been changed since, so it is left as it is. To go back
            anyway, cancel, rename it, and try again.
          </Notice>
        ))}
        {files.map(({ path, effect, noCopy }) => (
          <Tick key={path} checked={only.includes(path)} onChange={(tick) => setTicks(new Map(ticks).set(path, tick))}>
            {EFFECTS[effect][0]} <strong className="file-name">{path}</strong>{" "}
            {EFFECTS[effect][1] && <small>{EFFECTS[effect][1]}</small>}
            {noCopy && <small>It is too large to copy or cannot be read, so what it holds now is lost for good.</small>}
          </Tick>
        ))}
        {folders.length > 0 && (
          <p>
            {counted(folders.length, "folder")} will be as before, but none that holds a file is removed:{" "}
            {folders.slice(0, 10).join(", ")}
          </p>
        )}
        {plan && (
          <p className="muted">
            {revertsNothing
              ? "No file will be touched. If you skip this change, you cannot come back to it, but you can go on to the next."
              : `Untick any file that should stay as it is. A sealed copy is kept of ${losesOne ? "the other files" : "what this takes away"}, so you can ${redo ? "undo" : "redo"} it.`}
          </p>
        )}
        <ProblemNotice problem={action.problem} />
        <div className="buttons end">
          <Button onClick={onClose}>Cancel</Button>
          {plan && (
            <Button look="primary" type="submit" busy={action.busy}>
              {revertsNothing ? "Skip this change" : redo ? "Redo this" : "Undo this"}
            </Button>
          )}
        </div>
      </Form>
    </Dialog>
  );
}
