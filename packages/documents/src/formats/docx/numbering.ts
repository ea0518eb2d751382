import { LEVEL_COUNT, type Level, type List, type ListPosition } from "../../build/list-counter.ts";
import type { XmlElement } from "../../containers/xml.ts";
import { integerOf, stringOf, switchOf } from "./properties.ts";
import type { Styles } from "./styles.ts";

const MAX_PATTERN = 255;

/** The list definitions of a document (ECMA-376, 17.9). */
export class Numbering {
  readonly #styles: Styles;
  readonly #abstracts = new Map<number | undefined, XmlElement>();
  readonly #instances = new Map<number, XmlElement>();
  readonly #lists = new Map<number, List | undefined>();

  constructor(root: XmlElement | undefined, styles: Styles) {
    this.#styles = styles;
    for (const abstract of root?.elements("w:abstractNum") ?? []) {
      this.#abstracts.set(Number(abstract.attribute("w:abstractNumId")), abstract);
    }
    for (const instance of root?.elements("w:num") ?? []) {
      this.#instances.set(Number(instance.attribute("w:numId")), instance);
    }
  }

  /** The list and level that a `w:pPr` asks for, itself or through its style. */
  ofParagraph(properties: XmlElement | undefined): ListPosition | undefined {
    const style = this.#styles.ofParagraph(properties);
    const direct = properties?.child("w:numPr");
    const numId = integerOf(direct, "w:numId") ?? style.numId;
    const list = numId ? this.#list(numId) : undefined;
    if (!list) return undefined;
    const linked = (): number | undefined =>
      style.ids.map((id) => list.levels.findIndex((level) => level?.style === id)).find((level) => level >= 0);
    const ownLink = list.levels.findIndex((level) => level?.style === style.ids[0]);
    return { list, level: integerOf(direct, "w:ilvl") ?? (ownLink >= 0 ? ownLink : (style.level ?? linked() ?? 0)) };
  }

  /** The list that a LISTNUM field names. */
  named(name: string): List | undefined {
    for (const [numId, instance] of this.#instances) {
      if (stringOf(this.#abstractOf(instance), "w:name") === name) return this.#list(numId);
    }
    return undefined;
  }

  #list(numId: number): List | undefined {
    if (!this.#lists.has(numId)) {
      const instance = this.#instances.get(numId);
      const abstract = this.#definition(this.#abstractOf(instance));
      this.#lists.set(numId, instance && abstract && readList(instance, abstract));
    }
    return this.#lists.get(numId);
  }

  #abstractOf(instance: XmlElement | undefined): XmlElement | undefined {
    return this.#abstracts.get(integerOf(instance, "w:abstractNumId"));
  }

  /** A definition may only point to a numbering style, whose own list has the levels. */
  #definition(abstract: XmlElement | undefined): XmlElement | undefined {
    const link = stringOf(abstract, "w:numStyleLink");
    if (link === undefined) return abstract;
    const owner = [...this.#abstracts.values()].find((other) => stringOf(other, "w:styleLink") === link);
    return owner ?? this.#abstractOf(this.#instances.get(this.#styles.get(link).numId ?? 0)) ?? abstract;
  }
}

function readList(instance: XmlElement, abstract: XmlElement): List {
  const atLevel = (parent: XmlElement, name: string, index: number): XmlElement | undefined =>
    parent.elements(name).find((element) => Number(element.attribute("w:ilvl")) === index);
  const levels = Array.from({ length: LEVEL_COUNT }, (_, index): Level | undefined => {
    const override = atLevel(instance, "w:lvlOverride", index);
    const inherited = atLevel(abstract, "w:lvl", index);
    const level = override?.child("w:lvl") ?? inherited;
    if (!level) return undefined;
    const startOverride = integerOf(override, "w:startOverride");
    // Word puts a custom format inside mc:AlternateContent, ahead of its fallback.
    const [format] = level.descendants("w:numFmt");
    const look = level.child("w:rPr");
    return {
      start: startOverride ?? integerOf(level, "w:start") ?? integerOf(inherited, "w:start") ?? 0,
      format: format?.attribute("w:format") ?? format?.attribute("w:val") ?? "decimal",
      pattern: (stringOf(level, "w:lvlText") ?? "").slice(0, MAX_PATTERN),
      restartAfter: Math.min(integerOf(level, "w:lvlRestart") ?? index, index),
      isLegal: switchOf(level, "w:isLgl") ?? false,
      style: stringOf(level, "w:pStyle"),
      font: look?.child("w:rFonts")?.attribute("w:ascii"),
      hidden: switchOf(look, "w:vanish") ?? false,
      overridesStart: startOverride !== undefined,
    };
  });
  return { family: abstract.attribute("w:abstractNumId") ?? "", levels };
}
