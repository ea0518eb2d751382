import { parseXml } from "../containers/xml.ts";
import { safeName } from "../safe-name.ts";
import {
  ANCHOR_LENGTH,
  type Inline,
  type ListLabel,
  type Mark,
  NOTE_SIGN,
  type Note,
  type Paragraph,
} from "./model.ts";

/** These paragraphs come from no Word XML, and are never edited. */
const NO_XML = parseXml("<none/>", "");

/** What a reader knows about a paragraph when it ends. */
export interface ParagraphEnd {
  label?: ListLabel | undefined;
  inTable?: boolean | undefined;
  endMarks?: readonly Mark[];
  outlineLevel?: number | undefined;
}

/** A tracked change. */
export function change(kind: "inserted" | "deleted", written: string | undefined): Mark {
  const author = safeName(written);
  return { kind, author, label: `${kind} by ${author}` };
}

/**
 * Gathers running text from .doc, .rtf, .odt or HTML as the DOCX reader's paragraphs, so that every format is
 * marked, numbered and cited in one way.
 */
export class Flow {
  readonly paragraphs: Paragraph[] = [];
  /** The paragraph that has yet to end. */
  current = emptyParagraph();
  #column = 0;
  #cellHasBegun = false;
  #afterRow = false;
  readonly #ranges = new Map<string, { text: string }>();
  readonly #openRanges = new Set<{ text: string }>();

  write(text: string, marks: readonly Mark[] = []): void {
    if (!text) return;
    const last = this.current.inlines.at(-1);
    if (last && !last.note && last.marks === marks) last.text += text;
    else this.current.inlines.push(inline(text, marks));
    this.#extendRanges(text);
  }

  refer(note: Note, marks: readonly Mark[]): void {
    this.current.inlines.push({ ...inline(NOTE_SIGN, marks), note });
  }

  /** Says that the paragraph holds something whose words, if any, are not shown. */
  unread(what: "picture" | "embedded object", marks: readonly Mark[]): void {
    this.current.asides.push({ title: `${what}, not read`, marks, paragraphs: [] });
  }

  get hasWords(): boolean {
    return this.current.inlines.some(({ text }) => text.trim());
  }

  endParagraph({ label, inTable = false, endMarks = [], outlineLevel }: ParagraphEnd = {}): void {
    const { asides, commentIds } = this.current;
    if (this.hasWords || label || asides.length > 0 || commentIds.length > 0) {
      const tracked = endMarks.filter(({ kind }) => kind === "inserted" || kind === "deleted");
      // A hidden paragraph hides its number too.
      const isShown = this.hasWords || !endMarks.some(({ kind }) => kind === "hidden");
      this.#add({ ...this.current, label: isShown ? label : undefined, inTable, endMarks: tracked, outlineLevel });
    }
    this.current = emptyParagraph();
    this.#extendRanges(" ");
  }

  /** Follows the end of the cell's last paragraph. */
  endCell(): void {
    if (!this.#cellHasBegun && !this.#afterRow) this.#add({ ...emptyParagraph(), inTable: true });
    this.#afterRow = false;
    this.#cellHasBegun = false;
    this.#column++;
  }

  /** The row of a table inside a cell fills that cell. */
  endRow(isNested = false): void {
    this.#afterRow = isNested;
    this.#cellHasBegun = false;
    this.#column = 0;
  }

  /** Starts to note the wording that a comment is about. */
  openRange(id: string): void {
    const range = { text: "" };
    this.#ranges.set(id, range);
    this.#openRanges.add(range);
  }

  /** Returns the wording since `openRange`, shortened. */
  closeRange(id: string): string {
    const range = this.#ranges.get(id);
    if (range) this.#openRanges.delete(range);
    const text = range?.text.replace(/\s+/g, " ").trim() ?? "";
    return text.length > ANCHOR_LENGTH ? `${text.slice(0, ANCHOR_LENGTH)}…` : text;
  }

  #extendRanges(text: string): void {
    for (const range of this.#openRanges) {
      range.text += text.slice(0, 2 * ANCHOR_LENGTH);
      if (range.text.length > 2 * ANCHOR_LENGTH) this.#openRanges.delete(range);
    }
  }

  #add(paragraph: Paragraph): void {
    if (!paragraph.inTable) this.endRow();
    else if (!this.#cellHasBegun) paragraph.cell = { column: this.#column, row: NO_XML, rowMarks: [] };
    this.#cellHasBegun = paragraph.inTable;
    this.#afterRow = false;
    this.paragraphs.push(paragraph);
  }
}

function inline(text: string, marks: readonly Mark[]): Inline {
  const nothing = { format: undefined, field: undefined, note: undefined, control: undefined };
  return { ...nothing, text, marks, node: NO_XML, inEquation: false };
}

function emptyParagraph(): Paragraph {
  return {
    element: NO_XML,
    parent: NO_XML,
    part: "",
    inlines: [],
    label: undefined,
    endMarks: [],
    outlineLevel: undefined,
    inContents: false,
    cell: undefined,
    inTable: false,
    asides: [],
    commentIds: [],
    place: "",
    twins: [],
  };
}
