import { formatNumber } from "../../build/number-formats.ts";
import type { XmlElement } from "../../containers/xml.ts";
import { hasMark } from "../../model/query.ts";
import type { Inline, Note } from "./paragraphs.ts";
import { integerOf, stringOf } from "./properties.ts";

const DEFAULT_FORMAT = { footnote: "decimal", endnote: "lowerRoman" };
/** How much of a comment's anchor is kept. */
export const ANCHOR_LENGTH = 200;

/** Collects what the text points to as it is read: notes, the wording under comments, and sections. */
export class Annotations {
  readonly notes: Note[] = [];
  readonly sections: XmlElement[] = [];
  /** By comment id. */
  readonly anchors = new Map<string, { live: string; deleted: string }>();
  readonly #open = new Set<{ live: string; deleted: string }>();
  readonly #settings: () => XmlElement | undefined;
  readonly #counts = { footnote: 0, endnote: 0 };
  #unnumbered: Note[] = [];

  constructor(settings: () => XmlElement | undefined) {
    this.#settings = settings;
  }

  /** A note whose sign was typed by its author, such as an asterisk, takes no number. */
  noteReference(reference: Omit<Note, "number">, isCounted: boolean): Note {
    const note = { ...reference, number: "*" };
    this.notes.push(note);
    if (isCounted) this.#unnumbered.push(note);
    return note;
  }

  /** A section's properties come after its text, so its notes are numbered only now. */
  endSection(section: XmlElement | undefined): void {
    if (section) this.sections.push(section);
    for (const kind of ["footnote", "endnote"] as const) {
      const notes = this.#unnumbered.filter((note) => note.kind === kind);
      if (notes.length === 0) continue;
      const own = section?.child(`w:${kind}Pr`);
      const shared = this.#settings()?.child(`w:${kind}Pr`);
      const setting = (name: string): string | undefined => stringOf(own, name) ?? stringOf(shared, name);
      const start = integerOf(own, "w:numStart") ?? integerOf(shared, "w:numStart") ?? 1;
      if (setting("w:numRestart") === "eachSect") this.#counts[kind] = 0;
      for (const note of notes) {
        note.number = formatNumber(start + this.#counts[kind]++, setting("w:numFmt") ?? DEFAULT_FORMAT[kind]);
      }
    }
    this.#unnumbered = [];
  }

  noteRange(id: string, isStart: boolean): void {
    const anchor = this.anchors.get(id) ?? { live: "", deleted: "" };
    this.anchors.set(id, anchor);
    if (isStart) this.#open.add(anchor);
    else this.#open.delete(anchor);
  }

  noteText({ text, marks, note }: Pick<Inline, "text" | "marks" | "note">): void {
    if (this.#open.size === 0 || note) return;
    const side = hasMark(marks, "deleted") ? "deleted" : "live";
    for (const anchor of this.#open) {
      anchor[side] += text.slice(0, ANCHOR_LENGTH + 1);
      if (anchor[side].length > ANCHOR_LENGTH) this.#open.delete(anchor);
    }
  }

  endParagraph(): void {
    this.noteText({ text: " ", marks: [], note: undefined });
  }
}
