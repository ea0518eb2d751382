import * as fc from "fast-check";
import { expect, test } from "vitest";
import { flip, laptop, SEEDED } from "../test-support/histories.ts";
import { fromBase64, fromHex } from "./encoding.ts";
import { isSignedBy } from "./signatures.ts";
import { sodium } from "./sodium.ts";

const key = fromBase64(laptop.publicKeys.signing);

/** The order of Ed25519's group. */
const ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;

test("a signature is accepted, and refused after any one bit of it, its key or its message has changed", () => {
  const property = fc.property(fc.uint8Array({ minLength: 1 }), fc.nat(511), (message, bit) => {
    const signature = laptop.sign(message);
    expect(isSignedBy(key, message, signature)).toBe(true);
    expect(isSignedBy(flip(key, bit), message, signature)).toBe(false);
    expect(isSignedBy(key, flip(message, bit), signature)).toBe(false);
    expect(isSignedBy(key, message, flip(signature, bit))).toBe(false);
  });
  fc.assert(property, SEEDED);
});

test("a weak key and a second spelling of a signature are refused, as the first release refuses them", () => {
  const message = Buffer.from("Delete this Conversation");
  const signature = Buffer.from(laptop.sign(message));
  const scalar = BigInt(`0x${Buffer.from(signature.subarray(32)).reverse().toString("hex")}`);
  const respelled = Buffer.concat([
    signature.subarray(0, 32),
    fromHex((scalar + ORDER).toString(16).padStart(64, "0")).reverse(),
  ]);
  // With the neutral point as the key, this signature fits the equation for every message.
  const neutral = fromHex("01".padEnd(64, "0"));
  const forged = Buffer.concat([neutral, Buffer.alloc(32)]);
  for (const [publicKey, candidate] of [
    [key, respelled],
    [neutral, forged],
  ] as const) {
    expect(sodium.crypto_sign_verify_detached(candidate, message, publicKey)).toBe(false);
    expect(isSignedBy(publicKey, message, candidate)).toBe(false);
  }
  expect(isSignedBy(key, message, Buffer.concat([signature, Buffer.of(0)]))).toBe(false);
  expect(isSignedBy(key.subarray(1), message, signature)).toBe(false);
});
