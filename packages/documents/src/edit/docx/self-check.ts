import type { Inline, WordMark, WordParagraph } from "../../formats/docx/paragraphs.ts";
import { hasMark } from "../../model/query.ts";
import { type NewParagraph, type ParagraphPlan, type Plan, textOf } from "./plan.ts";

/**
 * True when rejecting our changes in `after` gives `before`, with everyone else's changes on the same words,
 * and accepting them gives what the plan asks. `after` is read from the XML that we wrote.
 */
export function isFaithful(before: WordParagraph[], after: WordParagraph[], plan: Plan, ownIds: Set<string>): boolean {
  const isOurs = ({ element }: WordMark): boolean => ownIds.has(element?.attribute("w:id") ?? "");
  const copies = before.reduce((most, { twins }) => Math.max(most, twins.length), 0);
  for (let copy = -1; copy < copies; copy++) {
    const pick = (paragraph: WordParagraph): WordParagraph | [] =>
      copy < 0 ? paragraph : (paragraph.twins[copy] ?? []);
    const [old, now] = [before.flatMap(pick), after.flatMap(pick)];
    if (rejected(now, isOurs) !== rejected(old, isOurs)) return false;
    if (accepted(now, new Map()) !== accepted(old, plan)) return false;
  }
  return true;
}

/** A number that Word computes may rightly change, so it counts as one sign. */
function stableText({ text, node }: Inline): string {
  return node.name === "w:fldChar" ? "§".repeat(Math.min(text.length, 1)) : text;
}

function rejected(paragraphs: WordParagraph[], isOurs: (mark: WordMark) => boolean): string {
  let result = "";
  let current = "";
  const write = (text: string, marks: readonly WordMark[]): void => {
    let labels = "";
    for (const mark of marks) {
      if (isOurs(mark) && mark.kind === "inserted") return;
      // Strikethrough is not reported under a deletion.
      if (!isOurs(mark) && mark.kind !== "struck") labels += `${mark.kind} ${mark.moved} ${mark.author}`;
    }
    result += labels === current ? text : `\0${labels}\0${text}`;
    current = labels;
  };
  for (const { inlines, endMarks } of paragraphs) {
    for (const inline of inlines) write(stableText(inline), inline.marks);
    write("\n", endMarks);
  }
  return result;
}

function accepted(paragraphs: WordParagraph[], plan: Plan): string {
  const lines = (added: NewParagraph[]): string => added.map((paragraph) => `${textOf(paragraph)}\n`).join("");
  let result = "";
  const waiting: { row: WordParagraph; text: string }[] = [];
  const closeRows = (next?: WordParagraph): void => {
    for (let last = waiting.at(-1); last && !isInRow(next, last.row); last = waiting.at(-1))
      result += waiting.pop()?.text;
  };
  for (const paragraph of paragraphs) {
    closeRows(paragraph);
    const own = plan.get(paragraph);
    if (own) result += lines([...own.rowsBefore.flat(), ...own.before]) + plannedText(paragraph, own);
    else for (const inline of paragraph.inlines) if (!hasMark(inline.marks, "deleted")) result += stableText(inline);
    if (own?.end !== "deleted" && !hasMark(paragraph.endMarks, "deleted")) result += "\n";
    if (!own) continue;
    result += lines(own.after);
    waiting.push({ row: paragraph, text: lines(own.rowsAfter.flat()) });
  }
  closeRows();
  return result;
}

function isInRow(paragraph: WordParagraph | undefined, { cell, part }: WordParagraph): boolean {
  if (!cell || paragraph?.part !== part) return false;
  return paragraph.element.start > cell.row.start && paragraph.element.end < cell.row.end;
}

function plannedText({ inlines }: WordParagraph, { deleted, additions }: ParagraphPlan): string {
  const characters = inlines.flatMap((inline) => {
    const text = hasMark(inline.marks, "deleted") ? "" : stableText(inline);
    return Array.from({ length: inline.text.length }, (_, index) => text.charAt(index));
  });
  const kept = [...characters.map((character, offset) => (deleted.has(offset) ? "" : character)), ""];
  for (const addition of additions.toReversed()) {
    const text = addition.kind === "text" ? addition.text : addition.kind === "break" ? "\n" : "";
    kept[addition.offset] = text + kept[addition.offset];
  }
  return kept.join("");
}
