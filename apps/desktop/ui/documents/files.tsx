import { type ReactNode, useState } from "react";
import { useQuery } from "../calls/use-query.ts";
import { useConversation } from "../conversation/conversation-context.ts";
import { moveAmongRows } from "../parts/arrow-keys.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { baseName, counted } from "../plain-words.ts";

const ENTRIES_AT_ONCE = 300;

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

function Hits({ text }: { text: string }): ReactNode {
  const { id, showBeside } = useConversation();
  const { data, problem, update, reload } = useQuery("searchFolder", { id, text });
  if (!data)
    return problem ? (
      <ProblemNotice problem={problem} retry={reload} />
    ) : (
      <Busy>{update?.progress ?? "Searching every document…"}</Busy>
    );
  const total = data.files.reduce((sum, { count }) => sum + count, 0);
  return (
    <>
      <p className="hint" role="status">
        {total > 0 ? `${counted(total, "match", "matches")} in ${data.files.length} of ` : "No match in "}
        {counted(data.searched, "file")} searched{data.unread.length > 0 && `; ${data.unread.length} could not be read`}
        . {data.hits.length < total && "Only the first are shown."}
      </p>
      {data.hits.map(({ path, start, end, place, standing, text }) => (
        <button
          key={`${path} ${start}`}
          type="button"
          className="row hit"
          onClick={() => showBeside({ kind: "document", path, hit: { start, end } })}
        >
          <strong>{path}</strong> <small className="sentence">{[place, standing].filter(Boolean).join("; ")}</small>{" "}
          <span>{text}</span>
        </button>
      ))}
      {data.unread.length > 0 && (
        <Notice tone="warning">
          <span className="as-typed">
            {[
              "Not searched:",
              ...data.unread.map(({ path, reason }) => (reason.startsWith(path) ? reason : `${path}: ${reason}`)),
            ].join("\n")}
          </span>
        </Notice>
      )}
      {data.partlyRead && (
        <Notice tone="warning">
          <span className="as-typed">
            {["Searched only in part:", ...data.partlyRead.map(({ path, reason }) => `${path}: ${reason}`)].join("\n")}
          </span>
        </Notice>
      )}
    </>
  );
}

export function Files({ revision }: { revision: string }): ReactNode {
  const [text, setText] = useState("");
  return (
    <nav className="files" aria-label="Files" onKeyDown={moveAmongRows}>
      <SearchBox label="Search in all files" onSearch={setText} />
      <div className="rows">{text ? <Hits text={text} /> : <Entries path="." revision={revision} />}</div>
    </nav>
  );
}
