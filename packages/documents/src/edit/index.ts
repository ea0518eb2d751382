export { lineChanges, shortenContext } from "../text/line-changes.ts";
export type { Change } from "../text/word-diff.ts";
export { type EditedDocx, editDocx } from "./docx/edit-docx.ts";
export type { DocxEdit } from "./docx/plan-edit.ts";
export { type AnsweredDocx, type Answers, answerChanges, listChanges } from "./docx/review/answer-changes.ts";
export type { Thread, TrackedChange } from "./docx/review/list-changes.ts";
export { editTextFile, type TextFileChange, writeTextFile } from "./text-file.ts";
