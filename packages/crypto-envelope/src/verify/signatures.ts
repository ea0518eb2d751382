import type { DeletionRequest, PublicKeys } from "@junior-sealed/protocol";
import native from "sodium-native";
import { digest, encode, fromBase64 } from "./encoding.ts";

/**
 * Checks an Ed25519 signature. A key or signature of the wrong size is simply not valid. Replay checks one at each
 * change of author, so this uses libsodium's native build, which is more than twice as fast as the WebAssembly one.
 */
export function isSignedBy(publicKey: Uint8Array, message: Uint8Array, signature: Uint8Array): boolean {
  return (
    publicKey.length === 32 &&
    signature.length === 64 &&
    native.crypto_sign_verify_detached(signature, message, publicKey)
  );
}

/** The id of a device or of a recovery key. */
export function keyIdOf({ signing, wrapping }: PublicKeys): string {
  return digest("key-id", fromBase64(signing), fromBase64(wrapping));
}

/** What a key signs to get a token. */
export function challengeMessage(keyId: string, challenge: string): Uint8Array {
  return encode("challenge", keyId, challenge);
}

/** What a device signs to have a Conversation deleted. */
export function deletionMessage(
  { accountId, conversationId }: { accountId: string; conversationId: string },
  { deviceId, time }: Omit<DeletionRequest, "signature">,
): Uint8Array {
  return encode("deletion", accountId, conversationId, deviceId, time);
}
