import { extractDocument, type PrintedDocument } from "@junior-sealed/documents";

/** Extracts a document inside a worker. Each report of a page of OCR also restarts the job's clock. */
export function extractReporting(
  bytes: Uint8Array,
  name: string,
  report: (progress: string) => void,
): Promise<PrintedDocument> {
  return extractDocument(bytes, {
    name,
    onProgress: ({ done, total }) => report(`Reading ${name}: OCR of page ${Math.min(done + 1, total)} of ${total}`),
  });
}
