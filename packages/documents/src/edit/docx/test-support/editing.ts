import { strFromU8, unzipSync } from "fflate";
import { CLAUSES, linesOf, numbered, paragraph, run, wordFile } from "../../../formats/docx/test-support/word-file.ts";
import { type DocxEdit, type EditedDocx, editDocx } from "../../index.ts";

export const OPTIONS = { name: "Contract.docx", author: "Us", date: new Date("2026-03-01T09:30:00.123Z") };

export function edit(bytes: Uint8Array, oldText: string, newText: string, comment?: string): EditedDocx {
  return editDocx(bytes, [{ oldText, newText, comment }], OPTIONS);
}

/** The error that the edits are refused with. */
export function failure(bytes: Uint8Array, ...edits: DocxEdit[]): unknown {
  try {
    return editDocx(bytes, edits, OPTIONS).changes;
  } catch (error) {
    return error;
  }
}

/** Unpacked by another zip library than ours. */
export function partOf(bytes: Uint8Array, path = "word/document.xml"): string {
  return strFromU8(unzipSync(bytes)[path] ?? new Uint8Array());
}

export function redline(bytes: Uint8Array, oldText: string, newText: string, comment?: string): string[] {
  return linesOf(edit(bytes, oldText, newText, comment).bytes);
}

export function prose(...contents: string[]): Uint8Array {
  return wordFile(contents.map((content) => paragraph(content)).join(""));
}

export const contract = wordFile(
  [
    numbered("Fees"),
    numbered(run("Payment.", "<w:b/>") + run(" The Buyer shall pay within 30 days of the invoice."), 1),
    numbered("by bank transfer; or", 2),
    numbered("by cheque.", 2),
    numbered("Term"),
    numbered("Either party may end this agreement within 30 days of a breach.", 1),
  ].join(""),
  { numbering: CLAUSES },
);
