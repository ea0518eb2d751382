// A new document in a firm's template. It takes the styles, page, header and footer, and none of the template's text.

import { escapeXml, RELATIONSHIP_NAMESPACE, sourceOf, WORD_NAMESPACE } from "../../containers/write-xml.ts";
import type { XmlElement } from "../../containers/xml.ts";
import { refusal } from "../../errors.ts";
import { isOn, stringOf } from "../../formats/docx/properties.ts";
import { Styles } from "../../formats/docx/styles.ts";
import { bodyOf } from "../../write/markdown/body.ts";
import { FIRST_NOTE_ID, SEPARATORS } from "../../write/markdown/notes.ts";
import { listsXml } from "../../write/markdown/numbering.ts";
import type { PageSetup } from "../../write/markdown/pages.ts";
import { A4, OWN_STYLES } from "../../write/markdown/styles.ts";
import { openDocx, withErrorPrefix } from "./open-docx.ts";
import { prepareDocx } from "./outgoing/prepare-docx.ts";
import { PackagePatch } from "./package-patch.ts";

/** These settings were for drafting the template, and would lock or track the new document. */
const NOT_INHERITED = /^w:(?:documentProtection|trackRevisions)$/;

/** As `markdownToDocx`, in the look of `template`. The template's properties, comments and hidden text are left behind. */
export function markdownInTemplate(markdown: string, template: { name: string; bytes: Uint8Array }): Uint8Array {
  const { name } = template;
  const scrubbed = (bytes: Uint8Array): Uint8Array => prepareDocx(bytes, { name, changes: "accept" }).bytes;
  const { wordPackage } = openDocx(scrubbed(template.bytes), name);
  const { main } = wordPackage;
  const [styles, numbering, notes, settings] = ["styles", "numbering", "footnotes", "settings"].map((type) =>
    wordPackage.related(type),
  );
  const body = withErrorPrefix(`${name} cannot be used as a template.`, () => {
    const isUsual = [main, styles, numbering, notes].every(
      (part) => !part || part.root.attribute("xmlns:w") === WORD_NAMESPACE,
    );
    const found = isUsual && main.root.child("w:body");
    if (!found) throw refusal("Save it from Word as an ordinary Word Document (.docx) first.");
    return found;
  });
  const nextId = (root: XmlElement | undefined, element: string, id: string): number =>
    (root?.elements(element) ?? []).reduce((next, one) => Math.max(next, Number(one.attribute(id)) + 1 || 0), 1);
  const firstListId = Math.max(
    nextId(numbering?.root, "w:num", "w:numId"),
    nextId(numbering?.root, "w:abstractNum", "w:abstractNumId"),
  );
  const written = bodyOf(markdown, {
    page: pageOf(body),
    firstListId,
    firstNoteId: Math.max(nextId(notes?.root, "w:footnote", "w:id"), FIRST_NOTE_ID),
  });
  const { restyled, missing } = matchStyles(styles?.root);

  const patch = new PackagePatch(wordPackage);
  const addPart = (kind: string, xml: string): void =>
    patch.addPart(
      kind,
      `<w:${kind} xmlns:w="${WORD_NAMESPACE}">${xml}</w:${kind}>`,
      `${RELATIONSHIP_NAMESPACE}/${kind}`,
    );
  patch.declaring(main.path, {}).splice(body.start, body.end, () => `<w:body>${restyled(written.xml)}</w:body>`);
  if (styles) patch.declaring(styles.path, {}).append(styles.root, missing);
  else addPart("styles", missing);
  const { definitions, instances } = listsXml(written.lists, firstListId);
  // The schema wants every definition before the first instance.
  const firstInstance = numbering?.root.child("w:num");
  if (!numbering) addPart("numbering", definitions + instances);
  else if (firstInstance) patch.declaring(numbering.path, {}).insert(firstInstance.start, definitions + instances);
  else patch.declaring(numbering.path, {}).append(numbering.root, definitions + instances);
  if (notes) patch.declaring(notes.path, {}).append(notes.root, restyled(written.notes));
  else if (written.notes) addPart("footnotes", SEPARATORS + restyled(written.notes));
  for (const setting of settings?.root.elements() ?? []) {
    if (settings && NOT_INHERITED.test(setting.name)) patch.remove(settings.path, setting);
  }
  // The template's own notes, pictures and other headers are now unused, and this drops them.
  return scrubbed(patch.finish().bytes);
}

