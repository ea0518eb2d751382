import { WORD_NAMESPACE, XML_HEADER } from "../../containers/write-xml.ts";
import type { PageSetup } from "./pages.ts";

/** With margins of an inch. Lengths are in twentieths of a point. */
export const A4 = {
  across: 11906,
  down: 16838,
  margin: 1440,
  marginsXml:
    '<w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/>',
};

export const OWN_PAGE: PageSetup = {
  width: { upright: A4.across - 2 * A4.margin, turned: A4.down - 2 * A4.margin },
  sectionXml({ isTurned }) {
    const size = isTurned
      ? `w:w="${A4.down}" w:h="${A4.across}" w:orient="landscape"`
      : `w:w="${A4.across}" w:h="${A4.down}"`;
    return `<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz ${size}/>${A4.marginsXml}</w:sectPr>`;
  },
};

interface OwnStyle {
  id: string;
  name: string;
  xml: string;
}

const MONOSPACE = '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New" w:cs="Courier New"/>';
const HEADING_HALF_POINTS = [32, 26, 23, 22, 22, 22];

const size = (halfPoints: number): string => `<w:sz w:val="${halfPoints}"/><w:szCs w:val="${halfPoints}"/>`;
const border = (side: string): string => `<w:${side} w:val="single" w:sz="4" w:space="0" w:color="A6A6A6"/>`;

function paragraphStyle(id: string, name: string, paragraph: string, run = "", next = id): OwnStyle {
  const xml =
    `<w:style w:type="paragraph" w:styleId="${id}"><w:name w:val="${name}"/><w:basedOn w:val="Normal"/>` +
    `<w:next w:val="${next}"/><w:qFormat/><w:pPr>${paragraph}</w:pPr><w:rPr>${run}</w:rPr></w:style>`;
  return { id, name, xml };
}

function characterStyle(id: string, name: string, run: string): OwnStyle {
  const xml = `<w:style w:type="character" w:styleId="${id}"><w:name w:val="${name}"/><w:rPr>${run}</w:rPr></w:style>`;
  return { id, name, xml };
}

const headings = HEADING_HALF_POINTS.map((halfPoints, level) =>
  paragraphStyle(
    `Heading${level + 1}`,
    `heading ${level + 1}`,
    `<w:keepNext/><w:keepLines/><w:spacing w:before="${level < 2 ? 320 : 200}" w:after="120"/><w:outlineLvl w:val="${level}"/>`,
    `${level < 5 ? "<w:b/><w:bCs/>" : ""}${level > 3 ? "<w:i/><w:iCs/>" : ""}${size(halfPoints)}`,
    "Normal",
  ),
);

/** Word's built-in names, so that a firm's template restyles the document and the navigation pane works. */
export const OWN_STYLES: OwnStyle[] = [
  {
    id: "Normal",
    name: "Normal",
    xml: '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style>',
  },
  ...headings,
  paragraphStyle("ListParagraph", "List Paragraph", '<w:spacing w:after="100"/><w:ind w:left="567"/>'),
  paragraphStyle(
    "Quote",
    "Quote",
    '<w:pBdr><w:left w:val="single" w:sz="12" w:space="10" w:color="A6A6A6"/></w:pBdr><w:ind w:left="567" w:right="567"/>',
  ),
  paragraphStyle("SourceCode", "Source Code", '<w:spacing w:line="240" w:lineRule="auto"/>', MONOSPACE + size(19)),
  paragraphStyle("TableText", "Table Text", '<w:spacing w:before="40" w:after="40"/>', size(20)),
  paragraphStyle("Footer", "footer", '<w:spacing w:after="0"/><w:jc w:val="center"/>', size(18)),
  characterStyle("VerbatimChar", "Verbatim Char", MONOSPACE + size(19)),
  paragraphStyle("FootnoteText", "footnote text", '<w:spacing w:after="40" w:line="240" w:lineRule="auto"/>', size(18)),
  characterStyle("FootnoteReference", "footnote reference", '<w:vertAlign w:val="superscript"/>'),
  {
    id: "HeadedTable",
    name: "Headed Table",
    xml: [
      '<w:style w:type="table" w:styleId="HeadedTable"><w:name w:val="Headed Table"/><w:tblPr>',
      `<w:tblBorders>${["top", "left", "bottom", "right", "insideH", "insideV"].map(border).join("")}</w:tblBorders>`,
      '<w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar></w:tblPr>',
      '<w:tblStylePr w:type="firstRow"><w:rPr><w:b/><w:bCs/></w:rPr><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="F2F2F2"/></w:tcPr></w:tblStylePr>',
      "</w:style>",
    ].join(""),
  },
];

export const STYLES = [
  `${XML_HEADER}<w:styles xmlns:w="${WORD_NAMESPACE}"><w:docDefaults>`,
  `<w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/>${size(22)}</w:rPr></w:rPrDefault>`,
  '<w:pPrDefault><w:pPr><w:spacing w:after="140" w:line="264" w:lineRule="auto"/></w:pPr></w:pPrDefault></w:docDefaults>',
  ...OWN_STYLES.map(({ xml }) => xml),
  "</w:styles>",
].join("");

/** The page number has no stored value, which would read as the document's own wording. */
export const FOOTER =
  `${XML_HEADER}<w:ftr xmlns:w="${WORD_NAMESPACE}"><w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr>` +
  '<w:fldSimple w:instr=" PAGE "><w:r><w:t/></w:r></w:fldSimple></w:p></w:ftr>';

/** Without `w:compat`, Word opens the file in compatibility mode. */
export function settingsXml(hasNotes: boolean): string {
  const separators = hasNotes ? '<w:footnotePr><w:footnote w:id="0"/><w:footnote w:id="1"/></w:footnotePr>' : "";
  return (
    `${XML_HEADER}<w:settings xmlns:w="${WORD_NAMESPACE}">${separators}<w:compat>` +
    '<w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>'
  );
}
