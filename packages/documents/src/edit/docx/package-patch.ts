import { posix } from "node:path";
import { relationshipsPath, relationshipsXml, WORD_CONTENT_TYPE } from "../../containers/relationships.ts";
import { escapeXml, RELATIONSHIP_NAMESPACE, WORD_NAMESPACE, XML_HEADER, XmlPatch } from "../../containers/write-xml.ts";
import { writeZip } from "../../containers/write-zip.ts";
import { parseXml, type XmlElement } from "../../containers/xml.ts";
import { openZip } from "../../containers/zip.ts";
import { WordPackage } from "../../formats/docx/word-package.ts";
import { declarePrefixes, declareUtc, UTC_DECLARATIONS } from "./revision-time.ts";
import { type Revisions, runXml } from "./revisions.ts";

const STRICT_RELATIONSHIPS = "http://purl.oclc.org/ooxml/officeDocument/relationships";

export interface NewComment {
  id: number;
  text: string;
}

/** `paragraphId` is given to its last paragraph, by which a thread knows it. */
export function commentXml({ id, text }: NewComment, revisions: Revisions, paragraphId?: string): string {
  const paragraphs = text.split(/\r\n?|\n/).map((line, index, lines) => {
    const sign = index === 0 ? "<w:r><w:annotationRef/></w:r>" : "";
    const named = paragraphId && index === lines.length - 1 ? ` w14:paraId="${paragraphId}"` : "";
    return `<w:p${named}>${sign}${runXml({ text: line, format: "" })}</w:p>`;
  });
  return `<w:comment ${revisions.attributes(id)}>${paragraphs.join("")}</w:comment>`;
}

/** The file with these parts replaced or added, and the same opened again. Only the changed parts are parsed afresh. */
export function withParts(
  { zip, name, parsed }: WordPackage,
  changed: Map<string, string>,
): { bytes: Uint8Array; reopened: WordPackage } {
  const bytes = writeZip(zip, changed);
  const parts = parsed.map(({ path, root }) => {
    const xml = changed.get(path);
    return { path, root: xml === undefined ? root : parseXml(xml, name) };
  });
  return { bytes, reopened: new WordPackage(openZip(bytes, name), name, parts) };
}

/** The changes to a Word file's parts. Those that it is never asked for are copied still packed. */
export class PackagePatch {
  readonly #package: WordPackage;
  readonly #patches = new Map<string, XmlPatch>();
  readonly #declared = new Set<string>();
  readonly #added = new Map<string, string>();

  constructor(wordPackage: WordPackage) {
    this.#package = wordPackage;
  }

  get isEmpty(): boolean {
    return this.#patches.size + this.#added.size === 0;
  }

  /** The patch of a part in WordprocessingML, where our markup may use the prefixes `w`, `w16du` and `extensions`. */
  story(path: string, extensions: Record<string, string> = {}): XmlPatch {
    const { root } = this.#package.part(path);
    const patch = this.declaring(path, { w: namespaceOf(root) });
    if (this.#isFirst(`${path} extensions`)) declareUtc(root, patch, extensions);
    return patch;
  }

  /** The patch of any part, where our markup may use these prefixes. */
  declaring(path: string, prefixes: Record<string, string>): XmlPatch {
    const patch = this.#patch(path);
    const fresh = Object.entries(prefixes).filter(([prefix]) => this.#isFirst(`${path} ${prefix}`));
    declarePrefixes(this.#package.part(path).root, patch, Object.fromEntries(fresh));
    return patch;
  }

  remove(path: string, { start, end }: XmlElement): void {
    this.#patch(path).splice(start, end, () => "");
  }

  addComments(comments: NewComment[], revisions: Revisions): void {
    if (comments.length === 0) return;
    const xml = comments.map((comment) => commentXml(comment, revisions)).join("");
    const part = this.#package.related("comments");
    const namespace = namespaceOf(this.#package.main.root);
    const relationships = namespace === WORD_NAMESPACE ? RELATIONSHIP_NAMESPACE : STRICT_RELATIONSHIPS;
    if (part) this.story(part.path).append(part.root, xml);
    else
      this.addPart(
        "comments",
        `<w:comments xmlns:w="${escapeXml(namespace)}" ${UTC_DECLARATIONS}>${xml}</w:comments>`,
        `${relationships}/comments`,
      );
  }

  finish(): { bytes: Uint8Array; reopened: WordPackage } {
    const changed = new Map([...this.#patches].map(([path, patch]) => [path, patch.toString()]));
    return withParts(this.#package, new Map([...changed, ...this.#added]));
  }

  #patch(path: string): XmlPatch {
    const patch = this.#patches.get(path) ?? new XmlPatch(this.#package.part(path).root);
    this.#patches.set(path, patch);
    return patch;
  }

  #isFirst(key: string): boolean {
    return !this.#declared.has(key) && Boolean(this.#declared.add(key));
  }

  /** Adds a part that the main document links to. `kind` is both its name and the end of its content type. */
  addPart(kind: string, xml: string, type: string): void {
    const { main, zip } = this.#package;
    const dangling = this.#package.relationships(main.path).find((link) => link.type === kind);
    let path = dangling?.path ?? posix.join(posix.dirname(main.path), `${kind}.xml`);
    while (zip.has(path)) path = path.replace(/\.xml$/, "1.xml");
    this.#added.set(path, XML_HEADER + xml);
    const types = this.#package.part("[Content_Types].xml").root;
    if (!types.elements("Override").some((override) => override.attribute("PartName") === `/${path}`)) {
      this.#appendTo(
        "[Content_Types].xml",
        "Override",
        `PartName="/${escapeXml(path)}" ContentType="${WORD_CONTENT_TYPE}.${kind}+xml"`,
      );
    }
    if (dangling) return;
    const list = relationshipsPath(main.path);
    const taken = zip.has(list)
      ? this.#package
          .part(list)
          .root.elements()
          .map((link) => link.attribute("Id"))
      : [];
    let id = `rId${kind.replace(/^./, (letter) => letter.toUpperCase())}`;
    while (taken.includes(id)) id += "1";
    const target = posix.basename(path);
    if (zip.has(list)) this.#appendTo(list, "Relationship", `Id="${id}" Type="${type}" Target="${target}"`);
    else this.#added.set(list, relationshipsXml([{ id, uri: type, target }]));
  }

  #appendTo(path: string, name: string, attributes: string): void {
    const { root } = this.#package.part(path);
    const prefix = root.writtenName.slice(0, root.writtenName.indexOf(":") + 1);
    this.#patch(path).append(root, `<${prefix}${name} ${attributes}/>`);
  }
}

function declaredNamespace(root: XmlElement, prefix: string): string | undefined {
  return root.attribute(prefix ? `xmlns:${prefix}` : "xmlns");
}

function namespaceOf(root: XmlElement): string {
  const { writtenName } = root;
  return declaredNamespace(root, writtenName.slice(0, Math.max(writtenName.indexOf(":"), 0))) ?? WORD_NAMESPACE;
}
