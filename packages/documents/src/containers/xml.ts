import { DocumentError, damaged } from "../errors.ts";
import { attributesAt, decodeReferences, XmlElement, type XmlNode } from "./xml-element.ts";
import { NameScope } from "./xml-names.ts";

export type { XmlElement, XmlNode };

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
  if (input.length > MAX_BYTES) throw tooLarge(name);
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
      if (++count > MAX_ELEMENTS) throw tooLarge(name);
      if (source.charCodeAt(at - 2) === SLASH) {
        if (element.name === taker?.name) taker.take(nodes.pop() as XmlElement);
        continue;
      }
      if (open.push({ element, written, firstChild: nodes.length, count }) > MAX_DEPTH) throw bomb(name);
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
  if (source.slice(start, end).includes("[")) throw bomb(name);
  return end;
}

function bomb(name: string): DocumentError {
  return new DocumentError(
    "file_bomb",
    `${name} holds XML that expands or nests without limit (an XML bomb), so it was not opened. Ask for a new copy.`,
  );
}

function tooLarge(name: string): DocumentError {
  return new DocumentError(
    "file_too_large",
    `${name} is too large to read: one part of it passes 256 MiB or 4 million XML elements. Split it and try again.`,
  );
}
