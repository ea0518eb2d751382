// The files inside a PDF: those of a portfolio, those attached to the document, and those pinned to a page.
import { type Pdf, withPdf } from "../../containers/pdfium.ts";
import { bomb, damaged } from "../../errors.ts";
import { SUBTYPES } from "./annotations.ts";

const MAX_BYTES = 256 * 1024 * 1024;

export interface PdfAttachment {
  name: string;
  /** The page that it is pinned to. */
  page?: number;
}

/** The content of the file at `index` in the list that `attachmentsOf` gives. */
export function readPdfAttachment(bytes: Uint8Array, name: string, index: number): Promise<Buffer> {
  return withPdf(bytes, name, (pdf) => {
    const { engine, api } = pdf;
    let content: Buffer | undefined;
    let position = 0;
    visitAttachments(pdf, (handle) => {
      if (position++ !== index || !api.FPDFAttachment_GetFile(handle, 0, 0, engine.out)) return;
      const size = engine.integer(0);
      if (size > MAX_BYTES) throw bomb(name);
      content = engine.fetch((buffer) =>
        buffer ? api.FPDFAttachment_GetFile(handle, buffer, size, engine.out) : size,
      );
    });
    if (!content) throw damaged(name, "a file that it should hold is missing");
    return content;
  });
}

/** In a fixed order. Two files may have the same name. */
export function attachmentsOf(pdf: Pdf): PdfAttachment[] {
  const found: PdfAttachment[] = [];
  visitAttachments(pdf, (handle, page) => {
    const path = pdf.engine.text((buffer, length) => pdf.api.FPDFAttachment_GetName(handle, buffer, length));
    found.push({ name: path.replace(/^.*[\\/]/s, "") || "attachment", ...(page && { page }) });
  });
  return found;
}

function visitAttachments({ api, document, pageCount }: Pdf, visit: (handle: number, page?: number) => void): void {
  const count = api.FPDFDoc_GetAttachmentCount(document);
  for (let index = 0; index < count; index++) {
    const handle = api.FPDFDoc_GetAttachment(document, index);
    if (handle) visit(handle);
  }
  // These calls reach a page's annotations without parsing its content.
  for (let page = 0; page < pageCount; page++) {
    const notes = api.EPDFPage_GetAnnotCountRaw(document, page);
    for (let index = 0; index < notes; index++) {
      const note = api.EPDFPage_GetAnnotRaw(document, page, index);
      const handle = api.FPDFAnnot_GetSubtype(note) === SUBTYPES.file && api.FPDFAnnot_GetFileAttachment(note);
      if (handle) visit(handle, page + 1);
      api.FPDFPage_CloseAnnot(note);
    }
  }
}
