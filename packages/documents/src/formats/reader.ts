import type { Attachment, Document } from "../model/document.ts";

export interface ReadOptions {
  /** The file's name, for messages. The format is told from the bytes, and only a bare piece of HTML by its name. */
  name: string;
  /** Called before each slow step, such as one page of OCR. */
  onProgress?: (progress: { stage: "ocr"; done: number; total: number }) => void;
}

/** What the reader of a format is given besides the file. */
export interface ReadContext extends ReadOptions {
  /**
   * Reads, in place, a file that this one holds, in any format. All such files share one allowance of size and depth.
   * Resolves to undefined when the file cannot be read, so that the caller can mark it as not read.
   */
  readInner(bytes: Uint8Array): Promise<Document | undefined>;
  /** Reads HTML that is already text, such as the body of an email. */
  readHtml(html: string): Promise<Document>;
  /**
   * Lists a file that this one carries, which gets a path of its own and is read only when that is asked for.
   * The reader puts the returned block in its document. `open` may be called after the reader has finished.
   */
  attach(name: string, open: () => Uint8Array | Promise<Uint8Array>, size?: number): Attachment;
}

/** The folder in which the user keeps Tesseract's data for languages other than English, if she has one. */
export function ocrDataFolder(): string | undefined {
  return process.env.JUNIOR_OCR_DATA || process.env.TESSDATA_PREFIX;
}