/** The page of the section with the most text, since the first may be a cover and the last a schedule. */
function pageOf(body: XmlElement): PageSetup {
  const references = new Map<string, string>();
  let best: { section: XmlElement; references: string; length: number } | undefined;
  let length = 0;
  for (const block of body.elements()) {
    length += block.text().length;
    for (const section of block.name === "w:sectPr" ? [block] : block.descendants("w:sectPr")) {
      // A section that names no header has that of the one before.
      for (const one of section.elements().filter(({ name }) => name.endsWith("erReference"))) {
        references.set(`${one.name} ${one.attribute("w:type")}`, sourceOf(one));
      }
      if (!best || length > best.length) best = { section, references: [...references.values()].join(""), length };
      length = 0;
    }
  }
  const own = (name: string): string => best?.section.elements(name).map(sourceOf).join("") ?? "";
  const measure = (element: string, name: string, usual: number): number => {
    const value = Number(best?.section.child(element)?.attribute(name));
    return Number.isFinite(value) ? Math.round(value) : usual;
  };
  const [across, down] = [measure("w:pgSz", "w:w", A4.across), measure("w:pgSz", "w:h", A4.down)];
  const margins =
    measure("w:pgMar", "w:left", A4.margin) +
    measure("w:pgMar", "w:right", A4.margin) +
    measure("w:pgMar", "w:gutter", 0);
  return {
    width: { upright: across - margins, turned: down - margins },
    sectionXml({ isTurned, isFirst }) {
      const [w, h] = isTurned ? [down, across] : [across, down];
      const size = `<w:pgSz w:w="${w}" w:h="${h}"${w > h ? ' w:orient="landscape"' : ""}/>`;
      return `<w:sectPr>${best?.references ?? ""}${size}${own("w:pgMar") || A4.marginsXml}${own("w:pgBorders")}${isFirst ? own("w:titlePg") : ""}</w:sectPr>`;
    },
  };
}

/** Styles are matched by name, since Word in another language gives them other ids. `missing` are ours, to be added. */
function matchStyles(root: XmlElement | undefined): { restyled(xml: string): string; missing: string } {
  const theirs = root?.elements("w:style") ?? [];
  const idOf = (style: XmlElement | undefined): string | undefined => style?.attribute("w:styleId");
  const normal = theirs.find((one) => one.attribute("w:type") === "paragraph" && isOn(one.attribute("w:default")));
  const ids = new Map<string, string>();
  const missing = OWN_STYLES.filter(({ id, name }) => {
    const named = theirs.find((one) => stringOf(one, "w:name")?.toLowerCase() === name.toLowerCase());
    const match = idOf(id === "Normal" ? (normal ?? named) : named);
    let free = id;
    while (theirs.some((one) => idOf(one) === free)) free += "1";
    ids.set(id, match ?? free);
    return match === undefined;
  });
  const resolved = new Styles(root);
  const renamed = (xml: string): string =>
    xml.replace(
      /(<w:(?:[pr]Style|tblStyle|basedOn|next) w:val="|<w:style [^>]*w:styleId=")(\w+)/g,
      (_, lead: string, id: string) => lead + escapeXml(ids.get(id) ?? id),
    );
  // A style that numbers its paragraphs would add numbers that the writer did not give, and that nothing cites.
  const unnumbered = (xml: string): string =>
    xml.replace(/<w:pStyle w:val="(\w+)"\/>(?:<w:keepNext\/>)?(?!<w:numPr>|<w:keepNext\/>)/g, (whole, id: string) =>
      resolved.get(ids.get(id) ?? id).numId ? `${whole}<w:numPr><w:numId w:val="0"/></w:numPr>` : whole,
    );
  return { restyled: (xml) => renamed(unnumbered(xml)), missing: renamed(missing.map(({ xml }) => xml).join("")) };
}
