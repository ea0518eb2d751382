// A Document as a screen needs it. Search hits and quotations are offsets in the printed text, so each run says where
// it was printed, and the words that the printer would add come ready-made.
import type { Block, CommentThread, Document, Run } from "../model/document.ts";
import { allBlocks, contentOf } from "../model/query.ts";
import { describeComment, describePage, describeUnread, printDocument } from "./print.ts";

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
  const marks = spans.filter(({ kind }) => kind !== "markup" && kind !== "layout");
  return { ...document, reviewMarks: marks.map(({ start, end }) => ({ start, end })) };
}

function addCaption(block: Block): void {
  if (block.kind === "page") block.caption = describePage(block);
  if (block.kind === "unread") block.caption = describeUnread(block);
}

function addCaptions(thread: CommentThread): void {
  for (const comment of thread.comments) comment.caption = describeComment(thread, comment);
}
