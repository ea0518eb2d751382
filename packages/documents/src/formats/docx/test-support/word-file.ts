import { strToU8, zipSync } from "fflate";
import { openZip } from "../../../containers/zip.ts";
import { printDocument } from "../../../text/print.ts";
import type { PrintedDocument } from "../../../text/printed.ts";
import { loadDocx } from "../load-docx.ts";
import { citeDocx } from "../read-docx.ts";
import { WordPackage } from "../word-package.ts";

const OPEN_XML = "http://schemas.openxmlformats.org";
const NAMESPACES = Object.entries({
  w: `${OPEN_XML}/wordprocessingml/2006/main`,
  r: `${OPEN_XML}/officeDocument/2006/relationships`,
  m: `${OPEN_XML}/officeDocument/2006/math`,
  mc: `${OPEN_XML}/markup-compatibility/2006`,
  w14: "http://schemas.microsoft.com/office/word/2010/wordml",
  w15: "http://schemas.microsoft.com/office/word/2012/wordml",
  wps: "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
  v: "urn:schemas-microsoft-com:vml",
})
  .map(([prefix, uri]) => `xmlns:${prefix}="${uri}"`)
  .join(" ");
const ROOTS: Record<string, string> = { header: "w:hdr", footer: "w:ftr", commentsExtended: "w15:commentsEx" };

/** A DOCX with this body. A part is given by its name (`styles`, `header2`) and the XML inside its root, or as bytes. */
export function wordFile(body: string, parts: Record<string, string | Uint8Array> = {}): Uint8Array {
  const xml = (root: string, content: string): Uint8Array =>
    strToU8(`<?xml version="1.0" encoding="UTF-8"?>\n<${root} ${NAMESPACES}>${content}</${root}>`);
  const link = (id: string, type: string, target: string): string =>
    `<Relationship Id="${id}" Type="${OPEN_XML}/officeDocument/2006/relationships/${type}" Target="${target}"/>`;
  const links = (content: string): Uint8Array =>
    strToU8(`<Relationships xmlns="${OPEN_XML}/package/2006/relationships">${content}</Relationships>`);
  const override = (name: string, type: string): string =>
    `<Override PartName="/word/${name}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.${type}+xml"/>`;
  const files: Record<string, Uint8Array> = { "word/document.xml": xml("w:document", `<w:body>${body}</w:body>`) };
  let types = override("document", "document.main");
  let related = "";
  for (const [name, content] of Object.entries(parts)) {
    const type = name.replace(/\d+$/, "");
    const isXml = typeof content === "string";
    files[isXml ? `word/${name}.xml` : `word/${name}`] = isXml ? xml(ROOTS[type] ?? `w:${type}`, content) : content;
    related += isXml ? link(name, type, `${name}.xml`) : link(name, "aFChunk", name);
    if (isXml) types += override(name, type);
  }
  const rels = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>';
  return zipSync(
    {
      "[Content_Types].xml": strToU8(`<Types xmlns="${OPEN_XML}/package/2006/content-types">${rels}${types}</Types>`),
      "_rels/.rels": links(link("main", "officeDocument", "word/document.xml")),
      "word/_rels/document.xml.rels": links(related),
      ...files,
    },
    { mtime: "2026-01-01" },
  );
}

export function read(bytes: Uint8Array): PrintedDocument {
  return printDocument(citeDocx(loadDocx(new WordPackage(openZip(bytes, "Contract.docx"), "Contract.docx"))));
}

export function linesOf(bytes: Uint8Array): string[] {
  return read(bytes).text.split("\n").slice(0, -1);
}

export function run(text: string, format = ""): string {
  return `<w:r>${format && `<w:rPr>${format}</w:rPr>`}<w:t xml:space="preserve">${text}</w:t></w:r>`;
}

/** Content that is not XML becomes one run. */
export function paragraph(content: string, properties = ""): string {
  const runs = content && !content.startsWith("<") ? run(content) : content;
  return `<w:p>${properties && `<w:pPr>${properties}</w:pPr>`}${runs}</w:p>`;
}

export function numbered(content: string, level = 0, numId = 1, more = ""): string {
  return paragraph(content, `<w:numPr><w:ilvl w:val="${level}"/><w:numId w:val="${numId}"/></w:numPr>${more}`);
}

