// From a Word file's own paragraphs to the Document, which keeps no XML.

import { finishDocument } from "../../build/finish.ts";
import { inheritMarks } from "../../build/story.ts";
import type { XmlElement } from "../../containers/xml.ts";
import type { Zip } from "../../containers/zip.ts";
import type { Block, CommentThread, Document, Margin, Mark, Paragraph, Run } from "../../model/document.ts";
import { allBlocks, contentOf, paragraphOf } from "../../model/query.ts";
import type { ReadContext } from "../reader.ts";
import type { WordComment } from "./comments.ts";
import { controlsOf } from "./controls.ts";
import { referenceOf } from "./fields.ts";
import { loadDocx, type WordDocument, type WordMargin } from "./load-docx.ts";
import type { Drawing, Inline, WordBlock, WordMark, WordParagraph } from "./paragraphs.ts";
import { stringOf, switchOf } from "./properties.ts";
import { WordPackage } from "./word-package.ts";

const ALIGNMENTS = new Map<string | undefined, Paragraph["align"]>([
  ["center", "center"],
  ["right", "right"],
]);

/** A Word file as a lawyer sees it with all markup shown. */
export async function readDocx(zip: Zip, context: Pick<ReadContext, "name" | "readInner">): Promise<Document> {
  const word = loadDocx(new WordPackage(zip, context.name));
  const converter = new Converter(word);
  const document = converter.convert();
  for (const [index, { path, blocks, at }] of converter.embedded.entries()) {
    const bytes = zip.read(path);
    const inner = bytes && (await context.readInner(bytes));
    if (inner) blocks[at] = { kind: "inset", what: "embedded document", blocks: mergeEmbedded(document, inner, index) };
  }
  return document;
}

/** The Document of a loaded file, less its embedded files. It also gives each of the file's paragraphs its `place`. */
export function citeDocx(word: WordDocument): Document {
  const converter = new Converter(word);
  const document = finishDocument(converter.convert());
  for (const [own, paragraph] of converter.paragraphs) own.place = paragraph.place ?? "";
  return document;
}

/** Word merges an embedded file in on opening, with its notes and comments. Returns its body. */
function mergeEmbedded(document: Document, inner: Document, index: number): Block[] {
  const rename = (id: string): string => `embedded ${index} ${id}`;
  for (const block of allBlocks(contentOf(inner))) {
    if ("threadIds" in block) block.threadIds = block.threadIds?.map(rename);
  }
  document.margins.push(...inner.margins);
  document.threads.push(...inner.threads.map((thread) => ({ ...thread, id: rename(thread.id) })));
  return inner.body;
}

class Converter {
  readonly paragraphs: [WordParagraph, Paragraph][] = [];
  /** Where each embedded file stands, marked as not read. */
  readonly embedded: { path: string; blocks: Block[]; at: number }[] = [];
  readonly #word: WordDocument;
  readonly #controls = new Set<XmlElement>();
  /** Runs share their marks, which keeps a document with many changes small. */
  readonly #marks = new Map<readonly WordMark[], Mark[]>();

  constructor(word: WordDocument) {
    this.#word = word;
  }

