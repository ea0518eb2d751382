import type { Document } from "../model/document.ts";

export interface ReadOptions {
  /** The file's name, for messages only: the format is told from the bytes. */
  name: string;
  /** Called before each slow step, such as one page of OCR. */
  onProgress?: (progress: { stage: "ocr"; done: number; total: number }) => void;
}

/** What the reader of a format is given besides the file. */
export interface ReadContext extends ReadOptions {
  /**
   * Reads a file that this one holds, in any format. All such files share one allowance of size and depth.
   * Resolves to undefined when the file cannot be read, so that the caller can mark it as not read.
   */
  readInner(bytes: Uint8Array): Promise<Document | undefined>;
}
