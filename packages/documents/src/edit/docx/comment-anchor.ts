import { refusal } from "../../errors.ts";
import { fullText, type WordParagraph } from "../../formats/docx/paragraphs.ts";
import { type Plan, planFor } from "./plan.ts";
import type { WordingMatch } from "./search-index.ts";

/** Attaches a comment to the new clause or row when that is all the edit does, and otherwise to the wording it named. */
export function attachComment(plan: Plan, match: WordingMatch, commentId: number, paragraphs: WordParagraph[]): void {
  const [first, last] = [match.wordings[0], match.wordings.at(-1)];
  if (!first || !last) return;
  const attach = (opening: WordParagraph, from: number, closing: WordParagraph, to: number): void => {
    planFor(plan, opening).additions.push({ kind: "commentStart", offset: from, commentId });
    planFor(plan, closing).additions.push({ kind: "commentEnd", offset: to, commentId });
  };
  const host = hostInBody(first.paragraph, paragraphs);
  if (host !== first.paragraph) {
    attach(host, 0, host, fullText(host).length);
    return;
  }
  const plans = [...plan.values()];
  const [added] = plans.flatMap((own) => [
    ...own.rowsBefore.flat(),
    ...own.before,
    ...own.after,
    ...own.rowsAfter.flat(),
  ]);
  if (added && plans.every(({ deleted, additions }) => deleted.size + additions.length === 0)) {
    added.commentId = commentId;
    return;
  }
  const closing = hostInBody(last.paragraph, paragraphs) === last.paragraph ? last : first;
  const length = fullText(closing.paragraph).length;
  const end = closing === last ? (last.offsets[match.end - 1] ?? length - 1) + 1 : length;
  const start = first.offsets[match.start] ?? fullText(first.paragraph).length;
  // A change takes whole words, so it may reach past what was named.
  const deleted = [...(plan.get(first.paragraph)?.deleted ?? [])];
  const from = deleted.reduce(
    (least, offset) => Math.min(least, offset),
    first === closing ? Math.min(start, end) : start,
  );
  const to = (plan.get(closing.paragraph)?.additions ?? []).reduce((most, { offset }) => Math.max(most, offset), end);
  attach(first.paragraph, from, closing.paragraph, to);
}

/**
 * The body paragraph that holds a text box or refers to a note. Word allows no comment in a text box,
 * and LibreOffice can fail to open a file with one in a note.
 */
function hostInBody(paragraph: WordParagraph, paragraphs: WordParagraph[]): WordParagraph {
  if (/^(?:\S+ )?(?:header|footer)$/.test(paragraph.place)) {
    throw refusal("Word allows no comment in a header or footer. Leave it out, or attach it to the body.");
  }
  const host = paragraphs.find(
    ({ drawings, inlines, part }) =>
      drawings.some((drawing) => drawing.story?.paragraphs.includes(paragraph)) ||
      (part === paragraphs[0]?.part &&
        part !== paragraph.part &&
        inlines.some(({ note }) => note && `${note.kind} ${note.number}` === paragraph.place)),
  );
  return host ? hostInBody(host, paragraphs) : paragraph;
}
