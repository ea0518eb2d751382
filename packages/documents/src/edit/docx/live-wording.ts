import type { Inline, WordParagraph } from "../../formats/docx/paragraphs.ts";
import { hasMark, isInVersion, wordsOf } from "../../model/query.ts";
import { foldLookAlikes } from "../../text/look-alikes.ts";

/** Stands between the cells of a row, where the printed text has a bar. */
export const CELL_BREAK = "\x1f";

/** A paragraph's live wording: without deleted text, note references and the white space at its ends. */
export class LiveWording {
  readonly paragraph: WordParagraph;
  readonly text: string;
  /** The wordings printed on the same line, itself among them. */
  readonly row: LiveWording[];
  readonly #version: "live" | "unhidden";
  #offsets: number[] | undefined;

  constructor(paragraph: WordParagraph, row: LiveWording[], showsHidden: boolean) {
    this.paragraph = paragraph;
    this.row = row;
    this.#version = showsHidden ? "unhidden" : "live";
    this.text = wordsOf(paragraph.inlines, this.#version).replaceAll("\u00ad", "").trim();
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
    return !note && isInVersion(marks, this.#version);
  }
}

/** The paragraphs that an edit takes as one line: one alone, or the cells of a row. A cell's further paragraphs start new lines. */
function splitLines(paragraphs: WordParagraph[]): WordParagraph[][] {
  const lines: WordParagraph[][] = [];
  for (const paragraph of paragraphs) {
    const line = lines.at(-1);
    const continues = paragraph.cell?.column || (paragraph.inTable && !paragraph.cell && isBlank(paragraph));
    if (line && continues) line.push(paragraph);
    else lines.push([paragraph]);
  }
  return lines;
}

function isBlank({ label, inlines }: WordParagraph): boolean {
  return !label && inlines.every(({ text }) => !text.trim());
}

/** The wordings in the order in which they are printed. Of the empty ones, only table cells are kept. */
export function liveWordingsOf(paragraphs: WordParagraph[], showsHidden: boolean): LiveWording[] {
  return splitLines(paragraphs).flatMap((line) => {
    const row: LiveWording[] = [];
    for (const [index, paragraph] of line.entries()) {
      if (index === 0 || paragraph.cell || !isBlank(paragraph)) row.push(new LiveWording(paragraph, row, showsHidden));
    }
    return row.some(({ text, paragraph }) => text || liveLabel(paragraph)) ? row : [];
  });
}

export function liveLabel({ label, endMarks }: WordParagraph): string {
  return label && !hasMark(endMarks, "deleted") ? label.text : "";
}

/** The form in which text is matched: one kind of quote, dash and space. Only white space changes its length. */
export function fold(text: string): string {
  return foldLookAlikes(text).replace(/\s{2,}|[^\S ]/g, " ");
}

/** The inline that holds the character at `offset` of the paragraph's full text. */
export function inlineAt({ inlines }: WordParagraph, offset: number): Inline | undefined {
  let end = 0;
  return offset < 0
    ? undefined
    : inlines.find(({ text }) => {
        end += text.length;
        return end > offset;
      });
}
