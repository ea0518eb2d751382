import { DocumentBuilder } from "../../build/document-builder.ts";
import { type Look, MAX_TABLE_DEPTH, type Story, trackedChange } from "../../build/story.ts";
import { isSymbolFont, symbolText } from "../../build/symbols.ts";
import { parseXml, type XmlElement } from "../../containers/xml.ts";
import type { Zip } from "../../containers/zip.ts";
import { damaged } from "../../errors.ts";
import type { CommentThread, Document, ListLabel, Mark } from "../../model/document.ts";
import { HIDDEN, STRUCK } from "../../model/query.ts";
import { type ListPlace, levelOf, Numbering, nextLabel } from "./numbering.ts";
import { Styles } from "./styles.ts";

const PAGE_KINDS: Record<string, string> = { first: "first-page ", left: "even-page " };

export function readOdt(zip: Zip, name: string): Document {
  const [content, shared] = ["content.xml", "styles.xml"].map((path) => {
    const bytes = zip.read(path);
    return bytes && parseXml(bytes, name);
  });
  const text = content?.child("office:body")?.child("office:text");
  if (!content || !text) throw damaged(name, "its text is missing");
  const builder = new DocumentBuilder();
  const common = shared?.child("office:styles");
  const bodyStyles = new Styles([common, content.child("office:automatic-styles")]);
  new TextReader(builder, bodyStyles, text).story(text, builder.body);

  const marginStyles = new Styles([common, shared?.child("office:automatic-styles")]);
  for (const margin of shared
    ?.child("office:master-styles")
    ?.elements()
    .flatMap((page) => page.elements()) ?? []) {
    const [, kind, pages = ""] = /:(header|footer)-?(.*)/.exec(margin.name) ?? [];
    if (!kind || margin.attribute("style:display") === "false") continue;
    new TextReader(builder, marginStyles, margin).story(margin, builder.addMargin((PAGE_KINDS[pages] ?? "") + kind));
  }
  return builder.finish("odt");
}

/** Elements whose text is not wording. */
const SKIPPED =
  /^(?:(?:table|loext):covered-table-cell|text:(?:tracked-changes|number|note-citation|[\w-]+-(?:source|decls))|office:(?:forms|change-info|binary-data|script)|(?:svg|dc|meta):.*)$/;
const MAX_REPEATS = 64;

/** What an element hands down to its content. */
interface Context {
  story: Story;
  marks: readonly Mark[];
  look: Look;
  font?: string | undefined;
  /** How many cells it stands in. */
  depth: number;
  inParagraph?: boolean;
  list?: ListPlace | undefined;
  /** The list item whose first paragraph has yet to take its number. */
  item?: { unnumbered: boolean; start: string | undefined } | undefined;
}

/** Reads the body, or one header or footer, of an ODT file. */
class TextReader {
  readonly #builder: DocumentBuilder;
  readonly #styles: Styles;
  readonly #numbering: Numbering;
  readonly #changes = new Map<string | undefined, XmlElement>();
  /** Changes that have started and not ended. They cross elements, so they cannot be part of the context. */
  readonly #open = new Map<string | undefined, Mark>();
  readonly #threads = new Map<string, CommentThread>();
  #afterSpace = true;

  constructor(builder: DocumentBuilder, styles: Styles, root: XmlElement) {
    this.#builder = builder;
    this.#styles = styles;
    this.#numbering = new Numbering(styles);
    for (const region of root.child("text:tracked-changes")?.elements() ?? []) {
      const body = region.child("text:deletion") ?? region.child("text:insertion");
      if (body) this.#changes.set(region.attribute("text:id") ?? region.attribute("xml:id"), body);
    }
  }

