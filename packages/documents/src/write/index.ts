export { toCsv } from "./csv.ts";
export { markdownToDocx } from "./markdown/markdown-to-docx.ts";
export { markdownToWorkbook } from "./workbook/markdown-to-workbook.ts";
export { type Sheet, type SheetCell, writeWorkbook } from "./workbook/write-workbook.ts";
