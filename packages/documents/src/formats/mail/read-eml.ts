import PostalMime, { type Address, type Email } from "postal-mime";
import { decodeText } from "../../containers/encoding.ts";
import { passwordProtected } from "../../errors.ts";
import type { Attachment, Document } from "../../model/document.ts";
import { isTnef } from "../detect.ts";
import type { ReadContext } from "../reader.ts";
import { MAX_NESTING, type Message, mailbox, mailDocument, messageBlocks } from "./message.ts";
import { tnefAttachment } from "./read-tnef.ts";

/** Reads an email, or a web archive (.mht), which is the same format with no sender. */
export async function readEml(bytes: Uint8Array, context: ReadContext): Promise<Document> {
  const { text, encoding, bom } = decodeText(bytes);
  // A part names its own character set, unless an editor saved the whole file again or none is named.
  const resaved = bom || encoding.startsWith("utf-16") || !/charset\s*=/i.test(text) || !text.includes("\n");
  const email = await parse(resaved ? text.replace(/\r\n?/g, "\n") : bytes);
  const type = header(email, "content-type") ?? "";
  if (/^multipart\/encrypted|enveloped-data/i.test(type)) throw passwordProtected(context.name, "your mail program");
  const document =
    email.html && !email.to && !email.from?.address?.includes("@") && /^(?:multipart\/related|text\/html)/i.test(type)
      ? await context.readHtml(email.html)
      : mailDocument("eml", messageBlocks(await toMessage(email, context, 0)));
  const boundary = /^multipart\/.*?boundary\s*=\s*(?:"([^"]+)"|([^\s;]+))/is.exec(type);
  if (boundary && !text.includes(`--${boundary[1] ?? boundary[2]}--`)) {
    document.body.push({ kind: "unread", what: "end of message" });
  }
  return document;
}

function parse(source: Parameters<typeof PostalMime.parse>[0]): Promise<Email> {
  return PostalMime.parse(source, { forceRfc822Attachments: true });
}

async function toMessage(email: Email, context: ReadContext, depth: number): Promise<Message> {
  const attachments: Attachment[] = [];
  for (const { filename, mimeType, content } of email.attachments) {
    const bytes = typeof content === "string" ? Buffer.from(content) : new Uint8Array(content);
    const name = filename || `unnamed ${mimeType.replace("/", ".")}`;
    if (mimeType === "message/rfc822" && depth < MAX_NESTING) {
      const message = await toMessage(await parse(bytes), context, depth + 1);
      const blocks = messageBlocks(message);
      attachments.push({ kind: "attachment", name: filename || message.headers.Subject || name, blocks });
    } else if (isTnef(bytes)) attachments.push(await tnefAttachment(name, bytes, context));
    else attachments.push(context.attach(name, () => bytes));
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
  const formatted = email.html ? await context.readHtml(email.html) : undefined;
  return { headers, text: email.text, formatted, attachments };
}

function header(email: Email, key: string): string | undefined {
  return email.headers.find((entry) => entry.key === key)?.value;
}

function addresses(list: Address[] = []): string {
  return list
    .map(({ name, address, group }) => (group ? `${name}: ${addresses(group)};` : mailbox(name, address)))
    .join(", ");
}
