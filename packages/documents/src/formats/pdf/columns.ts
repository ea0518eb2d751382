import { type Fragment, type Line, lineText, toLines } from "./fragments.ts";
import { median, union } from "./geometry.ts";
import { readsRightToLeft } from "./right-to-left.ts";

const MIN_GUTTER = 0.7;
const MIN_COLUMN_WIDTH = 6;
const MAX_CANDIDATES = 12;
/** A gap this tall across the page parts a heading or a footer from the columns. */
const MARGIN_GAP = 2.2;

/**
 * Splits a region at its tallest gutter into what is above, the two columns and what is below, or returns undefined.
 * Only running prose is split: a table or a list with hanging numbers has gutters too, but reads across.
 */
export function splitColumns(fragments: Fragment[]): Fragment[][] | undefined {
  const lines = toLines(fragments);
  const em = median(fragments.map((fragment) => fragment.size));
  const stretches = columnEdges(lines, em).flatMap((edge) => clearStretches(lines, edge, em));
  for (const { from, to, x } of stretches.sort((a, b) => b.to - b.from - (a.to - a.from))) {
    const inside = lines.slice(from, to).flat();
    const left = inside.filter((fragment) => fragment.left < x);
    const right = inside.filter((fragment) => fragment.left >= x);
    if (isProse(left, em) && isProse(right, em) && isDrawnAsColumns(lines.slice(from, to), x, em)) {
      const columns = readsRightToLeft(lineText(inside)) ? [right, left] : [left, right];
      return [lines.slice(0, from).flat(), ...columns, lines.slice(to).flat()];
    }
  }
  return undefined;
}

/** The places where several lines start afresh, the commonest first. */
function columnEdges(lines: Line[], em: number): number[] {
  const margin = union(lines.flat()).left + MIN_COLUMN_WIDTH * em;
  const counts = new Map<number, number>();
  for (const line of lines) {
    let reach = -Infinity;
    for (const { left, right } of line) {
      const edge = Math.floor(left);
      if (left > margin && left - reach > MIN_GUTTER * em) counts.set(edge, (counts.get(edge) ?? 0) + 1);
      reach = Math.max(reach, right);
    }
  }
  const common = [...counts].filter(([, count]) => count > 1).sort((a, b) => b[1] - a[1]);
  return common.slice(0, MAX_CANDIDATES).map(([edge]) => edge);
}

/** The runs of lines that leave the strip just left of `edge` empty. */
function clearStretches(lines: Line[], edge: number, em: number): { from: number; to: number; x: number }[] {
  const x = edge - 0.2 * em;
  const stretches = [];
  let from = 0;
  for (let to = 0; to <= lines.length; to++) {
    if (lines[to]?.every(({ left, right }) => left >= x || right < edge - 0.5 * em)) continue;
    if (to - from > 1) stretches.push({ ...withoutMargins(lines, from, to, x, em), x });
    from = to + 1;
  }
  return stretches;
}

function withoutMargins(lines: Line[], from: number, to: number, x: number, em: number): { from: number; to: number } {
  const gapBefore = (index: number): number => (lines[index]?.[0]?.y ?? 0) - (lines[index - 1]?.[0]?.y ?? 0);
  const usual = median(lines.slice(from + 1, to).map((_, index) => gapBefore(from + 1 + index)));
  const isBreak = (index: number): boolean =>
    index > from && index < to && gapBefore(index) > Math.max(MARGIN_GAP * em, 1.6 * usual);
  const start = [from + 2, from + 1].find((index) => index < to - 2 && isBreak(index)) ?? from;
  let end = [to - 2, to - 1].find((index) => index > start + 2 && isBreak(index)) ?? to;
  // Short lines under the columns look like the end of the left one, but are drawn after the right one.
  const inside = lines.slice(start, end).flat();
  const lastRight = inside.reduce((last, { left, order }) => (left >= x ? Math.max(last, order) : last), -1);
  const sides = drawnRuns(inside, x);
  if (sides.length === 3 && (sides[0]?.[0]?.left ?? x) < x) {
    while (lines[end - 1]?.every(({ order }) => order > lastRight)) end--;
  }
  return { from: start, to: end };
}

/** Prose fills its lines with words, and its sentences run on from one line to the next. */
function isProse(fragments: Fragment[], em: number): boolean {
  const lines = toLines(fragments);
  if (lines.length < 2) return false;
  const { left, right } = union(fragments);
  if (right - left < MIN_COLUMN_WIDTH * em) return false;
  const texts = lines.map(lineText);
  const words = median(texts.map((text) => text.split(" ").length));
  const runningOn = texts.filter((text) => /^\p{Ll}/u.test(text)).length / lines.length;
  const full = lines.filter((line) => union(line).right > right - 0.2 * (right - left)).length / lines.length;
  return (words >= 3 && runningOn >= 0.3) || (words >= 6 && full >= 0.7 && lines.length >= 6);
}

function isDrawnAsColumns(lines: Line[], x: number, em: number): boolean {
  const runs = drawnRuns(lines.flat(), x).map(union);
  const beside = runs.flatMap((run, index) => {
    const next = runs[index + 1];
    return run.left < x && next ? [run.top < next.bottom - em / 2 && next.top < run.bottom - em / 2] : [];
  });
  const shared = lines.filter((line) => line.some(({ left }) => left < x) && line.some(({ left }) => left >= x));
  // Changing sides on nearly every line is also how one wide column is drawn, so the gutter must be beyond doubt.
  if (runs.length > 3 && runs.length >= 1.6 * shared.length) return hasPlainGutter(shared, x, em);
  // A table is drawn cell by cell: it changes sides now and then, each time to a cell beside the last.
  return !(beside.length > 1 && beside.every(Boolean));
}

/** The spaces of justified fixed-width text line up by chance for a few lines, but are no wider than the others. */
function hasPlainGutter(lines: Line[], x: number, em: number): boolean {
  const gutters: number[] = [];
  const others: number[] = [];
  for (const line of lines) {
    for (const [index, { left }] of line.entries()) {
      const before = line[index - 1];
      if (before) (before.left < x && left >= x ? gutters : others).push(left - before.right);
    }
  }
  const narrowest = Math.min(...gutters);
  const asWide = others.filter((gap) => gap > 0.6 * narrowest && gap < 4 * em).length;
  return lines.length >= 4 && narrowest > 0.9 * em && asWide < 0.5 * lines.length;
}

/** The runs of fragments that are drawn on one side of `x`. */
function drawnRuns(fragments: Fragment[], x: number): Fragment[][] {
  const runs: Fragment[][] = [];
  let wasLeft: boolean | undefined;
  for (const fragment of fragments.toSorted((a, b) => a.order - b.order)) {
    if (fragment.left < x !== wasLeft) runs.push([]);
    runs.at(-1)?.push(fragment);
    wasLeft = fragment.left < x;
  }
  return runs;
}
