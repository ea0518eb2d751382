const TRANSITIONAL = "http://schemas.openxmlformats.org";
const STRICT = "http://purl.oclc.org/ooxml";
const ODF = "urn:oasis:names:tc:opendocument:xmlns";

/** The prefix under which we know each namespace, whatever a file calls it. Strict and Transitional share theirs. */
const KNOWN_PREFIXES = new Map<string, string>([
  [`${TRANSITIONAL}/wordprocessingml/2006/main`, "w"],
  [`${STRICT}/wordprocessingml/main`, "w"],
  [`${TRANSITIONAL}/officeDocument/2006/relationships`, "r"],
  [`${STRICT}/officeDocument/relationships`, "r"],
  [`${TRANSITIONAL}/officeDocument/2006/math`, "m"],
  [`${STRICT}/officeDocument/math`, "m"],
  [`${TRANSITIONAL}/drawingml/2006/main`, "a"],
  [`${STRICT}/drawingml/main`, "a"],
  [`${TRANSITIONAL}/drawingml/2006/wordprocessingDrawing`, "wp"],
  [`${STRICT}/drawingml/wordprocessingDrawing`, "wp"],
  [`${TRANSITIONAL}/drawingml/2006/diagram`, "dgm"],
  [`${STRICT}/drawingml/diagram`, "dgm"],
  [`${TRANSITIONAL}/drawingml/2006/chart`, "c"],
  [`${STRICT}/drawingml/chart`, "c"],
  [`${TRANSITIONAL}/presentationml/2006/main`, "p"],
  [`${STRICT}/presentationml/main`, "p"],
  ["http://schemas.microsoft.com/office/powerpoint/2018/8/main", "p188"],
  [`${TRANSITIONAL}/spreadsheetml/2006/main`, ""],
  [`${STRICT}/spreadsheetml/main`, ""],
  [`${TRANSITIONAL}/package/2006/relationships`, ""],
  [`${TRANSITIONAL}/package/2006/content-types`, ""],
  [`${TRANSITIONAL}/markup-compatibility/2006`, "mc"],
  ["http://schemas.microsoft.com/office/word/2010/wordml", "w14"],
  ["http://schemas.microsoft.com/office/word/2012/wordml", "w15"],
  ["urn:schemas-microsoft-com:vml", "v"],
  ["urn:schemas-microsoft-com:office:office", "o"],
  ["http://purl.org/dc/elements/1.1/", "dc"],
  ...["office", "text", "table", "style", "drawing", "manifest"].map((name): [string, string] => [
    `${ODF}:${name}:1.0`,
    name === "drawing" ? "draw" : name,
  ]),
]);

/** The namespace declarations in force at one place of an XML file. */
export class NameScope {
  readonly source: string;
  /** Only the prefixes that the file spells differently from us. */
  readonly #renamed: ReadonlyMap<string, string>;

  constructor(source: string, renamed: ReadonlyMap<string, string> = new Map()) {
    this.source = source;
    this.#renamed = renamed;
  }

  /** True when every name is written as we know it, which is so in nearly every file. */
  get isPlain(): boolean {
    return this.#renamed.size === 0;
  }

  /** The scope inside an element with these attributes. */
  within(attributes: Iterable<[string, string]>): NameScope {
    let renamed: Map<string, string> | undefined;
    for (const [name, uri] of attributes) {
      if (name !== "xmlns" && !name.startsWith("xmlns:")) continue;
      const written = name.slice("xmlns:".length);
      const known = KNOWN_PREFIXES.get(uri) ?? written;
      if (known === (this.#renamed.get(written) ?? written)) continue;
      renamed ??= new Map(this.#renamed);
      if (known === written) renamed.delete(written);
      else renamed.set(written, known);
    }
    return renamed ? new NameScope(this.source, renamed) : this;
  }

  elementName(written: string): string {
    if (this.isPlain) return written;
    const colon = written.indexOf(":");
    const prefix = this.#renamed.get(written.slice(0, Math.max(colon, 0)));
    if (prefix === undefined) return written;
    return prefix ? `${prefix}:${written.slice(colon + 1)}` : written.slice(colon + 1);
  }

  /** A default namespace does not apply to attributes. */
  attributeName(written: string): string {
    return this.isPlain || !written.includes(":") ? written : this.elementName(written);
  }
}
