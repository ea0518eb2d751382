// Headers, footers, page numbers and line numbers. Search and comparison pass over what is found here, so each rule
// asks for evidence that the wording of a contract would not give.
import { type Fragment, type Line, leadOf, lineText, toLines } from "./fragments.ts";
import { groupBy, holdsCentre, median, type Rect, union } from "./geometry.ts";
import { isAmount } from "./open-tables.ts";

const LINES_AT_EACH_EDGE = 4;
/** No body text stands within this share of the page's height from its edge. */
const MARGIN = 0.075;
const BARE_NUMBER =
  /^[-–—[( ]*(?:(?:page|seite|página|pagina|p\.) ?)?(?:[A-Z]{1,2} ?[-–] ?)?#(?: ?(?:of|\/|von|de|sur) ?\d+)?[-–—\]) ]*$/i;
const NAMES_A_PAGE = /\b(?:page|seite|página|pagina)\W*#|# ?(?:of|\/) ?\d+\W*$/i;
const NAMES_A_PART = /(?:schedule|exhibit|annex|appendix|attachment|article|section|clause|part|no)\W*#|#\.|[$€£.,]#/i;
const ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"];

/** A page's lines, upright, with the places of its ruled tables. */
export interface PageLines {
  lines: Line[];
  height: number;
  tables: Rect[];
}

export interface RunningLines {
  above: Line[];
  below: Line[];
}

interface Candidate {
  page: number;
  line: Line;
  text: string;
  edge: keyof RunningLines;
  /** How many lines stand between it and the edge. */
  rank: number;
  /** From the edge to its baseline, in points. */
  distance: number;
  isInMargin: boolean;
  /** A gap that is wider than the page's usual one follows it, on the side of the body. */
  endsBlock: boolean;
}

/** The running lines of each page. */
export function findRunningLines(pages: PageLines[]): RunningLines[] {
  const edges = pages.map(candidatesOf);
  const all = edges.flat(2);
  const pageCount = pages.filter(({ lines }) => lines.length > 0).length;
  const numbers = new Set(pageNumbers(all));
  const repeats = new Set<Candidate>();
  const everywhere = new Set<Candidate>();
  const keyOf = ({ edge, text, line }: Candidate): string => `${edge} ${Math.round(leadOf(line).size)} ${text}`;
  for (const same of groupBy(all, keyOf).values()) {
    const count = new Set(same.map(({ page }) => page)).size;
    if (count < Math.min(Math.max(pageCount, 2), 3) || isAmount(same[0]?.text ?? "")) continue;
    for (const one of same) {
      const near = same.length > 200 ? same : same.filter(({ page }) => Math.abs(page - one.page) <= 4);
      const isFixed = near.filter(({ distance }) => Math.abs(distance - one.distance) < 3).length >= 3;
      if (count >= pageCount / 2 || (one.isInMargin && isFixed)) repeats.add(one);
      // A title on every page needs no gap. A sentence or the heading of a table does.
      if (count === pageCount && one.rank === 0 && one.line.length === 1 && !/[.:;,]$/.test(one.text))
        everywhere.add(one);
    }
  }
  return edges.map((sides) => {
    const [above = [], below = []] = sides.map((side) => {
      const end = side.findIndex((one) => !numbers.has(one) && !repeats.has(one));
      const run = end < 0 ? side : side.slice(0, end);
      const last = run.findLastIndex((one) => numbers.has(one) || one.endsBlock || everywhere.has(one));
      return run.slice(0, last + 1).map(({ line }) => line);
    });
    return { above, below: below.filter((line) => !above.includes(line)).reverse() };
  });
}

/** The lines at the top of a page and those at its foot, each from the edge inwards. */
function candidatesOf({ lines, height, tables }: PageLines, page: number): Candidate[][] {
  const baselines = lines.map((line) => leadOf(line).y);
  const usual = median(baselines.slice(1).map((y, index) => y - (baselines[index] as number)));
  return (["above", "below"] as const).map((edge) => {
    const inwards = edge === "above" ? lines : lines.toReversed();
    const found: Candidate[] = [];
    for (const [rank, line] of inwards.slice(0, LINES_AT_EACH_EDGE).entries()) {
      const { y, size } = leadOf(line);
      const distance = edge === "above" ? y : height - y;
      const isInMargin = distance < MARGIN * height;
      if (distance > (edge === "above" ? 0.2 : 1) * height) break;
      if (!isInMargin && tables.some((table) => holdsCentre(table, union(line)))) break;
      const next = inwards[rank + 1];
      const gap = next ? Math.abs(leadOf(next).y - y) : 0;
      const isApart = gap > Math.max(1.7 * size, Math.min(1.4 * usual, 3.5 * size));
      // The heading of a table that runs over several pages is wording, however it is set.
      const headsColumns = edge === "above" && !isInMargin && line.length > 1 && (next?.length ?? 0) > 1;
      const endsBlock = (isApart || (isInMargin && gap > 1.5 * size)) && !headsColumns;
      found.push({ page, line, text: lineText(line), edge, rank, distance, isInMargin, endsBlock });
    }
    return found;
  });
}

function mayHoldNumber({ text, endsBlock, isInMargin }: Candidate): boolean {
  return endsBlock || isInMargin || text.length < 30;
}

/** A figure is a page number only if it keeps step with the pages. Otherwise it may be an amount. */
function pageNumbers(candidates: Candidate[]): Candidate[] {
  const readings = candidates.flatMap((candidate) =>
    [...(mayHoldNumber(candidate) ? candidate.text : "").matchAll(/\d+|\b[ivx]{1,4}\b/g)]
      .slice(-4)
      .flatMap(({ 0: figure, index }) => {
        const value = /\d/.test(figure) ? Number(figure) : ROMAN.indexOf(figure) + 1;
        const rest = `${candidate.text.slice(0, index)}#${candidate.text.slice(index + figure.length)}`;
        const isBare = BARE_NUMBER.test(rest) && !/\(#\)|^#\)/.test(rest) && figure.length < 5;
        const isNamed = NAMES_A_PAGE.test(rest) && (candidate.endsBlock || candidate.isInMargin || isBare);
        const isStamp = candidate.isInMargin && candidate.endsBlock && !NAMES_A_PART.test(rest);
        return isBare || isNamed || isStamp ? [{ candidate, value, rest, isBare, isNamed }] : [];
      }),
  );
  const groups = groupBy(readings, ({ candidate, rest }) => `${candidate.edge} ${rest}`);
  return [...groups.values()].flatMap((same) =>
    same.flatMap(({ candidate, value, isBare, isNamed }, index) => {
      // A filing that was printed from a web page may take two sheets for one numbered page.
      const keepsStep = [same[index - 1], same[index + 1]].some((other) => {
        const [apart, step] = other ? [other.candidate.page - candidate.page, other.value - value] : [0, 0];
        return apart !== 0 && (step === apart || (isBare && step === Math.sign(apart) && Math.abs(apart) <= 3));
      });
      const standsAlone = candidate.endsBlock || candidate.isInMargin || candidate.rank > 0;
      const isSure = isBare && (isNamed || (value === candidate.page + 1 && candidate.isInMargin));
      return isSure || (keepsStep && (standsAlone || isNamed || value === candidate.page + 1)) ? [candidate] : [];
    }),
  );
}

/**
 * A filing that was printed afresh has the numbers of its old pages in the middle of the new ones. They are centred
 * and count upwards, as the numbers of articles may too, but only page numbers ever cut into a sentence.
 */
export function markOldPageNumbers(pages: PageLines[]): void {
  const chains: { value: number; page: number; line: Line; cutsSentence: boolean }[][] = [];
  for (const [page, { lines, tables }] of pages.entries()) {
    for (const [index, line] of lines.entries()) {
      const figure = line.length <= 3 && (line[0]?.text.length ?? 9) < 9 && /^-? ?(\d{1,3}) ?-?$/.exec(lineText(line));
      if (!figure) continue;
      const { y, size, left } = leadOf(line);
      const [before, after] = [lines[index - 1], lines[index + 1]];
      const isAlone = [before, after].every((other) => !other || Math.abs(leadOf(other).y - y) > 1.7 * size);
      const column = union(lines.flat());
      const isCentred = Math.abs((left - column.left) / (column.right - column.left) - 0.5) < 0.15;
      if (!isAlone || !isCentred || tables.some((table) => holdsCentre(table, union(line)))) continue;
      const value = Number(figure[1]);
      const entry = { value, page, line, cutsSentence: /^\p{Ll}{2,} /u.test(after ? lineText(after) : "") };
      const continues = ([last]: (typeof entry)[]): boolean => last?.value === value - 1 && page - last.page <= 2;
      if (!chains.slice(-5).find(continues)?.unshift(entry)) chains.push([entry]);
    }
  }
  for (const chain of chains.filter((own) => own.length >= 3 && own.some(({ cutsSentence }) => cutsSentence))) {
    for (const fragment of chain.flatMap(({ line }) => line)) fragment.isLayout = true;
  }
}

/**
 * Takes the numbers out of the margin of a transcript or a pleading, and hangs each on the line that it counts.
 * `spare` are those beside no words.
 */
export function takeLineNumbers(fragments: Fragment[]): { rest: Fragment[]; spare: Fragment[] } {
  const figures = fragments.filter(({ text, field }) => /^\d{1,4}$/.test(text) && field === undefined);
  const none = { rest: fragments, spare: [] };
  if (figures.length < 3) return none;
  const first = figures.reduce((best, figure) => (figure.right < best.right ? figure : best));
  const numbers = figures.filter(({ left }) => left < first.right).sort((a, b) => a.y - b.y);
  const steps = new Set(numbers.slice(1).map(({ text }, index) => Number(text) - Number(numbers[index]?.text)));
  const [step = 0] = steps;
  if (steps.size !== 1 || ![1, 2, 5, 10].includes(step) || numbers.length < (step === 1 ? 4 : 3)) return none;
  const column = union(numbers);
  const taken = new Set(numbers);
  const rest = fragments.filter((fragment) => !taken.has(fragment));
  const lines = toLines(rest).filter((line) => leadOf(line).y > column.top && leadOf(line).y < column.bottom);
  if (lines.some((line) => union(line).left < column.right)) return none;
  const counted = numbers.map(({ y, size }) => lines.find((line) => Math.abs(leadOf(line).y - y) < 0.4 * size));
  if (!countsLines(lines, counted, step)) return none;
  for (const [index, line] of counted.entries()) if (line?.[0]) line[0].lineNumber = numbers[index];
  return { rest, spare: numbers.filter((_, index) => !counted[index]) };
}

/** Clauses and rows have numbers too, but those never fall in the middle of a sentence or beside nothing. */
function countsLines(lines: Line[], counted: (Line | undefined)[], step: number): boolean {
  const spare = counted.filter((line) => !line).length;
  if (step === 1 && counted.length >= 24 && spare >= 3 && lines.length > 0) return true;
  const texts = lines.map(lineText);
  const inSentences = counted.filter((line) => {
    const index = line ? lines.indexOf(line) : -1;
    const before = texts[index - 1] ?? "";
    const isOpen = before.split(" ").length >= 5 && /[\p{L},]$/u.test(before) && !/[;,] (?:and|or)$/.test(before);
    return isOpen && /^\p{Ll}/u.test(texts[index] ?? "");
  }).length;
  const speeches = texts.filter((text) => /^[QA][.:]? /.test(text)).length;
  const isEachCounted = step > 1 || counted.length - spare >= 0.9 * lines.length;
  return isEachCounted && (inSentences >= Math.max(2, 0.1 * counted.length) || (counted.length >= 20 && speeches >= 4));
}
