// A Word file with a secret in every place that one can be. Each is followed by the name of its place.
import { crc32 } from "node:zlib";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import {
  abstractList,
  control,
  field,
  level,
  list,
  note,
  noteReference,
  numbered,
  paragraph,
  row,
  run,
  style,
  table,
  tracked,
  wordFile,
} from "../../../formats/docx/test-support/word-file.ts";
import { pictureOf } from "../../../test-support/pdf-sample.ts";

export const SECRET = "Halvorsen";
/** A reader of the page sees these, so only a redaction removes them. */
export const SEEN =
  "body cell header footer footnote endnote box inserted numbering style weblink watermark series".split(" ");
/** These stay for as long as the changes are tracked. */
export const TRACKED = "deleted author".split(" ");
export const UNSEEN = (
  "comment commenter person hidden styled orphan firstpage title creator company custom customxml variable template " +
  "merge bookmark permission code filelink tooltip tag alias choice caption description filename pngtext xmlcomment " +
  "smarttag glossary embedded macro thumbnail stray foreign shapename offbox grouped sheet filtered pivot workbook"
).split(" ");

const OPEN_XML = "http://schemas.openxmlformats.org";
const OFFICE = `${OPEN_XML}/officeDocument/2006`;
const at = (place: string): string => `${SECRET}_${place}`;

function picture(words: string): Buffer {
  const png = pictureOf({ words }).toBuffer("image/png");
  const text = Buffer.from(`tEXtAuthor\0${at("pngtext")}`);
  const chunk = Buffer.concat([Buffer.alloc(4), text, Buffer.alloc(4)]);
  chunk.writeUInt32BE(text.length - 4);
  chunk.writeUInt32BE(crc32(text), text.length + 4);
  return Buffer.concat([png.subarray(0, 33), chunk, png.subarray(33)]);
}

const DRAWING = `<w:r><w:drawing><wp:inline xmlns:wp="${OPEN_XML}/drawingml/2006/wordprocessingDrawing"><wp:extent cx="900000" cy="900000"/>
<wp:docPr id="1" name="${at("filename")}.png" descr="${at("description")}"/><a:graphic xmlns:a="${OPEN_XML}/drawingml/2006/main">
<a:graphicData uri="${OPEN_XML}/drawingml/2006/picture"><pic:pic xmlns:pic="${OPEN_XML}/drawingml/2006/picture">
<pic:nvPicPr><pic:cNvPr id="1" name="Picture 1"/><pic:cNvPicPr/></pic:nvPicPr><pic:blipFill><a:blip r:embed="picture"/></pic:blipFill><pic:spPr/>
</pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>`;

const CHART_NAMESPACE = `${OPEN_XML}/drawingml/2006/chart`;
const CHART_FRAME = DRAWING.replace('id="1"', 'id="2"').replace(
  /<a:graphicData.*<\/a:graphicData>/s,
  `<a:graphicData uri="${CHART_NAMESPACE}"><c:chart xmlns:c="${CHART_NAMESPACE}" r:id="chart"/></a:graphicData>`,
);
const series = (index: number, title: string): string =>
  `<c:idx val="${index}"/><c:order val="${index}"/><c:tx><c:v>${title}</c:v></c:tx><c:val><c:numRef><c:f>'${at("sheet")}'!$A$1:$A$2</c:f>` +
  '<c:numCache><c:ptCount val="2"/><c:pt idx="0"><c:v>1200000</c:v></c:pt><c:pt idx="1"><c:v>345678</c:v></c:pt></c:numCache></c:numRef></c:val>';
const CHART = `<c:chartSpace xmlns:c="${CHART_NAMESPACE}" xmlns:r="${OFFICE}/relationships"><c:pivotSource><c:name>${at("pivot")}</c:name><c:fmtId val="0"/></c:pivotSource>
<c:chart><c:plotArea><c:pieChart><c:ser>${series(0, at("series"))}</c:ser><c:extLst><c:ext uri="{02D57815-91ED-43cb-92C2-25804820EDAC}" xmlns:c15="http://schemas.microsoft.com/office/drawing/2012/chart">
<c15:filteredPieSeries><c15:ser>${series(1, at("filtered"))}</c15:ser></c15:filteredPieSeries></c:ext></c:extLst></c:pieChart></c:plotArea></c:chart><c:externalData r:id="workbook"/></c:chartSpace>`;

const hiddenBox = (place: string): string =>
  `<v:shape style="visibility:hidden"><v:textbox><w:txbxContent>${paragraph(at(place))}</w:txbxContent></v:textbox></v:shape>`;
