import PostalMime, { type Address, type Email } from "postal-mime";
import { decodeText } from "../../containers/encoding.ts";
import { passwordProtected } from "../../errors.ts";
import type { PrintedDocument } from "../../text/printed.ts";
import { TextBuilder } from "../../text-builder.ts";
import { htmlText } from "../html/read-html.ts";
import { MAX_NESTING, type Message, mailbox, writeMessage } from "./message.ts";

export async function readEml(bytes: Uint8Array, name: string): Promise<PrintedDocument> {
  const { text, encoding, bom } = decodeText(bytes);
  // A part names its own character set, unless an editor saved the whole file again or none is named.
  const resaved = bom || encoding.startsWith("utf-16") || !/charset\s*=/i.test(text) || !text.includes("\n");
  const email = await parse(resaved ? text.replace(/\r\n?/g, "\n") : bytes);
  const type = header(email, "content-type") ?? "";
  if (/^multipart\/encrypted|enveloped-data/i.test(type)) throw passwordProtected(name, "your mail program");
  const out = new TextBuilder();
  writeMessage(out, await toMessage(email, 0));
  const boundary = /^multipart\/.*?boundary\s*=\s*(?:"([^"]+)"|([^\s;]+))/is.exec(type);
  if (boundary && !text.includes(`--${boundary[1] ?? boundary[2]}--`)) {
    out.markup("[this message is cut short, so some of it may be missing]\n");
  }
  return out.finish("eml");
}

function parse(source: Parameters<typeof PostalMime.parse>[0]): Promise<Email> {
  return PostalMime.parse(source, { forceRfc822Attachments: true });
}

async function toMessage(email: Email, depth: number): Promise<Message> {
  const attachments: Message["attachments"] = [];
  for (const { filename, mimeType, content } of email.attachments) {
    const isMessage = mimeType === "message/rfc822" && depth < MAX_NESTING;
    const message = isMessage ? await toMessage(await parse(content), depth + 1) : undefined;
    attachments.push({ name: filename || message?.headers.Subject || `unnamed ${mimeType}`, message });
  }
  const headers = {
    From: addresses(email.from && [email.from]),
    "Reply-To": addresses(email.replyTo),
    To: addresses(email.to),
    Cc: addresses(email.cc),
    Bcc: addresses(email.bcc),
    // As written: the sender's time zone can decide whether a notice was in time.
    Date: header(email, "date"),
    Subject: email.subject,
  };
  return { headers, text: email.text, formatted: email.html ? htmlText(email.html) : undefined, attachments };
}

function header(email: Email, key: string): string | undefined {
  return email.headers.find((entry) => entry.key === key)?.value;
}

function addresses(list: Address[] = []): string {
  return list
    .map(({ name, address, group }) => (group ? `${name}: ${addresses(group)};` : mailbox(name, address)))
    .join(", ");
}
