import { endTag, sourceOf, startTag, type XmlPatch } from "../../containers/write-xml.ts";
import type { XmlElement } from "../../containers/xml.ts";
import type { WordParagraph } from "../../formats/docx/paragraphs.ts";
import { type Leaf, leavesOf, notPlainText } from "./leaves.ts";
import { placementOf } from "./placement.ts";
import type { Addition, ParagraphPlan } from "./plan.ts";
import { commentEndXml, commentStartXml, type Revisions, textXml } from "./revisions.ts";

/** One of the paragraph's own elements, or the `w:del` that we put around runs. */
type Wrapper = XmlElement | "deletion";

const ORDER = { commentStart: 0, text: 1, break: 1, commentEnd: 2 };

/** A paragraph's content with the plan tracked in it: one string, or several when the plan splits the paragraph. */
export function writeContent(
  paragraph: WordParagraph,
  plan: ParagraphPlan,
  revisions: Revisions,
  patch: XmlPatch,
): string[] {
  const leaves = leavesOf(paragraph, plan);
  const writer = new NestingWriter(revisions, plan.refreshesFields ? [] : leaves);
  const additions = plan.additions
    .map((addition) => ({ addition, ...placementOf(addition, leaves, plan.refreshesFields) }))
    .sort((a, b) => a.addition.offset - b.addition.offset || ORDER[a.addition.kind] - ORDER[b.addition.kind]);
  const contents: string[] = [];
  for (let index = 0; index <= leaves.length; index++) {
    for (const { addition, path } of additions.filter((placed) => placed.index === index)) {
      if (addition.kind === "break") contents.push(writer.finish());
      else writer.write(path, () => additionXml(addition, revisions));
    }
    const leaf = leaves[index];
    if (!leaf) break;
    const path: Wrapper[] = [...leaf.path];
    if (leaf.isDeleted) path.splice(-1, 0, "deletion");
    writer.write(path, () => leafXml(leaf, patch));
  }
  return [...contents, writer.finish()];
}

function additionXml(addition: Exclude<Addition, { kind: "break" }>, revisions: Revisions): string {
  if (addition.kind === "text") return revisions.inserted([addition]);
  return (addition.kind === "commentStart" ? commentStartXml : commentEndXml)(addition.commentId);
}

function leafXml({ element, text, isDeleted }: Leaf, patch: XmlPatch): string {
  if (isDeleted && element.name === "w:instrText") return textXml(element.text(), "w:delInstrText");
  if (isDeleted && element.name === "w:t") return textXml(text ?? element.text(), "w:delText");
  return text === undefined ? patch.copy(element.start, element.end) : textXml(text, "w:t");
}

/** Writes a flat list back as nested XML, closing and reopening the wrappers that a change cuts through. */
class NestingWriter {
  readonly #revisions: Revisions;
  readonly #leaves: Leaf[];
  readonly #seen = new Set<XmlElement>();
  readonly #open: Wrapper[] = [];
  #xml = "";

  constructor(revisions: Revisions, leaves: Leaf[]) {
    this.#revisions = revisions;
    this.#leaves = leaves;
  }

  write(path: Wrapper[], content: () => string): void {
    const differs = this.#open.findIndex((wrapper, depth) => wrapper !== path[depth]);
    for (const wrapper of differs < 0 ? [] : this.#open.splice(differs).reverse()) this.#xml += this.#closing(wrapper);
    for (const wrapper of path.slice(this.#open.length)) {
      this.#xml += this.#opening(wrapper);
      this.#open.push(wrapper);
    }
    this.#xml += content();
  }

  finish(): string {
    this.write([], () => "");
    const xml = this.#xml;
    this.#xml = "";
    return xml;
  }

  #opening(wrapper: Wrapper): string {
    if (wrapper === "deletion") return `<w:del ${this.#revisions.attributes()}>`;
    const isAgain = this.#seen.has(wrapper);
    this.#seen.add(wrapper);
    if (isAgain && /^w:(?:sdt|sdtContent|fldSimple)$/.test(wrapper.name)) throw notPlainText();
    if (this.#isDeletedField(wrapper)) {
      const code = `<w:r>${textXml(wrapper.attribute("w:instr") ?? "", "w:delInstrText")}</w:r>`;
      return this.#revisions.deleted(fieldSign("begin") + code + fieldSign("separate"));
    }
    const format = wrapper.name === "w:r" ? wrapper.child("w:rPr") : undefined;
    const xml = startTag(wrapper) + (format ? sourceOf(format) : "");
    return isAgain ? this.#revisions.withFreshIds(xml) : xml;
  }

  #closing(wrapper: Wrapper): string {
    if (wrapper === "deletion") return "</w:del>";
    return this.#isDeletedField(wrapper) ? this.#revisions.deleted(fieldSign("end")) : endTag(wrapper);
  }

  /** A `w:fldSimple` cannot be tracked, so it is written in the long form, as Word does. */
  #isDeletedField(wrapper: XmlElement): boolean {
    if (wrapper.name !== "w:fldSimple") return false;
    const result = this.#leaves.filter(({ path, from, to }) => to > from && path.includes(wrapper));
    return result.length > 0 && result.every(({ isDeleted }) => isDeleted);
  }
}

function fieldSign(type: string): string {
  return `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
}
