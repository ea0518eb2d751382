export { lineChanges, shortenContext } from "../text/line-changes.ts";
export type { Change } from "../text/word-diff.ts";
export { type EditedDocx, editDocx } from "./docx/edit-docx.ts";
export type { DocxEdit } from "./docx/plan-edit.ts";
export { editTextFile, type TextFileChange, writeTextFile } from "./text-file.ts";
