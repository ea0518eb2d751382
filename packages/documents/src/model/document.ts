// What every reader makes of a file: plain data that belongs to no format, and survives JSON. The text that the model
// reads, the wording that is searched and the page that the app draws are all derived from it.

export type DocumentFormat =
  | "docx"
  | "doc"
  | "odt"
  | "rtf"
  | "pdf"
  | "picture"
  | "xlsx"
  | "xls"
  | "pptx"
  | "zip"
  | "eml"
  | "msg"
  | "html"
  | "text";

export interface Document {
  format: DocumentFormat;
  body: Block[];
  /** Footnotes, endnotes, headers and footers, in the order in which they are printed after the body. */
  margins: Margin[];
  threads: CommentThread[];
}

export type Block = Paragraph | Table | Page | Sheet | Slide | Inset | Attachment | Unread;

/** Where a piece came from: a range of one part's XML, or a box on a page. */
export type Source = { part: string; start: number; end: number } | { page: number; box: Box };

/** Left, top, right and bottom, in points from the top left corner of the page as it is displayed. */
export type Box = [left: number, top: number, right: number, bottom: number];

/** Why some text is more than plain wording. `struck` is a line through it that nobody tracked. */
export interface Mark {
  kind: "inserted" | "deleted" | "hidden" | "struck";
  /** Tracked changes always have one. */
  author?: string;
  /** The insertion or deletion is one half of a tracked move. */
  moved?: boolean;
  /** The file's own id for a tracked change. */
  id?: string;
  /** As the file gives it, in ISO 8601. */
  date?: string;
}

/** Text with the same look and marks throughout. `\n` ends a line inside the paragraph. */
export interface Run {
  text: string;
  /** Outermost first. */
  marks?: readonly Mark[];
  bold?: boolean;
  italic?: boolean;
  underline?: boolean;
  script?: "super" | "sub";
  /**
   * `layout` is on the page but in no sentence: a line number, a running header, the `>` before a quoted line of an
   * email. A phrase is found across it. `ruby` is the reading that is set above the run before it.
   */
  role?: "layout" | "ruby";
  /** The run is the reference to this note, and has no text. */
  note?: NoteReference;
  /** The run is a cross-reference that the word processor keeps, to the paragraph with this bookmark. */
  reference?: { bookmark: string; showsNumber: boolean };
  /** The run is the value of the form field with this name. */
  field?: string;
  /** The run is something whose words are not shown, such as a formula with no saved result. It has no text. */
  unread?: Unread;
  /** Where it starts in the printed text. Only `layOutDocument` sets this and the captions. */
  offset?: number;
  source?: Source;
}

export interface NoteReference {
  kind: "footnote" | "endnote";
  number: string;
}

/** The number or bullet that a word processor computes for a paragraph. */
export interface ListLabel {
  text: string;
  /** Word's name for the kind of number, such as `decimal`, `lowerRoman` or `bullet`. */
  format: string;
  /** Paragraphs that count together share this. */
  list: string;
  level: number;
}

export interface Paragraph {
  kind: "paragraph";
  runs: Run[];
  label?: ListLabel;
  /** Zero for a top heading. Body text has none. */
  headingLevel?: number;
  /** Tracked changes to the paragraph's end, which Word calls its paragraph mark. */
  endMarks?: readonly Mark[];
  /** On a page, its typed number hangs in front of its words as if a tab followed, though its text has a space. */
  numberHangs?: boolean;
  /** It is a line of a table of contents. */
  inContents?: boolean;
  align?: "center" | "right";
  /** A page or section break comes just before or after it. */
  pageBreak?: "before" | "after";
  /** Its white space and empty lines are content, as in a text file or the body of an email. */
  verbatim?: boolean;
  /** The names by which cross-references point at it. */
  bookmarks?: string[];
  controls?: Control[];
  /** The threads that are attached to it. */
  threadIds?: string[];
  /** How a lawyer would cite it, such as `clause 11.1(a)`. Readers leave it out: `finishDocument` works it out. */
  place?: string;
  /** Where `place` is a page, the clause that it seems to belong to. */
  clause?: string;
  source?: Source;
}

