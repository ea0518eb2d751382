import { decodeCodePage } from "../../containers/code-page.ts";
import type { Storage } from "../../containers/compound-file.ts";
import { decodeText } from "../../containers/encoding.ts";
import { passwordProtected } from "../../errors.ts";
import type { PrintedDocument } from "../../text/printed.ts";
import { TextBuilder } from "../../text-builder.ts";
import { htmlText } from "../html/read-html.ts";
import { readRtf } from "../rtf/read-rtf.ts";
import { MAX_NESTING, type Message, mailbox, writeMessage } from "./message.ts";
import { unpackRtf } from "./packed-rtf.ts";

/** Property numbers: [MS-OXPROPS]. Their layout in the file: [MS-OXMSG]. */
const ID = {
  messageClass: "001A",
  subject: "0037",
  sent: 0x0039,
  delivered: 0x0e06,
  recipientType: 0x0c15,
  senderName: "0C1A",
  senderAddress: "0C1F",
  senderSmtp: "5D01",
  displayBcc: "0E02",
  displayCc: "0E03",
  displayTo: "0E04",
  body: "1000",
  rtfBody: "1009",
  htmlBody: "1013",
  displayName: "3001",
  address: "3003",
  smtp: "39FE",
  attachedData: "3701",
  shortFileName: "3704",
  fileName: "3707",
  internetCodePage: 0x3fde,
  messageCodePage: 0x3ffd,
} as const;
/** The bytes before the first entry of a property stream. */
const HEADER = { top: 32, attachedMessage: 24, recipient: 8 };
const MS_FROM_1601_TO_1970 = 11_644_473_600_000;

export function readMsg(root: Storage, name: string): PrintedDocument {
  const messageClass = stringProperty(root, ID.messageClass, 1252) ?? "";
  if (/\.SMIME$|rpmsg/i.test(messageClass)) throw passwordProtected(name, "Outlook");
  const out = new TextBuilder();
  writeMessage(out, toMessage(root, name, 0));
  return out.finish("msg");
}

function toMessage(storage: Storage, name: string, depth: number): Message {
  const fixed = fixedProperties(storage, depth ? HEADER.attachedMessage : HEADER.top);
  const internetCodePage = fixed.get(ID.internetCodePage)?.readUInt32LE();
  const codePage = fixed.get(ID.messageCodePage)?.readUInt32LE() ?? internetCodePage ?? 1252;
  const first = (from: Storage, ...ids: string[]): string | undefined =>
    ids.map((id) => stringProperty(from, id, codePage)).find(Boolean);
  // Exchange's own addresses mean nothing to a reader.
  const address = (from: Storage, ...ids: string[]): string | undefined =>
    ids.map((id) => first(from, id)).find((value) => value?.includes("@"));
  const people = children(storage, "__RECIP_").map((person) => ({
    type: (fixedProperties(person, HEADER.recipient).get(ID.recipientType)?.readUInt8() ?? 1) & 3,
    shown: mailbox(first(person, ID.displayName), address(person, ID.smtp, ID.address)),
  }));
  const recipients = (type: number, summary: string): string | undefined =>
    people.flatMap((person) => (person.type === type ? [person.shown] : [])).join(", ") || first(storage, summary);
  const time = (fixed.get(ID.sent) ?? fixed.get(ID.delivered))?.readBigUInt64LE();
  const text = first(storage, ID.body);
  return {
    headers: {
      From: mailbox(first(storage, ID.senderName), address(storage, ID.senderSmtp, ID.senderAddress)),
      To: recipients(1, ID.displayTo),
      Cc: recipients(2, ID.displayCc),
      Bcc: recipients(3, ID.displayBcc),
      Date: time ? new Date(Number(time / 10_000n) - MS_FROM_1601_TO_1970).toUTCString() : undefined,
      Subject: first(storage, ID.subject),
    },
    text,
    formatted: htmlBody(storage, internetCodePage) ?? (text?.trim() ? undefined : rtfBody(storage, name)),
    attachments: children(storage, "__ATTACH_").map((attachment) => {
      const inner = depth < MAX_NESTING ? attachment.storage(`__substg1.0_${ID.attachedData}000D`) : undefined;
      return {
        name: first(attachment, ID.fileName, ID.displayName, ID.shortFileName) ?? "unnamed",
        message: inner?.stream("__properties_version1.0") ? toMessage(inner, name, depth + 1) : undefined,
      };
    }),
  };
}

function htmlBody(storage: Storage, codePage: number | undefined): PrintedDocument | undefined {
  const bytes = storage.stream(`__substg1.0_${ID.htmlBody}0102`);
  const decoded = bytes && (codePage ? decodeCodePage(bytes, codePage) : decodeText(bytes).text);
  const html = decoded ?? stringProperty(storage, ID.htmlBody, codePage ?? 1252);
  return html ? htmlText(html) : undefined;
}

/** RTF that wraps an HTML body also reads as plain RTF. */
function rtfBody(storage: Storage, name: string): PrintedDocument | undefined {
  const packed = storage.stream(`__substg1.0_${ID.rtfBody}0102`);
  return packed?.length ? readRtf(unpackRtf(packed), name) : undefined;
}

function children(storage: Storage, prefix: string): Storage[] {
  return storage.names.flatMap((name) => (name.startsWith(prefix) && storage.storage(name)) || []);
}

function stringProperty(storage: Storage, id: string, codePage: number): string | undefined {
  const narrow = storage.stream(`__substg1.0_${id}001E`);
  const text = narrow ? decodeCodePage(narrow, codePage) : storage.stream(`__substg1.0_${id}001F`)?.toString("utf16le");
  return text?.replaceAll("\0", "");
}

/** Numbers and times share one stream, in entries of 16 bytes. */
function fixedProperties(storage: Storage, headerBytes: number): Map<number, Buffer> {
  const entries = storage.stream("__properties_version1.0") ?? Buffer.alloc(0);
  const values = new Map<number, Buffer>();
  for (let at = headerBytes; at + 16 <= entries.length; at += 16) {
    values.set(entries.readUInt16LE(at + 2), entries.subarray(at + 8, at + 16));
  }
  return values;
}
