import { escapeXml, XmlPatch } from "../../containers/write-xml.ts";
import { writeZip } from "../../containers/write-zip.ts";
import type { XmlElement } from "../../containers/xml.ts";
import { openZip } from "../../containers/zip.ts";
import { refusal } from "../../errors.ts";
import { WordPackage } from "../../formats/docx/word-package.ts";

const UTC_NAMESPACE = "http://schemas.microsoft.com/office/word/2023/wordml/word16du";
const COMPATIBILITY_NAMESPACE = "http://schemas.openxmlformats.org/markup-compatibility/2006";
const STORIES = ["header", "footer", "footnotes", "endnotes", "comments"];

/** What the root of a new part needs before `timeAttributes` may be used in it. */
export const UTC_DECLARATIONS = `xmlns:w16du="${UTC_NAMESPACE}" xmlns:mc="${COMPATIBILITY_NAMESPACE}" mc:Ignorable="w16du"`;

/** Word shows `w:date` as it is written, so it holds this computer's clock time, although it ends in Z. */
export function clockTime(date: Date): string {
  return toSeconds(new Date(date.getTime() - date.getTimezoneOffset() * 60_000));
}

/** The time of a change as Word writes it: the clock time, with UTC beside it. */
export function timeAttributes(date: Date): string {
  return `w:date="${clockTime(date)}" ${utcAttribute(date)}`;
}

/** Declares the prefix `w16du` on a part's root, with any `others`, and lets older versions of Word ignore them. */
export function declareUtc(root: XmlElement, patch: XmlPatch, others: Record<string, string> = {}): void {
  const wanted = Object.entries({ w16du: UTC_NAMESPACE, ...others });
  const ignorable = root.attribute("mc:Ignorable");
  const nameEnd = root.start + 1 + root.writtenName.length;
  const compatibility = root
    .writtenAttributes()
    .find(([name, value]) => name.startsWith("xmlns:") && value === COMPATIBILITY_NAMESPACE)?.[0]
    .slice("xmlns:".length);
  declarePrefixes(root, patch, {
    ...Object.fromEntries(wanted),
    ...(!compatibility && { mc: COMPATIBILITY_NAMESPACE }),
  });
  const missing = wanted.flatMap(([prefix]) => (ignorable?.split(/\s+/).includes(prefix) ? [] : prefix)).join(" ");
  if (ignorable === undefined) patch.insert(nameEnd, ` ${compatibility ?? "mc"}:Ignorable="${missing}"`);
  else if (missing) {
    const startTag = root.scope.source.slice(root.start, root.contentStart);
    const list = new RegExp(`\\s${compatibility}:Ignorable\\s*=\\s*["']`).exec(startTag);
    if (list) patch.insert(root.start + list.index + list[0].length, ignorable ? `${missing} ` : missing);
  }
}

/** Refuses a part in which one of these prefixes already means something else. */
export function declarePrefixes(root: XmlElement, patch: XmlPatch, prefixes: Record<string, string>): void {
  for (const [prefix, namespace] of Object.entries(prefixes)) {
    const bound = root.attribute(`xmlns:${prefix}`);
    if (bound === undefined)
      patch.insert(root.start + 1 + root.writtenName.length, ` xmlns:${prefix}="${escapeXml(namespace)}"`);
    else if (bound !== namespace)
      throw refusal("Its XML is of an unusual kind. Open and save it in Word, then try again.");
  }
}

/** Puts UTC beside the clock time of the changes that another writer has just made under this name and date. */
export function addUtcTimes(bytes: Uint8Array, name: string, author: string, date: Date): Uint8Array {
  const wordPackage = new WordPackage(openZip(bytes, name), name);
  const { main, zip } = wordPackage;
  const stories = wordPackage
    .relationships(main.path)
    .filter(({ type, path }) => STORIES.includes(type) && zip.has(path));
  const time = clockTime(date);
  const changed = new Map<string, string>();
  for (const { path, root } of [main, ...stories.map(({ path }) => wordPackage.part(path))]) {
    const patch = new XmlPatch(root);
    const visit = (element: XmlElement): number => {
      const isOurs =
        element.attribute("w:date") === time &&
        element.attribute("w:author") === author &&
        element.attribute("w16du:dateUtc") === undefined;
      const closing = element.end > element.contentStart ? ">" : "/>";
      if (isOurs) patch.insert(element.contentStart - closing.length, ` ${utcAttribute(date)}`);
      return element.elements().reduce((count, child) => count + visit(child), Number(isOurs));
    };
    if (visit(root) === 0) continue;
    declareUtc(root, patch);
    changed.set(path, patch.toString());
  }
  return writeZip(zip, changed);
}

function utcAttribute(date: Date): string {
  return `w16du:dateUtc="${toSeconds(date)}"`;
}

function toSeconds(date: Date): string {
  return date.toISOString().replace(/\.\d+/, "");
}
