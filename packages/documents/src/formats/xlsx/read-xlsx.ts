import { relationshipsOf } from "../../containers/relationships.ts";
import { parseXml, type XmlElement } from "../../containers/xml.ts";
import type { Zip } from "../../containers/zip.ts";
import { damaged } from "../../errors.ts";
import { safeName } from "../../safe-name.ts";
import type { PrintedDocument } from "../../text/printed.ts";
import { oneLine, TextBuilder } from "../../text-builder.ts";
import { numberFormats, richText } from "./cell-value.ts";
import { isTrue, writeRows } from "./sheet.ts";

/** Codes for fonts, sizes, colours and page numbers in a header or footer. `&&` is a real ampersand. */
const MARGIN_CODES = /&(?:"[^"]*"|\d+|K[\dA-F+-]{6}|[A-Z&])/gi;

/** Every sheet of the workbook at `path`, with values as Excel shows them. */
export function readXlsx(zip: Zip, path: string, name: string): PrintedDocument {
  const part = (target: string | undefined): XmlElement => {
    const bytes = target && zip.read(target);
    if (!bytes) throw damaged(name, "a part of it is missing");
    return parseXml(bytes, name);
  };
  const related = (from: string, type: string): XmlElement[] =>
    relationshipsOf(zip, from, name).flatMap((link) =>
      link.type === type && zip.has(link.path) ? part(link.path) : [],
    );
  const workbook = part(path);
  const context = {
    strings: related(path, "sharedStrings")[0]?.elements("si").map(richText) ?? [],
    formats: numberFormats(related(path, "styles")[0]),
    date1904: isTrue(workbook.child("workbookPr")?.attribute("date1904")),
  };
  const people = related(path, "person").flatMap((list) => list.elements());
  const names = new Map(people.map((person) => [person.attribute("id"), person.attribute("displayName")]));
  const paths = new Map(relationshipsOf(zip, path, name).map((link) => [link.id, link.path]));
  const sheets = workbook.child("sheets")?.elements() ?? [];
  if (sheets.length === 0) throw damaged(name, "it has no sheets");

  const out = new TextBuilder();
  for (const entry of sheets) {
    const id = entry.attribute("r:id") ?? "";
    const sheetPath = paths.get(id) ?? "";
    // Once only, so that a list of sheets cannot multiply one part.
    paths.delete(id);
    const sheet = part(sheetPath);
    const title = `sheet ${entry.attribute("name")}`;
    const hidden = /hidden/i.test(entry.attribute("state") ?? "");
    out.anchor(title);
    out.markup(`[${title}${hidden ? ", hidden" : ""}]\n`);
    const write = (): void => {
      const start = out.length;
      writeRows(out, sheet, context, name);
      writeAsides(out, sheet, related(sheetPath, "drawing"));
      writeComments(out, related(sheetPath, "comments")[0], related(sheetPath, "threadedComment")[0], names);
      if (out.length === start) out.markup("[no text]\n");
    };
    if (hidden) out.span("hidden", undefined, write);
    else write();
  }
  return out.finish("xlsx");
}

function writeAsides(out: TextBuilder, sheet: XmlElement, drawings: XmlElement[]): void {
  const boxes = drawings.flatMap((drawing) => drawing.descendants("a:p")).map((line) => ["text box", line.text()]);
  const margins = (sheet.child("headerFooter")?.elements() ?? []).map((margin) => [
    margin.name.endsWith("Header") ? "header" : "footer",
    margin.text().replace(MARGIN_CODES, (code) => (code === "&&" ? "&" : /^&[LCR]$/.test(code) ? " " : "")),
  ]);
  for (const [title, text = ""] of [...boxes, ...margins]) {
    if (/^\s*(?:Page)?\s*$/.test(text)) continue;
    out.markup(`[${title}] `);
    out.write(`${oneLine(text)}\n`);
  }
}

function writeComments(
  out: TextBuilder,
  notes: XmlElement | undefined,
  threads: XmlElement | undefined,
  names: Map<string | undefined, string | undefined>,
): void {
  const write = (kind: string, comment: XmlElement, author: string | undefined, text: string): void => {
    out.markup(`[${kind} by ${safeName(author)}, on ${comment.attribute("ref")}: `);
    out.span("comment", safeName(author), () => out.write(oneLine(text)));
    out.markup("]\n");
  };
  const threaded = threads?.elements("threadedComment") ?? [];
  for (const comment of threaded) {
    const opening = isTrue(comment.attribute("done")) ? "resolved comment" : "comment";
    const author = names.get(comment.attribute("personId"));
    write(comment.attribute("parentId") ? "reply" : opening, comment, author, comment.child("text")?.text() ?? "");
  }
  // Excel keeps a copy of each thread as a note, for its older versions.
  const copied = new Set(threaded.map((comment) => comment.attribute("ref")));
  const authors = notes?.child("authors")?.elements() ?? [];
  for (const note of notes?.child("commentList")?.elements() ?? []) {
    if (copied.has(note.attribute("ref"))) continue;
    write("comment", note, authors[Number(note.attribute("authorId"))]?.text(), richText(note.child("text")));
  }
}
