// Footnotes, which Markdown writes as `[^1]` in the text and `[^1]: the note` on a line of its own.
import type { Token, TokenizerExtension, Tokens } from "marked";

export interface NoteToken {
  type: "note" | "noteSign";
  raw: string;
  label: string;
  tokens?: Token[];
}

const LABEL = String.raw`\[\^([^\s\][]{1,40})\]`;
const SIGN = new RegExp(`^${LABEL}`);
/** A note runs on over indented lines. */
const NOTE = new RegExp(String.raw`^${LABEL}:[ \t]*(.*(?:\n+(?: {2,}|\t)\S.*)*)\n*`);
const NOTE_LINE = new RegExp(String.raw`\n${LABEL}:`);

export const NOTE_SYNTAX: TokenizerExtension[] = [
  {
    name: "note",
    level: "block",
    start: (source) => NOTE_LINE.exec(source)?.index,
    tokenizer(source) {
      const [raw, label, text = ""] = NOTE.exec(source) ?? [];
      if (raw === undefined) return undefined;
      return { type: "note", raw, label, tokens: this.lexer.inline(text.replace(/\n+[ \t]+/g, "\n")) };
    },
  },
  {
    name: "noteSign",
    level: "inline",
    start: (source) => source.indexOf("[^"),
    tokenizer(source) {
      const [raw, label] = SIGN.exec(source) ?? [];
      return raw === undefined ? undefined : { type: "noteSign", raw, label };
    },
  },
];

/** The ids of the two lines that Word draws above a page's notes come first. */
export const FIRST_NOTE_ID = 2;
export const SEPARATORS = ["separator", "continuationSeparator"]
  .map(
    (type, id) =>
      `<w:footnote w:type="${type}" w:id="${id}"><w:p><w:pPr><w:spacing w:after="0" w:line="240" w:lineRule="auto"/></w:pPr><w:r><w:${type}/></w:r></w:p></w:footnote>`,
  )
  .join("");

const RAISED = '<w:rPr><w:rStyle w:val="FootnoteReference"/><w:vertAlign w:val="superscript"/></w:rPr>';

/** The notes of one document. A sign with no note, and a note with no sign, stay in the text as they were written. */
export class Notes {
  /** The `w:footnote` of each sign written so far. */
  readonly written: string[] = [];
  readonly #notes = new Map<string, NoteToken>();
  readonly #firstId: number;

  constructor(blocks: Token[], firstId: number) {
    this.#firstId = firstId;
    const signs = new Set(blocks.flatMap(labelsIn));
    for (const note of blocks.filter(({ type }) => type === "note") as NoteToken[]) {
      if (signs.has(note.label) && !this.#notes.has(note.label)) this.#notes.set(note.label, note);
    }
  }

  has(block: Token): boolean {
    return this.#notes.get((block as NoteToken).label) === block;
  }

  /** Word lets a note have one sign, so a note that is cited twice is printed twice. */
  signXml({ label }: NoteToken, runsOf: (tokens: Token[]) => string): string | undefined {
    const note = this.#notes.get(label);
    if (!note) return undefined;
    const id = this.#firstId + this.written.length;
    this.written.push(
      `<w:footnote w:id="${id}"><w:p><w:pPr><w:pStyle w:val="FootnoteText"/></w:pPr><w:r>${RAISED}<w:footnoteRef/></w:r>` +
        `<w:r><w:t xml:space="preserve"> </w:t></w:r>${runsOf(note.tokens ?? [])}</w:p></w:footnote>`,
    );
    return `<w:r>${RAISED}<w:footnoteReference w:id="${id}"/></w:r>`;
  }
}

/** The signs that will be written as signs: a note cannot hold one, and a picture's description is plain text. */
function labelsIn(token: Token): string[] {
  if (token.type === "noteSign") return [(token as NoteToken).label];
  if (token.type === "note" || token.type === "image") return [];
  if (token.type === "table") {
    const { header, rows } = token as Tokens.Table;
    return [header, ...rows].flat().flatMap(({ tokens }) => tokens.flatMap(labelsIn));
  }
  const inner: Token[] = token.type === "list" ? token.items : ("tokens" in token && token.tokens) || [];
  return inner.flatMap(labelsIn);
}
