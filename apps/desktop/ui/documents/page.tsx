import type { PrintedDocument, Span } from "@junior-sealed/agent";
import { createElement, memo, type ReactNode, useMemo } from "react";
import { type Block, grouped, layOut, type Run, splitRuns } from "./layout.ts";

export interface Passage {
  start: number;
  end: number;
}

const TAGS = { inserted: "ins", deleted: "del", hidden: "span" } as const;
const VERBS = { inserted: "Inserted", deleted: "Deleted", hidden: "Hidden text" } as const;

const isChange = (span: Span): span is Span & { kind: keyof typeof TAGS } => span.kind in TAGS;

function Words({ runs, passage }: { runs: Run[]; passage?: Passage }): ReactNode {
  return runs.map((run) => {
    if (run.note) return createElement("span", { key: run.start, className: "reader-note" }, run.text);
    const [before, rest] = splitRuns([run], (passage?.start ?? 0) - run.start);
    const [marked, after] = splitRuns(rest, (passage?.end ?? 0) - (rest[0]?.start ?? 0));
    const words = createElement(
      "span",
      { key: run.start },
      before[0]?.text,
      marked[0] && <mark>{marked[0].text}</mark>,
      after[0]?.text,
    );
    return run.marks.filter(isChange).reduceRight<ReactNode>((inner, { kind, author }) => {
      const title = author ? `${VERBS[kind]} by ${author}` : kind === "deleted" ? "Struck through" : VERBS[kind];
      return createElement(TAGS[kind], { key: run.start, title, className: kind }, inner);
    }, words);
  });
}

/** Who changed the paragraph and what was said of it, beside it as in Word. */
function Margin({ blocks, passage }: { blocks: Block[]; passage?: Passage }): ReactNode {
  const changes = blocks
    .flatMap(({ label, cells }) => [...label, ...cells.flat()])
    .flatMap(({ marks }) => marks.filter(isChange));
  const authors = [...new Set(changes.flatMap(({ author }) => author ?? []))];
  const comments = blocks.flatMap((block) => block.comments);
  const hidden = changes.some(({ kind }) => kind === "hidden");
  if (authors.length === 0 && comments.length === 0 && !hidden) return null;
  return (
    <div className="margin">
      {authors.length > 0 && <p className="margin-note">Changed by {authors.join(", ")}</p>}
      {hidden && <p className="margin-note">Holds hidden text</p>}
      {comments.map(({ heading, runs }, index) => (
        <p key={index} className="margin-note comment">
          <small className="sentence">{heading}</small> <Words runs={runs} passage={passage} />
        </p>
      ))}
    </div>
  );
}

const Group = memo(function Group({ blocks, passage }: { blocks: Block[]; passage?: Passage }): ReactNode {
  const [first] = blocks;
  if (!first) return null;
  const body =
    first.kind === "row" ? (
      <table>
        <tbody>
          {blocks.map(({ start, cells }) => (
            <tr key={start}>
              {cells.map((runs, key) => createElement("td", { key }, <Words runs={runs} passage={passage} />))}
            </tr>
          ))}
        </tbody>
      </table>
    ) : (
      <p className={`${first.kind} depth-${first.depth}`}>
        {first.label.length > 0 && (
          <span className="clause-number">
            <Words runs={first.label} passage={passage} />
          </span>
        )}
        <span>
          <Words runs={first.cells.flat()} passage={passage} />
        </span>
      </p>
    );
  return (
    <div className="block">
      <Margin blocks={blocks} passage={passage} />
      <div className="wording">{body}</div>
    </div>
  );
});

export function Page({ document, passage }: { document: PrintedDocument; passage?: Passage }): ReactNode {
  const groups = useMemo(() => grouped(layOut(document)), [document]);
  const touches = (blocks: Block[]): boolean =>
    blocks.some(({ start, end }) => passage && passage.start <= end && start < passage.end);
  return (
    <div className={`page ${document.format}`}>
      {groups.map((blocks) => (
        <Group key={blocks[0]?.start} blocks={blocks} passage={touches(blocks) ? passage : undefined} />
      ))}
    </div>
  );
}
