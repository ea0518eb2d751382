import type { Level } from "./list-counter.ts";

/** MSONFC, the numbers by which .doc and RTF name a number format: [MS-OSHARED] 2.2.1.3. */
const FORMATS = new Map([
  [1, "upperRoman"],
  [2, "lowerRoman"],
  [3, "upperLetter"],
  [4, "lowerLetter"],
  [5, "ordinal"],
  [6, "cardinalText"],
  [7, "ordinalText"],
  [22, "decimalZero"],
  [23, "bullet"],
  [255, "none"],
]);
const MAX_PATTERN = 255;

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
