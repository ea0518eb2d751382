import type { Field } from "../../formats/docx/paragraphs.ts";
import { diffWords } from "../../text/word-diff.ts";
import { inlineAt, type LiveWording } from "./live-wording.ts";
import { looseForm } from "./wanted-rows.ts";

/** `text` takes the place of `[from, to)` in some wordings joined by newlines. */
export interface Replacement {
  from: number;
  to: number;
  text: string;
}

export function joinedText(wordings: LiveWording[]): string {
  return wordings.map(({ text }) => text).join("\n");
}

/** The fewest whole words to change so that `wordings` read as `wanted`. */
export function replacementsFor(wordings: LiveWording[], wanted: string, isTypographic: boolean): Replacement[] {
  const text = joinedText(wordings);
  const found: Replacement[] = [];
  let at = 0;
  for (const piece of diffWords(text, wanted, isTypographic ? undefined : looseForm)) {
    const to = piece.kind === "inserted" ? at : at + piece.text.length;
    const last = found.at(-1);
    if (piece.kind === "inserted" && last?.to === at) last.text += piece.text;
    else if (piece.kind !== "same") found.push({ from: at, to, text: piece.kind === "inserted" ? piece.text : "" });
    at = to;
  }
  return found.length > 0 ? widenedToFields(found, text, fieldsOf(wordings)) : found;
}

export function changedLength(replacements: Replacement[]): number {
  return replacements.reduce((total, { from, to, text }) => total + to - from + text.length, 0);
}

function fieldsOf(wordings: LiveWording[]): (Field | undefined)[] {
  return wordings.flatMap(({ paragraph, offsets }) => {
    const hasFields = paragraph.inlines.some(({ field }) => field);
    return [...offsets.map((offset) => (hasFields ? inlineAt(paragraph, offset)?.field : undefined)), undefined];
  });
}

/** Word would overwrite a change inside a field at its next update, so the whole field gives way to plain text. */
function widenedToFields(replacements: Replacement[], text: string, fields: (Field | undefined)[]): Replacement[] {
  const isInside = (index: number): boolean => fields[index] !== undefined && fields[index] === fields[index - 1];
  const widened: Replacement[] = [];
  for (const [index, { from, to, text: words }] of replacements.entries()) {
    let current = widened.at(-1);
    if (current?.to !== from) {
      let start = from;
      while (isInside(start)) start--;
      current = { from: start, to: from, text: text.slice(start, from) };
      widened.push(current);
    }
    const limit = replacements[index + 1]?.from ?? text.length;
    let end = to;
    while (end < limit && isInside(end)) end++;
    current.text += words + text.slice(to, end);
    current.to = end;
  }
  return widened;
}
