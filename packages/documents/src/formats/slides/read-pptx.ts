// PowerPoint's format since 2007: ECMA-376 part 1, sections 19 and 21.1.

import { formatNumber } from "../../build/number-formats.ts";
import { isSymbolFont, symbolText } from "../../build/symbols.ts";
import { type Relationship, relationshipsOf } from "../../containers/relationships.ts";
import { isTrue, parseXml, type XmlElement } from "../../containers/xml.ts";
import type { Zip } from "../../containers/zip.ts";
import { damaged } from "../../errors.ts";
import type { Block, Cell, CommentThread, Document, ListLabel, Paragraph, Run, Slide } from "../../model/document.ts";
import { HIDDEN, paragraphOf, paragraphsIn, STRUCK } from "../../model/query.ts";

const NUMBERS = { alphaLc: "lowerLetter", alphaUc: "upperLetter", romanLc: "lowerRoman", romanUc: "upperRoman" };
/** Places on a slide that the program fills in, and that say nothing of their own. */
const AUTOMATIC_PLACEHOLDER = /^(?:sldNum|sldImg)$/;

type PartReader = (link: Relationship | undefined) => XmlElement | undefined;

/** Every slide of the presentation at `path`, with its speaker's notes and comments. */
export function readPptx(zip: Zip, path: string, name: string): Document {
  const seen = new Set<string>();
  // Each part is read once, so that a list of links cannot multiply it.
  const part: PartReader = (link) => {
    const bytes = link && !seen.has(link.path) ? zip.read(link.path) : undefined;
    if (link) seen.add(link.path);
    return bytes && parseXml(bytes, name);
  };
  const links = relationshipsOf(zip, path, name);
  const byId = new Map(links.map((link) => [link.id, link]));
  const people = links.flatMap((link) => (/^(?:commentA|a)uthors$/.test(link.type) && part(link)?.elements()) || []);
  const authors = new Map(people.map((person) => [person.attribute("id"), person.attribute("name")]));
  const presentation = part({ id: "", type: "", path });
  if (presentation?.name !== "p:presentation") throw damaged(name, "it holds no presentation");
  const threads: CommentThread[] = [];

  const body = (presentation.child("p:sldIdLst")?.elements() ?? []).map((entry, index): Slide => {
    const link = byId.get(entry.attribute("r:id") ?? "");
    const slide = part(link);
    if (!link || !slide) throw damaged(name, "a part of it is missing");
    const own = relationshipsOf(zip, link.path, name);
    const linked = (id: string | undefined): XmlElement | undefined => part(own.find((one) => one.id === id));
    const blocks = shapeBlocks(slide.child("p:cSld")?.child("p:spTree"), linked);
    const notes = part(own.find(({ type }) => type === "notesSlide"));
    const noteBlocks = shapeBlocks(notes?.child("p:cSld")?.child("p:spTree"), () => undefined);
    if (noteBlocks.length > 0) blocks.push({ kind: "inset", what: "speaker's notes", blocks: noteBlocks });
    const comments = own.flatMap((one) => (one.type === "comments" && part(one)?.elements()) || []);
    const first = threads.length;
    for (const comment of comments) threads.push(threadOf(comment, String(threads.length), authors));
    const hidden = /^(?:0|false)$/.test(slide.attribute("show") ?? "");
    const threadIds = threads.slice(first).map(({ id }) => id);
    return { kind: "slide", number: index + 1, ...(hidden && { hidden }), blocks, threadIds };
  });
  return { format: "pptx", body, margins: [], threads };
}

function shapeBlocks(tree: XmlElement | undefined, linked: (id?: string) => XmlElement | undefined): Block[] {
  return (tree?.elements() ?? []).flatMap((shape) => {
    const identity = shape.elements()[0]?.child("p:cNvPr");
    const blocks = ((): Block[] => {
      if (shape.name === "p:grpSp") return shapeBlocks(shape, linked);
      if (shape.name === "mc:AlternateContent") return shapeBlocks(shape.elements()[0], linked);
      if (shape.name === "p:graphicFrame") return frameBlocks(shape, linked);
      const description = identity?.attribute("descr");
      if (shape.name === "p:pic") return [{ kind: "unread", what: "picture", ...(description && { description }) }];
      const role = shape.descendants("p:ph")[0]?.attribute("type") ?? "";
      const lines = AUTOMATIC_PLACEHOLDER.test(role) ? [] : paragraphsOf(shape.child("p:txBody"));
      return /^(?:ctrT|t)itle$/.test(role) ? lines.map((line) => ({ ...line, headingLevel: 0 })) : lines;
    })();
    if (isTrue(identity?.attribute("hidden"))) {
      for (const run of paragraphsIn(blocks).flatMap(({ runs }) => runs)) run.marks = [HIDDEN, ...(run.marks ?? [])];
    }
    return blocks;
  });
}

