// Draws a Document's blocks much as Word's review view would. It guesses nothing: headings, numbers and cells come as data.
import type { Block, Mark, Paragraph, Row, Run } from "@junior-sealed/agent";
import { createContext, createElement, type ReactNode, use, useMemo } from "react";
import { useConversation } from "../conversation/conversation-context.ts";
import { Button } from "../parts/button.tsx";

/** Offsets in the document's printed text. */
export interface Passage {
  start: number;
  end: number;
  /** In a PDF or a scan, the first and the last page that it is on. */
  pages?: [first: number, last: number];
}

/** The path of the document that is being drawn. */
export const PathContext = createContext("");

const TAGS = { inserted: "ins", deleted: "del", struck: "del", hidden: "span" } as const;
const TITLES = { inserted: "Inserted", deleted: "Deleted", struck: "Struck through", hidden: "Hidden text" } as const;

function marked(words: ReactNode, marks: readonly Mark[] = []): ReactNode {
  return marks.reduceRight<ReactNode>((inner, { kind, author, moved }) => {
    const verb = moved ? (kind === "inserted" ? "Moved here" : "Moved away") : TITLES[kind];
    const className = kind === "struck" ? "deleted" : kind;
    return createElement(TAGS[kind], { title: author ? `${verb} by ${author}` : verb, className }, inner);
  }, words);
}

export function Note({ children }: { children: ReactNode }): ReactNode {
  return <span className="reader-note">{children}</span>;
}

function Words({ run, passage }: { run: Run; passage?: Passage }): ReactNode {
  const { text, offset = Number.NaN, note, unread, field } = run;
  if (note) return marked(<sup title={`${note.kind} ${note.number}`}>{note.number}</sup>, run.marks);
  if (unread) return <Note>{unread.caption}</Note>;
  const [from = 0, to = 0] = [passage?.start, passage?.end].map((at = 0) => Math.max(0, at - offset));
  const found = text.slice(from, to);
  const looks = (["bold", "italic", "underline"] as const).filter((look) => run[look]);
  // Raised figures are already characters of their own.
  const script = run.script && !/\p{N}/u.test(text) && run.script;
  const className = [...looks, run.role && `${run.role}-text`, script, field !== undefined && "form-field"]
    .filter(Boolean)
    .join(" ");
  const words = (
    <span className={className || undefined} title={field}>
      {found ? text.slice(0, from) : text}
      {found && <mark>{found}</mark>}
      {found && text.slice(to)}
    </span>
  );
  return marked(words, run.marks);
}

function ParagraphView({ paragraph, passage }: { paragraph: Paragraph; passage?: Passage }): ReactNode {
  const { runs, label, headingLevel, align, endMarks = [] } = paragraph;
  const depth = label ? `depth-${Math.min(label.level, 3)}` : "";
  const look = [headingLevel === undefined ? "paragraph" : "heading", depth, align, paragraph.verbatim && "verbatim"];
  const isWhole = (mark: Mark): boolean => runs.every(({ marks }) => marks?.some(({ kind }) => kind === mark.kind));
  const trackedEnd = endMarks.filter((mark) => !isWhole(mark));
  // The panel's own title is at level 2.
  const heading = headingLevel !== undefined && { role: "heading", "aria-level": headingLevel + 3 };
  return (
    <p className={look.filter(Boolean).join(" ")} dir="auto" {...heading}>
      {label && <span className="clause-number">{marked(`${label.text} `, endMarks.filter(isWhole))}</span>}
      <span>
        {runs.map((run, key) => createElement(Words, { key, run, passage }))}
        {trackedEnd.length > 0 && marked("¶", trackedEnd)}
      </span>
    </p>
  );
}

/** How many rows each cell covers. A cell that only continues the one above it covers none. */
function rowSpans(rows: Row[]): number[][] {
  const above = new Map<number, { spans: number[]; index: number; columns: number }>();
  return rows.map(({ cells }) => {
    const spans = cells.map(() => 1);
    const open = new Map(above);
    above.clear();
    let column = 0;
    for (const [index, { filler, blocks, span = 1 }] of cells.entries()) {
      const top = open.get(column);
      const continues = top?.columns === span && filler === "merged" && blocks.length === 0;
      if (continues) {
        top.spans[top.index] = (top.spans[top.index] ?? 1) + 1;
        spans[index] = 0;
      }
      above.set(column, continues ? top : { spans, index, columns: span });
      column += span;
    }
    return spans;
  });
}

function TableView({ rows, passage }: { rows: Row[]; passage?: Passage }): ReactNode {
  const spans = useMemo(() => rowSpans(rows), [rows]);
  const cellsOf = ({ cells }: Row, at: number): ReactNode =>
    cells.map(({ blocks, span, filler }, key) => {
      const props = { key, colSpan: span, rowSpan: spans[at]?.[key], className: filler };
      return props.rowSpan ? createElement("td", props, <Content blocks={blocks} passage={passage} />) : null;
    });
  const lines = rows.map((row, key) =>
    createElement("tr", { key, className: row.marks?.at(-1)?.kind }, cellsOf(row, key)),
  );
  return (
    <table>
      <tbody>{lines}</tbody>
    </table>
  );
}

function Attached({ name }: { name: string }): ReactNode {
  const { showBeside } = useConversation();
  const path = `${use(PathContext)}/${name}`;
  return (
    <Button icon="file" onClick={() => showBeside({ kind: "document", path })}>
      Open {name}
    </Button>
  );
}

/** The block alone, without the notes that stand beside it. */
export function BlockView({ block, passage }: { block: Block; passage?: Passage }): ReactNode {
  if (block.kind === "paragraph") return <ParagraphView paragraph={block} passage={passage} />;
  if (block.kind === "table") return <TableView rows={block.rows} passage={passage} />;
  if (block.kind === "attachment" && !block.blocks) return <Attached name={block.name} />;
  const caption = (
    <p>
      <Note>{captionOf(block)}</Note>
    </p>
  );
  if (block.kind === "unread" || !block.blocks) return caption;
  return (
    <div className="inset">
      {caption}
      <Content blocks={block.blocks} passage={passage} />
    </div>
  );
}

export function captionOf(block: Exclude<Block, { kind: "paragraph" | "table" }>): string {
  if (block.kind === "inset") return block.what;
  if (block.kind === "attachment") return `attachment: ${block.name}`;
  if (block.kind === "page" || block.kind === "unread") return block.caption ?? "";
  return `${block.kind === "sheet" ? `sheet ${block.name}` : `slide ${block.number}`}${block.hidden ? ", hidden" : ""}`;
}

export function Content({ blocks, passage }: { blocks: Block[]; passage?: Passage }): ReactNode {
  return blocks.map((block, key) => createElement(BlockView, { key, block, passage }));
}
