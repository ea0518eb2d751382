import { newFindings } from "../../check/check-document.ts";
import { refusal } from "../../errors.ts";
import { allParagraphs, loadDocx, type WordDocument } from "../../formats/docx/load-docx.ts";
import { liveText, type WordParagraph } from "../../formats/docx/paragraphs.ts";
import { citeDocx } from "../../formats/docx/read-docx.ts";
import type { Change } from "../../text/word-diff.ts";
import { quoteStyleOf } from "../quotes.ts";
import { syncControls } from "./controls.ts";
import { followClauses } from "./follow-clauses.ts";
import { Locator } from "./locate.ts";
import { checkProtection, checkWritable, type EditOptions, openDocx, withErrorPrefix } from "./open-docx.ts";
import { type NewComment, PackagePatch } from "./package-patch.ts";
import type { Plan } from "./plan.ts";
import { type DocxEdit, mergePlan, planEdit } from "./plan-edit.ts";
import { withAnswersApplied } from "./review/answer-changes.ts";
import { findChanges } from "./review/find-changes.ts";
import { Revisions } from "./revisions.ts";
import { isFaithful } from "./self-check.ts";
import { ParagraphWriter } from "./write-paragraph.ts";

export interface EditedDocx {
  bytes: Uint8Array;
  /** One for each place that an edit changes, in order. The pieces cover the paragraphs that it touches, whole. */
  changes: (Change & { comment?: string })[];
  /** The changes to cross-references and the table of contents that follow from those. */
  followed: Change[];
  /** What the edits have left wrong elsewhere in the contract, each as a sentence. */
  warnings: string[];
}

/** A file as it stands after one step. */
interface Stage {
  bytes: Uint8Array;
  word: WordDocument;
}

/**
 * Makes the edits as tracked changes, or with `track` false as plain text. Each `oldText` is looked up in the document
 * as given. All edits are made or none is, and the same arguments always give the same bytes.
 */
export function editDocx(
  bytes: Uint8Array,
  edits: readonly DocxEdit[],
  { name, author, date, track = true }: EditOptions & { track?: boolean },
): EditedDocx {
  const word = openDocx(bytes, name);
  const original = citeDocx(word);
  const paragraphs = allParagraphs(word);
  const revisions = new Revisions(word.wordPackage.parsed, author, date);
  const locator = new Locator(paragraphs);
  const context = { paragraphs, quote: quoteStyleOf(paragraphs.map(liveText).join("")), mayUnbind: !track };
  const plan: Plan = new Map();
  const comments: NewComment[] = [];

  const changes = edits.flatMap((edit, index) =>
    withErrorPrefix(
      `${name} was not changed.${edits.length > 1 ? ` Edit ${index + 1} of ${edits.length}:` : ""}`,
      () => {
        const { oldText, newText } = edit;
        checkWritable(newText + (edit.comment ?? ""));
        const places = edit.all ? locator.locateAll(oldText, newText) : [locator.locate(oldText, newText)];
        return places.map((located, nth) => {
          const text = nth === 0 ? edit.comment?.trim() : undefined;
          const comment = text ? { id: revisions.freshId(), text } : undefined;
          const { place, pieces, plan: own } = planEdit(edit, located, comment?.id, context);
          mergePlan(plan, own);
          if (comment) comments.push(comment);
          return { place, pieces, ...(text && { comment: text }) };
        });
      },
    ),
  );

  return withErrorPrefix(`${name} was not changed.`, () => {
    if (edits.length === 0) throw refusal("No edit was given.");
    const changesWording = changes.some(({ pieces }) => pieces.some(({ kind }) => kind !== "same"));
    checkProtection(word, !changesWording ? "comments" : track ? "edits" : "answers");
    let stage = writeTracked(word, plan, comments, revisions);
    if (!changesWording || (track && isOnlyProse(changes, plan))) {
      return { bytes: stage.bytes, changes, followed: [], warnings: [] };
    }

    let edited = citeDocx(stage.word);
    const followed = followClauses(paragraphs, allParagraphs(stage.word), revisions.ownIds);
    if (followed.plan.size > 0) {
      stage = writeTracked(stage.word, followed.plan, [], revisions);
      edited = citeDocx(stage.word);
    }
    const warnings = [...new Set([...followed.warnings, ...newFindings(original, edited)])];
    const patch = new PackagePatch(stage.word.wordPackage);
    syncControls(allParagraphs(stage.word), patch, revisions.ownIds);
    if (!patch.isEmpty) stage = stageOf(patch);
    return {
      bytes: track ? stage.bytes : withoutTracking(stage, revisions.ownIds),
      changes,
      followed: followed.changes,
      warnings,
    };
  });
}

/**
 * A change to lower-case words inside a sentence cannot affect a number, a term, a heading or a control, so the slow
 * checks are skipped. The word "means" is the exception, since it makes a definition.
 */
function isOnlyProse(changes: Change[], plan: Plan): boolean {
  const words = changes.flatMap(({ pieces }) => pieces.filter(({ kind }) => kind !== "same"));
  const isSentence = (paragraph: WordParagraph): boolean =>
    /[.;][\s)\]”"]*$/.test(liveText(paragraph)) &&
    paragraph.outlineLevel === undefined &&
    !paragraph.inlines.some(({ control }) => control);
  return (
    words.every(({ text }) => /^[\p{Ll} ,]*$/u.test(text) && !/mean/.test(text)) &&
    [...plan].every(
      ([paragraph, { end, before, after }]) =>
        isSentence(paragraph) && end === "kept" && before.length + after.length === 0,
    )
  );
}

function stageOf(patch: PackagePatch): Stage {
  const { bytes, reopened } = patch.finish();
  return { bytes, word: loadDocx(reopened) };
}

function writeTracked(word: WordDocument, plan: Plan, comments: NewComment[], revisions: Revisions): Stage {
  const earlier = new Set(revisions.ownIds);
  for (const [paragraph, own] of [...plan]) for (const twin of paragraph.twins) plan.set(twin, own);
  const patch = new PackagePatch(word.wordPackage);
  for (const [paragraph, own] of plan)
    new ParagraphWriter(revisions, patch.story(paragraph.part)).write(paragraph, own);
  patch.addComments(comments, revisions);
  const stage = stageOf(patch);
  const ownIds = new Set([...revisions.ownIds].filter((id) => !earlier.has(id)));
  if (!isFaithful(allParagraphs(word), allParagraphs(stage.word), plan, ownIds)) {
    throw refusal(
      "The tracked changes failed their check: they would not give back the old text, or the new. Try a smaller edit.",
    );
  }
  return stage;
}

/** Accepts our own changes, and nobody else's. */
function withoutTracking({ word }: Stage, ownIds: Set<string>): Uint8Array {
  const ours = findChanges(word.wordPackage).map(({ elements, part }) => ({
    part,
    elements: elements.filter((element) => ownIds.has(element.attribute("w:id") ?? "")),
  }));
  return withAnswersApplied(
    word,
    new Map(ours.filter(({ elements }) => elements.length > 0).map((change) => [change, "accept"])),
  ).bytes;
}
