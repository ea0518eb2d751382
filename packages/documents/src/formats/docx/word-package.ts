import { linksIn, type Relationship, relationshipsPath } from "../../containers/relationships.ts";
import { parseXml, type XmlElement } from "../../containers/xml.ts";
import type { Zip } from "../../containers/zip.ts";
import { damaged } from "../../errors.ts";

export interface Part {
  path: string;
  root: XmlElement;
}

/** The parts of a Word file, found by their relationships (ECMA-376 part 2) and parsed once. */
export class WordPackage {
  readonly zip: Zip;
  readonly name: string;
  readonly main: Part;
  readonly #parts = new Map<string, Part>();
  readonly #relationships = new Map<string, Relationship[]>();

  /** `parsed` are parts of the archive that need not be read again. */
  constructor(zip: Zip, name: string, parsed: Part[] = []) {
    this.zip = zip;
    this.name = name;
    for (const part of parsed) this.#parts.set(part.path, part);
    const target = this.relationships("").find(({ type }) => type === "officeDocument");
    this.main = this.part(target?.path ?? "word/document.xml");
    if (this.main.root.name !== "w:document") throw damaged(name, "it holds no Word document");
  }

  part(path: string): Part {
    let part = this.#parts.get(path);
    if (!part) {
      const bytes = this.zip.read(path);
      if (!bytes) throw damaged(this.name, "a part of it is missing");
      part = { path, root: parseXml(bytes, this.name) };
      this.#parts.set(path, part);
    }
    return part;
  }

  /** Every part read so far. */
  get parsed(): Part[] {
    return [...this.#parts.values()];
  }

  /** The main document's one part of this type, such as `styles`. Word does without those that are missing. */
  related(type: string): Part | undefined {
    const found = this.relationships(this.main.path).find((relationship) => relationship.type === type);
    return found && this.zip.has(found.path) ? this.part(found.path) : undefined;
  }

  /** The path that an `r:id` in the part `from` points to. */
  target(from: string, id: string | undefined): string | undefined {
    return this.relationships(from).find((relationship) => relationship.id === id)?.path;
  }

  /** Links within the archive only: nothing outside it is ever followed. */
  relationships(from: string): Relationship[] {
    let found = this.#relationships.get(from);
    if (!found) {
      const path = relationshipsPath(from);
      found = this.zip.has(path) ? linksIn(this.part(path).root, this.zip, from) : [];
      this.#relationships.set(from, found);
    }
    return found;
  }
}
