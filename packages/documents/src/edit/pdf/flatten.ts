// Before a PDF is copied page by page, each of its annotations is either drawn into its page or removed.
import { type Pdf, savePdf } from "../../containers/pdfium.ts";
import { refusal } from "../../errors.ts";
import { type Annotation, readAnnotations, SUBTYPES, withForm } from "../../formats/pdf/annotations.ts";
import { attachmentsOf } from "../../formats/pdf/attachments.ts";
import type { Rect } from "../../formats/pdf/geometry.ts";
import { drawPage, loadPage, type PdfPage, scaleWithin, wholePage } from "../../formats/pdf/page.ts";
import { refuseDynamicForm } from "../../formats/pdf/read-pdf.ts";
import { rowsOf } from "./doubtful-pages.ts";

/** Sticky notes, highlights and pinned files, which are remarks on the page and no part of it. */
const COMMENT_KINDS: number[] = [SUBTYPES.note, SUBTYPES.highlight, SUBTYPES.file];
/** Words cannot be read through a highlight that is darker than this, out of 255. */
const DARK = 100;

export interface Flattening {
  /** What the copy lacks, besides links, properties, hidden text and earlier versions. */
  removed: { comments: number; attachments: number; bookmarks: boolean };
  /** The remarks on the pages. One that `isPrinted` is drawn on its page and stays visible, with any words that it shows. */
  notes: { page: number; text: string; isPrinted: boolean }[];
}

/** Makes form values, stamps and typed notes part of their pages, where their words can be found. Comments go. */
export async function flatten(pdf: Pdf, name: string): Promise<Flattening & { flat?: Buffer }> {
  const { api, document } = pdf;
  refuseDynamicForm(pdf, name);
  const bookmarks = api.FPDFBookmark_GetFirstChild(document, 0) !== 0;
  const removed = { comments: 0, attachments: attachmentsOf(pdf).length, bookmarks };
  const notes: Flattening["notes"] = [];
  let isChanged = false;
  await withForm(pdf, (form) => {
    for (let number = 1; number <= pdf.pageCount; number++) {
      const page = api.EPDFPage_GetAnnotCountRaw(document, number - 1) > 0 && loadPage(pdf, number);
      if (!page) continue;
      const annotations = readAnnotations(page, form);
      if (annotations.some(({ subtype }) => subtype === SUBTYPES.redaction)) {
        throw refusal(
          `Page ${number} of ${name} has words that are marked for redaction but can still be read, so no copy was made. Apply or remove the marks in your PDF editor first.`,
        );
      }
      const dropped = annotationsToDrop(page, annotations);
      removed.comments += annotations.filter(({ text }) => text).length;
      for (const { index, subtype, text } of annotations.filter(({ subtype }) => subtype !== SUBTYPES.widget)) {
        const isDropped = dropped.includes(index);
        if (text && (subtype !== SUBTYPES.freeText || isDropped)) notes.push({ page: number, text, isPrinted: false });
        if (isDropped) continue;
        notes.push({ page: number, text: subtype === SUBTYPES.freeText ? text : "", isPrinted: true });
      }
      // Drawing gives a look to the annotations that came without one.
      drawPage(page, { scale: 0.01, annotations: true });
      for (const index of dropped.toReversed()) api.FPDFPage_RemoveAnnot(page.handle, index);
      api.FPDFPage_Flatten(page.handle, 0);
      api.FPDF_ClosePage(page.handle);
      isChanged = true;
    }
  });
  return { flat: isChanged ? savePdf(pdf) : undefined, removed, notes };
}

/** Comments, and whatever is not shown. A dark highlight stays, since someone put it there to hide words. */
function annotationsToDrop(page: PdfPage, annotations: Annotation[]): number[] {
  const scale = scaleWithin(wholePage(page), 1, 1_000_000);
  const hasHighlights = annotations.some(({ subtype }) => subtype === SUBTYPES.highlight);
  const pixels = hasHighlights ? drawPage(page, { scale, annotations: true }) : undefined;
  const isDark = (rect: Rect): boolean => {
    const shades = pixels ? Buffer.concat(rowsOf(pixels, rect, scale)).filter((_, at) => at % 4 < 3) : [];
    return Array.from(shades).filter((shade) => shade < DARK).length > 0.75 * shades.length;
  };
  return annotations.flatMap((one) => {
    const hides = one.subtype === SUBTYPES.highlight && [one, ...one.quads].some(isDark);
    return one.isHidden || (COMMENT_KINDS.includes(one.subtype) && !hides) ? one.index : [];
  });
}
