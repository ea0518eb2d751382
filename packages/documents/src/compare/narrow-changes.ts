// The redline engine strikes a whole paragraph and inserts it again when a field or a text box in it differs, and can
// leave a changed field half deleted. This marks such paragraphs again, word by word.

import { childrenXml, escapeXml, sourceOf, startTag, wrap, XmlPatch } from "../containers/write-xml.ts";
import { writeZip } from "../containers/write-zip.ts";
import { parseXml, type XmlElement } from "../containers/xml.ts";
import { openZip } from "../containers/zip.ts";
import { gapsBetween, tokensOf } from "../text/word-diff.ts";

const STORY = /^word\/(?:document|header|footer|footnotes|endnotes)\d*\.xml$/i;
const MARKER = /^w:(?:bookmark(?:Start|End)|commentRange(?:Start|End)|proofErr|perm(?:Start|End))$/;
/** Paragraphs that share less than this of their words are better read as one struck and one new. */
const LIKENESS = 0.4;
const MOST_PAIRS = 10_000;

type Side = "old" | "new";

/** The least that can be struck or inserted: a word, a whole field, or a run that holds something other than text. */
interface Atom {
  key: string;
  /** A word, with the properties of each of its characters' runs. */
  letters?: { text: string; format: string }[];
  elements?: XmlElement[];
  /** Bookmarks and the like that stand just before it. */
  markers: string;
}

/** The redline with its needlessly wide changes narrowed. `attributes` are the author and date of a change. */
export function narrowChanges(redline: Uint8Array, name: string, attributes: string): Uint8Array {
  const zip = openZip(redline, name);
  const roots = zip.entries.flatMap((entry) =>
    STORY.test(entry.name) ? [{ entry, root: parseXml(zip.unpack(entry), name) }] : [],
  );
  let lastId = 0;
  for (const { root } of roots) {
    for (const [, id] of root.scope.source.matchAll(/ w:id="(\d+)"/g)) lastId = Math.max(lastId, Number(id));
  }
  const writer = new ChangeWriter(() => `w:id="${++lastId}" ${attributes}`);
  const changed = roots.map(({ entry, root }): [string, string] => {
    const patch = new XmlPatch(root);
    narrowInside(root, patch, writer);
    return [entry.name, patch.toString()];
  });
  return writeZip(zip, new Map(changed));
}

function narrowInside(parent: XmlElement, patch: XmlPatch, writer: ChangeWriter): void {
  const replace = ({ start, end }: XmlElement, xml: string): void => patch.splice(start, end, () => xml);
  let whole: XmlElement[] = [];
  const pairUp = (): void => {
    for (const [index, xml] of rearranged(whole, writer).entries()) replace(whole[index] as XmlElement, xml);
    whole = [];
  };
  for (const child of parent.elements()) {
    if (wholeChange(child)) whole.push(child);
    else if (!MARKER.test(child.name)) {
      pairUp();
      if (child.name !== "w:p") narrowInside(child, patch, writer);
      else if (hasBrokenField(child)) replace(child, writer.paragraph(child, child));
      else putDeletionsFirst(child, patch);
    }
  }
  pairUp();
}

/** The engine often gives the new words before the struck ones, and lawyers read a redline the other way. */
function putDeletionsFirst(paragraph: XmlElement, patch: XmlPatch): void {
  let changes: XmlElement[] = [];
  for (const child of [...paragraph.elements(), undefined]) {
    if (child && /^w:(?:ins|del)$/.test(child.name) && child.descendants("w:fldChar").length === 0) {
      changes.push(child);
      continue;
    }
    const sorted = changes.toSorted((a, b) => Number(a.name === "w:ins") - Number(b.name === "w:ins"));
    for (const [index, one] of changes.entries()) {
      const other = sorted[index] as XmlElement;
      if (other !== one) patch.splice(one.start, one.end, () => sourceOf(other));
    }
    changes = [];
  }
}

/** Whether the element is a paragraph that is deleted or inserted with all that it holds. */
function wholeChange(element: XmlElement): string | undefined {
  const properties = element.name === "w:p" ? element.child("w:pPr") : undefined;
  if (element.child("w:r") || properties?.child("w:sectPr")) return undefined;
  return ["w:del", "w:ins"].find((kind) => properties?.child("w:rPr")?.child(kind));
}

