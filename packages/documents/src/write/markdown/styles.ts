import { WORD_NAMESPACE, XML_HEADER } from "../../containers/xml-text.ts";

/** A4 with margins of an inch. Lengths are in twentieths of a point. */
export const TEXT_WIDTH = 9026;
export const SECTION =
  '<w:sectPr><w:footerReference w:type="default" r:id="footer"/><w:pgSz w:w="11906" w:h="16838"/>' +
  '<w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>';

const MONOSPACE = '<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New" w:cs="Courier New"/>';
const HEADING_HALF_POINTS = [32, 26, 23, 22, 22, 22];

const size = (halfPoints: number): string => `<w:sz w:val="${halfPoints}"/><w:szCs w:val="${halfPoints}"/>`;
const border = (side: string): string => `<w:${side} w:val="single" w:sz="4" w:space="0" w:color="A6A6A6"/>`;

function paragraphStyle(id: string, name: string, paragraph: string, run = "", next = id): string {
  return (
    `<w:style w:type="paragraph" w:styleId="${id}"><w:name w:val="${name}"/><w:basedOn w:val="Normal"/>` +
    `<w:next w:val="${next}"/><w:qFormat/><w:pPr>${paragraph}</w:pPr><w:rPr>${run}</w:rPr></w:style>`
  );
}

function characterStyle(id: string, name: string, run: string): string {
  return `<w:style w:type="character" w:styleId="${id}"><w:name w:val="${name}"/><w:rPr>${run}</w:rPr></w:style>`;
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
export const STYLES = [
  `${XML_HEADER}<w:styles xmlns:w="${WORD_NAMESPACE}"><w:docDefaults>`,
  `<w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/>${size(22)}</w:rPr></w:rPrDefault>`,
  '<w:pPrDefault><w:pPr><w:spacing w:after="140" w:line="264" w:lineRule="auto"/></w:pPr></w:pPrDefault></w:docDefaults>',
  '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style>',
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
  '<w:style w:type="table" w:styleId="TableGrid"><w:name w:val="Table Grid"/><w:tblPr>',
  `<w:tblBorders>${["top", "left", "bottom", "right", "insideH", "insideV"].map(border).join("")}</w:tblBorders>`,
  '<w:tblCellMar><w:left w:w="100" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar></w:tblPr>',
  '<w:tblStylePr w:type="firstRow"><w:rPr><w:b/><w:bCs/></w:rPr><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="F2F2F2"/></w:tcPr></w:tblStylePr>',
  "</w:style></w:styles>",
].join("");

/** The page number has no stored value, which would read as the document's own wording. */
export const FOOTER =
  `${XML_HEADER}<w:ftr xmlns:w="${WORD_NAMESPACE}"><w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr>` +
  '<w:fldSimple w:instr=" PAGE "><w:r><w:t/></w:r></w:fldSimple></w:p></w:ftr>';

/** Without this, Word opens the file in compatibility mode. */
export const SETTINGS =
  `${XML_HEADER}<w:settings xmlns:w="${WORD_NAMESPACE}"><w:compat>` +
  '<w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>';
