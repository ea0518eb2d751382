// A Document as the model reads it: plain text, with our own words in square brackets. The spans say which words are
// ours, so nothing needs to parse the brackets. Only an edit does, for text that a model has copied into it.
import type {
  Attachment,
  Block,
  Cell,
  Comment,
  CommentThread,
  Control,
  Document,
  Inset,
  Mark,
  NoteReference,
  Page,
  Paragraph,
  Row,
  Run,
  Table,
  Unread,
} from "../model/document.ts";
import { hasMark, isBlank, isSameMark, paragraphsIn } from "../model/query.ts";
import type { PrintedDocument } from "./printed.ts";
import { oneLine, safeName, TextBuilder } from "./text-builder.ts";

const PAGE_STATES: Record<NonNullable<Page["state"]>, string> = {
  ocr: "read by OCR",
  poor_ocr: "read by OCR, poorly: check the page itself",
  other_language: "read by OCR without the data for its language, so words may be wrong: check the page itself",
  no_text: "a picture in which OCR found no text",
  blank: "blank",
  damaged: "damaged, not read",
};
const UNRELIABLE_PAGES = new Set<Page["state"]>(["poor_ocr", "other_language", "damaged"]);

/** `onRun` learns where each run's text starts, which lets a screen find a passage of the text among the runs. */
export function printDocument(document: Document, onRun?: (run: Run, offset: number) => void): PrintedDocument {
  return new Printer(document, onRun).print();
}

/** Such as `deleted by Ann` or `struck through`. */
function describeMark({ kind, author, moved }: Mark): string {
  if (kind === "hidden") return "hidden";
  if (kind === "struck") return "struck through";
  const verb = moved ? (kind === "inserted" ? "moved here" : "moved away") : kind;
  return `${verb} by ${safeName(author)}`;
}

/** Such as `[footnote 2]`. */
export function printNoteReference({ kind, number }: NoteReference): string {
  return `[${kind} ${number}]`;
}

/** Such as `page 3, read by OCR`. */
export function describePage({ number, state }: Pick<Page, "number" | "state">): string {
  return `page ${number}${state ? `, ${PAGE_STATES[state]}` : ""}`;
}

export function describeUnread({ what, description = "" }: Unread): string {
  if (what === "damage") return "part of this PDF is damaged, so some of its text may be missing";
  if (what === "end of message") return "this message is cut short, so some of it may be missing";
  if (what === "formula") return `formula with no saved result${description && `: ${oneLine(description)}`}`;
  const words = oneLine(description.replace(/[[\]]/g, " ")).slice(0, 200);
  return `${what}, not read${words && `: ${words}`}`;
}

/** What to say of a block whose words are missing or unreliable. Pictures do not count, since most have no words. */
export function describeGap(block: Block): string | undefined {
  if (block.kind === "page") return UNRELIABLE_PAGES.has(block.state) ? describePage(block) : undefined;
  return block.kind === "unread" && block.what !== "picture" ? describeUnread(block) : undefined;
}

/** Such as `field “Law” at “Choose one”, not filled in; choices: England / Scotland`. */
function describeControl({ name, value, choices, isEmpty }: Control): string {
  const short = (text: string): string => oneLine(text.replace(/[[\]]/g, " ")).slice(0, 80);
  const named = `field${name && ` “${short(name)}”`} at “${short(value)}”${isEmpty ? ", not filled in" : ""}`;
  return choices?.length ? `${named}; choices: ${choices.slice(0, 60).map(short).join(" / ")}` : named;
}

/** Such as `comment by Ann, 2026-03-02, on “England”`. */
export function describeComment(thread: CommentThread, comment: Comment): string {
  const opens = comment === thread.comments[0];
  const kind = opens ? (thread.marking ?? `${thread.resolved ? "resolved " : ""}comment`) : "reply";
  const signed = `${kind}${comment.author === undefined ? "" : ` by ${safeName(comment.author)}`}`;
  const heading = comment.day ? `${signed}, ${comment.day}` : signed;
  if (thread.cell) return `${heading}, on ${thread.cell}`;
  if (!opens || !thread.target?.text) return heading;
  const words = oneLine(thread.target.text);
  if (thread.marking) return `${heading} on "${words}"`;
  return `${heading}, on ${thread.target.deleted ? "the deleted " : ""}“${words}”`;
}

class Printer {
  readonly #out = new TextBuilder();
  readonly #document: Document;
  readonly #onRun: ((run: Run, offset: number) => void) | undefined;
  /** The threads that have yet to be printed. */
  readonly #threads: Map<string, CommentThread>;
  readonly #files: NonNullable<PrintedDocument["files"]> = [];
  readonly #gaps = new Set<string>();
  #isDamaged = false;
  /** Where the last table ended, to tell whether the next one follows it directly. */
  #tableEnd = -1;

  constructor(document: Document, onRun?: (run: Run, offset: number) => void) {
    this.#document = document;
    this.#onRun = onRun;
    this.#threads = new Map(document.threads.map((thread) => [thread.id, thread]));
  }

