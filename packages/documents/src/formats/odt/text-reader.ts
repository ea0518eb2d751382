import type { XmlElement } from "../../containers/xml.ts";
import { change, type Flow } from "../../flow/flow.ts";
import type { FlowDocument } from "../../flow/flow-document.ts";
import { HIDDEN, STRUCK } from "../../flow/marks.ts";
import type { Comment } from "../../flow/model.ts";
import { LINE_BREAK, type ListLabel, type Mark } from "../../flow/model.ts";
import { type ListPlace, levelOf, Numbering, nextLabel } from "./numbering.ts";
import type { Styles } from "./styles.ts";

/** Elements whose text is not wording. */
const SKIPPED =
  /^(?:text:(?:tracked-changes|number|note-citation|ruby-text|[\w-]+-(?:source|decls))|office:(?:forms|change-info|binary-data|script)|(?:svg|dc|meta):.*)$/;
const MAX_REPEATS = 64;

/** What an element hands down to its content. */
interface Context {
  flow: Flow;
  marks: readonly Mark[];
  inCell?: boolean;
  inParagraph?: boolean;
  list?: ListPlace | undefined;
  /** The list item whose first paragraph has yet to take its number. */
  item?: { unnumbered: boolean; start: string | undefined } | undefined;
}

/** Reads the body, or one header or footer, of an ODT file. */
export class TextReader {
  readonly #document: FlowDocument;
  readonly #styles: Styles;
  readonly #numbering: Numbering;
  readonly #changes = new Map<string | undefined, XmlElement>();
  /** Changes that have started and not ended. They cross elements, so they cannot be part of the context. */
  readonly #open = new Map<string | undefined, Mark>();
  readonly #comments = new Map<string | undefined, Comment>();
  #afterSpace = true;

  constructor(document: FlowDocument, styles: Styles, root: XmlElement) {
    this.#document = document;
    this.#styles = styles;
    this.#numbering = new Numbering(styles);
    for (const region of root.child("text:tracked-changes")?.elements() ?? []) {
      const body = region.child("text:deletion") ?? region.child("text:insertion");
      if (body) this.#changes.set(region.attribute("text:id") ?? region.attribute("xml:id"), body);
    }
  }

  story(element: XmlElement, flow: Flow): void {
    const afterSpace = this.#afterSpace;
    this.#children(element, { flow, marks: [] });
    flow.endParagraph();
    this.#afterSpace = afterSpace;
  }

