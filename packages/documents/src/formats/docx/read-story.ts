import { TrackedListCounter } from "../../build/list-counter.ts";
import type { XmlElement } from "../../containers/xml.ts";
import type { ListLabel } from "../../model/document.ts";
import { hasMark } from "../../model/query.ts";
import { fieldType } from "./fields.ts";
import { type Inherited, InlineReader, type OpenField, type StoryContext, type StoryInProgress } from "./inlines.ts";
import type { WordBlock, WordMark, WordParagraph, WordStory, WordTable } from "./paragraphs.ts";
import { integerOf, NO_MARKS, stringOf, withRevision, withRevisionsIn } from "./properties.ts";
import type { Style } from "./styles.ts";

const BODY_TEXT_LEVEL = 9;
/** Word's own limit is 63. It keeps a false span from making a line of megabytes. */
const MOST_COLUMNS = 63;
const LOOSE_CONTENT = new Set(["w:r", "m:oMath", "m:oMathPara"]);

/** A row whose cells are being read. `count` is of those that have an element. */
interface OpenRow {
  element: XmlElement;
  count: number;
  cells: WordTable["rows"][number]["cells"];
}

/** One flow of paragraphs: the body, a note, a header, a comment or a text box. */
export class StoryReader implements StoryInProgress {
  readonly context: StoryContext;
  readonly part: string;
  readonly fields: OpenField[] = [];
  readonly #paragraphs: WordParagraph[] = [];
  /** Where the next paragraph or table goes: the story itself, or a cell. */
  #blocks: WordBlock[] = [];
  #table: WordTable | undefined;
  #tableDepth = 0;
  /** Handed to the next paragraph that opens. */
  #cell: WordParagraph["cell"];
  readonly #bookmarks: string[] = [];
  #rowMarks = NO_MARKS;

  constructor(context: StoryContext, part: string) {
    this.context = context;
    this.part = part;
  }

  read(container: XmlElement, marks = NO_MARKS): WordStory {
    this.#readBlocks(container, { marks, format: undefined, emphasis: {}, control: undefined, inEquation: false });
    return { blocks: this.#blocks, paragraphs: this.#paragraphs };
  }

  readBox(content: XmlElement, marks: readonly WordMark[], isCopy: boolean): WordStory {
    const context = isCopy
      ? { ...this.context, counters: new TrackedListCounter(), annotations: undefined }
      : this.context;
    return new StoryReader(context, this.part).read(content, marks);
  }

  noteComment(node: XmlElement, paragraph: WordParagraph | undefined): void {
    const id = node.attribute("w:id") ?? "";
    if (node.name === "w:commentReference") paragraph?.commentIds.push(id);
    else this.context.annotations?.noteRange(id, node.name === "w:commentRangeStart");
  }

  #readBlocks(parent: XmlElement, inherited: Inherited, row?: OpenRow): void {
    for (const node of parent.children) {
      if (typeof node === "string") continue;
      if (node.name === "w:p") this.#readParagraph(node, parent, inherited);
      else if (node.name === "w:tbl") this.#readTable(node, inherited);
      else if (node.name === "w:tr") this.#readRow(node, inherited);
      else if (node.name === "w:tc" && row) this.#readCell(node, inherited, row);
      else if (node.name === "w:sectPr") this.context.annotations?.endSection(node);
      else if (node.name === "w:altChunk") this.#readEmbedded(node, parent, inherited.marks);
      else if (node.name.startsWith("w:commentRange")) this.noteComment(node, undefined);
      else if (node.name === "w:bookmarkStart") this.#bookmarks.push(node.attribute("w:name") ?? "");
      else if (node.name === "w:sdt") this.#readBlocks(node, { ...inherited, control: node.child("w:sdtPr") }, row);
      else if (node.name === "mc:AlternateContent") this.#readBlocks(node.elements()[0] ?? node, inherited, row);
      else if (LOOSE_CONTENT.has(node.name)) this.#readLoose(node, parent, inherited);
      else if (!node.name.endsWith("Pr")) {
        this.#readBlocks(node, { ...inherited, marks: withRevision(inherited.marks, node) }, row);
      }
    }
  }

