const FORMULA_START = /^[\s\p{Cf}]*[=+\-@＝＋－＠]/u;
/** A spreadsheet may split on `;` or a tab, whatever the file uses, so a formula could start after one of those too. */
const BEFORE_ANY_FORMULA = /(^|[,;\t\r\n])(?=[\s\p{Cf}"]*[=+\-@＝＋－＠])/gu;
/** Such as -5, +1,200.50, -3.5%, -$40 or -1e3; or a dash that stands for "none". */
const PLAIN_NUMBER = /^\s*(?:[+-]\p{Sc}?(?:\d[\d,.]*|\.\d+)(?:e[+-]?\d+)?\s?[%\p{Sc}]?|-+)\s*$/iu;
/** A function, or a link to another program, after an operator. */
const CALL = /[-+*/^&=<>@]\s*[a-z_][\w.]*[(|]/i;
const SEPARATORS = [",", ";", "\t"];

interface Cell {
  /** Where its value begins, inside any quotation mark. */
  offset: number;
  value: string;
}

function looksLikeFormula(value: string): boolean {
  return FORMULA_START.test(value) && !PLAIN_NUMBER.test(value);
}

/** For a cell that exists only when the file is read with another separator, where most such cells are plain prose. */
function wouldRun(value: string): boolean {
  return value.startsWith("=") || (/^[+\-@]/.test(value) && CALL.test(value));
}

function* cellsOf(csv: string, separator: string): Generator<Cell> {
  for (let start = csv.startsWith("\ufeff") ? 1 : 0; start < csv.length; ) {
    let opening = start;
    while (csv[opening] === " ") opening++;
    const quoted = csv[opening] === '"';
    const offset = quoted ? opening + 1 : start;
    let end = offset;
    if (quoted) {
      while (end < csv.length && (csv[end] !== '"' || csv[end + 1] === '"')) end += csv[end] === '"' ? 2 : 1;
    }
    while (end < csv.length && csv[end] !== separator && csv[end] !== "\n" && csv[end] !== "\r") end++;
    const raw = csv.slice(offset, end);
    yield { offset, value: quoted ? raw.replaceAll('"', "") : raw };
    start = end + 1;
  }
}

function separatorOf(csv: string): string {
  const declared = /^\ufeff?"?sep=(.)/i.exec(csv)?.[1];
  const firstRow =
    csv
      .slice(0, 10_000)
      .replace(/"[^"]*"/g, "")
      .split(/[\r\n]/, 1)[0] ?? "";
  const count = (separator: string): number => firstRow.split(separator).length;
  return declared ?? SEPARATORS.reduce((best, next) => (count(next) > count(best) ? next : best));
}

/** A spreadsheet takes the separator from its user's locale, not from the file, so every reading counts. */
function formulaCells(csv: string): Cell[] {
  const own = separatorOf(csv);
  const found: Cell[] = [];
  for (const separator of new Set([own, ...SEPARATORS])) {
    const isFormula = separator === own ? looksLikeFormula : wouldRun;
    for (const cell of cellsOf(csv, separator)) if (isFormula(cell.value)) found.push(cell);
  }
  return found;
}

/**
 * Puts an apostrophe before each cell that a spreadsheet would run as a formula, and changes nothing else.
 * Formulas that `earlier`, the file before an edit, already held are its user's own, and stay.
 */
export function guardCsv(csv: string, earlier = ""): string {
  const kept = new Set(formulaCells(earlier).map((cell) => cell.value));
  const cells = formulaCells(csv);
  const own = new Set(cells.filter((cell) => kept.has(cell.value)).map((cell) => cell.offset));
  const offsets = [...new Set(cells.map((cell) => cell.offset))]
    .filter((offset) => !own.has(offset))
    .sort((a, b) => a - b);
  return [0, ...offsets].map((from, index) => csv.slice(from, offsets[index])).join("'");
}

/**
 * Comma-separated rows as RFC 4180 has them, in which no cell is a formula. With `strict`, a string such as `-2` stays
 * text too, and all but a plain word or id is quoted.
 */
export function toCsv(rows: readonly (readonly (string | number)[])[], { strict = false } = {}): string {
  const field = (cell: string | number): string => {
    if (typeof cell === "number") return String(cell);
    const text = strict ? cell.replace(BEFORE_ANY_FORMULA, "$1'") : looksLikeFormula(cell) ? `'${cell}` : cell;
    const isQuoted = strict ? !/^(?:\w[\w:.-]*)?$/.test(text) : /[",;\t\r\n]/.test(text);
    return isQuoted ? `"${text.replaceAll('"', '""')}"` : text;
  };
  return guardCsv(rows.map((row) => `${row.map(field).join(",")}\r\n`).join(""));
}