function frameBlocks(frame: XmlElement, linked: (id?: string) => XmlElement | undefined): Block[] {
  const [table] = frame.descendants("a:tbl");
  if (table) {
    const rows = table.elements("a:tr").map((row) => ({ cells: row.elements("a:tc").flatMap(cellOf) }));
    return [{ kind: "table", rows }];
  }
  const diagram = linked(frame.descendants("dgm:relIds")[0]?.attribute("r:dm"));
  if (diagram) return [{ kind: "inset", what: "diagram", blocks: diagram.descendants("dgm:t").flatMap(paragraphsOf) }];
  const chart = linked(frame.descendants("c:chart")[0]?.attribute("r:id"));
  if (!chart) return [{ kind: "unread", what: "embedded object" }];
  const titles = chart.descendants("c:rich").flatMap(paragraphsOf);
  return [{ kind: "inset", what: "chart", blocks: [...titles, ...chart.descendants("c:ser").map(seriesTable)] }];
}

/** A row for each point of a chart's series: its name, its category and its value. */
function seriesTable(series: XmlElement): Block {
  const points = (name: string): Map<string | undefined, string> =>
    new Map(
      series
        .child(name)
        ?.descendants("c:pt")
        .map((point) => [point.attribute("idx"), point.text().trim()]),
    );
  const [title = ""] = points("c:tx").values();
  const categories = points(series.child("c:cat") ? "c:cat" : "c:xVal");
  const rows = [...points(series.child("c:val") ? "c:val" : "c:yVal")].map(([index, value]) => ({
    cells: [title, categories.get(index) ?? "", value].map((text) => ({ blocks: [paragraphOf(text)] })),
  }));
  return { kind: "table", rows };
}

/** Every column has a cell, also where a merged one covers it. */
function cellOf(cell: XmlElement): Cell[] {
  if (isTrue(cell.attribute("hMerge"))) return [];
  const span = Math.min(Number(cell.attribute("gridSpan")) || 1, 256);
  const wide = span > 1 && { span };
  if (isTrue(cell.attribute("vMerge"))) return [{ blocks: [], filler: "merged", ...wide }];
  return [{ blocks: paragraphsOf(cell.child("a:txBody")), ...wide }];
}

function paragraphsOf(body: XmlElement | undefined): Paragraph[] {
  const counters: number[] = [];
  return (body?.elements("a:p") ?? []).flatMap((paragraph): Paragraph[] => {
    const runs = paragraph.elements().flatMap(runOf);
    if (runs.every(({ text }) => !text.trim())) return [];
    const label = labelOf(paragraph.child("a:pPr"), counters);
    return [{ kind: "paragraph", runs, ...(label && { label }) }];
  });
}

function labelOf(settings: XmlElement | undefined, counters: number[]): ListLabel | undefined {
  const level = Math.max(0, Math.min(Number.parseInt(settings?.attribute("lvl") ?? "", 10) || 0, 8));
  const numbering = settings?.child("a:buAutoNum");
  counters.length = numbering ? level + 1 : level;
  if (!numbering) return settings?.child("a:buChar") && { text: "•", format: "bullet", list: "", level };
  const count = (counters[level] ?? (Number(numbering.attribute("startAt")) || 1) - 1) + 1;
  counters[level] = count;
  const scheme = numbering.attribute("type") ?? "";
  const format = Object.entries(NUMBERS).find(([prefix]) => scheme.startsWith(prefix))?.[1] ?? "decimal";
  const ending = scheme.includes("Paren") ? ")" : scheme.endsWith("Period") ? "." : "";
  return {
    text: `${scheme.endsWith("Both") ? "(" : ""}${formatNumber(count, format)}${ending}`,
    format,
    list: "",
    level,
  };
}

function runOf(element: XmlElement): Run[] {
  if (element.name === "a:br") return [{ text: "\n" }];
  const text = element.child("a:t")?.text();
  if (!text) return [];
  const look = element.child("a:rPr");
  const font = look?.child("a:latin")?.attribute("typeface");
  const baseline = Number.parseInt(look?.attribute("baseline") ?? "0", 10);
  const symbol = (sign: string): string => symbolText(sign, look?.child("a:sym")?.attribute("typeface"));
  const run: Run = { text: isSymbolFont(font) ? symbolText(text, font) : text.replace(/[\uf020-\uf0ff]/g, symbol) };
  if (/^(?:sng|dbl)Strike$/.test(look?.attribute("strike") ?? "")) run.marks = [STRUCK];
  if (isTrue(look?.attribute("b"))) run.bold = true;
  if (isTrue(look?.attribute("i"))) run.italic = true;
  if ((look?.attribute("u") ?? "none") !== "none") run.underline = true;
  if (baseline) run.script = baseline > 0 ? "super" : "sub";
  return [run];
}

/** An older comment holds plain text. A newer one holds paragraphs and its replies. */
function threadOf(
  opening: XmlElement,
  id: string,
  authors: Map<string | undefined, string | undefined>,
): CommentThread {
  const comments = [opening, ...opening.descendants("p188:reply")].map((comment, index) => {
    const day = /^\d{4}-\d\d-\d\d/.exec(comment.attribute("created") ?? comment.attribute("dt") ?? "")?.[0];
    const blocks = [paragraphOf(comment.child("p:text")?.text() ?? ""), ...paragraphsOf(comment.child("p188:txBody"))];
    const author = authors.get(comment.attribute("authorId")) ?? "unknown author";
    return { id: `${id}.${index}`, author, ...(day && { day }), blocks };
  });
  return { id, comments, ...(opening.attribute("status") === "resolved" && { resolved: true }) };
}