  story(element: XmlElement, story: Story): void {
    const afterSpace = this.#afterSpace;
    this.#children(element, { story, marks: [], look: {}, depth: 0 });
    story.end();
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
    else if (name === "text:line-break") this.#write("\n", context);
    else if (/^text:(?:list|list-item|list-header|numbered-paragraph)$/.test(name)) this.#list(element, context);
    else if (/^(?:table|loext):table(?:-row|-cell)?$/.test(name)) this.#tablePart(element, context);
    else if (name.startsWith("text:change")) this.#change(element, context);
    else if (name.startsWith("office:annotation")) this.#comment(element, context.story);
    else if (name === "text:note") {
      const kind = element.attribute("text:note-class") === "endnote" ? "endnote" : "footnote";
      const number = element.child("text:note-citation")?.text();
      this.story(element, this.#builder.addNote(kind, context.story, this.#marks(context), number));
    } else if (
      name.startsWith("draw:") &&
      (name === "draw:text-box" || element.child("text:p")) &&
      element.text().trim()
    ) {
      this.story(element, this.#builder.addTextBox(context.story, this.#marks(context)));
    } else if (name.startsWith("draw:")) {
      const isObject = element.child("draw:object") ?? element.child("draw:object-ole");
      const what = isObject ? "embedded object" : element.child("draw:image") && "picture";
      if (what) context.story.anchor({ kind: "unread", what, marks: this.#marks(context) });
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
    const property = (name: string): string | undefined => this.#styles.paragraphProperty(paragraph, name);
    const align = property("fo:text-align");
    context.story.endParagraph({
      label,
      depth: context.depth,
      headingLevel: isHeading ? levelOf(paragraph, "text:outline-level") : undefined,
      align: align === "center" ? align : align === "end" || align === "right" ? "right" : undefined,
      pageBreak: (["before", "after"] as const).find((side) => property(`fo:break-${side}`) === "page"),
      endMarks: this.#marks(context),
    });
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
    const { story, marks, depth } = context;
    if (depth >= MAX_TABLE_DEPTH) this.#children(element, context);
    else if (element.name.endsWith("cell")) {
      this.#children(element, { story, marks, look: {}, depth: depth + 1 });
      const [columns, rows] = ["columns", "rows"].map(
        (way) => Number(element.attribute(`table:number-${way}-spanned`)) || 1,
      );
      const count = repeats(element, "table:number-columns-repeated");
      for (let left = count; left > 0; left--) story.endCell(depth + 1, { columns, rows });
    } else {
      this.#children(element, context);
      if (element.name.endsWith("row")) story.endRow(depth + 1);
      else story.endTable(depth + 1);
    }
  }

  /** An insertion lies between two marks. A deletion leaves one mark, and its text is kept apart. */
  #change(element: XmlElement, context: Context): void {
    const id = element.attribute("text:change-id");
    const region = this.#changes.get(id);
    if (!region) return;
    const author = region.child("office:change-info")?.child("dc:creator")?.text();
    const mark = trackedChange(region.name === "text:deletion" ? "deleted" : "inserted", author);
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
    const { story, marks: endMarks, depth } = context;
    const isWithinText = story.hasWords;
    const paragraphs = [...region.descendants("text:p"), ...region.descendants("text:h")];
    let end = region.child("office:change-info")?.end ?? 0;
    let isFirst = true;
    for (const paragraph of paragraphs.sort((a, b) => a.start - b.start)) {
      if (paragraph.start < end) continue;
      if (!isFirst && isWithinText) story.write("\n", { marks: endMarks });
      else if (!isFirst) story.flush({ depth, endMarks });
      [end, isFirst, this.#afterSpace] = [paragraph.end, false, false];
      this.#children(paragraph, { ...context, inParagraph: true });
    }
    this.#afterSpace = false;
    if (!context.inParagraph) story.flush({ depth, endMarks });
  }

  #comment(element: XmlElement, story: Story): void {
    const name = element.attribute("office:name") ?? "";
    if (element.name === "office:annotation-end") {
      const thread = this.#threads.get(name);
      if (thread) thread.target = { text: story.closeRange(name) };
      return;
    }
    const heading = {
      author: element.child("dc:creator")?.text(),
      day: /^(?!0000)\d{4}-\d\d-\d\d/.exec(element.child("dc:date")?.text() ?? "")?.[0],
      isResolved: element.attribute("loext:resolved") === "true",
      isReply: element.attribute("loext:parent-name") !== undefined,
      target: "",
    };
    const [text, thread] = this.#builder.addComment(heading, story);
    if (!heading.isReply) this.#threads.set(name, thread);
    story.openRange(name);
    const open = [...this.#open];
    this.#open.clear();
    this.story(element, text);
    for (const [id, mark] of open) this.#open.set(id, mark);
  }

  #styled(element: XmlElement, context: Context): Context {
    const property = (name: string): string | undefined => this.#styles.textProperty(element, name);
    const hidden =
      element.attribute("text:display") === "none" ||
      element.attribute("text:is-hidden") === "true" ||
      property("text:display") === "none";
    const line = property("style:text-line-through-style");
    let { marks } = context;
    if (hidden && !marks.includes(HIDDEN)) marks = [...marks, HIDDEN];
    if (line) marks = [...marks.filter((mark) => mark !== STRUCK), ...(line === "none" ? [] : [STRUCK])];
    const look = { ...context.look };
    const [weight, slant] = [property("fo:font-weight"), property("fo:font-style")];
    const [underline, position] = [property("style:text-underline-style"), property("style:text-position")];
    if (weight) look.bold = /bold|[6-9]00/.test(weight);
    if (slant) look.italic = slant !== "normal";
    if (underline) look.underline = underline !== "none";
    if (position) look.script = scriptOf(position);
    if (element.name === "text:ruby-text") look.role = "ruby";
    // A font that is declared twice gets a number after its name, with no space.
    const named =
      property("style:font-name")?.replace(/(?<=\S)\d$/, "") ?? property("fo:font-family")?.replaceAll("'", "");
    return { ...context, marks, look, font: named ?? context.font };
  }

  #write(text: string, context: Context): void {
    const { story, look, font } = context;
    story.write(isSymbolFont(font) ? symbolText(text, font) : text, { ...look, marks: this.#marks(context) });
    this.#afterSpace = false;
  }

  #marks({ marks }: Context): readonly Mark[] {
    return this.#open.size > 0 ? [...[...this.#open.values()].slice(-2), ...marks] : marks;
  }
}

/** A position is `super`, `sub` or a share of the font's height, and then a size. */
function scriptOf(position: string): Look["script"] {
  const raised = position.startsWith("super") ? 33 : position.startsWith("sub") ? -33 : Number.parseFloat(position);
  return raised >= 20 ? "super" : raised <= -8 ? "sub" : undefined;
}

function repeats(element: XmlElement, attribute: string): number {
  return Math.max(1, Math.min(Number(element.attribute(attribute)) || 1, MAX_REPEATS));
}
