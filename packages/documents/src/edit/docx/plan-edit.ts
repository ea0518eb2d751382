import { refusal } from "../../errors.ts";
import type { WordParagraph } from "../../formats/docx/paragraphs.ts";
import type { Change } from "../../text/word-diff.ts";
import type { QuoteStyle } from "../quotes.ts";
import { attachComment } from "./comment-anchor.ts";
import type { Located } from "./locate.ts";
import { type Plan, planFor } from "./plan.ts";
import { planRewrite } from "./plan-rewrite.ts";
import { Planner } from "./planner.ts";
import { rewriteOf } from "./wanted-rows.ts";

export interface DocxEdit {
  oldText: string;
  newText: string;
  /** Attached to the wording in `oldText`. With equal texts, the edit is this comment alone. */
  comment?: string | undefined;
  /** Make the change wherever `oldText` stands as whole words. A comment goes on the first. */
  all?: boolean | undefined;
}

export interface EditContext {
  paragraphs: WordParagraph[];
  /** The document's data is being replaced for good, so a control may let go of it. */
  mayUnbind: boolean;
  quote: QuoteStyle;
}

/** The tracked changes for one edit at one place, and how an approval shows them. `commentId` is set when it has a comment. */
export function planEdit(
  edit: DocxEdit,
  located: Located,
  commentId: number | undefined,
  context: EditContext,
): Change & { plan: Plan } {
  const rewrite = rewriteOf(located);
  const planner = new Planner(
    context.paragraphs,
    rewrite.isTypographic ? (text) => text : context.quote,
    context.mayUnbind,
  );
  // A cell means little to the person who approves without the cells before it.
  const opening = rewrite.rows[0]?.[0];
  for (const { text } of opening?.row.slice(0, opening.row.indexOf(opening)) ?? []) planner.show("same", `${text} | `);
  planRewrite(planner, rewrite);
  for (const { paragraph } of located.match.wordings) {
    planner.removeNotes(paragraph, (printed) => edit.oldText.includes(printed) && !edit.newText.includes(printed));
  }
  const { plan, pieces } = planner;
  if (plan.size === 0 && commentId === undefined) {
    throw refusal("It changes no wording. Word computes clause numbers: to renumber, add or remove a clause.");
  }
  const [changed] = plan.keys();
  const place = (changed ?? located.match.wordings[0]?.paragraph)?.place ?? "";
  if (commentId !== undefined) attachComment(plan, located.match, commentId, context.paragraphs);
  return { place, pieces, plan };
}

/** Adds one edit's plan to those of the edits before it. */
export function mergePlan(whole: Plan, part: Plan): void {
  for (const [paragraph, own] of part) {
    const merged = planFor(whole, paragraph);
    const collides = (one: typeof own, other: typeof own): boolean =>
      [...one.deleted].some((offset) => other.deleted.has(offset)) ||
      one.additions.some(
        ({ kind, offset }) =>
          !kind.startsWith("comment") && other.deleted.has(offset) && (offset === 0 || other.deleted.has(offset - 1)),
      ) ||
      (one.end !== "kept" && other.end !== "kept");
    if (collides(own, merged) || collides(merged, own)) {
      throw refusal("It changes the same words as an earlier edit. Make the two into one.");
    }
    for (const offset of own.deleted) merged.deleted.add(offset);
    if (own.end !== "kept") merged.end = own.end;
    merged.deletesRow ||= own.deletesRow;
    merged.additions.push(...own.additions);
    merged.before.push(...own.before);
    merged.after.push(...own.after);
    merged.rowsBefore.push(...own.rowsBefore);
    merged.rowsAfter.push(...own.rowsAfter);
  }
}
