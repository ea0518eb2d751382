import type { NameScope } from "./xml-names.ts";

export type XmlNode = XmlElement | string;

const NO_CHILDREN: readonly XmlNode[] = [];
const ATTRIBUTE = /\s*([^\s=<>"']+)\s*=\s*(?:"([^"]*)"|'([^']*)')/y;
const REFERENCE = /&(?:#x([\da-fA-F]{1,8})|#(\d{1,10})|(lt|gt|amp|quot|apos));/g;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** An element, with its place in the source so that an editor can leave every other character alone. */
export class XmlElement {
  /** With the usual prefix of its namespace, such as `w:p`. SpreadsheetML and package parts have no prefix. */
  readonly name: string;
  readonly scope: NameScope;
  readonly start: number;
  readonly #nameEnd: number;
  /** Just after the start tag. */
  readonly contentStart: number;
  end: number;
  children: readonly XmlNode[] = NO_CHILDREN;

  constructor(name: string, scope: NameScope, start: number, nameEnd: number, contentStart: number) {
    this.name = name;
    this.scope = scope;
    this.start = start;
    this.#nameEnd = nameEnd;
    this.contentStart = contentStart;
    this.end = contentStart;
  }

  /** The name as the file spells it. */
  get writtenName(): string {
    return this.scope.source.slice(this.start + 1, this.#nameEnd);
  }

  /** Attributes are parsed on demand: most are never asked for. */
  attribute(name: string): string | undefined {
    const { scope } = this;
    ATTRIBUTE.lastIndex = this.#nameEnd;
    for (let match = ATTRIBUTE.exec(scope.source); match; match = ATTRIBUTE.exec(scope.source)) {
      if (scope.attributeName(match[1] ?? "") === name) return decodeReferences(match[2] ?? match[3] ?? "");
    }
    return undefined;
  }

  /** The first child element with this name. */
  child(name: string): XmlElement | undefined {
    for (const child of this.children) if (typeof child !== "string" && child.name === name) return child;
    return undefined;
  }

  /** The child elements, or those with this name. */
  elements(name?: string): XmlElement[] {
    return this.children.filter(
      (child): child is XmlElement => typeof child !== "string" && (name === undefined || child.name === name),
    );
  }

  /** The elements with this name at any depth, in document order. */
  descendants(name: string, found: XmlElement[] = []): XmlElement[] {
    for (const child of this.children) {
      if (typeof child === "string") continue;
      if (child.name === name) found.push(child);
      child.descendants(name, found);
    }
    return found;
  }

  /** All the character data inside, at any depth. */
  text(): string {
    let text = "";
    for (const child of this.children) text += typeof child === "string" ? child : child.text();
    return text;
  }
}

/** The attributes that follow an element's name at `from`, with their names as written. */
export function attributesAt(source: string, from: number): [string, string][] {
  const attributes: [string, string][] = [];
  ATTRIBUTE.lastIndex = from;
  for (let match = ATTRIBUTE.exec(source); match; match = ATTRIBUTE.exec(source)) {
    attributes.push([match[1] ?? "", decodeReferences(match[2] ?? match[3] ?? "")]);
  }
  return attributes;
}

/** Replaces XML's five entities and numeric references. Anything else stays as written. */
export function decodeReferences(text: string): string {
  if (!text.includes("&")) return text;
  return text.replace(REFERENCE, (written, hex?: string, decimal?: string, entity?: string) => {
    if (entity) return ENTITIES[entity] ?? written;
    const code = hex ? Number.parseInt(hex, 16) : Number(decimal);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : "\uFFFD";
  });
}
