import { packedDay } from "../../build/word-97.ts";
import type { Range } from "../../text/places.ts";
import { countedString, ranges, type TableName, type WordFile } from "./word-file.ts";

/** Something that belongs at one position of the body. */
export type Reference =
  | { kind: "footnote" | "endnote"; text: Range }
  | { kind: "comment"; text: Range; author: string; tag: string; day: string | undefined; isReply: boolean }
  | { kind: "commentStart"; tag: string };

const COMMENT_BYTES = 30;
const THREAD_BYTES = 18;

/** The notes and comments of the body, by position. */
export function readReferences(file: WordFile): Map<number, Reference[]> {
  const references = new Map<number, Reference[]>();
  const add = (position: number, reference: Reference): void => {
    if (!references.get(position)?.push(reference)) references.set(position, [reference]);
  };
  const bookmarks = file.strings("commentBookmarks");
  for (const [index, { start }] of ranges(file.table("commentStarts"), 4).entries()) {
    add(start, { kind: "commentStart", tag: bookmarks[index]?.extra.toString("hex", 2, 6) ?? "" });
  }
  for (const kind of ["footnote", "endnote"] as const) {
    const texts = storyParts(file, `${kind}Texts`, file.story(`${kind}s`));
    for (const [index, { start }] of ranges(file.table(`${kind}References`), 2).entries()) {
      const text = texts[index];
      if (text) add(start, { kind, text });
    }
  }
  const texts = storyParts(file, "commentTexts", file.story("comments"));
  const authors = commenters(file.table("commenters"));
  for (const [index, { start, data }] of ranges(file.table("commentReferences"), COMMENT_BYTES).entries()) {
    const [text, author = ""] = [texts[index], authors[data.readUInt16LE(20)]];
    const thread = file.table("commentThreads").subarray(index * THREAD_BYTES);
    const [time, depth] = thread.length >= THREAD_BYTES ? [thread.readUInt32LE(0), thread.readUInt32LE(6)] : [0, 0];
    const tag = data.toString("hex", 26);
    if (text) add(start, { kind: "comment", text, author, tag, day: packedDay(time), isReply: depth > 0 });
  }
  return references;
}

/** The ranges into which a table cuts a story. */
export function storyParts(file: WordFile, table: TableName, story: Range): Range[] {
  return ranges(file.table(table), 0).map(({ start, end }) => {
    return { start: story.start + start, end: Math.min(story.start + end, story.end) };
  });
}

function commenters(table: Buffer): string[] {
  const names: string[] = [];
  for (let at = 0; at + 2 <= table.length; at += 2 + 2 * table.readUInt16LE(at)) names.push(countedString(table, at));
  return names;
}
