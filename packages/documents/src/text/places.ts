// Finding the way around a printed document: its places, its lines and the text that is not live.
import type { Anchor, PrintedDocument, Span } from "./printed.ts";

/** From `start` up to, but not including, `end`. */
export interface Range {
  start: number;
  end: number;
}

/** Text that a document holds, but not as its live wording. */
export type NotLive = Span & { kind: "deleted" | "hidden" | "comment" };

/** The index of the last item whose key is at most `value`, or -1. The keys ascend. */
export function lastAtMost<Item>(items: Item[], value: number, key: (item: Item) => number): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (key(items[middle] as Item) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export function anchorAt({ anchors }: PrintedDocument, offset: number): Anchor | undefined {
  return anchors[lastAtMost(anchors, offset, (anchor) => anchor.offset)];
}

/** The clause or page that holds `offset`; empty where there is none. */
export function placeAt(document: PrintedDocument, offset: number): string {
  return anchorAt(document, offset)?.label ?? "";
}

/** A place as an error may name it. One such as `under “Fees”` quotes the document, which errors must not do. */
export function placeForError(place: string | undefined): string {
  return place && !place.includes("“") ? place : "unnumbered text";
}

/** The first struck, hidden or comment text that `range` touches. */
export function notLiveIn({ spans }: PrintedDocument, { start, end }: Range): NotLive | undefined {
  return spans.find(
    (span): span is NotLive =>
      span.start < end && span.end > start && !["markup", "layout", "inserted"].includes(span.kind),
  );
}

/** Such as `deleted by Ann`. */
export function describeNotLive({ kind, author }: NotLive): string {
  return author ? `${kind} by ${author}` : kind;
}

/** A stretch of the text. One that starts inside struck, hidden or comment text has that mark put back in front. */
export function markedSlice(document: PrintedDocument, { start, end }: Range): string {
  const mark = notLiveIn(document, { start, end: start + 1 });
  return (mark ? `[${describeNotLive(mark)}, continued: ` : "") + document.text.slice(start, end);
}

export function lineStartAt(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

export function lineEndAt(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end < 0 ? text.length : end;
}

export function countLineEnds(text: string, { start, end }: Range): number {
  let count = 0;
  for (let at = text.indexOf("\n", start); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** `offset`, or the one before it where a cut there would split a character in two. */
export function wholeCharacter(text: string, offset: number): number {
  return offset > 0 && /[\udc00-\udfff]/.test(text.charAt(offset)) ? offset - 1 : offset;
}
