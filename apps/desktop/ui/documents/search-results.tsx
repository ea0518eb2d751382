// What a search of the folder found, by file. What it could not search comes first, since that limits all the rest.
import { type ReactNode, useState } from "react";
import type { Input, Name, Result } from "../calls/call.ts";
import { type Query, useQuery } from "../calls/use-query.ts";
import { useConversation } from "../conversation/conversation-context.ts";
import { Button } from "../parts/button.tsx";
import { SCROLLABLE } from "../parts/keyboard.ts";
import { Busy, ProblemNotice } from "../parts/notice.tsx";
import { baseName, counted } from "../plain-words.ts";

const FILES_AT_ONCE = 200;
const FILES_OPEN = 8;
const FIRST_HITS = 3;
const MORE_HITS = 100;
const [FIRST_PASSAGES, MOST_PASSAGES] = [20, 1000];
/** How much of a hit's line stands before the phrase, so that the phrase is always in sight. */
const LEAD = 45;

interface Searching {
  text: string;
  revision: string;
}

type Hit = Pick<Result<"hitsIn">[number], "path" | "place" | "text" | "start" | "end" | "standing"> &
  Partial<Pick<Result<"hitsIn">[number], "match">>;

/** Searches again when the folder changes, but finishes first, or a busy folder would never get a result. */
function useSearch<N extends Name>(name: N, input: Input<N>, revision: string): Query<N> & { asked: string } {
  const [asked, setAsked] = useState(revision);
  const query = useQuery(name, input, asked);
  if (!query.loading && asked !== revision) setAsked(revision);
  return { ...query, asked };
}

function Gaps({ title, files = [] }: { title: string; files?: { path: string; reason: string }[] }): ReactNode {
  if (files.length === 0) return null;
  return (
    <details className="not-searched" open>
      <summary>
        {counted(files.length, "file")} {title}
      </summary>
      <ul {...SCROLLABLE}>
        {files.map(({ path, reason }) => (
          <li key={path}>{reason.startsWith(path) ? reason : `${path}: ${reason}`}</li>
        ))}
      </ul>
    </details>
  );
}

function Coverage({ unread, partlyRead }: Pick<Result<"searchFolder">, "unread" | "partlyRead">): ReactNode {
  return (
    <>
      <Gaps title="not searched" files={unread} />
      <Gaps title="searched only in part" files={partlyRead} />
    </>
  );
}

function HitRow({ hit: { path, place, text, start, end, standing, match } }: { hit: Hit }): ReactNode {
  const { showBeside } = useConversation();
  const before = text.slice(0, match?.start);
  return (
    <button
      type="button"
      className="row hit"
      onClick={() => showBeside({ kind: "document", path, hit: { start, end } })}
    >
      <span className="unseen">{path} </span>
      <small className="sentence snippet">{[place, standing].filter(Boolean).join("; ")}</small>{" "}
      <span>
        {match && before.length > LEAD ? `…${before.slice(-LEAD).replace(/^\S{0,20}\s/, "")}` : before}
        {match && <mark>{text.slice(match.start, match.end)}</mark>}
        {match && text.slice(match.end)}
      </span>
    </button>
  );
}

function Group(props: { path: string; count: number; startsOpen: boolean; children: ReactNode }): ReactNode {
  const { path, count, startsOpen, children } = props;
  const [isOpen, setOpen] = useState(startsOpen);
  const name = baseName(path);
  return (
    <div className="found-in">
      <button type="button" className="row file-name" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <strong>{name}</strong> <small>{count}</small>{" "}
        {name !== path && <small>in {path.slice(0, -name.length - 1)}</small>}
      </button>
      {isOpen && children}
    </div>
  );
}

function SomeHits({ revision, ...page }: Searching & { path: string; offset: number; limit: number }): ReactNode {
  const { id } = useConversation();
  const { data, problem, reload } = useQuery("hitsIn", { id, ...page }, revision);
  if (problem) return <ProblemNotice problem={problem} retry={reload} />;
  return data ? data.map((hit) => <HitRow key={hit.start} hit={hit} />) : <Busy>Looking…</Busy>;
}

function HitsOfFile({ count, ...search }: Searching & { path: string; count: number }): ReactNode {
  const [batches, setBatches] = useState(0);
  const offsets = Array.from({ length: batches }, (_, batch) => 1 + FIRST_HITS + batch * MORE_HITS);
  const left = count - FIRST_HITS - batches * MORE_HITS;
  return (
    <>
      <SomeHits {...search} offset={1} limit={FIRST_HITS} />
      {offsets.map(
        (offset) => offset <= count && <SomeHits key={offset} {...search} offset={offset} limit={MORE_HITS} />,
      )}
      {left > 0 && (
        <button type="button" className="row more" onClick={() => setBatches(batches + 1)}>
          Show {left > MORE_HITS ? `${MORE_HITS} more of ${left}` : `${left} more`}
        </button>
      )}
    </>
  );
}

export function ExactResults({ text, revision }: Searching): ReactNode {
  const { id } = useConversation();
  const { data, problem, update, reload, asked } = useSearch("searchFolder", { id, text }, revision);
  const [limit, setLimit] = useState(FILES_AT_ONCE);
  if (problem) return <ProblemNotice problem={problem} retry={reload} />;
  if (!data) return <Busy>{update?.progress ?? "Searching every document…"}</Busy>;
  const { files, searched } = data;
  const total = files.reduce((sum, { count }) => sum + count, 0);
  return (
    <>
      <Coverage {...data} />
      <p className="hint" role="status">
        {total > 0 ? `${counted(total, "match", "matches")} in ${files.length} of ` : "No match in "}
        {counted(searched, "file")} searched.
      </p>
      {files.slice(0, limit).map((file, index) => (
        <Group key={file.path} {...file} startsOpen={index < FILES_OPEN}>
          <HitsOfFile {...file} text={text} revision={asked} />
        </Group>
      ))}
      {files.length > limit && (
        <Button onClick={() => setLimit(limit + FILES_AT_ONCE)}>Show more files ({files.length - limit} left)</Button>
      )}
    </>
  );
}

export function ResultsByMeaning({ text, revision }: Searching): ReactNode {
  const { id } = useConversation();
  const [limit, setLimit] = useState(FIRST_PASSAGES);
  const query = useSearch("searchByMeaning", { id, query: text, limit }, revision);
  // The shorter list stays, and keeps the user's place in it, while the longer one is found.
  const [data, setData] = useState(query.data);
  if (query.data && query.data !== data) setData(query.data);
  if (query.problem) return <ProblemNotice problem={query.problem} retry={query.reload} />;
  if (!data) return <Busy>{query.update?.progress ?? "Searching every document…"}</Busy>;
  const { passages, searched } = data;
  return (
    <>
      <Coverage {...data} />
      <p className="hint" role="status">
        {passages.length > 0 ? `The ${counted(passages.length, "likeliest passage")}` : "Nothing like it"} in{" "}
        {counted(searched, "file")} searched. A file that is not listed may still have such a clause.
      </p>
      {[...Map.groupBy(passages, ({ path }) => path)].map(([path, own]) => (
        <Group key={path} path={path} count={own.length} startsOpen>
          {own.map((hit) => (
            <HitRow key={hit.start} hit={hit} />
          ))}
        </Group>
      ))}
      {(passages.length === limit || !query.data) && limit < MOST_PASSAGES && (
        <Button busy={!query.data} onClick={() => setLimit(Math.min(MOST_PASSAGES, 3 * limit))}>
          Show more
        </Button>
      )}
    </>
  );
}
