// Redaction starts from the copy that would be sent, which has lost every place that is not seen. The texts are then
// taken out of what is left, and the result is searched again from its bytes.

import { writeZip } from "../../../containers/write-zip.ts";
import { parseXml, type XmlElement } from "../../../containers/xml.ts";
import { openZip, type Zip } from "../../../containers/zip.ts";
import { refusal } from "../../../errors.ts";
import { pictureKindOf } from "../../../formats/detect.ts";
import { allParagraphs } from "../../../formats/docx/load-docx.ts";
import { citeDocx } from "../../../formats/docx/read-docx.ts";
import type { ReadOptions } from "../../../formats/reader.ts";
import { extractDocument } from "../../../read.ts";
import type { PrintedDocument } from "../../../text/printed.ts";
import { BLACK_BOX, checkTextsToRedact } from "../../redaction.ts";
import { openDocx } from "../open-docx.ts";
import { type Hit, holdsText, Secrets } from "./find-secrets.ts";
import { prepareDocx, SIGNATURE_LOST } from "./prepare-docx.ts";
import { everyElement, rewriteXml } from "./rewrite-xml.ts";
import type { Removed } from "./scrub-markup.ts";

/** One black pixel, which Word stretches to the size of the picture that it replaces. */
const BLACK_PICTURE = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==",
  "base64",
);
/** The attributes that hold a name which someone chose, and the elements whose `w:val` does. */
const NAMES =
  /^(?:w:(?:author|initials|name|anchor|styleId|displayText|value|ascii|hAnsi|cs|eastAsia)|string|name|typeface)$/;
const NAMED_BY_VALUE =
  /^w:(?:name|aliases|altName|lvlText|listEntry|basedOn|next|link|[pr]Style|tblStyle|styleLink|numStyleLink|docPartGallery|docPartCategory)$/;
/** The format's own words. They are the same in every file, so they tell nothing. */
const VOCABULARY =
  /^(?:xmlns(?::.*)?|(?:w:)?uri|w:type|Type|ContentType|PartName|Extension|TargetMode|mc:Ignorable|Requires)$/;
const BUILT_IN =
  /^w:(?:lsdException|compatSetting|numFmt|jc|lvlJc|multiLevelType|v(?:ert)?Align|type|family|pitch|u|shd|tab|pgSz|clrSchemeMapping|top|left|bottom|right|inside[HV]|fldChar|(?:head|foot)erReference)$/;

export interface RedactionPlace {
  /** Which of the texts it is, from 0. */
  text: number;
  place: string;
  /** The words as they stood, and those around them. They are as secret as the original. */
  before: string;
  words: string;
  after: string;
}

export interface DocxRedaction {
  bytes: Uint8Array;
  places: RedactionPlace[];
  /** The texts that were nowhere in the file, by their index. */
  notFound: number[];
  removed: Removed[];
  left: string[];
}

/** Whether a file's name would give away one of the texts. */
export function namesSecret(name: string, texts: string[]): boolean {
  return new Secrets(texts).inName(name) >= 0;
}

