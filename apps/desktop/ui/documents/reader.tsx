import type { Problem } from "@junior-sealed/agent";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { call } from "../calls/call.ts";
import { useAction } from "../calls/use-action.ts";
import { useQuery } from "../calls/use-query.ts";
import { type Beside, useConversation } from "../conversation/conversation-context.ts";
import { Button } from "../parts/button.tsx";
import { IconButton } from "../parts/icon.tsx";
import { moveAmongRows, SCROLLABLE } from "../parts/keyboard.ts";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { SearchBox } from "../parts/search-box.tsx";
import { Tabs } from "../parts/tabs.tsx";
import { counted } from "../plain-words.ts";
import { AnsweringContext, useAnswering, whyNotAnswer } from "./answering.tsx";
import { type Passage, PathContext } from "./blocks.tsx";
import { DocumentText } from "./document-text.tsx";
import { DrawnPages } from "./drawn-pages.tsx";
import { Authors } from "./margin.tsx";
import { type OutlineEntry, outlineOf } from "./sections.ts";

type Target = Extract<Beside, { kind: "document" }>;

const VIEWS = ["Page", "Text"] as const;
const HAS_PAGES = /\.(pdf|png|jpe?g|tiff?)$/i;

/** Where the user last asked to go since opening `target`: a match of Find, a review mark or a heading. */
interface Move {
  target: Target;
  index?: number;
  /** What was in Find, since `index` counts its matches. */
  among?: string;
  heading?: Passage;
}

function Outline({ entries, onPick }: { entries: OutlineEntry[]; onPick(passage: Passage): void }): ReactNode {
  if (entries.length === 0) return <p className="hint">No headings or numbered clauses were found.</p>;
  return entries.map(({ title, level, passage }) => (
    <button key={passage.start} type="button" className={`row level-${level}`} onClick={() => onPick(passage)}>
      <strong className="sentence">{title}</strong>
    </button>
  ));
}

