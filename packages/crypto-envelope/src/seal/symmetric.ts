// XChaCha20-Poly1305 under a fresh random nonce, and HKDF-SHA-256.
// Every byte of history passes through here, so it uses libsodium's native build, which is several times faster than
// the WebAssembly one. That one stays for signing, and for X-Wing, which the native binding lacks.
import { randomBytes, randomFillSync } from "node:crypto";
import { expand, extract } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import native from "sodium-native";
import { encode, type Field, type Label } from "../verify/encoding.ts";

const NONCE_BYTES = 24;
const TAG_BYTES = 16;

declare const purpose: unique symbol;

/** 32 secret bytes. The purpose is in the type, so that one kind of key cannot be passed as another. */
export type SecretKey<Purpose extends string> = Uint8Array & { readonly [purpose]: Purpose };

export function randomKey<Purpose extends string>(): SecretKey<Purpose> {
  return randomFillSync(new Uint8Array(32)) as SecretKey<Purpose>;
}

/** 128 random bits in hex. */
export function randomId(): string {
  return randomBytes(16).toString("hex");
}

export function derive(secret: Uint8Array, label: Label, ...fields: Field[]): Uint8Array {
  return deriverFor(secret)(label, ...fields);
}

/** For deriving many keys from one secret, which then goes through HKDF's first step only once. */
export function deriverFor(secret: Uint8Array): (label: Label, ...fields: Field[]) => Uint8Array {
  const extracted = extract(sha256, secret);
  return (label, ...fields) => expand(sha256, extracted, encode(label, ...fields), 32);
}

/** The nonce, then the ciphertext and its tag. */
export function seal(key: Uint8Array, plaintext: Uint8Array, associated: Uint8Array): Buffer<ArrayBuffer> {
  const sealed = Buffer.allocUnsafe(NONCE_BYTES + plaintext.length + TAG_BYTES);
  const nonce = randomFillSync(sealed.subarray(0, NONCE_BYTES));
  native.crypto_aead_xchacha20poly1305_ietf_encrypt(
    sealed.subarray(NONCE_BYTES),
    plaintext,
    associated,
    null,
    nonce,
    key,
  );
  return sealed;
}

/** Undefined for a wrong key, other associated data, or any change. The caller says what that means. */
export function open(key: Uint8Array, sealed: Uint8Array, associated: Uint8Array): Uint8Array | undefined {
  if (sealed.length < NONCE_BYTES + TAG_BYTES) return undefined;
  const [nonce, ciphertext] = [sealed.subarray(0, NONCE_BYTES), sealed.subarray(NONCE_BYTES)];
  const plaintext = Buffer.allocUnsafe(ciphertext.length - TAG_BYTES);
  try {
    native.crypto_aead_xchacha20poly1305_ietf_decrypt(plaintext, null, ciphertext, associated, nonce, key);
    return new Uint8Array(plaintext.buffer, plaintext.byteOffset, plaintext.length);
  } catch {
    return undefined;
  }
}
