// A page as a picture, for a screen to show. Only pixels and words leave here, so nothing in the file can run there.
import { type Engine, withPdf } from "../../containers/pdfium.ts";
import { damaged } from "../../errors.ts";
import type { Box, Page } from "../../model/document.ts";
import type { ReadOptions } from "../reader.ts";
import { withForm } from "./annotations.ts";
import { toBox, union } from "./geometry.ts";
import { drawPage, loadPage, type Pixels, scaleWithin, wholePage } from "./page.ts";
import type { PageContent } from "./page-content.ts";
import { layOutPages, readContents } from "./read-pdf.ts";
import { groupIntoWords, tokensOfPage } from "./tokens.ts";

const MAX_PIXELS = 16_000_000;
const PNG_COMPRESSION = 3;

export interface RenderedPage {
  pageCount: number;
  /** In points, as displayed. */
  size: [width: number, height: number];
  png: Uint8Array;
  /** Pixels for each point. It is less than was asked for when the picture would be too large. */
  scale: number;
  /** What can be seen on it, in the order of reading, with boxes in points. */
  words: { text: string; box: Box }[];
}

export interface RenderOptions extends ReadOptions {
  /** Whether a scan's words are found by OCR, which takes seconds. Without it they are left out. Default: true. */
  ocr?: boolean;
}

/** No other page is parsed. Undefined when the file has no such page. */
export function renderPdfPage(
  bytes: Uint8Array,
  pageNumber: number,
  wantedScale: number,
  options: RenderOptions,
): Promise<RenderedPage | undefined> {
  return withPdf(bytes, options.name, async (pdf) => {
    const { pageCount } = pdf;
    if (!Number.isInteger(pageNumber) || pageNumber < 1 || pageNumber > pageCount) return undefined;
    const page = loadPage(pdf, pageNumber);
    if (!page) throw damaged(options.name, `its page ${pageNumber} is broken`);
    const scale = scaleWithin(wholePage(page), wantedScale > 0 ? wantedScale : 1, MAX_PIXELS);
    // A field that was filled by a program may have no look of its own until the form is loaded.
    const pixels = await withForm(pdf, (form) => {
      const hasNotes = pdf.api.FPDFPage_GetAnnotCount(page.handle) > 0;
      if (hasNotes) pdf.api.FORM_OnAfterLoadPage(page.handle, form);
      const drawn = drawPage(page, { scale, annotations: true, form: hasNotes ? form : 0 });
      if (hasNotes) pdf.api.FORM_OnBeforeClosePage(page.handle, form);
      return drawn;
    });
    pdf.api.FPDF_ClosePage(page.handle);
    const contents = await readContents(pdf, options, {
      pages: [pageNumber],
      keepGlyphs: true,
      ocr: options.ocr === false ? "never" : "usual",
    });
    const tokens = tokensOfPage(contents[0] as PageContent, layOutPages(contents)[0] as Page);
    const words = groupIntoWords(tokens.filter(({ mark }) => mark?.kind !== "hidden")).map((word) => ({
      text: word.map(({ text }) => text).join(""),
      box: toBox(union(word)),
    }));
    return { pageCount, size: [page.width, page.height], png: toPng(pdf.engine, pixels), scale, words };
  });
}

function toPng(engine: Engine, { width, height, data }: Pixels): Uint8Array {
  const { api, out } = engine;
  const length = engine.lend(data, (pixels) =>
    api.EPDF_PNG_EncodeRGBA(pixels, width, height, 4 * width, PNG_COMPRESSION, out),
  );
  const pointer = engine.integer(0);
  const png = new Uint8Array(engine.bytes(pointer, length));
  api.free(pointer);
  return png;
}
