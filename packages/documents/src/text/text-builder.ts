import type { DocumentFormat } from "../model/document.ts";
import { isPlain } from "./look-alikes.ts";
import type { Anchor, PrintedDocument, Span } from "./printed.ts";

const MOST_PIECES = 4096;

/** Collects a document's text, keeping its anchors and spans in step. */
export class TextBuilder {
  /** A string that grows by many small pieces keeps each of them, so they are joined now and then. */
  #text = "";
  readonly #pieces: string[] = [];
  #length = 0;
  #last = "\n";
  readonly #anchors: Anchor[] = [];
  readonly #spans: Span[] = [];
  #page: number | undefined;

  get length(): number {
    return this.#length;
  }

  /** Appends the document's own words. */
  write(text: string): void {
    if (!text) return;
    this.#length += text.length;
    if (this.#pieces.push(text) >= MOST_PIECES) this.#text += this.#pieces.splice(0).join("");
    this.#last = text.charAt(text.length - 1);
  }

  /** Appends words of ours, which search and quotation checks skip. */
  markup(text: string): void {
    this.span("markup", undefined, () => this.write(text));
  }

  /** Appends the bar between two cells. */
  bar(text: string): void {
    this.#spans.push({ start: this.length, end: this.length + text.length, kind: "markup", isBar: true });
    this.write(text);
  }

  /** Marks all that `body` writes. */
  span(kind: Span["kind"], author: string | undefined, body: () => void): void {
    const span: Span = { start: this.length, end: this.length, kind, ...(author && { author }) };
    this.#spans.push(span);
    body();
    span.end = this.length;
  }

  /** Ends the current line, if one has begun. */
  endLine(): void {
    if (this.#last !== "\n") this.write("\n");
  }

  /** Adds a space, unless a line has just begun or one is there. */
  space(): void {
    if (this.#last !== "\n" && this.#last !== " ") this.write(" ");
  }

  /** All that `body` writes is on this page. */
  page(number: number, body: () => void): void {
    const outer = this.#page;
    this.#page = number;
    this.anchor(`page ${number}`);
    body();
    this.#page = outer;
  }

  /** What follows is cited as `label`. */
  anchor(label: string, clause?: string): void {
    if (this.#anchors.at(-1)?.offset === this.length) this.#anchors.pop();
    const last = this.#anchors.at(-1);
    if ((last?.label ?? "") !== label || last?.clause !== clause) {
      const page = this.#page;
      this.#anchors.push({
        offset: this.length,
        label,
        ...(page && { page }),
        ...(clause !== undefined && { clause }),
      });
    }
  }

  finish(format: DocumentFormat): PrintedDocument {
    const spans = this.#spans.filter((span) => span.end > span.start);
    const text = this.#text + this.#pieces.join("");
    return { format, text, anchors: this.#anchors, spans, ...(isPlain(text) && { isPlain: true }) };
  }
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** The name on a change, a comment or an attachment. The other side chose it, so it may not break a line or close our brackets. */
export function safeName(written = ""): string {
  const name = written.slice(0, 255).replace(/\s+/g, " ").replaceAll("[", "(").replaceAll("]", ")");
  return name.trim() || "unknown author";
}
