// The copy of a Word file that goes to the other side, with an account of what was taken out and what was left.
import type { XmlElement } from "../../../containers/xml.ts";
import { DocumentError, refusal } from "../../../errors.ts";
import type { WordDocument } from "../../../formats/docx/load-docx.ts";
import { switchOf } from "../../../formats/docx/properties.ts";
import type { WordPackage } from "../../../formats/docx/word-package.ts";
import { hasMark } from "../../../model/query.ts";
import { checkProtection, openDocx, withErrorPrefix } from "../open-docx.ts";
import { withAnswersApplied } from "../review/answer-changes.ts";
import { findChanges, trackedParts } from "../review/find-changes.ts";
import { reviewOf, type Thread } from "../review/list-changes.ts";
import { type Copy, copyParts } from "./copy-parts.ts";
import { faintRuns, hasBlackShape } from "./disguised-text.ts";
import { addressIn } from "./private-fields.ts";
import { everyElement } from "./rewrite-xml.ts";
import { isHiddenInGroup, isHiddenShape, type Removed, type RemovedKind, Scrubber, wordsIn } from "./scrub-markup.ts";

export interface PrepareOptions {
  /** The file's name, for messages. */
  name: string;
  changes: "keep" | "accept";
  /** The comments and replies that stay, each by its own id, or `all`. */
  keepComments?: string[] | undefined;
  /** Links and field codes that pass this test go too. */
  isSecret?: (text: string) => boolean;
}

export interface PreparedDocx {
  bytes: Uint8Array;
  removed: Removed[];
  /** What is still in the copy and needs a person's eye, each as a sentence. */
  left: string[];
  /** Every comment that the copy holds. */
  comments: Thread[];
  /** How many tracked changes were accepted, and how many the copy holds. */
  counts: { accepted: number; tracked: number };
  /** Whose changes were accepted. */
  acceptedAuthors: string[];
}

export const SIGNATURE_LOST = "The copy is no longer digitally signed.";
const PART_KINDS: [RegExp, RemovedKind][] = [
  [/customXml|webextension/i, "custom_data"],
  [/_xmlsignatures/i, "signature"],
  [/oleObject|^package |embeddings|activeX|vba/i, "embedded_file"],
];
/** What these parts hold is reported with the comments. */
const COMMENT_PARTS = /^(?:comments\w*|people)$/;

export function prepareDocx(bytes: Uint8Array, options: PrepareOptions): PreparedDocx {
  const { name, changes, keepComments = [], isSecret = () => false } = options;
  let word = openDocx(bytes, name);
  return withErrorPrefix(`No copy of ${name} was made.`, () => {
    const kept = chooseComments(word, keepComments);
    const accepted = changes === "accept" ? findChanges(word.wordPackage) : [];
    if (accepted.length > 0) {
      checkProtection(word, "answers");
      word = openDocx(withAnswersApplied(word, new Map(accepted.map((change) => [change, "accept"]))).bytes, name);
    }
    const scrubber = new Scrubber(word.wordPackage, kept, isSecret);
    const copy = copyParts(word.wordPackage, scrubber);
    const after = openDocx(copy.bytes, name);
    const review = reviewOf(after);
    if (shownWords(word) !== shownWords(after) || (changes === "accept" && review.changes.length > 0)) {
      throw refusal("The copy failed its check: it would not have had the same wording. Use Inspect Document in Word.");
    }
    const removed = [...scrubber.removed, ...describeDropped(word.wordPackage, copy)];
    const authors = review.changes.map(({ author }) => author || "an unknown author");
    return {
      bytes: copy.bytes,
      removed: [...new Map(removed.map((one) => [`${one.kind} ${one.text}`, one])).values()],
      left: describeLeft(after.wordPackage, copy, scrubber.codes, authors),
      comments: review.comments,
      counts: { accepted: accepted.length, tracked: review.changes.length },
      acceptedAuthors: [...new Set(accepted.map(({ author }) => author || "an unknown author"))],
    };
  });
}

function chooseComments(word: WordDocument, ids: string[]): string[] {
  if (ids.length === 0) return [];
  const known = reviewOf(word).comments.flatMap((thread) => [thread, ...thread.replies].map(({ id }) => id));
  const unknown = ids.find((id) => id !== "all" && !known.includes(id));
  if (unknown === undefined) return ids.includes("all") ? known : ids;
  throw new DocumentError(
    "edit_not_found",
    `It has no comment with the id ${JSON.stringify(unknown.slice(0, 20))}. Call listChanges for the ids.`,
  );
}

function shownWords({ body, wordPackage }: WordDocument): string {
  const unseen = new Set<XmlElement>();
  const visit = (parent: XmlElement): void => {
    for (const child of parent.elements()) {
      if (!isHiddenInGroup(child, parent) && !(child.name === "w:r" && isHiddenShape(child))) visit(child);
      else for (const one of everyElement(child)) unseen.add(one);
    }
  };
  visit(wordPackage.main.root);
  let words = "";
  for (const { inlines } of body.paragraphs) {
    for (const { node, marks, inEquation } of inlines) {
      if (unseen.has(node)) continue;
      if (!inEquation && /^w:(?:t|delText)$/.test(node.name) && !hasMark(marks, "hidden")) words += node.text();
    }
  }
  return words;
}

