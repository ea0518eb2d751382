import { Parser } from "htmlparser2";
import { DocumentBuilder } from "../../build/document-builder.ts";
import type { CellShape } from "../../build/grid.ts";
import { formatNumber } from "../../build/number-formats.ts";
import { type Look, MAX_TABLE_DEPTH, type ParagraphEnd } from "../../build/story.ts";
import { isSymbolFont, symbolText } from "../../build/symbols.ts";
import type { Document, ListLabel, Mark, Unread } from "../../model/document.ts";
import { HIDDEN, STRUCK } from "../../model/query.ts";
import { type CssStyle, StyleSheet } from "./styles.ts";

const UNSEEN = /^(?:script|style|title|template|xml|rp|datalist|noembed|type|sequence|filename|description)$/;
const BLOCK =
  /^(?:p|div|h[1-6]|li|[ou]l|d[ltd]|table|t[rdh]|caption|blockquote|pre|hr|address|section|article|header|footer|center|main|nav|aside|form|fieldset|legend|figure|figcaption|details|summary)$/;
/** The elements that show another file. */
const UNREAD = new Map<string, Unread["what"]>([
  ["img", "picture"],
  ["iframe", "linked document"],
  ["frame", "linked document"],
  ["object", "embedded object"],
  ["embed", "embedded object"],
]);
const LIST_FORMATS = new Map([
  ...["a", "lower-alpha", "lower-latin"].map((name) => [name, "lowerLetter"] as const),
  ...["A", "upper-alpha", "upper-latin"].map((name) => [name, "upperLetter"] as const),
  ...["i", "lower-roman"].map((name) => [name, "lowerRoman"] as const),
  ...["I", "upper-roman"].map((name) => [name, "upperRoman"] as const),
  ["none", "none"] as const,
]);

type Attributes = Record<string, string>;

/** What an element hands down to its content. */
interface Context {
  look: Look;
  paragraph: Pick<ParagraphEnd, "headingLevel" | "align">;
  /** How many cells it stands in. */
  depth: number;
  font?: string | undefined;
  unseen?: boolean;
  keepsSpace?: boolean;
  list?: { id: string; format: string; level: number; next: number; step: number };
  /** These two belong to the element alone. */
  cell?: CellShape | undefined;
  isBlock?: boolean;
}

/** The words of a web page. Nothing that it links to is fetched, and none of its scripts is run. */
export function readHtml(html: string): Document {
  const reader = new HtmlReader(new StyleSheet(html));
  new Parser({
    onopentag: (tag, attributes) => reader.open(tag, attributes),
    ontext: (text) => reader.text(text),
    onclosetag: (tag) => reader.close(tag),
  }).end(html);
  return reader.finish();
}

class HtmlReader {
  readonly #builder = new DocumentBuilder();
  readonly #story = this.#builder.body;
  readonly #sheet: StyleSheet;
  readonly #outer: Context[] = [];
  #context: Context = { look: {}, paragraph: {}, depth: 0 };
  #label: ListLabel | undefined;
  #opensPage = false;
  #afterSpace = true;
  #listCount = 0;

  constructor(sheet: StyleSheet) {
    this.#sheet = sheet;
  }

  open(tag: string, attributes: Attributes): void {
    const style = this.#sheet.of(tag, attributes);
    const isBlock = BLOCK.test(tag) || style.get("display") === "block";
    const { depth, paragraph, look } = this.#context;
    if (tag === "br" && (depth > 0 || paragraph.headingLevel !== undefined)) {
      this.#story.write("\n", look);
      this.#afterSpace = true;
    } else if (isBlock || tag === "br") this.#endParagraph();
    this.#opensPage ||= [...style].some(([name, value]) => name.includes("break-") && /always|page/.test(value));
    if (tag === "li") this.#label = this.#nextLabel(attributes.value);
    this.#outer.push(this.#context);
    this.#context = { ...this.#within(tag, attributes, style), isBlock };
    const unread = UNREAD.get(tag);
    if (unread) this.#markUnread(unread, attributes);
    if (tag === "input") this.text(inputValue(attributes));
  }

