import { DocumentError, refusal } from "../errors.ts";
import { foldTypography } from "../text/look-alikes.ts";
import { escapePattern } from "../text/match.ts";
import { diffWords } from "../text/word-diff.ts";
import { curlQuotes } from "./quotes.ts";

export interface TextEdit {
  oldText: string;
  newText: string;
  /** Make the change wherever `oldText` stands as whole words. */
  all?: boolean | undefined;
}

/** An edit with its place in the text as it is read, where every line ends in `\n`. */
interface PlacedEdit extends TextEdit {
  start: number;
  number: number;
}

const WORD = "[\\p{Ll}\\p{Lu}\\p{Nd}]";

const unifyLineEnds = (text: string): string => text.replace(/\r\n?/g, "\n");

function locate(text: string, oldText: string, all: boolean, number: number, name: string): number[] {
  // One place is told from its look-alikes by its exact quotes, but "every place" takes them all.
  const exact = !all && text.includes(oldText);
  const [within, sought] = exact ? [text, oldText] : [foldTypography(text), foldTypography(oldText)];
  const whole = new RegExp(`(?!(?<=${WORD})${WORD})${escapePattern(sought)}(?!(?<=${WORD})${WORD})`, "gu");
  const everywhere = all && sought ? Array.from(within.matchAll(whole), ({ index }) => index) : [];
  if (everywhere.length > 0) return everywhere;
  const start = sought && !all ? within.indexOf(sought) : -1;
  if (start < 0) {
    const advice = /\.x?html?$/i.test(name)
      ? "A web page is edited as its source, so choose words that no tag, entity or line end parts."
      : "Read the file and copy the words exactly.";
    throw new DocumentError(
      "edit_not_found",
      `The oldText of edit ${number} is not in ${name}. ${advice} Nothing was changed.`,
    );
  }
  if (within.includes(sought, start + 1)) {
    throw new DocumentError(
      "edit_ambiguous",
      `The oldText of edit ${number} occurs more than once in ${name}. Add the words around it. Nothing was changed.`,
    );
  }
  return [start];
}

function place(text: string, edits: TextEdit[], name: string): PlacedEdit[] {
  const placed = edits.flatMap((edit, index) => {
    const [oldText, newText, number] = [unifyLineEnds(edit.oldText), unifyLineEnds(edit.newText), index + 1];
    return locate(text, oldText, edit.all ?? false, number, name).map((start) => ({ oldText, newText, start, number }));
  });
  placed.sort((a, b) => a.start - b.start);
  for (const [index, edit] of placed.entries()) {
    const next = placed[index + 1];
    if (next && next.start < edit.start + edit.oldText.length) {
      throw refusal(
        `Edits ${edit.number} and ${next.number} overlap in ${name}. Join them into one. Nothing was changed.`,
      );
    }
  }
  return placed;
}

/**
 * Applies edits that each match one place in `text` as it stands. Words that an edit leaves alone are copied from
 * `text`, with their own quotes and line ends; a new line ends as the line that it is put in does.
 */
export function editText(text: string, edits: TextEdit[], name: string): string {
  const read = unifyLineEnds(text);
  const firstLineEnd = /\r\n|\r|\n/.exec(text)?.[0] ?? "\n";
  const lineEnd = /\r\n|\r|\n/g;
  const parts: string[] = [];
  let readAt = 0;
  let at = 0;
  const take = (length: number): string => {
    const from = at;
    for (let n = 0; n < length; n++) at += text[at] === "\r" && text[at + 1] === "\n" ? 2 : 1;
    readAt += length;
    return text.slice(from, at);
  };

  for (const { oldText, newText, start } of place(read, edits, name)) {
    parts.push(take(start - readAt));
    const found = read.slice(start, start + oldText.length);
    // Only where the file proved to be curly: in JSON or code, a straight quote must stay straight.
    const curly = /[‘’“”]/.test(found) && !/[‘’“”]/.test(oldText) && !/["']/.test(found);
    const aboutTypography = foldTypography(oldText) === foldTypography(newText);
    for (const piece of diffWords(oldText, newText, aboutTypography ? undefined : foldTypography)) {
      if (piece.kind === "same") parts.push(take(piece.text.length));
      else if (piece.kind === "deleted") take(piece.text.length);
      else {
        lineEnd.lastIndex = at;
        const words = curly ? curlQuotes(piece.text, parts.at(-1)?.at(-1) ?? "") : piece.text;
        parts.push(words.replaceAll("\n", lineEnd.exec(text)?.[0] ?? firstLineEnd));
      }
    }
  }
  return parts.join("") + text.slice(at);
}
