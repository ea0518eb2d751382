import { createZip } from "../../containers/write-zip.ts";
import { RELATIONSHIP_NAMESPACE, WORD_NAMESPACE, XML_HEADER } from "../../containers/xml-text.ts";
import { bodyOf } from "./body.ts";
import { type ListDefinition, numberingXml } from "./numbering.ts";
import { runXml } from "./runs.ts";
import { FOOTER, SECTION, SETTINGS, STYLES } from "./styles.ts";

const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml";
const SIDE_PARTS = ["styles", "numbering", "settings", "footer"];

const CONTENT_TYPES = [
  `${XML_HEADER}<Types xmlns="${PACKAGE}/content-types">`,
  '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
  '<Default Extension="xml" ContentType="application/xml"/>',
  `<Override PartName="/word/document.xml" ContentType="${WORD_TYPE}.document.main+xml"/>`,
  ...SIDE_PARTS.map((part) => `<Override PartName="/word/${part}.xml" ContentType="${WORD_TYPE}.${part}+xml"/>`),
  "</Types>",
].join("");

function relationshipsXml(targets: [type: string, target: string][]): string {
  const entries = targets.map(
    ([type, target]) => `<Relationship Id="${type}" Type="${RELATIONSHIP_NAMESPACE}/${type}" Target="${target}"/>`,
  );
  return `${XML_HEADER}<Relationships xmlns="${PACKAGE}/relationships">${entries.join("")}</Relationships>`;
}

/**
 * A Word document with real styles, numbering and tables. It refers to nothing outside itself, names no author
 * and no date, and the same Markdown always gives the same bytes.
 */
export function markdownToDocx(markdown: string): Uint8Array {
  return packageOf(bodyOf(markdown));
}

/** A Word document of plain paragraphs, none of which is read as Markdown. */
export function paragraphsToDocx(paragraphs: string[]): Uint8Array {
  return packageOf({ xml: paragraphs.map((text) => `<w:p>${runXml(text)}</w:p>`).join("") || "<w:p/>", lists: [] });
}

function packageOf({ xml, lists }: { xml: string; lists: ListDefinition[] }): Uint8Array {
  const parts = {
    "[Content_Types].xml": CONTENT_TYPES,
    "_rels/.rels": relationshipsXml([["officeDocument", "word/document.xml"]]),
    "word/document.xml": `${XML_HEADER}<w:document xmlns:w="${WORD_NAMESPACE}" xmlns:r="${RELATIONSHIP_NAMESPACE}"><w:body>${xml}${SECTION}</w:body></w:document>`,
    "word/_rels/document.xml.rels": relationshipsXml(SIDE_PARTS.map((part) => [part, `${part}.xml`])),
    "word/styles.xml": STYLES,
    "word/numbering.xml": numberingXml(lists),
    "word/settings.xml": SETTINGS,
    "word/footer.xml": FOOTER,
  };
  return createZip(parts);
}