export function level(index: number, format: string, pattern: string, more = "", start = 1): string {
  return `<w:lvl w:ilvl="${index}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/>${more}<w:lvlText w:val="${pattern}"/></w:lvl>`;
}

export function abstractList(id: number, content: string): string {
  return `<w:abstractNum w:abstractNumId="${id}">${content}</w:abstractNum>`;
}

export function list(numId: number, abstractId: number, overrides = ""): string {
  return `<w:num w:numId="${numId}"><w:abstractNumId w:val="${abstractId}"/>${overrides}</w:num>`;
}

/** 1., 1.1, (a), (i), as list 1. */
export const CLAUSES =
  abstractList(
    0,
    level(0, "decimal", "%1.") +
      level(1, "decimal", "%1.%2") +
      level(2, "lowerLetter", "(%3)") +
      level(3, "lowerRoman", "(%4)"),
  ) + list(1, 0);

export function style(id: string, content: string, type = "paragraph"): string {
  return `<w:style w:type="${type}" w:styleId="${id}"><w:name w:val="${id}"/>${content}</w:style>`;
}

let lastId = 900;

/** A tracked change around `content`; without content, the mark for a paragraph's end or a row. */
export function tracked(kind: "ins" | "del" | "moveFrom" | "moveTo", author: string, content = ""): string {
  const runs = content && !content.startsWith("<") ? run(content) : content;
  const inner = kind === "del" ? runs.replace(/(<\/?w:)t\b/g, "$1delText") : runs;
  return `<w:${kind} w:id="${++lastId}" w:author="${author}" w:date="2026-01-01T00:00:00Z">${inner}</w:${kind}>`;
}

export function field(code: string, result?: string, form = ""): string {
  const sign = (type: string, content = ""): string =>
    `<w:r><w:fldChar w:fldCharType="${type}">${content}</w:fldChar></w:r>`;
  const instruction = code.startsWith("<")
    ? code
    : `<w:r><w:instrText xml:space="preserve"> ${code} </w:instrText></w:r>`;
  const shown = result === undefined ? "" : sign("separate") + run(result);
  return sign("begin", form && `<w:ffData>${form}</w:ffData>`) + instruction + shown + sign("end");
}

export function row(cells: string[], properties = ""): string {
  const content = cells.map((cell) => `<w:tc>${/^<w:(?:p|tbl)>/.test(cell) ? cell : paragraph(cell)}</w:tc>`);
  return `<w:tr>${properties && `<w:trPr>${properties}</w:trPr>`}${content.join("")}</w:tr>`;
}

export function table(...rows: string[]): string {
  const columns = '<w:gridCol w:w="3000"/>'.repeat((rows[0] ?? "").split("<w:tc>").length - 1);
  return `<w:tbl><w:tblPr/><w:tblGrid>${columns}</w:tblGrid>${rows.join("")}</w:tbl>`;
}

/** Stored twice, as Word stores it. */
export function textBox(content: string): string {
  const box = `<w:txbxContent>${content}</w:txbxContent>`;
  const modern = `<mc:Choice Requires="wps"><w:drawing><wps:txbx>${box}</wps:txbx></w:drawing></mc:Choice>`;
  const legacy = `<mc:Fallback><w:pict><v:shape><v:textbox>${box}</v:textbox></v:shape></w:pict></mc:Fallback>`;
  return `<w:r><mc:AlternateContent>${modern}${legacy}</mc:AlternateContent></w:r>`;
}

export function control(content: string, properties = ""): string {
  return `<w:sdt><w:sdtPr>${properties}</w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;
}

export function noteReference(id: number, kind = "footnote"): string {
  return `<w:r><w:${kind}Reference w:id="${id}"/></w:r>`;
}

export function note(id: number, text: string, kind = "footnote"): string {
  return `<w:${kind} w:id="${id}">${paragraph(`<w:r><w:${kind}Ref/></w:r>${run(` ${text}`)}`)}</w:${kind}>`;
}

export function headerSection(id: string, type = "default"): string {
  return `<w:sectPr><w:${id.replace(/\d+$/, "")}Reference w:type="${type}" r:id="${id}"/></w:sectPr>`;
}
