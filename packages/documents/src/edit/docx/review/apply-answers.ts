// Rewrites one part with some of its tracked changes accepted or rejected. XML that holds no answered element is copied
// as it is, so whatever was not chosen stays the same to the character.

import { endTag, sourceOf, startTag } from "../../../containers/write-xml.ts";
import type { XmlElement } from "../../../containers/xml.ts";
import { refusal } from "../../../errors.ts";
import { stringOf } from "../../../formats/docx/properties.ts";
import { lastAtMost } from "../../../text/places.ts";

export type Answer = "accept" | "reject";

/** Some written XML. A marker shows nothing, and is kept when the text around it goes. */
interface Output {
  xml: string;
  element: XmlElement;
  isMarker?: boolean;
}

const ADDS = /^w:(?:ins|moveTo|cellIns)$/;
const REMOVES = /^w:(?:del|moveFrom|cellDel)$/;
const MARKERS = /^w:(?:bookmark(?:Start|End)|\w+Range(?:Start|End)|perm(?:Start|End)|proofErr)$/;
const BLOCKS = /^w:(?:p|tbl|sdt|customXml|altChunk)$/;
const ENDS_WITH_PARAGRAPH = /^w:(?:body|tc|hdr|ftr|footnote|endnote|comment|txbxContent)$/;
/** These mean nothing once their content has gone. */
const WRAPPERS =
  /^(?:w:(?:hyperlink|smartTag|fldSimple|dir|bdo|ins|del|moveTo|moveFrom|tbl|tr)|m:(?:r|oMath|oMathPara))$/;
const RESTORED_NAMES: Record<string, string> = { "w:delText": "t", "w:delInstrText": "instrText" };
/** The children that stay when a formatting change is rejected: those that go before the old properties, and after. */
const OUTLIVES_REJECTION: Record<string, [RegExp | undefined, RegExp | undefined]> = {
  "w:rPr": [/^w:(?:ins|del|moveFrom|moveTo)$/, undefined],
  "w:pPr": [undefined, /^w:(?:rPr|sectPr)$/],
  "w:sectPr": [/^w:(?:header|footer)Reference$/, undefined],
  "w:trPr": [undefined, /^w:(?:ins|del)$/],
  "w:tcPr": [undefined, /^w:cell(?:Ins|Del|Merge)$/],
};

/** The part's XML once `answers` are carried out. */
export function applyAnswers(root: XmlElement, answers: Map<XmlElement, Answer>): string {
  const { source } = root.scope;
  const body = new Rewriter(answers).write(root, false).map(({ xml }) => xml);
  return source.slice(0, root.start) + body.join("") + source.slice(root.end);
}

/** Whether this answer to a tracked insertion or deletion takes its content away. */
export function removes({ name }: XmlElement, answer: Answer | undefined): boolean {
  return answer !== undefined && (answer === "accept" ? REMOVES : ADDS).test(name);
}

class Rewriter {
  readonly #answers: Map<XmlElement, Answer>;
  /** Where the answered elements start, in order. */
  readonly #starts: number[];

  constructor(answers: Map<XmlElement, Answer>) {
    this.#answers = answers;
    this.#starts = Array.from(answers.keys(), ({ start }) => start).sort((a, b) => a - b);
  }

  /** `isRestored` is true inside a deletion that is rejected, whose text has to become ordinary text again. */
  write(element: XmlElement, isRestored: boolean): Output[] {
    const { name } = element;
    const renamed = isRestored ? RESTORED_NAMES[name] : undefined;
    if (renamed) {
      const written = element.writtenName;
      const now = written.replace(/\w+$/, renamed);
      return [
        { element, xml: sourceOf(element).replace(`<${written}`, `<${now}`).replace(`</${written}`, `</${now}`) },
      ];
    }
    const restores = isRestored && !(REMOVES.test(name) && !this.#answers.has(element));
    if (!this.#isTouched(element) && !(restores && element.elements().length > 0)) {
      return [{ element, xml: sourceOf(element), isMarker: isMarker(element) }];
    }
    const answer = this.#answers.get(element);
    if (answer) return this.#answered(element, answer, restores);
    if (this.#isRemoved(element, name === "w:tr" ? "w:trPr" : "w:tcPr")) return [];
    if (name === "w:numPr" && this.#holdsRemoval(element)) return [];
    const change = element.child(`${name}Change`);
    if (change && this.#answers.get(change) === "reject") return [this.#earlierProperties(element, change)];
    if (name === "w:tcPr") this.#checkMerge(element);

    const content = this.#content(element, restores);
    const isEmpty = content.every((piece) => piece.isMarker || /(?:Pr|PrEx|Grid)$/.test(piece.element.name));
    const isTrackedControl = name === "w:sdt" && this.#isRemovedControl(element, content);
    if ((WRAPPERS.test(name) && isEmpty) || isTrackedControl) return content.filter((piece) => piece.isMarker);
    return [{ element, xml: startTag(element) + joined(content) + endTag(element), isMarker: isMarker(element) }];
  }

  #isTouched({ start, end }: XmlElement): boolean {
    return (this.#starts[lastAtMost(this.#starts, end - 1, (at) => at)] ?? -1) >= start;
  }

  #answered(element: XmlElement, answer: Answer, isRestored: boolean): Output[] {
    // A record of earlier properties, or the edge of a range, simply goes.
    if (!ADDS.test(element.name) && !REMOVES.test(element.name)) return [];
    if (removes(element, answer)) return this.#markersIn(element);
    return element.elements().flatMap((child) => this.write(child, isRestored || REMOVES.test(element.name)));
  }

  /** Bookmarks and the anchors of comments outlive the words that they stood among. */
  #markersIn(element: XmlElement): Output[] {
    return element.elements().flatMap((child) => {
      if (isMarker(child))
        return this.#answers.has(child) ? [] : [{ element: child, xml: sourceOf(child), isMarker: true }];
      return child.name === "w:r" ? [] : this.#markersIn(child);
    });
  }

  #isRemoved(element: XmlElement, properties: string): boolean {
    return (element.name === "w:tr" || element.name === "w:tc") && this.#holdsRemoval(element.child(properties));
  }

  #holdsRemoval(properties: XmlElement | undefined): boolean {
    return properties?.elements().some((mark) => removes(mark, this.#answers.get(mark))) ?? false;
  }

  #isRemovedControl(control: XmlElement, content: Output[]): boolean {
    const edges =
      control
        .child("w:sdtContent")
        ?.elements()
        .filter(({ name }) => name.startsWith("w:customXml")) ?? [];
    const gone = edges.some((edge) => this.#answers.get(edge) === (/Ins|MoveTo/.test(edge.name) ? "reject" : "accept"));
    const left = content.find(({ element }) => element.name === "w:sdtContent")?.xml ?? "";
    return gone && !/<(?:\w+:)?(?:r|tbl)[\s>]/.test(left);
  }

  #checkMerge(properties: XmlElement): void {
    const merge = properties.child("w:cellMerge");
    const answer = merge && this.#answers.get(merge);
    if (!answer) return;
    const wanted = merge.attribute(answer === "accept" ? "w:vMerge" : "w:vMergeOrig");
    const actual = properties.child("w:vMerge") && (stringOf(properties, "w:vMerge") === "restart" ? "rest" : "cont");
    if (wanted !== actual) throw refusal("One of the changes merges or splits table cells. Answer that one in Word.");
  }

  #earlierProperties(properties: XmlElement, change: XmlElement): Output {
    const [first, last] = OUTLIVES_REJECTION[properties.name] ?? [];
    const kept = (names: RegExp | undefined): string =>
      joined(properties.elements().flatMap((child) => (names?.test(child.name) ? this.write(child, false) : [])));
    const earlier = (change.elements()[0]?.elements() ?? []).filter(
      ({ name }) => !first?.test(name) && !last?.test(name),
    );
    const content = kept(first) + earlier.map(sourceOf).join("") + kept(last);
    return { element: properties, xml: startTag(properties) + content + endTag(properties) };
  }

