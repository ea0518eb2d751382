import { type DecodedText, decodeText, encodeText } from "../containers/encoding.ts";
import { refusal } from "../errors.ts";
import type { Change } from "../text/word-diff.ts";
import { lineChanges } from "../text/word-diff.ts";
import { guardCsv } from "../write/csv.ts";
import { editText, type TextEdit } from "./edit-text.ts";

/** A text file's next bytes, and how its text then differs. */
export interface TextFileChange {
  bytes: Uint8Array;
  changes: Change[];
  /** Whether cells that look like formulas were made text. */
  guarded: boolean;
}

const isSpreadsheet = (name: string): boolean => /\.[ct]sv$/i.test(name);

function finish(old: DecodedText, text: string, name: string): TextFileChange {
  if (!text.isWellFormed() && old.text.isWellFormed()) {
    throw refusal(`The new text of ${name} holds half of a character. Write it again.`);
  }
  const safe = isSpreadsheet(name) ? guardCsv(text, old.text) : text;
  return { bytes: encodeText({ ...old, text: safe }), changes: lineChanges(old.text, safe), guarded: safe !== text };
}

/** Edits a text file. Every byte outside the changed words stays as it was. */
export function editTextFile(bytes: Uint8Array, edits: TextEdit[], name: string): TextFileChange {
  const old = decodeText(bytes);
  if (Buffer.compare(encodeText(old), bytes) !== 0) {
    throw refusal(
      `${name} is not validly encoded, so an edit would change other parts of it. Save it again as UTF-8 first.`,
    );
  }
  return finish(old, editText(old.text, edits, name), name);
}

/** A text file with this content: UTF-8 when it is new, else in the encoding and line ends of the one it replaces. */
export function writeTextFile(content: string, name: string, replaced?: Uint8Array): TextFileChange {
  const text = content.replace(/^\ufeff/, "");
  if (!replaced?.length) {
    // Excel reads a CSV without the mark in the system's old code page, and garbles § and curly quotes.
    const bom = text !== content || (isSpreadsheet(name) && /\P{ASCII}/u.test(text));
    return finish({ text: "", encoding: "utf-8", bom }, text, name);
  }
  const old = decodeText(replaced);
  const lineEnd = /\r\n|\r|\n/.exec(old.text)?.[0];
  return finish(old, lineEnd && !text.includes("\r") ? text.replaceAll("\n", lineEnd) : text, name);
}
