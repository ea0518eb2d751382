// The links between the parts of an Office file, and the list of their types: ECMA-376 part 2.

import { posix } from "node:path";
import { escapeXml, XML_HEADER } from "./write-xml.ts";
import { parseXml, type XmlElement } from "./xml.ts";
import type { Zip } from "./zip.ts";

const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
/** How the content type of each part of a Word file starts. */
export const WORD_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml";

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

export interface NewRelationship {
  id: string;
  /** The whole URI of its type. */
  uri: string;
  target: string;
  isExternal?: boolean;
}

export function relationshipsXml(links: NewRelationship[]): string {
  const entries = links.map(({ id, uri, target, isExternal }) => {
    const mode = isExternal ? ' TargetMode="External"' : "";
    return `<Relationship Id="${escapeXml(id)}" Type="${escapeXml(uri)}" Target="${escapeXml(target)}"${mode}/>`;
  });
  return `${XML_HEADER}<Relationships xmlns="${PACKAGE}/relationships">${entries.join("")}</Relationships>`;
}

/** The part `[Content_Types].xml` of a file that has these parts. */
export function contentTypesXml(parts: [path: string, contentType: string][]): string {
  return [
    `${XML_HEADER}<Types xmlns="${PACKAGE}/content-types">`,
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    '<Default Extension="xml" ContentType="application/xml"/>',
    ...parts.map(([path, type]) => `<Override PartName="/${path}" ContentType="${escapeXml(type)}"/>`),
    "</Types>",
  ].join("");
}
