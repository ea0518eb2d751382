// One loaded page: where its points are when it is displayed, and what it looks like.
import type { Pdf } from "../../containers/pdfium.ts";
import { type Matrix, moveRect, multiply, quarterTurns, type Rect } from "./geometry.ts";

const WITH_ANNOTATIONS = 1;
/** Red comes first, as in a PNG. */
const REVERSE_BYTE_ORDER = 0x10;

export interface PdfPage extends Pdf {
  handle: number;
  /** From 1. */
  number: number;
  width: number;
  height: number;
  /** From the file's own coordinates to points from the top left corner of the page as it is displayed. */
  toDisplay: Matrix;
}

/** Four bytes for each pixel: red, green, blue, and 255. */
export interface Pixels {
  width: number;
  height: number;
  data: Buffer;
}

/** Undefined for a page that is broken. The caller closes it with `FPDF_ClosePage`. */
export function loadPage(pdf: Pdf, number: number): PdfPage | undefined {
  const { engine, api } = pdf;
  const handle = api.FPDF_LoadPage(pdf.document, number - 1);
  if (!handle) return undefined;
  api.FPDF_GetPageBoundingBox(handle, engine.out);
  const [left, top] = [engine.float(0), engine.float(1)];
  const [across, down] = [engine.float(2) - left, top - engine.float(3)];
  const turns = (4 - api.FPDFPage_GetRotation(handle)) % 4;
  const toDisplay = multiply([1, 0, 0, -1, -left, top], quarterTurns(turns, across, down));
  const [width, height] = turns % 2 ? [down, across] : [across, down];
  return { ...pdf, handle, number, width, height, toDisplay };
}

export function wholePage({ width, height }: { width: number; height: number }): Rect {
  return { left: 0, top: 0, right: width, bottom: height };
}

export interface View {
  /** Pixels for each point. */
  scale: number;
  /** The part to draw, as displayed. */
  region?: Rect;
  /** Quarter turns anticlockwise. */
  turns?: number;
  annotations?: boolean;
  /** The form whose fields are drawn too, when the view is of the whole page upright. */
  form?: number;
}

/** From displayed points to the pixels of a view. */
export function viewMatrix(page: PdfPage, { scale, region = wholePage(page), turns = 0 }: View): Matrix {
  const turn = quarterTurns(turns, (region.right - region.left) * scale, (region.bottom - region.top) * scale);
  return multiply([scale, 0, 0, scale, -region.left * scale, -region.top * scale], turn);
}

/** Draws the page on white. */
export function drawPage(page: PdfPage, view: View): Pixels {
  const { engine, api } = page;
  const matrix = viewMatrix(page, view);
  const { right, bottom } = moveRect(matrix, view.region ?? wholePage(page));
  const [width, height] = [Math.max(Math.round(right), 1), Math.max(Math.round(bottom), 1)];
  const bitmap = api.FPDFBitmap_Create(width, height, 1);
  api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, 0xffffffff);
  const values = engine.floats([...matrix, 0, 0, width, height]);
  const flags = REVERSE_BYTE_ORDER | (view.annotations ? WITH_ANNOTATIONS : 0);
  api.FPDF_RenderPageBitmapWithMatrix(bitmap, page.handle, values, values + 24, flags);
  if (view.form) api.FPDF_FFLDraw(view.form, bitmap, page.handle, 0, 0, width, height, 0, flags);
  const data = Buffer.from(engine.bytes(api.FPDFBitmap_GetBuffer(bitmap), 4 * width * height));
  api.FPDFBitmap_Destroy(bitmap);
  return { width, height, data };
}

/** Draws the page as if these objects were not on it. */
export function drawWithout(page: PdfPage, objects: Iterable<number>, view: View): Pixels {
  const left = [...objects];
  for (const object of left) page.api.FPDFPageObj_SetIsActive(object, 0);
  const pixels = drawPage(page, view);
  for (const object of left) page.api.FPDFPageObj_SetIsActive(object, 1);
  return pixels;
}

/** The scale nearest to `wanted` at which the region takes no more than this many pixels. */
export function scaleWithin({ left, top, right, bottom }: Rect, wanted: number, maxPixels: number): number {
  const [width, height] = [right - left, bottom - top];
  return Math.min(wanted, Math.sqrt(maxPixels / (width * height)), 30_000 / Math.max(width, height));
}
