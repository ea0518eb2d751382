// Works out how a lawyer would cite each paragraph, from computed numbers, typed numbers and headings.
import type { Block, ListLabel, Paragraph, Row } from "../model/document.ts";
import { hasMark, wordsOf } from "../model/query.ts";
import {
  type ClauseLabel,
  isAttachment,
  labelShape,
  parseComputedLabel,
  parseTypedLabel,
  shapeAfter,
} from "./clause-labels.ts";

const HEADING_LENGTH = 80;
/** "ARTICLE XVIII" alone on its line, whose title is the next paragraph. */
const KEYWORD_LABEL_LENGTH = 16;
const MAX_DEPTH = 12;
const TESTIMONIUM = /^\s*(?:in witness|as witness|this (?:agreement|deed) has been (?:entered into|executed))/i;

interface Step extends ClauseLabel {
  shape: string;
  computed: ListLabel | undefined;
}

/** Where a reader stands among the clauses. Computed and typed numbers mix freely in real contracts. */
class Outline {
  #steps: Step[] = [];
  #attachment = "";
  #heading = "";
  /** The last top-level number. If the clauses go on from it after "Schedule 1", that line only listed the schedule. */
  #lastClause = 0;
  #hasClauses = false;

  copy(): Outline {
    const copy = new Outline();
    copy.#steps = [...this.#steps];
    copy.#attachment = this.#attachment;
    return copy;
  }

  get attachment(): string {
    return this.#attachment;
  }

  get isEmpty(): boolean {
    return this.#steps.length === 0;
  }

