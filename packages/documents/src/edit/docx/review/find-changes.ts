// Word marks one change with many elements: a replaced phrase is a deletion and an insertion, each cut wherever the
// formatting changes. This gathers the elements into the changes that a person would count (ECMA-376, 17.13.5).
import type { XmlElement } from "../../../containers/xml.ts";
import type { Part, WordPackage } from "../../../formats/docx/word-package.ts";

export type ChangeKind =
  "insertion" | "deletion" | "replacement" | "move" | "formatting" | "row_insertion" | "row_deletion" | "cell_change";

export interface FoundChange {
  kind: ChangeKind;
  author: string;
  /** Every element that is answered with it, in the order of the XML. */
  elements: XmlElement[];
  /** The `w:p` elements that it touches. */
  paragraphs: Set<XmlElement>;
  part: Part;
}

const PARTS_WITH_CHANGES = ["header", "footer", "footnotes", "endnotes", "comments", "styles", "numbering"];
const TEXT_CHANGES = new Map<string, ChangeKind>([
  ["w:ins", "insertion"],
  ["w:del", "deletion"],
  ["w:moveFrom", "move"],
  ["w:moveTo", "move"],
]);
const TABLE_FORMATTING = /^w:(?:tblPr|tblPrEx|trPr|tcPr|tblGrid)Change$/;
const VISIBLE = /^(?:w:(?:t|tab|br|sym|drawing|pict|object|noBreakHyphen|footnoteReference|endnoteReference)|m:t)$/;
const HAS_CHANGES =
  /<(?:\w+:)?(?:ins|del|move(?:From|To)\w*|cell(?:Ins|Del|Merge)|\w+Change|customXml\w+Range\w+)[\s/>]/;

/** The parts of a file in which something may be tracked. */
export function trackedParts(wordPackage: WordPackage): Part[] {
  const { main, zip } = wordPackage;
  const paths = wordPackage
    .relationships(main.path)
    .flatMap(({ type, path }) => (PARTS_WITH_CHANGES.includes(type) && zip.has(path) ? path : []));
  return [main, ...[...new Set(paths)].map((path) => wordPackage.part(path))];
}

export function findChanges(wordPackage: WordPackage): FoundChange[] {
  return trackedParts(wordPackage).flatMap((part) =>
    HAS_CHANGES.test(part.root.scope.source) ? new Finder(part).find() : [],
  );
}

/** What an element lies within. */
interface Context {
  paragraph?: XmlElement;
  /** The changes whose elements are around it. */
  within: FoundChange[];
  /** The change to the formatting of the table that holds it, by each author. */
  table?: Map<string, FoundChange>;
  /** The change to the formatting of its run. */
  restyled?: FoundChange;
}

class Finder {
  readonly #part: Part;
  readonly #changes: FoundChange[] = [];
  /** The changes that the next element may still continue, by author and sort. */
  readonly #open = new Map<string, FoundChange>();
  readonly #moves = new Map<string, FoundChange>();
  /** The move whose range began last, for each of its two ends. */
  readonly #currentMove = new Map<string, FoundChange>();
  /** By the id of a range, for its end. */
  readonly #ranges = new Map<string, FoundChange>();
  /** Each element found, with its change, so that a text box's second copy can follow its first. */
  readonly #log: [XmlElement, FoundChange][] = [];

  constructor(part: Part) {
    this.#part = part;
  }

  find(): FoundChange[] {
    this.#children(this.#part.root, { within: [] });
    return this.#changes.filter(({ elements }) => elements.length > 0);
  }

