// A Word file's tracked changes and comments, as a person reviews them.

import { createHash } from "node:crypto";
import type { XmlElement } from "../../../containers/xml.ts";
import { allParagraphs, type WordDocument } from "../../../formats/docx/load-docx.ts";
import type { WordMark, WordParagraph } from "../../../formats/docx/paragraphs.ts";
import { citeDocx } from "../../../formats/docx/read-docx.ts";
import type { Comment, Document } from "../../../model/document.ts";
import { contentOf, hasMark, paragraphsIn, wordsOf } from "../../../model/query.ts";
import { lastAtMost } from "../../../text/places.ts";
import { printNoteReference } from "../../../text/print.ts";
import type { Piece } from "../../../text/word-diff.ts";
import { shortenContext } from "../../../text/word-diff.ts";
import { type ChangeKind, type FoundChange, findChanges } from "./find-changes.ts";

export interface TrackedChange {
  /** It follows from the change itself, so an id from before the file was saved again never names another change. */
  id: string;
  kind: ChangeKind;
  author: string;
  /** As the file gives it. */
  date?: string;
  place: string;
  /** The words that it takes away and the words that it adds; for formatting, the words that it sets. */
  deleted: string;
  inserted: string;
  /** The change among the words around it. */
  pieces: Piece[];
  /** The `id` of each of its marks in the Document. */
  markIds: string[];
}

export interface ListedComment {
  id: string;
  author: string;
  day?: string;
  text: string;
}

export interface Thread extends ListedComment {
  place: string;
  /** The start of the wording that it is attached to. */
  about: string;
  resolved: boolean;
  replies: ListedComment[];
}

export interface Review {
  document: Document;
  changes: (TrackedChange & { found: FoundChange })[];
  comments: Thread[];
}

export function reviewOf(word: WordDocument): Review {
  const document = citeDocx(word);
  const byPart = groupByPart(allParagraphs(word));
  const taken = new Set<string>();
  const changes = findChanges(word.wordPackage).map((found) => {
    const paragraphs = paragraphsOf(found, byPart.get(found.part.path) ?? []);
    const { kind, author, elements } = found;
    const pieces = piecesOf(found, paragraphs);
    const words = (wanted: Piece["kind"]): string =>
      pieces.flatMap((piece) => (piece.kind === wanted ? piece.text : [])).join("");
    const [deleted, inserted] = [words("deleted"), words("inserted")];
    const markIds = elements.flatMap((element) => element.attribute("w:id") ?? []);
    let id = "";
    for (let round = 0; !id || taken.has(id); round++) {
      id = `c${createHash("sha256")
        .update(JSON.stringify([round, markIds, kind, author, deleted, inserted]))
        .digest("hex")
        .slice(0, 5)}`;
    }
    taken.add(id);
    const date = elements[0]?.attribute("w:date");
    const place = paragraphs[0]?.place ?? (found.part.root.name === "w:document" ? "" : found.part.root.name.slice(2));
    return {
      id,
      kind,
      author,
      ...(date && { date }),
      place,
      deleted,
      inserted,
      pieces: shortenContext(pieces),
      markIds,
      found,
    };
  });
  return { document, changes, comments: threadsOf(document) };
}

function groupByPart(paragraphs: WordParagraph[]): Map<string, WordParagraph[]> {
  const parts = new Map<string, WordParagraph[]>();
  for (const paragraph of paragraphs.flatMap((one) => [one, ...one.twins.filter(({ part }) => part !== one.part)])) {
    if (!parts.get(paragraph.part)?.push(paragraph)) parts.set(paragraph.part, [paragraph]);
  }
  for (const own of parts.values()) own.sort((a, b) => a.element.start - b.element.start);
  return parts;
}

/** A change to a row or a table has no paragraph of its own, and is placed by those that follow it. */
function paragraphsOf({ paragraphs, elements, kind }: FoundChange, inPart: WordParagraph[]): WordParagraph[] {
  const indexAt = (offset: number): number => lastAtMost(inPart, offset, ({ element }) => element.start);
  const own = [...paragraphs].flatMap((element) => {
    const paragraph = inPart[indexAt(element.start)];
    return paragraph?.element === element ? paragraph : [];
  });
  const first = indexAt(elements[0]?.start ?? 0) + 1;
  const row = kind.startsWith("row_") ? inPart[first]?.cell?.row : undefined;
  if (row) return inPart.slice(first, indexAt(row.end) + 1);
  return own.length > 0 || paragraphs.size > 0 ? own : inPart.slice(first, first + 1);
}

function piecesOf({ elements }: FoundChange, paragraphs: WordParagraph[]): Piece[] {
  const own = new Set<XmlElement | undefined>(elements);
  const pieces: Piece[] = [];
  const add = (text: string, marks: readonly WordMark[], isRestyled = false): void => {
    const mark = marks.findLast(({ element }) => own.has(element));
    if (!mark && hasMark(marks, "deleted")) return;
    const kind = mark?.kind === "deleted" ? "deleted" : mark || isRestyled ? "inserted" : "same";
    const last = pieces.at(-1);
    if (last?.kind === kind) last.text += text;
    else if (text) pieces.push({ kind, text });
  };
  const isFormatting = !elements.some(({ name }) => /^w:(?:ins|del|move)/.test(name));
  for (const [index, { inlines, endMarks, cell, drawings }] of paragraphs.entries()) {
    if (index > 0 && cell?.column) add(" | ", []);
    for (const { text, marks, note, format } of inlines) {
      const shown = note ? printNoteReference(note) : text.replaceAll("\v", " ");
      add(shown, marks, isFormatting && own.has(format?.child("w:rPrChange")));
    }
    for (const { what, marks } of drawings) if (marks.some(({ element }) => own.has(element))) add(`[${what}]`, marks);
    const next = paragraphs[index + 1];
    if (!cell && endMarks.some(({ element }) => own.has(element))) add("¶", endMarks);
    if (next && !next.cell?.column) add("\n", []);
  }
  return pieces;
}

function threadsOf(document: Document): Thread[] {
  const places = new Map<string, string>();
  for (const { threadIds = [], place = "" } of paragraphsIn(contentOf(document)))
    for (const id of threadIds) places.set(id, place);
  const remarkOf = ({ id, author = "", day, blocks }: Comment): ListedComment => {
    const text = paragraphsIn(blocks).map(({ runs }) => wordsOf(runs, "unhidden"));
    return { id, author, ...(day && { day }), text: text.join("\n") };
  };
  return document.threads.flatMap(({ id, comments: [first, ...replies], target, resolved = false }) =>
    first
      ? {
          ...remarkOf(first),
          place: places.get(id) ?? "",
          about: target?.text ?? "",
          resolved,
          replies: replies.map(remarkOf),
        }
      : [],
  );
}
