// Parses XML into a tree whose elements know their place in the source.
import { DocumentError, damaged } from "../errors.ts";
import { NameScope } from "./xml-names.ts";

const MAX_BYTES = 256 * 1024 * 1024;
const MAX_ELEMENTS = 4_000_000;
/** Low enough that readers may recurse over the tree. */
const MAX_DEPTH = 400;

const SLASH = 0x2f;
const CLOSE = 0x3e;
const SPACE = 0x20;
const BANG = 0x21;
const QUESTION = 0x3f;
const START_TAG_REST = /[^<>"']*(?:(?:"[^<"]*"|'[^<']*')[^<>"']*){0,1000}>/y;
const NO_CHILDREN: readonly XmlNode[] = [];
const ATTRIBUTE = /\s*([^\s=<>"']+)\s*=\s*(?:"([^"]*)"|'([^']*)')/y;
const REFERENCE = /&(?:#x([\da-fA-F]{1,8})|#(\d{1,10})|(lt|gt|amp|quot|apos));/g;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** Receives each element of one name as it ends. The tree does not keep those, so a vast list needs little memory. */
export interface ElementTaker {
  name: string;
  take(element: XmlElement): void;
}

/**
 * Parses a whole XML file and returns its root. `name` is the document's, for messages.
 * Unbalanced or truncated XML is `file_damaged`; entity declarations and absurd nesting are `file_bomb`.
 * Nothing is ever fetched or expanded.
 */
export function parseXml(input: Uint8Array | string, name: string, taker?: ElementTaker): XmlElement {
  if (input.length > MAX_BYTES) throw partTooLarge(name);
  const source = typeof input === "string" ? input : decodeXml(input, name);
  const malformed = (): DocumentError => damaged(name, "its XML is malformed or cut short");
  const top = new XmlElement("", new NameScope(source), 0, 0, 0);
  const open: { element: XmlElement; written: string; firstChild: number; count: number }[] = [];
  // One list holds the children of every open element, so each gets an array of the exact size when it closes.
  const nodes: XmlNode[] = [];
  let scope = top.scope;
  let nextDeclaration = source.indexOf("xmlns");
  let count = 0;
  let at = 0;

  for (let start = source.indexOf("<"); start >= 0; start = source.indexOf("<", at)) {
    if (start > at) nodes.push(characterData(source.slice(at, start)));
    const first = source.charCodeAt(start + 1);
    if (first === SLASH) {
      const closing = open.pop();
      if (!closing || !source.startsWith(closing.written, start + 2)) throw malformed();
      at = start + 2 + closing.written.length;
      while (source.charCodeAt(at) <= SPACE) at++;
      if (source.charCodeAt(at++) !== CLOSE) throw malformed();
      closing.element.end = at;
      closing.element.children = nodes.splice(closing.firstChild);
      if (closing.element.name === taker?.name) {
        taker.take(nodes.pop() as XmlElement);
        count = closing.count - 1;
      }
      scope = (open.at(-1)?.element ?? top).scope;
    } else if (first === BANG || first === QUESTION) {
      at = skipSpecial(source, start, nodes, name);
      if (at < 0) throw malformed();
    } else {
      let nameEnd = start + 1;
      let code = first;
      while (code > SPACE && code !== SLASH && code !== CLOSE) code = source.charCodeAt(++nameEnd);
      START_TAG_REST.lastIndex = nameEnd;
      if (nameEnd === start + 1 || (code !== CLOSE && !START_TAG_REST.test(source))) throw malformed();
      at = code === CLOSE ? nameEnd + 1 : START_TAG_REST.lastIndex;
      let own = scope;
      if (nextDeclaration >= 0 && nextDeclaration < at) {
        own = scope.within(attributesAt(source, nameEnd));
        nextDeclaration = source.indexOf("xmlns", at);
      }
      const written = source.slice(start + 1, nameEnd);
      const element = new XmlElement(own.elementName(written), own, start, nameEnd, at);
      nodes.push(element);
      if (++count > MAX_ELEMENTS) throw partTooLarge(name);
      if (source.charCodeAt(at - 2) === SLASH) {
        if (element.name === taker?.name) taker.take(nodes.pop() as XmlElement);
        continue;
      }
      if (open.push({ element, written, firstChild: nodes.length, count }) > MAX_DEPTH) throw xmlBomb(name);
      scope = own;
    }
  }

  top.children = nodes;
  const [root, second] = top.elements();
  if (!root || second || open.length > 0) throw malformed();
  return root;
}

/** The encoding that a byte order mark, the first character or the XML declaration gives. */
function xmlEncoding(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first === 0x3c && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second === 0x3c)) return "utf-16be";
  const declared = /^<\?xml[^>]*encoding\s*=\s*["']([\w-]+)/.exec(String.fromCharCode(...bytes.subarray(0, 100)))?.[1];
  // Some programs declare UTF-16 and write UTF-8.
  return declared && !/^utf/i.test(declared) ? declared : "utf-8";
}

function decodeXml(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder(xmlEncoding(bytes), { fatal: true }).decode(bytes);
  } catch {
    throw damaged(name, "its text is not validly encoded");
  }
}

function characterData(text: string): string {
  return decodeReferences(text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text);
}

/** Passes a comment, CDATA section, instruction or document type. Returns where it ends, or -1. */
function skipSpecial(source: string, start: number, nodes: XmlNode[], name: string): number {
  const after = (ending: string): number => {
    const found = source.indexOf(ending, start + 2);
    return found < 0 ? -1 : found + ending.length;
  };
  if (source.startsWith("<?", start)) return after("?>");
  if (source.startsWith("<!--", start)) return after("-->");
  if (source.startsWith("<![CDATA[", start)) {
    const end = after("]]>");
    nodes.push(source.slice(start + "<![CDATA[".length, end - "]]>".length));
    return end;
  }
  if (!source.startsWith("<!DOCTYPE", start)) return -1;
  // Old OpenDocument manifests name a DTD, which is harmless. Only an internal subset can declare entities.
  const end = after(">");
  if (source.slice(start, end).includes("[")) throw xmlBomb(name);
  return end;
}

function xmlBomb(name: string): DocumentError {
  return new DocumentError(
    "file_bomb",
    `${name} holds XML that expands or nests without limit (an XML bomb), so it was not opened. Ask for a new copy.`,
  );
}

function partTooLarge(name: string): DocumentError {
  return new DocumentError(
    "file_too_large",
    `${name} is too large to read: one part of it passes 256 MiB or 4 million XML elements. Split it and try again.`,
  );
}

type XmlNode = XmlElement | string;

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

  /** Every attribute, with its name as the file spells it. */
  writtenAttributes(): [name: string, value: string][] {
    return attributesAt(this.scope.source, this.#nameEnd);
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
function attributesAt(source: string, from: number): [string, string][] {
  const attributes: [string, string][] = [];
  ATTRIBUTE.lastIndex = from;
  for (let match = ATTRIBUTE.exec(source); match; match = ATTRIBUTE.exec(source)) {
    attributes.push([match[1] ?? "", decodeReferences(match[2] ?? match[3] ?? "")]);
  }
  return attributes;
}

/** Replaces XML's five entities and numeric references. Anything else stays as written. */
function decodeReferences(text: string): string {
  if (!text.includes("&")) return text;
  return text.replace(REFERENCE, (written, hex?: string, decimal?: string, entity?: string) => {
    if (entity) return ENTITIES[entity] ?? written;
    const code = hex ? Number.parseInt(hex, 16) : Number(decimal);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : "\uFFFD";
  });
}

/** Whether an attribute of the type xsd:boolean is true. */
export function isTrue(value: string | undefined): boolean {
  return value === "1" || value === "true";
}
