// The versions of a printed document that a phrase is looked for in. Each leaves out our own marks, so that the words
// on either side of one meet, and each knows the way back to the printed text.
import type { Version } from "../model/query.ts";
import { foldAccents, INVISIBLES, LOOSE_ACCENTS } from "./look-alikes.ts";
import { lastAtMost, type Range } from "./places.ts";
import type { PrintedDocument, Span } from "./printed.ts";

export interface Wording {
  /** `full` has every word, comments and running headers too, but no phrase runs across a mark in it. */
  version: Version;
  text: string;
  /** Each stretch that was kept: where it starts here, and where in the printed text. */
  pieces: { at: number; source: number }[];
}

export interface WordingOptions {
  /** Leave accents out, as a search that ignores case does. */
  withoutAccents?: boolean;
  /** Keep only what is near a gap, for finding a short phrase at half the work: the full version has the rest. */
  nearGaps?: boolean;
}

/** How much is kept on each side of a gap. */
export const GAP_REACH = 200;
/** Stands for the bar between two cells. It counts as white space, and a document's own are left out as invisible. */
export const CELL_SIGN = "\ufeff";
/** Stands where something was cut. No phrase matches across it. */
const BREAK = "\n\0\n";
const INVISIBLE = new RegExp(`[${INVISIBLES}]+`, "g");
const LOOSE_ACCENT = new RegExp(`[${LOOSE_ACCENTS}]+`, "g");

/** A stretch of the printed text that is left out, with what stands in its place. */
type Gap = Range & { sign?: string };

const known = new WeakMap<PrintedDocument, Wording[][]>();

/** The versions of a document that differ from each other, the live one first. */
export function wordingsOf(document: PrintedDocument, options: WordingOptions = {}): Wording[] {
  const wordings = known.get(document) ?? [];
  // They are kept from the second use on. A search of thousands of files sees most of them once, and what is kept
  // would stay in memory until the next full garbage collection.
  if (!known.has(document)) known.set(document, []);
  const folds = Boolean(options.withoutAccents && !document.isPlain);
  const key = Number(folds) + (options.nearGaps ? 2 : 0);
  wordings[key] ??= makeWordings(document, folds, options.nearGaps ? GAP_REACH : Number.POSITIVE_INFINITY);
  return wordings[key];
}

function makeWordings({ text: printed, spans, isPlain }: PrintedDocument, folds: boolean, reach: number): Wording[] {
  const text = folds ? foldAccents(printed) : printed;
  const unseen = isPlain ? [] : rangesOf(text, INVISIBLE).concat(folds ? rangesOf(text, LOOSE_ACCENT) : []);
  if (spans.length === 0) return [{ version: "live", ...leaveOut(text, unseen, Number.POSITIVE_INFINITY) }];

  const ofKind = (kind: Span["kind"]): Span[] => spans.filter((span) => span.kind === kind);
  const [inserted, deleted, hidden] = [ofKind("inserted"), ofKind("deleted"), ofKind("hidden")];
  const marks = (sign: string | undefined): Gap[] =>
    ofKind("markup").map(({ start, end, isBar }) => ({ start, end, sign: isBar ? CELL_SIGN : sign }));
  const noise: Gap[] = [...unseen, ...marks(undefined), ...ofKind("comment"), ...ofKind("layout")];
  const gaps = new Map<Version, Gap[]>([["live", noise.concat(deleted, hidden)]]);
  if (hidden.length > 0) gaps.set("unhidden", noise.concat(deleted));
  if (inserted.length + deleted.length > 0) gaps.set("earlier", noise.concat(inserted, hidden));
  return [
    ...Array.from(gaps, ([version, ranges]) => ({ version, ...leaveOut(text, ranges, reach) })),
    { version: "full", ...leaveOut(text, [...unseen, ...marks(BREAK)], Number.POSITIVE_INFINITY) },
  ];
}

function rangesOf(text: string, pattern: RegExp): Range[] {
  return Array.from(text.matchAll(pattern), ({ 0: run, index }) => ({ start: index, end: index + run.length }));
}

/** `text` less the `gaps`, which may overlap and come in any order, and less all that is beyond `reach` of one. */
function leaveOut(text: string, gaps: Gap[], reach: number): Omit<Wording, "version"> {
  const pieces: Wording["pieces"] = [];
  let kept = "";
  const keep = (start: number, end: number): void => {
    pieces.push({ at: kept.length, source: start });
    kept += text.slice(start, end);
  };
  let source = 0;
  const last: Gap = { start: text.length, end: text.length };
  for (const gap of [...gaps.toSorted((a, b) => a.start - b.start || b.end - a.end), last]) {
    if (gap.start - source > 2 * reach) {
      keep(source, source + reach);
      kept += BREAK;
      keep(gap.start - reach, gap.start);
    } else if (gap.start > source) {
      keep(source, gap.start);
    }
    if (gap.sign && gap.start >= source) {
      pieces.push({ at: kept.length, source: gap.start });
      kept += gap.sign;
    }
    source = Math.max(source, gap.end);
  }
  return { text: kept, pieces };
}

/** Where a stretch of the wording stands in the printed text. */
export function sourceRange({ pieces }: Pick<Wording, "pieces">, { start, end }: Range): Range {
  const sourceOf = (offset: number): number => {
    const piece = pieces[lastAtMost(pieces, offset, ({ at }) => at)];
    return piece ? piece.source + offset - piece.at : 0;
  };
  return { start: sourceOf(start), end: end > start ? sourceOf(end - 1) + 1 : sourceOf(start) };
}
