import { loadPdfjs, type PdfPage } from "./pdfjs.ts";

/** A filing header, a Bates number and an e-signature banner together stay under this. */
const MAX_STAMP_CHARACTERS = 500;
const MIN_PICTURE_SHARE = 0.25;
const UNREADABLE = /[\p{Cc}\p{Co}\ufffd]/gu;

/** True when fonts map to no real characters, so the page shows words that its text does not hold. */
export function isGarbled(lines: string[]): boolean {
  const text = lines.join("");
  return (text.match(UNREADABLE)?.length ?? 0) > 0.25 * text.length;
}

/** True for a page that is mostly picture, with no more text than is stamped on a scan. */
export async function isScan(page: PdfPage, lines: string[]): Promise<boolean> {
  if (lines.join("").length > MAX_STAMP_CHARACTERS) return false;
  const { OPS } = await loadPdfjs();
  const pictures = [OPS.paintImageXObject, OPS.paintImageMaskXObject, OPS.paintInlineImageXObject];
  const { fnArray, argsArray } = await page.getOperatorList();
  // A picture fills the unit square, so its area is the determinant of the transform in force.
  const saved: number[] = [];
  let scale = 1;
  let area = 0;
  for (const [index, operator] of fnArray.entries()) {
    const operands = argsArray[index];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(scale);
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) scale = saved.pop() ?? 1;
    else if (operator === OPS.transform) scale *= determinant(operands);
    else if (operator === OPS.paintFormXObjectBegin && operands[0]) scale *= determinant(operands[0]);
    else if (pictures.includes(operator)) area += scale;
  }
  const [left = 0, bottom = 0, right = 0, top = 0] = page.view;
  return area > MIN_PICTURE_SHARE * (right - left) * (top - bottom);
}

function determinant([a = 1, b = 0, c = 0, d = 1]: number[]): number {
  return Math.abs(a * d - b * c);
}