const SHAPES = [
  `<v:shape id="${at("shapename")}"><v:textpath string="${at("watermark")}"/></v:shape>`,
  hiddenBox("offbox"),
  `<v:group><v:rect/>${hiddenBox("grouped")}</v:group>`,
].map((shape) => `<w:r><w:pict>${shape}</w:pict></w:r>`);

const BODY = [
  numbered(run(`Sold to ${at("body")} for ten pounds.`) + noteReference(1) + noteReference(1, "endnote")),
  `<w:p w:rsidR="00C0FFEE">${run("Ask Hal")}${run("vor", "<w:b/>")}${run("sen first.")}<!-- ${at("xmlcomment")} --></w:p>`,
  paragraph(run("Pay ") + tracked("del", at("author"), at("deleted")) + tracked("ins", "Seller", at("inserted"))),
  paragraph(
    `<w:commentRangeStart w:id="1"/>${run("The cap.")}<w:commentRangeEnd w:id="1"/><w:r><w:commentReference w:id="1"/></w:r>` +
      '<w:r><w:commentReference w:id="2"/></w:r>',
  ),
  paragraph(run("Shown.") + run(at("hidden"), "<w:vanish/>") + run(at("styled"), '<w:rStyle w:val="Quiet"/>')),
  paragraph(
    `<w:bookmarkStart w:id="5" w:name="${at("bookmark")}"/><w:permStart w:id="6" w:ed="${at("permission")}"/>` +
      `${field(`DOCPROPERTY ${at("code")}`, "The Buyer")}<w:permEnd w:id="6"/><w:bookmarkEnd w:id="5"/>`,
    `<w:pStyle w:val="${at("style")}"/>`,
  ),
  paragraph(
    `<w:hyperlink r:id="file" w:tooltip="${at("tooltip")}">${run("Our notes")}</w:hyperlink><w:hyperlink r:id="web">${run(" and terms")}</w:hyperlink>`,
  ),
  paragraph(
    control(
      run("London"),
      `<w:alias w:val="${at("alias")}"/><w:tag w:val="${at("tag")}"/><w:dropDownList><w:listItem w:displayText="London" w:value="1"/>` +
        `<w:listItem w:displayText="${at("choice")}" w:value="2"/></w:dropDownList>`,
    ),
  ),
  paragraph(
    `<w:smartTag w:uri="urn:x" w:element="place"><w:smartTagPr><w:attr w:name="n" w:val="${at("smarttag")}"/></w:smartTagPr>${run("Leeds")}</w:smartTag>` +
      `<dms:id xmlns:dms="urn:example:dms">${at("foreign")}</dms:id>`,
  ),
  table(row([at("cell")])).replace("<w:tblPr/>", `<w:tblPr><w:tblCaption w:val="${at("caption")}"/></w:tblPr>`),
  paragraph(
    `${DRAWING}<w:r><w:pict><v:shape><v:textbox><w:txbxContent>${paragraph(at("box"))}</w:txbxContent></v:textbox></v:shape></w:pict></w:r>`,
  ),
  paragraph(CHART_FRAME + SHAPES.join("")),
  '<w:sectPr><w:headerReference w:type="default" r:id="header1"/><w:headerReference w:type="first" r:id="header2"/>' +
    '<w:footerReference w:type="default" r:id="footer1"/></w:sectPr>',
];

