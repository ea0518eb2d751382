import type { PrintedDocument, Span } from "../../text/printed.ts";
import { TextBuilder } from "../../text-builder.ts";
import type { Comment } from "./comments.ts";
import type { WordDocument } from "./load-docx.ts";
import { type Aside, hasMark, type Inline, type Mark, type Paragraph } from "./model.ts";

type Printable = Pick<WordDocument, "body" | "margins" | "comments">;
type Stretch = Pick<Inline, "text" | "marks"> & Partial<Pick<Inline, "note">>;

/** The paragraphs that share a line: one, or the cells of a row. A cell's further paragraphs start new lines. */
export function splitLines(paragraphs: Paragraph[]): Paragraph[][] {
  const lines: Paragraph[][] = [];
  for (const paragraph of paragraphs) {
    const line = lines.at(-1);
    if (line && (paragraph.cell?.column || (paragraph.inTable && !paragraph.cell && isBlank(paragraph))))
      line.push(paragraph);
    else lines.push([paragraph]);
  }
  return lines;
}

export function isBlank({ label, inlines }: Paragraph): boolean {
  return !label && inlines.every(({ text }) => !text.trim());
}

/** Writes a document as the agent reads it: the body, then notes, headers and footers. */
export function printDocument(document: Printable): PrintedDocument {
  return new Printer(document).print();
}

class Printer {
  readonly #out = new TextBuilder();
  readonly #document: Printable;
  readonly #embeddedSpans: Span[] = [];
  readonly #printed = new Set<Comment>();

  constructor(document: Printable) {
    this.#document = document;
  }

  print(): PrintedDocument {
    this.#story(this.#document.body, "");
    for (const { title, paragraphs } of this.#document.margins) this.#story(paragraphs, title);
    for (const id of this.#document.comments.keys()) this.#thread(id, "");
    const printed = this.#out.finish("docx");
    if (this.#embeddedSpans.length === 0) return printed;
    return { ...printed, spans: [...printed.spans, ...this.#embeddedSpans].sort((a, b) => a.start - b.start) };
  }

  #story(paragraphs: Paragraph[], title: string): void {
    for (const line of splitLines(paragraphs)) {
      if (!line.every(isBlank)) this.#line(line, title);
      for (const { commentIds, asides, place } of line) {
        for (const id of commentIds) this.#thread(id, place);
        for (const aside of asides) this.#aside(aside, place, title);
      }
    }
  }

  #line(line: Paragraph[], title: string): void {
    const out = this.#out;
    const start = out.length;
    for (const [index, paragraph] of line.entries()) {
      if (paragraph.cell?.column) {
        // The space is real, so that two cells never read as one word.
        if (out.length > start) out.write(" ");
        out.markup(isBlank(paragraph) ? "|" : "| ");
      }
      if (index === 0 || !isBlank(paragraph)) out.anchor(paragraph.place);
      if (index === 0 && title) out.markup(`[${title}] `);
      if (paragraph.cell?.column === 0) for (const { label } of paragraph.cell.rowMarks) out.markup(`[row ${label}] `);
      if (!isBlank(paragraph)) this.#paragraph(paragraph);
    }
    out.endLine();
  }

  #paragraph(paragraph: Paragraph): void {
    const stretches: Stretch[] = trimmed(paragraph.inlines);
    // A tracked end speaks for the whole paragraph only when the wording went the same way.
    const whole = paragraph.endMarks.filter(({ kind }) => stretches.every(({ marks }) => hasMark(marks, kind)));
    if (paragraph.label) {
      const marks = paragraph.endMarks.filter((mark) => mark.kind === "deleted" || whole.includes(mark));
      const isJoined = stretches.length === 0 || /^[.:](?:\s|$)/.test(stretches[0]?.text ?? "");
      stretches.unshift({ text: paragraph.label.text + (isJoined ? "" : " "), marks });
    }
    this.#stretches(stretches, 0);
    const tracked = paragraph.endMarks.filter((mark) => !whole.includes(mark)).at(-1);
    if (tracked) this.#out.markup(` [paragraph break ${tracked.label}]`);
  }

  /** Neighbours under the same mark share one pair of brackets. */
  #stretches(stretches: Stretch[], depth: number): void {
    const out = this.#out;
    for (let index = 0; index < stretches.length; ) {
      const first = stretches[index++];
      const mark: Mark | undefined = first?.marks[depth];
      if (first && mark) {
        const group = [first];
        for (let next = stretches[index]; next && next.marks[depth]?.label === mark.label; next = stretches[++index])
          group.push(next);
        out.markup(`[${mark.label}: `);
        out.span(mark.kind === "struck" ? "deleted" : mark.kind, mark.author, () => this.#stretches(group, depth + 1));
        out.markup("]");
      } else if (first?.note) out.markup(`[${first.note.kind} ${first.note.number}]`);
      else if (first) out.write(first.text.replace(/[\v\u00ad]/g, (sign) => (sign === "\v" ? "\n" : "")));
    }
  }

  #aside({ title, text, marks, paragraphs, embedded }: Aside, place: string, margin: string): void {
    const titled = margin && margin !== title ? `${margin}, ${title}` : title;
    if (paragraphs.length > 0) {
      this.#story(paragraphs, titled);
      return;
    }
    this.#out.anchor(place);
    const changes = text ? [] : marks.map(({ label }) => label);
    this.#out.markup(`[${[titled, ...changes].join(", ")}]${text ? " " : ""}`);
    if (text) this.#stretches([{ text: text.trim(), marks }], 0);
    this.#out.endLine();
    if (embedded) this.#embed(embedded, place);
  }

  #embed({ text, anchors, spans }: PrintedDocument, place: string): void {
    const out = this.#out;
    const base = out.length;
    for (const span of spans) this.#embeddedSpans.push({ ...span, start: base + span.start, end: base + span.end });
    for (const { offset, label } of anchors) {
      out.write(text.slice(out.length - base, offset));
      out.anchor(label || place);
    }
    out.write(text.slice(out.length - base));
    out.endLine();
  }