  #children(parent: XmlElement, context: Context): void {
    for (const child of parent.children) if (typeof child !== "string") this.#visit(child, parent, context);
  }

  #visit(element: XmlElement, parent: XmlElement, context: Context): void {
    const { name } = element;
    if (name === "w:p") this.#paragraph(element, context);
    else if (name === "w:r") this.#run(element, context);
    else if (name === "w:tbl") this.#children(element, { ...context, table: new Map() });
    else if (name === "w:tr") this.#row(element, context);
    else if (name === "mc:AlternateContent") this.#alternatives(element, context);
    else if (VISIBLE.test(name) && element.children.length + Number(name !== "w:t") > 0) {
      this.#closeAllBut([...context.within, context.restyled]);
      if (name !== "w:t") this.#children(element, context);
    } else if (TEXT_CHANGES.has(name) && parent.name !== "w:numPr") {
      this.#children(element, { ...context, within: [...context.within, this.#textChange(element, context)] });
    } else if (/Range(?:Start|End)$/.test(name) && !name.startsWith("w:comment")) this.#range(element, context);
    else if (/^w:cell(?:Ins|Del|Merge)$/.test(name)) this.#add(this.#start("cell_change", element), element, context);
    else if (name === "w:ins" || (name.endsWith("Change") && name.startsWith("w:"))) this.#formatting(element, context);
    else this.#children(element, context);
  }

  /** A paragraph's mark is at its end, though its properties come first in the XML. */
  #paragraph(paragraph: XmlElement, outer: Context): void {
    const context = { ...outer, paragraph };
    const properties = paragraph.child("w:pPr");
    for (const child of paragraph.children) {
      if (typeof child !== "string" && child !== properties) this.#visit(child, paragraph, context);
    }
    const before = this.#log.length;
    const mark = properties?.child("w:rPr");
    if (mark) this.#children(mark, context);
    const ending = this.#log
      .slice(before)
      .flatMap(([element, change]) => (TEXT_CHANGES.has(element.name) ? change : []));
    for (const child of properties?.children ?? []) {
      if (properties && typeof child !== "string" && child !== mark)
        this.#visit(child, properties, { ...context, within: [...context.within, ...ending] });
    }
    this.#closeAllBut([...context.within, ...ending]);
  }

  #run(run: XmlElement, context: Context): void {
    const change = run.child("w:rPr")?.child("w:rPrChange");
    const restyled = change && this.#formatting(change, context);
    for (const child of run.children) {
      if (typeof child !== "string" && !(change && child.name === "w:rPr"))
        this.#visit(child, run, restyled ? { ...context, restyled } : context);
    }
  }

  #row(row: XmlElement, context: Context): void {
    this.#open.clear();
    const properties = row.child("w:trPr");
    const marks = properties?.elements().filter(({ name }) => TEXT_CHANGES.has(name)) ?? [];
    const changes = marks.map((mark) => {
      const change = this.#start(mark.name === "w:ins" ? "row_insertion" : "row_deletion", mark);
      this.#add(change, mark, context);
      return change;
    });
    const inside = { ...context, within: [...context.within, ...changes] };
    for (const child of row.elements()) {
      if (child !== properties) this.#visit(child, row, inside);
      else for (const property of child.elements("w:trPrChange")) this.#formatting(property, inside);
    }
    this.#open.clear();
  }

  /** Word stores a text box twice. The copy's elements are answered with those of the original. */
  #alternatives(element: XmlElement, context: Context): void {
    const [first, ...copies] = element.elements();
    const start = this.#log.length;
    if (first) this.#children(first, context);
    const originals = this.#log.slice(start);
    for (const copy of copies) {
      const from = this.#log.length;
      this.#children(copy, context);
      const found = this.#log.slice(from);
      if (found.length !== originals.length || found.some(([{ name }], at) => name !== originals[at]?.[0].name))
        continue;
      for (const [index, entry] of found.entries()) {
        const [twin, own] = entry;
        own.elements.splice(own.elements.indexOf(twin), 1);
        entry[1] = originals[index]?.[1] ?? own;
        entry[1].elements.push(twin);
      }
    }
  }

  #textChange(element: XmlElement, context: Context): FoundChange {
    const kind = TEXT_CHANGES.get(element.name) ?? "insertion";
    const author = authorOf(element);
    const row = context.within.findLast((change) => change.kind === `row_${kind}` && change.author === author);
    const move = kind === "move" ? this.#currentMove.get(element.name) : undefined;
    const change =
      row ?? (move?.author === author ? move : this.#continue(kind === "move" ? "move" : "text", kind, element));
    if (!row && change.kind !== kind) change.kind = "replacement";
    this.#add(change, element, context);
    return change;
  }

  #range(element: XmlElement, context: Context): void {
    const [, sort = "", edge] = /^(.*)Range(Start|End)$/.exec(element.name) ?? [];
    const key = `${sort} ${element.attribute("w:id")}`;
    let change = this.#ranges.get(key);
    if (edge === "Start" && TEXT_CHANGES.has(sort)) {
      const name = element.attribute("w:name") ?? key;
      change = this.#moves.get(name) ?? this.#start("move", element);
      this.#moves.set(name, change);
      this.#currentMove.set(sort, change);
    } else if (edge === "Start") {
      // These mark the two ends of a content control that was itself inserted, deleted or moved.
      const move = this.#currentMove.get(sort.replace("customXmlMove", "move"));
      change = move ?? this.#continue("text", sort.endsWith("Del") ? "deletion" : "insertion", element);
    }
    if (!change) return;
    this.#ranges.set(key, change);
    this.#add(change, element, context);
  }

  #formatting(element: XmlElement, context: Context): FoundChange {
    const author = authorOf(element);
    // Formatting that someone gave to their own new text is part of that text.
    let change = context.within.findLast((outer) => outer.author === author && outer.kind !== "deletion");
    if (!change && TABLE_FORMATTING.test(element.name) && context.table) {
      // A change to the grid has no author, and follows the change to the table's own properties.
      change = author ? context.table.get(author) : context.table.values().next().value;
      change ??= this.#start("formatting", element);
      context.table.set(change.author, change);
    }
    change ??= this.#continue("formatting", "formatting", element);
    this.#add(change, element, context);
    return change;
  }

  #continue(sort: string, kind: ChangeKind, element: XmlElement): FoundChange {
    const key = `${sort} ${authorOf(element)}`;
    const change = this.#open.get(key) ?? this.#start(kind, element);
    this.#open.set(key, change);
    return change;
  }

  #start(kind: ChangeKind, element: XmlElement): FoundChange {
    const change = {
      kind,
      author: authorOf(element),
      elements: [],
      paragraphs: new Set<XmlElement>(),
      part: this.#part,
    };
    this.#changes.push(change);
    return change;
  }

  #add(change: FoundChange, element: XmlElement, { paragraph }: Context): void {
    change.elements.push(element);
    if (paragraph) change.paragraphs.add(paragraph);
    this.#log.push([element, change]);
  }

  /** Anything that can be seen ends the changes that it is not part of. */
  #closeAllBut(kept: (FoundChange | undefined)[]): void {
    for (const [key, change] of this.#open) if (!kept.includes(change)) this.#open.delete(key);
  }
}

function authorOf(element: XmlElement): string {
  return element.attribute("w:author") ?? "";
}
