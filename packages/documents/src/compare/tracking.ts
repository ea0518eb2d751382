// Which of the words that differ the revised draft's own marks account for.
//
// Rejecting the marks that are new in the revised draft gives what its author claims to have started from. Whatever
// differs between the original and that claim was changed without a mark.
import type { Mark, Run } from "../model/document.ts";
import { hasMark, isTracked, wordsOf } from "../model/query.ts";
import { foldTypography } from "../text/look-alikes.ts";
import { diffWords, type Piece } from "../text/word-diff.ts";

export interface ComparedPiece extends Piece {
  /** The revised draft shows no mark for these words. */
  untracked?: true;
}

/** A stretch of wording under one person's insertion or deletion. */
interface Marked {
  mark: Mark;
  text: string;
}

function joinEqualMarks(runs: Run[]): Run[] {
  const joined: Run[] = [];
  const signOf = (run: Run): string => run.marks?.map(({ kind, author }) => kind + author).join() ?? "";
  for (const run of runs) {
    if (run.role || run.note) continue;
    const last = joined.at(-1);
    if (last && signOf(last) === signOf(run)) last.text += run.text;
    else joined.push({ text: run.text, marks: run.marks });
  }
  return joined;
}

/** The wording of `revised` with its marks rejected, except those that it only carries over from `original`. */
export function claimedWording(revised: Run[], original: Run[]): string {
  const known = joinEqualMarks(original).flatMap(({ text, marks = [] }) =>
    marks.map((mark): Marked => ({ mark, text })),
  );
  /** Splits the text into what the original has under the same mark, and the new words before and after that. */
  const split = (text: string, mark: Mark): [before: string, carried: string, after: string] => {
    const alike = known.filter((one) => one.mark.kind === mark.kind && one.mark.author === mark.author);
    if (alike.some((one) => one.text.includes(text))) return ["", text, ""];
    const part = alike.find((one) => /\S/.test(one.text) && text.includes(one.text))?.text;
    if (!part) return [text, "", ""];
    return [text.slice(0, text.indexOf(part)), part, text.slice(text.indexOf(part) + part.length)];
  };
  return joinEqualMarks(revised)
    .map(({ text, marks = [] }) => {
      if (hasMark(marks, "hidden")) return "";
      let kept = text;
      for (const mark of marks) {
        const [before, carried, after] = split(kept, mark);
        kept = mark.kind === "inserted" ? carried : before + after;
      }
      return kept;
    })
    .join("");
}

/** The words that differ from `before` to `after`. Those that already differ in `claimed` are untracked. */
export function diffThrough(before: string, claimed: string, after: string): ComparedPiece[] {
  const marked = diffWords(claimed, after, foldTypography);
  const pieces: ComparedPiece[] = [];
  let next = 0;
  const passInsertions = (): void => {
    for (; marked[next]?.kind === "inserted"; next++) pieces.push(marked[next] as Piece);
  };
  for (const silent of diffWords(before, claimed, foldTypography)) {
    if (silent.kind === "deleted") pieces.push({ ...silent, untracked: true });
    // Both lists spell out `claimed`, so they are walked in step.
    for (let rest = silent.kind === "deleted" ? "" : silent.text; rest; ) {
      passInsertions();
      const piece = marked[next] as Piece;
      const text = rest.slice(0, piece.text.length);
      if (silent.kind === "same") pieces.push({ kind: piece.kind, text });
      else if (piece.kind === "same") pieces.push({ kind: "inserted", text, untracked: true });
      rest = rest.slice(text.length);
      piece.text = piece.text.slice(text.length);
      if (!piece.text) next++;
    }
  }
  passInsertions();
  return joinPieces(pieces.map((piece) => (/\S/.test(piece.text) ? piece : { kind: piece.kind, text: piece.text })));
}

function joinPieces(pieces: ComparedPiece[]): ComparedPiece[] {
  const joined: ComparedPiece[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if (last?.kind === piece.kind && last.untracked === piece.untracked) last.text += piece.text;
    else joined.push({ ...piece });
  }
  return joined;
}

/** Returns a test of whether a piece takes back words that `original` changes with tracking. */
export function reversalTest(original: Run[]): (piece: Piece) => boolean {
  if (!original.some(({ marks }) => marks?.some(isTracked))) return () => false;
  const spaced = (text: string): string =>
    ` ${
      foldTypography(text)
        .match(/[\p{L}\p{N}\p{M}]+/gu)
        ?.join(" ") ?? text
    } `;
  const own = diffWords(wordsOf(original, "earlier"), wordsOf(original, "live")).filter(({ kind }) => kind !== "same");
  return ({ kind, text }) =>
    kind !== "same" &&
    /\S/.test(text) &&
    own.some((change) => {
      const [theirs, ours] = [spaced(text), spaced(change.text)];
      return change.kind !== kind && (theirs.includes(ours) || ours.includes(theirs));
    });
}

/** Who made the tracked changes in these runs. */
export function authorsOf(runs: Run[]): string[] {
  return [...new Set(runs.flatMap(({ marks = [] }) => marks.filter(isTracked).map(({ author = "" }) => author)))];
}
