// Comment threads as Word keeps them. A comment is in one part; which comment it answers, and whether it is resolved,
// are in another, which knows it by the id of its last paragraph ([MS-DOCX] 2.5.3.1).
import type { XmlElement } from "../../../containers/xml.ts";
import type { WordPackage } from "../../../formats/docx/word-package.ts";
import { commentXml, type PackagePatch } from "../package-patch.ts";
import { commentEndXml, commentStartXml, type Revisions } from "../revisions.ts";
import { trackedParts } from "./find-changes.ts";

const NAMESPACES = {
  w14: "http://schemas.microsoft.com/office/word/2010/wordml",
  w15: "http://schemas.microsoft.com/office/word/2012/wordml",
};
const EXTENSION = {
  name: "commentsExtended",
  relationship: "http://schemas.microsoft.com/office/2011/relationships/commentsExtended",
};
const ANCHORS = ["w:commentRangeStart", "w:commentRangeEnd", "w:commentReference"];

/** What to do to comments, by their ids. `replies` and `resolve` name the comment that opens a thread. */
export interface ThreadChanges {
  replies: { id: string; text: string }[];
  resolve: string[];
  remove: string[];
}

export function changeThreads(
  wordPackage: WordPackage,
  patch: PackagePatch,
  changes: ThreadChanges,
  revisions: Revisions,
): void {
  removeComments(wordPackage, patch, changes.remove);
  const part = wordPackage.related("comments");
  if (!part || changes.replies.length + changes.resolve.length === 0) return;
  const comments = patch.story(part.path, { w14: NAMESPACES.w14 });
  const extension = wordPackage.related(EXTENSION.name);
  const source = trackedParts(wordPackage)
    .map(({ root }) => root.scope.source)
    .join("");
  let lastId = 0x1a000000;
  const freshParagraphId = (): string => {
    const id = (++lastId).toString(16).toUpperCase();
    return source.includes(id) ? freshParagraphId() : id;
  };
  const entry = (id: string, done: boolean, parent?: string): string =>
    `<w15:commentEx w15:paraId="${id}"${parent ? ` w15:paraIdParent="${parent}"` : ""} w15:done="${Number(done)}"/>`;
  const records = extension?.root.elements() ?? [];
  let added = "";

  for (const id of new Set([...changes.resolve, ...changes.replies.map((reply) => reply.id)])) {
    const element = part.root.elements("w:comment").find((comment) => comment.attribute("w:id") === id);
    if (!element) continue;
    const last = element.descendants("w:p").at(-1);
    const known = last?.attribute("w14:paraId");
    const paragraphId = known ?? freshParagraphId();
    if (!last) comments.append(element, `<w:p w14:paraId="${paragraphId}"/>`);
    else if (!known) comments.insert(last.start + 1 + last.writtenName.length, ` w14:paraId="${paragraphId}"`);
    // A reply opens a resolved thread again, or the other side would never see it.
    const done = changes.resolve.includes(id);
    const own = records.filter((record) =>
      ["w15:paraId", "w15:paraIdParent"].some((name) => record.attribute(name) === paragraphId),
    );
    if (!own.some((record) => record.attribute("w15:paraId") === paragraphId)) added += entry(paragraphId, done);
    for (const record of extension ? own : []) {
      const xml = entry(record.attribute("w15:paraId") ?? "", done, record.attribute("w15:paraIdParent"));
      patch.declaring(extension?.path ?? "", { w15: NAMESPACES.w15 }).splice(record.start, record.end, () => xml);
    }
    for (const { text } of changes.replies.filter((reply) => reply.id === id)) {
      const [replyId, replyParagraph] = [revisions.freshId(), freshParagraphId()];
      comments.append(part.root, commentXml({ id: replyId, text }, revisions, replyParagraph));
      added += entry(replyParagraph, done, paragraphId);
      const earlier = [
        element,
        ...part.root
          .elements("w:comment")
          .filter((other) =>
            own.some(
              (record) => record.attribute("w15:paraId") === other.descendants("w:p").at(-1)?.attribute("w14:paraId"),
            ),
          ),
      ];
      anchorBeside(
        wordPackage,
        patch,
        earlier.map((comment) => comment.attribute("w:id") ?? ""),
        replyId,
      );
    }
  }
  if (!added) return;
  if (extension) patch.declaring(extension.path, { w15: NAMESPACES.w15 }).append(extension.root, added);
  else
    patch.addPart(
      EXTENSION.name,
      `<w15:commentsEx xmlns:w15="${NAMESPACES.w15}">${added}</w15:commentsEx>`,
      EXTENSION.relationship,
    );
}

/** Word orders a thread by its anchors, so a reply's come after those of every comment before it. */
function anchorBeside(wordPackage: WordPackage, patch: PackagePatch, ids: string[], replyId: number): void {
  for (const { path, root } of trackedParts(wordPackage)) {
    const isOfThread = (element: XmlElement | undefined): boolean => ids.includes(element?.attribute("w:id") ?? "\0");
    const run = root.descendants("w:r").findLast((candidate) => isOfThread(candidate.child("w:commentReference")));
    if (!run) continue;
    const start = root.descendants("w:commentRangeStart").findLast(isOfThread);
    // Inside someone's tracked change, the reply would go when that change does.
    const change = ["w:ins", "w:del", "w:moveTo", "w:moveFrom"]
      .flatMap((name) => root.descendants(name))
      .filter((around) => around.start < run.start && run.end <= around.end);
    const end = Math.max(
      run.end,
      ...change.filter((around) => around.descendants("w:p").length === 0).map((around) => around.end),
    );
    const story = patch.story(path);
    story.insert(start?.end ?? end, commentStartXml(replyId));
    story.insert(end, commentEndXml(replyId));
    return;
  }
}

/** Takes comments out with their anchors and every record that later versions of Word keep of them. */
export function removeComments(wordPackage: WordPackage, patch: PackagePatch, ids: string[]): void {
  const part = ids.length > 0 ? wordPackage.related("comments") : undefined;
  if (!part) return;
  const isChosen = (element: XmlElement): boolean => ids.includes(element.attribute("w:id") ?? "");
  const comments = part.root.elements("w:comment").filter(isChosen);
  for (const comment of comments) patch.remove(part.path, comment);
  for (const { path, root } of trackedParts(wordPackage).filter((other) => other.path !== part.path)) {
    const runs = root.descendants("w:r").filter((run) => run.child("w:commentReference"));
    for (const anchor of ANCHORS.flatMap((name) => root.descendants(name)).filter(isChosen)) {
      const run = runs.find((candidate) =>
        candidate.elements().every((child) => child === anchor || child.name === "w:rPr"),
      );
      patch.remove(path, run ?? anchor);
    }
  }
  const keys = new Set(
    comments.flatMap((comment) =>
      comment.descendants("w:p").flatMap((paragraph) => paragraph.attribute("w14:paraId") ?? []),
    ),
  );
  for (const type of [EXTENSION.name, "commentsIds", "commentsExtensible"]) {
    const records = wordPackage.related(type);
    for (const record of records?.root.elements() ?? []) {
      const prefix = record.name.slice(0, record.name.indexOf(":"));
      const [paragraphId = "", durableId] = [
        record.attribute(`${prefix}:paraId`),
        record.attribute(`${prefix}:durableId`),
      ];
      if (!keys.has(paragraphId) && !keys.has(`durable ${durableId}`)) continue;
      if (durableId) keys.add(`durable ${durableId}`);
      patch.remove(records?.path ?? "", record);
    }
  }
}
