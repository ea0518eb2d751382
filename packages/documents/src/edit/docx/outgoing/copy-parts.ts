// Builds a new Word file from the parts that are known to be needed. Nothing else is copied, whatever it is called.
import { posix } from "node:path";
import {
  contentTypesXml,
  type NewRelationship,
  relationshipsPath,
  relationshipsXml,
  WORD_CONTENT_TYPE,
} from "../../../containers/relationships.ts";
import { writeZip } from "../../../containers/write-zip.ts";
import { pathKey } from "../../../containers/zip.ts";
import { refusal } from "../../../errors.ts";
import type { Part, WordPackage } from "../../../formats/docx/word-package.ts";
import { withoutPictureData } from "./picture-data.ts";

/** The main document has one of each, in this order: a part is written after those that may refer into it. */
const SINGLE = [
  "footnotes",
  "endnotes",
  "comments",
  "commentsExtended",
  "styles",
  "numbering",
  "settings",
  "fontTable",
  "theme",
];
/** These belong to a chart or diagram, though its XML does not name them. */
const IMPLIED = /^(?:chartStyle|chartColorStyle|themeOverride|diagramDrawing)$/;
/** These are kept only while the XML that is kept names them. */
const NAMED = /^(?:header|footer|image|chart|chartEx|chartUserShapes|diagram(?:Data|Layout|QuickStyle|Colors))$/;
const PUBLIC_ADDRESS = /^(?:https?:|mailto:|tel:|#)/i;

export interface Link {
  /** The last step of `uri`. */
  type: string;
  uri: string;
  /** An address, or the path of a part. */
  target: string;
  isExternal: boolean;
}

export interface CopyRules {
  /** The part's new XML. It calls `follow` for each relationship that it keeps, and drops those that `allows` denies. */
  write(part: Part, links: { allows(id: string): boolean; follow(id: string): void }): string;
  keepsComments: boolean;
  isSecret(text: string): boolean;
}

export interface Copy {
  bytes: Uint8Array;
  /** The paths of the original's parts that were not copied, each with its type where something linked to it. */
  droppedParts: { path: string; type: string }[];
  droppedLinks: Link[];
  keptLinks: Link[];
  /** How many pictures lost data that was stored beside their pixels. */
  strippedPictures: number;
  /** How many were copied whole, since their format is not known here. */
  uninspectedPictures: number;
}

export function isPublicAddress(address: string): boolean {
  return PUBLIC_ADDRESS.test(address.trim());
}

/** Every relationship of a part by its id, with those that lead out of the file. */
function linksOf(wordPackage: WordPackage, from: string): Map<string, Link> {
  const list = relationshipsPath(from);
  const elements = wordPackage.zip.has(list) ? wordPackage.part(list).root.elements("Relationship") : [];
  return new Map(
    elements.map((element) => {
      const [id = "", uri = ""] = [element.attribute("Id"), element.attribute("Type")];
      const isExternal = element.attribute("TargetMode") === "External";
      const type = posix.basename(uri);
      const target = isExternal || type === "hyperlink" ? element.attribute("Target") : wordPackage.target(from, id);
      return [id, { type, uri, target: target ?? "", isExternal }];
    }),
  );
}

/** Parts get new names and no dates, since a picture's name can be that of the file that it came from. */
export function copyParts(wordPackage: WordPackage, rules: CopyRules): Copy {
  const { zip, main } = wordPackage;
  const files = new Map<string, string | Uint8Array>([["[Content_Types].xml", ""]]);
  const names = new Map<string, string>();
  const counts = new Map<string, number>();
  const types = new Map<string, string>();
  const report: Omit<Copy, "bytes" | "droppedParts"> = {
    droppedLinks: [],
    keptLinks: [],
    strippedPictures: 0,
    uninspectedPictures: 0,
  };
  const contentTypes: [string, string][] = [];

  const newName = (path: string, type: string): string => {
    if (type === "officeDocument") return "document.xml";
    if (SINGLE.includes(type)) return type === "theme" ? "theme/theme1.xml" : `${type}.xml`;
    counts.set(type, (counts.get(type) ?? 0) + 1);
    const extension = /\.[a-z]{3,4}$/i.exec(path)?.[0] ?? ".bin";
    return type === "image" ? `media/image${counts.get(type)}${extension}` : `${type}${counts.get(type)}.xml`;
  };

  const copy = (path: string, type: string): string => {
    const known = names.get(pathKey(path));
    if (known) return known;
    const name = `word/${newName(path, type)}`;
    names.set(pathKey(path), name);
    const contentType =
      type === "officeDocument" ? `${WORD_CONTENT_TYPE}.document.main+xml` : contentTypeOf(wordPackage, path);
    contentTypes.push([name, contentType]);
    if (type === "image") {
      const stored = zip.read(path) ?? new Uint8Array();
      const bare = withoutPictureData(stored);
      if (!bare) report.uninspectedPictures++;
      else if (bare.length < stored.length) report.strippedPictures++;
      files.set(name, bare ?? stored);
      return name;
    }
    const links = linksOf(wordPackage, path);
    const followed = new Set<string>();
    const isPresent = (link: Link): boolean => !link.isExternal && zip.has(link.target);
    const allows = (id: string): boolean => {
      const link = links.get(id);
      if (link?.type === "aFChunk") {
        throw refusal("It holds another document that Word has not yet merged in. Open and save it in Word first.");
      }
      if (link?.type === "hyperlink") return isPublicAddress(link.target) && !rules.isSecret(link.target);
      return link !== undefined && isPresent(link) && NAMED.test(link.type);
    };
    files.set(name, rules.write(wordPackage.part(path), { allows, follow: (id) => followed.add(id) }));
    for (const [id, link] of links) if (isPresent(link) && IMPLIED.test(link.type)) followed.add(id);
    for (const single of type === "officeDocument" ? SINGLE : []) {
      const [id] = [...links].find(([, link]) => link.type === single && isPresent(link)) ?? [];
      if (id !== undefined && (rules.keepsComments || !single.startsWith("comments"))) followed.add(id);
    }
    const kept: NewRelationship[] = [];
    for (const id of followed) {
      const link = links.get(id) as Link;
      const target =
        link.type === "hyperlink" ? link.target : posix.relative(posix.dirname(name), copy(link.target, link.type));
      kept.push({ ...link, id, target });
      report.keptLinks.push(link);
    }
    for (const [id, link] of links) {
      if (link.isExternal && !followed.has(id)) report.droppedLinks.push(link);
      types.set(pathKey(link.target), link.type);
    }
    if (kept.length > 0) files.set(relationshipsPath(name), relationshipsXml(kept));
    return name;
  };

  const roots = [...linksOf(wordPackage, "").values()];
  for (const { target, type } of roots) types.set(pathKey(target), type);
  const uri = roots.find(({ type }) => type === "officeDocument")?.uri;
  if (!uri) throw refusal("Its list of parts is broken. Open and save it in Word first.");
  files.set("_rels/.rels", relationshipsXml([{ id: "rId1", uri, target: copy(main.path, "officeDocument") }]));
  files.set("[Content_Types].xml", contentTypesXml(contentTypes));
  const droppedParts = zip.entries
    .filter(({ name }) => !names.has(pathKey(name)) && !/\.rels$|\/$|^\[Content_Types\]\.xml$/i.test(name))
    .map(({ name }) => ({ path: name, type: types.get(pathKey(name)) ?? "" }));
  return { ...report, droppedParts, bytes: writeZip({ entries: [] }, files) };
}

function contentTypeOf(wordPackage: WordPackage, path: string): string {
  const { root } = wordPackage.part("[Content_Types].xml");
  const extension = posix.extname(path).slice(1).toLowerCase();
  const entry =
    root.elements("Override").find((one) => pathKey(one.attribute("PartName") ?? "") === pathKey(path)) ??
    root.elements("Default").find((one) => one.attribute("Extension")?.toLowerCase() === extension);
  return entry?.attribute("ContentType") ?? "application/octet-stream";
}
