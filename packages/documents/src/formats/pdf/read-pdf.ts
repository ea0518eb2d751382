import { damaged, passwordProtected, unsupported } from "../../errors.ts";
import { safeName } from "../../safe-name.ts";
import type { PrintedDocument } from "../../text/printed.ts";
import { TextBuilder } from "../../text-builder.ts";
import type { ReadOptions } from "../reader.ts";
import { type Annotation, formValues, pageAnnotations, writeRemarks } from "./annotations.ts";
import { mendHyphens } from "./hyphens.ts";
import { MARKUP_FENCE, pageLines } from "./page-text.ts";
import { type PdfDocument, withPdf } from "./pdfjs.ts";
import { isGarbled, isScan } from "./scan.ts";
import { type Survey, surveyPdf } from "./survey.ts";

interface Page {
  number: number;
  lines: string[];
  annotations: Annotation[];
  needsOcr: boolean;
  /** A picture that cannot be decoded draws nothing, and must not pass for a blank page. */
  isPicture?: boolean;
  /** What the page marker says besides the number. */
  note?: string;
}

const NO_TEXT_FOUND = "a picture in which OCR found no text";
const DAMAGED_PAGE = "damaged, not read";

export async function readPdf(bytes: Uint8Array, options: ReadOptions): Promise<PrintedDocument> {
  const survey = surveyPdf(bytes, options.name);
  try {
    return await withPdf(bytes, (pdf) => readPages(pdf, survey, options));
  } catch (error) {
    const locked = (error as Error).name === "PasswordException" || /encryption method/.test((error as Error).message);
    throw locked ? passwordProtected(options.name, "a PDF editor") : error;
  }
}

async function readPages(pdf: PdfDocument, survey: Survey, options: ReadOptions): Promise<PrintedDocument> {
  const info: { IsXFAPresent?: boolean; IsAcroFormPresent?: boolean } = (await pdf.getMetadata()).info;
  const pages: Page[] = [];
  for (let number = 1; number <= pdf.numPages; number++) pages.push(await readPage(pdf, number, survey));
  // Such a form's only page asks the reader to wait while Adobe's program draws the real ones.
  if (info.IsXFAPresent && !info.IsAcroFormPresent && pages.length === 1) {
    throw unsupported(options.name, "a dynamic XFA form", "Print it to PDF from Adobe Reader and try again.");
  }
  await recognise(pdf, pages, options);
  const hasDamage = survey.hasBrokenStream || pages.some(({ note }) => note === DAMAGED_PAGE);
  if (pages.length === 0 || (hasDamage && pages.every(({ lines }) => lines.length === 0))) {
    throw damaged(options.name, "none of its pages can be read");
  }
  mendHyphens(pages.map(({ lines }) => lines));

  const out = new TextBuilder();
  if (hasDamage) out.markup("[part of this PDF is damaged, so some of its text may be missing]\n");
  for (const page of pages) writePage(out, page);
  for (const { filename } of (await pdf.getAttachments())?.values() ?? []) {
    out.markup(`[attachment, not read: ${safeName(filename)}]\n`);
  }
  return out.finish("pdf");
}

async function readPage(pdf: PdfDocument, number: number, survey: Survey): Promise<Page> {
  try {
    const page = await pdf.getPage(number);
    const annotations = await pageAnnotations(page);
    const found = await pageLines(page, formValues(annotations));
    const lines = isGarbled(found) ? found.filter((line) => !isGarbled([line])) : found;
    const lacksText = lines.length < found.length || lines.every((line) => line.startsWith(MARKUP_FENCE));
    const isPicture = survey.hasLargePicture && (await isScan(page, lines));
    page.cleanup();
    return { number, lines, annotations, isPicture, needsOcr: lacksText || isPicture };
  } catch {
    return { number, lines: [], annotations: [], needsOcr: false, note: DAMAGED_PAGE };
  }
}

async function recognise(pdf: PdfDocument, pages: Page[], { onProgress }: ReadOptions): Promise<void> {
  const scans = pages.filter(({ needsOcr }) => needsOcr);
  if (scans.length === 0) return;
  const ocr = new (await import("./ocr.ts")).Ocr();
  try {
    for (const [done, scan] of scans.entries()) {
      onProgress?.({ stage: "ocr", done, total: scans.length });
      const page = await pdf.getPage(scan.number);
      const read = await ocr.read(page);
      page.cleanup();
      // The picture shows the stamps too, and their own text is the exact one.
      const known = lettersOf(scan.lines.join(""));
      const fresh = read?.lines.filter((line) => !known.includes(lettersOf(line))) ?? [];
      if (fresh.length > 0) scan.note = read?.sure ? "read by OCR" : "read by OCR, poorly: check the page itself";
      else if (scan.lines.length === 0) scan.note = read || scan.isPicture ? NO_TEXT_FOUND : "blank";
      scan.lines = [...fresh, ...scan.lines];
    }
  } finally {
    await ocr.close();
  }
}

function lettersOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\d]/gu, "");
}

function writePage(out: TextBuilder, { number, note, lines, annotations }: Page): void {
  out.anchor(`page ${number}`);
  out.markup(`[page ${number}${note ? `, ${note}` : ""}]\n`);
  const text = lines.filter(Boolean).join("\n");
  for (const [index, part] of text.split(MARKUP_FENCE).entries()) {
    if (index % 2) out.markup(part);
    else out.write(part.replace(/[^\P{Cc}\n]/gu, "\ufffd"));
  }
  out.endLine();
  writeRemarks(out, annotations);
}
