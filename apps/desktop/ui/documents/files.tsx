import { type ReactNode, useState } from "react";
import { useQuery } from "../calls/use-query.ts";
import { useConversation } from "../conversation/conversation-context.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { moveAmongRows } from "../parts/keyboard.ts";
import { Busy, ProblemNotice } from "../parts/notice.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { Tabs } from "../parts/tabs.tsx";
import { baseName } from "../plain-words.ts";
import { ExactResults, ResultsByMeaning } from "./search-results.tsx";

const ENTRIES_AT_ONCE = 300;
const WAYS = ["Exact words", "By meaning"] as const;

function Subfolder({ path, revision }: { path: string; revision: string }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="row entry" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name="folder" />
        <span>{baseName(path)}</span>
      </button>
      {open && (
        <div className="nested">
          <Entries path={path} revision={revision} />
        </div>
      )}
    </>
  );
}

function Entries({ path, revision }: { path: string; revision: string }): ReactNode {
  const { id, showBeside } = useConversation();
  const { data, problem, reload } = useQuery("listFolder", { id, path }, revision);
  const [limit, setLimit] = useState(ENTRIES_AT_ONCE);
  if (problem) return <ProblemNotice problem={problem} retry={reload} />;
  if (!data) return <Busy>Looking…</Busy>;
  const entries = data
    .filter((entry) => !baseName(entry.path).startsWith("."))
    .sort((a, b) => b.kind.localeCompare(a.kind) || a.path.localeCompare(b.path, undefined, { numeric: true }));
  return (
    <>
      {entries.slice(0, limit).map(({ path, kind }) =>
        kind === "folder" ? (
          <Subfolder key={path} path={path} revision={revision} />
        ) : (
          <button key={path} type="button" className="row entry" onClick={() => showBeside({ kind: "document", path })}>
            <Icon name="file" />
            <span>{baseName(path)}</span>
          </button>
        ),
      )}
      {entries.length === 0 && <p className="hint">This folder is empty. Put documents in it, and they appear here.</p>}
      {entries.length > limit && <Button onClick={() => setLimit(limit + ENTRIES_AT_ONCE)}>Show more</Button>}
    </>
  );
}

export function Files({ revision }: { revision: string }): ReactNode {
  const [text, setText] = useState("");
  const [way, setWay] = useState<(typeof WAYS)[number]>("Exact words");
  const Results = way === "Exact words" ? ExactResults : ResultsByMeaning;
  return (
    <nav className="files" aria-label="Files" onKeyDown={moveAmongRows}>
      <SearchBox label="Search in all files" onSearch={setText} />
      {text && <Tabs label="How to search" tabs={WAYS} current={way} onChange={setWay} />}
      <div className="rows">
        {text ? <Results key={text} text={text} revision={revision} /> : <Entries path="." revision={revision} />}
      </div>
    </nav>
  );
}
