import { posix } from "node:path";
import { type Relationship, relationshipsPath } from "../formats/docx/word-package.ts";
import { parseXml } from "./xml.ts";
import type { Zip } from "./zip.ts";

/** What the part `from` of any Office file links to. The package's own links are those of "". */
export function relationshipsOf(zip: Zip, from: string, name: string): Relationship[] {
  const bytes = zip.read(relationshipsPath(from));
  return (bytes ? parseXml(bytes, name).elements() : []).map((link) => ({
    id: link.attribute("Id") ?? "",
    type: posix.basename(link.attribute("Type") ?? ""),
    path: posix.resolve("/", posix.dirname(from), link.attribute("Target")?.replaceAll("\\", "/") ?? "").slice(1),
  }));
}
