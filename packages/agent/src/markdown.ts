// For Markdown that will be rendered: in the app, an export or an editor. Documents and models choose much of it.
// It imports nothing, so that the app's page can use it too.

/** A code block that nothing in `text` can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}

const WORD_JOINER = "\u2060";

/**
 * Breaks images and HTML tags with an invisible character: a viewer that loaded one would send its address, and
 * whatever a model put there, to a stranger. `before` is the piece that came before in the same stream.
 */
export function withoutEmbeds(text: string, before = ""): string {
  const last = before.slice(-1);
  return (last + text).replace(/!(?=\[)|<(?=[a-z])/gi, `$&${WORD_JOINER}`).slice(last.length);
}

const escaped = (signs: string): string => signs.replace(/./g, "\\$&");

/** Markdown that shows exactly `text`, with its lines and their indents. */
export function literal(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/[\\`*~[\]<>|#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|&(?=#?\w+;)|:(?=\/\/|-)|(?<=www)\./gu, "\\$&")
    .replace(/^[ \t]+/gm, (indent) => indent.replaceAll("\t", "    ").replaceAll(" ", "\u00a0"))
    .replace(/^[-+=]|(?<=^\d+)[.)](?=\s|$)/gm, "\\$&")
    .replace(/(?<=.)\n(?=.)/g, "  \n");
}

/** Changes each stretch of lines that is not a fenced code block. */
function outsideFences(markdown: string, change: (prose: string) => string): string {
  const stretches: { fence?: string; lines: string[] }[] = [{ lines: [] }];
  for (const line of markdown.split("\n")) {
    const open = stretches.at(-1)?.fence;
    const fence = /^[\s>]*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    if (fence && !open) stretches.push({ fence, lines: [] });
    stretches.at(-1)?.lines.push(line);
    if (open && fence?.startsWith(open)) stretches.push({ lines: [] });
  }
  return stretches
    .filter(({ lines }) => lines.length > 0)
    .map(({ fence, lines }) => (fence ? lines.join("\n") : change(lines.join("\n"))))
    .join("\n");
}

/** Code, an escape, an address and a bullet are passed over. What remains is a run of signs that could be emphasis. */
const RUNS = /`+[^`]+`+|\\.|https?:\/\/[^\s*]+|^[\s>]*\*(?= +[^\s*]| +\*+[^\s*])|(\*+|_+|~+)/g;
const BEFORE_OPENING = /^$|[\s(["“‘'«—–/|>*_~-]/;
const AFTER_OPENING = /[\p{L}\p{N}\p{Sc}(["“‘'«§`*_~]/u;
const NOT_BEFORE_CLOSING = /^$|[\s([\p{Sc}]/u;
const AFTER_CLOSING = /^$|[\s.,;:!?)\]"”’'»—–/|<*_~\p{Co}-]/u;

/** Emphasis wraps whole words, within one line. Any other star, underscore or tilde is part of the text. */
function escapeStraySigns(line: string): string {
  const open: { at: number; run: string }[] = [];
  const paired = new Set<number>();
  for (const { 1: run, index: at } of line.matchAll(RUNS)) {
    if (!run || run.length > 3 || (run.startsWith("~") && run.length !== 2)) continue;
    const [before, after] = [line.charAt(at - 1), line.charAt(at + run.length)];
    // One run can close two, as in `**bold and *italic***`.
    const closes = [1, 2].find((count) => open.slice(-count).reduce((all, { run }) => all + run, "") === run);
    if (closes && !NOT_BEFORE_CLOSING.test(before) && AFTER_CLOSING.test(after)) {
      for (const opener of open.splice(-closes)) paired.add(opener.at);
      paired.add(at);
    } else if (BEFORE_OPENING.test(before) && AFTER_OPENING.test(after)) open.push({ at, run });
  }
  return line.replace(RUNS, (whole, run: string | undefined, at: number) =>
    run && !paired.has(at) ? escaped(run) : whole,
  );
}

const PIPE = /(?<!\\)\|/;

/** A row's cells, with the indent and the outer pipes that stand around them. */
function splitRow(row: string): { start: string; cells: string[]; end: string } {
  const start = /^[\s>]*\|?/.exec(row)?.[0] ?? "";
  const cells = row.slice(start.length).split(PIPE);
  const end = cells.length > 1 && !cells.at(-1)?.trim() ? `|${cells.pop()}` : "";
  return { start, cells, end };
}

/** A viewer drops the cells that a row has too many. Pipes inside quotations become text, and then the last ones do. */
function fitRow(row: string, columns: number): string {
  if (splitRow(row).cells.length <= columns) return row;
  const { start, cells, end } = splitRow(
    row.replace(/"[^"]*"|“[^”]*”|`[^`]*`/g, (quoted) => quoted.split(PIPE).join("\\|")),
  );
  return start + [...cells.slice(0, columns - 1), cells.slice(columns - 1).join("\\|")].join("|") + end;
}

const isTableRule = (line: string): boolean => /^[-:|\s>]+$/.test(line) && line.includes("-") && line.includes("|");

function fitTableRows(lines: string[]): string[] {
  let columns = 0;
  return lines.map((line) => {
    if (/^[\s>]*$/.test(line)) columns = 0;
    else if (columns > 0) return fitRow(line, columns);
    else if (isTableRule(line)) columns = splitRow(line).cells.length;
    return line;
  });
}

/**
 * A model's Markdown, with the signs that belong to its words escaped: `1,200*12`, a redaction such as `[***]`,
 * `~5%`, `>50%`, `[Buyer]: Acme` and `[4](a)`. Headings, lists, tables and emphasis stay as they are.
 */
export function asWritten(markdown: string): string {
  const escapeLine = (line: string): string =>
    escapeStraySigns(line)
      .replace(/^(\s*)(>(?=[\d=\p{Sc}])|\[(?=[^\]]*\]:))/u, "$1\\$2")
      .replace(/`+[^`]+`+|(?<!\\)\](?=\((?![a-z][\w+.-]*:))/gi, (found) => (found === "]" ? "\\]" : found));
  return outsideFences(markdown, (prose) => fitTableRows(prose.split("\n").map(escapeLine)).join("\n"));
}

/** A viewer counts a list's items for itself, so a list that skips, such as clauses 4, 7 and 12, becomes paragraphs. */
export function withOwnNumbers(markdown: string): string {
  return outsideFences(markdown, (prose) => {
    const lines = prose.split("\n");
    const lists: { indent: number; items: { line: number; number: number }[] }[] = [];
    let open: typeof lists = [];
    for (const [line, text] of lines.entries()) {
      if (!text.trim()) continue;
      const [, { length: indent } = "", digits] = /^([\s>]*)(?:(\d{1,9})[.)]\s)?/.exec(text) ?? [];
      if (digits || !lines[line - 1]?.trim())
        open = open.filter((list) => list.indent < indent || (digits && list.indent === indent));
      if (!digits) continue;
      if (open.at(-1)?.indent !== indent) open.push(lists[lists.push({ indent, items: [] }) - 1] as (typeof lists)[0]);
      open.at(-1)?.items.push({ line, number: Number(digits) });
    }
    for (const { items } of lists) {
      if (items.every(({ number }, index) => number - index === items[0]?.number)) continue;
      for (const { line } of items) lines[line] = `${lines[line]}`.replace(/^([\s>]*)(\d+)/, "$1\n$1$2\\");
    }
    return lines.join("\n");
  });
}
