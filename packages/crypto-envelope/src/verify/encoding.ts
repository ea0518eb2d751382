// The one encoding under every hash, signature, derivation and associated data.
import { hash } from "node:crypto";

/** Each use has its own label, so that bytes made for one can never pass for another. */
export type Label =
  | "account-key-hash"
  | "account-key-wrap"
  | "audit-checkpoint"
  | "audit-manifest"
  | "challenge"
  | "commitment"
  | "conversation-key"
  | "deletion"
  | "device-name"
  | "erasable-key"
  | "erasure-key-hash"
  | "event-ciphertext"
  | "event-hash"
  | "event-signature"
  | "key-id"
  | "log-countersignature"
  | "log-entry"
  | "log-signature"
  | "older-account-key"
  | "pairing-code"
  | "pairing-id"
  | "pairing-message"
  | "recovery-key"
  | "signing-seed"
  | "vault-blob"
  | "vault-blob-name"
  | "vault-key"
  | "wrapping-seed";

/** Bytes as they are, a string as UTF-8, a number as its decimal digits. A label fixes its fields' kinds. */
export type Field = Uint8Array | string | number;

const labels = new Map<Label, Buffer>();

function partsOf(label: Label, fields: Field[]): Uint8Array[] {
  const name = labels.get(label) ?? Buffer.from(`junior-sealed/1/${label}`);
  labels.set(label, name);
  return [name, ...fields.map((field) => (typeof field === "object" ? field : Buffer.from(`${field}`)))];
}

const sizeOf = (parts: Uint8Array[]): number => parts.reduce((size, part) => size + 4 + part.length, 0);

function writeParts(parts: Uint8Array[], bytes: Buffer): Buffer {
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, bytes.writeUInt32BE(part.length, offset));
    offset += 4 + part.length;
  }
  return bytes;
}

/** The label and each field, every one behind its length as 4 big-endian bytes. */
export function encode(label: Label, ...fields: Field[]): Buffer {
  const parts = partsOf(label, fields);
  return writeParts(parts, Buffer.allocUnsafe(sizeOf(parts)));
}

/** Saves an allocation the size of its content for each event that is read. */
const scratch = Buffer.alloc(64 * 1024);

/** SHA-256 of the encoding, in hex. */
export function digest(label: Label, ...fields: Field[]): string {
  const parts = partsOf(label, fields);
  const size = sizeOf(parts);
  return hash(
    "sha256",
    writeParts(parts, size > scratch.length ? Buffer.allocUnsafe(size) : scratch.subarray(0, size)),
  );
}

/** A Buffer over the same memory. */
export function view(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export const toHex = (bytes: Uint8Array): string => view(bytes).toString("hex");
export const fromHex = (text: string): Buffer => Buffer.from(text, "hex");
export const toBase64 = (bytes: Uint8Array): string => view(bytes).toString("base64");
export const fromBase64 = (text: string): Buffer => Buffer.from(text, "base64");
