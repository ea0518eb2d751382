import { INVISIBLES, Phrase } from "@junior-sealed/documents/text";
import { isWeighty } from "./weighty-words.ts";

/** Words that must stand in the document as they are. */
export interface Segment {
  /** With single spaces. */
  words: string;
  phrase: Phrase;
  /** What the quotation has between the segment before and this one. */
  follows: "ellipsis" | "bracket";
  /** Whether a bracket replaces the end of its last word, as in `terminat[ing]`. */
  openEnded: boolean;
}

const ELLIPSIS = /\[\s*(?:…|\. ?\. ?\.)\s*\]|\((?:…|\.\.\.)\)|…|\.(?: ?\.){2,}/;
const BRACKET = /\[([^[\]]*)\]/g;
const INVISIBLE = new RegExp(`[${INVISIBLES}]`, "g");

/** The ways to take a quotation, the most literal first: its asterisks and brackets may be the document's own. */
export function interpretations(quotation: string): Segment[][] {
  const plain = quotation.replace(INVISIBLE, "").replace(/\s+/g, " ");
  const all = [plain, withoutEmphasis(plain)].flatMap((text) => [split(text, false), split(text, true)]);
  return [...new Map(all.map((segments) => [JSON.stringify(segments), segments])).values()].filter(
    (segments) => segments.length > 0,
  );
}

function withoutEmphasis(text: string): string {
  return text
    .replace(/(?<!\\)(?:\*+(?!\d)|(?<!\d)\*+|`+)|<\/?(?:u|b|i|em|strong|mark)>/g, "")
    .replace(/(?<![\p{L}\p{N}_\\])(_{1,2})([^_]+)\1(?![\p{L}\p{N}_])/gu, "$2")
    .replace(/\\([^\p{L}\p{N}\s])/gu, "$1");
}

function split(text: string, bracketsAlter: boolean): Segment[] {
  const segments: Segment[] = [];
  for (const stretch of text.split(ELLIPSIS)) {
    const pieces = bracketsAlter ? unwrapBinding(stretch).split(/\[[^[\]]*\]/) : [stretch];
    let follows: Segment["follows"] = "ellipsis";
    for (const [index, piece] of pieces.entries()) {
      // Writers put their own comma or full stop inside the closing mark.
      const words = piece.replace(/^[ .,;:|]+(?!\d)|^[ |]+/, "").replace(/[ .,;:|]+$/, "");
      if (!/[\p{L}\p{N}]/u.test(words)) continue;
      segments.push({
        words,
        phrase: new Phrase(words),
        follows,
        openEnded: index < pieces.length - 1 && /\p{L}$/u.test(piece),
      });
      follows = "bracket";
    }
  }
  return segments;
}

/** Takes the brackets off what the document must still bear out: the start of a word, and any weighty word. */
function unwrapBinding(text: string): string {
  return text.replace(BRACKET, (bracket, inside: string, at: number) =>
    isWeighty(inside) || /\p{L}/u.test(text.charAt(at + bracket.length)) ? inside : bracket,
  );
}
