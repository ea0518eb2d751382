import { type ReactNode, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useQuery } from "../calls/use-query.ts";
import { Button } from "../parts/button.tsx";
import { Icon, IconButton } from "../parts/icon.tsx";
import { moveAmongRows } from "../parts/keyboard.ts";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { counted, isOffline, plainWords, SERVER_IS_SILENT, timeLeft } from "../plain-words.ts";
import { ClockNotice } from "../settings/clock-notice.tsx";
import { RestoreButton, StartAfreshButton } from "./recovery-buttons.tsx";
import { useShortcut } from "./shortcuts.ts";
import type { Listing } from "./use-listing.ts";
import { listedGoesSoon, useWindow } from "./window-context.ts";

function Matches({ text }: { text: string }): ReactNode {
  const { show, conversations } = useWindow();
  const { data, problem, reload } = useQuery("search", { text });
  if (!data)
    return problem ? <ProblemNotice problem={problem} retry={reload} /> : <Busy>Searching on this device…</Busy>;
  const matches = data.matches.filter(({ id }) => conversations.some((row) => row.id === id));
  return (
    <>
      <p className="eyebrow" role="status">
        {matches.length > 0 ? `Found in ${counted(matches.length, "Conversation")}` : "No Conversation has those words"}
      </p>
      {data.unread.length > 0 && (
        <Notice tone="warning">{counted(data.unread.length, "Conversation")} could not be searched.</Notice>
      )}
      {matches.map(({ id, seq, title, snippet }) => (
        <button key={id} type="button" className="row" onClick={() => show(id, seq || undefined)}>
          <strong>{title}</strong> <small className="snippet">{snippet}</small>
        </button>
      ))}
    </>
  );
}

function Rows({ currentId }: { currentId?: string }): ReactNode {
  const { show, conversations } = useWindow();
  return conversations.map((row) => (
    <button key={row.id} type="button" className="row" aria-current={row.id === currentId} onClick={() => show(row.id)}>
      <strong>{row.title}</strong>{" "}
      <small>
        {row.problem && <Icon name="alert" />}
        {(row.running || row.unfinished) && <span className="badge">{row.running ? "Working" : "Waiting"}</span>}
        {listedGoesSoon(row) && <span className="badge error">Deleted soon</span>}
        {[timeLeft(row), row.folderName].filter(Boolean).join(" · ")}
      </small>
    </button>
  ));
}

function ListWarning({ list }: { list: Listing }): ReactNode {
  const problem = useQuery("listWarning", {}, list.data).data?.problem;
  // An outage and a clock in doubt have notices of their own.
  if (!problem || isOffline(problem) || problem.remedy?.kind === "confirm-date") return null;
  return (
    <>
      <Notice tone="warning">{plainWords(problem)}</Notice>
      {problem.code === "history_rolled_back" && <RestoreButton onAccepted={list.reload} />}
    </>
  );
}

interface SidebarProps {
  list: Listing;
  currentId?: string;
  keyUnsaved?: boolean;
  /** Whether it is pulled out, where the window is too narrow to keep it in view. */
  drawer: boolean;
  onDrawer(open: boolean): void;
  onLock(): void;
}

export function Sidebar({ list, currentId, keyUnsaved, drawer, onDrawer, onLock }: SidebarProps): ReactNode {
  const { show, showSettings, conversations } = useWindow();
  const [searched, setSearched] = useState("");
  const box = useRef<HTMLInputElement>(null);
  useShortcut("search", () => {
    if (!box.current?.checkVisibility()) flushSync(() => onDrawer(true));
    box.current?.select();
  });
  useEffect(() => {
    if (drawer) box.current?.focus();
  }, [drawer]);
  return (
    <>
      <nav
        className={drawer ? "sidebar open" : "sidebar"}
        aria-label="Conversations"
        onKeyDown={(event) => (event.key === "Escape" ? onDrawer(false) : moveAmongRows(event))}
      >
        <p className="brand">
          <span className="seal" /> Junior Sealed
        </p>
        <Button icon="add" onClick={() => show()}>
          New Conversation
        </Button>
        <SearchBox ref={box} label="Search Conversations" onSearch={setSearched} />
        <div className="rows">
          {searched ? <Matches text={searched} /> : <Rows currentId={currentId} />}
          {!list.data && !list.problem && <Busy>{list.slow ? SERVER_IS_SILENT : "Fetching your list…"}</Busy>}
          {list.data && conversations.length === 0 && !searched && (
            <p className="hint">Your Conversations will appear here.</p>
          )}
        </div>
        {list.problem && isOffline(list.problem) ? (
          <Notice tone="warning">Offline. Trying the server again… {plainWords(list.problem)}</Notice>
        ) : (
          <ProblemNotice problem={list.problem} retry={list.reload} />
        )}
        {list.problem?.code === "history_rolled_back" && <RestoreButton onAccepted={list.reload} />}
        {list.problem?.code === "device_unknown" && <StartAfreshButton />}
        {list.data && !list.problem && <ListWarning list={list} />}
        <ClockNotice revision={conversations.length} />
        {keyUnsaved && (
          <Notice
            tone="warning"
            icon="key"
            actions={<Button onClick={() => showSettings("Devices")}>Save it now</Button>}
          >
            Your recovery key is not saved yet.
          </Notice>
        )}
        <div className="sidebar-foot">
          <Button look="quiet" icon="settings" onClick={() => showSettings("General")}>
            Settings
          </Button>
          <IconButton icon="lock" label="Lock" onClick={onLock} />
        </div>
      </nav>
      {drawer && (
        <button type="button" className="scrim" aria-label="Hide Conversations" onClick={() => onDrawer(false)} />
      )}
    </>
  );
}

/** Opens the sidebar where the window is too narrow to keep it in view. */
export function SidebarButton(): ReactNode {
  return (
    <IconButton className="narrow-only" icon="menu" label="Show Conversations" onClick={useWindow().showSidebar} />
  );
}
