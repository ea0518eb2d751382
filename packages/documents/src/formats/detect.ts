// Tells some formats by how they start. It stands apart from their readers, which are loaded only when needed.

const PICTURE_SIGNATURES = { png: ["\x89PNG\r\n"], jpeg: ["\xff\xd8\xff"], tiff: ["II*\0", "MM\0*"] };

export type PictureKind = keyof typeof PICTURE_SIGNATURES;

/** Undefined for a file that is no picture, or one of a kind that is not read. */
export function pictureKindOf(bytes: Uint8Array): PictureKind | undefined {
  const head = String.fromCharCode(...bytes.subarray(0, 8));
  return (Object.keys(PICTURE_SIGNATURES) as PictureKind[]).find((kind) =>
    PICTURE_SIGNATURES[kind].some((start) => head.startsWith(start)),
  );
}

const WHOLE_PAGE = /^\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,8}<(?:!doctype\s+html|html|head|body)[\s>]/is;
const TAG = /<(?:html|body|meta|p|div|span|font|table|br|h[1-6]|[ou]l|pre|[biua])(?:\s[^<>]*)?\/?>/i;
const SOURCE_FILE = /\.(?:md|markdown|xml|svg|json|[ct]sv)$/i;
const SAMPLE = 16_384;

/**
 * Whether text is a web page. A piece of HTML with no `<html>` around it could as well be Markdown or a note about
 * HTML, so it needs a name that says so, or to be the part of another file, which has no name.
 */
export function isHtml(text: string, name: string | undefined): boolean {
  const head = text.slice(0, SAMPLE);
  if (name !== undefined && SOURCE_FILE.test(name)) return false;
  if (WHOLE_PAGE.test(head.slice(0, 2048))) return true;
  if (name === undefined || /\.(?:x?html?|doc|xls)$/i.test(name)) return TAG.test(head);
  // A filing at the SEC wraps its page in a few tags of its own.
  return /^\s*</.test(head) && /<html[\s>]/i.test(head);
}

const HEADER_LINE = /^[\w.-]+:|^[ \t]+\S/;
const ADDRESSING = /^(?:from|to|cc|bcc|date|subject|reply-to):|^[ \t]/i;
const TRANSPORT = /^(?:mime-version|received|message-id|return-path|content-type|delivered-to):/i;
const MAX_HEADER_LENGTH = 256 * 1024;
const POSTMARK = /^From \S+ .*\r?\n/;

/** Tells a saved email from a memo that merely starts with "From:", whose other lines a mail parser would drop. */
export function isEml(text: string): boolean {
  // A mailbox file holds many messages, and reads whole only as text.
  if (POSTMARK.test(text) && /\n\r?\nFrom \S+ /.test(text)) return false;
  const [head = ""] = text.slice(0, MAX_HEADER_LENGTH).replace(POSTMARK, "").split(/\n\n/, 1);
  const lines = head.trimEnd().split("\n");
  if (!lines.every((line) => HEADER_LINE.test(line))) return false;
  if (!/^(?:from:|to:|subject:|mime-version:|content-type:\s*multipart)/im.test(head)) return false;
  const isAddressed = /^from:.*@/im.test(head) && lines.every((line) => ADDRESSING.test(line));
  return isAddressed || lines.some((line) => TRANSPORT.test(line));
}

const TNEF_SIGNATURE = Buffer.from([0x78, 0x9f, 0x3e, 0x22]);

/** Whether the file is a winmail.dat, in which Outlook wraps a message. */
export function isTnef(bytes: Uint8Array): boolean {
  return TNEF_SIGNATURE.equals(bytes.subarray(0, TNEF_SIGNATURE.length));
}
