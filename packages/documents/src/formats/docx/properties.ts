import type { XmlElement } from "../../containers/xml.ts";
import { isSameMark } from "../../model/query.ts";
import type { WordMark } from "./paragraphs.ts";

/** The `w:val` of a property. */
export function stringOf(properties: XmlElement | undefined, name: string): string | undefined {
  return properties?.child(name)?.attribute("w:val");
}

export function integerOf(properties: XmlElement | undefined, name: string): number | undefined {
  const value = Number.parseInt(stringOf(properties, name) ?? "", 10);
  return Number.isNaN(value) ? undefined : value;
}

/** A property that is on when it is merely present. */
export function switchOf(properties: XmlElement | undefined, name: string): boolean | undefined {
  const property = properties?.child(name);
  return property && isOn(property.attribute("w:val") ?? "1");
}

export function isOn(value: string | undefined): boolean {
  return value === "1" || value === "true" || value === "on";
}

export const NO_MARKS: readonly WordMark[] = [];

const REVISIONS = new Map<string, WordMark>([
  ["w:ins", { kind: "inserted" }],
  ["w:moveTo", { kind: "inserted", moved: true }],
  ["w:cellIns", { kind: "inserted" }],
  ["w:del", { kind: "deleted" }],
  ["w:moveFrom", { kind: "deleted", moved: true }],
  ["w:cellDel", { kind: "deleted" }],
]);

export function isRevision(element: XmlElement): boolean {
  return REVISIONS.has(element.name);
}

/** `marks` and the tracked change that `element` is, if it is one. */
export function withRevision(marks: readonly WordMark[], element: XmlElement): readonly WordMark[] {
  const revision = REVISIONS.get(element.name);
  if (!revision) return marks;
  const mark = { ...revision, author: element.attribute("w:author") ?? "", element };
  // The runs of a deleted row are usually marked again.
  return [...marks.filter((other) => !isSameMark(other, mark)), mark];
}

/** `marks` and the tracked changes among the properties of a row, cell or paragraph mark. */
export function withRevisionsIn(marks: readonly WordMark[], properties: XmlElement | undefined): readonly WordMark[] {
  let all = marks;
  for (const child of properties?.children ?? []) if (typeof child !== "string") all = withRevision(all, child);
  return all;
}
