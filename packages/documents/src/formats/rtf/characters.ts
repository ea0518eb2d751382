import { isSymbolFont, symbolText } from "../../build/symbols.ts";
import { decodeCodePage } from "../../containers/encoding.ts";
import { type ControlWord, controlValue, type Group, isControl, subgroups } from "./groups.ts";

const CHARSET_CODE_PAGES = new Map([
  [77, 10000],
  [128, 932],
  [129, 949],
  [134, 936],
  [136, 950],
  [161, 1253],
  [162, 1254],
  [163, 1258],
  [177, 1255],
  [178, 1256],
  [186, 1257],
  [204, 1251],
  [222, 874],
  [238, 1250],
  [254, 437],
  [255, 850],
]);
const DOCUMENT_CODE_PAGES = new Map([
  ["mac", 10000],
  ["pc", 437],
  ["pca", 850],
]);
const NAMED = new Map(
  Object.entries({
    tab: "\t",
    line: "\n",
    "~": "\u00a0",
    _: "-",
    emdash: "—",
    endash: "–",
    emspace: " ",
    enspace: " ",
    qmspace: " ",
    bullet: "•",
    lquote: "‘",
    rquote: "’",
    ldblquote: "“",
    rdblquote: "”",
  }),
);

/** The part of a group's state that decides which characters its bytes stand for. */
export interface Decoding {
  font: number | undefined;
  /** How many fallback characters follow each `\u`. */
  fallbackLength: number;
}

/** Turns the bytes and character controls of one document into text. */
export class Characters {
  readonly #codePage: number;
  readonly #defaultFont: number | undefined;
  readonly #fonts = new Map<number | undefined, { codePage?: number | undefined; name: string }>();
  #toSkip = 0;

  constructor(root: Group) {
    const family = root.map((item) => isControl(item) && DOCUMENT_CODE_PAGES.get(item.word)).find(Boolean);
    this.#codePage = controlValue(root, "ansicpg") || family || 1252;
    this.#defaultFont = controlValue(root, "deff");
    let font: { codePage?: number | undefined; name: string } = { name: "" };
    // Each font may or may not have a group of its own.
    for (const item of subgroups(root, "fonttbl").flat(2)) {
      if (typeof item === "string") font.name = (font.name + item).replace(/;.*/, "").trim();
      if (!isControl(item)) continue;
      if (item.word === "f") {
        font = { name: "" };
        this.#fonts.set(item.value, font);
      } else if (item.word === "fcharset") font.codePage = CHARSET_CODE_PAGES.get(item.value ?? 0);
      else if (item.word === "cpg") font.codePage = item.value;
    }
  }

  /** The text that an item stands for, or undefined for a control of another kind. */
  read(item: ControlWord | string, decoding: Decoding): string | undefined {
    const font = this.#fonts.get(decoding.font ?? this.#defaultFont);
    const skip = this.#toSkip;
    if (typeof item === "string") {
      this.#toSkip = Math.max(0, skip - item.length);
      const bytes = item.slice(skip);
      if (isSymbolFont(font?.name)) return symbolText(bytes, font?.name);
      if (!/[\x80-\xff]/.test(bytes)) return bytes;
      return decodeCodePage(Buffer.from(bytes, "latin1"), font?.codePage ?? this.#codePage);
    }
    this.#toSkip = 0;
    if (item.word === "u") {
      this.#toSkip = decoding.fallbackLength;
      const character = String.fromCharCode((item.value ?? 0xfffd) & 0xffff);
      return /[\uf020-\uf0ff]/.test(character)
        ? symbolText(character, isSymbolFont(font?.name) ? font?.name : "Symbol")
        : character;
    }
    if (item.word === "uc") decoding.fallbackLength = Math.max(0, item.value ?? 1);
    if (item.word === "f") decoding.font = item.value;
    if (item.word === "plain") decoding.font = undefined;
    return skip > 0 && NAMED.has(item.word) ? "" : NAMED.get(item.word);
  }

  /** Fallback characters never reach across a brace. */
  passBrace(): void {
    this.#toSkip = 0;
  }

  /** The text of a small group, such as a name or a list label. */
  textOf(group: Group, inherited: Decoding = { font: undefined, fallbackLength: 1 }): string {
    const decoding = { ...inherited };
    this.passBrace();
    const parts = group.map((item) => (Array.isArray(item) ? this.textOf(item, decoding) : this.read(item, decoding)));
    this.passBrace();
    return parts.join("");
  }
}
