import { DocumentBuilder } from "../../build/document-builder.ts";
import { type List, TrackedListCounter } from "../../build/list-counter.ts";
import { type Look, type Story, trackedChange } from "../../build/story.ts";
import { isSymbolFont, symbolText } from "../../build/symbols.ts";
import { runsOfInstruction, scriptOfPosition } from "../../build/word-97.ts";
import type { Storage } from "../../containers/compound-file.ts";
import type { Document, Mark } from "../../model/document.ts";
import { HIDDEN, STRUCK } from "../../model/query.ts";
import type { Range } from "../../text/places.ts";
import { readLists } from "./lists.ts";
import { type TextRun, textRuns } from "./pieces.ts";
import type { Properties } from "./properties.ts";
import { type Reference, readReferences, storyParts } from "./references.ts";
import { countedString, ranges, WordFile } from "./word-file.ts";

const [FIELD_START, FIELD_RESULT, FIELD_END] = ["\x13", "\x14", "\x15"];
const [PARAGRAPH_END, CELL_END, PAGE_BREAK, OBJECT] = ["\r", "\x07", "\f", "\x01"];
/** What the other control characters show as. The rest anchor drawings and notes, or are optional hyphens. */
const CONTROLS = new Map([
  ["\t", "\t"],
  ["\v", "\n"],
  ["\x0e", "\n"],
  ["\x1e", "-"],
]);
const BODY_TEXT = 9;
/** The header story starts with six note separators. Then each section has these. */
const SECTION_MARGINS = [
  "even-page header",
  "header",
  "even-page footer",
  "footer",
  "first-page header",
  "first-page footer",
];

export function readDoc(root: Storage, name: string): Document {
  return new DocReader(new WordFile(root, name)).builder.finish("doc");
}

class DocReader {
  readonly builder = new DocumentBuilder();
  readonly #file: WordFile;
  readonly #runs: (range: Range) => Iterable<TextRun>;
  readonly #references: Map<number, Reference[]>;
  readonly #authors: string[];
  readonly #fonts: string[];
  readonly #sectionEnds: Set<number>;
  readonly #lists: List[];
  readonly #counter = new TrackedListCounter();

  constructor(file: WordFile) {
    this.#file = file;
    this.#runs = textRuns(file);
    this.#references = readReferences(file);
    this.#authors = file.strings("revisers").map(({ text }) => text);
    this.#fonts = file.fonts();
    this.#sectionEnds = new Set(ranges(file.table("sections"), 12).map(({ end }) => end));
    this.#lists = readLists(file);
    this.#story(file.story("body"), this.builder.body);
    for (const boxes of ["boxes", "headerBoxes"] as const) {
      const range = file.story(boxes);
      // The file does not say here where its text boxes stand, so they follow the body.
      if (range.end > range.start) this.#story(range, this.builder.addTextBox(this.builder.body));
    }
    this.builder.body.end();
    for (const [index, range] of storyParts(file, "headerTexts", file.story("headers")).slice(6).entries()) {
      this.#story(range, this.builder.addMargin(SECTION_MARGINS[index % 6] ?? "header"));
    }
  }

