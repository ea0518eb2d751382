import type { ListLabel, Mark } from "../model/document.ts";
import { hasMark } from "../model/query.ts";
import { formatNumber } from "./number-formats.ts";
import { symbolText } from "./symbols.ts";

export const LEVEL_COUNT = 9;

export interface Level {
  start: number;
  format: string;
  /** Such as `%1.%2`. */
  pattern: string;
  /** It starts again after a paragraph at any level whose index is lower than this. */
  restartAfter: number;
  /** Legal numbering: every level in the label is in Arabic numerals. */
  isLegal: boolean;
  style: string | undefined;
  font: string | undefined;
  hidden: boolean;
  /** Its first use in this list starts again from `start`. */
  overridesStart: boolean;
}

/** Lists with the same `family` share their counters. */
export interface List {
  family: string;
  levels: (Level | undefined)[];
}

export interface ListPosition {
  list: List;
  level: number;
}

/** Counts numbered paragraphs in document order, as Word does when it lays them out. */
export class ListCounter {
  /** By family and level. Undefined until the level is used, and again once it has restarted. */
  readonly #values = new Map<string, (number | undefined)[]>();
  readonly #overridesUsed = new Set<Level>();
  /** Where the last number stood, which a LISTNUM field goes on from. */
  latest: ListPosition | undefined;

  /** Takes the next number at this level, or the number `startAt`. */
  next(list: List, index: number, startAt?: number): ListLabel | undefined {
    const level = list.levels[index];
    if (!level) return undefined;
    const values = this.#values.get(list.family) ?? [];
    this.#values.set(list.family, values);
    for (const [other, definition] of list.levels.entries()) {
      // A skipped level counts as used: a list that opens with 1.1 goes on with 2.
      if (other < index && values[other] === undefined && definition) values[other] = this.#first(definition);
      if (other > index && index < (definition?.restartAfter ?? other)) values[other] = undefined;
    }
    const current = level.overridesStart && !this.#overridesUsed.has(level) ? undefined : values[index];
    values[index] = startAt ?? (current === undefined ? this.#first(level) : current + 1);
    if (level.format !== "bullet") this.latest = { list, level: index };
    const text = level.hidden ? "" : labelText(list, level, values).replace(/\s+/g, " ").trim();
    return text ? { text, format: level.format, list: list.family, level: index } : undefined;
  }

  #first(level: Level): number {
    this.#overridesUsed.add(level);
    return level.start;
  }
}

/** A deleted paragraph keeps the number that it had, and the others close up, as under Word's All Markup. */
export class TrackedListCounter {
  /** The numbers with tracked changes accepted. */
  readonly current = new ListCounter();
  /** The numbers as they stood before those changes. */
  readonly original = new ListCounter();

  /** `before` differs from `now` when a tracked change moved the paragraph to another list or level. */
  next(
    now: ListPosition | undefined,
    before: ListPosition | undefined,
    endMarks: readonly Mark[] | undefined,
  ): ListLabel | undefined {
    const original =
      before && !hasMark(endMarks, "inserted") ? this.original.next(before.list, before.level) : undefined;
    return hasMark(endMarks, "deleted") ? original : now && this.current.next(now.list, now.level);
  }
}

function labelText(list: List, level: Level, values: (number | undefined)[]): string {
  if (level.format === "bullet") {
    // Word's second-level bullet is the letter o in Courier New.
    if (level.pattern === "o" && !level.font?.startsWith("Wingdings")) return "◦";
    return symbolText(level.pattern, level.font ?? (/[\uf000-\uf0ff]/.test(level.pattern) ? "Symbol" : undefined));
  }
  return level.pattern.replace(/%([1-9])/g, (_, digit: string) => {
    const index = Number(digit) - 1;
    const source = list.levels[index];
    if (!source) return "";
    const keepsFormat =
      !level.isLegal || source.format === "decimalZero" || (source === level && source.format === "none");
    return formatNumber(values[index] ?? source.start, keepsFormat ? source.format : "decimal");
  });
}
