import { type ReactNode, useEffect, useRef, useState } from "react";
import type { ShownOverview } from "../../host/watch-conversation.ts";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { type Beside, useConversation } from "../conversation/conversation-context.ts";
import { Button } from "../parts/button.tsx";
import { Fallback } from "../parts/fallback.tsx";
import { IconButton } from "../parts/icon.tsx";
import { Blank, ProblemNotice } from "../parts/notice.tsx";
import { baseName, isLibraryPath } from "../plain-words.ts";
import { useWindow } from "../window/window-context.ts";
import { Comparison } from "./comparison.tsx";
import { Files } from "./files.tsx";
import { Reader } from "./reader.tsx";

const LOOK_MS = 2000;
const LONGEST_LOOK_MS = 30_000;

/** Counts the user's returns to the app, perhaps from editing a file in Word. */
function useReturns(): number {
  const [returns, setReturns] = useState(0);
  useEffect(() => {
    const count = (): void => setReturns((earlier) => earlier + 1);
    addEventListener("focus", count);
    return () => removeEventListener("focus", count);
  }, []);
  return returns;
}

/** Counts changes to the folder's files, whoever makes them. A large folder is looked at less often. */
function useFolderChanges(hasFolder: boolean): number {
  const { id } = useConversation();
  const [changes, setChanges] = useState(0);
  useEffect(() => {
    if (!hasFolder) return;
    const leaving = new AbortController();
    let timer: ReturnType<typeof setTimeout>;
    let last: string | undefined;
    async function look(): Promise<void> {
      const began = performance.now();
      if (!document.hidden) {
        const stamp = await call("folderStamp", { id }, { signal: leaving.signal }).catch(() => "unreadable");
        if (leaving.signal.aborted) return;
        if (last !== undefined && stamp !== last) setChanges((earlier) => earlier + 1);
        last = stamp;
      }
      timer = setTimeout(look, Math.min(Math.max(LOOK_MS, 10 * (performance.now() - began)), LONGEST_LOOK_MS));
    }
    void look();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [id, hasFolder]);
  return changes;
}

function NoFolder({ elsewhere }: { elsewhere: boolean }): ReactNode {
  const { id } = useConversation();
  const { chooseFolder } = useWindow();
  const action = useAction();
  return (
    <Blank icon="folder" title={elsewhere ? "The folder is on another device" : "No folder yet"}>
      <p>
        {elsewhere
          ? "Files never leave their device. If this computer has its own copy, choose that."
          : "Choose the folder that holds the documents."}
      </p>
      <Button onClick={() => action.run(() => chooseFolder((folder) => call("update", { id, folder })))}>
        Choose a folder
      </Button>
      <ProblemNotice problem={action.problem} />
    </Blank>
  );
}

export function SidePanel({
  beside,
  overview: { folder },
  revision,
}: {
  beside: Beside;
  overview: ShownOverview;
  revision?: string;
}): ReactNode {
  const { showBeside } = useConversation();
  const panel = useRef<HTMLElement>(null);
  const version = `${revision} ${useReturns()} ${useFolderChanges(Boolean(folder?.path))}`;
  const mayWrite = folder?.mode === "read-write";
  const title = beside.kind === "files" ? "Files" : beside.kind === "document" ? baseName(beside.path) : "Comparison";
  // The focus follows the user into a document, and goes back to where it was when that closes.
  useEffect(() => {
    if (beside.kind === "files") return;
    const opener = document.activeElement as HTMLElement | null;
    panel.current?.querySelector<HTMLElement>(".reading")?.focus({ preventScroll: true });
    return () => opener?.focus({ preventScroll: true });
  }, [beside]);
  return (
    <aside
      ref={panel}
      className={`pane panel showing-${beside.kind}`}
      aria-label="Documents"
      // Once used, a panel that opened by itself stays open, even if the window narrows.
      onFocus={() => beside.kind === "files" && showBeside(beside)}
      onKeyDown={({ key, target }) => key === "Escape" && !(target as HTMLInputElement).value && showBeside(undefined)}
    >
      <div className="pane-head">
        {beside.kind !== "files" && (
          <IconButton icon="back" label="Back to files" onClick={() => showBeside({ kind: "files" })} />
        )}
        <h2 title={beside.kind === "document" ? beside.path : undefined}>{title}</h2>
        <IconButton icon="close" label="Close the panel" onClick={() => showBeside(undefined)} />
      </div>
      {folder?.path || (beside.kind === "document" && isLibraryPath(beside.path)) ? (
        <Fallback>
          <div className="contents" hidden={beside.kind !== "files"}>
            {folder?.path && <Files revision={version} />}
          </div>
          {beside.kind === "document" && (
            <Reader key={beside.path} target={beside} mayWrite={mayWrite} revision={version} />
          )}
          {beside.kind === "comparison" && <Comparison {...beside} mayWrite={mayWrite} revision={version} />}
        </Fallback>
      ) : (
        <NoFolder elsewhere={folder !== null} />
      )}
    </aside>
  );
}
