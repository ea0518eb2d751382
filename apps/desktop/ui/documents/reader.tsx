import { type ReactNode, useEffect, useRef, useState } from "react";
import { useQuery } from "../calls/use-query.ts";
import { type Beside, useConversation } from "../conversation/conversation-context.ts";
import { IconButton } from "../parts/icon.tsx";
import { Busy, Notice, ProblemNotice } from "../parts/notice.tsx";
import { SCROLLABLE } from "../parts/scrollable.ts";
import { SearchBox } from "../parts/search-box.tsx";
import { counted } from "../plain-words.ts";
import { Page } from "./page.tsx";

export function Reader({
  target,
  revision,
}: {
  target: Extract<Beside, { kind: "document" }>;
  revision: string;
}): ReactNode {
  const { id } = useConversation();
  const { path, quotation, hit } = target;
  const { data, problem, update, reload } = useQuery("readDocument", { id, path, quotation }, revision);
  const [words, setWords] = useState("");
  const [step, setStep] = useState<{ target: Beside; words: string; index: number }>();
  const scroller = useRef<HTMLElement>(null);
  const document = problem ? undefined : data?.document;
  const found = useQuery("findInDocument", { id, path, words }, revision).data;
  // The places to step through: those with the words, or else the tracked changes and comments.
  const stops = (words ? (found?.words === words ? found.matches : []) : document?.reviewMarks) ?? [];
  const index = step?.target === target && step.words === words ? step.index : words ? 0 : -1;
  const passage = stops[index] ?? data?.passage ?? hit;
  const move = (by: number): void =>
    setStep({ target, words, index: (Math.max(index, by < 0 ? 0 : -1) + by + stops.length) % stops.length });

  useEffect(() => {
    scroller.current?.querySelector("mark")?.scrollIntoView({ block: "center" });
  }, [passage?.start, target, document === undefined]);

  const total = words
    ? found?.words === words
      ? `${stops.length} found`
      : "Looking…"
    : stops.length > 0
      ? counted(stops.length, "review mark")
      : "";
  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it hears Enter from the search box inside it */}
      <div
        className="panel-tools"
        onKeyDown={({ key, shiftKey, target }) =>
          key === "Enter" && target instanceof HTMLInputElement && stops.length > 0 && move(shiftKey ? -1 : 1)
        }
      >
        <SearchBox label="Find in this document" onSearch={setWords} />
        <small role="status">{stops[index] ? `${index + 1} of ${total}` : total}</small>
        {stops.length > 0 && <IconButton className="upward" icon="back" label="Previous" onClick={() => move(-1)} />}
        {stops.length > 0 && <IconButton className="upward" icon="forward" label="Next" onClick={() => move(1)} />}
      </div>
      {document && quotation && !data?.passage && (
        <Notice tone="warning">The document has changed, and no longer holds that passage.</Notice>
      )}
      <section ref={scroller} className="reading" aria-label="Document" {...SCROLLABLE}>
        <ProblemNotice problem={problem} retry={reload} />
        {!data && !problem && <Busy>{update?.progress ?? "Reading…"}</Busy>}
        {document && <Page document={document} passage={passage} />}
      </section>
    </>
  );
}
