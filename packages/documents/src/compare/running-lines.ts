import { type Passage, passage, withNumber } from "./passages.ts";

/** How many lines at the top and bottom of a page can be its header or footer. */
const EDGE = 2;
const PAGE_NUMBER = /\bpage (\d+)(?: of \d+)?\b|^[-–— ]*(\d{1,4})(?: ?\/ ?\d{1,4})?[-–— ]*$/i;

/**
 * Parts a PDF's body from the headers and footers that repeat on its pages. Left in, they would cut into another
 * sentence whenever the pages break elsewhere. Each is given once, without its page number.
 */
export function splitRunningLines(lines: Passage[]): { body: Passage[]; running: Passage[] } {
  const pages = new Map<string, Passage[]>();
  for (const line of lines) {
    if (withNumber(line) && !pages.get(line.place)?.push(line)) pages.set(line.place, [line]);
  }
  const repeats = new Map<string, { wording: string; found: Passage[] }>();
  for (const [index, page] of [...pages.values()].entries()) {
    for (const line of new Set([...page.slice(0, EDGE), ...page.slice(-EDGE)])) {
      const number = PAGE_NUMBER.exec(withNumber(line));
      const wording = withNumber(line).replace(PAGE_NUMBER, "").trim();
      // A figure is a page number only if it keeps step with the pages. Otherwise it may be an amount.
      const key = `${number ? Number(number[1] ?? number[2]) - index : ""} ${wording}`;
      if (!repeats.get(key)?.found.push(line)) repeats.set(key, { wording, found: [line] });
    }
  }
  const fewestPages = pages.size === 2 ? 2 : 3;
  const running = [...repeats.values()].filter(
    ({ found }) => new Set(found.map((line) => line.place)).size >= fewestPages,
  );
  const taken = new Set(running.flatMap(({ found }) => found));
  return {
    body: lines.filter((line) => !taken.has(line)),
    running: running.flatMap(({ wording }) => (wording ? [passage("header or footer", wording)] : [])),
  };
}
