import { type Change, diffWords, gapsBetween, type Piece } from "./word-diff.ts";

/** The unchanged characters shown on each side of a change. */
const CONTEXT = 160;

/** Cuts long unchanged stretches down to the words beside a change. Changed words are never cut. */
export function shortenContext<Kind extends Piece>(pieces: Kind[]): Kind[] {
  return pieces.map((piece, index) => {
    const { kind, text } = piece;
    if (kind !== "same" || text.length <= 2 * CONTEXT + 20) return piece;
    const head = index > 0 || pieces.length === 1 ? text.slice(0, CONTEXT).replace(/\s\S{0,30}$/, " ") : "";
    const tail = index < pieces.length - 1 ? text.slice(-CONTEXT).replace(/^\S{0,30}\s/, " ") : "";
    return { ...piece, text: `${head.toWellFormed()}…${tail.toWellFormed()}` };
  });
}

function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}

/** Every difference between two texts, placed by its line in the first. */
export function lineChanges(before: string, after: string): Change[] {
  const old = linesOf(before);
  const now = linesOf(after);
  return gapsBetween(old, now).map((gap) => {
    const [from, to] = gap.old;
    const lines = to - from > 1 ? `lines ${from + 1} to ${to}` : `line ${from + 1}`;
    const pieces = diffWords(old.slice(from, to).join(""), now.slice(...gap.new).join(""));
    return { place: before ? lines : "whole file", pieces: shortenContext(pieces) };
  });
}
