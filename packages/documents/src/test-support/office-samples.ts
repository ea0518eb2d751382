import { zipOf } from "./samples.ts";

const ODF_NAMESPACES = `${["office", "text", "style", "table"]
  .map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(
    " ",
  )} xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"`;
const ODT_TYPE = "application/vnd.oasis.opendocument.text";
const RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

const signed = (author: string): string => `<dc:creator>${author}</dc:creator><dc:date>2026-03-02T10:00:00</dc:date>`;
const cell = (text: string): string => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`;

export const CONTRACT_STYLES = `
  <style:style style:name="Secret" style:family="text"><style:text-properties text:display="none"/></style:style>
  <text:list-style style:name="Clauses">
    <text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
    <text:list-level-style-number text:level="2" style:num-format="1" text:display-levels="2"/>
    <text:list-level-style-number text:level="3" style:num-format="a" style:num-prefix="(" style:num-suffix=")"/>
  </text:list-style>`;

/** A short contract in OpenDocument XML, with one of each thing that a reader can lose. */
export const CONTRACT_TEXT = `
  <text:tracked-changes>
    <text:changed-region text:id="old"><text:deletion>
      <office:change-info>${signed("Buyer")}</office:change-info><text:p>ninety</text:p>
    </text:deletion></text:changed-region>
    <text:changed-region text:id="new"><text:insertion>
      <office:change-info>${signed("Seller")}</office:change-info>
    </text:insertion></text:changed-region>
  </text:tracked-changes>
  <text:list text:style-name="Clauses"><text:list-item><text:p>Payment</text:p><text:list>
    <text:list-item><text:p>Pay within <text:change text:change-id="old"/><text:change-start
      text:change-id="new"/>sixty<text:change-end text:change-id="new"/> days.</text:p></text:list-item>
    <text:list-item><text:p>Société “Договор” pays:</text:p><text:list>
      <text:list-item><text:p>€500<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation>
        <text:note-body><text:p>Before tax.</text:p></text:note-body></text:note> a month; and</text:p></text:list-item>
      <text:list-item><text:p>costs.<text:span text:style-name="Secret">Can drop this.</text:span></text:p></text:list-item>
    </text:list></text:list-item>
  </text:list></text:list-item></text:list>
  <table:table><table:table-column table:number-columns-repeated="3"/>
    <table:table-row>${["Item", "Unit", "Fee"].map(cell).join("")}</table:table-row>
    <table:table-row>${["Audit", "", "900"].map(cell).join("")}</table:table-row>
  </table:table>
  <text:list text:style-name="Clauses" text:continue-numbering="true"><text:list-item><text:p>The law of
    <office:annotation office:name="c">${signed("Buyer")}<text:p>Why not Ireland?</text:p></office:annotation>England<office:annotation-end
    office:name="c"/> applies.</text:p></text:list-item></text:list>`;

/** An ODT file as one XML text, which LibreOffice can convert. */
export function flatOdt(text: string, styles = ""): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
    <office:document ${ODF_NAMESPACES} office:version="1.3" office:mimetype="${ODT_TYPE}">
    <office:automatic-styles>${styles}</office:automatic-styles>
    <office:body><office:text>${text}</office:text></office:body></office:document>`;
}

export function odtOf(text: string, styles = ""): Uint8Array {
  return zipOf({ mimetype: ODT_TYPE, "content.xml": flatOdt(text, styles) });
}

function links(targets: [type: string, path: string][]): string {
  const entries = targets.map(
    ([type, path]) => `<Relationship Id="${path}" Type="${RELATIONSHIPS}/${type}" Target="${path}"/>`,
  );
  return `<Relationships>${entries.join("")}</Relationships>`;
}

/** The parts of a workbook with a visible sheet that holds `sheet`, and a hidden one. */
export function workbookParts(sheet: string, settings = ""): Record<string, string> {
  const formats = [0, 14, 164, 10, 165].map((id) => `<xf numFmtId="${id}"/>`).join("");
  return {
    "_rels/.rels": links([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook xmlns:r="${RELATIONSHIPS}">${settings}<sheets><sheet name="Fees" r:id="fees.xml"/>
      <sheet name="Floor" state="hidden" r:id="/xl/floor.xml"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": links([
      ["worksheet", "fees.xml"],
      ["worksheet", "/xl/floor.xml"],
      ["sharedStrings", "strings.xml"],
      ["styles", "styles.xml"],
    ]),
    "xl/strings.xml": "<sst><si><r><t>Set-</t></r><r><t>up_x000D_\nfee</t></r><rPh><t>guide</t></rPh></si></sst>",
    "xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="&quot;€&quot;#,##0.00"/>
      <numFmt numFmtId="165" formatCode=";;;"/></numFmts><cellXfs>${formats}</cellXfs></styleSheet>`,
    "xl/fees.xml": `<worksheet>${sheet}</worksheet>`,
    "xl/floor.xml": "<worksheet><sheetData><row><c><v>750</v></c></row></sheetData></worksheet>",
    "xl/_rels/floor.xml.rels": links([["comments", "notes.xml"]]),
    "xl/notes.xml": `<comments><authors><author>Finance</author></authors><commentList>
      <comment ref="A1" authorId="0"><text><t>Our lowest</t></text></comment></commentList></comments>`,
  };
}

export const FEE_SHEET = `<cols><col min="9" max="9" hidden="1"/></cols><sheetData>
  <row r="3"><c r="B3" t="s"><v>0</v></c><c r="C3" s="1"><v>45382</v></c><c r="D3" s="2"><f>B1*2</f><v>1200.5</v></c>
    <c r="E3" s="3"><v>0.075</v></c></row>
  <row><c r="B4" t="inlineStr"><is><t>Account</t></is></c><c r="D4"><v>123456789012345</v></c><c t="b"><v>1</v></c></row>
  <row><c r="B5"><v>0.30000000000000004</v></c><c t="e"><v>#REF!</v></c><c><f>SUM(D3:D4)</f></c><c s="4"><v>7</v></c>
    <c r="I5"><v>8</v></c></row>
  <row hidden="1"><c r="B6" t="str"><f>A1</f><v>Rebate</v></c></row><row><c r="B7" s="2"/></row></sheetData>`;
