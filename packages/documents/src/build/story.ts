// Gathers running text into blocks, for the formats that are read from start to end: .doc, RTF, ODT and HTML.
import type { Block, Cell, Mark, Paragraph, Run, Table } from "../model/document.ts";
import { hasMark, isTracked, paragraphsIn } from "../model/query.ts";
import { type CellShape, layOutRows, type OpenRow } from "./grid.ts";

/** How much of the wording that a comment is about is kept. */
const TARGET_LENGTH = 80;
/** Low enough that everything after the readers may recurse over tables. Deeper ones join the table around them. */
export const MAX_TABLE_DEPTH = 24;

export type Look = Omit<Run, "text">;

/** What a reader knows about a paragraph when it ends. */
export interface ParagraphEnd extends Pick<Paragraph, "label" | "headingLevel" | "align" | "pageBreak" | "endMarks"> {
  /** How many tables it stands in. */
  depth?: number;
}

interface OpenTable {
  table: Table;
  rows: OpenRow[];
  cells: OpenRow;
  /** Those of the cell that has yet to end. */
  blocks: Block[];
}

/** One flow of text: a body, a note, a header, a text box or a comment. Call `end` when it is all there. */
export class Story {
  readonly blocks: Block[] = [];
  #runs: Run[] = [];
  #look: Look | undefined;
  #anchored: Block[] = [];
  #threadIds: string[] = [];
  #hasPageBreak = false;
  readonly #tables: OpenTable[] = [];
  readonly #ranges = new Map<string, { text: string }>();
  readonly #openRanges = new Set<{ text: string }>();

