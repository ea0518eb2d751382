// References that lead nowhere, or to another clause than the one that they name.
import { numberForms, shownNumber } from "../build/cross-references.ts";
import type { Run } from "../model/document.ts";
import { isInVersion } from "../model/query.ts";
import type { Clause, Finding } from "./clauses.ts";

export interface TypedReference {
  /** As written, such as `Section`. */
  kind: string;
  number: string;
  /** The heading that follows it in brackets. */
  caption?: string;
  isAttachment: boolean;
}

const NUMBER = String.raw`(?:\d{1,4}(?:\.\d{1,3})*|[IVXL]{1,6}|[A-Z])(?![\w-]|[.,]\d)(?:\.?\([a-zA-Z\d]{1,4}\))*`;
const CAPTION = String.raw`(?: \((\p{Lu}[^()]{2,70})\))?`;
const ITEM = new RegExp(`(?<![\\w(])(${NUMBER})${CAPTION}`, "gu");
const JOINT = "(?:, (?:and |or )?| (?:and|or|and/or|to|through) | ?[–-] ?)";
const ATTACHMENT = "Schedule|Exhibit|Annex|Appendix|Attachment";
const REFERENCE = new RegExp(
  String.raw`\b((?:[Ss]ub-?)?(?:[Ss]ection|[Cc]lause)|Article|SECTION|CLAUSE|ARTICLE|${ATTACHMENT})([sS]?) (${NUMBER}${CAPTION}(?:${JOINT}${NUMBER}${CAPTION})*)`,
  "gu",
);
/** What follows or comes before a reference to a statute or to another document. */
const IS_OF_ANOTHER =
  /^(?:\([\w]+\))*,? (?:of|in|to|under) (?!this\b|these\b|it\b)(?:the |that |such |each |any |its |said )?[\p{Lu}\d]|^ OF (?!THIS)|^ (?:thereof|et seq|GDPR|BGB|HGB|TFEU|UCC|ERISA)\b/u;
