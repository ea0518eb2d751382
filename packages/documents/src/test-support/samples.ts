import { strToU8, zipSync } from "fflate";
import { DocumentError, extractDocument, type PrintedDocument, type Span } from "../index.ts";

export function extract(content: Uint8Array | string): Promise<PrintedDocument> {
  return extractDocument(typeof content === "string" ? Buffer.from(content) : content, { name: "Sample" });
}

export async function textOf(content: Uint8Array | string): Promise<string> {
  return (await extract(content)).text;
}

export async function refusalOf(content: Uint8Array | string): Promise<DocumentError> {
  const outcome = await extract(content).catch((error: unknown) => error);
  if (outcome instanceof DocumentError) return outcome;
  throw new Error("The sample was not refused");
}

/** Each span of this kind as its author and its words. */
export function spansOf({ text, spans }: PrintedDocument, kind: Span["kind"]): [string | undefined, string][] {
  return spans.filter((span) => span.kind === kind).map(({ author, start, end }) => [author, text.slice(start, end)]);
}

/** How the first occurrence of `words` is cited. */
export function placeOf({ text, anchors }: PrintedDocument, words: string): string | undefined {
  return anchors.findLast(({ offset }) => offset <= text.indexOf(words))?.label;
}

export function zipOf(parts: Record<string, string | Uint8Array>): Uint8Array {
  const entries = Object.entries(parts).map(([path, part]) => [path, typeof part === "string" ? strToU8(part) : part]);
  return zipSync(Object.fromEntries(entries));
}