  /** Text that is written with the very same `look` object joins the run before it. */
  write(text: string, look: Look): void {
    if (!text) return;
    const last = this.#runs.at(-1);
    if (last && look === this.#look) last.text += text;
    else this.add({ ...look, text });
    this.#look = look;
    if (!look.role) this.#extendRanges(text);
  }

  add(run: Run): void {
    this.#runs.push(withoutUnset(run));
    this.#look = undefined;
  }

  /** Adds what follows the current paragraph, such as a text box or a picture. */
  anchor(block: Block): void {
    this.#anchored.push(block);
  }

  attachThread(id: string): void {
    this.#threadIds.push(id);
  }

  breakPage(): void {
    this.#hasPageBreak = true;
    this.write("\n", {});
  }

  get hasWords(): boolean {
    return this.#runs.some(({ text, note }) => note || /\S/.test(text));
  }

  endParagraph({ depth = 0, label, endMarks = [], pageBreak, ...rest }: ParagraphEnd = {}): void {
    const tracked = endMarks.filter(isTracked);
    const paragraph = withoutUnset<Paragraph>({
      kind: "paragraph",
      runs: this.#runs,
      // A hidden paragraph hides its number too.
      label: this.hasWords || !hasMark(endMarks, "hidden") ? label : undefined,
      endMarks: tracked,
      pageBreak: pageBreak ?? (this.#hasPageBreak ? this.#sideOfPageBreak() : undefined),
      threadIds: this.#threadIds,
    });
    const blocks = this.#blocksAt(depth);
    blocks.push({ ...paragraph, runs: this.#runs, ...withoutUnset(rest) });
    for (const block of this.#anchored) blocks.push(block);
    [this.#runs, this.#anchored, this.#threadIds] = [[], [], []];
    [this.#look, this.#hasPageBreak] = [undefined, false];
    this.#extendRanges(" ");
  }

  /** Ends the paragraph only if something has been put in it. */
  flush(end: ParagraphEnd = {}): void {
    if (this.hasWords || this.#anchored.length > 0 || this.#threadIds.length > 0) this.endParagraph(end);
    else [this.#runs, this.#look] = [[], undefined];
  }

  /** Follows the end of the cell's last paragraph. `depth` is 1 for a table that stands in no other. */
  endCell(depth: number, shape: CellShape = {}): void {
    const cell: Cell = { blocks: this.#blocksAt(Math.max(depth, 1)) };
    const open = this.#tables.at(-1) as OpenTable;
    open.cells.push({ cell, shape });
    open.blocks = [];
  }

  /** `shapes` is for a format that describes the cells only at the end of their row. */
  endRow(depth: number, shapes: CellShape[] = []): void {
    this.#blocksAt(Math.max(depth, 1));
    const open = this.#tables.at(-1) as OpenTable;
    if (open.blocks.length > 0) this.endCell(depth);
    open.rows.push(open.cells.map(({ cell, shape }, index) => ({ cell, shape: shapes[index] ?? shape })));
    open.cells = [];
  }

  /** Ends the table at this depth, so that a row after it starts another. */
  endTable(depth: number): void {
    while (this.#tables.length >= Math.max(depth, 1)) {
      const open = this.#tables.at(-1) as OpenTable;
      if (open.blocks.length > 0 || open.cells.length > 0) this.endRow(this.#tables.length);
      open.table.rows = layOutRows(open.rows);
      this.#tables.pop();
    }
  }

  end(last: ParagraphEnd = {}): void {
    this.flush(last);
    this.endTable(1);
  }

  /** Starts to collect the wording that a comment is about. */
  openRange(id: string): void {
    const range = { text: "" };
    this.#ranges.set(id, range);
    this.#openRanges.add(range);
  }

  /** Returns the wording since `openRange`, shortened. */
  closeRange(id: string): string {
    const range = this.#ranges.get(id);
    if (range) this.#openRanges.delete(range);
    const text = range?.text.replace(/\s+/g, " ").trim() ?? "";
    return text.length > TARGET_LENGTH ? `${text.slice(0, TARGET_LENGTH)}…` : text;
  }

  #extendRanges(text: string): void {
    for (const range of this.#openRanges) {
      range.text += text.slice(0, 2 * TARGET_LENGTH);
      if (range.text.length > 2 * TARGET_LENGTH) this.#openRanges.delete(range);
    }
  }

  #sideOfPageBreak(): Paragraph["pageBreak"] {
    return this.hasWords && this.#runs[0]?.text.startsWith("\n") ? "before" : "after";
  }

  /** Ends or starts tables until `wanted` are open, and returns where the next block goes. */
  #blocksAt(wanted: number): Block[] {
    const depth = Math.max(0, Math.min(wanted, MAX_TABLE_DEPTH));
    this.endTable(depth + 1);
    while (this.#tables.length < depth) {
      const table: Table = { kind: "table", rows: [] };
      (this.#tables.at(-1)?.blocks ?? this.blocks).push(table);
      this.#tables.push({ table, rows: [], cells: [], blocks: [] });
    }
    return this.#tables.at(-1)?.blocks ?? this.blocks;
  }
}

export function trackedChange(kind: "inserted" | "deleted", author: string | undefined): Mark {
  return { kind, author: author?.trim() || "unknown author" };
}

/** A note or a text box is inserted, deleted or hidden with its anchor, whether or not the file marks its words too. */
export function inheritMarks(blocks: Block[], anchorMarks: readonly Mark[] = []): void {
  const inherited = anchorMarks.filter(({ kind }) => kind !== "struck");
  if (inherited.length === 0) return;
  const joined = (outer: Mark[], own: readonly Mark[] = []): Mark[] => [
    ...outer.filter(({ kind }) => !hasMark(own, kind)),
    ...own,
  ];
  for (const paragraph of paragraphsIn(blocks)) {
    for (const run of paragraph.runs) run.marks = joined(inherited, run.marks);
    if (inherited.some(isTracked)) paragraph.endMarks = joined(inherited.filter(isTracked), paragraph.endMarks);
  }
}

/** A Document has no field that is undefined, false or an empty list. */
function withoutUnset<Fields extends object>(fields: Fields): Fields {
  const kept: Partial<Fields> = {};
  for (const key in fields) {
    const value = fields[key];
    if (value !== undefined && value !== false && !(Array.isArray(value) && value.length === 0)) kept[key] = value;
  }
  return kept as Fields;
}
