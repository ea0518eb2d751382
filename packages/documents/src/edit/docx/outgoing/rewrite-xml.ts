// Writes a part afresh from its tree. What the tree does not hold, such as XML comments, cannot reach the result.

import { escapeXml, XML_HEADER } from "../../../containers/write-xml.ts";
import type { XmlElement } from "../../../containers/xml.ts";

/** `unwrap` keeps only the element's content, and `text` replaces its content. */
export type Verdict = "keep" | "drop" | "unwrap" | { text: string };

export interface Rules {
  /** `parents` are the elements around it, outermost first. */
  element(element: XmlElement, parents: readonly XmlElement[]): Verdict;
  /** The value to write, or undefined to leave the attribute out. */
  attribute(element: XmlElement, name: string, value: string): string | undefined;
}

/** The element and all those inside it, in document order. */
export function everyElement(element: XmlElement, found: XmlElement[] = []): XmlElement[] {
  found.push(element);
  for (const child of element.children) if (typeof child !== "string") everyElement(child, found);
  return found;
}

export function rewriteXml(root: XmlElement, rules: Rules): string {
  const parents: XmlElement[] = [];
  const write = (element: XmlElement): string => {
    const verdict = element === root ? "keep" : rules.element(element, parents);
    if (verdict === "drop") return "";
    let content = "";
    parents.push(element);
    if (typeof verdict === "object") content = escapeXml(verdict.text);
    else for (const child of element.children) content += typeof child === "string" ? escapeXml(child) : write(child);
    parents.pop();
    if (verdict === "unwrap") return content;
    let tag = element.writtenName;
    for (const [written, value] of element.writtenAttributes()) {
      const kept = rules.attribute(element, element.scope.attributeName(written), value);
      if (kept !== undefined) tag += ` ${written}="${escapeXml(kept)}"`;
    }
    const hasEdgeSpace = typeof verdict === "object" && /^\s|\s$/.test(content) && /^[wm]:/.test(element.name);
    if (hasEdgeSpace && element.attribute("xml:space") === undefined) tag += ' xml:space="preserve"';
    return content ? `<${tag}>${content}</${element.writtenName}>` : `<${tag}/>`;
  };
  return XML_HEADER + write(root);
}
