import type { Pdf } from "../../containers/pdfium.ts";
import type { PageContent } from "../../formats/pdf/page-content.ts";
import { type ContentOptions, layOutPages, readContents } from "../../formats/pdf/read-pdf.ts";
import { type Token, tokensOfPage } from "../../formats/pdf/tokens.ts";
import type { ReadOptions } from "../../formats/reader.ts";
import type { Page } from "../../model/document.ts";
import type { Range } from "../../text/places.ts";

export interface PlacedToken extends Token {
  page: number;
}

/** The text of some tokens, with the index of the token at each of its offsets. White space belongs to the next one. */
export interface TokenText {
  text: string;
  tokens: PlacedToken[];
  owners: number[];
}

/** Every token of the document in the order of reading, with what was learnt of each page on the way. */
export async function readTokens(
  pdf: Pdf,
  options: ReadOptions,
  ocr: ContentOptions["ocr"],
): Promise<{ tokens: PlacedToken[]; contents: PageContent[] }> {
  const contents = await readContents(pdf, options, { keepGlyphs: true, ocr });
  const pages = layOutPages(contents);
  const tokens = contents.flatMap((content, index) => {
    const own = tokensOfPage(content, pages[index] as Page).map((token) =>
      Object.assign(token, { page: content.number }),
    );
    content.glyphs = [];
    return own;
  });
  return { tokens, contents };
}

/** With `mendsHyphens`, a hyphen at the end of a line is taken to break a word. */
export function textOf(tokens: PlacedToken[], mendsHyphens = false): TokenText {
  const owners: TokenText["owners"] = [];
  let text = "";
  let joins = false;
  for (const [index, token] of tokens.entries()) {
    if (token.before && !joins) {
      text += token.before;
      owners.push(index);
    }
    joins = mendsHyphens && /[-\u2010]$/.test(token.text) && tokens[index + 1]?.before === "\n";
    const own = joins ? token.text.slice(0, -1) : token.text;
    text += own;
    for (let count = 0; count < own.length; count++) owners.push(index);
  }
  return { text, tokens, owners };
}

export function tokensIn({ tokens, owners }: TokenText, { start, end }: Range): PlacedToken[] {
  return tokens.slice(owners[start], (owners[end - 1] ?? -1) + 1);
}
