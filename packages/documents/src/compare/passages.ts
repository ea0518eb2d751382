import { foldTypography } from "../text/look-alikes.ts";
import type { PrintedDocument } from "../text/printed.ts";

/** A paragraph, a table row or a sentence of a draft's live wording. */
export interface Passage {
  place: string;
  /** The clause number that it starts with, if any. */
  number: string;
  /** The wording after the number. */
  text: string;
  /** Equal for equal wording. */
  key: string;
  /** The key that it would have with its tracked changes rejected. */
  rejectedKey: string;
}

const [BRACKET, SEPARATOR, INSERTED, DELETED, HIDDEN, COMMENT] = [1, 2, 4, 8, 16, 32];
const FLAGS = { layout: 0, inserted: INSERTED, deleted: DELETED, hidden: HIDDEN, comment: COMMENT };

// `1.5 million` and `30 days` start with figures too, and a change to them is no renumbering.
const MARKER = String.raw`\(?(?:\d{1,3}|[a-z]{1,2}|[A-Z]|[ivxl]{1,6}|[IVXL]{1,6})\)|(?:\d{1,3}\.)+|(?:[a-zA-Z]|[ivxl]{2,6}|[IVXL]{2,6})\.`;
const DOTTED = String.raw`\d{1,3}(?:\.\d{1,2})+|(?:Article|ARTICLE|Section|SECTION) (?:\d+(?:\.\d+)*|[IVXL]+)\.?`;
const NUMBER = new RegExp(String.raw`^(?:(?:${MARKER})(?: |$)|(?:${DOTTED})(?: (?=[\p{Lu}“"[(])|$))+`, "u");

function flagsOf({ text, spans }: PrintedDocument): Uint8Array {
  const flags = new Uint8Array(text.length);
  const edges = new Set(spans.flatMap((span) => (span.kind === "markup" ? [] : [span.start, span.end])));
  for (const { kind, start, end } of spans) {
    // Brackets around a change may stand inside a word. Any other markup parts the words beside it.
    const flag = kind === "markup" ? (edges.has(start) || edges.has(end) ? BRACKET : SEPARATOR) : FLAGS[kind];
    for (let at = start; at < end; at++) flags[at] = (flags[at] ?? 0) | flag;
  }
  return flags;
}

/** The text with what `omitted` marks taken out, on one line with single spaces. */
function wording(text: string, flags: Uint8Array, from: number, to: number, omitted: number): string {
  let kept = "";
  for (let start = from, end = from; start < to; start = end) {
    const flag = flags[start] ?? 0;
    while (end < to && flags[end] === flag) end++;
    if (!(flag & (omitted | BRACKET | HIDDEN | COMMENT))) kept += flag & SEPARATOR ? " " : text.slice(start, end);
  }
  return kept.replace(/\s+/g, " ").trim().normalize();
}

/** The number that `line` starts with. One such as the 4 of `4 Term` is known only by the place that the reader gave. */
function numberOf(line: string, place: string): string {
  const bare = /^(\d+(?:\.\d+)*)(?: |$)/.exec(line);
  return NUMBER.exec(line)?.[0] ?? (bare && place === `clause ${bare[1]}` ? bare[0] : "");
}

export function passage(place: string, live: string, rejected = live): Passage {
  const number = numberOf(live, place);
  const text = live.slice(number.length);
  const key = foldTypography(text);
  return {
    place,
    number: number.trim(),
    text,
    key,
    rejectedKey: rejected === live ? key : foldTypography(rejected.slice(numberOf(rejected, place).length)),
  };
}

/** Whether a draft has tracked changes. Words that are merely struck through have no author. */
export function isTracked({ spans }: PrintedDocument): boolean {
  return spans.some(({ kind, author }) => author && (kind === "inserted" || kind === "deleted"));
}

export function withNumber({ number, text }: Pick<Passage, "number" | "text">): string {
  return number && text ? `${number} ${text}` : number + text;
}

/** Each line of a draft, those with no live wording included. */
export function linesOf(document: PrintedDocument): Passage[] {
  const { text, anchors } = document;
  const flags = flagsOf(document);
  const lines: Passage[] = [];
  let anchor = -1;
  for (let start = 0; start < text.length; ) {
    const found = text.indexOf("\n", start);
    const end = found < 0 ? text.length : found;
    while ((anchors[anchor + 1]?.offset ?? Number.POSITIVE_INFINITY) <= start) anchor++;
    const place = anchors[anchor]?.label || `line ${lines.length + 1}`;
    lines.push(passage(place, wording(text, flags, start, end, DELETED), wording(text, flags, start, end, INSERTED)));
    start = end + 1;
  }
  return lines;
}

/** The same wording by sentence, for a draft such as a PDF, whose lines end wherever the page does. */
export function sentencesOf(lines: Passage[]): Passage[] {
  const sentences: Passage[] = [];
  let open = { place: "", text: "" };
  for (const line of lines) {
    for (const part of withNumber(line).split(/(?<=[.;:!?][”"’')]?) /)) {
      if (!part) continue;
      open = open.text ? { place: open.place, text: `${open.text} ${part}` } : { place: line.place, text: part };
      const sentence = /[.;:!?][”"’')]?$/.test(part) ? passage(open.place, open.text) : undefined;
      if (!sentence?.text) continue;
      sentences.push(sentence);
      open = { place: "", text: "" };
    }
  }
  return open.text ? [...sentences, passage(open.place, open.text)] : sentences;
}
