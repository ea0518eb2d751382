import { decodeText, decodeWindows1252 } from "../../containers/encoding.ts";
import { damaged } from "../../errors.ts";
import type { PrintedDocument } from "../../text/printed.ts";

const UTF8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
const CONTROLS = /[^\P{Cc}\t-\r\x85]/gu;
const ESCAPE = "\x1b";
const SAMPLE = 8192;

/** The file as plain text with `\n` line ends, or undefined when it is not text. */
export function readText(bytes: Uint8Array, name: string): PrintedDocument | undefined {
  const sample = decodeText(bytes.subarray(0, SAMPLE)).text;
  if (isBinary(withoutPadding(sample))) return undefined;
  const decoded = decodeText(bytes);
  if (decoded.encoding.startsWith("utf-16") && bytes.length % 2) throw damaged(name, "it is cut short");
  const text = withoutPadding(decoded.encoding === "windows-1252" ? decodeMixed(bytes) : decoded.text);
  if (decoded.text.endsWith("\0".repeat(SAMPLE))) throw damaged(name, "its end is missing, as after a broken download");
  return { format: "text", text: text.replace(/\r\n?/g, "\n"), anchors: [], spans: [] };
}

function isBinary(sample: string): boolean {
  // A sample of UTF-8 that ends inside a character decodes as Windows-1252, where five bytes stay control codes.
  const controls = sample.match(CONTROLS)?.filter((control) => control < "\x80" && control !== ESCAPE) ?? [];
  return controls.length > Math.max(1, sample.length / 50) || sample.includes("\0\0");
}

/** Old Windows programs end a file with Ctrl+Z, and some exports pad it with zeros. */
function withoutPadding(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\0" || text[end - 1] === "\x1a") end--;
  return text.slice(0, end);
}

/** A few stray bytes, as from pasting one file into another, must not garble every other accent in UTF-8. */
function decodeMixed(bytes: Uint8Array): string {
  const raw = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  let lead = 0;
  for (const [sequence] of raw.matchAll(UTF8_SEQUENCE)) lead += sequence.length > 1 ? 1 : -1;
  if (lead <= 0 && !raw.startsWith("\xef\xbb\xbf")) return decodeWindows1252(bytes);
  const mended = raw.replace(UTF8_SEQUENCE, (sequence) => {
    const piece = Buffer.from(sequence, "latin1");
    return piece.length > 1 ? piece.toString("utf8") : decodeWindows1252(piece);
  });
  return mended.replace(/^\ufeff/, "");
}