const FOLLOWS_STATUTE =
  /(?:\b(?:Code|Act|Regulations?|Rules?|Law|Directive|GDPR|SCCs|Clauses|Addendum|FAR|DFARS|Statutes)|U\.?S\.?C\.?|C\.?F\.?R\.?),? ?\(?$/;
const UNIT = /^ ?(?:%|(?:business |calendar )?(?:days?|months?|years?|percent)\b)/i;

/** The references in some text that point into this same document. */
export function typedReferences(text: string): TypedReference[] {
  const spaced = text.replace(/\s+/g, " ");
  return [...spaced.matchAll(REFERENCE)].flatMap(({ 0: whole, 1: kind = "", 3: list = "", index }) => {
    const rest = spaced.slice(index + whole.length, index + whole.length + 40);
    if (IS_OF_ANOTHER.test(rest) || FOLLOWS_STATUTE.test(spaced.slice(Math.max(0, index - 20), index))) return [];
    const isAttachment = ATTACHMENT.includes(kind);
    const items = [...list.matchAll(ITEM)].filter(({ 1: number = "" }) => isAttachment || /^[\dIVXL]/.test(number));
    if (items.length > 1 && UNIT.test(rest)) items.pop();
    return items.map(({ 1: number = "", 2: caption }) => ({ kind, number, caption, isAttachment }));
  });
}

/** Such as `4.1.b` for `Section 4.1(b)`, so that the ways of writing a number compare equal. */
function keyOf(number: string): string {
  const arabic = number.replace(/^[IVXL]+\b/, (letters) => {
    const values = [...letters].map((letter) => ({ I: 1, V: 5, X: 10 })[letter] ?? 50);
    return String(values.reduce((sum, value, at) => sum + (value < (values[at + 1] ?? 0) ? -value : value), 0));
  });
  return (arabic.match(/[\p{L}\d]+/gu) ?? []).map((step) => step.replace(/^0+(?=\d)/, "")).join(".");
}

/** The paragraphs of each numbered clause, by every key that could name it. */
function indexClauses(clauses: Clause[]): Map<string, Clause[]> {
  const index = new Map<string, Clause[]>();
  const add = (key: string, clause: Clause): unknown => index.get(key)?.push(clause) ?? index.set(key, [clause]);
  for (const clause of clauses) {
    const numbers = clause.number.includes("“")
      ? []
      : [...clause.number.matchAll(/(?:clause|item|article|section|paragraph) ([^\s,]+)/gi)];
    const keys = numbers.map(([, number = ""]) => keyOf(number));
    for (const key of new Set([...keys, keys.join(".")])) if (key) add(key, clause);
    // A PDF, or a hurried typist, may start a clause in the middle of a paragraph.
    const opening = /^\d{1,2}(?:\.\d{1,2})+(?= \p{L})/u.exec(clause.text)?.[0];
    if (opening) add(keyOf(opening), clause);
    for (const [, number = ""] of clause.text.matchAll(
      /(?:^|[.:;] (?:and |or )?)(?:Section )?(\d{1,2}(?:\.\d{1,2})+)\.? (?=[\p{Lu}“"(])/gu,
    ))
      add(keyOf(number), clause);
  }
  return index;
}

export function brokenReferences(clauses: Clause[]): Finding[] {
  const index = indexClauses(clauses);
  const attachments = clauses.flatMap(({ text }) => {
    const heading = text.length < 160 && new RegExp(`^(${ATTACHMENT}) (\\w+(?:\\.\\w+)*)`, "i").exec(text);
    return heading ? `${heading[1]} ${keyOf(heading[2] ?? "")}`.toLowerCase() : [];
  });
  for (const { paragraph } of clauses)
    if (paragraph.label) attachments.push(shownNumber(paragraph.label.text).toLowerCase());
  // A contract that calls its own parts Sections, and cites "Clause 13 of the SCCs", means those by "Clause 17" too.
  const whole = clauses.map(({ text }) => text).join("\n");
  let everyReference: TypedReference[] | undefined;
  let headings: Map<string, string[]> | undefined;
  const isBorrowed = (kind: string): boolean => {
    everyReference ??= typedReferences(whole);
    const own = everyReference.filter((reference) => reference.kind === kind);
    const found = own.filter(({ number }) => index.has(keyOf(number))).length;
    const others = whole.match(new RegExp(`${kind} \\d\\S* of the (?!Agreement)\\p{Lu}`, "gu"))?.length ?? 0;
    return others >= 2 && own.length - found >= 3 && own.length - found > found;
  };
  const problemOf = ({ kind, number, caption, isAttachment }: TypedReference): string | undefined => {
    if (isAttachment) {
      // A contract whose schedules are separate files is not at fault.
      const own = attachments.filter((name) => name.startsWith(`${kind.toLowerCase()} `));
      const wanted = `${kind} ${keyOf(number.replace(/\(.*/, ""))}`.toLowerCase();
      return own.length === 0 || own.includes(wanted) ? undefined : `This document has no ${kind} ${number}.`;
    }
    // A letter or a cover page that has no clauses of its own refers to another document's.
    if (index.size < 3) return undefined;
    const key = keyOf(number);
    const isThere = [...index.keys()].some((other) => other === key || other.startsWith(`${key}.`));
    if (!isThere)
      return holdsItem(index, number) || isBorrowed(kind) ? undefined : `This document has no clause ${number}.`;
    if (!caption) return undefined;
    // A heading in brackets is taken to be wrong only when it is another clause's.
    headings ??= indexHeadings(index);
    const headed = headings.get(headingKey(caption)) ?? [];
    const isNear = (other: string): boolean => `${key}.`.startsWith(`${other}.`) || other.startsWith(`${key}.`);
    const other = index.get(headed[0] ?? "")?.[0];
    return other && !headed.some(isNear)
      ? `“${caption}” is the heading of ${other.number}, not of ${number}.`
      : undefined;
  };
  const typed = clauses.flatMap(({ paragraph, place }) => {
    const words = paragraph.runs.map((run) =>
      !isInVersion(run.marks, "live") || run.role ? "" : run.reference ? "\0" : run.text,
    );
    return typedReferences(words.join("")).flatMap((reference): Finding | [] => {
      const problem = problemOf(reference);
      return problem ? { kind: "broken_reference", place, text: `${reference.kind} ${reference.number}`, problem } : [];
    });
  });
  return [...typed, ...brokenFields(clauses)];
}

/** Whether the last brackets of a number, as in 4.1(b), are an item inside a sentence of the clause before them. */
function holdsItem(index: Map<string, Clause[]>, number: string): boolean {
  const [, parent, item] = /^(.+?)\.?(\(\w+\))$/.exec(number) ?? [];
  if (!parent || !item) return false;
  const key = keyOf(parent);
  const own = [...index].flatMap(([other, clauses]) => (other === key || other.startsWith(`${key}.`) ? clauses : []));
  return own.length > 0
    ? own.some(({ text, number: place }) => text.includes(item) || place.endsWith(item))
    : holdsItem(index, parent);
}

/** A heading's letters, so that the ways of writing it compare equal. */
function headingKey(heading: string): string {
  return heading
    .toLowerCase()
    .replaceAll("&", "and")
    .replace(/[^\p{L}]+/gu, "");
}

/** The keys of the clauses that open with each heading. */
function indexHeadings(index: Map<string, Clause[]>): Map<string, string[]> {
  const headings = new Map<string, string[]>();
  for (const [key, clauses] of index) {
    for (const { text } of clauses) {
      const heading = headingKey(text.replace(/^\S*\d\S*\s/, "").split(/[.:]/, 1)[0] ?? "");
      headings.get(heading)?.push(key) ?? headings.set(heading, [key]);
    }
  }
  return headings;
}

/** Cross-references that Word keeps: their clause may be gone, or have a new number since they were last updated. */
function brokenFields(clauses: Clause[]): Finding[] {
  const paragraphs = clauses.map(({ paragraph }) => paragraph);
  const forms = numberForms(paragraphs);
  const targets = new Map(
    clauses.flatMap((clause) => (clause.paragraph.bookmarks ?? []).map((name) => [name.toLowerCase(), clause])),
  );
  return clauses.flatMap(({ paragraph, place, text }) => {
    const findings: Finding[] = [];
    const add = (shown: string, problem: string): unknown =>
      findings.push({ kind: "broken_reference", place, text: shown, problem });
    const error = /Error! (?:Reference source not found|Bookmark not defined)/.exec(text)?.[0];
    if (error) add(error, "Word could not find what this referred to.");
    for (const { reference, shown } of error ? [] : fieldsOf(paragraph.runs)) {
      const target = targets.get(reference.bookmark.toLowerCase());
      const own = target && forms.get(target.paragraph);
      if (!target) add(shown, "The clause that this cross-reference pointed at is gone.");
      else if (reference.showsNumber && own && !own.some((form) => keyOf(form) === keyOf(shown))) {
        add(shown, `This cross-reference points at ${target.place}, and shows another number.`);
      }
    }
    return findings;
  });
}

/** A field's result may be several runs. Runs of one field are neighbours, apart from what is deleted between them. */
function fieldsOf(runs: Run[]): { reference: NonNullable<Run["reference"]>; shown: string }[] {
  const fields: ReturnType<typeof fieldsOf> = [];
  let last: Run["reference"];
  for (const { reference, text } of runs.filter(({ marks }) => isInVersion(marks, "live"))) {
    const open = fields.at(-1);
    if (reference && open && last?.bookmark === reference.bookmark && last.showsNumber === reference.showsNumber)
      open.shown += text;
    else if (reference) fields.push({ reference, shown: text });
    last = reference;
  }
  return fields.map((field) => ({ ...field, shown: shownNumber(field.shown) }));
}