/** Removes every place where one of the texts stands, in any case. Rejects if its own copy still has one. */
export async function redactDocx(bytes: Uint8Array, texts: string[], options: ReadOptions): Promise<DocxRedaction> {
  const { name } = options;
  checkTextsToRedact(texts, name);
  const secrets = new Secrets(texts);
  const prepared = prepareDocx(bytes, { name, changes: "keep", isSecret: (text) => secrets.inName(text) >= 0 });
  const word = openDocx(prepared.bytes, name);
  citeDocx(word);
  const cited = new Map(allParagraphs(word).map(({ element, place }) => [element, place]));
  const { zip } = word.wordPackage;
  const places: RedactionPlace[] = [];
  const changed = new Map<string, string | Uint8Array>();
  const aliases = new Map<string, string>();
  const blackened: string[] = [];

  for (const path of zip.entries
    .map((entry) => entry.name)
    .filter((one) => one.startsWith("word/") && !one.endsWith(".rels"))) {
    if (path.startsWith("word/media/")) {
      const text = await inPicture(zip.read(path) as Uint8Array, secrets, options, prepared.left);
      if (text < 0) continue;
      changed.set(path, BLACK_PICTURE);
      blackened.push(`/${path}`);
      places.push({
        text,
        place: "a picture, which is blacked out whole",
        before: "",
        words: texts[text] ?? "",
        after: "",
      });
      continue;
    }
    const { root } = word.wordPackage.part(path);
    const part = path.replace(/^.*\/|\d*\.xml$/g, "");
    const hits = secrets.inPart(root);
    for (const { characters, ...hit } of hits) {
      const [leaf] = characters[0] ?? [];
      const place = (leaf?.paragraph && cited.get(leaf.paragraph)) || (part === "document" ? "the text" : part);
      if (!leaf?.isCopy) places.push({ ...hit, place: leaf?.isDeleted ? `${place}, in deleted text` : place });
    }
    const blanked = blankOut(hits);
    const xml = rewriteXml(root, {
      element(element, parents) {
        // A chart's series holds only numbers, so the point goes.
        const value = /^c:num(?:Cache|Lit)$/.test(parents.at(-1)?.name ?? "") ? element.child("c:v") : undefined;
        return value && blanked.has(value) ? "drop" : (blanked.get(element) ?? "keep");
      },
      attribute(element, attribute, value) {
        const text = isName(element, attribute) ? secrets.inName(value) : -1;
        if (text < 0) return value;
        // The same name always gets the same stand-in, so a style or a bookmark is still found by what refers to it.
        const key = value.toLowerCase();
        if (!aliases.has(key)) {
          aliases.set(key, `Redacted${aliases.size + 1}`);
          places.push({ text, place: `a name or label in the ${part}`, before: "", words: value, after: "" });
        }
        if (element.name === "w:lvlText") return [BLACK_BOX, ...(value.match(/%\d/g) ?? [])].join(" ");
        return attribute === "string" ? BLACK_BOX : attribute === "w:initials" ? "R" : aliases.get(key);
      },
    });
    changed.set(path, xml);
  }
  const types = rewriteXml(word.wordPackage.part("[Content_Types].xml").root, {
    element: () => "keep",
    attribute: (element, attribute, value) =>
      attribute === "ContentType" && blackened.includes(element.attribute("PartName") ?? "") ? "image/png" : value,
  });
  const copy = writeZip(zip, changed.set("[Content_Types].xml", types));
  await checkRedactedDocx(copy, texts, name);

  const original = openZip(bytes, name);
  const notFound = [...texts.keys()].filter((text) => {
    const own = new Secrets([texts[text] ?? ""]);
    const gone = prepared.removed.filter((one) => own.inProse(one.text) >= 0 || own.inName(one.text) >= 0);
    for (const { kind, text: words } of gone) {
      places.push({ text, place: `${kind.replace("_", " ")}, which is removed whole`, before: "", words, after: "" });
    }
    if (places.some((place) => place.text === text)) return false;
    const [, path] = findIn(original, own, name) ?? [];
    if (path)
      places.push({ text, place: `${path}, where it is not seen`, before: "", words: texts[text] ?? "", after: "" });
    return !path;
  });
  // The first copy's sentences may quote the redacted words, so only those that quote nothing are carried over.
  const { left } = prepareDocx(copy, { name, changes: "keep" });
  const carried = prepared.left.filter((sentence) => sentence === UNREAD_PICTURE || sentence === SIGNATURE_LOST);
  return { bytes: copy, places, notFound, removed: prepared.removed, left: [...new Set([...left, ...carried])] };
}

const UNREAD_PICTURE = "The words in a picture could not be read, so none were redacted from it.";

async function inPicture(picture: Uint8Array, secrets: Secrets, options: ReadOptions, left: string[]): Promise<number> {
  const stored = inBytes(picture, secrets);
  if (stored >= 0) return stored;
  const read = pictureKindOf(picture) && (await extractDocument(picture, options).catch(() => undefined));
  if (!read) left.push(UNREAD_PICTURE);
  return read ? secrets.inProse(withoutMarkup(read)) : -1;
}