/** What takes the place of each of some neighbouring paragraphs. Both drafts keep their order, and alike ones become one. */
function rearranged(paragraphs: XmlElement[], writer: ChangeWriter): string[] {
  const [old = [], now = []] = ["w:del", "w:ins"].map((kind) => paragraphs.filter((one) => wholeChange(one) === kind));
  if (old.length * now.length > MOST_PAIRS) return [];
  const words = new Map(paragraphs.map((one) => [one, new Set(textOf(one).match(/[\p{L}\p{N}]+/gu))]));
  const isAlike = (one: XmlElement, other: XmlElement): boolean => {
    const [own = new Set<string>(), others = new Set<string>()] = [words.get(one), words.get(other)];
    return 2 * [...own].filter((word) => others.has(word)).length > LIKENESS * (own.size + others.size);
  };
  const written: string[] = [];
  let next = 0;
  for (const one of old) {
    const found = now.findIndex((other, index) => index >= next && isAlike(one, other));
    if (found < 0) written.push(sourceOf(one));
    else written.push(...now.slice(next, found).map(sourceOf), writer.paragraph(one, now[found] as XmlElement));
    next = Math.max(next, found + 1);
  }
  written.push(...now.slice(next).map(sourceOf));
  return next === 0 ? [] : paragraphs.map((_, index) => written[index] ?? "");
}

function textOf(element: XmlElement): string {
  if (element.name === "w:t" || element.name === "w:delText") return element.text();
  return element.elements().map(textOf).join("") + (element.name === "w:p" ? "\n" : "");
}

function fieldSign(element: XmlElement): string | undefined {
  return element.child("w:fldChar")?.attribute("w:fldCharType");
}

/** The children of a paragraph as one side has them. */
function childrenOnSide(paragraph: XmlElement, side: Side): XmlElement[] {
  const [own, other] = side === "old" ? ["w:del", "w:ins"] : ["w:ins", "w:del"];
  return paragraph.elements().flatMap((child) => {
    if (child.name === "w:pPr" || child.name === other) return [];
    return child.name === own ? child.elements() : [child];
  });
}

function hasBrokenField(paragraph: XmlElement): boolean {
  const openFields = (side: Side): number =>
    childrenOnSide(paragraph, side).reduce((open, run) => open + ({ begin: 1, end: -1 }[fieldSign(run) ?? ""] ?? 0), 0);
  return openFields("old") !== openFields("new");
}

function atomsOf(paragraph: XmlElement, side: Side, isBroken: boolean): Atom[] {
  const content = childrenOnSide(paragraph, side);
  const atoms: Atom[] = [];
  let letters: NonNullable<Atom["letters"]> = [];
  let markers = "";
  const add = (atom: Omit<Atom, "markers">): void => {
    atoms.push({ ...atom, markers });
    markers = "";
  };
  const endText = (): void => {
    let at = 0;
    for (const key of tokensOf(letters.map(({ text }) => text).join(""))) {
      add({ key, letters: letters.slice(at, at + key.length) });
      at += key.length;
    }
    letters = [];
  };
  for (let index = 0; index < content.length; index++) {
    const element = content[index] as XmlElement;
    const parts = element.elements().filter(({ name }) => name !== "w:rPr" && name !== "w:lastRenderedPageBreak");
    if (element.name === "w:r" && parts.every(({ name }) => name === "w:t" || name === "w:delText")) {
      const format = childrenXml(element.child("w:rPr"), /^w:rPrChange$/);
      for (const text of textOf(element).split("")) letters.push({ text, format });
      continue;
    }
    endText();
    const end = fieldSign(element) === "begin" ? fieldEnd(content, index) : index;
    if (MARKER.test(element.name)) markers += sourceOf(element);
    else if (end < 0 && isBroken)
      index = Math.max(
        index,
        content.findIndex((run, at) => at > index && fieldSign(run) === "separate"),
      );
    else {
      const elements = content.slice(index, Math.max(end, index) + 1);
      add({ key: keyOf(elements, side), elements });
      index += elements.length - 1;
    }
  }
  endText();
  add({ key: "\0end" });
  return atoms;
}

