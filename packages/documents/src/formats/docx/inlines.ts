import type { TrackedListCounter } from "../../build/list-counter.ts";
import { characterAt, isSymbolFont, scriptText, symbolText } from "../../build/symbols.ts";
import type { XmlElement } from "../../containers/xml.ts";
import { HIDDEN, hasMark, STRUCK } from "../../model/query.ts";
import type { Annotations } from "./annotations.ts";
import { readDrawing } from "./drawings.ts";
import { linearForm } from "./equations.ts";
import { computedResult, fieldType, isOneValue } from "./fields.ts";
import type { Numbering } from "./numbering.ts";
import { type Inline, LINE_BREAK, NOTE_SIGN, type WordMark, type WordParagraph, type WordStory } from "./paragraphs.ts";
import { isOn, withRevision } from "./properties.ts";
import type { RunProperties, Style, Styles } from "./styles.ts";
import type { WordPackage } from "./word-package.ts";

export interface StoryContext {
  wordPackage: WordPackage;
  styles: Styles;
  numbering: Numbering;
  counters: TrackedListCounter;
  /** Absent while reading a copy of something already read. */
  annotations: Annotations | undefined;
}

/** What a paragraph needs of the story that it is being read into. */
export interface StoryInProgress {
  readonly context: StoryContext;
  readonly part: string;
  readonly fields: OpenField[];
  readBox(content: XmlElement, marks: readonly WordMark[], isCopy: boolean): WordStory;
  noteComment(node: XmlElement, paragraph: WordParagraph | undefined): void;
}

/** What holds for everything inside an element. */
export type Inherited = Pick<Inline, "marks" | "format" | "emphasis" | "control" | "inEquation"> & { font?: string };

/** A field whose end has not been reached. */
export interface OpenField {
  code: string;
  begin: XmlElement;
  paragraph: WordParagraph;
  firstInline: number;
  inResult: boolean;
}

const SIGNS = new Map([
  ["w:tab", "\t"],
  ["w:ptab", "\t"],
  ["w:br", LINE_BREAK],
  ["w:cr", LINE_BREAK],
  ["w:noBreakHyphen", "-"],
]);
const WITHOUT_TEXT = new Set(["w:pPr", "w:rPr", "w:sdtPr", "w:sdtEndPr", "w:fldData"]);
/** White space that Word shows as a space, soft hyphens that it does not show, and our own stand-ins. */
const UNSHOWN = /[\n\r\v\u00ad\ufffc]/g;

/** Reads the content of one paragraph into its `inlines`, `drawings` and `commentIds`. */
export class InlineReader {
  readonly #story: StoryInProgress;
  readonly #paragraph: WordParagraph;
  readonly #style: Style;

  constructor(story: StoryInProgress, paragraph: WordParagraph, style: Style) {
    this.#story = story;
    this.#paragraph = paragraph;
    this.#style = style;
  }

  readChildren(parent: XmlElement, inherited: Inherited): void {
    for (const child of parent.children) if (typeof child !== "string") this.#read(child, inherited);
  }

  #read(node: XmlElement, inherited: Inherited): void {
    switch (node.name) {
      case "w:r":
      case "m:r": {
        const format = node.child("w:rPr");
        const look = this.#story.context.styles.look(this.#style, format);
        const marks = withLook(inherited.marks, look);
        this.readChildren(node, { ...inherited, format, marks, emphasis: look, font: look.font });
        return;
      }
      case "w:ruby":
        this.#readRuby(node, inherited);
        return;
      case "w:t":
      case "w:delText":
      case "m:t":
        this.#readText(node, inherited);
        return;
      case "w:sym": {
        const sign = characterAt(Number.parseInt(node.attribute("w:char") ?? "", 16));
        this.#add(symbolText(sign, node.attribute("w:font")), node, inherited);
        return;
      }
      case "w:instrText":
      case "w:delInstrText": {
        const field = this.#story.fields.at(-1);
        if (field && !field.inResult) field.code += node.text();
        return;
      }
      case "w:fldChar":
        this.#readFieldSign(node, inherited);
        return;
      case "w:fldSimple": {
        const field = this.#beginField(node, node.attribute("w:instr") ?? "", true);
        this.readChildren(node, inherited);
        if (this.#story.fields.at(-1) === field) this.#endField(node, inherited);
        return;
      }
      case "w:footnoteReference":
      case "w:endnoteReference":
        this.#readNoteReference(node, inherited);
        return;
      case "w:commentRangeStart":
      case "w:commentRangeEnd":
      case "w:commentReference":
        this.#story.noteComment(node, this.#paragraph);
        return;
      case "w:bookmarkStart":
        this.#paragraph.bookmarks.push(node.attribute("w:name") ?? "");
        return;
      case "w:sdt":
        this.readChildren(node, { ...inherited, control: node.child("w:sdtPr") });
        return;
      case "mc:AlternateContent":
        this.#readAlternatives(node, inherited);
        return;
      case "w:drawing":
      case "w:pict":
      case "w:object":
        this.#readDrawing(node, inherited.marks);
        return;
      case "w:subDoc":
        this.#paragraph.drawings.push({ what: "linked document", marks: inherited.marks });
        return;
      default:
        this.#readOther(node, inherited);
    }
  }

