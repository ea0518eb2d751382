import { posix } from "node:path";
import { parseXml, type XmlElement } from "../../containers/xml.ts";
import type { Zip } from "../../containers/zip.ts";
import { damaged } from "../../errors.ts";

export interface Relationship {
  id: string;
  /** The last step of the type's URI, which Strict and Transitional share. */
  type: string;
  path: string;
}

export interface Part {
  path: string;
  root: XmlElement;
}

export function relationshipsPath(part: string): string {
  return posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);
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
      found = (this.zip.has(path) ? this.part(path).root.elements("Relationship") : [])
        .filter((element) => element.attribute("TargetMode") !== "External")
        .map((element) => ({
          id: element.attribute("Id") ?? "",
          type: posix.basename(element.attribute("Type") ?? ""),
          path: this.#resolve(from, element.attribute("Target") ?? ""),
        }));
      this.#relationships.set(from, found);
    }
    return found;
  }

  #resolve(from: string, target: string): string {
    const written = target.replaceAll("\\", "/");
    const path = posix.join(written.startsWith("/") ? "/" : `/${posix.dirname(from)}`, written).slice(1);
    return this.zip.has(path) ? path : path.replaceAll("%20", " ");
  }
}
