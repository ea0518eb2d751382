// The last step of reading any format, so that all of them are tidied and cited in one way.
import type { Block, Document, Paragraph, Run, Table } from "../model/document.ts";
import { blocksInside, isBlank } from "../model/query.ts";
import { citeBlocks } from "./citations.ts";
import { scriptText } from "./symbols.ts";

/** Drops the white space and the paragraphs that only lay a page out, and gives each paragraph its place. In place. */
export function finishDocument(document: Document): Document {
  // Empty paragraphs still tell where a page ends, so places come first.
  if (isCitedByClause(document)) citeBlocks(document.body);
  document.body = tidy(document.body, "", true);
  for (const margin of document.margins) margin.blocks = tidy(margin.blocks, margin.title, false);
  for (const comment of document.threads.flatMap(({ comments }) => comments)) {
    comment.blocks = tidy(comment.blocks, "", false);
  }
  return document;
}

function isCitedByClause({ format }: Document): boolean {
  return ["docx", "doc", "odt", "rtf", "pdf", "picture", "html"].includes(format);
}

/** `place` is that of whatever holds the blocks. A paragraph of the body keeps its own when `place` is empty. */
function tidy(blocks: Block[], place: string, inBody: boolean): Block[] {
  let near = place;
  const kept = blocks.filter((block) => {
    if (block.kind === "paragraph") {
      if (place.startsWith("page ") && block.place) block.clause = block.place;
      block.place = place || (inBody && block.place) || "";
      near = block.place;
      if (!block.verbatim) block.runs = tidyRuns(block);
      return !isBlank(block) || block.threadIds !== undefined;
    }
    if (block.kind === "table") {
      for (const { cells } of block.rows) for (const cell of cells) cell.blocks = tidy(cell.blocks, place, inBody);
      dropUnusedColumns(block);
      return blocksInside(block).length > 0;
    }
    if (block.kind === "inset") {
      const isBox = block.what === "text box" && !place && !near.startsWith("text box");
      const own = isBox ? `text box${near && ` at ${near}`}` : block.what === "embedded document" ? place : near;
      const hadBlocks = block.blocks.length > 0;
      block.blocks = tidy(block.blocks, own, inBody);
      return !hadBlocks || block.blocks.length > 0;
    }
    if (block.kind === "page") block.blocks = tidy(block.blocks, `page ${block.number}`, inBody);
    else if (block.kind === "slide") block.blocks = tidy(block.blocks, `slide ${block.number}`, inBody);
    else if (block.kind === "sheet") block.blocks = tidy(block.blocks, `sheet ${block.name}`, inBody);
    else if (block.kind === "attachment" && block.blocks) block.blocks = tidy(block.blocks, place, false);
    return true;
  });
  // A filtered list keeps room to grow, which in a large sheet is more memory than the cells take.
  return kept.length === blocks.length ? blocks : kept;
}

function tidyRuns({ runs }: Paragraph): Run[] {
  const shows = ({ text, note, unread }: Run): boolean => note !== undefined || unread !== undefined || /\S/.test(text);
  const kept = runs.slice(Math.max(runs.findIndex(shows), 0), runs.findLastIndex(shows) + 1);
  for (const run of kept) {
    if (run.text.includes("\u00ad")) run.text = run.text.replaceAll("\u00ad", "");
    if (run.script) run.text = scriptText(run.text, run.script);
  }
  const [first, last] = [kept[0], kept.at(-1)];
  if (first) first.text = first.text.trimStart();
  if (last) last.text = last.text.trimEnd();
  return kept;
}

/** Word's grid often has columns in which no cell starts, left over from dragging a border. */
function dropUnusedColumns({ rows }: Table): void {
  if (!rows.some(({ cells }) => cells.some(({ span }) => span))) return;
  const starts = new Set<number>();
  for (const { cells } of rows) {
    let column = 0;
    for (const { span = 1 } of cells) {
      starts.add(column);
      column += span;
    }
  }
  for (const { cells } of rows) {
    let column = 0;
    for (const cell of cells) {
      let span = 0;
      for (const end = column + (cell.span ?? 1); column < end; column++) if (starts.has(column)) span++;
      if (span > 1) cell.span = span;
      else delete cell.span;
    }
  }
}
