export { type Highlight, type HighlightOptions, type HighlightResult, highlightPdf } from "./highlight.ts";
export { type PdfRedaction, type PdfRedactionPlace, preparePdf, redactPdf } from "./redact.ts";
