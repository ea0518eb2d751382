import type { PrintedDocument } from "../../text/printed.ts";
import { htmlText } from "../html/read-html.ts";
import { readText } from "../plain/read-text.ts";
import { readRtf } from "../rtf/read-rtf.ts";

/** A web page, RTF or text file that Word would merge in on opening, or undefined when it is none of those. */
export function readEmbeddedText(bytes: Uint8Array, path: string, name: string): PrintedDocument | undefined {
  if (Buffer.from(bytes.subarray(0, 5)).toString("latin1") === "{\\rtf") return readRtf(bytes, name);
  const plain = readText(bytes, name);
  if (!plain || /\.txt$/i.test(path)) return plain;
  if (/^MIME-Version:/im.test(plain.text.slice(0, 1000))) {
    const page = pageOfArchive(plain.text, name);
    return page === undefined ? undefined : htmlText(page);
  }
  return /<[a-z!?]/i.test(plain.text) ? htmlText(plain.text) : plain;
}

/** The first page of a single-file web archive (RFC 2557). */
function pageOfArchive(archive: string, name: string): string | undefined {
  const boundary = /boundary="?([^"\n;]+)/i.exec(archive)?.[1];
  for (const part of boundary ? archive.split(`--${boundary}`) : [archive]) {
    const [headers = ""] = part.split("\n\n", 1);
    if (!/^Content-Type:\s*text\/html/im.test(headers)) continue;
    const body = part.slice(headers.length);
    if (/^Content-Transfer-Encoding:\s*base64/im.test(headers))
      return readText(Buffer.from(body, "base64"), name)?.text;
    if (!/^Content-Transfer-Encoding:\s*quoted-printable/im.test(headers)) return body;
    const raw = Buffer.from(body.replaceAll("=\n", "")).toString("latin1");
    const decoded = raw.replace(/=([\dA-F]{2})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
    return readText(Buffer.from(decoded, "latin1"), name)?.text;
  }
  return undefined;
}