/** A place in a form or template that someone is meant to fill. Its words are among its paragraph's runs. */
export interface Control {
  /** May be empty. */
  name: string;
  value: string;
  choices?: string[];
  /** Its words are only a prompt, such as "Click to enter a date". */
  isEmpty?: boolean;
}

export interface Table {
  kind: "table";
  rows: Row[];
}

export interface Row {
  /** From the first column on. Empty cells at the end may be left out. */
  cells: Cell[];
  /** The row as a whole was inserted or deleted as a tracked change. Its runs carry the marks too. */
  marks?: readonly Mark[];
}

export interface Cell {
  blocks: Block[];
  /** How many columns it covers, when that is more than one. */
  span?: number;
  /** `merged` continues the cell above it. `skipped` holds the place of columns in which the row has no cell. */
  filler?: "merged" | "skipped";
}

/** A page of a PDF or of a picture. */
export interface Page {
  kind: "page";
  /** Its position in the file, from 1, whatever number is printed on it. */
  number: number;
  /** Absent when its text was stored as text. `other_language` is OCR without the data for the page's language. */
  state?: "ocr" | "poor_ocr" | "other_language" | "no_text" | "blank" | "damaged";
  /** In points, as displayed. */
  size?: [width: number, height: number];
  caption?: string;
  blocks: Block[];
  threadIds?: string[];
}

export interface Sheet {
  kind: "sheet";
  name: string;
  hidden?: boolean;
  blocks: Block[];
  threadIds?: string[];
}

export interface Slide {
  kind: "slide";
  number: number;
  hidden?: boolean;
  blocks: Block[];
  threadIds?: string[];
}

/** Words outside the flow of text. It follows the paragraph that it is anchored to. */
export interface Inset {
  kind: "inset";
  what: "text box" | "text art" | "chart" | "diagram" | "header" | "footer" | "speaker's notes" | InsetWithHeading;
  marks?: readonly Mark[];
  blocks: Block[];
}

/** These are announced once, on a line of their own. The others are named at the start of each of their lines. */
export type InsetWithHeading = "embedded document" | "picture, read by OCR";

/** A file inside this one. A forwarded email is read in place, and has `blocks`. */
export interface Attachment {
  kind: "attachment";
  /** Without `blocks`, this is also its path inside the file, which no other attachment shares. */
  name: string;
  /** In bytes, where the file says so before it is unpacked. */
  size?: number;
  blocks?: Block[];
}

/** Something whose words, if it has any, are not in the document. `damage` is a part of the file that is broken. */
export interface Unread {
  kind: "unread";
  what:
    | "picture"
    | "embedded object"
    | "embedded document"
    | "linked document"
    | "formula"
    | "damage"
    | "end of message";
  /** A picture's alternative text, or a formula as it is written. */
  description?: string;
  caption?: string;
  marks?: readonly Mark[];
}

export interface Margin {
  /** Such as `footnote 2`, `header` or `first-page footer`. It is also the place of its paragraphs. */
  title: string;
  blocks: Block[];
}

export interface CommentThread {
  id: string;
  /** The first opens the thread, and the rest reply. */
  comments: Comment[];
  resolved?: boolean;
  /** The start of the wording that it is attached to. */
  target?: { text: string; deleted?: boolean };
  /** The cell that it is attached to, such as `B4`. */
  cell?: string;
  /** What a PDF annotation does, when it is more than a note: `highlighted`, `struck out`, `stamp` and so on. */
  marking?: string;
}

export interface Comment {
  id: string;
  author?: string;
  /** As `2026-01-31`. */
  day?: string;
  caption?: string;
  blocks: Block[];
}
