import type { WordParagraph } from "../../formats/docx/paragraphs.ts";

/** Text in one format. `format` is the XML of a `w:rPr`, or empty. */
export interface NewRun {
  text: string;
  format: string;
}

export interface NewParagraph {
  /** The paragraph whose style and numbering it takes. */
  model: WordParagraph;
  runs: NewRun[];
  commentId?: number;
}

/** Something put into a paragraph, before the character at `offset` of its full text. */
export type Addition = { offset: number } & (
  | ({ kind: "text"; replaces: boolean } & NewRun)
  | { kind: "break" }
  | { kind: "commentStart" | "commentEnd"; commentId: number }
);

/** All that is to be tracked in and around one paragraph. */
export interface ParagraphPlan {
  /** Offsets in its full text. */
  deleted: Set<number>;
  additions: Addition[];
  /** `emptied` is for a last paragraph, whose end cannot go: it only loses its number. */
  end: "kept" | "deleted" | "emptied";
  before: NewParagraph[];
  after: NewParagraph[];
  /** These three are for the row that the paragraph opens. */
  rowsBefore: NewParagraph[][];
  rowsAfter: NewParagraph[][];
  deletesRow: boolean;
  /** The changes bring the results of fields up to date, so they stay inside the fields, which stay live. */
  refreshesFields?: boolean;
}

export type Plan = Map<WordParagraph, ParagraphPlan>;

export function planFor(plan: Plan, paragraph: WordParagraph): ParagraphPlan {
  const own = plan.get(paragraph) ?? {
    deleted: new Set(),
    additions: [],
    end: "kept",
    before: [],
    after: [],
    rowsBefore: [],
    rowsAfter: [],
    deletesRow: false,
  };
  plan.set(paragraph, own);
  return own;
}

export function textOf({ runs }: NewParagraph): string {
  return runs.map(({ text }) => text).join("");
}

/** True when another paragraph follows in the same body, cell or note, so that this one's end may come or go. */
export function hasFollower({ element, parent }: WordParagraph): boolean {
  if (element.child("w:pPr")?.child("w:sectPr")) return false;
  const isBlock = /^w:(?:p|tbl|sdt|customXml|altChunk)$/;
  return (
    parent.elements().find((sibling) => sibling.start > element.start && isBlock.test(sibling.name))?.name === "w:p"
  );
}
