import type { SandboxStatus } from "@junior-sealed/agent";
import type { Mode } from "@junior-sealed/protocol";
import { type ReactNode, useEffect, useState } from "react";
import type { ShownOverview } from "../../host/watch-conversation.ts";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Icon } from "../parts/icon.tsx";
import { Notice } from "../parts/notice.tsx";
import { plainWords, timeLeft } from "../plain-words.ts";
import { useWindow } from "../window/window-context.ts";
import { UndoDialog } from "./undo-dialog.tsx";

function SandboxChip({ sandbox }: { sandbox: SandboxStatus }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="chip" onClick={() => setOpen(true)}>
        <Icon name="shield" />
        {sandbox.passed ? "Sandbox on" : "Commands off"}
      </button>
      {open && (
        <Dialog title={sandbox.passed ? "The sandbox is on" : "Commands are off"} onClose={() => setOpen(false)}>
          <p>
            Now and then the model asks to run a command, such as one that counts or renames files. A command runs only
            with your approval, in a sandbox that has this folder and no network.
          </p>
          {sandbox.passed ? (
            <Notice tone="good">The sandbox ({sandbox.backend}) passed its self-test on this computer.</Notice>
          ) : (
            <Notice tone="warning">
              No command can run. Reading, searching, comparing and editing all still work. {sandbox.problem}{" "}
              {sandbox.fix}
            </Notice>
          )}
        </Dialog>
      )}
    </>
  );
}

function UndoChips({ id, running, revision }: { id: string; running: boolean; revision?: string }): ReactNode {
  const [open, setOpen] = useState<"Undo" | "Redo">();
  const undone = useQuery("planUndo", running || open ? undefined : { id, redo: true }, revision);
  const [canRedo, setCanRedo] = useState(false);
  useEffect(() => {
    if (undone.data || undone.problem) setCanRedo(!undone.problem);
  }, [undone.data, undone.problem]);
  const chip = (name: "Undo" | "Redo"): ReactNode => (
    <button type="button" className={`chip ${name.toLowerCase()}`} disabled={running} onClick={() => setOpen(name)}>
      <Icon name="undo" />
      {name}
    </button>
  );
  return (
    <>
      {chip("Undo")}
      {canRedo && chip("Redo")}
      {open && <UndoDialog redo={open === "Redo"} onClose={() => setOpen(undefined)} />}
    </>
  );
}

interface FolderBarProps {
  overview?: ShownOverview;
  running: boolean;
  /** Changes when a file may have changed. */
  revision?: string;
}

/** What the model may touch, always in view. */
export function FolderBar({ overview, running, revision }: FolderBarProps): ReactNode {
  const { policy, sandbox, chooseFolder } = useWindow();
  const { run, problem, clear } = useAction();
  if (!overview) return <div className="folder-bar" />;
  const { id, folder } = overview;
  return (
    <>
      <div className="folder-bar">
        <button
          type="button"
          className="chip"
          disabled={running}
          title={folder?.path && `${folder.path}. Click to choose another.`}
          onClick={() => run(() => chooseFolder((path) => call("update", { id, folder: path })))}
        >
          <Icon name="folder" />
          <span>{folder ? `${folder.name}${folder.path ? "" : ", on another device"}` : "Add a folder"}</span>
        </button>
        {folder && (
          <select
            className={`chip ${folder.mode}`}
            aria-label="What may be done in the folder"
            autoComplete="off"
            disabled={running || !folder.path}
            value={folder.mode}
            onChange={({ target: { value } }) => run(() => call("update", { id, mode: value as Mode }))}
          >
            <option value="read-only">Read only</option>
            <option value="read-write" disabled={policy?.highestMode === "read-only"}>
              Edit with approval
            </option>
          </select>
        )}
        {folder && sandbox && <SandboxChip sandbox={sandbox} />}
        {folder?.path && folder.mode === "read-write" && <UndoChips id={id} running={running} revision={revision} />}
        <span className="chip expiry" title="Using this Conversation starts the time again.">
          <Icon name="clock" />
          {timeLeft(overview)}
        </span>
      </div>
      {problem && (
        <Notice tone="danger" actions={<Button onClick={clear}>Dismiss</Button>}>
          {plainWords(problem)}
        </Notice>
      )}
    </>
  );
}