export function Reader({
  target,
  mayWrite,
  revision,
}: {
  target: Target;
  mayWrite: boolean;
  revision: string;
}): ReactNode {
  const { id } = useConversation();
  const { path, quotation, hit } = target;
  const tools = useRef<HTMLDivElement>(null);
  const reading = (): HTMLElement | null | undefined => tools.current?.parentElement?.querySelector(".reading");
  const [view, setView] = useState<(typeof VIEWS)[number]>(HAS_PAGES.test(path) ? "Page" : "Text");
  const [drawer, setDrawer] = useState<"outline" | "changes">();
  const [words, setWords] = useState("");
  const [move, setMove] = useState<Move>();
  const outside = useAction();

  // Everything else is read again only when the file itself has changed.
  const located = useQuery("locate", { id, path, quotation, hit }, revision);
  const lastFile = useRef(located.data);
  if (located.data || located.problem) lastFile.current = located.problem ? undefined : located.data;
  const file = lastFile.current;
  const stamp = file?.stamp;
  const inFile = file && { id, path };
  const text = useQuery("readDocument", view === "Text" ? inFile : undefined, stamp);
  const document = text.problem ? undefined : text.data;
  // A file's name may not say what it is.
  const [format, setFormat] = useState(document?.format);
  if (document && document.format !== format) setFormat(document.format);
  const hasPages = format ? format === "pdf" || format === "picture" : HAS_PAGES.test(path);
  const isDocx = document?.format === "docx";
  const review = useQuery("listChanges", isDocx ? inFile : undefined, stamp);
  const changes = review.problem ? undefined : review.data?.changes;
  const found = useQuery("findInDocument", words && inFile ? { ...inFile, words } : undefined, stamp);
  const clauses = useQuery("outlinePages", drawer === "outline" && hasPages ? inFile : undefined, stamp);
  const headings = useMemo(() => document && outlineOf(document), [document]);
  const outline = hasPages ? clauses.data : headings;
  const isReading = located.loading || text.loading || review.loading;
  const { answering, outcome } = useAnswering(path, stamp, isReading, located.reload);
  const whyNot = whyNotAnswer(path, file?.isInner, mayWrite);

  // A search hit or a heading is only an offset, which means other words once the file has changed.
  const hitStamps = useRef(new WeakMap<Target, string>()).current;
  if (located.data && !hitStamps.has(target)) hitStamps.set(target, located.data.stamp);
  useEffect(() => setMove((old) => (old?.heading ? undefined : old)), [stamp]);
  const opened = quotation || hitStamps.get(target) === stamp ? located.data?.passage : undefined;
  // The places to step through: those with the words, or else the tracked changes and comments.
  const stops: Passage[] = (words ? found.data?.matches : document?.reviewMarks) ?? [];
  const { index: asked = -1, among, heading } = move?.target === target ? move : {};
  const index = among === words ? asked : -1;
  const passage = heading ?? stops[index] ?? opened;
  const step = (by: number): void =>
    setMove({ target, among: words, index: (Math.max(index, by < 0 ? 0 : -1) + by + stops.length) % stops.length });
  const jump = useMemo(() => ({ target, move }), [target, move]);
  const isPlaced = passage !== undefined;

  useEffect(() => {
    if (view === "Text") reading()?.querySelector("mark")?.scrollIntoView({ block: "center" });
  }, [jump, isPlaced, found.data?.words, document === undefined, changes === undefined]);
  // The pages take the place of the box that stood there while the file was looked for.
  useEffect(() => {
    if (window.document.activeElement === window.document.body) reading()?.focus({ preventScroll: true });
  }, [file === undefined, view]);

  const toggle = (name: "outline" | "changes"): void => setDrawer(drawer === name ? undefined : name);
  const openOutside = (how: "open" | "reveal"): void => outside.run(() => call("openFile", { id, path, how }));
  const problem: Problem | undefined = located.problem ?? text.problem;
  const reviewTotal = stops.length > 0 ? counted(stops.length, "review mark") : "";
  const findTotal = found.data ? `${stops.length} found` : found.problem ? "" : "Looking…";
  const total = words ? findTotal : reviewTotal;
  return (
    <AnsweringContext value={changes && !whyNot ? answering : undefined}>
      <div ref={tools} className="panel-tools">
        {hasPages && <Tabs label="Show" tabs={VIEWS} current={view} onChange={setView} />}
        <Button icon="list" aria-expanded={drawer === "outline"} onClick={() => toggle("outline")}>
          Outline
        </Button>
        {changes && (changes.length > 0 || drawer === "changes" || Boolean(document?.threads.length)) && (
          <Button icon="edit" aria-expanded={drawer === "changes"} onClick={() => toggle("changes")}>
            Changes
          </Button>
        )}
        {file && (
          <div className="outside">
            {file.program && (
              <Button look="quiet" onClick={() => openOutside("open")}>
                Open in {file.program}
              </Button>
            )}
            <Button look="quiet" onClick={() => openOutside("reveal")}>
              Show in folder
            </Button>
          </div>
        )}
      </div>
      {drawer === "outline" && (
        <nav className="drawer" aria-label="Outline" onKeyDown={moveAmongRows}>
          <ProblemNotice problem={clauses.problem} retry={clauses.reload} />
          {!outline && !clauses.problem && !problem && <Busy>{clauses.update?.progress ?? "Reading…"}</Busy>}
          {outline && (
            <Outline
              entries={outline}
              onPick={(picked) => {
                setMove({ target, heading: picked });
                setDrawer(undefined);
                reading()?.focus({ preventScroll: true });
              }}
            />
          )}
        </nav>
      )}
      {drawer === "changes" && changes && <Authors changes={changes} whyNot={whyNot} />}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it hears the search box inside it */}
      <div
        className="panel-tools"
        // The reader follows Find as soon as the user types, until a quotation is clicked.
        onInput={(event) => {
          const typed = (event.target as HTMLInputElement).value.trim();
          setMove({ target, among: typed, index: typed ? 0 : -1 });
        }}
        onKeyDown={({ key, shiftKey, target }) =>
          key === "Enter" &&
          target instanceof HTMLInputElement &&
          target.value.trim() === words &&
          stops.length > 0 &&
          step(shiftKey ? -1 : 1)
        }
      >
        <SearchBox label="Find in this document" onSearch={setWords} />
        <small role="status">{stops[index] ? `${index + 1} of ${total}` : total}</small>
        {stops.length > 0 && <IconButton className="upward" icon="back" label="Previous" onClick={() => step(-1)} />}
        {stops.length > 0 && <IconButton className="upward" icon="forward" label="Next" onClick={() => step(1)} />}
      </div>
      <ProblemNotice problem={outside.problem ?? found.problem} />
      {mayWrite && <ProblemNotice problem={review.problem} />}
      {quotation && located.data && !located.problem && !opened && (
        <Notice tone="warning">The document has changed, and no longer holds that passage.</Notice>
      )}
      {view === "Page" && stamp ? (
        <DrawnPages path={path} stamp={stamp} passage={passage} jump={jump} showText={() => setView("Text")} />
      ) : (
        <section className="reading" aria-label="Document" {...SCROLLABLE}>
          <ProblemNotice problem={problem} retry={located.problem ? located.reload : text.reload} />
          {!document && !problem && <Busy>{(text.update ?? located.update)?.progress ?? "Reading…"}</Busy>}
          <PathContext value={path}>
            {document && <DocumentText document={document} changes={changes} passage={passage} />}
          </PathContext>
        </section>
      )}
      {outcome}
    </AnsweringContext>
  );
}
