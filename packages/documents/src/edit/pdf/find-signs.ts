import type { Pdf } from "../../containers/pdfium.ts";
import type { PageContent } from "../../formats/pdf/page-content.ts";
import { layOutPages, type Reading, readContents } from "../../formats/pdf/read-pdf.ts";
import { type Sign, signsOf } from "../../formats/pdf/signs.ts";
import type { ReadOptions } from "../../formats/reader.ts";
import type { Page } from "../../model/document.ts";
import type { Range } from "../../text/places.ts";

export interface PlacedSign extends Sign {
  page: number;
}

/** The text of some signs, with the index of the sign at each of its offsets. White space belongs to the next one. */
export interface SignText {
  text: string;
  signs: PlacedSign[];
  owners: number[];
}

/** Every sign of the document in the order of reading, with what was learnt of each page on the way. */
export async function readSigns(
  pdf: Pdf,
  options: ReadOptions,
  ocr: Reading["ocr"],
): Promise<{ signs: PlacedSign[]; contents: PageContent[] }> {
  const contents = await readContents(pdf, options, { keepGlyphs: true, ocr });
  const pages = layOutPages(contents);
  const signs = contents.flatMap((content, index) => {
    const own = signsOf(content, pages[index] as Page).map((sign) => Object.assign(sign, { page: content.number }));
    content.glyphs = [];
    return own;
  });
  return { signs, contents };
}

/** With `mendsHyphens`, a hyphen at the end of a line is taken to break a word. */
export function textOf(signs: PlacedSign[], mendsHyphens = false): SignText {
  const owners: SignText["owners"] = [];
  let text = "";
  let joins = false;
  for (const [index, sign] of signs.entries()) {
    if (sign.before && !joins) {
      text += sign.before;
      owners.push(index);
    }
    joins = mendsHyphens && /[-\u2010]$/.test(sign.text) && signs[index + 1]?.before === "\n";
    const own = joins ? sign.text.slice(0, -1) : sign.text;
    text += own;
    for (let count = 0; count < own.length; count++) owners.push(index);
  }
  return { text, signs, owners };
}

export function signsIn({ signs, owners }: SignText, { start, end }: Range): PlacedSign[] {
  return signs.slice(owners[start], (owners[end - 1] ?? -1) + 1);
}
