import type { Attachment, Block, Document, DocumentFormat, Paragraph, Run } from "../../model/document.ts";
import { allBlocks, contentOf, paragraphsIn, wordsOf } from "../../model/query.ts";

/** An email, whichever format it was saved in. */
export interface Message {
  /** In the order in which they are shown. One with no value is left out. */
  headers: Record<string, string | undefined>;
  text: string | undefined;
  /** The HTML or RTF form of the body. */
  formatted: Document | undefined;
  attachments: Attachment[];
}

/** Messages attached more deeply than this are not read in place. */
export const MAX_NESTING = 8;
/** The signs before a quoted line. Before a figure, as in ">5 days", the sign means "more than". */
const QUOTING = /^((?:>[ \t]?)*>(?![\d=\p{Sc}])[ \t]?)/mu;

export function mailbox(name: string | undefined, address: string | undefined): string {
  return name && address && name !== address ? `${name} <${address}>` : name || address || "";
}

export function mailDocument(format: DocumentFormat, body: Block[]): Document {
  return { format, body, margins: [], threads: [] };
}

export function messageBlocks({ headers, text = "", formatted, attachments }: Message): Block[] {
  const lines = Object.entries(headers).flatMap(([name, value]): Run[] =>
    value ? [{ text: `${name}:`, bold: true }, { text: ` ${value.replace(/\s+/g, " ").trim()}\n` }] : [],
  );
  const head = lines.length > 0 ? [verbatim([...lines, { text: "\n" }])] : [];
  const rich = formatted && contentOf(formatted);
  return [...head, ...(rich && prefersFormatted(rich, text) ? rich : [plainBody(text)]), ...attachments];
}

function verbatim(runs: Run[]): Paragraph {
  return { kind: "paragraph", runs, verbatim: true };
}

function plainBody(text: string): Paragraph {
  const parts = text.replace(/\r\n?/g, "\n").replace(/^\n+/, "").trimEnd().split(QUOTING);
  const runs = parts.map((part, index): Run => (index % 2 ? { text: part, role: "layout" } : { text: part }));
  return verbatim(runs.filter((run) => run.text));
}

/** The plain form may be a stub. It also cannot show struck words, raised figures or the columns of a table. */
function prefersFormatted(blocks: Block[], plain: string): boolean {
  const runs = paragraphsIn(blocks).flatMap((paragraph) => paragraph.runs);
  const length = wordsOf(runs, "full").length;
  if (!plain.trim() || length > 2 * plain.length + 40) return true;
  const isStruck = ({ marks }: Run): boolean => marks?.some(({ kind }) => kind !== "hidden") ?? false;
  const isGrid = (block: Block): boolean =>
    block.kind === "table" && block.rows.filter(({ cells }) => cells.length > 1).length > 1;
  return (
    runs.some((run) => isStruck(run) || (run.script && /\d/.test(run.text))) || [...allBlocks(blocks)].some(isGrid)
  );
}
