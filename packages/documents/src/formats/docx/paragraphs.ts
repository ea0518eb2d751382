// A Word file's paragraphs as they stand in its XML, character for character. The Document is made from them, and an
// edit uses them to find the XML that it has to change.
import type { XmlElement } from "../../containers/xml.ts";
import type { Cell, Inset, ListLabel, Mark, NoteReference, Run, Unread } from "../../model/document.ts";
import { wordsOf } from "../../model/query.ts";

/** Stands in a paragraph's text for the reference to a footnote or endnote. */
export const NOTE_SIGN = "\uFFFC";
/** A line break inside a paragraph, as opposed to the end of one. */
export const LINE_BREAK = "\v";

export interface WordMark extends Mark {
  /** The element of a tracked change. */
  element?: XmlElement;
}

/** Text that Word computes, such as a cross-reference. It changes whole or not at all. Offsets index the part's XML. */
export interface Field {
  /** Such as `REF _Ref12 \r \h`. */
  code: string;
  start: number;
  end: number;
}

export interface Note extends NoteReference {
  id: string;
  /** The marks on its reference. */
  marks: readonly WordMark[];
}

export type Emphasis = Pick<Run, "bold" | "italic" | "underline" | "script">;

/** A stretch of a paragraph that comes from one XML element. */
export interface Inline {
  text: string;
  node: XmlElement;
  /** The run's `w:rPr`. */
  format: XmlElement | undefined;
  emphasis: Emphasis;
  /** Outermost first. */
  marks: readonly WordMark[];
  field: Field | undefined;
  note: Note | undefined;
  /** The innermost content control's `w:sdtPr`. */
  control: XmlElement | undefined;
  inEquation: boolean;
  /** The reading that is set above the text that ends here. */
  ruby?: string;
}

/** What a paragraph holds outside its flow of text: a text box, a picture, an embedded file. */
export interface Drawing {
  what: Exclude<Inset["what"] | Unread["what"], "formula" | "damage" | "end of message">;
  marks: readonly WordMark[];
  /** A text box's own paragraphs. */
  story?: WordStory;
  /** Words that are not held in paragraphs of this file, and so cannot be edited; or a picture's description. */
  text?: string;
  /** The part that holds an embedded document. */
  path?: string | undefined;
}

export interface WordParagraph {
  element: XmlElement;
  /** The element that holds it, such as `w:body` or `w:tc`. */
  parent: XmlElement;
  /** The path of its part in the archive. */
  part: string;
  inlines: Inline[];
  label: ListLabel | undefined;
  /** Tracked changes to the paragraph's end, which Word calls its paragraph mark. */
  endMarks: readonly WordMark[];
  /** Zero for a top heading; undefined for body text. */
  outlineLevel: number | undefined;
  inContents: boolean;
  /** Set on the first paragraph of a table cell. `column` counts the row's cells, whatever they span. */
  cell: { column: number; row: XmlElement; rowMarks: readonly WordMark[] } | undefined;
  inTable: boolean;
  drawings: Drawing[];
  commentIds: string[];
  bookmarks: string[];
  /** How it is cited. Empty until `citeDocx` has run. */
  place: string;
  /** Copies that must change with it: Word stores a text box twice, and often a header several times. */
  twins: WordParagraph[];
}

export interface WordTable {
  rows: { marks: readonly WordMark[]; cells: (Omit<Cell, "blocks"> & { blocks: WordBlock[] })[] }[];
}

export type WordBlock = WordParagraph | WordTable;

/** One flow of text, both as a tree and as the list of all its paragraphs in reading order. */
export interface WordStory {
  blocks: WordBlock[];
  paragraphs: WordParagraph[];
}

/** Every character of the paragraph, whatever its marks. */
export function fullText(paragraph: WordParagraph): string {
  let text = "";
  for (const inline of paragraph.inlines) text += inline.text;
  return text;
}

/** The paragraph as it would read with every tracked change accepted. */
export function liveText({ inlines }: WordParagraph): string {
  return wordsOf(inlines, "unhidden");
}

/** The paragraphs of the text boxes that these paragraphs hold. */
export function boxedParagraphs(paragraphs: WordParagraph[]): WordParagraph[] {
  return paragraphs.flatMap(({ drawings }) => drawings.flatMap(({ story }) => story?.paragraphs ?? []));
}

/** Pairs two stories that hold the same text, so that an edit reaches both. */
export function pairTwins(shown: WordParagraph[], copy: WordParagraph[]): void {
  for (const [index, paragraph] of shown.entries()) {
    const twin = copy[index];
    if (twin && fullText(twin) === fullText(paragraph)) paragraph.twins.push(twin, ...twin.twins);
  }
}