  #thread(id: string, place: string): void {
    const named = this.#document.comments.get(id);
    const thread = named?.thread ?? named;
    if (!thread || this.#printed.has(thread)) return;
    this.#printed.add(thread);
    const out = this.#out;
    out.anchor(place ? `comment on ${place.replace(/^under /, "")}` : "comment");
    for (const comment of [thread, ...thread.replies]) {
      out.markup(`[${commentHeading(comment)}: `);
      out.span("comment", comment.author, () => {
        for (const [index, paragraph] of comment.paragraphs.filter((paragraph) => !isBlank(paragraph)).entries()) {
          if (index > 0) out.write(" ");
          this.#paragraph(paragraph);
        }
      });
      out.markup("]");
      out.endLine();
    }
  }
}

function commentHeading({ author, day, anchor, isResolved, thread }: Comment): string {
  const signed = `by ${author}${day && `, ${day}`}`;
  if (thread) return `reply ${signed}`;
  const subject = anchor.text && `, on ${anchor.isDeleted ? "the deleted " : ""}“${anchor.text}”`;
  return `${isResolved ? "resolved " : ""}comment ${signed}${subject}`;
}

/** Without the tabs, spaces and page breaks that only lay the paragraph out. */
function trimmed(inlines: Inline[]): Stretch[] {
  const hasWords = ({ text }: Stretch): boolean => text.trim() !== "";
  const kept: Stretch[] = inlines.slice(Math.max(inlines.findIndex(hasWords), 0), inlines.findLastIndex(hasWords) + 1);
  const [first] = kept;
  if (first) kept[0] = { ...first, text: first.text.trimStart() };
  const last = kept.at(-1);
  if (last) kept[kept.length - 1] = { ...last, text: last.text.trimEnd() };
  return kept;
}