function fieldEnd(content: XmlElement[], start: number): number {
  let open = 0;
  return content.findIndex((run, index) => {
    if (index >= start) open += { begin: 1, end: -1 }[fieldSign(run) ?? ""] ?? 0;
    return index >= start && open === 0;
  });
}

/** A cross-reference that shows the same is the same: Word renames the bookmarks behind it freely. */
function keyOf(elements: XmlElement[], side: Side): string {
  const xml = unmarked(elements.map(sourceOf).join(""));
  const boxes = elements.flatMap((element) => element.descendants("w:txbxContent"));
  if (boxes.length > 0 && boxes.every((box) => box.elements().every(({ name }) => name === "w:p")))
    return `\0box${boxes.length}`;
  // A note or a comment is struck and inserted with its reference.
  if (/<w:(?:footnote|endnote|comment)Reference/.test(xml)) return `\0${side}${xml}`;
  const isReference = /(?:instrText[^>]*>|w:instr=")\s*(?:REF|PAGEREF|NOTEREF) |^<w:hyperlink (?![^>]*r:id)/.test(xml);
  return isReference
    ? `\0reference${elements.map(textOf).join("")}`
    : `\0${xml.replace(/ w:(?:id|rsid\w*)="\w*"/g, "")}`;
}

/** The XML without the tracked changes around its runs. */
function unmarked(xml: string): string {
  return xml
    .replace(/<\/?w:(?:ins|del)(?: [^>]*)?>/g, "")
    .replace(/(<\/?w:)delText\b/g, "$1t")
    .replace(/(<\/?w:)delInstrText\b/g, "$1instrText");
}

class ChangeWriter {
  /** Gives the id, author and date of one more change. */
  readonly #stamp: () => string;

  constructor(stamp: () => string) {
    this.#stamp = stamp;
  }

  /** One paragraph that leads from `old` to `now`, which may be the same element with both sides in it. */
  paragraph(old: XmlElement, now: XmlElement): string {
    const isOne = old === now;
    const [before, after] = [atomsOf(old, "old", isOne), atomsOf(now, "new", isOne)];
    if (isOne) for (const atom of before) atom.markers = "";
    const keys = (atoms: Atom[]): string[] => atoms.map(({ key }) => key);
    let xml = "";
    let [i, j] = [0, 0];
    for (const gap of [...gapsBetween(keys(before), keys(after)), { old: [before.length], new: [after.length] }]) {
      xml += this.#kept(before.slice(i, gap.old[0]), after.slice(j, gap.new[0]));
      [i, j] = [gap.old[1] ?? before.length, gap.new[1] ?? after.length];
      xml += this.#changed("w:del", before.slice(gap.old[0], i)) + this.#changed("w:ins", after.slice(gap.new[0], j));
    }
    const own = now.child("w:pPr");
    return `${startTag(now)}${isOne ? (own ? sourceOf(own) : "") : this.#properties(old.child("w:pPr"), own)}${xml}</w:p>`;
  }

  #properties(old: XmlElement | undefined, now: XmlElement | undefined): string {
    const [was, is] = [old, now].map((properties) => childrenXml(properties, /^w:(?:rPr|pPrChange)$/));
    const end = wrap("w:rPr", childrenXml(now?.child("w:rPr"), /^w:(?:ins|del)$/));
    return wrap(
      "w:pPr",
      is + end + (was === is ? "" : `<w:pPrChange ${this.#stamp()}><w:pPr>${was}</w:pPr></w:pPrChange>`),
    );
  }

  #kept(before: Atom[], after: Atom[]): string {
    const runs = new RunWriter("w:t", this.#stamp);
    for (const [index, { letters = [], elements = [], markers }] of after.entries()) {
      const old = before[index] as Atom;
      runs.other(old.markers + markers);
      for (const [at, { text, format }] of letters.entries()) runs.letter(text, format, old.letters?.[at]?.format);
      for (const [at, element] of elements.entries()) runs.other(this.#withBoxes(old.elements?.[at], element));
    }
    return runs.finish();
  }

  #withBoxes(old: XmlElement | undefined, now: XmlElement): string {
    const oldBoxes = old?.descendants("w:txbxContent") ?? [];
    let xml = "";
    let at = now.start;
    for (const [index, box] of now.descendants("w:txbxContent").entries()) {
      if (box.start < at) continue;
      xml += `${unmarked(now.scope.source.slice(at, box.start))}${startTag(box)}`;
      xml += `${this.#box(oldBoxes[index]?.elements() ?? [], box.elements())}</w:txbxContent>`;
      at = box.end;
    }
    return xml + unmarked(now.scope.source.slice(at, now.end));
  }

  #box(old: XmlElement[], now: XmlElement[]): string {
    let xml = "";
    let next = 0;
    const keepUpTo = (end: number): string =>
      now
        .slice(next, end)
        .map((one) => unmarked(sourceOf(one)))
        .join("");
    for (const gap of gapsBetween(old.map(textOf), now.map(textOf))) {
      xml += keepUpTo(gap.new[0]);
      const [before, after] = [old.slice(...gap.old), now.slice(...gap.new)];
      for (let index = 0; index < Math.max(before.length, after.length); index++) {
        const [one, other] = [before[index], after[index]];
        xml +=
          one && other
            ? this.paragraph(one, other)
            : this.#whole(one ? "w:del" : "w:ins", (one ?? other) as XmlElement);
      }
      next = gap.new[1];
    }
    return xml + keepUpTo(now.length);
  }

  #whole(kind: "w:del" | "w:ins", paragraph: XmlElement): string {
    const properties = childrenXml(paragraph.child("w:pPr"), /^w:(?:rPr|pPrChange)$/);
    const content = this.#changed(kind, atomsOf(paragraph, kind === "w:del" ? "old" : "new", false));
    return `<w:p><w:pPr>${properties}<w:rPr><${kind} ${this.#stamp()}/></w:rPr></w:pPr>${content}</w:p>`;
  }

  #changed(kind: "w:del" | "w:ins", atoms: Atom[]): string {
    const runs = new RunWriter(kind === "w:del" ? "w:delText" : "w:t", this.#stamp);
    const wrapped = (xml: string): string => xml && `<${kind} ${this.#stamp()}>${xml}</${kind}>`;
    let xml = "";
    for (const { letters = [], elements = [], markers } of atoms) {
      runs.other(markers);
      for (const { text, format } of letters) runs.letter(text, format);
      for (const element of elements) {
        // A link or a control stands around its changed runs, which the engine has marked already.
        if (element.name !== "w:r" && element.descendants(kind).length > 0)
          xml += wrapped(runs.finish()) + sourceOf(element);
        else runs.other(kind === "w:del" ? struck(sourceOf(element)) : sourceOf(element));
      }
    }
    return xml + wrapped(runs.finish());
  }
}

