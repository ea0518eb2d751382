// Outlook's own file for one message: [MS-OXMSG].
import type { Storage } from "../../containers/compound-file.ts";
import { passwordProtected } from "../../errors.ts";
import type { Document } from "../../model/document.ts";
import type { ReadContext } from "../reader.ts";
import { mailDocument, messageBlocks } from "./message.ts";
import { ID, type Item, stringOf, TYPE, toMessage } from "./outlook.ts";

const FIXED_PROPERTIES = "__properties_version1.0";
const OBJECT = 0x000d;
/** The bytes before the first entry of a property stream. */
const HEADER = { top: 32, attachedMessage: 24, other: 8 };

export async function readMsg(root: Storage, context: ReadContext): Promise<Document> {
  const message = itemOf(root, HEADER.top);
  const messageClass = stringOf(message, ID.messageClass, 1252) ?? "";
  if (/\.SMIME$|rpmsg/i.test(messageClass)) throw passwordProtected(context.name, "Outlook");
  return mailDocument("msg", messageBlocks(await toMessage(message, context)));
}

function itemOf(storage: Storage, headerBytes: number): Item {
  // Numbers and times share one stream, in entries of 16 bytes.
  const entries = storage.stream(FIXED_PROPERTIES) ?? Buffer.alloc(0);
  const fixed = new Map<number, Buffer>();
  for (let at = headerBytes; at + 16 <= entries.length; at += 16) {
    fixed.set(entries.readUInt16LE(at + 2), entries.subarray(at + 8, at + 16));
  }
  const children = (prefix: string): Item[] =>
    storage.names
      .flatMap((name) => (name.startsWith(prefix) && storage.storage(name)) || [])
      .map((child) => itemOf(child, HEADER.other));
  return {
    value: (id, type) => (type === TYPE.fixed ? fixed.get(id) : storage.stream(entryName(id, type))),
    recipients: () => children("__RECIP_"),
    attachments: () => children("__ATTACH_"),
    message() {
      const inner = storage.storage(entryName(ID.attachedData, OBJECT));
      return inner?.stream(FIXED_PROPERTIES) && itemOf(inner, HEADER.attachedMessage);
    },
  };
}

function entryName(id: number, type: number): string {
  return `__substg1.0_${(id * 0x10000 + type).toString(16).padStart(8, "0")}`;
}
