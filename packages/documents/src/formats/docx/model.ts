import type { XmlElement } from "../../containers/xml.ts";
import type { PrintedDocument } from "../../text/printed.ts";

/** Stands in a paragraph's text for the reference to a footnote or endnote. */
export const NOTE_SIGN = "\uFFFC";
/** A line break inside a paragraph, as opposed to the end of one. */
export const LINE_BREAK = "\v";

/** Why a stretch of text is more than plain wording. `struck` is strikethrough formatting, which no one tracked. */
export interface Mark {
  kind: "inserted" | "deleted" | "hidden" | "struck";
  /** As printed, such as `moved here by Buyer's counsel`. */
  label: string;
  author?: string;
  /** The element of a tracked change. */
  element?: XmlElement;
}

/** Text that Word computes, such as a cross-reference. It changes whole or not at all. Offsets index the part's XML. */
export interface Field {
  start: number;
  end: number;
}

export interface Note {
  kind: "footnote" | "endnote";
  id: string;
  number: string;
}

/** A stretch of a paragraph that comes from one XML element. */
export interface Inline {
  text: string;
  node: XmlElement;
  /** The run's `w:rPr`. */
  format: XmlElement | undefined;
  /** Outermost first. */
  marks: readonly Mark[];
  field: Field | undefined;
  note: Note | undefined;
  /** The innermost content control's `w:sdtPr`. */
  control: XmlElement | undefined;
  inEquation: boolean;
}

/** The number or bullet that Word computes for a paragraph. */
export interface ListLabel {
  text: string;
  format: string;
  /** Paragraphs that count together share this. */
  list: string;
  level: number;
}

/** What a paragraph holds outside its flow of text: a text box, a picture, an embedded file. */
export interface Aside {
  title: string;
  marks: readonly Mark[];
  paragraphs: Paragraph[];
  /** Text that is not held in paragraphs of this file, and so cannot be edited. */
  text?: string;
  embedded?: PrintedDocument | undefined;
}

export interface Paragraph {
  element: XmlElement;
  /** The element that holds it, such as `w:body` or `w:tc`. */
  parent: XmlElement;
  /** The path of its part in the archive. */
  part: string;
  inlines: Inline[];
  label: ListLabel | undefined;
  /** Tracked changes to the paragraph's end, which Word calls its paragraph mark. */
  endMarks: readonly Mark[];
  /** Zero for a top heading; undefined for body text. */
  outlineLevel: number | undefined;
  inContents: boolean;
  /** Set on the first paragraph of a table cell. */
  cell: { column: number; row: XmlElement; rowMarks: readonly Mark[] } | undefined;
  inTable: boolean;
  asides: Aside[];
  commentIds: string[];
  /** How it is cited. */
  place: string;
  /** Copies that must change with it: Word stores a text box twice, and often a header several times. */
  twins: Paragraph[];
}

export function hasMark(marks: readonly Mark[], kind: Mark["kind"]): boolean {
  return marks.length > 0 && marks.some((mark) => mark.kind === kind);
}

/** Every character of the paragraph, whatever its marks. */
export function fullText(paragraph: Paragraph): string {
  let text = "";
  for (const inline of paragraph.inlines) text += inline.text;
  return text;
}

/** The paragraph as it would read with every tracked change accepted. */
export function liveText(paragraph: Paragraph): string {
  let text = "";
  for (const inline of paragraph.inlines) if (!inline.note && !hasMark(inline.marks, "deleted")) text += inline.text;
  return text;
}

/** Pairs two stories that hold the same text, so that an edit reaches both. */
export function pairTwins(shown: Paragraph[], copy: Paragraph[]): void {
  for (const [index, paragraph] of shown.entries()) {
    const twin = copy[index];
    if (twin && fullText(twin) === fullText(paragraph)) paragraph.twins.push(twin, ...twin.twins);
  }
}

/** The `w:val` of a property. */
export function stringOf(properties: XmlElement | undefined, name: string): string | undefined {
  return properties?.child(name)?.attribute("w:val");
}

export function integerOf(properties: XmlElement | undefined, name: string): number | undefined {
  const value = Number.parseInt(stringOf(properties, name) ?? "", 10);
  return Number.isNaN(value) ? undefined : value;
}

/** A property that is on when it is merely present. */
export function switchOf(properties: XmlElement | undefined, name: string): boolean | undefined {
  const property = properties?.child(name);
  return property && isOn(property.attribute("w:val") ?? "1");
}

export function isOn(value: string | undefined): boolean {
  return value === "1" || value === "true" || value === "on";
}
