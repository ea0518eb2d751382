import type { XmlElement } from "../../containers/xml.ts";
import { isRevision } from "../../formats/docx/properties.ts";
import type { Leaf } from "./leaves.ts";
import type { Addition } from "./plan.ts";

/** Where an addition goes: before the leaf at `index`, inside the elements of `path`. */
export interface Placement {
  index: number;
  path: XmlElement[];
}

/**
 * New text joins a link or content control only when it replaces text there or has their text on both sides.
 * It never goes inside a field, nor inside someone's tracked insertion, which would make it theirs.
 * `staysInside` is for the new result of a field, which belongs exactly where the old one was.
 */
export function placementOf(addition: Addition, leaves: Leaf[], staysInside = false): Placement {
  const hasText = ({ from, to }: Leaf): boolean => to > from;
  const step = addition.offset === 0 || addition.kind === "commentStart" ? -1 : 1;
  const character = step > 0 ? addition.offset - 1 : addition.offset;
  let at = leaves.findIndex(({ from, to }) => from <= character && character < to);
  const anchor = leaves[at];
  if (!anchor) return { index: leaves.length, path: [] };
  if (staysInside) {
    const depth = anchor.path.findIndex((element) => isRevision(element) || element.name === "w:r");
    return { index: step > 0 ? at + 1 : at, path: anchor.path.slice(0, depth < 0 ? undefined : depth) };
  }

  const passWhile = (belongs: (leaf: Leaf) => boolean): void => {
    for (let leaf = leaves[at + step]; leaf && belongs(leaf); leaf = leaves[at + step]) at += step;
  };
  const { field } = anchor;
  if (field) passWhile(({ element }) => element.start >= field.start && element.end <= field.end);
  let { path } = anchor;
  if (addition.kind !== "text" || !addition.replaces || isLastOfDeletedLink(leaves, at)) {
    const beyond = step > 0 ? leaves.slice(at + 1).find(hasText) : leaves.slice(0, at).findLast(hasText);
    const depth = path.findIndex((element, index) => beyond?.path[index] !== element);
    const left = path[depth];
    if (left && left.name !== "w:r") passWhile((leaf) => leaf.path[depth] === left);
    if (step > 0) passWhile(({ element }) => element.attribute("w:fldCharType") === "end");
    if (step < 0) passWhile((leaf) => !hasText(leaf) && /^w:(?:fldChar|instrText)$/.test(leaf.element.name));
    if (left) path = path.slice(0, depth);
  }
  const closed = path.findIndex((element) => isRevision(element) || /^w:(?:r|fldSimple)$/.test(element.name));
  const open = closed < 0 ? path : path.slice(0, closed);
  return { index: step > 0 ? at + 1 : at, path: addition.kind === "break" ? [] : open };
}

/** A link whose text is all replaced loses its target too, or the new words would lead to the old address. */
function isLastOfDeletedLink(leaves: Leaf[], at: number): boolean {
  const link = leaves[at]?.path.find(({ name }) => name === "w:hyperlink");
  if (link) return leaves.every(({ path, from, to, isDeleted }) => isDeleted || from === to || !path.includes(link));
  const next = leaves[at + 1];
  return next?.element.name === "w:fldChar" && next.isDeleted;
}
