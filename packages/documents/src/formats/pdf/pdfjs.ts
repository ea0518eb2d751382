import { createRequire } from "node:module";
import { dirname } from "node:path";
import type * as Pdfjs from "pdfjs-dist/legacy/build/pdf.mjs";

export type PdfDocument = Pdfjs.PDFDocumentProxy;
export type PdfPage = Pdfjs.PDFPageProxy;

let library: Promise<typeof Pdfjs> | undefined;

/** pdf.js, loaded on first use. */
export function loadPdfjs(): Promise<typeof Pdfjs> {
  if (!library) {
    addWhatNode20Lacks();
    library = import("pdfjs-dist/legacy/build/pdf.mjs");
  }
  return library;
}

/** Parses a PDF on this thread and lends it to `use`. Fonts, character maps and decoders come from the package. */
export async function withPdf<T>(bytes: Uint8Array, use: (pdf: PdfDocument) => Promise<T>): Promise<T> {
  const pdfjs = await loadPdfjs();
  const root = dirname(createRequire(import.meta.url).resolve("pdfjs-dist/package.json"));
  const task = pdfjs.getDocument({
    // pdf.js takes over the buffer that it is given.
    data: new Uint8Array(bytes),
    verbosity: pdfjs.VerbosityLevel.ERRORS,
    cMapUrl: `${root}/cmaps/`,
    standardFontDataUrl: `${root}/standard_fonts/`,
    wasmUrl: `${root}/wasm/`,
  });
  try {
    return await use(await task.promise);
  } finally {
    await task.destroy();
  }
}

/** The legacy build of pdf.js brings its own stand-ins for all else. */
function addWhatNode20Lacks(): void {
  Promise.withResolvers ??= <T>(): PromiseWithResolvers<T> => {
    const parts = {} as PromiseWithResolvers<T>;
    parts.promise = new Promise<T>((resolve, reject) => Object.assign(parts, { resolve, reject }));
    return parts;
  };
  ArrayBuffer.prototype.transferToFixedLength ??= function (this: ArrayBuffer, length?: number): ArrayBuffer {
    const copy = new Uint8Array(length ?? this.byteLength);
    copy.set(new Uint8Array(this, 0, Math.min(copy.length, this.byteLength)));
    return copy.buffer;
  };
}
