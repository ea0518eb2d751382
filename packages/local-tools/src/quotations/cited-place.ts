// Whether some words of a document stand in the clause, or on the page, that a reply gives for them.
import type { PrintedDocument } from "@junior-sealed/documents";
import { anchorAt, type Range } from "@junior-sealed/documents/text";
import type { Reference } from "./citation.ts";

const ROMAN: Record<string, number> = { I: 1, V: 5, X: 10, L: 50 };
/** A number that opens a clause in running text, where the reader saw no new paragraph. */
const OPENING_NUMBER =
  /(?:^|[.:;]["”]? +)[ \t]*(?:(?:Section|SECTION|Article|ARTICLE|Clause) +([\dIVXL][\d.IVXL]*)|(\d{1,3}(?:\.\d{1,3})+|\d{1,3}(?=\.)))\.?\s+(?=[\p{Lu}“"(])/gmu;
const LOOK_BACK = 20_000;

/** Undefined when the document has no such numbers to check against, as a Word file has no pages. */
export function standsIn(document: PrintedDocument, range: Range, { kind, numbers }: Reference): boolean | undefined {
  const actual = kind === "page" ? pagesOf(document, range) : clausesOf(document, range);
  if (!actual) return undefined;
  return actual.some((steps) =>
    numbers.some(({ from, to }) =>
      to ? isBetween(steps, stepsOf(from), stepsOf(to)) : isWithin(steps, from, document, range),
    ),
  );
}

/** Such as `4`, `1`, `b` for `Article IV.1(b)`. */
function stepsOf(number: string): string[] {
  const fromRoman = (letters: string): string => {
    const values = [...letters].map((letter) => ROMAN[letter] ?? 0);
    return String(values.reduce((sum, value, index) => sum + (value < (values[index + 1] ?? 0) ? -value : value), 0));
  };
  return (number.replace(/^[IVXL]+\b/, fromRoman).match(/[\p{L}\d]+/gu) ?? []).map((step) =>
    step.replace(/^0+(?=\d)/, ""),
  );
}

function pagesOf(document: PrintedDocument, { start, end }: Range): string[][] | undefined {
  const pages = [start, end - 1].flatMap((at) => anchorAt(document, at)?.page ?? []);
  return pages.length > 0 ? pages.map((page) => [String(page)]) : undefined;
}

/** Every number by which the words could fairly be cited. */
function clausesOf(document: PrintedDocument, range: Range): string[][] | undefined {
  const { anchors, text } = document;
  const inside = anchors.filter(({ offset }) => offset > range.start && offset < range.end);
  const numbers = [anchorAt(document, range.start), ...inside].flatMap((anchor) => {
    const parts = numbersIn(anchor?.clause ?? anchor?.label ?? "");
    // `Article 4, Section 2` is also cited as 4.2.
    return parts.length > 1 ? [...parts, parts.flat()] : parts;
  });
  // In a Word file the paragraphs are certain, and only the one that holds the words is searched.
  const isNumbered = anchors.some(({ label }) => numbersIn(label).length > 0);
  const from = isNumbered ? (anchorAt(document, range.start)?.offset ?? 0) : Math.max(0, range.start - LOOK_BACK);
  const opening = [...text.slice(from, range.start + 20).matchAll(OPENING_NUMBER)].findLast(
    ({ index }) => from + index <= range.start,
  );
  if (opening) numbers.push(stepsOf(opening[1] ?? opening[2] ?? ""));
  const hasClauses = isNumbered || anchors.some(({ clause }) => numbersIn(clause ?? "").length > 0);
  return numbers.length > 0 || hasClauses ? numbers : undefined;
}

function numbersIn(place: string): string[][] {
  if (place.includes("“")) return [];
  const named = /(?:clause|item|article|artikel|artículo|articolo|section|paragraph|part|chapter|§) ([^\s,]+)/gi;
  return [...place.matchAll(named)].map(([, number = ""]) => stepsOf(number));
}

/** A clause holds its sub-clauses. A sub-clause that is only a bracket in a sentence counts when it stands shortly before the words. */
function isWithin(actual: string[], cited: string, { text }: PrintedDocument, range: Range): boolean {
  const steps = stepsOf(cited);
  if (!steps.every((step, index) => index >= actual.length || step === actual[index])) return false;
  const around = text.slice(Math.max(0, range.start - 3000), range.end);
  return steps.slice(actual.length).every((step) => cited.includes(`(${step})`) && around.includes(`(${step})`));
}

function isBetween(actual: string[], from: string[], to: string[]): boolean {
  const order = (bound: string[]): number => {
    for (const [index, step] of bound.entries()) {
      const difference = (actual[index] ?? step).localeCompare(step, "en", { numeric: true });
      if (difference !== 0) return difference;
    }
    return 0;
  };
  return order(from) >= 0 && order(to) <= 0;
}
