import { contentTypesXml, relationshipsXml, WORD_CONTENT_TYPE } from "../../containers/relationships.ts";
import { RELATIONSHIP_NAMESPACE, WORD_NAMESPACE, XML_HEADER } from "../../containers/write-xml.ts";
import { createZip } from "../../containers/write-zip.ts";
import { type Body, bodyOf } from "./body.ts";
import { FIRST_NOTE_ID, SEPARATORS } from "./notes.ts";
import { listsXml } from "./numbering.ts";
import { runXml } from "./runs.ts";
import { FOOTER, OWN_PAGE, STYLES, settingsXml } from "./styles.ts";

/**
 * A Word document with real styles, numbering, tables and footnotes. It refers to nothing outside itself, names no author
 * and no date, and the same Markdown always gives the same bytes.
 */
export function markdownToDocx(markdown: string): Uint8Array {
  return packageOf(bodyOf(markdown, { page: OWN_PAGE, firstListId: 1, firstNoteId: FIRST_NOTE_ID }));
}

/** A Word document of plain paragraphs, none of which is read as Markdown. */
export function paragraphsToDocx(paragraphs: string[]): Uint8Array {
  const xml = paragraphs.map((text) => `<w:p>${runXml(text)}</w:p>`).join("") || "<w:p/>";
  return packageOf({ xml: xml + OWN_PAGE.sectionXml({ isTurned: false, isFirst: true }), lists: [], notes: "" });
}

function packageOf({ xml, lists, notes }: Body): Uint8Array {
  const sideParts = ["styles", "numbering", "settings", "footer", ...(notes ? ["footnotes"] : [])];
  const { definitions, instances } = listsXml(lists, 1);
  const partXml = (root: string, content: string): string =>
    `${XML_HEADER}<w:${root} xmlns:w="${WORD_NAMESPACE}">${content}</w:${root}>`;
  const link = (type: string, target: string) => ({ id: type, uri: `${RELATIONSHIP_NAMESPACE}/${type}`, target });
  const parts = {
    "[Content_Types].xml": contentTypesXml([
      ["word/document.xml", `${WORD_CONTENT_TYPE}.document.main+xml`],
      ...sideParts.map((part): [string, string] => [`word/${part}.xml`, `${WORD_CONTENT_TYPE}.${part}+xml`]),
    ]),
    "_rels/.rels": relationshipsXml([link("officeDocument", "word/document.xml")]),
    "word/document.xml": `${XML_HEADER}<w:document xmlns:w="${WORD_NAMESPACE}" xmlns:r="${RELATIONSHIP_NAMESPACE}"><w:body>${xml}</w:body></w:document>`,
    "word/_rels/document.xml.rels": relationshipsXml(sideParts.map((part) => link(part, `${part}.xml`))),
    "word/styles.xml": STYLES,
    "word/numbering.xml": partXml("numbering", definitions + instances),
    "word/settings.xml": settingsXml(notes !== ""),
    "word/footer.xml": FOOTER,
    ...(notes && { "word/footnotes.xml": partXml("footnotes", SEPARATORS + notes) }),
  };
  return createZip(parts);
}
