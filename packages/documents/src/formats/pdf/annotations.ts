// What is laid over a page: comments, markings, form fields and attached files.
import { Parser } from "htmlparser2";
import type { Pdf } from "../../containers/pdfium.ts";
import type { Comment, CommentThread } from "../../model/document.ts";
import { paragraphOf } from "../../model/query.ts";
import { holdsCentre, moveRect, type Rect, union } from "./geometry.ts";
import type { Glyph } from "./glyphs.ts";
import type { PdfPage } from "./page.ts";
import { hasRightToLeft, inPrintedOrder, inReadingOrder } from "./right-to-left.ts";

/** PDFium's numbers for the kinds of annotation. */
export const SUBTYPES = {
  note: 1,
  link: 2,
  freeText: 3,
  square: 5,
  highlight: 9,
  stamp: 13,
  ink: 15,
  popup: 16,
  file: 17,
  widget: 20,
  redaction: 28,
} as const;
const MARKINGS = new Map([
  [9, "highlighted"],
  [10, "underlined"],
  [11, "underlined"],
  [12, "struck out"],
  [13, "stamp"],
  [14, "insertion proposed"],
  [15, "drawing"],
  [28, "marked for redaction"],
]);
/** The flags Hidden and NoView. */
const HIDING_FLAGS = 2 | 32;
const [PUSH_BUTTON, CHECK_BOX, RADIO_BUTTON, COMBO_BOX, LIST_BOX] = [1, 2, 3, 4, 5];

export interface Annotation extends Rect {
  index: number;
  subtype: number;
  author: string;
  text: string;
  /** Its flags keep it off the screen. */
  isHidden: boolean;
  /** The stretches of text that it marks. */
  quads: Rect[];
  /** The index of the annotation that it answers. */
  parent?: number;
  /** A form field's name, and its value as it shows. */
  field?: { name: string; value: string };
}

/** Lends `use` the handle by which PDFium knows a document's form fields. */
export async function withForm<T>(pdf: Pdf, use: (form: number) => T | Promise<T>): Promise<T> {
  const info = pdf.api.PDFiumExt_OpenFormFillInfo();
  const form = pdf.api.PDFiumExt_InitFormFillEnvironment(pdf.document, info);
  const result = await use(form);
  pdf.api.PDFiumExt_ExitFormFillEnvironment(form);
  pdf.api.PDFiumExt_CloseFormFillInfo(info);
  return result;
}

export function readAnnotations(page: PdfPage, form: number): Annotation[] {
  const { engine, api } = page;
  const found: Annotation[] = [];
  const count = api.FPDFPage_GetAnnotCount(page.handle);
  let hasFields = false;
  for (let index = 0; index < count; index++) {
    const handle = api.FPDFPage_GetAnnot(page.handle, index);
    const subtype = api.FPDFAnnot_GetSubtype(handle);
    if (handle && subtype !== SUBTYPES.link && subtype !== SUBTYPES.popup) {
      const entry = (key: string): string =>
        engine.text((buffer, length) => api.FPDFAnnot_GetStringValue(handle, engine.key(key), buffer, length));
      api.FPDFAnnot_GetRect(handle, engine.out);
      const rect = moveRect(page.toDisplay, union([pointAt(page, 0), pointAt(page, 2)]));
      const isHidden = (api.FPDFAnnot_GetFlags(handle) & HIDING_FLAGS) !== 0;
      const quads = quadsOf(page, handle);
      const annotation: Annotation = { ...rect, index, subtype, author: "", text: "", isHidden, quads };
      if (subtype === SUBTYPES.widget) {
        // This also finds the fields that the document's own list has lost.
        if (!hasFields) api.FORM_OnAfterLoadPage(page.handle, form);
        hasFields = true;
        const name = engine.text((buffer, length) => api.FPDFAnnot_GetFormFieldName(form, handle, buffer, length));
        annotation.field = {
          name: oneLine(name || entry("T")),
          value: oneLine(shownValue(page, form, handle) ?? entry("V")),
        };
      } else {
        annotation.author = oneLine(entry("T"));
        annotation.text = oneLine(entry("Contents") || withoutTags(entry("RC")));
        const parent = api.FPDFAnnot_GetLinkedAnnot(handle, engine.key("IRT"));
        if (parent) annotation.parent = api.FPDFPage_GetAnnotIndex(page.handle, parent);
        api.FPDFPage_CloseAnnot(parent);
      }
      found.push(annotation);
    }
    api.FPDFPage_CloseAnnot(handle);
  }
  if (hasFields) api.FORM_OnBeforeClosePage(page.handle, form);
  return found;
}

