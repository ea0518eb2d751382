// Who changed a block and what was said of it, beside it as in Word, with the user's ways to answer.
import type { CommentThread } from "@junior-sealed/agent";
import { type ReactNode, use, useRef, useState } from "react";
import { Button } from "../parts/button.tsx";
import { LongField } from "../parts/fields.tsx";
import { inOrder } from "../parts/redline.tsx";
import { counted } from "../plain-words.ts";
import { type Answering, AnsweringContext } from "./answering.tsx";
import { Content, type Passage } from "./blocks.tsx";
import type { Change, Section } from "./sections.ts";

const LONGEST_WORDS = 70;

function quoted(text: string): string {
  const words = inOrder(text.replace(/\s+/g, " "));
  return `“${words.length > LONGEST_WORDS ? `${words.slice(0, LONGEST_WORDS)}…` : words}”`;
}

function describe({ kind, deleted, inserted }: Change): string {
  if (kind === "formatting") return inserted ? `Formatted ${quoted(inserted)}` : "Changed the formatting";
  if (kind === "move") return `Moved ${quoted(inserted || deleted)}`;
  if (kind === "cell_change") return "Changed a table's cells";
  const row = kind.startsWith("row_") ? "the row " : "";
  if (deleted && inserted) return `Replaced ${quoted(deleted)} with ${quoted(inserted)}`;
  return deleted || kind.endsWith("deletion")
    ? `Deleted ${row}${quoted(deleted)}`
    : `Inserted ${row}${quoted(inserted)}`;
}

/** `about` tells one of many alike buttons from the others, for someone who cannot see where it stands. */
function NoteButton({ name, about, onClick }: { name: string; about: string; onClick(): void }): ReactNode {
  const isBusy = use(AnsweringContext)?.isBusy;
  return (
    <button type="button" aria-label={`${name}: ${about}`} aria-disabled={isBusy} onClick={() => isBusy || onClick()}>
      {name}
    </button>
  );
}

function ChangeNote({ change }: { change: Change }): ReactNode {
  const answering = use(AnsweringContext);
  const about = describe(change);
  return (
    <div className="margin-note tracked">
      Changed by {change.author || "an unknown author"} <span>{about}</span>
      {answering && (
        <div className="buttons">
          <NoteButton name="Accept" about={about} onClick={() => answering.answer({ accept: [change.id] })} />
          <NoteButton name="Reject" about={about} onClick={() => answering.answer({ reject: [change.id] })} />
        </div>
      )}
    </div>
  );
}

function ThreadActions({ thread, answering }: { thread: CommentThread; answering: Answering }): ReactNode {
  const { id = "", caption: about = "comment" } = thread.comments[0] ?? {};
  const { answer, drafts } = answering;
  const [reply, setReply] = useState(drafts.get(id));
  const box = useRef<HTMLDivElement>(null);
  const type = (text: string | undefined): void => {
    drafts.set(id, text);
    setReply(text);
  };
  const close = (): void => {
    box.current?.focus({ preventScroll: true });
    type(undefined);
  };
  return (
    <div ref={box} tabIndex={-1}>
      {reply === undefined ? (
        <div className="buttons">
          <NoteButton name="Reply" about={about} onClick={() => type("")} />
          {!thread.resolved && <NoteButton name="Resolve" about={about} onClick={() => answer({ resolve: [id] })} />}
          <NoteButton name="Delete" about={about} onClick={() => answer({ deleteComments: [id] })} />
        </div>
      ) : (
        <>
          <LongField label="Your reply" first={reply === ""} rows={3} value={reply} onChange={type} />
          <div className="buttons">
            <NoteButton
              name="Save reply"
              about={about}
              onClick={() => reply.trim() && answer({ replies: [{ id, text: reply }] }, close)}
            />
            <NoteButton name="Cancel" about={about} onClick={close} />
          </div>
        </>
      )}
    </div>
  );
}

export function Margin({
  section: { marks, hasHidden, threads },
  changes = [],
  passage,
}: {
  section: Section;
  changes?: Change[];
  passage?: Passage;
}): ReactNode {
  const answering = use(AnsweringContext);
  const authors = [...new Set(marks.map(([author]) => author))].filter(
    (author) => !changes.some((change) => change.author === author),
  );
  if (authors.length + changes.length + threads.length === 0 && !hasHidden) return null;
  return (
    <div className="margin">
      {changes.map((change) => (
        <ChangeNote key={change.id} change={change} />
      ))}
      {authors.length > 0 && <p className="margin-note">Changed by {authors.join(", ")}</p>}
      {hasHidden && <p className="margin-note">Holds hidden text</p>}
      {threads.map((thread) => (
        <div key={thread.id} className="margin-note comment">
          {thread.comments.map(({ id, caption, blocks }) => (
            <div key={id}>
              <small className="sentence">{caption}</small>
              <Content blocks={blocks} passage={passage} />
            </div>
          ))}
          {answering && <ThreadActions thread={thread} answering={answering} />}
        </div>
      ))}
    </div>
  );
}

/** Every author of a tracked change, to answer all of theirs at once. `whyNot` is for when that cannot be done. */
export function Authors({ changes, whyNot }: { changes: Change[]; whyNot?: string }): ReactNode {
  const answering = use(AnsweringContext);
  const byAuthor = Map.groupBy(changes, ({ author }) => author || "an unknown author");
  return (
    <section className="drawer" aria-label="Changes">
      {[...byAuthor].map(([author, own]) => (
        <div key={author} className="buttons">
          <span>
            {counted(own.length, "tracked change")} by <strong>{author}</strong>
          </span>
          {answering &&
            (["accept", "reject"] as const).map((verb) => {
              const name = verb === "accept" ? "Accept all" : "Reject all";
              return (
                <Button
                  key={verb}
                  aria-label={`${name} by ${author}`}
                  aria-disabled={answering.isBusy}
                  onClick={() => answering.isBusy || answering.answer({ [verb]: own.map(({ id }) => id) })}
                >
                  {name}
                </Button>
              );
            })}
        </div>
      ))}
      {changes.length === 0 && <p className="hint">No tracked changes.</p>}
      {!answering && <p className="hint">{whyNot}</p>}
    </section>
  );
}
