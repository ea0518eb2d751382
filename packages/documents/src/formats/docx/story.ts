import { ListCounter } from "../../build/list-counter.ts";
import type { XmlElement } from "../../containers/xml.ts";
import type { PrintedDocument } from "../../text/printed.ts";
import type { Annotations } from "./annotations.ts";
import { fieldType } from "./fields.ts";
import { InlineReader, type OpenField, type Setting } from "./inlines.ts";
import { NO_MARKS, withRevision, withRevisionsIn } from "./marks.ts";
import { hasMark, integerOf, type ListLabel, type Mark, type Paragraph } from "./model.ts";
import type { Numbering } from "./numbering.ts";
import type { Style, Styles } from "./styles.ts";
import type { WordPackage } from "./word-package.ts";

const BODY_TEXT_LEVEL = 9;
const LOOSE_CONTENT = new Set(["w:r", "m:oMath", "m:oMathPara"]);

export interface StoryContext {
  wordPackage: WordPackage;
  styles: Styles;
  numbering: Numbering;
  /** Numbers as they stand with tracked changes accepted, and as they stood before them. */
  counters: { current: ListCounter; original: ListCounter };
  /** Absent while reading a copy of something already read. */
  annotations: Annotations | undefined;
  /** The text of a file embedded with `w:altChunk`, or undefined when it cannot be read. */
  readEmbedded(path: string): PrintedDocument | undefined;
}

export function freshCounters(): StoryContext["counters"] {
  return { current: new ListCounter(), original: new ListCounter() };
}

/** One flow of paragraphs: the body, a note, a header, a comment or a text box. */
export class Story {
  readonly context: StoryContext;
  readonly part: string;
  readonly fields: OpenField[] = [];
  readonly #paragraphs: Paragraph[] = [];
  #tableDepth = 0;
  /** Handed to the next paragraph that opens. */
  #cell: Paragraph["cell"];
  #rowMarks = NO_MARKS;

  constructor(context: StoryContext, part: string) {
    this.context = context;
    this.part = part;
  }

  /** The paragraphs inside `container`, those of its tables among them, in reading order. */
  read(container: XmlElement, marks = NO_MARKS): Paragraph[] {
    this.#readBlocks(container, { marks, format: undefined, control: undefined, inEquation: false });
    return this.#paragraphs;
  }

  readBox(content: XmlElement, marks: readonly Mark[], isCopy: boolean): Paragraph[] {
    const context = isCopy ? { ...this.context, counters: freshCounters(), annotations: undefined } : this.context;
    return new Story(context, this.part).read(content, marks);
  }

  noteComment(node: XmlElement, paragraph: Paragraph | undefined): void {
    const id = node.attribute("w:id") ?? "";
    if (node.name === "w:commentReference") paragraph?.commentIds.push(id);
    else this.context.annotations?.noteRange(id, node.name === "w:commentRangeStart");
  }