  /** An element's children. A paragraph whose end goes gives its content to the next, which keeps its own properties. */
  #content(parent: XmlElement, isRestored: boolean): Output[] {
    const output: Output[] = [];
    let joining: { paragraph: XmlElement; content: Output[]; at: number } | undefined;
    const close = (isLast: boolean): void => {
      if (!joining) return;
      const { paragraph, content, at } = joining;
      const previous = output.slice(0, at).findLast(({ element }) => BLOCKS.test(element.name))?.element.name;
      const isNeeded = previous !== "w:p" && (isLast ? ENDS_WITH_PARAGRAPH.test(parent.name) : previous === "w:tbl");
      const hasContent = content.some(({ isMarker, element }) => !isMarker || element.name === "w:r");
      output.splice(at, 0, ...(isNeeded || hasContent ? [this.#paragraph(paragraph, content)] : content));
      joining = undefined;
    };
    for (const child of parent.elements()) {
      const loses = child.name === "w:p" && this.#holdsRemoval(child.child("w:pPr")?.child("w:rPr"));
      if (child.name === "w:p" && (loses || joining)) {
        const own = child.elements().flatMap((inner) => (inner.name === "w:pPr" ? [] : this.write(inner, isRestored)));
        const content = [...(joining?.content ?? []), ...(loses ? withoutOwnBookmarks(own) : own)];
        joining = loses ? { paragraph: child, content, at: output.length } : undefined;
        if (!loses) output.push(this.#paragraph(child, content));
        continue;
      }
      const written = this.write(child, isRestored);
      if (written.some(({ element }) => BLOCKS.test(element.name))) close(false);
      output.push(...written);
    }
    close(true);
    const last = output.findLast(({ element }) => BLOCKS.test(element.name));
    if (!last && ENDS_WITH_PARAGRAPH.test(parent.name)) {
      const at = output.findLastIndex(({ element }) => element.name !== "w:sectPr") + 1;
      output.splice(at, 0, { element: parent, xml: `<${parent.writtenName.replace(/\w+$/, "p")}/>` });
    }
    return output;
  }

  #paragraph(element: XmlElement, content: Output[]): Output {
    const properties = element.child("w:pPr");
    const xml = joined([...(properties ? this.write(properties, false) : []), ...content]);
    return { element, xml: startTag(element) + xml + endTag(element) };
  }
}

function joined(pieces: Output[]): string {
  let xml = "";
  for (const piece of pieces) xml += piece.xml;
  return xml;
}

function isMarker(element: XmlElement): boolean {
  if (element.name !== "w:r") return MARKERS.test(element.name);
  return (
    element.child("w:commentReference") !== undefined &&
    element.elements().every(({ name }) => /rPr|commentReference/.test(name))
  );
}

/** A bookmark goes with its whole paragraph. Left behind, it would quietly point a cross-reference at the next clause. */
function withoutOwnBookmarks(content: Output[]): Output[] {
  if (!content.every((piece) => piece.isMarker)) return content;
  const idsOf = (name: string): (string | undefined)[] =>
    content.flatMap(({ element }) => (element.name === name ? [element.attribute("w:id")] : []));
  const ends = idsOf("w:bookmarkEnd");
  const whole = idsOf("w:bookmarkStart").filter((id) => ends.includes(id));
  return content.filter(
    ({ element }) => !element.name.startsWith("w:bookmark") || !whole.includes(element.attribute("w:id")),
  );
}