function struck(xml: string): string {
  return xml.replace(/(<\/?w:)t(?=[ >/])/g, "$1delText").replace(/(<\/?w:)instrText\b/g, "$1delInstrText");
}

/** Joins characters of one format into runs. */
class RunWriter {
  readonly #tag: string;
  readonly #stamp: () => string;
  #xml = "";
  #open = { text: "", format: "", oldFormat: "" };

  constructor(tag: string, stamp: () => string) {
    this.#tag = tag;
    this.#stamp = stamp;
  }

  letter(text: string, format: string, oldFormat = format): void {
    if (format !== this.#open.format || oldFormat !== this.#open.oldFormat) this.#close();
    this.#open = { text: this.#open.text + text, format, oldFormat };
  }

  other(xml: string): void {
    if (xml) this.#close();
    this.#xml += xml;
  }

  finish(): string {
    this.#close();
    const xml = this.#xml;
    this.#xml = "";
    return xml;
  }

  #close(): void {
    const { text, format, oldFormat } = this.#open;
    if (!text) return;
    const change =
      format === oldFormat ? "" : `<w:rPrChange ${this.#stamp()}><w:rPr>${oldFormat}</w:rPr></w:rPrChange>`;
    this.#xml += `<w:r>${wrap("w:rPr", format + change)}<${this.#tag} xml:space="preserve">${escapeXml(text)}</${this.#tag}></w:r>`;
    this.#open.text = "";
  }
}
