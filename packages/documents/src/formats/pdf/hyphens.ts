import type { Paragraph, Run } from "../../model/document.ts";

const BROKEN_HEAD = /([\p{L}\d]{1,60})[-\u2010]\n$/u;
const BROKEN_TAIL = /^[\p{L}\d]+/u;
const SUSPENDED = /^(?:and|or|to|und|oder|et|ou)\b /;
/** Halves that contracts join with a true hyphen. */
const COMPOUND_HEAD = /^(?:non|self|third|cross|well|then|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)$/;
const COMPOUND_TAIL = /^(?:free|party|term|based|owned|related|up|off|out|of|how|time|day|year|month|wide)$/;

/**
 * Makes whole each word that a line end breaks, on the line where it starts. The hyphen goes when it only marked
 * the break; how the document spells the word elsewhere is the best evidence of that.
 */
export function mendHyphens(paragraphs: Paragraph[]): void {
  const breaks = paragraphs.flatMap(({ runs }) =>
    runs.flatMap((run, index) => {
      if (!run.text.endsWith("-\n") && !run.text.endsWith("\u2010\n")) return [];
      const next = runs[index + (runs[index + 1]?.role ? 2 : 1)];
      const head = !run.role && BROKEN_HEAD.exec(run.text.slice(-62))?.[1];
      const isPlain = next && !next.marks && next.field === undefined && !SUSPENDED.test(next.text);
      const tail = head && isPlain && BROKEN_TAIL.exec(next.text)?.[0];
      return head && tail ? [{ run, next, head: head.toLowerCase(), tail }] : [];
    }),
  );
  if (breaks.length === 0) return;
  const texts = paragraphs.map(({ runs }) => runs.map(({ text }) => text).join(""));
  const { words, compounds } = spellings(texts.join("\n").toLowerCase());
  const hyphenates = breaks.some(({ head, tail }) => words.has(head + tail.toLowerCase()));

  function isTrueHyphen(head: string, writtenTail: string): boolean {
    const tail = writtenTail.toLowerCase();
    if (compounds.has(`${head}-${tail}`)) return true;
    if (words.has(head + tail)) return false;
    if (/\d/.test(head + tail) || tail !== writtenTail || head.length < 2) return true;
    if (COMPOUND_HEAD.test(head) || COMPOUND_TAIL.test(tail)) return true;
    const known = [head, tail].filter((half) => half.length > 3 && words.has(half)).length;
    return known >= (hyphenates ? 2 : 1);
  }

  // From the end, so that a line which is one broken piece has been completed before it moves up.
  for (const { run, next, head, tail } of breaks.reverse()) moveUp(run, next, isTrueHyphen(head, tail));
  for (const paragraph of paragraphs) paragraph.runs = paragraph.runs.filter(({ text }) => text);
}

function moveUp(run: Run, next: Run, keepsHyphen: boolean): void {
  const end = next.text.search(/\s|$/);
  const lineEnd = end < next.text.length ? "\n" : "";
  run.text = run.text.slice(0, keepsHyphen ? -1 : -2) + next.text.slice(0, end) + lineEnd;
  next.text = next.text.slice(end + 1);
}

/** The words that the text has whole, and the pairs that it joins with a hyphen. */
function spellings(text: string): { words: Set<string>; compounds: Set<string> } {
  const words = new Set<string>();
  const compounds = new Set<string>();
  for (const token of new Set(text.replace(/[-\u2010]\n/g, "\0").split(/\s+/))) {
    for (const word of token.replace(/(?<!\p{L})\p{L}+\0\p{L}+/gu, " ").match(/\p{L}+/gu) ?? []) words.add(word);
    if (!token.includes("-")) continue;
    for (const [, head, tail] of token.matchAll(/(?<!\p{L})(\p{L}+)-(?=(\p{L}+))/gu)) compounds.add(`${head}-${tail}`);
  }
  return { words, compounds };
}