  convert(): Document {
    const { body, margins, comments } = this.#word;
    return {
      format: "docx",
      body: this.#blocks(body.blocks),
      margins: margins.map((margin) => this.#margin(margin)),
      threads: [...comments.values()].filter(({ thread }) => !thread).map((first) => this.#thread(first)),
    };
  }

  #margin({ title, blocks: own, marks = [] }: WordMargin): Margin {
    const blocks = this.#blocks(own);
    inheritMarks(blocks, this.#marked(marks).marks);
    return { title, blocks };
  }

  #thread(first: WordComment): CommentThread {
    const { id, anchor, isResolved, replies } = first;
    const comments = [first, ...replies].map(({ id, author, day, story }) => ({
      id,
      author,
      ...(day && { day }),
      blocks: this.#blocks(story.blocks),
    }));
    const target = anchor.text && { target: { text: anchor.text, deleted: anchor.isDeleted } };
    return { id, comments, resolved: isResolved, ...target };
  }

  #blocks(own: WordBlock[]): Block[] {
    const blocks: Block[] = [];
    for (const block of own) {
      if ("rows" in block) {
        const rows = block.rows.map(({ marks, cells }) => ({
          cells: cells.map((cell) => ({ ...cell, blocks: this.#blocks(cell.blocks) })),
          ...this.#marked(marks),
        }));
        blocks.push({ kind: "table", rows });
        continue;
      }
      blocks.push(this.#paragraph(block));
      for (const drawing of block.drawings) {
        if (drawing.path) this.embedded.push({ path: drawing.path, blocks, at: blocks.length });
        blocks.push(this.#drawing(drawing));
      }
    }
    return blocks;
  }

  #drawing({ what, story, text = "", marks: own }: Drawing): Block {
    const marks = this.#marked(own);
    if (
      what === "picture" ||
      what === "embedded object" ||
      what === "embedded document" ||
      what === "linked document"
    ) {
      return { kind: "unread", what, ...(text && { description: text }), ...marks };
    }
    const blocks = story ? this.#blocks(story.blocks) : text.trim() ? [paragraphOf(text, marks)] : [];
    return { kind: "inset", what, blocks, ...marks };
  }

  #paragraph(own: WordParagraph): Paragraph {
    const { element, part, inlines, label, outlineLevel, commentIds } = own;
    const properties = element.child("w:pPr");
    const paragraph: Paragraph = {
      kind: "paragraph",
      runs: this.#runs(own),
      source: { part, start: element.start, end: element.end },
    };
    if (label) paragraph.label = label;
    if (outlineLevel !== undefined) paragraph.headingLevel = outlineLevel;
    if (own.endMarks.length > 0) paragraph.endMarks = this.#marked(own.endMarks).marks;
    if (own.bookmarks.length > 0) paragraph.bookmarks = own.bookmarks;
    const controls = inlines.some(({ control }) => control) ? controlsOf(own, this.#controls) : [];
    if (controls.length > 0) paragraph.controls = controls;
    if (own.inContents) paragraph.inContents = true;
    const align = ALIGNMENTS.get(stringOf(properties, "w:jc") ?? this.#word.styles.ofParagraph(properties).align);
    if (align) paragraph.align = align;
    const last = inlines.at(-1)?.node;
    if (properties?.child("w:sectPr") || (last?.name === "w:br" && last.attribute("w:type") === "page")) {
      paragraph.pageBreak = "after";
    } else if (switchOf(properties, "w:pageBreakBefore")) paragraph.pageBreak = "before";
    if (commentIds.length > 0) {
      paragraph.threadIds = [...new Set(commentIds.map((id) => this.#word.comments.get(id)?.thread?.id ?? id))];
    }
    this.paragraphs.push([own, paragraph]);
    return paragraph;
  }

  /** Word splits text into runs for many reasons that do not show, so neighbours that look the same are joined. */
  #runs({ inlines, part }: WordParagraph): Run[] {
    const runs: Run[] = [];
    let previous: Inline | undefined;
    for (const inline of inlines) {
      const { note, ruby, node, emphasis } = inline;
      const text = note ? "" : inline.text.replaceAll("\v", "\n");
      const last = runs.at(-1);
      if (last?.source && "part" in last.source && previous && continues(previous, inline)) {
        last.text += text;
        last.source.end = node.end;
      } else {
        const run: Run = { text, ...this.#marked(inline.marks), source: { part, start: node.start, end: node.end } };
        if (note) run.note = { kind: note.kind, number: note.number };
        for (const style of ["bold", "italic", "underline"] as const) if (emphasis[style]) run[style] = true;
        const reference = inline.field && referenceOf(inline.field.code);
        if (reference) run.reference = reference;
        if (emphasis.script && !note) run.script = emphasis.script;
        runs.push(run);
      }
      if (ruby) runs.push({ text: ruby, role: "ruby", ...this.#marked(inline.marks) });
      previous = inline;
    }
    return runs;
  }

  #marked(own: readonly WordMark[]): { marks?: Mark[] } {
    if (own.length === 0) return {};
    const marks =
      this.#marks.get(own) ??
      own.map(({ element, ...mark }) => {
        const [id, date] = [element?.attribute("w:id"), element?.attribute("w:date")];
        return { ...mark, ...(id && { id }), ...(date && { date }) };
      });
    this.#marks.set(own, marks);
    return { marks };
  }
}

function continues(one: Inline, next: Inline): boolean {
  const [left, right] = [one.emphasis, next.emphasis];
  return (
    !one.note &&
    !next.note &&
    !one.ruby &&
    one.field === next.field &&
    one.marks.length === next.marks.length &&
    one.marks.every((mark, index) => mark === next.marks[index]) &&
    !left.bold === !right.bold &&
    !left.italic === !right.italic &&
    !left.underline === !right.underline &&
    left.script === right.script
  );
}
