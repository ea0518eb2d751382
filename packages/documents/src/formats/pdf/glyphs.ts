// The characters of a page, each with its place and look.
import { isSymbolFont, symbolText } from "../../build/symbols.ts";
import type { Mark } from "../../model/document.ts";
import { colourOf, type Drawing } from "./drawing.ts";
import { type Matrix, multiply, type Rect } from "./geometry.ts";
import type { PdfPage } from "./page.ts";

const [STROKED, FILLED_AND_STROKED, INVISIBLE, CLIP_ONLY] = [1, 2, 3, 7];
const ITALIC_FLAG = 1 << 6;
/** PDFium gives this in place of a hyphen at the end of a line. */
const LINE_END_HYPHEN = 2;
const UNDERSCORE = 0x5f;
/** A gap wider than this many ems may part two columns. A fixed-width space is 0.6. */
export const MAX_INNER_GAP = 0.7;
const ZERO_WIDTH = /[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/;
/** Letters that a font joins or shapes, which Unicode also has one by one. */
const PRESENTATION_FORM = /[\ufb00-\ufdef\ufe70-\ufefc\u2f00-\u2fd5]/;
/** ZapfDingbats has the order of Unicode's dingbats from U+2701, but for these. */
const DINGBATS: Record<string, string> = { H: "★", l: "●", n: "■", s: "▲", t: "▼", u: "◆" };
const EMPTY_BOX = /[\u274f-\u2752]/;

/** What the characters of one text object share. */
export interface TextStyle {
  object: number;
  depth: number;
  size: number;
  font: string;
  bold: boolean;
  italic: boolean;
  /** Undefined for text that paints nothing. */
  colour: number | undefined;
  /** The direction of writing as displayed, in quarter turns clockwise. Undefined for a slant. */
  turns: number | undefined;
}

/** One character, unless several were joined. Its rectangle is as tall as the font, and as wide as the step to the next character. */
export interface Glyph extends Rect {
  text: string;
  /** Where it starts, on its baseline. */
  x: number;
  y: number;
  style: TextStyle;
  /** What PDFium finds between it and the character before. A `gap` is a space that only the distance shows. */
  after: "nothing" | "space" | "gap" | "line";
  mark: Mark | undefined;
  underline: boolean;
  /** Its font does not say which character it is. */
  isUnmapped: boolean;
}

/**
 * In the order of drawing, without white space. Where `mayJoin` says that nothing will ask about single characters,
 * neighbours are joined into one glyph, spaces included. That halves the time that a contract takes to read.
 */
export function readGlyphs(page: PdfPage, { texts }: Drawing, mayJoin: (style: TextStyle) => boolean): Glyph[] {
  const { engine, api } = page;
  const { out } = engine;
  const { FPDFText_GetUnicode, FPDFText_GetTextObject, FPDFText_GetLooseCharBox, FPDFText_GetCharOrigin } = api;
  const { FPDFText_HasUnicodeMapError } = api;
  const [a, b, c, d, e, f] = page.toDisplay;
  const text = api.FPDFText_LoadPage(page.handle);
  const count = api.FPDFText_CountChars(text);
  const styleOf = styleReader(page, text, texts);
  const glyphs: Glyph[] = [];
  let after: Glyph["after"] = "line";
  let style: TextStyle | undefined;
  let isSymbolic = false;
  let view = engine.view;
  /** Where the text object began, while its characters are being joined. */
  let start: { index: number; length: number; after: Glyph["after"] } | undefined;
  let open: Glyph | undefined;
  let lastCode = 0;
  for (let index = 0; index < count; index++) {
    let code = FPDFText_GetUnicode(text, index);
    if (code === 0x20 || code === 0xa0 || code === 9 || (code >= 0x2000 && code <= 0x200a) || code === 0x3000) {
      if (after !== "line" && after !== "space") after = api.FPDFText_IsGenerated(text, index) ? "gap" : "space";
      continue;
    }
    const object = FPDFText_GetTextObject(text, index);
    if (code === 10 || code === 13 || !object) {
      after = "line";
      continue;
    }
    if (object !== style?.object) {
      style = styleOf(object, index);
      isSymbolic = style.font !== "";
      start = !isSymbolic && mayJoin(style) ? { index, length: glyphs.length, after } : undefined;
      open = undefined;
      view = engine.view;
    }
    if (code === LINE_END_HYPHEN && api.FPDFText_IsHyphen(text, index)) code = 0x2d;
    FPDFText_GetLooseCharBox(text, index, out);
    const x1 = view.getFloat32(out, true);
    const y1 = view.getFloat32(out + 4, true);
    const x2 = view.getFloat32(out + 8, true);
    const y2 = view.getFloat32(out + 12, true);
    const isPlain = code > 0x20 && code < 0x7f && !isSymbolic;
    const shown = isPlain ? String.fromCharCode(code) : characterFor(code, style.font, x2 - x1 > 0.1 * style.size);
    if (!shown) continue;
    const left = Math.min(a * x1 + c * y1, a * x2 + c * y2) + e;
    const right = Math.max(a * x1 + c * y1, a * x2 + c * y2) + e;
    const isUnmapped = !isSymbolic && FPDFText_HasUnicodeMapError(text, index) === 1;
    const joins =
      start !== undefined && !isUnmapped && ((isPlain && code !== UNDERSCORE) || (code >= 0x2010 && code < 0x2020));
    if (start && open && code === lastCode && left + right < 2 * open.right) {
      // The string prints its characters twice, so it is read again one by one.
      [index, glyphs.length, after] = [start.index - 1, start.length, start.after];
      start = open = undefined;
      continue;
    }
    lastCode = code;
    const gap = open ? (left - open.right) / style.size : Infinity;
    if (open && joins && gap > -0.5 && gap < MAX_INNER_GAP && (after === "nothing" || mayTakeSpace(open, after))) {
      open.text += after === "nothing" ? shown : ` ${shown}`;
      if (right > open.right) open.right = right;
    } else {
      FPDFText_GetCharOrigin(text, index, out + 16, out + 24);
      const x = view.getFloat64(out + 16, true);
      const y = view.getFloat64(out + 24, true);
      const glyph: Glyph = {
        left,
        top: Math.min(b * x1 + d * y1, b * x2 + d * y2) + f,
        right,
        bottom: Math.max(b * x1 + d * y1, b * x2 + d * y2) + f,
        text: shown,
        x: a * x + c * y + e,
        y: b * x + d * y + f,
        style,
        after,
        mark: undefined,
        underline: false,
        isUnmapped,
      };
      glyphs.push(glyph);
      open = joins ? glyph : undefined;
    }
    after = "nothing";
  }
  api.FPDFText_ClosePage(text);
  turnVerticalWriting(glyphs);
  return glyphs;
}

/** A number that stands first may be the line's own, and stays apart. */
function mayTakeSpace({ text }: Glyph, after: Glyph["after"]): boolean {
  return after !== "line" && (text.length > 4 || !/^\d+$/.test(text));
}

export function characterCount(glyphs: Glyph[]): number {
  return glyphs.reduce((count, { text }) => count + text.length, 0);
}

function characterFor(code: number, font: string, hasWidth: boolean): string {
  // Many programs give a printed hyphen the code of a soft one.
  if (code === 0xad) return hasWidth ? "-" : "";
  if (code < 0x20 || (code >= 0x7f && code < 0xa0) || code > 0x10ffff) return "\ufffd";
  const text = String.fromCodePoint(code);
  const isFontCode = code >= 0xf020 && code <= 0xf0ff;
  if (font === "zapfdingbats" && (code < 0x7f || isFontCode)) {
    const sign = DINGBATS[String.fromCharCode(code & 0xff)] ?? String.fromCharCode(0x26e0 + (code & 0xff));
    return (code & 0xff) > 0x7e ? "•" : sign.replace(EMPTY_BOX, "☐");
  }
  // PDFium knows the Symbol font's letters, but not the pictures of the others.
  if (isSymbolFont(font) && (isFontCode || font !== "symbol")) return symbolText(text, font).trim();
  if (code === 0xf0a7 || code === 0xf0b7) return "•";
  if (ZERO_WIDTH.test(text)) return "";
  // A font with one shape for two characters may name the rarer, such as the Greek question mark for a semicolon.
  return text.normalize(PRESENTATION_FORM.test(text) ? "NFKC" : "NFC").replace(EMPTY_BOX, "☐");
}

function styleReader(
  page: PdfPage,
  text: number,
  texts: Drawing["texts"],
): (object: number, index: number) => TextStyle {
  const { engine, api } = page;
  const fonts = new Map<number, Pick<TextStyle, "font" | "bold" | "italic">>();
  const styles = new Map<number, TextStyle>();
  return (object, index) => {
    const known = styles.get(object);
    if (known) return known;
    const handle = api.FPDFTextObj_GetFont(object);
    const face = fonts.get(handle) ?? faceOf(page, handle);
    fonts.set(handle, face);
    api.FPDFText_GetMatrix(text, index, engine.out);
    const own: Matrix = [engine.float(0), engine.float(1), engine.float(2), engine.float(3), 0, 0];
    const [a, b, c, d] = multiply(own, page.toDisplay);
    const fontSize = api.FPDFText_GetFontSize(text, index);
    const quarters = Math.atan2(b * Math.sign(fontSize || 1), a * Math.sign(fontSize || 1)) / (Math.PI / 2);
    const mode = api.FPDFTextObj_GetTextRenderMode(object);
    const paint = mode === STROKED ? api.FPDFPageObj_GetStrokeColor : api.FPDFPageObj_GetFillColor;
    const style: TextStyle = {
      object,
      depth: texts.get(object)?.depth ?? 0,
      size: sizeOf(page, text, index, Math.abs((fontSize * (a * d - b * c)) / Math.hypot(a, b))),
      font: face.font,
      bold: face.bold || mode === FILLED_AND_STROKED,
      italic: face.italic || Math.abs(a * c + b * d) > 0.15 * Math.hypot(a, b) * Math.hypot(c, d),
      colour: mode === INVISIBLE || mode === CLIP_ONLY ? undefined : colourOf(page, paint, object),
      turns: Math.abs(quarters - Math.round(quarters)) < 0.07 ? (Math.round(quarters) + 4) % 4 : undefined,
    };
    styles.set(object, style);
    return style;
  };
}

/** A font that is made of drawings may use any unit, so a size that no print has is measured instead. */
function sizeOf({ engine, api }: PdfPage, text: number, index: number, stated: number): number {
  if (stated > 2 && stated < 100) return stated;
  api.FPDFText_GetLooseCharBox(text, index, engine.out);
  const measured = Math.max(Math.abs(engine.float(1) - engine.float(3)), Math.abs(engine.float(2) - engine.float(0)));
  return (measured < 2 * stated && measured > stated / 2 ? stated : measured) || 10;
}

function faceOf({ engine, api }: PdfPage, handle: number): Pick<TextStyle, "font" | "bold" | "italic"> {
  const name = engine
    .fetch((buffer, length) => api.FPDFFont_GetBaseFontName(handle, buffer, length))
    .toString("latin1");
  const symbolic = /^(?:[A-Z]{6}\+)?(symbol|wingdings|webdings|zapfdingbats)[ -]?(\d)?(?:MT|ITC)?(?![a-z])/i.exec(name);
  return {
    font: symbolic ? symbolic.slice(1).join(" ").trim().toLowerCase() : "",
    bold: /bold|black|heavy|demi|cmbx/i.test(name),
    italic: /italic|oblique/i.test(name) || (api.FPDFFont_GetFlags(handle) & ITALIC_FLAG) !== 0,
  };
}

/** Chinese and Japanese may be written downwards in upright characters. That reads as a page turned on its side. */
function turnVerticalWriting(glyphs: Glyph[]): void {
  const vertical = new Set<TextStyle>();
  for (let index = 1; index < glyphs.length; index++) {
    const glyph = glyphs[index] as Glyph;
    if (glyph.text.charCodeAt(0) < 0x3000 || glyph.style.turns !== 0) continue;
    const before = glyphs[index - 1] as Glyph;
    const { size } = glyph.style;
    const isBelow = Math.abs(glyph.x - before.x) < 0.1 * size && Math.abs(glyph.y - before.y - size) < 0.15 * size;
    if (isBelow && before.text >= "\u3000") vertical.add(glyph.style).add(before.style);
  }
  if (vertical.size === 0) return;
  const inside = glyphs.filter(({ style }) => vertical.has(style));
  if (inside.length < 0.5 * glyphs.length) return;
  for (const style of vertical) style.turns = 1;
}