function pointAt({ engine }: PdfPage, index: number): Rect {
  const [x, y] = [engine.float(index), engine.float(index + 1)];
  return { left: x, top: y, right: x, bottom: y };
}

function quadsOf(page: PdfPage, handle: number): Rect[] {
  return Array.from({ length: page.api.FPDFAnnot_CountAttachmentPoints(handle) }, (_, index) => {
    page.api.FPDFAnnot_GetAttachmentPoints(handle, index, page.engine.out);
    return moveRect(page.toDisplay, union([0, 2, 4, 6].map((corner) => pointAt(page, corner))));
  });
}

/** Undefined when PDFium does not know the field. */
function shownValue({ engine, api }: PdfPage, form: number, handle: number): string | undefined {
  const type = api.FPDFAnnot_GetFormFieldType(form, handle);
  if (type < 0) return undefined;
  if (type === PUSH_BUTTON) return "";
  if (type === CHECK_BOX || type === RADIO_BUTTON) return api.FPDFAnnot_IsChecked(form, handle) ? "☒" : "☐";
  const options = type === COMBO_BOX || type === LIST_BOX ? api.FPDFAnnot_GetOptionCount(form, handle) : 0;
  const chosen = Array.from({ length: options }, (_, index) => index)
    .filter((index) => api.FPDFAnnot_IsOptionSelected(form, handle, index))
    .map((index) => engine.text((buffer, length) => api.FPDFAnnot_GetOptionLabel(form, handle, index, buffer, length)));
  return (
    chosen.join(", ") || engine.text((buffer, length) => api.FPDFAnnot_GetFormFieldValue(form, handle, buffer, length))
  );
}

/** The comments and markings of a page, each with its replies. */
export function threadsOf(annotations: Annotation[], glyphs: Glyph[], pageNumber: number): CommentThread[] {
  const byIndex = new Map(annotations.map((annotation) => [annotation.index, annotation]));
  const threads = new Map<Annotation, CommentThread>();
  for (const annotation of annotations) {
    const { index, subtype, author, text, quads } = annotation;
    const marking = MARKINGS.get(subtype);
    if (!text && !marking) continue;
    const id = `${pageNumber}.${index}`;
    const comment: Comment = { id, ...(author && { author }), blocks: text ? [paragraphOf(text)] : [] };
    const answered = marking ? undefined : threads.get(byIndex.get(annotation.parent ?? -1) ?? annotation);
    answered?.comments.push(comment);
    const target = wordsUnder(quads, glyphs);
    const own = { id, comments: [comment], ...(marking && { marking }), ...(target && { target: { text: target } }) };
    threads.set(annotation, answered ?? own);
  }
  return [...new Set(threads.values())];
}

function wordsUnder(quads: Rect[], glyphs: Glyph[]): string {
  if (quads.length === 0) return "";
  const under = glyphs.filter((glyph) => quads.some((quad) => holdsCentre(quad, glyph)));
  const lines = [""];
  for (const [index, { text, after, x, y, style }] of inPrintedOrder(under).entries()) {
    const before = under[index - 1];
    const drop = before && (style.turns === 1 || style.turns === 3 ? x - before.x : y - before.y);
    if (Math.abs(drop ?? 0) > style.size / 2) lines.push(text);
    else lines[lines.length - 1] += after === "nothing" ? text : ` ${text}`;
  }
  const read = (line: string): string =>
    inReadingOrder(line)
      .map(({ character }) => character)
      .join("");
  return oneLine(lines.map((line) => (hasRightToLeft(line) ? read(line) : line)).join(" "));
}

function withoutTags(html: string): string {
  let text = "";
  new Parser({ ontext: (part) => (text += part), onclosetag: (name) => (text += name === "p" ? " " : "") }).end(html);
  return text;
}

function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, " ").trim();
}
