// A Document as a screen needs it. Search hits and quotations are offsets in the printed text, so each run says where
// it was printed, and the words that the printer would add come ready-made.
import type { Block, CommentThread, Document, Run } from "../model/document.ts";
import { allBlocks, contentOf } from "../model/query.ts";
import { describeComment, describePage, describeUnread, printDocument } from "./print.ts";
import type { Span } from "./printed.ts";

export interface ShownDocument extends Document {
  /** Changes and comments in the order of the text, for stepping through them. */
  reviewMarks: { start: number; end: number }[];
}

/** Adds `offset` to each run, and `caption` to each page, comment and thing that was not read. In place. */
export function layOutDocument(document: Document): ShownDocument {
  const { spans } = printDocument(document, (run: Run, offset: number) => {
    run.offset = offset;
    if (run.unread) run.unread.caption = describeUnread(run.unread);
  });
  for (const block of allBlocks(contentOf(document))) addCaption(block);
  for (const thread of document.threads) addCaptions(thread);
  return { ...document, reviewMarks: reviewMarksOf(spans) };
}

/** A deletion and the insertion that replaces it are one mark. */
function reviewMarksOf(spans: Span[]): ShownDocument["reviewMarks"] {
  const markupEnds = new Map(spans.flatMap(({ kind, start, end }) => (kind === "markup" ? [[start, end]] : [])));
  const pastMarkup = (offset: number): number => {
    const end = markupEnds.get(offset) ?? offset;
    return end > offset ? pastMarkup(end) : offset;
  };
  const marks: Span[] = [];
  for (const span of spans.filter(({ kind }) => kind !== "markup" && kind !== "layout")) {
    const last = marks.at(-1);
    const follows = last?.kind === "deleted" && last.author === span.author && pastMarkup(last.end) === span.start;
    if (follows && span.kind === "inserted") marks[marks.length - 1] = { ...span, start: last.start };
    else marks.push(span);
  }
  return marks.map(({ start, end }) => ({ start, end }));
}

function addCaption(block: Block): void {
  if (block.kind === "page") block.caption = describePage(block);
  if (block.kind === "unread") block.caption = describeUnread(block);
}

function addCaptions(thread: CommentThread): void {
  for (const comment of thread.comments) comment.caption = describeComment(thread, comment);
}
