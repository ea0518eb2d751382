const BROKEN_HEAD = /([\p{L}\d]{1,60})[-\u2010]$/u;
const BROKEN_TAIL = /^[\p{L}\d]+/u;
const SUSPENDED = /^(?:and|or|to|und|oder|et|ou)\b /;
/** Halves that contracts join with a true hyphen. */
const COMPOUND_HEAD = /^(?:non|self|third|cross|well|then|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)$/;
const COMPOUND_TAIL = /^(?:free|party|term|based|owned|related|up|off|out|of|how|time|day|year|month|wide)$/;

/**
 * Makes whole each word that a line end breaks, on the line where it starts. The hyphen goes when it only marked
 * the break; how the document spells the word elsewhere is the best evidence of that.
 */
export function mendHyphens(pages: string[][]): void {
  const breaks = pages.flatMap((lines) =>
    lines.flatMap((line, index) => {
      const next = lines[index + 1] ?? "";
      const head = /[-\u2010]$/.test(line) && BROKEN_HEAD.exec(line.slice(-61))?.[1];
      const tail = head && !SUSPENDED.test(next) && BROKEN_TAIL.exec(next)?.[0];
      return head && tail ? [{ lines, index, head: head.toLowerCase(), tail }] : [];
    }),
  );
  if (breaks.length === 0) return;
  const whole = pages.flat().join("\n").toLowerCase();
  const words = new Set(whole.replace(/(?<!\p{L})\p{L}+[-\u2010]\n\p{L}+/gu, " ").match(/\p{L}+/gu));
  const compounds = new Set(Array.from(whole.matchAll(/(?<!\p{L})(\p{L}+)-(?=(\p{L}+))/gu), (m) => `${m[1]}-${m[2]}`));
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
  for (const { lines, index, head, tail } of breaks.reverse()) {
    const line = lines[index] ?? "";
    const next = lines[index + 1] ?? "";
    const end = next.search(/[ \ufdd0]|$/);
    lines[index] = (isTrueHyphen(head, tail) ? line : line.slice(0, -1)) + next.slice(0, end);
    lines[index + 1] = next.slice(end).trimStart();
  }
}