  #readBlocks(parent: XmlElement, setting: Setting, row?: { element: XmlElement; cells: number }): void {
    for (const node of parent.children) {
      if (typeof node === "string") continue;
      if (node.name === "w:p") this.#readParagraph(node, parent, setting);
      else if (node.name === "w:tr") this.#readRow(node, setting);
      else if (node.name === "w:tc" && row) this.#readCell(node, setting, row);
      else if (node.name === "w:sectPr") this.context.annotations?.endSection(node);
      else if (node.name === "w:altChunk") this.#readEmbedded(node, parent, setting.marks);
      else if (node.name.startsWith("w:commentRange")) this.noteComment(node, undefined);
      else if (node.name === "w:sdt") this.#readBlocks(node, { ...setting, control: node.child("w:sdtPr") }, row);
      else if (node.name === "mc:AlternateContent") this.#readBlocks(node.elements()[0] ?? node, setting, row);
      else if (LOOSE_CONTENT.has(node.name)) this.#readLoose(node, parent, setting);
      else if (!node.name.endsWith("Pr")) {
        this.#readBlocks(node, { ...setting, marks: withRevision(setting.marks, node) }, row);
      }
    }
  }

  #readRow(element: XmlElement, setting: Setting): void {
    const outer = this.#rowMarks;
    this.#rowMarks = withRevisionsIn(outer, element.child("w:trPr"));
    this.#tableDepth++;
    const marks = withRevisionsIn(setting.marks, element.child("w:trPr"));
    this.#readBlocks(element, { ...setting, marks }, { element, cells: 0 });
    this.#tableDepth--;
    this.#rowMarks = outer;
  }

  #readCell(element: XmlElement, setting: Setting, row: { element: XmlElement; cells: number }): void {
    const cell = { column: row.cells++, row: row.element, rowMarks: this.#rowMarks };
    // A table that opens a cell goes on in the outer row's line.
    if (!this.#cell?.column) this.#cell = cell;
    this.#readBlocks(element, { ...setting, marks: withRevisionsIn(setting.marks, element.child("w:tcPr")) });
    this.#cell = undefined;
  }

  #open(element: XmlElement, parent: XmlElement): Paragraph {
    const paragraph: Paragraph = {
      element,
      parent,
      part: this.part,
      inlines: [],
      label: undefined,
      endMarks: NO_MARKS,
      outlineLevel: undefined,
      inContents: false,
      cell: this.#cell,
      inTable: this.#tableDepth > 0,
      asides: [],
      commentIds: [],
      place: "",
      twins: [],
    };
    this.#cell = undefined;
    this.#paragraphs.push(paragraph);
    return paragraph;
  }

  #readParagraph(element: XmlElement, parent: XmlElement, setting: Setting): void {
    const paragraph = this.#open(element, parent);
    const properties = element.child("w:pPr");
    const style = this.context.styles.ofParagraph(properties);
    const section = properties?.child("w:sectPr");
    paragraph.endMarks = withRevisionsIn(setting.marks, properties?.child("w:rPr"));
    paragraph.outlineLevel = outlineLevel(properties, style);
    const onlyBreaksSection = section !== undefined && element.descendants("w:r").every(isEmptyRun);
    if (!onlyBreaksSection) paragraph.label = this.#number(properties, paragraph.endMarks);
    new InlineReader(this, paragraph, style).readChildren(element, setting);
    paragraph.inContents ||= /^toc \d/i.test(style.name) || this.fields.some(({ code }) => fieldType(code) === "TOC");
    // Word steps its counters with hidden paragraphs, whose numbers no one sees.
    const isUnseen = (): boolean => paragraph.inlines.every(({ marks }) => hasMark(marks, "hidden"));
    if (paragraph.label && this.context.styles.look(style, properties?.child("w:rPr")).hidden && isUnseen()) {
      paragraph.label = undefined;
    }
    this.context.annotations?.endParagraph();
    if (section) this.context.annotations?.endSection(section);
  }

  /** A deleted paragraph keeps the number it had, and the others close up, as under Word's All Markup. */
  #number(properties: XmlElement | undefined, marks: readonly Mark[]): ListLabel | undefined {
    const { numbering, counters } = this.context;
    const now = numbering.ofParagraph(properties);
    const earlier = properties?.child("w:pPrChange")?.child("w:pPr");
    const then = earlier ? numbering.ofParagraph(earlier) : now;
    const original = then && !hasMark(marks, "inserted") ? counters.original.next(then.list, then.level) : undefined;
    return hasMark(marks, "deleted") ? original : now && counters.current.next(now.list, now.level);
  }

  /** Some programs put runs or equations straight into the body. */
  #readLoose(element: XmlElement, parent: XmlElement, setting: Setting): void {
    const style = this.context.styles.ofParagraph(undefined);
    new InlineReader(this, this.#open(element, parent), style).readChildren(element, setting);
  }

  #readEmbedded(element: XmlElement, parent: XmlElement, marks: readonly Mark[]): void {
    const path = this.context.wordPackage.target(this.part, element.attribute("r:id"));
    const embedded = path === undefined ? undefined : this.context.readEmbedded(path);
    const title = embedded ? "embedded document" : "embedded document, not read";
    this.#open(element, parent).asides.push({ title, marks, paragraphs: [], embedded });
  }
}

function isEmptyRun(run: XmlElement): boolean {
  return run.elements().every((child) => child.name === "w:rPr" || (child.name === "w:t" && !child.text()));
}

function outlineLevel(properties: XmlElement | undefined, style: Style): number | undefined {
  const heading = /^heading ([1-9])$/i.exec(style.name)?.[1];
  const level = integerOf(properties, "w:outlineLvl") ?? (heading ? Number(heading) - 1 : style.outlineLevel);
  return level === BODY_TEXT_LEVEL ? undefined : level;
}
