import { LINE_BREAK } from "../../formats/docx/paragraphs.ts";
import { foldTypography } from "../../text/look-alikes.ts";
import { gapsBetween } from "../../text/word-diff.ts";
import { CELL_BREAK, type LiveWording, liveLabel } from "./live-wording.ts";
import type { Located } from "./locate.ts";

/** The printed lines that an edit touches, whole: as they are and as they should read. A paragraph is a row of one. */
export interface Rewrite {
  rows: LiveWording[][];
  /** New text may still begin with a clause number that Word will compute. */
  wanted: string[][];
  /** The texts differ only in spacing or quotes, so for once those count. */
  isTypographic: boolean;
}

const SEPARATOR = new RegExp(`([\\s${CELL_BREAK}]+)`);

/** The form in which a space or a quote that was merely retyped is no change. */
export function looseForm(token: string): string {
  if (/^(?:[!-~]*| )$/.test(token)) return token;
  return foldTypography(token)
    .replace(/[^\S\n\v]+/g, " ")
    .replace(/ ?([\n\v])\s*/g, "$1");
}

export function rewriteOf({ match, oldText, newText }: Located): Rewrite {
  const { wordings } = match;
  const [first, last] = [wordings[0], wordings.at(-1)];
  if (!first || !last) return { rows: [], wanted: [], isTypographic: false };

  // White space at an end of oldText takes the document's with it. At a paragraph's edge there is none to take.
  const start = /^\s/.test(oldText) ? first.text.slice(0, match.start).trimEnd().length : match.start;
  const end = /\s$/.test(oldText) ? last.text.length - last.text.slice(match.end).trimStart().length : match.end;
  const bars = (text: string): number => text.split("|").length;
  const crossesCells = wordings.some((wording) => wording !== first && wording !== wording.row[0]);
  const hasCells = crossesCells || (first.row.length > 1 && newText.includes("\n") && bars(newText) > bars(oldText));
  const prepared = (text: string): string => {
    const lines = text.replace(/\r\n?|[\u2028\u2029]/g, "\n").replaceAll("\u00ad", "");
    return hasCells ? lines.replace(/[^\S\n]*\|[^\S\n]*/g, CELL_BREAK) : lines;
  };
  const [before, after] = [prepared(oldText), prepared(newText)];
  const shown = wordings.map((wording) => {
    const hasLabel = wording === first ? match.opensWithLabel : match.hasLabelsAndBars;
    const label = hasLabel ? liveLabel(wording.paragraph) : "";
    const words = wording.text.slice(wording === first ? start : 0, wording === last ? end : undefined);
    const separator = wording === wording.row[0] ? "\n" : CELL_BREAK;
    return (wording === first ? "" : separator) + [label, words].filter(Boolean).join(" ");
  });

  const isTypographic = before.trim() !== after.trim() && looseForm(before) === looseForm(after);
  let middle = isTypographic ? after : rebase(before, after, shown.join(""));
  // Within an address or the like, a new line is one more line of the same paragraph.
  if (wordings.length === 1 && shown[0]?.includes(LINE_BREAK)) middle = middle.replaceAll("\n", LINE_BREAK);
  if (end === 0 && match.hasLabelsAndBars && liveLabel(last.paragraph)) middle += " ";
  // An edit within one cell has nothing to do with the rest of its row.
  const rows = hasCells ? [...new Set(wordings.map(({ row }) => row))] : wordings.map((wording) => [wording]);
  const texts = (cells: LiveWording[]): string[] => (hasCells ? cells.map(({ text }) => text) : []);
  const head = [...texts(first.row.slice(0, first.row.indexOf(first))), first.text.slice(0, start)];
  const tail = [last.text.slice(end), ...texts(last.row.slice(last.row.indexOf(last) + 1))];
  const wanted = (head.join(CELL_BREAK) + middle + tail.join(CELL_BREAK))
    .split("\n")
    .map((line) => line.split(CELL_BREAK).map((cell) => cell.trim()))
    .filter((cells) => cells.length > 1 || cells[0]);
  return { rows, wanted, isTypographic };
}

/**
 * `after`, with what it shares with `before` spelled as the document spells it. A copy may turn a paragraph's end
 * into a space, a line break into a paragraph's end or a dash into a hyphen, and none of that was meant as a change.
 */
function rebase(before: string, after: string, shown: string): string {
  const fit = (text: string): string[] => {
    const started = /^\s/.test(before) && !/^\s/.test(shown) ? text.trimStart() : text;
    return (/\s$/.test(before) && !/\s$/.test(shown) ? started.trimEnd() : started).split(SEPARATOR);
  };
  const [old, now, actual] = [fit(before), fit(after), shown.split(SEPARATOR)];
  if (old.length !== actual.length) return after;
  let result = "";
  let at = 0;
  for (const gap of gapsBetween(old.map(looseForm), now.map(looseForm))) {
    result += actual.slice(at, gap.old[0]).join("") + now.slice(...gap.new).join("");
    at = gap.old[1];
  }
  return result + actual.slice(at).join("");
}
