import { CellBudget, MAX_CELLS, SheetBuilder, tooManyCells } from "../../build/sheet.ts";
import { relationshipsOf } from "../../containers/relationships.ts";
import { type ElementTaker, isTrue, parseXml, type XmlElement } from "../../containers/xml.ts";
import type { Zip } from "../../containers/zip.ts";
import { damaged } from "../../errors.ts";
import type { Block, CommentThread, Document, Sheet } from "../../model/document.ts";
import { paragraphOf } from "../../model/query.ts";
import { marginBlocks, noteThread, type RichText, type Workbook } from "./cell-value.ts";
import { cellStyles, rangeOf, readRow, richText } from "./xlsx-cells.ts";

/** Every sheet of the workbook at `path`, with values as Excel shows them. */
export function readXlsx(zip: Zip, path: string, name: string): Document {
  const bytesOf = (target: string): Uint8Array => {
    const bytes = zip.read(target);
    if (!bytes) throw damaged(name, "a part of it is missing");
    return bytes;
  };
  const related = (from: string, type: string, take?: ElementTaker): XmlElement[] =>
    relationshipsOf(zip, from, name).flatMap((link) =>
      link.type === type && zip.has(link.path) ? parseXml(bytesOf(link.path), name, take) : [],
    );
  const root = parseXml(bytesOf(path), name);
  const entries = root.child("sheets")?.elements() ?? [];
  if (entries.length === 0) throw damaged(name, "it has no sheets");
  const paths = new Map(relationshipsOf(zip, path, name).map((link) => [link.id, link.path]));
  const sheetPaths = entries.map((entry) => paths.get(entry.attribute("r:id") ?? "") ?? "");
  // A list of sheets could otherwise multiply one part.
  if (new Set(sheetPaths).size < sheetPaths.length) throw damaged(name, "a part of it is missing");
  // Counting first refuses a vast workbook in a moment, rather than after reading most of it.
  if (sheetPaths.reduce((total, one) => total + countValues(bytesOf(one)), 0) > MAX_CELLS) throw tooManyCells(name);

  const strings: RichText[] = [];
  related(path, "sharedStrings", { name: "si", take: (string) => strings.push(richText(string)) });
  const date1904 = isTrue(root.child("workbookPr")?.attribute("date1904"));
  const workbook: Workbook = { name, strings, styles: cellStyles(related(path, "styles")[0]), date1904 };
  const people = related(path, "person").flatMap((list) => list.elements());
  const names = new Map(people.map((person) => [person.attribute("id"), person.attribute("displayName")]));
  const budget = new CellBudget(name);
  const threads: CommentThread[] = [];

  const body = entries.map((entry, index): Sheet => {
    const sheetPath = sheetPaths[index] ?? "";
    const cells = new SheetBuilder(budget);
    let last = 0;
    const take = (row: XmlElement): void => {
      last = readRow(row, last, cells, workbook);
    };
    const sheet = parseXml(bytesOf(sheetPath), name, { name: "row", take });
    for (const range of sheet.child("cols")?.elements() ?? []) {
      const [first, end] = [Number(range.attribute("min")) - 1, Number(range.attribute("max"))];
      if (isTrue(range.attribute("hidden"))) cells.hiddenColumns.fill(1, first, end);
    }
    for (const merge of sheet.child("mergeCells")?.elements() ?? []) cells.merges.push(rangeOf(merge.attribute("ref")));
    const own = threadsOf(index, related(sheetPath, "comments")[0], related(sheetPath, "threadedComment")[0], names);
    for (const thread of own) threads.push(thread);
    const margins = (sheet.child("headerFooter")?.elements() ?? []).flatMap((margin) =>
      marginBlocks(margin.name.endsWith("Header") ? "header" : "footer", margin.text()),
    );
    // Excel stores each embedded object twice, under one id.
    const objectIds = new Set(sheet.descendants("oleObject").map((object) => object.attribute("shapeId")));
    const objects = Array.from(objectIds, (): Block => ({ kind: "unread", what: "embedded object" }));
    return {
      kind: "sheet",
      name: entry.attribute("name") ?? "",
      ...(/hidden/i.test(entry.attribute("state") ?? "") && { hidden: true }),
      blocks: [...cells.finish(), ...related(sheetPath, "drawing").flatMap(drawingBlocks), ...objects, ...margins],
      threadIds: own.map(({ id }) => id),
    };
  });
  return { format: "xlsx", body, margins: [], threads };
}

/** A cell with a value has an end tag, and one that only has a style closes itself. */
function countValues(part: Uint8Array): number {
  const bytes = Buffer.from(part.buffer, part.byteOffset, part.length);
  const ending = Buffer.from("</c>");
  let count = 0;
  for (let at = bytes.indexOf(ending); at >= 0 && count <= MAX_CELLS; at = bytes.indexOf(ending, at + 4)) count++;
  return count;
}

function drawingBlocks(drawing: XmlElement): Block[] {
  const lines = drawing.descendants("a:p").map((line) => paragraphOf(line.text()));
  const pictures = drawing.descendants("a:blip").map((): Block => ({ kind: "unread", what: "picture" }));
  return [...(lines.length > 0 ? [{ kind: "inset", what: "text box", blocks: lines } as const] : []), ...pictures];
}

function threadsOf(
  sheet: number,
  notes: XmlElement | undefined,
  threaded: XmlElement | undefined,
  names: Map<string | undefined, string | undefined>,
): CommentThread[] {
  const byCell = new Map<string, CommentThread>();
  for (const comment of threaded?.elements("threadedComment") ?? []) {
    const cell = comment.attribute("ref") ?? "";
    const own = noteThread(sheet, cell, names.get(comment.attribute("personId")), comment.child("text")?.text() ?? "");
    const thread = byCell.get(cell);
    const id = `${own.id}.${thread?.comments.length}`;
    if (thread) thread.comments.push(...own.comments.map((reply) => ({ ...reply, id })));
    else byCell.set(cell, { ...own, ...(isTrue(comment.attribute("done")) && { resolved: true }) });
  }
  const authors = notes?.child("authors")?.elements() ?? [];
  for (const note of notes?.child("commentList")?.elements() ?? []) {
    const cell = note.attribute("ref") ?? "";
    // Excel keeps a copy of each thread as a note, for its older versions.
    if (byCell.has(cell)) continue;
    const text = richText(note.child("text")).reduce((all, piece) => all + piece.text, "");
    byCell.set(cell, noteThread(sheet, cell, authors[Number(note.attribute("authorId"))]?.text(), text));
  }
  return [...byCell.values()];
}
