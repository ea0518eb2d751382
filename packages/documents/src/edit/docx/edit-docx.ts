import { openZip } from "../../containers/zip.ts";
import { DocumentError, passwordProtected } from "../../errors.ts";
import { allParagraphs, loadDocx, type WordDocument } from "../../formats/docx/load-docx.ts";
import { liveText } from "../../formats/docx/paragraphs.ts";
import { isOn } from "../../formats/docx/properties.ts";
import { citeDocx } from "../../formats/docx/read-docx.ts";
import { WordPackage } from "../../formats/docx/word-package.ts";
import type { Change } from "../../text/word-diff.ts";
import { Locator } from "./locate.ts";
import { type NewComment, PackagePatch } from "./package-patch.ts";
import type { Plan } from "./plan.ts";
import { type DocxEdit, mergePlan, planEdit } from "./plan-edit.ts";
import { quoteStyleOf } from "./quotes.ts";
import { refusal } from "./refusal.ts";
import { Revisions } from "./revisions.ts";
import { holdsUp } from "./self-check.ts";
import { ParagraphWriter } from "./write-paragraph.ts";

export interface EditOptions {
  /** The file's name, for messages. */
  name: string;
  author: string;
  date: Date;
}

export interface EditedDocx {
  bytes: Uint8Array;
  /** One for each edit, in order. The pieces cover the paragraphs that it touches, whole. */
  changes: (Change & { comment?: string })[];
}

/** An encrypted Word file is wrapped in a compound file, which starts so. */
const COMPOUND_FILE = "d0cf11e0";

/**
 * Makes the edits as tracked changes. Each `oldText` is looked up in the document as given, and must occur once.
 * All edits are made or none is, and the same arguments give the same bytes in one time zone.
 */
export function editDocx(
  bytes: Uint8Array,
  edits: readonly DocxEdit[],
  { name, author, date }: EditOptions,
): EditedDocx {
  if (Buffer.from(bytes.subarray(0, 4)).toString("hex") === COMPOUND_FILE) throw passwordProtected(name, "Word");
  const document = loadDocx(new WordPackage(openZip(bytes, name), name));
  citeDocx(document);
  const paragraphs = allParagraphs(document);
  const revisions = new Revisions(document.wordPackage.parsed, author, date);
  const context = {
    paragraphs,
    locator: new Locator(paragraphs),
    quote: quoteStyleOf(paragraphs.map(liveText).join("")),
  };
  const plan: Plan = new Map();
  const comments: NewComment[] = [];

  const changes = edits.map((edit, index) =>
    explained(`${name} was not changed.${edits.length > 1 ? ` Edit ${index + 1} of ${edits.length}:` : ""}`, () => {
      const text = edit.comment?.trim();
      const comment = text ? { id: revisions.freshId(), text } : undefined;
      const { place, pieces, plan: own } = planEdit(edit, comment?.id, context);
      mergePlan(plan, own);
      if (comment) comments.push(comment);
      return { place, pieces, ...(text && { comment: text }) };
    }),
  );

  return explained(`${name} was not changed.`, () => {
    if (edits.length === 0) throw refusal("No edit was given.");
    checkProtection(
      document,
      changes.some(({ pieces }) => pieces.some(({ kind }) => kind !== "same")),
    );
    for (const [paragraph, own] of [...plan]) for (const twin of paragraph.twins) plan.set(twin, own);
    const patch = new PackagePatch(document.wordPackage);
    for (const [paragraph, own] of plan)
      new ParagraphWriter(revisions, patch.story(paragraph.part)).write(paragraph, own);
    patch.addComments(comments, revisions);
    const { bytes: edited, reopened } = patch.finish();
    if (!holdsUp(paragraphs, allParagraphs(loadDocx(reopened)), plan, revisions.ownIds)) {
      throw refusal(
        "The tracked changes failed their check: they would not give back the old text, or the new. Try a smaller edit.",
      );
    }
    return { bytes: edited, changes };
  });
}

/** Puts `opening` before the message of an edit that cannot be made. */
function explained<Result>(opening: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof DocumentError) || !error.code.startsWith("edit_")) throw error;
    throw new DocumentError(error.code, `${opening} ${error.message}`);
  }
}

function checkProtection({ wordPackage }: WordDocument, changesWording: boolean): void {
  if (wordPackage.zip.entries.some(({ name }) => name.startsWith("_xmlsignatures/"))) {
    throw refusal("It is digitally signed, and any change would void the signature. Work on an unsigned copy.");
  }
  const protection = wordPackage.related("settings")?.root.child("w:documentProtection");
  const allowed = isOn(protection?.attribute("w:enforcement")) ? protection?.attribute("w:edit") : undefined;
  if (allowed === "readOnly" || allowed === "forms" || (allowed === "comments" && changesWording)) {
    throw refusal(
      "Its author has restricted editing. Stop the protection in Word (Review, Restrict Editing) and try again.",
    );
  }
}