/** A drawing in one of Windows' own formats keeps its words as text, often in UTF-16. Packed pixels are only noise. */
function inBytes(bytes: Uint8Array, secrets: Secrets): number {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const readings = [
    file.toString("utf8"),
    file.toString("latin1"),
    file.toString("utf16le"),
    file.toString("utf16le", 1),
  ];
  const prose = readings.flatMap((text) => text.match(/[\p{L}\p{N}][\p{L}\p{N} .,'’&$€£%-]{5,}/gu) ?? []).join("\n|\n");
  return pictureKindOf(bytes) ? secrets.inName(prose, true) : secrets.inProse(prose);
}

function isName(element: XmlElement, attribute: string): boolean {
  return (
    !BUILT_IN.test(element.name) &&
    (NAMES.test(attribute) || (attribute === "w:val" && NAMED_BY_VALUE.test(element.name)))
  );
}

/** The new text of each element that held part of a hit. */
function blankOut(hits: Hit[]): Map<XmlElement, { text: string } | "drop"> {
  const units = new Map<XmlElement, string[]>();
  const blanked = new Map<XmlElement, { text: string } | "drop">();
  for (const { characters } of hits) {
    let previous: Hit["characters"][number][0] | undefined;
    for (const [leaf, at] of characters) {
      if (leaf.element.name === "w:noBreakHyphen") blanked.set(leaf.element, "drop");
      if (!holdsText(leaf.element)) continue;
      const own = units.get(leaf.element) ?? leaf.text.split("");
      units.set(leaf.element, own);
      // A box in each paragraph and each change, so that accepting or rejecting one never hides that words are missing.
      const isFirst =
        !previous ||
        previous.paragraph !== leaf.paragraph ||
        previous.isDeleted !== leaf.isDeleted ||
        previous.insertedBy !== leaf.insertedBy;
      if (own[at] !== BLACK_BOX) own[at] = isFirst ? BLACK_BOX : "";
      // The second half of a character, and accents that are stored apart, go with it.
      for (let next = at + 1; /[\udc00-\udfff]|\p{M}|\p{Cf}/u.test(own[next] ?? ""); next++) own[next] = "";
      previous = leaf;
    }
  }
  for (const [element, own] of units) blanked.set(element, { text: own.join("") });
  return blanked;
}

/** The first text that is anywhere in the archive, and the part that holds it. */
function findIn(zip: Zip, secrets: Secrets, name: string): [text: number, path: string] | undefined {
  for (const { name: path } of zip.entries) {
    const bytes = zip.read(path) ?? new Uint8Array();
    const isXml = /\.(?:xml|rels)$/i.test(path) && bytes.length > 0 && !path.startsWith("word/media/");
    const text = isXml ? inXml(parseXml(bytes, name), secrets) : inBytes(bytes, secrets);
    if (text >= 0) return [text, path];
  }
  return undefined;
}

function inXml(root: XmlElement, secrets: Secrets): number {
  const [hit] = secrets.inPart(root);
  if (hit) return hit.text;
  const [names, others] = [new Set<string>(), new Set<string>()];
  for (const element of everyElement(root)) {
    if (BUILT_IN.test(element.name)) continue;
    for (const [written, value] of element.writtenAttributes()) {
      const attribute = element.scope.attributeName(written);
      const isAddress = attribute === "w:instr" || (attribute === "Target" && element.attribute("TargetMode"));
      if (isName(element, attribute) || isAddress) names.add(value);
      else if (!VOCABULARY.test(attribute) && attribute !== "Target") others.add(value);
    }
    const text = holdsText(element) ? "" : element.children.filter((child) => typeof child === "string").join("");
    (/nstrText$/.test(element.name) ? names : others).add(text);
  }
  // Lengths, colours, times and ids match a figure only by chance.
  const worded = [...others].filter((value) => !/^[\s\dA-FTZ{}:.,+-]*$/.test(value) && !/^\w[\w-]*:\S*\d/.test(value));
  const found = [...Array.from(names, (one) => secrets.inName(one)), ...worded.map((one) => secrets.inName(one, true))];
  return found.find((text) => text >= 0) ?? -1;
}

/** The printer's own marks are no part of the file. */
function withoutMarkup({ text, spans }: PrintedDocument): string {
  const characters = text.split("");
  for (const { kind, start, end } of spans) if (kind === "markup") characters.fill("\0", start, end);
  return characters.join("");
}

/** Rejects if a text is in any part of the copy, or in what the reader makes of it. */
export async function checkRedactedDocx(copy: Uint8Array, texts: string[], name: string): Promise<void> {
  const secrets = new Secrets(texts);
  const wording = withoutMarkup(await extractDocument(copy, { name }));
  const [text, path] = findIn(openZip(copy, name), secrets, name) ?? [secrets.inProse(wording), "its wording"];
  if (text < 0) return;
  throw refusal(
    `Text ${text + 1} could still be read in the redacted copy of ${name} (in ${path}), so no copy was made. Save it as a PDF and redact that.`,
  );
}
