import { refusal } from "../../errors.ts";
import { fullText, type Inline, NOTE_SIGN, type WordParagraph } from "../../formats/docx/paragraphs.ts";
import { stringOf } from "../../formats/docx/properties.ts";
import { hasMark } from "../../model/query.ts";
import { printNoteReference } from "../../text/print.ts";
import type { Piece } from "../../text/word-diff.ts";
import type { QuoteStyle } from "../quotes.ts";
import { inlineAt, type LiveWording } from "./live-wording.ts";
import { hasFollower, type Plan, planFor } from "./plan.ts";
import { joinedText, type Replacement } from "./replacements.ts";
import { addingFormat, replacingFormat } from "./run-formats.ts";

/** Turns changes to wording into one edit's plan, and keeps the account of them that an approval shows. */
export class Planner {
  readonly plan: Plan = new Map();
  readonly pieces: Piece[] = [];
  readonly paragraphs: WordParagraph[];
  readonly quote: QuoteStyle;
  readonly #mayUnbind: boolean;

  constructor(paragraphs: WordParagraph[], quote: QuoteStyle, mayUnbind = false) {
    this.#mayUnbind = mayUnbind;
    this.paragraphs = paragraphs;
    this.quote = quote;
  }

  show(kind: Piece["kind"], printed: string): void {
    const text = printed.replaceAll("\v", "\n");
    const last = this.pieces.at(-1);
    if (last?.kind === kind) last.text += text;
    else if (text) this.pieces.push({ kind, text });
  }

  replace(wordings: LiveWording[], replacements: Replacement[]): void {
    const text = joinedText(wordings);
    let at = 0;
    for (const { from, to, text: typed } of replacements) {
      const words = this.quote(typed, text.slice(0, from));
      this.show("same", text.slice(at, from));
      this.show("deleted", text.slice(from, to));
      this.show("inserted", words);
      at = to;
      let start = 0;
      for (const [index, wording] of wordings.entries()) {
        const end = start + wording.text.length;
        const range = [Math.max(from - start, 0), Math.max(to - start, 0)] as const;
        const deleted = wording.offsets.slice(...range);
        this.#deleteCharacters(wording.paragraph, deleted);
        const next = wordings[index + 1];
        if (next && from <= end && to > end) this.#join(wording.paragraph, next.paragraph);
        if (words && to >= start && to <= end) this.#add(wording, to - start, words, deleted);
        start = end + 1;
      }
    }
    this.show("same", text.slice(at));
  }

  /** Deletes all of a paragraph that is not deleted yet, hidden text and note references too. */
  remove(paragraph: WordParagraph, isInDeletedRow = false): void {
    let start = 0;
    for (const { text, marks } of paragraph.inlines) {
      const offsets = Array.from({ length: text.length }, (_, index) => start + index);
      if (!hasMark(marks, "deleted")) this.#deleteCharacters(paragraph, offsets);
      start += text.length;
    }
    if (hasMark(paragraph.endMarks, "deleted")) return;
    planFor(this.plan, paragraph).end = isInDeletedRow || hasFollower(paragraph) ? "deleted" : "emptied";
  }

  /** Deletes the references to the notes that `isGone` picks. */
  removeNotes(paragraph: WordParagraph, isGone: (printed: string) => boolean): void {
    let start = 0;
    for (const { text, note, marks } of paragraph.inlines) {
      const printed = note && printNoteReference(note);
      if (printed && !hasMark(marks, "deleted") && isGone(printed) && !this.plan.get(paragraph)?.deleted.has(start)) {
        this.#deleteCharacters(paragraph, [start]);
        this.show("deleted", printed);
      }
      start += text.length;
    }
  }

  #deleteCharacters(paragraph: WordParagraph, offsets: number[]): void {
    for (const offset of offsets) {
      checkEditable(inlineAt(paragraph, offset), this.#mayUnbind);
      planFor(this.plan, paragraph).deleted.add(offset);
    }
  }

  #join(first: WordParagraph, second: WordParagraph): void {
    for (const paragraph of this.paragraphs.slice(this.paragraphs.indexOf(first), this.paragraphs.indexOf(second))) {
      if (!hasFollower(paragraph)) {
        throw refusal(
          "It would join paragraphs across a table, a section break or a note. Edit each of them on its own.",
        );
      }
      if (!hasMark(paragraph.endMarks, "deleted")) planFor(this.plan, paragraph).end = "deleted";
    }
  }

  #add({ paragraph, offsets, text }: LiveWording, index: number, words: string, replaced: number[]): void {
    const whole = fullText(paragraph);
    const previous = offsets[index - 1];
    let offset = previous === undefined ? (offsets[0] ?? whole.length) : previous + 1;
    // A note belongs to the sentence before it, not to the one that we add.
    while (replaced.length === 0 && /^\s/.test(words) && whole[offset] === NOTE_SIGN) offset++;
    const [before, after] = [inlineAt(paragraph, offset - 1), inlineAt(paragraph, offset)];
    const holdsParagraph = (inline: Inline | undefined): boolean =>
      (inline?.control?.start ?? Infinity) < paragraph.element.start;
    if (before?.control === after?.control && before?.inEquation === after?.inEquation)
      checkEditable(before, this.#mayUnbind);
    checkEditable([before, after].find(holdsParagraph), this.#mayUnbind);
    const replaces = replaced.length > 0;
    const format = replaces
      ? replacingFormat(paragraph, replaced)
      : addingFormat(paragraph, offset, /[\p{L}\p{N}]/u.test(text.charAt(index - 1)));
    const { additions } = planFor(this.plan, paragraph);
    for (const [line, part] of words.split("\n").entries()) {
      if (line > 0) additions.push({ kind: "break", offset });
      if (part) additions.push({ kind: "text", offset, text: part, format, replaces: replaces && line === 0 });
    }
  }
}

function checkEditable(inline: Inline | undefined, mayUnbind: boolean): void {
  if (inline?.inEquation) throw refusal("It would change an equation. Add a comment instead, or change it in Word.");
  const control = inline?.control;
  if (/contentLocked/i.test(stringOf(control, "w:lock") ?? "")) {
    throw refusal("That text is in a locked content control. Add a comment instead, or unlock it in Word.");
  }
  if (!mayUnbind && (control?.child("w:dataBinding") ?? control?.child("w15:dataBinding"))) {
    throw refusal(
      "Word fills that text from the document's data and would undo the change. Add a comment instead, or change it in Word.",
    );
  }
}
