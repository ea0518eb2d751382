import { formatNumber } from "../../build/number-formats.ts";
import type { XmlElement } from "../../containers/xml.ts";
import type { ListLabel } from "../../model/document.ts";
import type { Styles } from "./styles.ts";

/** OpenDocument names a format by a sample of it. These are the samples that LibreOffice writes. */
const FORMATS = new Map([
  ["a", "lowerLetter"],
  ["A", "upperLetter"],
  ["i", "lowerRoman"],
  ["I", "upperRoman"],
  ["", "none"],
  ["01, 02, 03, ...", "decimalZero"],
  ["1st, 2nd, 3rd, ...", "ordinal"],
  ["One, Two, Three, ...", "cardinalText"],
  ["First, Second, Third, ...", "ordinalText"],
  ["א, י, ק, ...", "hebrew1"],
  ["א, ב, ג, ...", "hebrew2"],
  ["أ, ب, ت, ...", "arabicAlpha"],
  ["ا, ب, ج, ...", "arabicAbjad"],
  ["а, б, .., аа, аб, ... (ru)", "russianLower"],
  ["А, Б, .., Аа, Аб, ... (ru)", "russianUpper"],
  ["一, 二, 三, ...", "chineseCountingThousand"],
  ["甲, 乙, 丙, ...", "ideographTraditional"],
  ["子, 丑, 寅, ...", "ideographZodiac"],
  ["ア, イ, ウ, ...", "aiueoFullWidth"],
  ["ｱ, ｲ, ｳ, ...", "aiueo"],
  ["イ, ロ, ハ, ...", "irohaFullWidth"],
  ["가, 나, 다, ...", "ganada"],
  ["ㄱ, ㄴ, ㄷ, ...", "chosung"],
  ["일, 이, 삼, ... (ko-x-digital)", "koreanDigital"],
  ["①, ②, ③, ...", "decimalEnclosedCircle"],
  ["ก, ข, ค, ...", "thaiLetters"],
  ["*, †, ‡, §, **, ††, ...", "chicago"],
]);
const MAX_LEVEL = 9;

type Counters = (number | undefined)[];

/** Where a paragraph stands in a list. */
export interface ListPlace {
  style: XmlElement | undefined;
  counters: Counters;
  level: number;
}

/** Computes list and heading numbers: OpenDocument 1.3 part 3, sections 5.3 and 16.32 to 16.37. */
export class Numbering {
  readonly #styles: Styles;
  readonly #byId = new Map<string | undefined, Counters>();
  readonly #lastOfStyle = new Map<XmlElement | undefined, Counters>();

  constructor(styles: Styles) {
    this.#styles = styles;
  }

  enterList(list: XmlElement, outer: ListPlace | undefined): ListPlace {
    const named = this.#styles.list(list.attribute("text:style-name"));
    if (outer) return { style: named ?? outer.style, counters: outer.counters, level: outer.level + 1 };
    const [paragraph] = named ? [] : [...list.descendants("text:p"), ...list.descendants("text:h")];
    const style = named ?? this.#styles.list(paragraph && this.#styles.listNameOf(paragraph));
    const continues = list.attribute("text:continue-numbering") === "true" || style === this.#styles.outline;
    const before = this.#byId.get(list.attribute("text:continue-list"));
    const counters = before ?? (continues ? this.#lastOfStyle.get(style) : undefined) ?? [];
    const id = list.attribute("xml:id");
    if (id) this.#byId.set(id, counters);
    this.#lastOfStyle.set(style, counters);
    return { style, counters, level: 0 };
  }

  /** A `text:numbered-paragraph` names its list and level itself. */
  placeOf(paragraph: XmlElement): ListPlace {
    const id = paragraph.attribute("text:list-id") ?? "";
    const counters = this.#byId.get(id) ?? [];
    this.#byId.set(id, counters);
    const style = this.#styles.list(paragraph.attribute("text:style-name"));
    return { style, counters, level: levelOf(paragraph, "text:level") };
  }

  /** A heading outside any list is numbered by the outline style. */
  heading(heading: XmlElement): ListLabel | undefined {
    const style = this.#styles.outline;
    if (heading.attribute("text:is-list-header") === "true" || this.#styles.listNameOf(heading) === "")
      return undefined;
    const counters = this.#lastOfStyle.get(style) ?? [];
    this.#lastOfStyle.set(style, counters);
    const restarts = heading.attribute("text:restart-numbering") === "true";
    const start = heading.attribute("text:start-value") ?? (restarts ? "1" : undefined);
    return nextLabel({ style, counters, level: levelOf(heading, "text:outline-level") }, start);
  }
}

/** Takes the next number at this place, or the number `startValue`. */
export function nextLabel(
  { style, counters, level }: ListPlace,
  startValue: string | undefined,
): ListLabel | undefined {
  const levels = new Map(style?.elements().map((entry) => [levelOf(entry, "text:level"), entry]));
  const start = (depth: number): number => Number(levels.get(depth)?.attribute("text:start-value") ?? 1);
  counters[level] = startValue ? Number(startValue) : (counters[level] ?? start(level) - 1) + 1;
  counters.length = level + 1;
  for (let depth = 0; depth < level; depth++) counters[depth] ??= start(depth);
  const own = levels.get(level);
  const labelled = (text: string, format = formatOf(own)): ListLabel | undefined =>
    text.trim() ? { text: text.trim(), format, list: style?.attribute("style:name") ?? "", level } : undefined;
  if (!own || /bullet|image/.test(own.name)) return labelled(own ? "•" : "", "bullet");

  const legal = own.attribute("loext:is-legal") === "true";
  const shown = (depth: number): string => showCounter(counters[depth] ?? start(depth), levels.get(depth), legal);
  const pattern = own.attribute("style:num-list-format") ?? own.attribute("loext:num-list-format");
  if (pattern) return labelled(pattern.replace(/%(\d+)%/g, (_, depth) => shown(Number(depth) - 1)));
  const count = Math.min(Number(own.attribute("text:display-levels")) || 1, level + 1);
  const parts = Array.from({ length: count }, (_, index) => shown(level + 1 - count + index)).filter(Boolean);
  const [prefix = "", suffix = ""] = [own.attribute("style:num-prefix"), own.attribute("style:num-suffix")];
  return labelled(prefix + (shown(level) && parts.join(".")) + suffix);
}

function formatOf(level: XmlElement | undefined): string {
  return FORMATS.get(level?.attribute("style:num-format") ?? "") ?? "decimal";
}

function showCounter(value: number, level: XmlElement | undefined, legal: boolean): string {
  const format = formatOf(level);
  if (legal) return formatNumber(value, "decimal");
  if (!format.endsWith("Letter") || level?.attribute("style:num-letter-sync") === "true" || !(value < 1e6)) {
    return formatNumber(value, format);
  }
  // After z come aa, ab, ac, where Word has aa, bb, cc.
  const lead = value > 26 ? showCounter(Math.floor((value - 1) / 26), level, legal) : "";
  return lead + formatNumber(((value - 1) % 26) + 1, format);
}

export function levelOf(element: XmlElement, attribute: string): number {
  return Math.max(0, Math.min(Math.trunc(Number(element.attribute(attribute)) || 1) - 1, MAX_LEVEL));
}
