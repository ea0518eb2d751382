import type { DocumentFormat } from "../model/document.ts";

/** A place that a lawyer would cite. It holds from `offset` to the next anchor. */
export interface Anchor {
  offset: number;
  /** Such as `clause 11.1(a)`, `page 3`, `footnote 2` or `sheet Fees`. Empty where no place applies. */
  label: string;
  /** The number of the page, in a document that is cited by page. */
  page?: number;
  /** In a document that is cited by page, the clause that the page has reached, where its numbers show one. */
  clause?: string;
}

/**
 * A stretch of the text that is more than plain wording.
 * `markup` is what the printer added, such as a page marker or the `[deleted by Ann: ` and `]` around a change.
 * `layout` is the document's own text that stands in no sentence, such as a running header or a line number.
 * The other kinds cover the wording between such markup, and may nest. Moved text is deleted here and inserted there.
 */
export interface Span {
  start: number;
  end: number;
  kind: "markup" | "layout" | "inserted" | "deleted" | "hidden" | "comment";
  author?: string;
  /** The markup is the bar between two cells. */
  isBar?: true;
}

/** A document as the agent reads it. Offsets index `text`; both lists are sorted by where they start. */
export interface PrintedDocument {
  format: DocumentFormat;
  /** Plain text with `\n` line ends: one paragraph or table row a line, or one printed line in a PDF. */
  text: string;
  anchors: Anchor[];
  spans: Span[];
  /** The text has no accent, small figure or invisible character, so a search need not look for them. */
  isPlain?: true;
  /** The files inside it, whose words are not in `text`. Each `name` is a path inside this file. */
  files?: { name: string; size?: number }[];
  /** The parts that were not read, other than pictures, in the words that `text` has for them. */
  gaps?: string[];
  /** Some of its text is missing because the file is damaged or cut short. */
  damaged?: true;
}
