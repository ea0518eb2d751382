import type { XmlElement } from "../../containers/xml.ts";
import { refusal } from "../../errors.ts";
import type { Field, Inline, WordParagraph } from "../../formats/docx/paragraphs.ts";
import type { ParagraphPlan } from "./plan.ts";

/** The elements that we look inside. All others are copied whole. */
const WRAPPERS = /^w:(?:r|ins|moveTo|hyperlink|smartTag|customXml|sdt|sdtContent|fldSimple|dir|bdo)$/;
const FIELD_CODE = /^w:(?:fldChar|instrText)$/;

/** The smallest thing in a paragraph that a change moves whole: an element, or a stretch of one `w:t`. */
export interface Leaf {
  element: XmlElement;
  /** The elements between the paragraph and it, outermost first. */
  path: XmlElement[];
  /** Its characters, as offsets in the paragraph's full text. */
  from: number;
  to: number;
  /** Set when it is only a stretch of its element. */
  text: string | undefined;
  field: Field | undefined;
  isDeleted: boolean;
}

/** A paragraph's content as a flat list, cut wherever the plan changes something. */
export function leavesOf(paragraph: WordParagraph, plan: ParagraphPlan): Leaf[] {
  const { inlines } = paragraph;
  const cuts = new Set(plan.additions.map(({ offset }) => offset));
  const leaves: Leaf[] = [];
  let offset = 0;
  let next = 0;

  const addLeaves = (element: XmlElement, path: XmlElement[]): void => {
    const held: Inline[] = [];
    for (let inline = inlines[next]; inline && isWithin(inline.node, element); inline = inlines[++next])
      held.push(inline);
    const start = offset;
    const end = held.reduce((total, { text }) => total + text.length, start);
    const isText = element.name === "w:t" && held.length === 1;
    do {
      const from = offset;
      const isDeleted = from < end && plan.deleted.has(from);
      if (from < end) offset++;
      while (offset < end && plan.deleted.has(offset) === isDeleted && !(isText && cuts.has(offset))) offset++;
      const isWhole = from === start && offset === end;
      if ((!isWhole && !isText) || (isDeleted && (path.at(-1)?.name !== "w:r" || held[0]?.node !== element)))
        throw notPlainText();
      const text = isWhole ? undefined : element.text().slice(from - start, offset - start);
      leaves.push({ element, path, from, to: offset, text, field: held[0]?.field, isDeleted });
    } while (offset < end);
  };
  const visit = (parent: XmlElement, path: XmlElement[]): void => {
    for (const element of parent.elements()) {
      if (element.name === (parent.name === "w:r" ? "w:rPr" : "w:pPr")) continue;
      const hasContent = element.elements().some(({ name }) => name !== "w:rPr");
      if (WRAPPERS.test(element.name) && hasContent) visit(element, [...path, element]);
      else addLeaves(element, path);
    }
  };
  visit(paragraph.element, []);
  if (paragraph.element.name !== "w:p" || next < inlines.length) throw notPlainText();
  if (!plan.refreshesFields) deleteFieldCodes(leaves);
  return leaves;
}

/** A field goes with its result: its code and its three signs too. So does a link whose every word goes. */
function deleteFieldCodes(leaves: Leaf[]): void {
  const open: number[] = [];
  for (const [index, { element }] of leaves.entries()) {
    const type = element.name === "w:fldChar" && element.attribute("w:fldCharType");
    if (type === "begin") open.push(index);
    const inside = type === "end" ? leaves.slice(open.pop() ?? index + 1, index + 1) : [];
    const result = inside.filter(({ from, to, path }) => to > from && path.at(-1)?.name === "w:r");
    if (result.length === 0 || !result.every(({ isDeleted }) => isDeleted)) continue;
    for (const leaf of inside)
      leaf.isDeleted ||= FIELD_CODE.test(leaf.element.name) && leaf.path.at(-1)?.name === "w:r";
  }
}

function isWithin(inner: XmlElement, outer: XmlElement): boolean {
  return inner.start >= outer.start && inner.end <= outer.end;
}

export function notPlainText(): Error {
  return refusal(
    "It would cut through a content control, an equation or another object. Change only the words around it.",
  );
}
