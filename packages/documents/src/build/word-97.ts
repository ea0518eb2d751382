import type { Run } from "../model/document.ts";
import type { Level } from "./list-counter.ts";
import type { Look } from "./story.ts";
import { characterAt, symbolText } from "./symbols.ts";

/** MSONFC, the numbers by which .doc and RTF name a number format: [MS-OSHARED] 2.2.1.3. */
const FORMATS = new Map([
  [1, "upperRoman"],
  [2, "lowerRoman"],
  [3, "upperLetter"],
  [4, "lowerLetter"],
  [5, "ordinal"],
  [6, "cardinalText"],
  [7, "ordinalText"],
  [8, "hex"],
  [9, "chicago"],
  [10, "ideographDigital"],
  [11, "japaneseCounting"],
  [12, "aiueo"],
  [14, "decimalFullWidth"],
  [18, "decimalEnclosedCircle"],
  [20, "aiueoFullWidth"],
  [21, "irohaFullWidth"],
  [22, "decimalZero"],
  [23, "bullet"],
  [24, "ganada"],
  [25, "chosung"],
  [26, "decimalEnclosedFullstop"],
  [27, "decimalEnclosedParen"],
  [28, "decimalEnclosedCircleChinese"],
  [30, "ideographTraditional"],
  [31, "ideographZodiac"],
  [33, "taiwaneseCounting"],
  [35, "taiwaneseCountingThousand"],
  [37, "chineseCounting"],
  [39, "chineseCountingThousand"],
  [41, "koreanDigital"],
  [45, "hebrew1"],
  [46, "arabicAlpha"],
  [47, "hebrew2"],
  [48, "arabicAbjad"],
  [51, "hindiNumbers"],
  [53, "thaiLetters"],
  [54, "thaiNumbers"],
  [57, "numberInDash"],
  [58, "russianLower"],
  [59, "russianUpper"],
  [255, "none"],
]);
const MAX_PATTERN = 255;
const MAX_INSTRUCTION = 500;

/** A list level as .doc and RTF store it. In its pattern the characters 0 to 8 stand for those levels' counters. */
export function binaryLevel(
  format: number,
  stored: Pick<Level, "start" | "pattern" | "isLegal" | "restartAfter">,
): Level {
  return {
    ...stored,
    format: FORMATS.get(format) ?? "decimal",
    pattern: stored.pattern.slice(0, MAX_PATTERN).replace(/[^\t-\uffff]/g, (level) => `%${level.charCodeAt(0) + 1}`),
    style: undefined,
    font: undefined,
    hidden: false,
    overridesStart: false,
  };
}

/** The day of a DTTM, in which .doc and RTF pack a time, as YYYY-MM-DD. */
export function packedDay(time: number | undefined): string | undefined {
  if (!time) return undefined;
  const parts = [1900 + ((time >> 20) & 511), (time >> 16) & 15, (time >> 11) & 31];
  return parts.map((part) => String(part).padStart(2, "0")).join("-");
}

/**
 * What a field shows that Word draws from its instruction alone, and so stores no result for: a symbol, or a word with
 * its reading set above it.
 */
export function runsOfInstruction(instruction: string, look: Look): Run[] {
  const short = instruction.slice(0, MAX_INSTRUCTION);
  const code = /^\s*SYMBOL\s+(\d+|0x[\da-f]+)/i.exec(short)?.[1];
  const font = /\\f\s+(?:"([^"]*)"|(\S+))/.exec(short);
  if (code) return [{ ...look, text: symbolText(characterAt(Number(code)), font?.[1] ?? font?.[2]) }];
  const [, reading, base] = /^\s*EQ\b.*\\o[^(]*\(\s*\\s\\(?:up|do)\s*\d*\((.*?)\)[,;](.*)\)/is.exec(short) ?? [];
  if (base === undefined) return [];
  return [
    { ...look, text: base },
    { ...look, text: reading ?? "", role: "ruby" },
  ];
}

/** Text that is moved by this many half points from its line stands as a superscript or subscript would. */
export function scriptOfPosition(halfPoints: number): Run["script"] {
  return Math.abs(halfPoints) < 6 ? undefined : halfPoints > 0 ? "super" : "sub";
}
