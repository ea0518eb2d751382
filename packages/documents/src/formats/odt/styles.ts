import type { XmlElement } from "../../containers/xml.ts";

const MAX_PARENTS = 32;

/** The styles of one part of an ODT file: the shared ones, and its own automatic ones. */
export class Styles {
  readonly outline: XmlElement | undefined;
  readonly #byName = new Map<string, XmlElement>();

  constructor(sheets: (XmlElement | undefined)[]) {
    const styles = sheets.flatMap((sheet) => sheet?.elements() ?? []);
    for (const style of styles) {
      const name = style.attribute("style:name");
      if (name) this.#byName.set(`${style.attribute("style:family") ?? "list"} ${name}`, style);
    }
    this.outline = styles.find(({ name }) => name === "text:outline-style");
  }

  list(name: string | undefined): XmlElement | undefined {
    return this.#byName.get(`list ${name}`);
  }

  /** The list style that a paragraph's style names. An empty name switches numbering off. */
  listNameOf(paragraph: XmlElement): string | undefined {
    return this.#inherited(paragraph, (style) => style.attribute("style:list-style-name"));
  }

  /** The value that an element's style gives to a property of its text. */
  textProperty(element: XmlElement, name: string): string | undefined {
    return this.#inherited(element, (style) => style.child("style:text-properties")?.attribute(name));
  }

  /** The same for a property of a paragraph as a whole. */
  paragraphProperty(element: XmlElement, name: string): string | undefined {
    return this.#inherited(element, (style) => style.child("style:paragraph-properties")?.attribute(name));
  }

  #inherited(element: XmlElement, read: (style: XmlElement) => string | undefined): string | undefined {
    const family = element.name === "text:p" || element.name === "text:h" ? "paragraph" : "text";
    let name = element.attribute("text:style-name");
    for (let depth = 0; name && depth < MAX_PARENTS; depth++) {
      const style = this.#byName.get(`${family} ${name}`);
      const value = style && read(style);
      if (value !== undefined) return value;
      name = style?.attribute("style:parent-style-name");
    }
    return undefined;
  }
}