  print(): PrintedDocument {
    const { format, body, margins } = this.#document;
    this.#blocks(body, "");
    for (const { title, blocks } of margins) this.#blocks(blocks, title);
    this.#comments([...this.#threads.keys()], "comment");
    if (this.#out.length === 0) this.#notice("this document holds no text");
    const [files, gaps] = [this.#files, [...this.#gaps]];
    return {
      ...this.#out.finish(format),
      ...(files.length > 0 && { files }),
      ...(gaps.length > 0 && { gaps }),
      ...(this.#isDamaged && { damaged: true }),
    };
  }

  /** `title` opens each line, such as `footer` or `text box`. */
  #blocks(blocks: Block[], title: string): void {
    for (const block of blocks) this.#block(block, title);
  }

  #block(block: Block, title: string): void {
    const out = this.#out;
    const gap = describeGap(block);
    if (gap) this.#gaps.add(gap);
    switch (block.kind) {
      case "paragraph":
        if (!isBlank(block)) {
          out.anchor(block.place ?? "", block.clause);
          if (title) out.markup(`[${title}] `);
          this.#paragraph(block, false);
          if (block.verbatim && this.#document.format === "text") return;
          out.endLine();
        }
        this.#notesOn(block);
        return;
      case "table":
        this.#table(block, title);
        return;
      case "page":
        if (block.state === "damaged") this.#isDamaged = true;
        out.page(block.number, () => {
          this.#notice(describePage(block));
          this.#blocks(block.blocks, title);
          this.#comments(block.threadIds);
        });
        return;
      case "sheet":
      case "slide": {
        const name = block.kind === "sheet" ? `sheet ${block.name}` : `slide ${block.number}`;
        out.anchor(name);
        this.#notice(block.hidden ? `${name}, hidden` : name);
        const write = (): void => {
          const start = out.length;
          this.#blocks(block.blocks, title);
          this.#comments(block.threadIds);
          if (out.length === start) this.#notice("no text");
        };
        if (block.hidden) out.span("hidden", undefined, write);
        else write();
        return;
      }
      case "inset":
        this.#inset(block, title);
        return;
      case "attachment":
        this.#attachment(block, title);
        return;
      case "unread":
        if (block.what === "damage" || block.what === "end of message") this.#isDamaged = true;
        this.#notice(title, describeUnread(block), ...(block.marks ?? []).map(describeMark));
    }
  }

  #notice(...parts: string[]): void {
    this.#out.markup(`[${parts.filter(Boolean).join(", ")}]\n`);
  }

  #inset({ what, marks = [], blocks }: Inset, title: string): void {
    const hasHeading = what === "embedded document" || what === "picture, read by OCR";
    if (hasHeading || blocks.length === 0) this.#notice(title, what, ...marks.map(describeMark));
    this.#blocks(blocks, hasHeading ? title : title && title !== what ? `${title}, ${what}` : what);
    if (what === "picture, read by OCR") this.#notice("end of picture");
  }

