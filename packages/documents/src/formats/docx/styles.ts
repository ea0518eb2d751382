import type { XmlElement } from "../../containers/xml.ts";
import type { Emphasis } from "./paragraphs.ts";
import { integerOf, isOn, stringOf } from "./properties.ts";

/** What a style says, with all that it inherits, of the properties that change how text reads. */
export interface Style {
  /** Its own id, then those it is based on. */
  ids: string[];
  name: string;
  numId?: number | undefined;
  level?: number | undefined;
  outlineLevel?: number | undefined;
  align?: string | undefined;
  look: Partial<RunProperties>;
}

/** What a run's formatting means for how it reads. */
export interface RunProperties extends Record<(typeof TOGGLES)[number], boolean> {
  underline: boolean;
  script: Emphasis["script"];
  font: string | undefined;
}

const TOGGLES = ["hidden", "struck", "bold", "italic"] as const;
const SCRIPTS: Record<string, Emphasis["script"]> = { superscript: "super", subscript: "sub" };

const MAX_INHERITANCE = 50;

/** Only what this `w:rPr` itself sets. */
function lookOf(format: XmlElement | undefined): Partial<RunProperties> {
  const look: Partial<RunProperties> = {};
  for (const property of format?.children ?? []) {
    if (typeof property === "string") continue;
    const value = (): string => property.attribute("w:val") ?? "1";
    const { name } = property;
    if (name === "w:vanish") look.hidden = isOn(value());
    else if (name === "w:strike" || name === "w:dstrike") look.struck = isOn(value()) || look.struck === true;
    else if (name === "w:b") look.bold = isOn(value());
    else if (name === "w:i") look.italic = isOn(value());
    else if (name === "w:u") look.underline = value() !== "none";
    else if (name === "w:vertAlign") look.script = Object.hasOwn(SCRIPTS, value()) ? SCRIPTS[value()] : undefined;
    // Text that is raised by three points or more, and not through vertAlign, is a superscript set by hand.
    else if (name === "w:position" && Number(value()) >= 6) look.script = "super";
    else if (name === "w:rFonts") {
      const font = property.attribute("w:asciiTheme") ?? property.attribute("w:ascii") ?? property.attribute("w:hAnsi");
      if (font !== undefined) look.font = font;
    }
  }
  return look;
}

export class Styles {
  readonly #elements = new Map<string, XmlElement>();
  readonly #resolved = new Map<string, Style>();
  readonly #defaultParagraph: string = "";
  readonly #defaults: Partial<RunProperties>;

  constructor(root: XmlElement | undefined) {
    for (const element of root?.elements("w:style") ?? []) {
      const id = element.attribute("w:styleId") ?? "";
      this.#elements.set(id, element);
      if (element.attribute("w:type") === "paragraph" && isOn(element.attribute("w:default"))) {
        this.#defaultParagraph = id;
      }
    }
    this.#defaults = lookOf(root?.child("w:docDefaults")?.child("w:rPrDefault")?.child("w:rPr"));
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
    const style: Style = {
      ids: [id, ...(base?.ids.slice(0, MAX_INHERITANCE) ?? [])],
      name: stringOf(element, "w:name") ?? id,
      numId: integerOf(properties?.child("w:numPr"), "w:numId") ?? base?.numId,
      level: integerOf(properties?.child("w:numPr"), "w:ilvl") ?? base?.level,
      outlineLevel: integerOf(properties, "w:outlineLvl") ?? base?.outlineLevel,
      align: stringOf(properties, "w:jc") ?? base?.align,
      look: { ...base?.look, ...lookOf(element?.child("w:rPr")) },
    };
    this.#resolved.set(id, style);
    return style;
  }

  /** Direct formatting decides. Between a paragraph's style and a run's, each one toggles (ECMA-376, 17.7.3). */
  look(paragraph: Style, format: XmlElement | undefined): Partial<RunProperties> {
    const id = stringOf(format, "w:rStyle");
    const run = id === undefined ? {} : this.get(id).look;
    const styled = { ...this.#defaults, ...paragraph.look, ...run };
    for (const toggle of id === undefined ? [] : TOGGLES) {
      if (run[toggle] !== undefined) styled[toggle] = !paragraph.look[toggle] !== !run[toggle];
    }
    return format ? Object.assign(styled, lookOf(format)) : styled;
  }
}
