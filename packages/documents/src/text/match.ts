// The one matcher. `grep`, Find and the quotation check all look for words here, so all of them find a phrase however
// the document spells its spaces, quotes and dashes, and across line ends, tracked changes and our own marks.
import type { Version } from "../model/query.ts";
import {
  DASHES,
  DOUBLE_QUOTES,
  FIXED_SPACES,
  foldAccents,
  INVISIBLES,
  LOOSE_ACCENTS,
  SINGLE_QUOTES,
  UNSPACED,
} from "./look-alikes.ts";
import { lastAtMost, lineEndAt, type Range } from "./places.ts";
import type { PrintedDocument } from "./printed.ts";
import { CELL_SIGN, GAP_REACH, sourceRange, type WordingOptions, wordingsOf } from "./wording.ts";

export interface PatternOptions {
  literal?: boolean;
  /** Accents are then optional too. */
  ignoreCase?: boolean;
}

export interface Pattern extends WordingOptions {
  expression: RegExp;
  /** The pattern as a plain regular expression, before it was loosened. */
  source: string;
}

/** A match, as offsets in the printed text. */
export interface Match extends Range {
  version: Version;
}

/** A class, a bar between spaces, a run of spaces with the quantifier's first character, an escape, or one character. */
const TOKEN = /\[\^?(?:\[:\w+:\]|\\.|[^\]\\])*\]| \\\|(?: \\\|)* (?![*+?{])|(?:\\?[ \u00a0\u202f])+[*+?{]?|\\?./gsu;
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]$`);
const UNSEEN = new RegExp(`[${INVISIBLES}]`, "g");
const LOOSE_ACCENT = new RegExp(`[${LOOSE_ACCENTS}]`, "g");
/** An accent inside a class or an escape is meant exactly, and folding it would change what the pattern says. */
const SPELLS_ACCENTS = /(?<!\\)\[[^\]]*[^\0-\x7f]|\\[pPux]/;
const LETTER = "[\\w\\u00c0-\\u024f\\u0300-\\u052f]";
/** JavaScript's own `\b` takes an accented letter for the end of a word. */
const WORD_EDGE = `(?:(?<=${LETTER})(?!${LETTER})|(?<!${LETTER})(?=${LETTER}))`;
/** JavaScript would read these as lists of characters, and quietly find nothing. */
const POSIX_CLASSES: Record<string, string> = {
  alpha: "A-Za-z",
  alnum: "A-Za-z0-9",
  digit: "0-9",
  lower: "a-z",
  upper: "A-Z",
  space: "\\s",
  blank: " \\t",
  punct: "!-/:-@\\[-`{-~",
};

/** Throws a SyntaxError when `pattern` is not literal and is no regular expression. */
export function compilePattern(pattern: string, { literal, ignoreCase }: PatternOptions): Pattern {
  const inlineFlag = !literal && pattern.startsWith("(?i)");
  const anyCase = ignoreCase || inlineFlag;
  const typed = (literal ? escapePattern(pattern) : pattern.slice(inlineFlag ? "(?i)".length : 0)).normalize();
  const withoutAccents = anyCase && (literal || !SPELLS_ACCENTS.test(typed));
  const seen = typed.replace(UNSEEN, "");
  const source = (withoutAccents ? foldAccents(seen).replace(LOOSE_ACCENT, "") : seen) || typed;
  // Unicode mode is slower, and rejects harmless escapes such as \", so it is on only where it is needed.
  const unicode = !literal && /\\[pPu]\{/.test(source);
  // Checked as typed first: the brackets that loosening adds could close one that was left open.
  new RegExp(source);
  const expression = new RegExp(loosen(source).join(""), `gm${anyCase ? "i" : ""}${unicode ? "u" : ""}`);
  return { expression, source, withoutAccents, nearGaps: isShortPhrase(source) };
}

export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Whether it is only short plain phrases, whose matches lie well within reach of any gap that they cross. */
function isShortPhrase(source: string): boolean {
  const phrases = source.replace(/\\\W/g, "_").split("|");
  return phrases.every(
    (phrase) => /[^\s_]/.test(phrase) && phrase.length <= GAP_REACH / 3 && !/[\\^$.*+?()[{\0]/.test(phrase),
  );
}

/** The pieces of an expression that finds `source` however a document sets it. */
function loosen(source: string, quotes = [SINGLE_QUOTES, DOUBLE_QUOTES]): string[] {
  const tokens = source.match(TOKEN) ?? [];
  const hasAccents = /[^\0-\x7f]/.test(source);
  const isWordy = (token = ""): boolean => IS_UNSPACED.test(token) || /^[\p{L}\p{N}]$/u.test(token);
  return tokens.map((token, index) => {
    const [before = "", after = ""] = [tokens[index - 1], tokens[index + 1]];
    if (token.length > 1 && token.startsWith("[")) return loosenClass(token);
    if (token === "\\b") return hasAccents ? WORD_EDGE : token;
    if (token.startsWith(" \\|")) {
      const space = `[^\\S${CELL_SIGN}]*`;
      return space + `[|${CELL_SIGN}]${space}`.repeat((token.length - 1) / 3);
    }
    if (/^\\?[ \u00a0\u202f]/.test(token)) {
      const least = IS_UNSPACED.test(before) || IS_UNSPACED.test(after) ? "*" : "+";
      // `\s+` under a second quantifier would backtrack without end.
      return `\\s${/[*+?{]$/.exec(token)?.[0] ?? least}`;
    }
    const character = token.length > 1 ? token.replace(/^\\/, "") : token;
    const alike = quotes.find((kinds) => kinds.includes(character));
    if (alike) return `[${alike}]`;
    if (DASHES.includes(character)) return `(?:[${DASHES}]\\n*)`;
    const decomposed = character.normalize("NFD");
    const own = decomposed === character ? token : `(?:${character}|${decomposed})`;
    const mayWrap = (IS_UNSPACED.test(token) && isWordy(before)) || (IS_UNSPACED.test(before) && isWordy(token));
    return mayWrap ? `(?:\\s*${own})` : own;
  });
}

function loosenClass(token: string): string {
  const opening = token.startsWith("[^") ? "[^" : "[";
  const members = token
    .slice(opening.length, -1)
    .replace(/\[:(\w+):\]/g, (whole, name: string) => POSIX_CLASSES[name] ?? whole)
    .replace(/^-/, "\\-");
  const alike = [SINGLE_QUOTES, DOUBLE_QUOTES, ` ${FIXED_SPACES}`].filter((kinds) =>
    [...kinds].some((kind) => members.includes(kind)),
  );
  return `${opening}${alike.join("")}${members}]`;
}

/**
 * Every match in any version of the document, in order. Where several versions match at one spot, the live one is
 * given. A match that follows another on its line by less than `apart` characters counts as part of that one.
 */
export function findMatches(document: PrintedDocument, pattern: Pattern, apart = 0): Match[] {
  let matches: Match[] = [];
  for (const wording of wordingsOf(document, pattern)) {
    const known = matches;
    const fresh = matchesIn(wording.text, pattern.expression, apart)
      .map((match) => ({ ...sourceRange(wording, match), version: wording.version }))
      .filter((match) => !isBeside(known, match, document.text, apart));
    if (fresh.length > 0) matches = known.concat(fresh).sort((a, b) => a.start - b.start);
  }
  return matches;
}

function matchesIn(text: string, pattern: RegExp, apart: number): Range[] {
  const matches: Range[] = [];
  let lineEnd = -1;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match && match.index < text.length; match = pattern.exec(text)) {
    // White space at either end may reach into other lines, which are no part of the match.
    const words = match[0].trim();
    const start = words ? match.index + match[0].indexOf(words) : match.index;
    const end = start + words.length;
    // What stands where a mark was cut out is no text, whatever pattern happens to match it.
    if (!words.includes("\0") && text[start] !== "\0" && text[start + 1] !== "\0") matches.push({ start, end });
    if (lineEnd < end) lineEnd = lineEndAt(text, end);
    pattern.lastIndex = Math.max(Math.min(lineEnd + 1, end + apart), match.index + 1);
  }
  return matches;
}

function isBeside(known: Match[], match: Match, text: string, apart: number): boolean {
  const index = lastAtMost(known, match.start, ({ start }) => start);
  const near = (first?: Range, second?: Range): boolean =>
    first !== undefined &&
    second !== undefined &&
    (second.start === first.start || second.start - first.end < apart) &&
    !text.slice(first.end, second.start).includes("\n");
  return near(known[index], match) || near(match, known[index + 1]);
}

const CASED = "[a-z\\u00c0-\\u052f]";
/** A word's hyphen at the end of a line, the number of a note after a word, or Markdown's asterisks in a text file. */
const UNQUOTED = String.raw`(?:(?<=${CASED})-\n+(?=${CASED})|(?<=${CASED}{3}|[.,;:)”"])[⁰¹²³⁴-⁹]+|(?<!\d)\*{1,3}\s??|\*{1,3}(?!\d))??`;
const HAS_UNQUOTED = /-\n|[*⁰¹²³⁴-⁹]/;
/** A long passage is matched in parts, since one expression for it would be slow to compile, or too large. */
const PIECES = { first: 6, later: 40 };
/** How much text a part can cover, white space included. */
const LONGEST_PART = 500;

/** Words that someone quotes. Case is ignored here, and so are the kinds of quotation mark, which swap when nested. */
export class Phrase {
  readonly #opening: RegExp;
  /** Each is compiled when first needed, since most places differ in their first words. */
  readonly #rest: { pieces: string[]; plain?: RegExp; tolerant?: RegExp }[] = [];

  /** `words` must not be empty. */
  constructor(words: string) {
    const pieces = loosen(escapePattern(words.normalize().replace(UNSEEN, "")), [SINGLE_QUOTES + DOUBLE_QUOTES]);
    this.#opening = new RegExp(pieces.slice(0, PIECES.first).join(UNQUOTED), "gi");
    for (let at = PIECES.first; at < pieces.length; at += PIECES.later) {
      this.#rest.push({ pieces: pieces.slice(at, at + PIECES.later) });
    }
  }

  /** Each place where the words stand in `text`, of those that start within `range`. */
  *find(text: string, { start, end }: Range = { start: 0, end: text.length }): Generator<Range> {
    const window = text.slice(0, end + LONGEST_PART);
    for (let from = start; from <= end; from++) {
      this.#opening.lastIndex = from;
      const opening = this.#opening.exec(window);
      if (!opening || opening.index > end) return;
      from = opening.index;
      const passageEnd = this.#endOfRest(text, this.#opening.lastIndex);
      if (passageEnd !== undefined) yield { start: from, end: passageEnd };
    }
  }

  #endOfRest(text: string, start: number): number | undefined {
    let at = start;
    const advances = (expression: RegExp): boolean => {
      expression.lastIndex = at;
      if (!expression.test(text)) return false;
      at = expression.lastIndex;
      return true;
    };
    for (const part of this.#rest) {
      part.plain ??= new RegExp(part.pieces.join(""), "iy");
      if (advances(part.plain)) continue;
      if (!HAS_UNQUOTED.test(text.slice(at, at + 2 * PIECES.later))) return undefined;
      part.tolerant ??= new RegExp(UNQUOTED + part.pieces.join(UNQUOTED), "iy");
      if (!advances(part.tolerant)) return undefined;
    }
    return at;
  }
}