/** Comment 1 is internal, and comment 2 is for the other side. The picture shows `pictured`. */
export function plantedFile(pictured = "A plan of the site"): Uint8Array {
  const files = unzipSync(
    wordFile(BODY.join(""), {
      header1: paragraph(at("header")),
      header2: paragraph(at("firstpage")),
      footer1: paragraph(at("footer")),
      footnotes: note(1, at("footnote")) + note(2, at("orphan")),
      endnotes: note(1, at("endnote"), "endnote"),
      comments:
        `<w:comment w:id="1" w:author="${at("commenter")}">${paragraph(at("comment"))}</w:comment>` +
        `<w:comment w:id="2" w:author="Us">${paragraph("Please confirm the cap.")}</w:comment>`,
      styles: style("Quiet", "<w:rPr><w:vanish/></w:rPr>", "character") + style(at("style"), ""),
      numbering: abstractList(0, level(0, "decimal", `${at("numbering")} %1.`)) + list(1, 0),
      settings:
        `<w:attachedTemplate r:id="template"/><w:mailMerge><w:mainDocumentType w:val="formLetters"/><w:dataType w:val="native"/><w:query w:val="${at("merge")}"/></w:mailMerge>` +
        `<w:docVars><w:docVar w:name="Matter" w:val="${at("variable")}"/></w:docVars><w:rsids><w:rsidRoot w:val="00C0FFEE"/></w:rsids>`,
    }),
  );
  const append = (path: string, xml: string): void => {
    const empty = `<Relationships xmlns="${OPEN_XML}/package/2006/relationships"></Relationships>`;
    files[path] = strToU8((files[path] ? strFromU8(files[path]) : empty).replace(/<\/\w+>$/, `${xml}$&`));
  };
  const link = (from: string, id: string, type: string, target: string, mode = ""): void =>
    append(
      from ? `word/_rels/${from}.xml.rels` : "_rels/.rels",
      `<Relationship Id="${id}" Type="${type.includes(":") ? type : `${OFFICE}/relationships/${type}`}" Target="${target}" ${mode}/>`,
    );
  const add = (from: string, type: string, path: string, contentType: string, content: string | Buffer): void => {
    files[path] = Buffer.from(content);
    link(
      from,
      type === "image" ? "picture" : type === "chart" ? type : `part${Object.keys(files).length}`,
      type,
      `/${path}`,
    );
    append("[Content_Types].xml", `<Override PartName="/${path}" ContentType="${contentType}"/>`);
  };
  const outside = 'TargetMode="External"';
  link("document", "file", "hyperlink", `file:///Matters/${at("filelink")}.docx`, outside);
  link("document", "web", "hyperlink", `https://example.com/${at("weblink")}`, outside);
  link("settings", "template", "attachedTemplate", `file:///Users/${at("template")}/Firm.dotm`, outside);
  const [office, word] = ["application/vnd.openxmlformats-officedocument", `${OPEN_XML}/wordprocessingml/2006/main`];
  const microsoft = "http://schemas.microsoft.com/office";
  add(
    "",
    `${OPEN_XML}/package/2006/relationships/metadata/core-properties`,
    "docProps/core.xml",
    "application/vnd.openxmlformats-package.core-properties+xml",
    `<cp:coreProperties xmlns:cp="${OPEN_XML}/package/2006/metadata/core-properties" xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>${at("title")}</dc:title><dc:creator>${at("creator")}</dc:creator></cp:coreProperties>`,
  );
  add(
    "",
    "extended-properties",
    "docProps/app.xml",
    `${office}.extended-properties+xml`,
    `<Properties xmlns="${OFFICE}/extended-properties"><Company>${at("company")}</Company></Properties>`,
  );
  add(
    "",
    "custom-properties",
    "docProps/custom.xml",
    `${office}.custom-properties+xml`,
    `<Properties xmlns="${OFFICE}/custom-properties"><property fmtid="{D5CDD505-2E9C-101B-9397-08002B2CF9AE}" pid="2" name="Client"><lpwstr xmlns="${OFFICE}/docPropsVTypes">${at("custom")}</lpwstr></property></Properties>`,
  );
  add(
    "",
    `${OPEN_XML}/package/2006/relationships/metadata/thumbnail`,
    "docProps/thumbnail.jpeg",
    "image/jpeg",
    at("thumbnail"),
  );
  add("document", "image", `word/media/${at("filename")}.png`, "image/png", picture(pictured));
  add("document", "chart", "word/chart.xml", `${office}.drawingml.chart+xml`, CHART);
  link("chart", "workbook", "package", "/word/embeddings/book.xlsx");
  files["word/embeddings/book.xlsx"] = strToU8(at("workbook"));
  add("document", "customXml", "customXml/item1.xml", "application/xml", `<matter>${at("customxml")}</matter>`);
  add(
    "document",
    "oleObject",
    "word/embeddings/object1.bin",
    `${office}.oleObject`,
    Buffer.from(at("embedded"), "utf16le"),
  );
  add(
    "document",
    `${microsoft}/2006/relationships/vbaProject`,
    "word/vbaProject.bin",
    "application/vnd.ms-office.vbaProject",
    at("macro"),
  );
  add(
    "document",
    `${microsoft}/2011/relationships/people`,
    "word/people.xml",
    `${office}.wordprocessingml.people+xml`,
    `<w15:people xmlns:w15="${microsoft}/word/2012/wordml"><w15:person w15:author="${at("person")}"/></w15:people>`,
  );
  add(
    "document",
    "glossaryDocument",
    "word/glossary/document.xml",
    `${office}.wordprocessingml.document.glossary+xml`,
    `<w:glossaryDocument xmlns:w="${word}"><w:docParts><w:docPart><w:docPartBody>${paragraph(at("glossary"))}</w:docPartBody></w:docPart></w:docParts></w:glossaryDocument>`,
  );
  files["[trash]/0000.dat"] = strToU8(at("stray"));
  return zipSync(files);
}