  #readOther(node: XmlElement, inherited: Inherited): void {
    if (WITHOUT_TEXT.has(node.name)) return;
    const sign = SIGNS.get(node.name);
    if (sign) this.#add(sign, node, inherited);
    else if (node.name.startsWith("m:")) {
      const inside = { ...inherited, inEquation: true };
      for (const part of linearForm(node)) {
        if (typeof part === "string") this.#add(part, node, inside);
        else this.#read(part, inside);
      }
    } else if (node.children.length > 0) {
      // Links, smart tags and wrappers that we have never heard of all hold ordinary runs.
      this.readChildren(node, { ...inherited, marks: withRevision(inherited.marks, node) });
    }
  }

  #readRuby(node: XmlElement, inherited: Inherited): void {
    const { inlines } = this.#paragraph;
    const before = inlines.length;
    this.readChildren(node.child("w:rubyBase") ?? node, inherited);
    const last = inlines.length > before ? inlines.at(-1) : undefined;
    const reading = node
      .child("w:rt")
      ?.descendants("w:t")
      .map((text) => text.text());
    if (last && reading?.length) last.ruby = reading.join("");
  }

  #readText(node: XmlElement, inherited: Inherited): void {
    const { font, emphasis } = inherited;
    // One character stands for one, so that an offset in the text is an offset in the element.
    let text = node.text().replace(UNSHOWN, (sign) => (sign === "\u00ad" ? sign : " "));
    if (isSymbolFont(font)) text = symbolText(text, font);
    this.#add(emphasis.script ? scriptText(text, emphasis.script) : text, node, inherited);
  }

  #add(text: string, node: XmlElement, inherited: Inherited, note?: Inline["note"]): void {
    // A field's code is not shown. One that runs past its paragraph is probably broken, so it hides no later text.
    if (!text || this.#story.fields.some((field) => !field.inResult && field.paragraph === this.#paragraph)) return;
    const { marks, format, emphasis, control, inEquation } = inherited;
    const inline: Inline = { text, node, format, emphasis, marks, field: undefined, note, control, inEquation };
    this.#paragraph.inlines.push(inline);
    this.#story.context.annotations?.noteText(inline);
  }

  #readNoteReference(node: XmlElement, inherited: Inherited): void {
    const kind = node.name === "w:footnoteReference" ? "footnote" : "endnote";
    const isCounted = !isOn(node.attribute("w:customMarkFollows"));
    const reference = { kind, id: node.attribute("w:id") ?? "", marks: inherited.marks } as const;
    const note = this.#story.context.annotations?.noteReference(reference, isCounted);
    this.#add(NOTE_SIGN, node, inherited, note ?? { ...reference, number: "" });
  }

  #readFieldSign(node: XmlElement, inherited: Inherited): void {
    const type = node.attribute("w:fldCharType");
    const field = this.#story.fields.at(-1);
    if (type === "begin") this.#beginField(node, "", false);
    else if (type === "end") this.#endField(node, inherited);
    else if (field) field.inResult = true;
  }

  #beginField(begin: XmlElement, code: string, inResult: boolean): OpenField {
    const field = { code, begin, inResult, paragraph: this.#paragraph, firstInline: this.#paragraph.inlines.length };
    // Word nests fields 20 deep at most; the oldest of any more were never closed.
    if (this.#story.fields.push(field) > 40) this.#story.fields.shift();
    return field;
  }

  #endField(end: XmlElement, inherited: Inherited): void {
    const open = this.#story.fields.pop();
    if (open?.paragraph !== this.#paragraph) return;
    const { inlines, outlineLevel } = this.#paragraph;
    if (inlines.length === open.firstInline) {
      const { numbering, counters } = this.#story.context;
      const counter = hasMark(inherited.marks, "deleted") ? counters.original : counters.current;
      const form = open.begin.child("w:ffData");
      this.#add(computedResult(open.code, { numbering, counter, outlineLevel, form }), end, inherited);
    }
    if (fieldType(open.code) === "TOC") this.#paragraph.inContents = true;
    if (!isOneValue(open.code)) return;
    const field = { code: open.code, start: open.begin.start, end: end.end };
    for (const inline of inlines.slice(open.firstInline)) inline.field = field;
  }

  #readAlternatives(node: XmlElement, inherited: Inherited): void {
    const choices = node.elements();
    if (choices.some((choice) => choice.child("w:drawing") ?? choice.child("w:pict"))) {
      this.#readDrawing(node, inherited.marks);
      return;
    }
    // The last choice is the fallback, which has the same content in standard elements.
    const chosen = choices.findLast((choice) => choice.elements().length > 0);
    if (chosen) this.readChildren(chosen, inherited);
  }

  #readDrawing(node: XmlElement, marks: readonly WordMark[]): void {
    const story = this.#story;
    const drawings = readDrawing(node, {
      wordPackage: story.context.wordPackage,
      part: story.part,
      marks,
      readBox: (content, isCopy) => story.readBox(content, marks, isCopy),
    });
    for (const drawing of drawings) this.#paragraph.drawings.push(drawing);
  }
}

function withLook(marks: readonly WordMark[], { hidden, struck }: Partial<RunProperties>): readonly WordMark[] {
  if (!hidden && !struck) return marks;
  const showsStruck = struck && !hasMark(marks, "deleted") && !marks.includes(STRUCK);
  return [...marks, ...(hidden && !marks.includes(HIDDEN) ? [HIDDEN] : []), ...(showsStruck ? [STRUCK] : [])];
}