  #readTable(element: XmlElement, inherited: Inherited): void {
    const outer = this.#table;
    this.#table = { rows: [] };
    this.#blocks.push(this.#table);
    this.#readBlocks(element, inherited);
    this.#table = outer;
  }

  #readRow(element: XmlElement, inherited: Inherited): void {
    const outer = this.#rowMarks;
    this.#rowMarks = withRevisionsIn(outer, element.child("w:trPr"));
    this.#tableDepth++;
    const marks = withRevisionsIn(inherited.marks, element.child("w:trPr"));
    const skipped = columnsOf(element.child("w:trPr"), "w:gridBefore");
    const cells: OpenRow["cells"] = skipped > 0 ? [{ blocks: [], span: skipped, filler: "skipped" }] : [];
    const row = { marks: this.#rowMarks, cells };
    if (this.#table) this.#table.rows.push(row);
    else this.#blocks.push({ rows: [row] });
    this.#readBlocks(element, { ...inherited, marks }, { element, count: 0, cells });
    this.#tableDepth--;
    this.#rowMarks = outer;
  }

  #readCell(element: XmlElement, inherited: Inherited, row: OpenRow): void {
    const cell = { column: row.count++, row: row.element, rowMarks: this.#rowMarks };
    // A table that opens a cell goes on in the outer row's line.
    if (!this.#cell?.column) this.#cell = cell;
    const properties = element.child("w:tcPr");
    const continues = (name: string): boolean =>
      properties?.child(name) !== undefined && stringOf(properties, name) !== "restart";
    const span = Math.max(columnsOf(properties, "w:gridSpan"), 1);
    const outer = this.#blocks;
    const left = continues("w:hMerge") ? row.cells.at(-1) : undefined;
    this.#blocks = left?.blocks ?? [];
    if (left) left.span = (left.span ?? 1) + span;
    else row.cells.push({ blocks: this.#blocks, span, ...(continues("w:vMerge") && { filler: "merged" }) });
    this.#readBlocks(element, { ...inherited, marks: withRevisionsIn(inherited.marks, properties) });
    this.#blocks = outer;
    this.#cell = undefined;
  }

  #open(element: XmlElement, parent: XmlElement): WordParagraph {
    const paragraph: WordParagraph = {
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
      drawings: [],
      commentIds: [],
      bookmarks: this.#bookmarks.splice(0),
      place: "",
      twins: [],
    };
    this.#cell = undefined;
    this.#paragraphs.push(paragraph);
    this.#blocks.push(paragraph);
    return paragraph;
  }

  #readParagraph(element: XmlElement, parent: XmlElement, inherited: Inherited): void {
    const paragraph = this.#open(element, parent);
    const properties = element.child("w:pPr");
    const style = this.context.styles.ofParagraph(properties);
    const section = properties?.child("w:sectPr");
    paragraph.endMarks = withRevisionsIn(inherited.marks, properties?.child("w:rPr"));
    paragraph.outlineLevel = outlineLevel(properties, style);
    const onlyBreaksSection = section !== undefined && element.descendants("w:r").every(isEmptyRun);
    if (!onlyBreaksSection) paragraph.label = this.#number(properties, paragraph.endMarks);
    new InlineReader(this, paragraph, style).readChildren(element, inherited);
    paragraph.inContents ||= /^toc \d/i.test(style.name) || this.fields.some(({ code }) => fieldType(code) === "TOC");
    // Word steps its counters with hidden paragraphs, whose numbers no one sees.
    const isUnseen = (): boolean => paragraph.inlines.every(({ marks }) => hasMark(marks, "hidden"));
    if (paragraph.label && this.context.styles.look(style, properties?.child("w:rPr")).hidden && isUnseen()) {
      paragraph.label = undefined;
    }
    this.context.annotations?.endParagraph();
    if (section) this.context.annotations?.endSection(section);
  }

  #number(properties: XmlElement | undefined, marks: readonly WordMark[]): ListLabel | undefined {
    const { numbering, counters } = this.context;
    const now = numbering.ofParagraph(properties);
    const earlier = properties?.child("w:pPrChange")?.child("w:pPr");
    return counters.next(now, earlier ? numbering.ofParagraph(earlier) : now, marks);
  }

  /** Some programs put runs or equations straight into the body. */
  #readLoose(element: XmlElement, parent: XmlElement, inherited: Inherited): void {
    const style = this.context.styles.ofParagraph(undefined);
    new InlineReader(this, this.#open(element, parent), style).readChildren(element, inherited);
  }

  #readEmbedded(element: XmlElement, parent: XmlElement, marks: readonly WordMark[]): void {
    const path = this.context.wordPackage.target(this.part, element.attribute("r:id"));
    this.#open(element, parent).drawings.push({ what: "embedded document", marks, path });
  }
}

function columnsOf(properties: XmlElement | undefined, name: string): number {
  return Math.min(integerOf(properties, name) ?? 0, MOST_COLUMNS);
}

function isEmptyRun(run: XmlElement): boolean {
  return run.elements().every((child) => child.name === "w:rPr" || (child.name === "w:t" && !child.text()));
}

function outlineLevel(properties: XmlElement | undefined, style: Style): number | undefined {
  const heading = /^heading ([1-9])$/i.exec(style.name)?.[1];
  const level = integerOf(properties, "w:outlineLvl") ?? (heading ? Number(heading) - 1 : style.outlineLevel);
  return level === BODY_TEXT_LEVEL ? undefined : level;
}
