import { hasMark, type Inline, type Paragraph } from "../../formats/docx/model.ts";
import { isBlank, splitLines } from "../../formats/docx/print.ts";
import { foldTypography } from "../../text/word-diff.ts";

/** Stands between the cells of a row, where the reader prints a bar. */
export const CELL_BREAK = "\x1f";

/** A paragraph's live wording: without deleted text, note references and the white space at its ends. */
export class Wording {
  readonly paragraph: Paragraph;
  readonly text: string;
  /** The wordings printed on the same line, itself among them. */
  readonly row: Wording[];
  readonly #showsHidden: boolean;
  #offsets: number[] | undefined;

  constructor(paragraph: Paragraph, row: Wording[], showsHidden: boolean) {
    this.paragraph = paragraph;
    this.row = row;
    this.#showsHidden = showsHidden;
    let text = "";
    for (const inline of paragraph.inlines) if (this.#shows(inline)) text += inline.text;
    this.text = text.replaceAll("\u00ad", "").trim();
  }

  /** Where each character stands in the paragraph's full text. */
  get offsets(): number[] {
    if (this.#offsets) return this.#offsets;
    const offsets: number[] = [];
    let start = 0;
    for (const inline of this.paragraph.inlines) {
      for (let index = 0; this.#shows(inline) && index < inline.text.length; index++) {
        if (inline.text[index] === this.text[offsets.length]) offsets.push(start + index);
      }
      start += inline.text.length;
    }
    this.#offsets = offsets;
    return offsets;
  }

  #shows({ marks, note }: Inline): boolean {
    return !note && (this.#showsHidden ? !hasMark(marks, "deleted") : marks.every(({ kind }) => kind === "inserted"));
  }
}

/** The wordings in the order that the reader prints them. Of the empty ones, only table cells are kept. */
export function wordingsOf(paragraphs: Paragraph[], showsHidden: boolean): Wording[] {
  return splitLines(paragraphs).flatMap((line) => {
    const row: Wording[] = [];
    for (const [index, paragraph] of line.entries()) {
      if (index === 0 || paragraph.cell || !isBlank(paragraph)) row.push(new Wording(paragraph, row, showsHidden));
    }
    return row.some(({ text, paragraph }) => text || liveLabel(paragraph)) ? row : [];
  });
}

export function liveLabel({ label, endMarks }: Paragraph): string {
  return label && !hasMark(endMarks, "deleted") ? label.text : "";
}

/** The form in which text is matched: one kind of quote, dash and space. Only white space changes its length. */
export function fold(text: string): string {
  return foldTypography(text)
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/\s{2,}|[^\S ]/g, " ");
}

/** The inline that holds the character at `offset` of the paragraph's full text. */
export function inlineAt({ inlines }: Paragraph, offset: number): Inline | undefined {
  let end = 0;
  return offset < 0
    ? undefined
    : inlines.find(({ text }) => {
        end += text.length;
        return end > offset;
      });
}
