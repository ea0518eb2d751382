// winmail.dat, in which Outlook wraps a message's body and attachments: [MS-OXTNEF].

import type { Attachment, Document } from "../../model/document.ts";
import { isTnef } from "../detect.ts";
import type { ReadContext } from "../reader.ts";
import { mailDocument, messageBlocks } from "./message.ts";
import { ID, type Item, TYPE, toMessage } from "./outlook.ts";

const [NEXT_ATTACHMENT, MESSAGE_PROPERTIES, ATTACHMENT_PROPERTIES] = [0x9002, 0x9003, 0x9005];
/** The older attributes, each with the property that it stands for. */
const ATTRIBUTES = new Map<number, [id: number, type: number]>([
  [0x8004, [ID.subject, TYPE.narrow]],
  [0x800c, [ID.body, TYPE.narrow]],
  [0x800f, [ID.attachedData, TYPE.bytes]],
  [0x8010, [ID.shortFileName, TYPE.narrow]],
  [0x9007, [ID.messageCodePage, TYPE.fixed]],
]);
const OBJECT = 0x000d;
const MANY = 0x1000;
const VARIABLE_TYPES = new Set([TYPE.narrow, TYPE.wide, TYPE.bytes, OBJECT]);
const LONG_TYPES = new Map([0x05, 0x06, 0x07, 0x14, 0x40].map((type) => [type, 8])).set(0x48, 16);
const GUID_BYTES = 16;

type Values = Map<number, Buffer>;

export async function readTnef(bytes: Uint8Array, context: ReadContext): Promise<Document> {
  return mailDocument("msg", messageBlocks(await toMessage(parse(bytes), context)));
}

/** The wrapper is read in place, since it holds the email's own words. A broken one is listed like any other file. */
export async function tnefAttachment(name: string, bytes: Uint8Array, context: ReadContext): Promise<Attachment> {
  try {
    return { kind: "attachment", name, blocks: (await readTnef(bytes, context)).body };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return context.attach(name, () => bytes);
  }
}

/** Throws a RangeError when the file is cut short. */
function parse(bytes: Uint8Array): Item {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const message: Values = new Map();
  const attachments: Values[] = [];
  // Some programs add a line end after the last attribute.
  for (let at = 6; at + 2 < file.length; ) {
    const attribute = file.readUInt16LE(at + 1);
    const data = slice(file, at + 9, file.readUInt32LE(at + 5));
    if (attribute === NEXT_ATTACHMENT) attachments.push(new Map());
    const values = (file[at] === 2 && attachments.at(-1)) || message;
    const property = ATTRIBUTES.get(attribute);
    if (property) values.set(keyOf(...property), data);
    else if (attribute === MESSAGE_PROPERTIES || attribute === ATTACHMENT_PROPERTIES) readProperties(data, values);
    at += 9 + data.length + 2;
  }
  return itemOf(message, attachments);
}

function itemOf(values: Values, attachments: Values[] = []): Item {
  return {
    // Where a string is there twice, the Unicode one is whole.
    value: (id, type) =>
      type === TYPE.narrow && values.has(keyOf(id, TYPE.wide)) ? undefined : values.get(keyOf(id, type)),
    recipients: () => [],
    attachments: () => attachments.map((attachment) => itemOf(attachment)),
    message() {
      const inner = values.get(keyOf(ID.attachedData, OBJECT))?.subarray(GUID_BYTES);
      return inner && isTnef(inner) ? parse(inner) : undefined;
    },
  };
}

function readProperties(data: Buffer, values: Values): void {
  const padded = (size: number): number => Math.ceil(size / 4) * 4;
  let at = 4;
  const next = (): number => {
    at += 4;
    return data.readUInt32LE(at - 4);
  };
  for (let left = data.readUInt32LE(0); left > 0; left--) {
    const tag = next();
    const [id, type] = [tag >>> 16, tag & 0xffff & ~MANY];
    if (id >= 0x8000) {
      // A named property carries its name, as a number or as a string.
      at += GUID_BYTES;
      const [isString, length] = [next(), next()];
      if (isString) at += padded(length);
    }
    const isVariable = VARIABLE_TYPES.has(type);
    for (let count = isVariable || tag & MANY ? next() : 1; count > 0; count--) {
      const size = isVariable ? next() : (LONG_TYPES.get(type) ?? 4);
      values.set(keyOf(id, isVariable ? type : TYPE.fixed), slice(data, at, size));
      at += padded(size);
    }
  }
}

function keyOf(id: number, type: number): number {
  return id * 0x10000 + type;
}

function slice(data: Buffer, at: number, size: number): Buffer {
  if (at + size > data.length) throw new RangeError("The value lies outside the file");
  return data.subarray(at, at + size);
}
