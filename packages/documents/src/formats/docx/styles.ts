import type { XmlElement } from "../../containers/xml.ts";
import { integerOf, isOn, stringOf, switchOf } from "./model.ts";

/** What a style says, with all that it inherits, of the properties that change how text reads. */
export interface Style {
  /** Its own id, then those it is based on. */
  ids: string[];
  name: string;
  numId?: number | undefined;
  level?: number | undefined;
  outlineLevel?: number | undefined;
  hidden?: boolean | undefined;
  struck?: boolean | undefined;
}

const MAX_INHERITANCE = 50;

function isStruck(format: XmlElement | undefined): boolean | undefined {
  const single = switchOf(format, "w:strike");
  return single || (switchOf(format, "w:dstrike") ?? single);
}

export class Styles {
  readonly #elements = new Map<string, XmlElement>();
  readonly #resolved = new Map<string, Style>();
  readonly #defaultParagraph: string = "";
  readonly #hiddenByDefault: boolean | undefined;

  constructor(root: XmlElement | undefined) {
    for (const element of root?.elements("w:style") ?? []) {
      const id = element.attribute("w:styleId") ?? "";
      this.#elements.set(id, element);
      if (element.attribute("w:type") === "paragraph" && isOn(element.attribute("w:default"))) {
        this.#defaultParagraph = id;
      }
    }
    this.#hiddenByDefault = switchOf(root?.child("w:docDefaults")?.child("w:rPrDefault")?.child("w:rPr"), "w:vanish");
  }

  /** The style that a `w:pPr` names, or the default one. */
  ofParagraph(properties: XmlElement | undefined): Style {
    const id = stringOf(properties, "w:pStyle");
    return this.get(id !== undefined && this.#elements.has(id) ? id : this.#defaultParagraph);
  }

  get(id: string, depth = 0): Style {
    const known = this.#resolved.get(id);
    if (known) return known;
    const element = this.#elements.get(id);
    const baseId = stringOf(element, "w:basedOn");
    const base = baseId !== undefined && depth < MAX_INHERITANCE ? this.get(baseId, depth + 1) : undefined;
    const properties = element?.child("w:pPr");
    const format = element?.child("w:rPr");
    const style: Style = {
      ids: [id, ...(base?.ids.slice(0, MAX_INHERITANCE) ?? [])],
      name: stringOf(element, "w:name") ?? id,
      numId: integerOf(properties?.child("w:numPr"), "w:numId") ?? base?.numId,
      level: integerOf(properties?.child("w:numPr"), "w:ilvl") ?? base?.level,
      outlineLevel: integerOf(properties, "w:outlineLvl") ?? base?.outlineLevel,
      hidden: switchOf(format, "w:vanish") ?? base?.hidden,
      struck: isStruck(format) ?? base?.struck,
    };
    this.#resolved.set(id, style);
    return style;
  }

  /** Direct formatting decides. Between a paragraph's style and a run's, each one toggles (ECMA-376, 17.7.3). */
  look(paragraph: Style, format: XmlElement | undefined): { hidden: boolean; struck: boolean } {
    const id = stringOf(format, "w:rStyle");
    const run = id === undefined ? undefined : this.get(id);
    const styleHides = paragraph.hidden === undefined && run?.hidden === undefined ? this.#hiddenByDefault : undefined;
    return {
      hidden: switchOf(format, "w:vanish") ?? styleHides ?? !paragraph.hidden !== !run?.hidden,
      struck: isStruck(format) ?? !paragraph.struck !== !run?.struck,
    };
  }
}
