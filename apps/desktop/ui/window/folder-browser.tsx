import { type ReactNode, useRef, useState } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { Form, TextField } from "../parts/fields.tsx";
import { Icon } from "../parts/icon.tsx";
import { moveAmongRows } from "../parts/keyboard.ts";
import { ProblemNotice } from "../parts/notice.tsx";

/** Chooses a folder where no native dialog can: a web page is never told a real path. */
export function FolderBrowser({ use, onClose }: { use(path: string): Promise<unknown>; onClose(): void }): ReactNode {
  const [path, setPath] = useState<string>();
  const [typed, setTyped] = useState<string>();
  const { data, problem } = useQuery("browse", { path });
  const action = useAction();
  const list = useRef<HTMLElement>(null);
  const shown = typed ?? data?.path ?? path ?? "";
  function go(next: string | undefined): void {
    setPath(next);
    setTyped(undefined);
    action.clear();
    list.current?.focus();
  }
  async function choose(): Promise<void> {
    await use((await call("browse", { path: shown })).path);
    onClose();
  }
  // Otherwise the first folder's path would arrive in the field while the user is typing in it.
  if (path === undefined && !data && !problem) return null;
  return (
    <Dialog title="Choose a folder" onClose={onClose}>
      <Form className="field-and-button" onSubmit={() => go(shown)}>
        <TextField first label="Folder" value={shown} onChange={setTyped} />
        <Button icon="send" disabled={data && !data.parent} onClick={() => go(data?.parent)}>
          Up
        </Button>
      </Form>
      <nav ref={list} className="rows boxed" aria-label="Folders inside" tabIndex={-1} onKeyDown={moveAmongRows}>
        {data?.folders.map((folder) => (
          <button key={folder.path} type="button" className="row entry" onClick={() => go(folder.path)}>
            <Icon name="folder" />
            <span>{folder.name}</span>
          </button>
        ))}
        {data?.folders.length === 0 && <p className="hint">There are no folders inside this one.</p>}
      </nav>
      <ProblemNotice problem={action.problem ?? problem} />
      <div className="buttons end">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" busy={action.busy} onClick={() => action.run(choose)}>
          Use this folder
        </Button>
      </div>
    </Dialog>
  );
}
