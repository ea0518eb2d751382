const HEADER = /^[\w.-]+:|^[ \t]+\S/;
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
  if (!lines.every((line) => HEADER.test(line))) return false;
  if (!/^(?:from:|to:|subject:|mime-version:|content-type:\s*multipart)/im.test(head)) return false;
  const isAddressed = /^from:.*@/im.test(head) && lines.every((line) => ADDRESSING.test(line));
  return isAddressed || lines.some((line) => TRANSPORT.test(line));
}
