import { safeName } from "../../safe-name.ts";
import type { TextBuilder } from "../../text-builder.ts";
import type { PdfPage } from "./pdfjs.ts";

/** The part of pdf.js's untyped annotation data that we show. */
export interface Annotation {
  id: string;
  subtype: string;
  rect: number[];
  inReplyTo?: string | null;
  titleObj?: { str: string };
  contentsObj?: { str: string };
  richText?: { str: string };
  textContent?: string[];
  overlaidText?: string;
  file?: { filename: string };
  fieldName?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  pushButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
}

export interface FormValue {
  name: string;
  value: string;
  rect: number[];
}

const MARKINGS = new Map([
  ["Highlight", "highlighted"],
  ["Underline", "underlined"],
  ["Squiggly", "underlined"],
  ["StrikeOut", "struck out"],
  ["Caret", "insertion proposed"],
  ["Redact", "marked for redaction"],
  ["Stamp", "stamp"],
  ["Ink", "drawing"],
]);
const NOT_REMARKS = new Set(["Widget", "Link", "Popup"]);

export function pageAnnotations(page: PdfPage): Promise<Annotation[]> {
  return page.getAnnotations();
}

/** The filled fields of a form, and the state of every box. */
export function formValues(annotations: Annotation[]): FormValue[] {
  return annotations.flatMap((field) => {
    const value = field.subtype === "Widget" && oneLine(shownValue(field));
    return value ? [{ name: oneLine(field.fieldName), value, rect: field.rect }] : [];
  });
}

function shownValue(field: Annotation): string {
  if (field.pushButton) return "";
  if (field.checkBox || field.radioButton) {
    const on = field.checkBox ? field.exportValue : field.buttonValue;
    return field.fieldValue && field.fieldValue !== "Off" && field.fieldValue === on ? "☒" : "☐";
  }
  const values = [field.fieldValue ?? []].flat().filter((value) => typeof value === "string");
  return values.map((value) => field.options?.find((o) => o.exportValue === value)?.displayValue ?? value).join(", ");
}

/** Writes a page's comments and markings, one a line. */
export function writeRemarks(out: TextBuilder, annotations: Annotation[]): void {
  for (const remark of annotations) {
    if (NOT_REMARKS.has(remark.subtype)) continue;
    if (remark.file) out.markup(`[attachment, not read: ${safeName(remark.file.filename)}]\n`);
    const text = oneLine(remark.contentsObj?.str || remark.richText?.str || remark.textContent?.join(" "));
    const marking = MARKINGS.get(remark.subtype);
    if (!text && !marking) continue;
    const author = oneLine(remark.titleObj?.str) && safeName(remark.titleObj?.str);
    const target = oneLine(remark.overlaidText);
    const kind = marking ?? (remark.inReplyTo ? "reply" : "comment");
    out.markup(`[${kind}${author && ` by ${author}`}${target && ` on "${target}"`}${text && ": "}`);
    out.span("comment", author, () => out.write(text));
    out.markup("]");
    out.endLine();
  }
}

function oneLine(text = ""): string {
  return text.replace(/[\s\ufdd0]+/g, " ").trim();
}
