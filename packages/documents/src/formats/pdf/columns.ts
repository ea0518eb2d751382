import { extent, type Fragment, median, type Row, rowText, toRows } from "./rows.ts";

const MIN_GUTTER = 0.7;
const MIN_COLUMN_WIDTH = 6;
const MAX_CANDIDATES = 12;
/** A gap this tall across the page parts a running header or footer from the columns. */
const MARGIN_GAP = 2.2;

/**
 * Splits a region at its tallest gutter into what is above, left, right and below, or returns undefined.
 * Only running prose is split: a table or a list with hanging numbers has gutters too, but reads across.
 */
export function splitColumns(fragments: Fragment[]): Fragment[][] | undefined {
  const rows = toRows(fragments);
  const em = median(fragments.map((fragment) => fragment.size));
  const stretches = columnEdges(rows, em).flatMap((edge) => clearStretches(rows, edge, em));
  for (const { from, to, x } of stretches.sort((a, b) => b.to - b.from - (a.to - a.from))) {
    const inside = rows.slice(from, to).flat();
    const left = inside.filter((fragment) => fragment.left < x);
    const right = inside.filter((fragment) => fragment.left >= x);
    if (isProse(left, em) && isProse(right, em) && !isDrawnAsTable(inside, x, em)) {
      return [rows.slice(0, from).flat(), left, right, rows.slice(to).flat()];
    }
  }
  return undefined;
}

/** The places where several rows start afresh, the commonest first. */
function columnEdges(rows: Row[], em: number): number[] {
  const margin = extent(rows.flat()).left + MIN_COLUMN_WIDTH * em;
  const counts = new Map<number, number>();
  for (const row of rows) {
    let reach = -Infinity;
    for (const { left, right } of row) {
      const edge = Math.floor(left);
      if (left > margin && left - reach > MIN_GUTTER * em) counts.set(edge, (counts.get(edge) ?? 0) + 1);
      reach = Math.max(reach, right);
    }
  }
  const common = [...counts].filter(([, count]) => count > 1).sort((a, b) => b[1] - a[1]);
  return common.slice(0, MAX_CANDIDATES).map(([edge]) => edge);
}

/** The runs of rows that leave the strip just left of `edge` empty. */
function clearStretches(rows: Row[], edge: number, em: number): { from: number; to: number; x: number }[] {
  const x = edge - 0.2 * em;
  const stretches = [];
  let from = 0;
  for (let to = 0; to <= rows.length; to++) {
    if (rows[to]?.every(({ left, right }) => left >= x || right < edge - 0.5 * em)) continue;
    if (to - from > 1) stretches.push({ ...withoutMargins(rows, from, to, x, em), x });
    from = to + 1;
  }
  return stretches;
}

function withoutMargins(rows: Row[], from: number, to: number, x: number, em: number): { from: number; to: number } {
  const gapBefore = (index: number): number => (rows[index]?.[0]?.y ?? 0) - (rows[index - 1]?.[0]?.y ?? 0);
  const usual = median(rows.slice(from + 1, to).map((_, index) => gapBefore(from + 1 + index)));
  const isBreak = (index: number): boolean =>
    index > from && index < to && gapBefore(index) > Math.max(MARGIN_GAP * em, 1.6 * usual);
  const start = [from + 2, from + 1].find((index) => index < to - 2 && isBreak(index)) ?? from;
  let end = [to - 2, to - 1].find((index) => index > start + 2 && isBreak(index)) ?? to;
  // Short lines under the columns look like the end of the left one, but are drawn after the right one.
  const inside = rows.slice(start, end).flat();
  const lastRight = inside.reduce((last, { left, order }) => (left >= x ? Math.max(last, order) : last), -1);
  const sides = drawnRuns(inside, x);
  if (sides.length === 3 && (sides[0]?.[0]?.left ?? x) < x) {
    while (rows[end - 1]?.every(({ order }) => order > lastRight)) end--;
  }
  return { from: start, to: end };
}

/** Prose fills its lines with words, and its sentences run on from one line to the next. */
function isProse(fragments: Fragment[], em: number): boolean {
  const rows = toRows(fragments);
  if (rows.length < 2) return false;
  const { left, right } = extent(fragments);
  if (right - left < MIN_COLUMN_WIDTH * em) return false;
  const texts = rows.map(rowText);
  const words = median(texts.map((text) => text.split(" ").length));
  const runningOn = texts.filter((text) => /^\p{Ll}/u.test(text)).length / rows.length;
  const full = rows.filter((row) => extent(row).right > right - 0.2 * (right - left)).length / rows.length;
  return (words >= 3 && runningOn >= 0.3) || (words >= 6 && full >= 0.7 && rows.length >= 6);
}

/** A table is drawn cell by cell: it changes sides now and then, each time to a cell beside the last. */
function isDrawnAsTable(fragments: Fragment[], x: number, em: number): boolean {
  const runs = drawnRuns(fragments, x).map(extent);
  const beside = runs.flatMap((run, index) => {
    const next = runs[index + 1];
    return run.left < x && next ? [run.top < next.bottom + em / 2 && next.top < run.bottom + em / 2] : [];
  });
  const sides = [fragments.filter(({ left }) => left < x), fragments.filter(({ left }) => left >= x)];
  const lines = Math.min(...sides.map((side) => toRows(side).length));
  // Columns drawn across the page change sides on nearly every line.
  return beside.length > 1 && beside.length < 0.8 * lines && beside.every(Boolean);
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