function describeDropped(wordPackage: WordPackage, { droppedParts, droppedLinks, strippedPictures }: Copy): Removed[] {
  const parts = droppedParts.flatMap(({ path, type }): Removed[] => {
    if (COMMENT_PARTS.test(type)) return [];
    if (/properties$/i.test(type)) {
      return wordPackage
        .part(path)
        .root.elements()
        .filter((property) => property.text().trim())
        .map((one) => ({
          kind: "property",
          text: `${one.attribute("name") ?? one.name.replace(/^.*:/, "")}: ${one.text().trim()}`,
        }));
    }
    if (type === "header" || type === "footer") {
      const text = wordsIn(wordPackage.part(path).root);
      return text ? [{ kind: "unused_text", text }] : [];
    }
    return [{ kind: PART_KINDS.find(([pattern]) => pattern.test(`${type} ${path}`))?.[1] ?? "other_part", text: path }];
  });
  const removed = [
    ...parts,
    ...droppedLinks.map(
      ({ type, target }): Removed => ({ kind: type === "attachedTemplate" ? "template" : "link", text: target }),
    ),
  ];
  if (wordPackage.parsed.some(({ root }) => /:rsid/.test(root.scope.source))) {
    removed.push({ kind: "revision_ids", text: "The marks that tell Word's editing sessions apart" });
  }
  if (strippedPictures > 0)
    removed.push({ kind: "picture_data", text: "The names, places and dates stored in pictures" });
  return removed;
}

function describeLeft(
  copy: WordPackage,
  { keptLinks, droppedParts, uninspectedPictures }: Copy,
  codes: string[],
  authors: string[],
): string[] {
  const roots = trackedParts(copy).map(({ root }) => root);
  const all = (name: string): XmlElement[] => roots.flatMap((root) => root.descendants(name));
  const targets = (type: RegExp): string[] => keptLinks.flatMap((link) => (type.test(link.type) ? link.target : []));
  const count = (type: RegExp): number => new Set(targets(type)).size;
  const listed = (lead: string, items: string[]): string | false => {
    const distinct = [...new Set(items.filter(Boolean))];
    const more = distinct.length > 10 ? `, and ${distinct.length - 10} more` : "";
    return distinct.length > 0 && `${lead}: ${distinct.slice(0, 10).join(", ")}${more}.`;
  };
  const quoted = (elements: XmlElement[]): string[] =>
    elements.map(wordsIn).map((words) => words && `“${words.slice(0, 200).toWellFormed()}”`);
  const isCropped =
    all("a:srcRect").some((crop) =>
      ["l", "t", "r", "b"].some((side) => Number.parseFloat(crop.attribute(side) ?? "") > 0),
    ) ||
    all("v:imagedata").some((picture) =>
      ["left", "top", "right", "bottom"].some((side) => picture.attribute(`crop${side}`)),
    );
  const hidesByTable = all("w:style").some(
    (style) =>
      style.attribute("w:type") === "table" && style.descendants("w:rPr").some((look) => switchOf(look, "w:vanish")),
  );
  return [
    listed("The tracked changes show their deleted words, their times and these names", authors),
    listed(
      "Wording that was inserted and then deleted can still be read",
      quoted(all("w:ins").flatMap((insertion) => insertion.elements("w:del"))),
    ),
    listed(
      "Text that is white, tiny or blacked out can still be read",
      quoted(roots.flatMap((root) => faintRuns(root, copy.related("styles")?.root))),
    ),
    roots.some(hasBlackShape) && "A black shape lies on a page. Any words under it can still be read.",
    hidesByTable && "A table style hides text, which was not removed. Show hidden text in Word to check it.",
    listed(
      "Links still lead to",
      [...targets(/^hyperlink$/), ...codes.map((code) => addressIn(code) ?? "")].filter((to) => to[0] !== "#"),
    ),
    listed(
      "Bookmarks that are referred to keep their names",
      all("w:bookmarkStart")
        .map((one) => one.attribute("w:name") ?? "")
        .filter((name) => !name.startsWith("_")),
    ),
    count(/^image$/) > 0 &&
      `Look at what the pictures show (${count(/^image$/)} in all).${isCropped ? " A cropped picture still holds what was cut off." : ""}`,
    uninspectedPictures > 0 &&
      `Pictures that are not PNG or JPEG were copied whole (${uninspectedPictures} in all), and may hold names or words that they do not show.`,
    count(/^(?:chart|chartEx|diagramData)$/) > 0 &&
      "Charts and diagrams keep the words and figures that they are drawn from.",
    droppedParts.some(({ path }) => path.startsWith("_xmlsignatures/")) && SIGNATURE_LOST,
  ].filter((sentence) => sentence !== false);
}
