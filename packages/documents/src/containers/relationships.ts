// The links between the parts of an Office file: ECMA-376 part 2.
import { posix } from "node:path";
import { parseXml, type XmlElement } from "./xml.ts";
import type { Zip } from "./zip.ts";

export interface Relationship {
  id: string;
  /** The last step of the type's URI, which Strict and Transitional share. */
  type: string;
  path: string;
}

export function relationshipsPath(part: string): string {
  return posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);
}

/** What the part `from` links to. The package's own links are those of "". */
export function relationshipsOf(zip: Zip, from: string, name: string): Relationship[] {
  const bytes = zip.read(relationshipsPath(from));
  return bytes ? linksIn(parseXml(bytes, name), zip, from) : [];
}

/** The links in a parsed list. Only those within the archive count: nothing outside it is ever followed. */
export function linksIn(list: XmlElement, zip: Zip, from: string): Relationship[] {
  return list
    .elements("Relationship")
    .filter((link) => link.attribute("TargetMode") !== "External")
    .map((link) => {
      const target = link.attribute("Target")?.replaceAll("\\", "/") ?? "";
      const path = posix.resolve("/", posix.dirname(from), target).slice(1);
      const type = posix.basename(link.attribute("Type") ?? "");
      return { id: link.attribute("Id") ?? "", type, path: zip.has(path) ? path : path.replaceAll("%20", " ") };
    });
}
