import { posix } from "node:path";
import { relationshipsPath } from "../../containers/relationships.ts";
import { writeZip } from "../../containers/write-zip.ts";
import { parseXml, type XmlElement } from "../../containers/xml.ts";
import { escapeXml, RELATIONSHIP_NAMESPACE, WORD_NAMESPACE, XML_HEADER } from "../../containers/xml-text.ts";
import { openZip } from "../../containers/zip.ts";
import { WordPackage } from "../../formats/docx/word-package.ts";
import { refusal } from "./refusal.ts";
import { declareUtc, UTC_DECLARATIONS } from "./revision-time.ts";
import { type Revisions, runXml } from "./revisions.ts";
import { XmlPatch } from "./xml-source.ts";

const STRICT_RELATIONSHIPS = "http://purl.oclc.org/ooxml/officeDocument/relationships";
const COMMENTS_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml";

export interface NewComment {
  id: number;
  text: string;
}

/** The changes to a Word file's parts. Those that it is never asked for are copied still packed. */
export class PackagePatch {
  readonly #package: WordPackage;
  readonly #patches = new Map<string, XmlPatch>();
  readonly #added = new Map<string, string>();

  constructor(wordPackage: WordPackage) {
    this.#package = wordPackage;
  }

  /** The patch of a part in WordprocessingML, where our markup may use the prefixes `w` and `w16du`. */
  story(path: string): XmlPatch {
    const isNew = !this.#patches.has(path);
    const patch = this.#patch(path);
    const { root } = this.#package.part(path);
    const bound = declaredNamespace(root, "w");
    if (isNew && bound === undefined) {
      patch.insert(root.start + 1 + root.writtenName.length, ` xmlns:w="${escapeXml(namespaceOf(root))}"`);
    } else if (isNew && bound !== namespaceOf(root)) {
      throw refusal("Its XML is of an unusual kind. Open and save it in Word, then try again.");
    }
    if (isNew) declareUtc(root, patch);
    return patch;
  }

  addComments(comments: NewComment[], revisions: Revisions): void {
    if (comments.length === 0) return;
    const xml = comments.map(({ id, text }) => {
      const paragraphs = text.split(/\r\n?|\n/).map((line, index) => {
        const sign = index === 0 ? "<w:r><w:annotationRef/></w:r>" : "";
        return `<w:p>${sign}${runXml({ text: line, format: "" })}</w:p>`;
      });
      return `<w:comment ${revisions.attributes(id)}>${paragraphs.join("")}</w:comment>`;
    });
    const part = this.#package.related("comments");
    if (part) this.story(part.path).append(part.root, xml.join(""));
    else this.#addCommentsPart(xml.join(""));
  }

  /** The finished file, and the same opened again with each changed part parsed afresh. */
  finish(): { bytes: Uint8Array; reopened: WordPackage } {
    const { zip, name, parsed } = this.#package;
    const changed = new Map([...this.#patches].map(([path, patch]) => [path, patch.toString()]));
    const bytes = writeZip(zip, new Map([...changed, ...this.#added]));
    const parts = parsed.map(({ path, root }) => {
      const xml = changed.get(path);
      return { path, root: xml === undefined ? root : parseXml(xml, name) };
    });
    return { bytes, reopened: new WordPackage(openZip(bytes, name), name, parts) };
  }

  #patch(path: string): XmlPatch {
    const patch = this.#patches.get(path) ?? new XmlPatch(this.#package.part(path).root);
    this.#patches.set(path, patch);
    return patch;
  }

  #addCommentsPart(comments: string): void {
    const { main, zip } = this.#package;
    const namespace = namespaceOf(main.root);
    const dangling = this.#package.relationships(main.path).find(({ type }) => type === "comments");
    let path = dangling?.path ?? posix.join(posix.dirname(main.path), "comments.xml");
    while (zip.has(path)) path = path.replace(/\.xml$/, "1.xml");
    this.#added.set(
      path,
      `${XML_HEADER}<w:comments xmlns:w="${escapeXml(namespace)}" ${UTC_DECLARATIONS}>${comments}</w:comments>`,
    );
    const types = this.#package.part("[Content_Types].xml").root;
    if (!types.elements("Override").some((override) => override.attribute("PartName") === `/${path}`)) {
      this.#appendTo(
        "[Content_Types].xml",
        "Override",
        `PartName="/${escapeXml(path)}" ContentType="${COMMENTS_TYPE}"`,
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
    let id = "rIdComments";
    while (taken.includes(id)) id += "1";
    const type = `${namespace === WORD_NAMESPACE ? RELATIONSHIP_NAMESPACE : STRICT_RELATIONSHIPS}/comments`;
    const attributes = `Id="${id}" Type="${type}" Target="${posix.basename(path)}"`;
    if (zip.has(list)) this.#appendTo(list, "Relationship", attributes);
    else {
      const root = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">';
      this.#added.set(list, `${XML_HEADER}${root}<Relationship ${attributes}/></Relationships>`);
    }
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