  text(source: string): void {
    const { unseen, keepsSpace, font, look } = this.#context;
    if (unseen) return;
    let text = keepsSpace ? source.replace(/\r\n?/g, "\n") : source.replace(/[ \t\r\n]+/g, " ");
    if (this.#afterSpace && !keepsSpace) text = text.replace(/^ /, "");
    if (text) this.#afterSpace = text.endsWith(" ");
    // A fixed space is how a page indents, and in a symbol font it is no sign.
    text = text.replaceAll("\u00a0", " ");
    this.#story.write(isSymbolFont(font) ? symbolText(text, font) : text, look);
  }

  close(tag: string): void {
    const { isBlock, cell, depth } = this.#context;
    if (isBlock) this.#endParagraph();
    if (cell) this.#story.endCell(depth, cell);
    if (tag === "tr" && depth < MAX_TABLE_DEPTH) this.#story.endRow(depth + 1);
    if (tag === "table") this.#story.endTable(depth + 1);
    if (tag === "li") this.#label = undefined;
    this.#context = this.#outer.pop() ?? this.#context;
  }

  finish(): Document {
    this.#endParagraph();
    this.#story.end();
    return this.#builder.finish("html");
  }

  #endParagraph(): void {
    const { depth, paragraph } = this.#context;
    if (this.#story.hasWords) {
      const pageBreak = this.#opensPage ? "before" : undefined;
      this.#story.endParagraph({ ...paragraph, depth, label: this.#label, pageBreak });
      [this.#label, this.#opensPage] = [undefined, false];
    } else this.#story.flush({ depth });
    this.#afterSpace = true;
  }

  #within(tag: string, attributes: Attributes, style: CssStyle): Context {
    const outer = this.#context;
    const inner: Context = { ...outer, cell: undefined, look: lookWithin(outer.look, tag, attributes, style) };
    inner.font = (style.get("font-family") ?? attributes.face)?.split(",")[0]?.trim() ?? outer.font;
    // The tags that wrap a filing at the SEC are never closed, so its page stands inside them.
    if (tag === "text" || tag === "html") inner.unseen = false;
    else if (UNSEEN.test(tag) || (tag === "option" && !("selected" in attributes))) inner.unseen = true;
    if (tag === "pre" || tag === "textarea" || style.get("white-space")?.startsWith("pre")) inner.keepsSpace = true;
    const align = tag === "center" ? tag : (style.get("text-align") ?? attributes.align?.toLowerCase());
    if (align && tag !== "table") {
      inner.paragraph = { ...inner.paragraph, align: align === "center" || align === "right" ? align : undefined };
    }
    if (/^h[1-6]$/.test(tag)) inner.paragraph = { ...inner.paragraph, headingLevel: Number(tag[1]) - 1 };
    if ((tag === "td" || tag === "th") && outer.depth < MAX_TABLE_DEPTH) {
      inner.depth++;
      // A row span of 0 reaches to the end of the table.
      const rows = attributes.rowspan === "0" ? Number.POSITIVE_INFINITY : wholeNumber(attributes.rowspan);
      inner.cell = { columns: wholeNumber(attributes.colspan), rows };
    }
    if (tag === "ul" || tag === "ol") {
      const named = LIST_FORMATS.get(style.get("list-style-type") ?? style.get("list-style") ?? attributes.type ?? "");
      const step = attributes.reversed === undefined ? 1 : -1;
      // With no start, a reversed list counts down from its length, which is not known yet. No number is better than a wrong one.
      const isNumbered = step === 1 || attributes.start !== undefined;
      inner.list = {
        step,
        id: outer.list?.id ?? String(this.#listCount++),
        format: isNumbered ? (named ?? (tag === "ol" ? "decimal" : "bullet")) : "bullet",
        level: (outer.list?.level ?? -1) + 1,
        next: listNumber(attributes.start),
      };
    }
    return inner;
  }

  #nextLabel(value: string | undefined): ListLabel | undefined {
    const { list = { id: "", format: "bullet", level: 0, next: 1, step: 1 } } = this.#context;
    const { id, format, level } = list;
    if (format === "none") return undefined;
    if (value) list.next = listNumber(value);
    const number = list.next;
    list.next += list.step;
    return { text: format === "bullet" ? "•" : `${formatNumber(number, format)}.`, format, list: id, level };
  }

  /** Pictures and frames of a pixel or two only space a page out, or report that it was opened. */
  #markUnread(what: Unread["what"], { alt, width, height }: Attributes): void {
    const { unseen, look } = this.#context;
    if (unseen || Number(width) <= 2 || Number(height) <= 2) return;
    const marks = look.marks && { marks: look.marks };
    this.#story.anchor({ kind: "unread", what, ...(alt && { description: alt }), ...marks });
  }
}

function lookWithin(outer: Look, tag: string, attributes: Attributes, style: CssStyle): Look {
  const own: Look = {};
  const mark = (added: Mark): void => {
    const { marks = outer.marks ?? [] } = own;
    if (!marks.includes(added)) own.marks = [...marks, added];
  };
  const decoration = `${style.get("text-decoration")} ${style.get("text-decoration-line")}`;
  if (/^(?:del|s|strike)$/.test(tag) || decoration.includes("line-through")) mark(STRUCK);
  const isHidden = style.get("display") === "none" || style.get("visibility") === "hidden";
  if (isHidden || "hidden" in attributes) mark(HIDDEN);
  if (/^(?:b|strong|th)$/.test(tag)) own.bold = true;
  if (style.has("font-weight")) own.bold = /bold|[6-9]00/.test(style.get("font-weight") ?? "");
  if (tag === "i" || tag === "em") own.italic = true;
  if (style.has("font-style")) own.italic = style.get("font-style") !== "normal";
  if (tag === "u" || tag === "ins" || decoration.includes("underline")) own.underline = true;
  const position = style.get("vertical-align");
  if (tag === "sup" || position === "super") own.script = "super";
  if (tag === "sub" || position === "sub") own.script = "sub";
  if (tag === "rt") own.role = "ruby";
  return Object.keys(own).length > 0 ? { ...outer, ...own } : outer;
}

function inputValue({ type = "text", value = "", checked }: Attributes): string {
  if (/^(?:checkbox|radio)$/i.test(type)) return checked === undefined ? "☐" : "☒";
  return /^(?:hidden|password|submit|button|reset|image)$/i.test(type) ? "" : value;
}

function wholeNumber(written = ""): number {
  return Number.parseInt(written, 10) || 1;
}

/** Unlike a span, the number of an item may be zero. */
function listNumber(written = ""): number {
  const number = Number.parseInt(written, 10);
  return Number.isNaN(number) ? 1 : number;
}
