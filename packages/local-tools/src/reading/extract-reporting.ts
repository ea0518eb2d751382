import { extractDocument, type PrintedDocument, type ReadOptions } from "@junior-sealed/documents";

/** How to read a file inside a worker. Each report of a page of OCR also renews the job's allowance of work. */
export function reporting(name: string, report: (progress: string) => void): ReadOptions {
  return {
    name,
    onProgress: ({ done, total }) => report(`Reading ${name}: OCR of page ${Math.min(done + 1, total)} of ${total}`),
  };
}

export function extractReporting(
  bytes: Uint8Array,
  name: string,
  report: (progress: string) => void,
): Promise<PrintedDocument> {
  return extractDocument(bytes, reporting(name, report));
}