  enter(label: ClauseLabel, computed: ListLabel | undefined): void {
    if (isAttachment(label)) {
      // "Exhibit 10.1" at the head of a filing names the whole contract.
      if (this.#hasClauses) this.#attachment = `${label.keyword} ${label.value}`;
      this.leave("");
      return;
    }
    const shape = computed ? labelShape(label, computed.format) : shapeAfter(label, this.#steps.toReversed());
    const step = { ...label, shape, computed };
    this.#steps = [...this.#steps.slice(0, Math.min(this.#depthOf(step), MAX_DEPTH)), step];
    this.#hasClauses = true;
    if (!isMain(step)) return;
    const number = Number.parseInt(step.value, 10);
    if (this.#lastClause > 1 && (number === this.#lastClause || number === this.#lastClause + 1)) this.#attachment = "";
    this.#lastClause = this.#attachment ? 0 : number;
  }

  leave(heading: string): void {
    this.#steps = [];
    this.#heading = heading;
  }

  /** Text after a list of sub-clauses may belong to any level, so it is cited by the main clause above them. */
  cite(isWithinLast: boolean): string {
    const steps = isWithinLast ? this.#steps : this.#steps.slice(0, this.#steps.findLastIndex(isMain) + 1);
    let citation = "";
    for (const step of steps) {
      const { keyword, value } = step;
      const named = `${keyword || "clause"} ${value}`;
      if (!citation || (isMain(step) && value.includes(".") && !citation.startsWith("Part"))) citation = named;
      else if (keyword || (isMain(step) && !/\d\)?$|\)$/.test(citation))) citation += `, ${named}`;
      else if (isMain(step) && value.includes(".")) citation = `${citation.replace(/,.*/, "")}, ${named}`;
      else citation += value.includes("(") ? value.slice(value.indexOf("(")) : `(${value})`;
    }
    return [this.#attachment, citation || this.#heading].filter(Boolean).join(", ");
  }

  /** How many of the open steps are above this one. */
  #depthOf(step: Step): number {
    const steps = this.#steps;
    const own = step.computed;
    const parent = own
      ? steps.findLastIndex(({ computed }) => computed?.list === own.list && computed.level < own.level)
      : -1;
    const sibling = own
      ? steps.findIndex(({ computed }) => computed?.list === own.list && computed.level >= own.level)
      : -1;
    if (sibling >= 0) return sibling;
    const same = steps.findLastIndex(({ shape }, index) => index > parent && shape === step.shape);
    if (same >= 0) return same;
    if (parent >= 0) return isMain(step) ? parent + 1 : steps.length;
    if (!isMain(step)) return steps.length;
    const above = steps.findIndex((other) => !(rank(other) < rank(step) && isMain(other)));
    return above < 0 ? steps.length : above;
  }
}

/** A clause in its own right, as opposed to an (a) or (1) within one. */
function isMain({ keyword, value, frame }: ClauseLabel): boolean {
  return keyword !== "" || (/^\d/.test(value) && !frame.includes(")") && !value.includes("("));
}

function rank({ keyword, value }: ClauseLabel): number {
  return ["Part", "Chapter", "Article"].indexOf(keyword) + 1 || 3 + value.split(".").length;
}

/** A paragraph of the body, with where it stands in a table and the number that it starts with. */
interface Entry {
  paragraph: Paragraph;
  /** Without its tracked deletions, unless the whole paragraph is deleted. */
  text: string;
  isDeleted: boolean;
  row?: Row;
  column: number;
  opensRow: boolean;
  label?: ClauseLabel | undefined;
  /** The paragraph before it ends with a colon. */
  isLedIn?: boolean;
  /** Its number belongs to a list that stands before the clauses, such as the parties or a page of instructions. */
  isItem?: boolean;
}

function entriesOf(blocks: Block[], entries: Entry[] = [], row?: Row, column = 0): Entry[] {
  for (const block of blocks) {
    if (block.kind === "paragraph") {
      const live = wordsOf(block.runs, "unhidden");
      const isDeleted = hasMark(block.endMarks, "deleted") && !live.trim();
      const text = (isDeleted ? wordsOf(block.runs, "full") : live).trimEnd();
      entries.push({ paragraph: block, text, isDeleted, row, column, opensRow: row?.cells[0]?.blocks[0] === block });
    } else if (block.kind === "table") {
      for (const own of block.rows) {
        for (const [index, cell] of own.cells.entries()) entriesOf(cell.blocks, entries, own, column + index);
      }
    } else if (block.kind === "page" || (block.kind === "inset" && block.what === "embedded document")) {
      entriesOf(block.blocks, entries, row, column);
    }
  }
  return entries;
}

function labelOf({ paragraph, text, opensRow }: Entry, next: Entry | undefined): ClauseLabel | undefined {
  if (paragraph.label)
    return paragraph.label.format === "bullet" ? undefined : parseComputedLabel(paragraph.label.text);
  const typed = paragraph.inContents
    ? undefined
    : parseTypedLabel(paragraph.numberHangs ? text.replace(" ", "\t") : text);
  if (!typed || typed.keyword)
    return typed && isAttachment(typed) && text.length > 2 * HEADING_LENGTH ? undefined : typed;
  // A number alone is a label only in a table's first column, beside its clause. Elsewhere it is an amount.
  const isBesideClause = opensRow && next && /^\s*["“[]?\p{L}/u.test(next.text);
  return typed.length < text.length || isBesideClause ? typed : undefined;
}

/** Gives the entries their labels, and tells the numbers of clauses from those of other lists. */
function labelEntries(entries: Entry[]): void {
  const numberedRows = new Set<Row | undefined>();
  for (const [index, entry] of entries.entries()) {
    const label = labelOf(entry, entries[index + 1]);
    entry.isLedIn = (entries[index - 1]?.text || entries[index - 2]?.text)?.endsWith(":");
    if (label && entry.column === 0) numberedRows.add(entry.row);
    // A list inside a later cell of a row does not number clauses, but a number such as 4.1 does so anywhere.
    if (entry.column === 0 || numberedRows.has(entry.row) || label?.value.includes(".")) entry.label = label;
  }
  const main = entries.filter(({ label, isDeleted }) => label && isMain(label) && !isDeleted);
  let sequence: Entry[] = [];
  let isFirstSequence = true;
  for (let index = 0; index < main.length; index++) {
    const entry = main[index] as Entry;
    const last = sequence.at(-1);
    if (entry.label && isAttachment(entry.label)) {
      isFirstSequence &&= !last;
      sequence = [];
    } else if (!last || topNumber(entry) !== 1 || (topNumber(last) === 1 && !isBare(entry))) {
      sequence.push(entry);
    } else {
      const list = bareListAt(main, index);
      const after = main[index + list.length];
      const hasOwnClauses = after !== undefined && !isBare(after) && topNumber(after) === list.length;
      const resumes =
        after !== undefined &&
        [0, 1].includes(topNumber(after) - topNumber(last)) &&
        !(isBare(after) && topNumber(after) === 1);
      const isShorter = list.length < sequence.length && !hasOwnClauses;
      if (list.length > 0 && ((resumes && (!hasOwnClauses || !isBare(last))) || (entry.isLedIn && isShorter))) {
        // It is a list within a clause, and is cited as (1), (2) and so on of that clause.
        for (const item of list) if (item.label) item.label = { ...item.label, frame: `${item.label.frame})` };
        index += list.length - 1;
        continue;
      }
      const isFrontMatter: boolean =
        isFirstSequence && sequence.every(isBare) && sequence.length <= main.length - index;
      if (isFrontMatter) for (const item of sequence) item.isItem = true;
      isFirstSequence = isFrontMatter;
      sequence = [entry];
    }
  }
}

function topNumber({ label }: Entry): number {
  return Number.parseInt(label?.value ?? "", 10);
}

/** A plain 1, 2 or 3, as opposed to 1.1 or Article 1. */
function isBare({ label }: Entry): boolean {
  return label?.keyword === "" && /^\d+$/.test(label.value);
}

/** The entries from `start` on that count 1, 2, 3 in one list. */
function bareListAt(main: Entry[], start: number): Entry[] {
  const list: Entry[] = [];
  for (let entry = main[start]; entry && isBare(entry); entry = main[start + list.length]) {
    if (topNumber(entry) !== list.length + 1 || entry.paragraph.label?.list !== main[start]?.paragraph.label?.list)
      break;
    list.push(entry);
  }
  return list;
}

/** Gives each paragraph of the body its `place`, such as `clause 11.1(a)` or `Schedule 2, clause 3`. */
export function citeBlocks(body: Block[]): void {
  const entries = entriesOf(body);
  labelEntries(entries);
  const outline = new Outline();
  let place = "";
  let continues = false;
  let isTitleDue = false;
  let isOutside = false;
  let opensPage = false;
  let item = "";
  for (const { paragraph, text, isDeleted, row, label, isItem } of entries) {
    if (isItem || (item && label && !isMain(label))) {
      if (isItem) item = `item ${label?.value}`;
      paragraph.place = item;
      continue;
    }
    if (text) item = "";
    if (label && isDeleted) {
      const earlier = outline.copy();
      earlier.enter(label, paragraph.label);
      paragraph.place = `${earlier.cite(true)} (deleted)`.trim();
      continue;
    }
    if (label) {
      outline.enter(label, paragraph.label);
      place = outline.cite(true);
      isOutside = false;
      isTitleDue = label.keyword !== "" && text.length < KEYWORD_LABEL_LENGTH;
      // A heading, or a lead-in that ends with a colon, owns the text after it.
      continues = text.endsWith(":") || (text.length < HEADING_LENGTH && !/(?:[.;,]|\b(?:and|or))$/.test(text));
    } else if (text && !isDeleted) {
      const isShort = text.length < HEADING_LENGTH && !isTitleDue;
      const isHeading = isShort && paragraph.headingLevel !== undefined && !/\p{Ll}\S* .* .* .*\.$/u.test(text);
      // Laid out as the title of something new, such as a signature page, though it has no heading style.
      const isSetApart = opensPage || paragraph.align === "center" || paragraph.pageBreak === "before";
      isOutside ||= isShort && (!row || opensPage) && !/[.;:,]$/.test(text) && isSetApart;
      isTitleDue = false;
      if (TESTIMONIUM.test(text)) outline.leave("");
      else if (isHeading && (paragraph.headingLevel === 0 || outline.isEmpty)) {
        outline.leave(`under “${text.replace(/\s+/g, " ").trim()}”`);
      }
      place = isOutside && !outline.isEmpty ? outline.attachment : outline.cite(continues);
    }
    opensPage = (opensPage && !text) || paragraph.pageBreak === "after";
    paragraph.place = place;
  }
}
