export { DocumentError, type DocumentErrorCode } from "./errors.ts";
export type { RenderedPage, RenderOptions } from "./formats/pdf/page-view.ts";
export type { ReadOptions } from "./formats/reader.ts";
export { ocrDataFolder } from "./formats/reader.ts";
export type * from "./model/document.ts";
export { Container, extractDocument, MAX_FILE_BYTES, MAX_PATH_DEPTH, readDocument, renderPage } from "./read.ts";
export type * from "./text/printed.ts";
export { layOutDocument, type ShownDocument } from "./text/shown.ts";
