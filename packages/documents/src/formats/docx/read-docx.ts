import { openZip, type Zip } from "../../containers/zip.ts";
import type { PrintedDocument } from "../../text/printed.ts";
import { readEmbeddedText } from "./embedded.ts";
import { loadDocx } from "./load-docx.ts";
import { printDocument } from "./print.ts";
import { WordPackage } from "./word-package.ts";

/** Embedded files share one allowance, so that nesting or repeating them cannot multiply the work. */
const EMBEDDED_BYTES = 256 * 1024 * 1024;
const EMBEDDED_DEPTH = 3;

/** The text of a Word file as a lawyer sees it with all markup shown. `name` is for messages. */
export function readDocx(zip: Zip, name: string): PrintedDocument {
  let allowance = EMBEDDED_BYTES;
  const read = (archive: Zip, depth: number): PrintedDocument => {
    const readEmbedded = (path: string): PrintedDocument | undefined => {
      const bytes = allowance > 0 && depth < EMBEDDED_DEPTH ? archive.read(path) : undefined;
      if (!bytes) return undefined;
      const inner = bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3 ? openZip(bytes, name) : undefined;
      allowance -= inner?.entries.reduce((total, { size }) => total + size, bytes.length) ?? bytes.length;
      if (allowance < 0) return undefined;
      return inner ? read(inner, depth + 1) : readEmbeddedText(bytes, path, name);
    };
    return printDocument(loadDocx(new WordPackage(archive, name), readEmbedded));
  };
  return read(zip, 0);
}
