// What .msg and winmail.dat files share: both store a message as numbered properties, which [MS-OXPROPS] lists.
import { isUtf8 } from "node:buffer";
import { decodeCodePage, decodeText } from "../../containers/encoding.ts";
import type { Attachment, Document } from "../../model/document.ts";
import type { ReadContext } from "../reader.ts";
import { MAX_NESTING, type Message, mailbox, messageBlocks } from "./message.ts";
import { unpackRtf } from "./packed-rtf.ts";

export const ID = {
  messageClass: 0x001a,
  subject: 0x0037,
  sent: 0x0039,
  delivered: 0x0e06,
  recipientType: 0x0c15,
  senderName: 0x0c1a,
  senderAddress: 0x0c1f,
  senderSmtp: 0x5d01,
  displayBcc: 0x0e02,
  displayCc: 0x0e03,
  displayTo: 0x0e04,
  body: 0x1000,
  rtfBody: 0x1009,
  htmlBody: 0x1013,
  displayName: 0x3001,
  address: 0x3003,
  smtp: 0x39fe,
  attachedData: 0x3701,
  shortFileName: 0x3704,
  fileName: 0x3707,
  internetCodePage: 0x3fde,
  locale: 0x3ff1,
  messageCodePage: 0x3ffd,
} as const;
/** `fixed` stands for every kind of number and time. */
export const TYPE = { fixed: 0x0003, narrow: 0x001e, wide: 0x001f, bytes: 0x0102 } as const;

/** A message, a recipient or an attachment. */
export interface Item {
  value(id: number, type: number): Buffer | undefined;
  recipients(): Item[];
  attachments(): Item[];
  /** The message that an attachment holds. */
  message(): Item | undefined;
}

const MS_FROM_1601_TO_1970 = 11_644_473_600_000;
const UTF8 = 65001;
/** Each Windows code page, with the internet code pages and the languages (from a locale id) that it goes with. */
const WINDOWS_CODE_PAGES: [codePage: number, internet: number[], languages: number[]][] = [
  [874, [], [0x1e]],
  [932, [50220, 50221, 50222, 51932], [0x11]],
  [950, [], [0x404, 0xc04, 0x1404]],
  [936, [52936, 54936], [0x04]],
  [949, [50225, 51949], [0x12]],
  [1251, [20866, 21866, 28595], [0x02, 0x19, 0x22, 0x23, 0x2f, 0x3f, 0xc1a]],
  [1250, [28592], [0x05, 0x0e, 0x15, 0x18, 0x1a, 0x1b, 0x1c, 0x24]],
  [1253, [28597], [0x08]],
  [1254, [28599], [0x1f]],
  [1255, [28598, 38598], [0x0d]],
  [1256, [28596], [0x01, 0x20, 0x29]],
  [1257, [28594, 28603], [0x25, 0x26, 0x27]],
  [1258, [], [0x2a]],
];

function numberOf(item: Item, id: number): number | undefined {
  return item.value(id, TYPE.fixed)?.readUInt32LE();
}

/**
 * Strings that are not Unicode are in the sender's Windows code page. A file that does not name it still names a
 * language, or the code page in which the message travelled, which is often another one.
 */
function codePageOf(message: Item): number | undefined {
  const named = numberOf(message, ID.messageCodePage);
  if (named && named !== 1200) return named;
  const [internet = 0, locale = 0] = [numberOf(message, ID.internetCodePage), numberOf(message, ID.locale)];
  const known =
    WINDOWS_CODE_PAGES.find(([codePage, others]) => codePage === internet || others.includes(internet)) ??
    WINDOWS_CODE_PAGES.find(([, , languages]) => languages.includes(locale) || languages.includes(locale & 0x3ff));
  return known?.[0];
}

export function stringOf(item: Item, id: number, codePage: number, mayBeUtf8 = false): string | undefined {
  const narrow = item.value(id, TYPE.narrow);
  const text = narrow
    ? decodeCodePage(narrow, mayBeUtf8 && isUtf8(narrow) ? UTF8 : codePage)
    : item.value(id, TYPE.wide)?.toString("utf16le");
  return text?.replaceAll("\0", "");
}

/** An attached message that names no code page has that of the message around it. */
export async function toMessage(item: Item, context: ReadContext, depth = 0, outerCodePage = 1252): Promise<Message> {
  const codePage = codePageOf(item) ?? outerCodePage;
  const internetCodePage = numberOf(item, ID.internetCodePage);
  const first = (from: Item, ...ids: number[]): string | undefined =>
    ids.map((id) => stringOf(from, id, codePage, internetCodePage === UTF8)).find(Boolean);
  // Exchange's own addresses mean nothing to a reader.
  const address = (from: Item, ...ids: number[]): string | undefined =>
    ids.map((id) => first(from, id)).find((value) => value?.includes("@"));
  const people = item.recipients().map((person) => ({
    type: (numberOf(person, ID.recipientType) ?? 1) & 3,
    shown: mailbox(first(person, ID.displayName), address(person, ID.smtp, ID.address)),
  }));
  const recipients = (type: number, summary: number): string | undefined =>
    people.flatMap((person) => (person.type === type ? [person.shown] : [])).join(", ") || first(item, summary);
  const time = (item.value(ID.sent, TYPE.fixed) ?? item.value(ID.delivered, TYPE.fixed))?.readBigUInt64LE();

  const attachments: Attachment[] = [];
  for (const attachment of item.attachments()) {
    const name = first(attachment, ID.fileName, ID.displayName, ID.shortFileName) ?? "unnamed";
    const inner = depth < MAX_NESTING ? attachment.message() : undefined;
    const blocks = inner && messageBlocks(await toMessage(inner, context, depth + 1, codePage));
    const open = (): Uint8Array => attachment.value(ID.attachedData, TYPE.bytes) ?? new Uint8Array();
    attachments.push(blocks ? { kind: "attachment", name, blocks } : context.attach(name, open));
  }
  const htmlBytes = item.value(ID.htmlBody, TYPE.bytes);
  const html = htmlBytes
    ? internetCodePage
      ? decodeCodePage(htmlBytes, internetCodePage)
      : decodeText(htmlBytes).text
    : first(item, ID.htmlBody);
  const text = first(item, ID.body);
  return {
    headers: {
      From: mailbox(first(item, ID.senderName), address(item, ID.senderSmtp, ID.senderAddress)),
      To: recipients(1, ID.displayTo),
      Cc: recipients(2, ID.displayCc),
      Bcc: recipients(3, ID.displayBcc),
      Date: time ? new Date(Number(time / 10_000n) - MS_FROM_1601_TO_1970).toUTCString() : undefined,
      Subject: first(item, ID.subject),
    },
    text,
    formatted: html ? await context.readHtml(html) : await rtfBody(item, context, Boolean(text?.trim())),
    attachments,
  };
}

/** A broken RTF body matters only when the message has no other. */
async function rtfBody(item: Item, context: ReadContext, hasPlainBody: boolean): Promise<Document | undefined> {
  const packed = item.value(ID.rtfBody, TYPE.bytes);
  if (!packed?.length) return undefined;
  try {
    const body = await context.readInner(unpackRtf(packed));
    if (body) return body;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  if (hasPlainBody) return undefined;
  return { format: "rtf", body: [{ kind: "unread", what: "end of message" }], margins: [], threads: [] };
}
