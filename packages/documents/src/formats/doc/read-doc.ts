import type { List } from "../../build/list-counter.ts";
import { ListCounter } from "../../build/list-counter.ts";
import { isSymbolFont, symbolText } from "../../build/symbols.ts";
import type { Storage } from "../../containers/compound-file.ts";
import { change, type Flow } from "../../flow/flow.ts";
import { FlowDocument } from "../../flow/flow-document.ts";
import { HIDDEN, STRUCK } from "../../flow/marks.ts";
import { LINE_BREAK, type Mark } from "../../flow/model.ts";
import type { PrintedDocument } from "../../text/printed.ts";
import { readLists } from "./lists.ts";
import { type TextRun, textRuns } from "./pieces.ts";
import type { Properties } from "./properties.ts";
import { type Reference, readReferences, storyParts } from "./references.ts";
import { countedString, type Range, ranges, WordFile } from "./word-file.ts";

const [FIELD_START, FIELD_RESULT, FIELD_END] = ["\x13", "\x14", "\x15"];
const [PARAGRAPH_END, CELL_END, OBJECT] = ["\r", "\x07", "\x01"];
/** What the other control characters show as. The rest anchor drawings and notes, or are optional hyphens. */
const CONTROLS = new Map([
  ["\t", "\t"],
  ["\v", LINE_BREAK],
  ["\f", LINE_BREAK],
  ["\x0e", LINE_BREAK],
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

export function readDoc(root: Storage, name: string): PrintedDocument {
  return new DocReader(new WordFile(root, name)).document.print("doc");
}

class DocReader {
  readonly document = new FlowDocument();
  readonly #file: WordFile;
  readonly #runs: (range: Range) => Iterable<TextRun>;
  readonly #references: Map<number, Reference[]>;
  readonly #authors: string[];
  readonly #fonts: string[];
  readonly #sectionEnds: Set<number>;
  readonly #lists: List[];
  readonly #counter = new ListCounter();

  constructor(file: WordFile) {
    this.#file = file;
    this.#runs = textRuns(file);
    this.#references = readReferences(file);
    this.#authors = file.strings("revisers").map(({ text }) => text);
    this.#fonts = file.fonts();
    this.#sectionEnds = new Set(ranges(file.table("sections"), 12).map(({ end }) => end));
    this.#lists = readLists(file);
    this.#story(file.story("body"), this.document.body);
    for (const boxes of ["boxes", "headerBoxes"] as const) {
      const range = file.story(boxes);
      if (range.end > range.start) this.#story(range, this.document.addLooseTextBox());
    }
    for (const [index, range] of storyParts(file, "headerTexts", file.story("headers")).slice(6).entries()) {
      this.#story(range, this.document.addMargin(SECTION_MARGINS[index % 6] ?? "header"));
    }
  }

  #story(range: Range, flow: Flow): void {
    // For each open field: whether we are still in its instruction, which Word does not show.
    const fields: boolean[] = [];
    for (const { start, text, character, paragraph } of this.#runs(range)) {
      const marks = this.#marks(character);
      for (let index = 0; index < text.length; index++) {
        const unit = text.charAt(index);
        if (flow === this.document.body) this.#follow(this.#references.get(start + index), marks);
        if (unit === FIELD_START) fields.push(true);
        else if (unit === FIELD_RESULT) fields.splice(-1, 1, false);
        else if (unit === FIELD_END) fields.pop();
        else if (fields.includes(true)) flow.write(unit === OBJECT ? this.#formValue(character) : "", marks);
        else if (unit === PARAGRAPH_END || unit === CELL_END) this.#endParagraph(flow, unit, paragraph, marks);
        else if (this.#sectionEnds.has(start + index + 1) && flow.hasWords)
          this.#endParagraph(flow, unit, paragraph, marks);
        else if (unit === OBJECT) flow.unread("picture", marks);
        else if (unit < " ") flow.write(CONTROLS.get(unit) ?? "", marks);
        else flow.write(this.#shown(unit, character), marks);
      }
    }
    flow.endParagraph();
  }

  #follow(references: Reference[] | undefined, marks: Mark[]): void {
    const { document } = this;
    for (const reference of references ?? []) {
      if (reference.kind === "commentStart") document.body.openRange(reference.tag);
      else if (reference.kind === "comment") {
        const comment = { ...reference, target: document.body.closeRange(reference.tag) };
        this.#story(reference.text, document.addComment(comment, document.body)[0]);
      } else this.#story(reference.text, document.addNote(reference.kind, document.body, marks));
    }
  }

  #endParagraph(flow: Flow, mark: string, paragraph: Properties, endMarks: Mark[]): void {
    if (paragraph.endsRow || paragraph.endsInnerRow) {
      flow.endParagraph();
      flow.endRow(!paragraph.endsRow);
      return;
    }
    const { list = 0, level = 0, outlineLevel = BODY_TEXT } = paragraph;
    const numbering = this.#lists[list - 1];
    flow.endParagraph({
      label: numbering && this.#counter.next(numbering, level),
      inTable: mark === CELL_END || Boolean(paragraph.inTable),
      outlineLevel: outlineLevel < BODY_TEXT ? outlineLevel : undefined,
      endMarks,
    });
    if (mark === CELL_END || paragraph.endsInnerCell) flow.endCell();
  }

  /** An inserted symbol is stored as "(", with its font and code among its properties. */
  #shown(unit: string, { symbol, font = 0 }: Properties): string {
    if (symbol) return symbolText(String.fromCharCode(symbol >>> 16), this.#fonts[symbol & 0xffff]);
    return unit >= "\uf020" && isSymbolFont(this.#fonts[font]) ? symbolText(unit, this.#fonts[font]) : unit;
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

  #marks(character: Properties): Mark[] {
    const { inserted = 0, deleted = 0, inserter = 0, deleter = inserter } = character;
    const marks: Mark[] = [];
    if (inserted & 1) marks.push(change("inserted", this.#authors[inserter]));
    if (deleted & 1) marks.push(change("deleted", this.#authors[deleter]));
    if (character.hidden) marks.push(HIDDEN);
    if (character.struck || character.doublyStruck) marks.push(STRUCK);
    return marks;
  }
}
