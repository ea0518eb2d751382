import { childrenXml, endTag, sourceOf, startTag, wrap, type XmlPatch } from "../../containers/write-xml.ts";
import type { XmlElement } from "../../containers/xml.ts";
import type { WordParagraph } from "../../formats/docx/paragraphs.ts";
import { inlineAt } from "./live-wording.ts";
import { hasFollower, type NewParagraph, type ParagraphPlan } from "./plan.ts";
import { commentEndXml, commentStartXml, type Revisions } from "./revisions.ts";
import { writeContent } from "./write-content.ts";

const AFTER_LAYOUT = /^w:(?:rPr|sectPr|pPrChange)$/;
const TRACKING = /^w:(?:ins|del|moveFrom|moveTo|cellIns|cellDel|cellMerge|\w+Change)$/;
const NO_NUMBER = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="0"/></w:numPr>';

/** Writes the plan for one paragraph, and for the row that it opens, into the patch of its part. */
export class ParagraphWriter {
  readonly #revisions: Revisions;
  readonly #patch: XmlPatch;

  constructor(revisions: Revisions, patch: XmlPatch) {
    this.#revisions = revisions;
    this.#patch = patch;
  }

  write(paragraph: WordParagraph, plan: ParagraphPlan): void {
    const { element, cell } = paragraph;
    this.#patch.splice(element.start, element.end, () => this.#paragraphs(paragraph, plan));
    // Word would otherwise treat the new words as a prompt, and drop them at the first click.
    for (const offset of plan.deleted) {
      const flag = inlineAt(paragraph, offset)?.control?.child("w:showingPlcHdr");
      if (flag) this.#patch.splice(flag.start, flag.end, () => "");
    }
    if (!cell) return;
    for (const row of plan.rowsBefore) this.#patch.insert(cell.row.start, this.#newRow(cell.row, row));
    for (const row of plan.rowsAfter) this.#patch.insert(cell.row.end, this.#newRow(cell.row, row));
    if (plan.deletesRow) this.#deleteRow(cell.row);
  }

  /**
   * A paragraph's properties live in its end mark, and rejecting an inserted end joins its text to the next paragraph.
   * So where none follows, the old end must close the last new paragraph, and each before it gets a new end.
   */
  #paragraphs(paragraph: WordParagraph, plan: ParagraphPlan): string {
    const { element } = paragraph;
    const own = writeContent(paragraph, plan, this.#revisions, this.#patch).map((content) => ({
      model: paragraph,
      content,
    }));
    const added = (fresh: NewParagraph): { model: WordParagraph; content: string } => ({
      model: fresh.model,
      content: this.#content(fresh),
    });
    const all = [...plan.before.map(added), ...own, ...plan.after.map(added)];
    const keepsOldEnd = (hasFollower(paragraph) ? own : all).at(-1);
    const written = all.map((entry) => {
      if (entry !== keepsOldEnd) return `<w:p>${this.#insertedProperties(entry.model)}${entry.content}</w:p>`;
      return startTag(element) + this.#keptProperties(paragraph, entry.model, plan) + entry.content + endTag(element);
    });
    return written.join("");
  }

  #content({ runs, commentId }: NewParagraph): string {
    const xml = this.#revisions.inserted(runs);
    return commentId === undefined ? xml : commentStartXml(commentId) + xml + commentEndXml(commentId);
  }

  #insertedProperties({ element }: WordParagraph): string {
    const properties = element.child("w:pPr");
    const look = childrenXml(properties?.child("w:rPr"), TRACKING);
    const layout = this.#revisions.withFreshIds(childrenXml(properties, AFTER_LAYOUT));
    return `<w:pPr>${layout}<w:rPr><w:ins ${this.#revisions.attributes()}/>${look}</w:rPr></w:pPr>`;
  }

  /** The old end's properties, with its deletion or its change to the layout of `model` tracked. */
  #keptProperties({ element, label }: WordParagraph, model: WordParagraph, { end }: ParagraphPlan): string {
    const properties = element.child("w:pPr");
    const source = (name: string): string => properties?.elements(name).map(sourceOf).join("") ?? "";
    const layout = childrenXml(properties, AFTER_LAYOUT);
    const modelLayout = childrenXml(model.element.child("w:pPr"), AFTER_LAYOUT);
    const wanted = end === "emptied" && label && model.element === element ? NO_NUMBER : modelLayout;
    // A paragraph has room for one such change, and the one there is somebody else's.
    const isRestyled = wanted !== layout && !properties?.child("w:pPrChange");
    if (end !== "deleted" && !isRestyled) return properties ? sourceOf(properties) : "";
    const look = properties?.child("w:rPr");
    const insertion = look?.elements("w:ins").map(sourceOf).join("") ?? "";
    const deletion = end === "deleted" ? `<w:del ${this.#revisions.attributes()}/>` : "";
    const mark = wrap("w:rPr", insertion + deletion + childrenXml(look, /^w:ins$/));
    const change = isRestyled
      ? `<w:pPrChange ${this.#revisions.attributes()}><w:pPr>${layout}</w:pPr></w:pPrChange>`
      : source("w:pPrChange");
    return `<w:pPr>${isRestyled ? wanted : layout}${mark}${source("w:sectPr")}${change}</w:pPr>`;
  }

  #newRow(model: XmlElement, paragraphs: NewParagraph[]): string {
    const plain = (properties: XmlElement | undefined): string =>
      childrenXml(properties, new RegExp(`${TRACKING.source}|^w:(?:tblHeader|vMerge)$`));
    const cells = paragraphs.map((paragraph) => {
      const content = `<w:p>${this.#insertedProperties(paragraph.model)}${this.#content(paragraph)}</w:p>`;
      return `<w:tc>${wrap("w:tcPr", plain(paragraph.model.parent.child("w:tcPr")))}${content}</w:tc>`;
    });
    const properties = `<w:trPr>${plain(model.child("w:trPr"))}<w:ins ${this.#revisions.attributes()}/></w:trPr>`;
    return `<w:tr>${wrap("w:tblPrEx", plain(model.child("w:tblPrEx")))}${properties}${cells.join("")}</w:tr>`;
  }

  #deleteRow(row: XmlElement): void {
    const mark = `<w:del ${this.#revisions.attributes()}/>`;
    const properties = row.child("w:trPr");
    const change = properties?.child("w:trPrChange");
    if (change) this.#patch.insert(change.start, mark);
    else if (properties) this.#patch.append(properties, mark);
    else this.#patch.insert(row.child("w:tblPrEx")?.end ?? row.contentStart, wrap("w:trPr", mark));
  }
}
