import type { XmlElement } from "../../containers/xml.ts";
import { safeName } from "../../safe-name.ts";
import type { Mark } from "./model.ts";

export const NO_MARKS: readonly Mark[] = [];
export const HIDDEN: Mark = { kind: "hidden", label: "hidden" };
export const STRUCK: Mark = { kind: "struck", label: "struck through" };

const REVISIONS = new Map<string, [Mark["kind"], string]>([
  ["w:ins", ["inserted", "inserted"]],
  ["w:moveTo", ["inserted", "moved here"]],
  ["w:cellIns", ["inserted", "inserted"]],
  ["w:del", ["deleted", "deleted"]],
  ["w:moveFrom", ["deleted", "moved away"]],
  ["w:cellDel", ["deleted", "deleted"]],
]);

export function isRevision(element: XmlElement): boolean {
  return REVISIONS.has(element.name);
}

/** `marks` and the tracked change that `element` is, if it is one. */
export function withRevision(marks: readonly Mark[], element: XmlElement): readonly Mark[] {
  const revision = REVISIONS.get(element.name);
  if (!revision) return marks;
  const author = safeName(element.attribute("w:author"));
  const label = `${revision[1]} by ${author}`;
  // The runs of a deleted row are usually marked again.
  return [...marks.filter((mark) => mark.label !== label), { kind: revision[0], label, author, element }];
}

/** `marks` and the tracked changes among the properties of a row, cell or paragraph mark. */
export function withRevisionsIn(marks: readonly Mark[], properties: XmlElement | undefined): readonly Mark[] {
  let all = marks;
  for (const child of properties?.children ?? []) if (typeof child !== "string") all = withRevision(all, child);
  return all;
}
