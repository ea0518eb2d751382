export { toCsv } from "./csv.ts";
export { markdownToDocx } from "./markdown/markdown-to-docx.ts";