  #attachment({ name, size, blocks }: Attachment, title: string): void {
    if (!blocks) this.#files.push({ name, size });
    this.#out.markup(blocks ? "[attached message: " : "[attachment, not read: ");
    this.#out.write(oneLine(name));
    this.#out.markup("]\n");
    if (!blocks) return;
    this.#blocks(blocks, title);
    this.#notice("end of attached message");
  }

  #table({ rows }: Table, title: string): void {
    const out = this.#out;
    const shown = rows.filter(({ cells }) => cells.some(({ blocks }) => blocks.length > 0));
    if (shown.length > 0 && this.#tableEnd === out.length) this.#notice("another table");
    // A table of one column only frames its paragraphs.
    const isFrame = shown.every(({ cells, marks }) => cells.length === 1 && !marks?.length);
    for (const row of shown) {
      if (isFrame) this.#blocks(row.cells[0]?.blocks ?? [], title);
      else this.#row(row, title);
    }
    if (!isFrame) this.#tableEnd = out.length;
  }

  /** A row is one line. What cannot stand in a line, such as a text box or a comment, follows it. */
  #row(row: Row, title: string): void {
    const out = this.#out;
    const after: (() => void)[] = [];
    const first = firstWords(row);
    if (first) {
      out.anchor(first.place ?? "", first.clause);
      if (title) out.markup(`[${title}] `);
      this.#cells(row, "|", title, after);
      out.endLine();
    } else
      this.#blocks(
        row.cells.flatMap((cell) => cell.blocks),
        title,
      );
    for (const print of after) print();
  }

  #cells({ cells, marks = [] }: Row, bar: string, title: string, after: (() => void)[]): void {
    const out = this.#out;
    for (const mark of marks) out.markup(`[row ${describeMark(mark)}] `);
    for (const [index, cell] of cells.entries()) {
      if (index > 0) this.#bar(bar);
      const filler = cell.filler && (cell.filler === "merged" ? "[merged with above]" : "[no cell]");
      if (filler && cell.blocks.length === 0) this.#separator(filler);
      else this.#cell(cell, title, after);
      for (let more = cells.length > 1 ? (cell.span ?? 1) : 1; more > 1; more--) {
        this.#bar(bar);
        this.#separator(cell.filler === "skipped" ? "[no cell]" : "[merged with left]");
      }
    }
  }

  #cell({ blocks }: Cell, title: string, after: (() => void)[]): void {
    const out = this.#out;
    const start = out.length;
    for (const block of blocks) {
      if (block.kind === "paragraph") {
        if (block.threadIds || block.controls) after.push(() => this.#notesOn(block));
        if (isBlank(block)) continue;
        if (out.length > start) this.#separator("[¶]");
        out.space();
        out.anchor(block.place ?? "", block.clause);
        this.#paragraph(block, true);
      } else if (block.kind === "table") {
        this.#separator("[inner table]");
        for (const [index, row] of block.rows.entries()) {
          if (index > 0) this.#separator("[¶]");
          if (row.marks?.length) out.space();
          this.#cells(row, "[|]", title, after);
        }
        this.#separator("[end of inner table]");
      } else after.push(() => this.#block(block, title));
    }
  }

  #bar(sign: string): void {
    this.#out.space();
    this.#out.bar(sign);
  }

  /** The space before it is real, so that the words of two cells never read as one. */
  #separator(sign: string): void {
    this.#out.space();
    this.#out.markup(sign);
  }

  #paragraph({ runs, label, endMarks = [] }: Paragraph, inOneLine: boolean): void {
    // A tracked paragraph end needs no mark of its own when all the wording has the same kind of change.
    const whole = endMarks.filter(({ kind }) => runs.every(({ marks }) => hasMark(marks, kind)));
    let all = runs;
    if (label) {
      const marks = endMarks.filter((mark) => mark.kind === "deleted" || whole.includes(mark));
      const isJoined = runs.length === 0 || /^[.:](?:\s|$)/.test(runs[0]?.text ?? "");
      all = [{ text: label.text + (isJoined ? "" : " "), marks }, ...runs];
    }
    this.#runs(all, 0, inOneLine);
    const tracked = endMarks.findLast((mark) => !whole.includes(mark));
    if (tracked) this.#out.markup(` [paragraph break ${describeMark(tracked)}]`);
  }

  /** Neighbours under the same mark share one pair of brackets. */
  #runs(runs: Run[], depth: number, inOneLine: boolean): void {
    const out = this.#out;
    for (let index = 0; index < runs.length; ) {
      const first = runs[index++] as Run;
      const mark = first.marks?.[depth];
      if (!mark) {
        this.#run(first, inOneLine);
        continue;
      }
      const group = [first];
      for (; isSameMark(runs[index]?.marks?.[depth], mark); index++) group.push(runs[index] as Run);
      const author = mark.kind === "inserted" || mark.kind === "deleted" ? safeName(mark.author) : undefined;
      out.markup(`[${describeMark(mark)}: `);
      out.span(mark.kind === "struck" ? "deleted" : mark.kind, author, () => this.#runs(group, depth + 1, inOneLine));
      out.markup("]");
    }
  }

  #run(run: Run, inOneLine: boolean): void {
    const out = this.#out;
    const opening = run.field === undefined ? run.role === "ruby" && "reading" : `form field ${safeName(run.field)}`;
    if (opening) out.markup(`[${opening}: `);
    this.#onRun?.(run, out.length);
    const text = inOneLine ? run.text.replaceAll("\n", " ") : run.text;
    if (run.note) out.markup(printNoteReference(run.note));
    else if (run.unread) out.markup(`[${describeUnread(run.unread)}]`);
    else if (run.role) out.span("layout", undefined, () => out.write(text));
    else out.write(text);
    if (opening) out.markup("]");
  }

  #notesOn({ threadIds, place, controls = [] }: Paragraph): void {
    for (const control of controls) this.#notice(describeControl(control));
    this.#comments(threadIds, place ? `comment on ${place.replace(/^under /, "")}` : "comment");
  }

  #comments(ids: string[] = [], place?: string): void {
    const out = this.#out;
    for (const id of ids) {
      const thread = this.#threads.get(id);
      if (!thread) continue;
      this.#threads.delete(id);
      if (place) out.anchor(place);
      for (const comment of thread.comments) {
        const paragraphs = paragraphsIn(comment.blocks).filter((paragraph) => !isBlank(paragraph));
        out.markup(`[${describeComment(thread, comment)}${paragraphs.length > 0 ? ": " : ""}`);
        out.span("comment", comment.author === undefined ? undefined : safeName(comment.author), () => {
          for (const [index, paragraph] of paragraphs.entries()) {
            if (index > 0) out.write(" ");
            this.#paragraph(paragraph, true);
          }
        });
        out.markup("]\n");
      }
    }
  }
}

function firstWords({ cells }: Row): Paragraph | undefined {
  for (const block of cells.flatMap((cell) => cell.blocks)) {
    const inner = block.kind === "table" ? block.rows.map(firstWords).find(Boolean) : undefined;
    if (inner) return inner;
    if (block.kind === "paragraph" && !isBlank(block)) return block;
  }
  return undefined;
}
