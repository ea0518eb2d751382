import type { PrintedDocument } from "../../text/printed.ts";
import { oneLine, type TextBuilder } from "../../text-builder.ts";

/** An email, whichever format it was saved in. */
export interface Message {
  /** In the order in which they are shown. One with no value is left out. */
  headers: Record<string, string | undefined>;
  text: string | undefined;
  /** The HTML or RTF form of the body. */
  formatted: PrintedDocument | undefined;
  attachments: { name: string; message?: Message | undefined }[];
}

/** Messages attached more deeply than this are listed and not read. */
export const MAX_NESTING = 8;

export function mailbox(name: string | undefined, address: string | undefined): string {
  return name && address && name !== address ? `${name} <${address}>` : name || address || "";
}

export function writeMessage(out: TextBuilder, { headers, text = "", formatted, attachments }: Message): void {
  for (const [name, value] of Object.entries(headers)) if (value) out.write(`${name}: ${oneLine(value)}\n`);
  if (out.length > 0) out.write("\n");
  if (formatted && saysMore(formatted, text)) out.include(formatted);
  else out.write(text.replace(/\r\n?/g, "\n").replace(/^\n+/, "").trimEnd());
  out.endLine();
  for (const { name, message } of attachments) {
    out.markup(message ? "[attached message: " : "[attachment, not read: ");
    out.write(oneLine(name));
    out.markup("]\n");
    if (!message) continue;
    writeMessage(out, message);
    out.markup("[end of attached message]\n");
  }
}

/** The plain form may be a stub, and it cannot show what its writer struck out. */
function saysMore({ text, spans }: PrintedDocument, plain: string): boolean {
  return !plain.trim() || spans.some(({ kind }) => kind === "deleted") || text.length > 2 * plain.length + 40;
}
