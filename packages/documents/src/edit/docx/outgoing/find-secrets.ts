// Finds the texts to redact in the XML of a Word file, even where runs or tracked changes split them, or a name spells them otherwise.
import type { XmlElement } from "../../../containers/xml.ts";
import { foldAccents, INVISIBLES, LOOSE_ACCENTS } from "../../../text/look-alikes.ts";
import { CONTEXT, patternFor } from "../../redaction.ts";

const TEXT = /^(?:[wma]:t|w:delText|c:[vf]|cx:(?:v|pt))$/;
const STAND_INS: Record<string, string> = {
  "w:tab": " ",
  "w:ptab": " ",
  "w:br": " ",
  "w:cr": " ",
  "a:br": " ",
  "w:noBreakHyphen": "-",
};
const UNSEEN = new RegExp(`[${LOOSE_ACCENTS}]|[${INVISIBLES}]|\\p{Cf}`, "u");
/** A shorter text is part of too many other words to be looked for inside a name that has no spaces. */
const DISTINCTIVE = 6;
/** A short name such as Acme is still plain to see in `acmecorp.com`, as a figure or two letters would not be. */
const SHORT_NAME = /^\p{L}{4,}$/u;
const FIGURE = /^\p{Sc}?\s*(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?\s*(%)?$/u;

/** A piece of text, or the end of a paragraph. */
interface Leaf {
  element: XmlElement;
  text: string;
  paragraph: XmlElement | undefined;
  insertedBy: string | undefined;
  isDeleted: boolean;
  /** It is in the second copy that Word keeps of a text box. */
  isCopy: boolean;
}

export interface Hit {
  /** Which of the texts it is, from 0. */
  text: number;
  /** Each of its characters, as a leaf and an offset. */
  characters: [Leaf, number][];
  before: string;
  words: string;
  after: string;
}

function fold(text: string): string {
  return foldAccents(text.normalize("NFKC")).replace(new RegExp(UNSEEN, "gu"), "");
}

function tokensOf(text: string): string[] {
  const decoded = text.replace(/(?:%[\da-f]{2})+/gi, (escaped) =>
    Buffer.from(escaped.replaceAll("%", ""), "hex").toString(),
  );
  return (
    fold(decoded)
      .toLowerCase()
      .match(/\p{L}+|\p{N}+/gu) ?? []
  );
}

export class Secrets {
  readonly #patterns: RegExp[];
  readonly #tokens: string[][];
  readonly #figures: (number | undefined)[];

  constructor(texts: string[]) {
    this.#patterns = texts.map((text) => patternFor(fold(text)));
    this.#tokens = texts.map(tokensOf);
    this.#figures = texts.map((text) => {
      const [, whole, decimals = "", percent] = FIGURE.exec(text.trim().replace(/^[A-Z]{3}\s*/, "")) ?? [];
      return whole === undefined ? undefined : Number(`${whole.replaceAll(",", "")}${decimals}${percent ? "e-2" : ""}`);
    });
  }

  /** Which text a name or an address holds, even as `Acme_Corp` or `acme%20corp`; -1 for none. */
  inName(name: string, onlyDistinctive = false): number {
    const tokens = tokensOf(name);
    const spaced = [tokens, tokensOf(name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " "))].map(
      (some) => ` ${some.join(" ")} `,
    );
    return this.#tokens.findIndex((own) => {
      const joined = own.join("");
      if (joined.length >= DISTINCTIVE || /[^\0-\u052f]/.test(joined)) return tokens.join("").includes(joined);
      if (!onlyDistinctive && SHORT_NAME.test(joined) && tokens.some((token) => token.includes(joined))) return true;
      return (
        !onlyDistinctive &&
        spaced.some((words) => words.includes(` ${own.join(" ")} `) || words.includes(` ${joined} `))
      );
    });
  }

  /** Which text stands in some prose; -1 for none. */
  inProse(prose: string): number {
    const folded = fold(prose);
    return this.#patterns.findIndex((pattern) => folded.search(pattern) >= 0);
  }

  /** Looks at the wording with and without its tracked changes, since a change can fall in the middle of a name. */
  inPart(root: XmlElement): Hit[] {
    const hits: Hit[] = [];
    const seen = new Set<string>();
    for (const leaves of storiesOf(root)) {
      const authors = [...new Set(leaves.flatMap(({ insertedBy }) => insertedBy ?? []))];
      const readings = [
        leaves,
        leaves.filter(({ isDeleted }) => !isDeleted),
        leaves.filter(({ insertedBy }) => insertedBy === undefined),
        ...authors.map((author) => leaves.filter(({ insertedBy }) => insertedBy !== author)),
        ...authors.map((author) => leaves.filter(({ insertedBy, isDeleted }) => insertedBy !== author && !isDeleted)),
      ].filter((some, index) => index === 0 || some.length < leaves.length);
      for (const hit of [...readings.flatMap((reading) => this.#inReading(reading)), ...this.#inChart(leaves)]) {
        const key = `${hit.text} ${hit.characters.map(([{ element }, at]) => `${element.start}.${at}`).join()}`;
        if (!seen.has(key)) hits.push(hit);
        seen.add(key);
      }
    }
    return hits;
  }

  /** A chart stores 1200000 where it shows $1,200,000. */
  #inChart(leaves: Leaf[]): Hit[] {
    return leaves.flatMap((leaf) => {
      const isValue = /^cx?:(?:v|pt)$/.test(leaf.element.name) && leaf.text.trim() !== "";
      const value = Number(Number(leaf.text).toPrecision(15));
      const text = isValue ? this.#figures.indexOf(value) : -1;
      const characters = leaf.text.split("").map((_, at): [Leaf, number] => [leaf, at]);
      return text < 0 ? [] : { text, characters, before: "", words: leaf.text, after: "" };
    });
  }

  #inReading(leaves: Leaf[]): Hit[] {
    let folded = "";
    const owners: [Leaf, number][] = [];
    for (const leaf of leaves) {
      let at = 0;
      for (const character of leaf.text) {
        const own = character < "\x80" ? character : fold(character);
        folded += own;
        for (let count = 0; count < own.length; count++) owners.push([leaf, at]);
        at += character.length;
      }
    }
    const written = (from: number, to: number): string =>
      owners
        .slice(Math.max(from, 0), to)
        .filter(([leaf, at], index, all) => all[index - 1]?.[0] !== leaf || all[index - 1]?.[1] !== at)
        .map(([{ text }, at]) => String.fromCodePoint(text.codePointAt(at) ?? 32))
        .join("");
    return this.#patterns.flatMap((pattern, text) =>
      Array.from(folded.matchAll(pattern), ({ index: start, 0: { length } }) => ({
        text,
        characters: owners.slice(start, start + length),
        before: written(start - CONTEXT, start).replace(/^.*\n/s, ""),
        words: written(start, start + length),
        after: written(start + length, start + length + CONTEXT).replace(/\n.*$/s, ""),
      })),
    );
  }
}