  #children(element: XmlElement, context: Context): void {
    for (const child of element.children) {
      if (typeof child !== "string") this.#element(child, context);
      else if (context.inParagraph) {
        const text = child.replace(/[ \t\r\n]+/g, " ");
        this.#write(this.#afterSpace ? text.replace(/^ /, "") : text, context);
        this.#afterSpace = text.endsWith(" ");
      }
    }
  }

  #element(element: XmlElement, context: Context): void {
    const { name } = element;
    if (name === "text:p" || name === "text:h") this.#paragraph(element, context);
    else if (name === "text:s") this.#write(" ".repeat(repeats(element, "text:c")), context);
    else if (name === "text:tab") this.#write("\t", context);
    else if (name === "text:line-break") this.#write(LINE_BREAK, context);
    else if (/^text:(?:list|list-item|list-header|numbered-paragraph)$/.test(name)) this.#list(element, context);
    else if (/^(?:table|loext):table-(?:row|cell)$/.test(name)) this.#tablePart(element, context);
    else if (name.startsWith("text:change")) this.#change(element, context);
    else if (name.startsWith("office:annotation")) this.#comment(element, context.flow);
    else if (name === "text:note") {
      const kind = element.attribute("text:note-class") === "endnote" ? "endnote" : "footnote";
      const number = element.child("text:note-citation")?.text();
      this.story(element, this.#document.addNote(kind, context.flow, this.#marks(context), number));
    } else if (
      name.startsWith("draw:") &&
      (name === "draw:text-box" || element.child("text:p")) &&
      element.text().trim()
    ) {
      this.story(element, this.#document.addTextBox(context.flow, this.#marks(context)));
    } else if (name.startsWith("draw:")) {
      if (element.child("draw:object") ?? element.child("draw:object-ole"))
        context.flow.unread("embedded object", this.#marks(context));
      else if (element.child("draw:image")) context.flow.unread("picture", this.#marks(context));
      for (const inner of element.elements()) if (inner.name.startsWith("draw:")) this.#element(inner, context);
    } else if (!SKIPPED.test(name)) this.#children(element, this.#styled(element, context));
  }

  #paragraph(paragraph: XmlElement, context: Context): void {
    const isHeading = paragraph.name === "text:h";
    let label: ListLabel | undefined;
    if (context.list && context.item?.unnumbered) {
      label = nextLabel(context.list, context.item.start);
      context.item.unnumbered = false;
    } else if (!context.list && isHeading) label = this.#numbering.heading(paragraph);
    this.#afterSpace = true;
    this.#children(paragraph, { ...this.#styled(paragraph, context), inParagraph: true });
    const outlineLevel = isHeading ? levelOf(paragraph, "text:outline-level") : undefined;
    context.flow.endParagraph({ label, inTable: context.inCell, outlineLevel, endMarks: this.#marks(context) });
  }

  #list(element: XmlElement, context: Context): void {
    const item = { unnumbered: element.name !== "text:list-header", start: element.attribute("text:start-value") };
    if (element.name === "text:list") {
      if (context.item) context.item.unnumbered = false;
      this.#children(element, { ...context, list: this.#numbering.enterList(element, context.list) });
    } else if (element.name === "text:numbered-paragraph") {
      this.#children(element, { ...context, item, list: this.#numbering.placeOf(element) });
    } else this.#children(element, { ...context, item });
  }

  #tablePart(element: XmlElement, context: Context): void {
    this.#children(element, { flow: context.flow, marks: context.marks, inCell: true });
    if (element.name.endsWith("cell")) {
      for (let left = repeats(element, "table:number-columns-repeated"); left > 0; left--) context.flow.endCell();
    } else context.flow.endRow(context.inCell);
  }

  /** An insertion lies between two marks. A deletion leaves one mark, and its text is kept apart. */
  #change(element: XmlElement, context: Context): void {
    const id = element.attribute("text:change-id");
    const region = this.#changes.get(id);
    if (!region) return;
    const author = region.child("office:change-info")?.child("dc:creator")?.text();
    const mark = change(region.name === "text:deletion" ? "deleted" : "inserted", author);
    if (element.name === "text:change-start") this.#open.set(id, mark);
    else if (element.name === "text:change-end") this.#open.delete(id);
    else {
      // Once only: a deletion could otherwise hold itself.
      this.#changes.delete(id);
      this.#deletion(region, { ...context, marks: [...context.marks, mark] });
    }
  }

  /** Its first paragraph continues the one that holds the mark, and its last runs on into the rest of that one. */
  #deletion(region: XmlElement, context: Context): void {
    const { flow, marks: endMarks, inCell: inTable } = context;
    const isWithinText = flow.hasWords;
    const paragraphs = [...region.descendants("text:p"), ...region.descendants("text:h")];
    let end = region.child("office:change-info")?.end ?? 0;
    let isFirst = true;
    for (const paragraph of paragraphs.sort((a, b) => a.start - b.start)) {
      if (paragraph.start < end) continue;
      if (!isFirst && isWithinText) flow.write(LINE_BREAK, endMarks);
      else if (!isFirst) flow.endParagraph({ inTable, endMarks });
      [end, isFirst, this.#afterSpace] = [paragraph.end, false, false];
      this.#children(paragraph, { ...context, inParagraph: true });
    }
    this.#afterSpace = false;
    if (!context.inParagraph) flow.endParagraph({ inTable, endMarks });
  }

  #comment(element: XmlElement, flow: Flow): void {
    const name = element.attribute("office:name") ?? "";
    if (element.name === "office:annotation-end") {
      const comment = this.#comments.get(name);
      if (comment) comment.anchor.text = flow.closeRange(name);
      return;
    }
    const heading = {
      author: element.child("dc:creator")?.text(),
      day: /^(?!0000)\d{4}-\d\d-\d\d/.exec(element.child("dc:date")?.text() ?? "")?.[0],
      isResolved: element.attribute("loext:resolved") === "true",
      isReply: element.attribute("loext:parent-name") !== undefined,
      target: "",
    };
    const [text, comment] = this.#document.addComment(heading, flow);
    this.#comments.set(name, comment);
    flow.openRange(name);
    const open = [...this.#open];
    this.#open.clear();
    this.story(element, text);
    for (const [id, mark] of open) this.#open.set(id, mark);
  }

  #styled(element: XmlElement, context: Context): Context {
    const hidden =
      element.attribute("text:display") === "none" ||
      element.attribute("text:is-hidden") === "true" ||
      this.#styles.textProperty(element, "text:display") === "none";
    const line = this.#styles.textProperty(element, "style:text-line-through-style");
    let { marks } = context;
    if (hidden && !marks.includes(HIDDEN)) marks = [...marks, HIDDEN];
    if (line) marks = [...marks.filter((mark) => mark !== STRUCK), ...(line === "none" ? [] : [STRUCK])];
    return { ...context, marks };
  }

  #write(text: string, context: Context): void {
    context.flow.write(text, this.#marks(context));
    this.#afterSpace = false;
  }

  #marks({ marks }: Context): readonly Mark[] {
    return this.#open.size > 0 ? [...[...this.#open.values()].slice(-2), ...marks] : marks;
  }
}

function repeats(element: XmlElement, attribute: string): number {
  return Math.max(1, Math.min(Number(element.attribute(attribute)) || 1, MAX_REPEATS));
}