  #story(range: Range, story: Story): void {
    // For each open field: its instruction, which Word does not show, until its result starts.
    const fields: (string | undefined)[] = [];
    for (const { start, text, character, paragraph } of this.#runs(range)) {
      const look = this.#look(character);
      for (let index = 0; index < text.length; index++) {
        const unit = text.charAt(index);
        if (story === this.builder.body) this.#follow(this.#references.get(start + index), look);
        const inInstruction = fields.findLastIndex((field) => field !== undefined);
        if (unit === FIELD_START) fields.push("");
        else if (unit === FIELD_RESULT) fields.splice(-1, 1, undefined);
        else if (unit === FIELD_END) {
          const instruction = fields.pop();
          const isShown = instruction && fields.every((field) => field === undefined);
          if (isShown) for (const run of runsOfInstruction(instruction, { marks: look.marks })) story.add(run);
        } else if (inInstruction >= 0) {
          if (unit === OBJECT) story.write(this.#formValue(character), look);
          else fields[inInstruction] += unit;
        } else if (unit === PARAGRAPH_END || unit === CELL_END) this.#endParagraph(story, unit, paragraph, look);
        else if (unit === PAGE_BREAK) {
          story.breakPage();
          if (this.#sectionEnds.has(start + index + 1)) this.#endParagraph(story, unit, paragraph, look);
        } else if (unit === OBJECT) story.anchor({ kind: "unread", what: "picture", marks: look.marks });
        else if (unit < " ") story.write(CONTROLS.get(unit) ?? "", look);
        else story.write(this.#shown(unit, character), look);
      }
    }
    story.end();
  }

  #follow(references: Reference[] | undefined, { marks }: Look): void {
    const { builder } = this;
    for (const reference of references ?? []) {
      if (reference.kind === "commentStart") builder.body.openRange(reference.tag);
      else if (reference.kind === "comment") {
        const comment = { ...reference, target: builder.body.closeRange(reference.tag) };
        this.#story(reference.text, builder.addComment(comment, builder.body)[0]);
      } else this.#story(reference.text, builder.addNote(reference.kind, builder.body, marks));
    }
  }

  #endParagraph(story: Story, mark: string, paragraph: Properties, { marks }: Look): void {
    const depth = paragraph.tableDepth || (mark === CELL_END || paragraph.inTable ? 1 : 0);
    if (paragraph.endsRow || paragraph.endsInnerRow) {
      story.flush({ depth });
      story.endRow(depth, paragraph.cells);
      return;
    }
    const { list = 0, level = 0, style = 0, alignment = paragraph.oldAlignment ?? 0 } = paragraph;
    // The first nine styles after Normal are always the headings.
    const { outlineLevel = style >= 1 && style <= 9 ? style - 1 : BODY_TEXT } = paragraph;
    const numbering = mark === PAGE_BREAK && !story.hasWords ? undefined : this.#lists[list - 1];
    const position = numbering && { list: numbering, level };
    story.endParagraph({
      depth,
      label: this.#counter.next(position, position, marks),
      headingLevel: outlineLevel < BODY_TEXT ? outlineLevel : undefined,
      align: ([undefined, "center", "right"] as const)[alignment],
      pageBreak: paragraph.opensPage ? "before" : undefined,
      endMarks: marks,
    });
    if (mark === CELL_END || paragraph.endsInnerCell) story.endCell(depth);
  }

  /** An inserted symbol is stored as "(", with its font and code among its properties. */
  #shown(unit: string, { symbol, font = 0 }: Properties): string {
    if (symbol) return symbolText(String.fromCharCode(symbol >>> 16), this.#fonts[symbol & 0xffff]);
    return isSymbolFont(this.#fonts[font]) ? symbolText(unit, this.#fonts[font]) : unit;
  }

  /** A check box or a drop-down list keeps its value in the data stream (FFData), and has no result. */
  #formValue({ dataOffset }: Properties): string {
    const field = this.#file.data.subarray(dataOffset === undefined ? Infinity : dataOffset + 68);
    if (field.length < 12 || field.readInt32LE(0) !== -1) return "";
    const [type, chosen] = [field.readUInt8(4) & 3, (field.readUInt8(4) >> 2) & 31];
    if (type !== 1 && type !== 2) return "";
    let at = 14 + 2 * field.readUInt16LE(10);
    // 25 means "as the default says".
    const value = chosen === 25 ? field.readUInt16LE(at) : chosen;
    if (type === 1) return value ? "☒" : "☐";
    at += 2;
    for (let skipped = 0; skipped < 5; skipped++) at += 4 + 2 * field.readUInt16LE(at);
    if (value >= field.readUInt16LE(at + 2)) return "";
    at += 6;
    for (let skipped = 0; skipped < value; skipped++) at += 2 + 2 * field.readUInt16LE(at);
    return countedString(field, at);
  }

  #look(character: Properties): Look {
    const { inserted = 0, deleted = 0, inserter = 0, deleter = inserter, script = 0, position = 0 } = character;
    const marks: Mark[] = [];
    if (inserted & 1) marks.push(trackedChange("inserted", this.#authors[inserter]));
    if (deleted & 1) marks.push(trackedChange("deleted", this.#authors[deleter]));
    if (character.hidden) marks.push(HIDDEN);
    if (character.struck || character.doublyStruck) marks.push(STRUCK);
    return {
      marks,
      bold: Boolean(character.bold),
      italic: Boolean(character.italic),
      underline: Boolean(character.underline),
      // The position is a signed number of 16 bits.
      script: ([undefined, "super", "sub"] as const)[script] ?? scriptOfPosition((position << 16) >> 16),
    };
  }
}