export function holdsText({ name }: XmlElement): boolean {
  return TEXT.test(name);
}

/** The text of a part in the order of reading. A text box is a story of its own, so that it does not cut a sentence. */
function storiesOf(root: XmlElement): Leaf[][] {
  const stories: Leaf[][] = [[]];
  const visit = (element: XmlElement, story: Leaf[], outer: Omit<Leaf, "element" | "text">): void => {
    const { name } = element;
    if (holdsText(element) || Object.hasOwn(STAND_INS, name)) {
      story.push({ ...outer, element, text: STAND_INS[name] ?? element.text() });
      if (name.startsWith("c")) story.push({ ...outer, element: root, text: "\n" });
      return;
    }
    if (name === "w:pPr" || name === "w:rPr") return;
    const inner = { ...outer };
    if (name === "w:p" || name === "a:p") inner.paragraph = element;
    else if (name === "w:ins" || name === "w:moveTo") inner.insertedBy = element.attribute("w:author") ?? "";
    else if (name === "w:del" || name === "w:moveFrom") inner.isDeleted = true;
    else if (name === "mc:Fallback") inner.isCopy = true;
    const own = name === "w:txbxContent" || name === "w:rt" ? (stories[stories.push([]) - 1] as Leaf[]) : story;
    for (const child of element.elements()) visit(child, own, inner);
    if (inner.paragraph !== element) return;
    const mark = element.child("w:pPr")?.child("w:rPr");
    const insertedBy = mark?.child("w:ins")?.attribute("w:author");
    own.push({ ...inner, element, text: "\n", insertedBy, isDeleted: mark?.child("w:del") !== undefined });
  };
  visit(root, stories[0] as Leaf[], { paragraph: undefined, insertedBy: undefined, isDeleted: false, isCopy: false });
  return stories;
}
