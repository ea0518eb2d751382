import { decodeText } from "../../containers/encoding.ts";
import { damaged } from "../../errors.ts";
import type { Document } from "../../model/document.ts";

const CONTROLS = /[^\P{Cc}\t-\r\x85]/gu;
const ESCAPE = "\x1b";
const SAMPLE = 8192;

/** The characters of a file, with `\n` line ends, or undefined when it is not text. */
export function textOfFile(file: Uint8Array, name: string): string | undefined {
  const bytes = withoutPadding(file);
  const sample = decodeText(bytes.subarray(0, SAMPLE));
  if (isBinary(sample.text)) return undefined;
  const { text, encoding } = bytes.length > SAMPLE ? decodeText(bytes) : sample;
  if (encoding.startsWith("utf-16") && bytes.length % 2) throw damaged(name, "it is cut short");
  if (file.length - bytes.length >= SAMPLE) throw damaged(name, "its end is missing, as after a broken download");
  return (isPadding(text.charCodeAt(text.length - 1)) ? text.slice(0, -1) : text).replace(/\r\n?/g, "\n");
}

export function readText(text: string): Document {
  return { format: "text", body: [{ kind: "paragraph", runs: [{ text }], verbatim: true }], margins: [], threads: [] };
}

function isBinary(sample: string): boolean {
  const controls = sample.match(CONTROLS)?.filter((control) => control < "\x80" && control !== ESCAPE) ?? [];
  return controls.length > Math.max(1, sample.length / 50) || sample.includes("\0\0");
}

/** Old Windows programs end a file with Ctrl+Z, and some exports pad it with zeros. Pairs keep UTF-16 whole. */
function withoutPadding(bytes: Uint8Array): Uint8Array {
  let end = bytes.length;
  while (isPadding(bytes[end - 1]) && isPadding(bytes[end - 2])) end -= 2;
  return bytes.subarray(0, bytes[end - 1] === 0x1a ? end - 1 : end);
}

function isPadding(code: number | undefined): boolean {
  return code === 0 || code === 0x1a;
}
