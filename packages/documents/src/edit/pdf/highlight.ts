import { type Pdf, savePdf, withPdf } from "../../containers/pdfium.ts";
import { DocumentError, damaged, refusal } from "../../errors.ts";
import { SUBTYPES } from "../../formats/pdf/annotations.ts";
import { groupBy, invert, moveRect, type Rect, toBox, union } from "../../formats/pdf/geometry.ts";
import { loadPage } from "../../formats/pdf/page.ts";
import { surveyPdf } from "../../formats/pdf/survey.ts";
import { stretchesOf } from "../../formats/pdf/tokens.ts";
import type { ReadOptions } from "../../formats/reader.ts";
import type { Box } from "../../model/document.ts";
import { Phrase } from "../../text/match.ts";
import { type PlacedToken, readTokens, textOf, tokensIn } from "./read-tokens.ts";

const MAY_ANNOTATE = 1 << 5;
const PRINTS = 1 << 2;
const MULTIPLY = 1;
const YELLOW = [255, 230, 0, 255];

export interface Highlight {
  /** Words that stand once in the document, or once on `page`. */
  phrase: string;
  comment?: string;
  page?: number;
}

export interface HighlightOptions extends ReadOptions {
  author: string;
  date: Date;
}

export interface HighlightResult {
  bytes: Uint8Array;
  /** For each highlight, the lines that it covers. */
  places: { page: number; box: Box }[][];
}

/** Adds the highlights, each with its comment, and changes nothing else. If one cannot be placed, none is added. */
export async function highlightPdf(
  bytes: Uint8Array,
  highlights: Highlight[],
  options: HighlightOptions,
): Promise<HighlightResult> {
  const { name } = options;
  if (surveyPdf(bytes, name).hasBrokenStream) throw damaged(name, "a part of it does not unpack");
  return withPdf(bytes, name, async (pdf) => {
    refuseIfProtected(pdf, name);
    const { tokens } = await readTokens(pdf, options, "usual");
    const wording = tokens.filter(({ isLayout, mark }) => !isLayout && mark?.kind !== "hidden");
    const places = highlights.map((highlight, index) => {
      const found = locate(
        wording,
        highlight,
        highlights.length > 1 ? `The words of highlight ${index + 1}` : "The words",
        name,
      );
      return [...groupBy(found, ({ page }) => page)].flatMap(([page, own], part) => {
        const lines = stretchesOf(own);
        annotate(pdf, page, lines, part === 0 ? (highlight.comment ?? "") : "", options);
        return lines.map((line) => ({ page, box: toBox(line) }));
      });
    });
    return { bytes: savePdf(pdf), places };
  });
}

function refuseIfProtected({ api, document }: Pdf, name: string): void {
  const signatures = Array.from({ length: api.FPDF_GetSignatureCount(document) }, (_, index) => index);
  if (
    signatures.some((index) => api.FPDFSignatureObj_GetContents(api.FPDF_GetSignatureObject(document, index), 0, 0) > 0)
  ) {
    throw refusal(
      `${name} is digitally signed, and a highlight would break its signature. Print it to a new PDF and highlight that.`,
    );
  }
  if ((api.FPDF_GetDocUserPermissions(document) & MAY_ANNOTATE) === 0) {
    throw refusal(`${name} does not allow comments. Ask its sender for a copy that does.`);
  }
}

function locate(wording: PlacedToken[], { phrase, page }: Highlight, subject: string, name: string): PlacedToken[] {
  const words = phrase.replace(/\s+/g, " ").trim();
  const versions = [wording, wording.filter(({ mark }) => !mark)].map((tokens) => textOf(tokens));
  const matches = words
    ? versions.flatMap((text) => [...new Phrase(words).find(text.text)].map((range) => tokensIn(text, range)))
    : [];
  const found = [...new Map(matches.map((tokens) => [tokens[0], tokens])).values()].filter(
    ([first]) => page === undefined || first?.page === page,
  );
  const [only, other] = found;
  if (!only) {
    const where = page === undefined ? name : `page ${page} of ${name}`;
    throw new DocumentError("edit_not_found", `${subject} are not in ${where}. Copy them exactly from its text.`);
  }
  if (other) {
    const pages = [...new Set(found.map(([first]) => first?.page))].slice(0, 10).join(", ");
    throw new DocumentError(
      "edit_ambiguous",
      `${subject} stand ${found.length} times in ${name} (page ${pages}). Give more of the words around them.`,
    );
  }
  return only;
}

function annotate(
  pdf: Pdf,
  number: number,
  lines: Rect[],
  comment: string,
  { name, author, date }: HighlightOptions,
): void {
  const { engine, api } = pdf;
  const page = loadPage(pdf, number);
  const note = page && api.EPDFPage_CreateAnnot(page.handle, SUBTYPES.highlight);
  if (!page || !note) throw damaged(name, `its page ${number} is broken`);
  // In the file's own coordinates y grows upwards, so a rectangle's `bottom` is its upper edge.
  const own = lines.map((line) => moveRect(invert(page.toDisplay), line));
  for (const { left, top, right, bottom } of own) {
    api.FPDFAnnot_AppendAttachmentPoints(note, engine.floats([left, bottom, right, bottom, left, top, right, top]));
  }
  const { left, top, right, bottom } = union(own);
  api.FPDFAnnot_SetRect(note, engine.floats([left, bottom, right, top]));
  api.FPDFAnnot_SetColor(note, 0, ...YELLOW);
  api.FPDFAnnot_SetFlags(note, PRINTS);
  const when = `D:${date.toISOString().replace(/\D/g, "").slice(0, 14)}Z`;
  for (const [key, value] of Object.entries({ Contents: comment, T: author, M: when, CreationDate: when })) {
    if (value) engine.lend(value, (text) => api.FPDFAnnot_SetStringValue(note, engine.key(key), text));
  }
  api.EPDFAnnot_GenerateAppearanceWithBlend(note, MULTIPLY);
  api.FPDFPage_CloseAnnot(note);
  api.FPDF_ClosePage(page.handle);
}
