import type { Range } from "@junior-sealed/documents/text";
import { mentionsNumber } from "./weighty-words.ts";

/** Something that a reply presents as a quotation. `text` is without the quotation marks and `>` signs. */
export interface QuotedPassage extends Range {
  text: string;
}

const CODE = /^ *(```|~~~)[\s\S]*?(?:^ *\1|(?![\s\S]))|`[^`\n]+`|\]\([^)\n]*\)/gm;
/** One paragraph of a block quote. It ends at a line that is empty or names the source. */
const BLOCK = /(?:^[ \t]*(?:[-*] +)?(?:> ?)+(?![ \t*_]*(?:[—–]|--|Source:|\[!))[ \t]*[^\s>].*\n?)+/gm;
const BLOCK_PREFIX = /^[ \t]*(?:[-*] +)?(?:> ?)+[ \t]*(?:[-*+] +)?/gm;
/** A block that is one quotation in marks, with at most a label before it and a citation after it. */
const MARKED_BLOCK = /^([^"“\n]{0,80}:[*_]* +|[*_]*)["“](.+)["”][*_.,;]*(?:\s*[([—–-][^"”]*)?$/s;
const CITATION =
  /\s+[*_]*(?:\((?:(?:clause|section|page|article|emphasis|§|p\.)|[^()]*\.(?:docx?|pdf|txt|rtf|odt)\b)(?:[^()]|\(\w+\))*\)|[—–] [^—–\n]*\.(?:docx?|pdf|txt|rtf|odt)\b.*)[*_.]*$/i;
const MARK = /["“”„«»「」'‘’]|\n[ \t]*\n|\n(?=[ \t]*(?:[-*|#]|\d+\.) )/g;

/** The quotations in a reply, in order: block quotes, and text in quotation marks that is more than a mere term. */
export function quotedPassages(reply: string): QuotedPassage[] {
  const blank = (text: string): string => text.replace(/[^\n]/g, " ");
  const prose = reply.replace(CODE, (code) =>
    /^ *(?:```|~~~)/.test(code) ? blank(code) : code.replace(/["“”'‘’]/g, " "),
  );
  const blocks = [...prose.matchAll(BLOCK)].flatMap((match) => blockRanges(match[0], match.index));
  return [...blocks, ...markedRanges(prose.replace(BLOCK, blank))]
    .map((range) => ({ ...range, text: withoutPrefixes(reply.slice(range.start, range.end)) }))
    .filter(({ text }) => isPassage(text))
    .sort((a, b) => a.start - b.start);
}

function withoutPrefixes(text: string): string {
  return text.replace(BLOCK_PREFIX, (prefix, offset: number) => (offset === 0 ? prefix : ""));
}

function blockRanges(block: string, offset: number): Range[] {
  const prefix = block.match(BLOCK_PREFIX)?.[0].length ?? 0;
  const body = block.slice(prefix).trimEnd();
  const [, label = "", inner] = MARKED_BLOCK.exec(body) ?? [];
  const several = markedRanges(body).filter(({ start, end }) => isPassage(body.slice(start, end)));
  const marked = inner && { start: label.length + 1, end: label.length + 1 + inner.length };
  let ranges = [marked || { start: 0, end: body.replace(CITATION, "").length }];
  // `"one passage" and "another"` starts and ends with a mark too.
  if (marked && several.length > 1 && several.at(-1)?.end === marked.end) ranges = several;
  return ranges.map(({ start, end }) => ({ start: offset + prefix + start, end: offset + prefix + end }));
}

/** What stands between the outermost pairs of quotation marks. A mark left open ends with its paragraph. */
function markedRanges(prose: string): Range[] {
  const ranges: Range[] = [];
  let open: { single: boolean; at: number }[] = [];
  for (const { 0: mark, index: at } of prose.matchAll(MARK)) {
    if (mark.startsWith("\n")) {
      open = [];
      continue;
    }
    const single = "'‘’".includes(mark);
    const before =
      prose
        .slice(Math.max(0, at - 4), at)
        .replace(/[*_]+$/, "")
        .at(-1) ?? " ";
    const after = prose[at + 1] ?? " ";
    const opener = open.findLastIndex((other) => other.single === single);
    const followsOpening =
      /[\s([—–]/.test(before) || open.at(-1)?.at === at - 1 || (opener < 0 && !single && !/\d/.test(before));
    const opens = "„«「".includes(mark) || (`"“'‘`.includes(mark) && followsOpening && /\S/.test(after));
    const first = open[opener];
    if (opens) {
      open.push({ single, at });
    } else if (first && !(single && isApostrophe(prose, at))) {
      open.length = opener;
      while ((ranges.at(-1)?.start ?? -1) > first.at) ranges.pop();
      ranges.push({ start: first.at + 1, end: at });
    }
  }
  return ranges;
}

/** As in `Buyer's`, or in `days' notice'`, where a later mark closes the quotation. */
function isApostrophe(prose: string, at: number): boolean {
  const rest = prose.slice(at + 1, at + 2000);
  if (/^[\p{L}\p{N}]/u.test(rest)) return true;
  return prose[at - 1] === "s" && /^ (?:[^'‘’\n]|\p{L}['’]\p{L})*[^\s'‘’]['’](?!\p{L})/u.test(rest);
}

/** One or two words in quotation marks are a term or a search word, unless they state a number. */
function isPassage(text: string): boolean {
  const words = text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|\S*[\p{L}\p{N}]\S*/gu)?.length ?? 0;
  return words >= 3 || (words === 2 && mentionsNumber(text)) || /\p{Sc}\d|\d%/u.test(text);
}
