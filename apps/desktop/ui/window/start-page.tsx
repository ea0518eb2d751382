import type { ReactNode } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { Button, Choice } from "../parts/button.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { baseName, counted, SERVER_IS_SILENT } from "../plain-words.ts";
import { RevocationNotices } from "./revocation-notices.tsx";
import { SidebarButton } from "./sidebar.tsx";
import { listedGoesSoon, useWindow } from "./window-context.ts";

function GoingSoon(): ReactNode {
  const { conversations, show } = useWindow();
  const going = conversations.filter(listedGoesSoon).sort((a, b) => Number(a.expiresAt) - Number(b.expiresAt));
  const [first] = going;
  if (!first) return null;
  return (
    <Notice tone="warning" icon="clock" actions={<Button onClick={() => show(first.id)}>Open it</Button>}>
      “{first.title}”{going.length > 1 && ` and ${counted(going.length - 1, "other Conversation")}`} will be deleted
      soon.
    </Notice>
  );
}

export function StartPage(): ReactNode {
  const { show, relist, chooseFolder, conversations, isSlow, offline } = useWindow();
  const recent = useQuery("recentFolders", { ids: conversations.map(({ id }) => id) }).data ?? [];
  const { run, busy, problem } = useAction();
  async function start(folder?: string): Promise<void> {
    show((await call("start", { folder })).id);
    relist();
  }
  return (
    <main className="pane">
      <header className="pane-head">
        <SidebarButton />
      </header>
      <RevocationNotices />
      {offline && <Notice tone="warning">Offline. You can start a Conversation when the server is back.</Notice>}
      <GoingSoon />
      <div className="centred">
        <div className="stack">
          <h1>Which documents shall we work on?</h1>
          <p className="lead">
            A Conversation works on one folder. It can see nothing outside it, and changes nothing unless you allow
            that.
          </p>
          {recent.map((path) => (
            <Choice key={path} icon="folder" title={baseName(path)} onClick={() => run(() => start(path))}>
              <span className="file-name">{path}</span>
            </Choice>
          ))}
          <Choice
            autoFocus
            icon={recent.length > 0 ? "search" : "folder"}
            title="Choose a folder"
            onClick={() => run(() => chooseFolder(start))}
          >
            Word, PDF, scans, Excel, email and text.
          </Choice>
          <Choice
            icon="playbook"
            title="Try the sample contracts"
            onClick={() => run(async () => start((await call("writeSamples", {})).path))}
          >
            Four fictional documents, in a new folder of your own.
          </Choice>
          <Choice icon="edit" title="Just ask a question" onClick={() => run(() => start())}>
            With no folder. You can add one later.
          </Choice>
          {busy && <Busy>{isSlow ? SERVER_IS_SILENT : "Opening…"}</Busy>}
          <ProblemNotice problem={problem} />
        </div>
      </div>
    </main>
  );
}
