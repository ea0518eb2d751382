// Writes new XML, and changes parsed XML without touching the characters around the change.
import type { XmlElement } from "./xml.ts";

export const XML_HEADER = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
export const WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
export const RELATIONSHIP_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

const ESCAPES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
// XML 1.0 cannot hold these even when escaped, and Word refuses a file that has one.
const FORBIDDEN = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

/** `text` as element content or an attribute's value. */
export function escapeXml(text: string): string {
  return text.replace(FORBIDDEN, "\ufffd").replace(/[&<>"]/g, (character) => ESCAPES[character] ?? character);
}

export function sourceOf({ scope, start, end }: XmlElement): string {
  return scope.source.slice(start, end);
}

/** The element's start tag, opened if the source closes it at once. */
export function startTag({ scope, start, contentStart }: XmlElement): string {
  return scope.source.slice(start, contentStart).replace(/\/>$/, ">");
}

export function endTag({ writtenName }: XmlElement): string {
  return `</${writtenName}>`;
}

/** The source of an element's children, without those whose names match `unwanted`. */
export function childrenXml(element: XmlElement | undefined, unwanted: RegExp): string {
  const children = element?.elements().filter(({ name }) => !unwanted.test(name)) ?? [];
  return children.map(sourceOf).join("");
}

/** An element, or nothing when it would be empty. */
export function wrap(name: string, content: string): string {
  return content && `<${name}>${content}</${name}>`;
}

/** Rewrites stretches of one XML part and leaves every other character as it was. */
export class XmlPatch {
  readonly #root: XmlElement;
  readonly #splices: { start: number; end: number; write: () => string }[] = [];

  constructor(root: XmlElement) {
    this.#root = root;
  }

  /** `write` may `copy` stretches strictly inside its own, which brings in the splices nested there. */
  splice(start: number, end: number, write: () => string): void {
    if (!this.#splices.some((other) => end > start && other.start === start && other.end === end)) {
      this.#splices.push({ start, end, write });
    }
  }

  insert(position: number, xml: string): void {
    this.splice(position, position, () => xml);
  }

  /** Adds a last child to `element`. */
  append(element: XmlElement, xml: string): void {
    const { source } = element.scope;
    if (element.end > element.contentStart) this.insert(source.lastIndexOf("<", element.end - 1), xml);
    else this.splice(element.end - 2, element.end, () => `>${xml}${endTag(element)}`);
  }

  copy(from: number, to: number): string {
    const { source } = this.#root.scope;
    const inside = this.#splices.filter(({ start, end }) => start >= from && end <= to);
    let result = "";
    let at = from;
    for (const { start, end, write } of inside.sort((a, b) => a.start - b.start || a.end - b.end)) {
      if (start < at) continue;
      result += source.slice(at, start) + write();
      at = end;
    }
    return result + source.slice(at, to);
  }

  /** The whole part. */
  toString(): string {
    return asUtf8(this.copy(0, this.#root.scope.source.length));
  }
}

/** A part's XML, declared as UTF-8 whatever it was in before. */
export function asUtf8(xml: string): string {
  return xml.replace(/^(<\?xml[^>]*encoding\s*=\s*["'])(?!utf-8)[^"']*/i, "$1UTF-8");
}
