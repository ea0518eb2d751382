import {
  type ClauseLabel,
  isAttachment,
  labelShape,
  parseComputedLabel,
  parseTypedLabel,
  shapeAfter,
} from "../build/clause-labels.ts";
import { fullText, hasMark, type ListLabel, liveText, type Paragraph, stringOf, switchOf } from "./model.ts";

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
  /** The last top-level number, by which a mere list of schedules is told from their start. */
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

  /** Text after a list of sub-clauses may close any of them, so only the clause above them is certain. */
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

function labelOf(paragraph: Paragraph, text: string, next: Paragraph | undefined): ClauseLabel | undefined {
  if (paragraph.label)
    return paragraph.label.format === "bullet" ? undefined : parseComputedLabel(paragraph.label.text);
  const typed = paragraph.inContents ? undefined : parseTypedLabel(text);
  if (!typed || typed.keyword)
    return typed && isAttachment(typed) && text.length > 2 * HEADING_LENGTH ? undefined : typed;
  // A number alone is a label only in a table's first column, beside its clause. Elsewhere it is an amount.
  const isBesideClause = paragraph.cell?.column === 0 && next !== undefined && /^\s*["“[]?\p{L}/u.test(liveText(next));
  return typed.length < text.length || isBesideClause ? typed : undefined;
}

/** Laid out as the title of something new, such as a signature page, though it has no heading style. */
function isSetApart({ element }: Paragraph): boolean {
  const properties = element.child("w:pPr");
  return stringOf(properties, "w:jc") === "center" || (switchOf(properties, "w:pageBreakBefore") ?? false);
}

function endsPage({ element, inlines }: Paragraph): boolean {
  const last = inlines.at(-1)?.node;
  return (
    element.child("w:pPr")?.child("w:sectPr") !== undefined ||
    (last?.name === "w:br" && last.attribute("w:type") === "page")
  );
}

/** Gives each paragraph of the body its `place`, such as `clause 11.1(a)` or `Schedule 2, clause 3`. */
export function citeParagraphs(paragraphs: Paragraph[]): void {
  const outline = new Outline();
  let place = "";
  let continues = false;
  let isTitleDue = false;
  let isOutside = false;
  let opensPage = false;
  for (const [index, paragraph] of paragraphs.entries()) {
    const live = liveText(paragraph);
    const isDeleted = hasMark(paragraph.endMarks, "deleted") && !live.trim();
    const text = (isDeleted ? fullText(paragraph) : live).trimEnd();
    const label = labelOf(paragraph, text, paragraphs[index + 1]);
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
      const isHeading = isShort && paragraph.outlineLevel !== undefined;
      isOutside ||= isShort && !paragraph.inTable && !/[.;:,]$/.test(text) && (opensPage || isSetApart(paragraph));
      isTitleDue = false;
      if (TESTIMONIUM.test(text)) outline.leave("");
      else if (isHeading && (paragraph.outlineLevel === 0 || outline.isEmpty)) {
        outline.leave(`under “${text.replace(/\s+/g, " ").trim()}”`);
      }
      place = isOutside && !outline.isEmpty ? outline.attachment : outline.cite(continues);
    }
    opensPage = (opensPage && !text) || endsPage(paragraph);
    paragraph.place = place;
  }
}
