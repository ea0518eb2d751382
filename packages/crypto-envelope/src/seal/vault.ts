// What a device keeps on its own disk is sealed under the vault key, which a passphrase or the keychain unlocks.
import { scrypt } from "node:crypto";
import { encode, toHex } from "../verify/encoding.ts";
import { deriverFor, open, type SecretKey, seal } from "./symmetric.ts";

export type VaultKey = SecretKey<"vault">;
export type UnlockKey = SecretKey<"unlock">;

/** Fixed by the format, never read from a file: 128 MiB, the OWASP minimum for scrypt. */
const SCRYPT_COST = { N: 2 ** 17, r: 8, p: 1, maxmem: 2 ** 28 };

/** Normalised first, since keyboards spell accents in more than one way. */
export function passphraseKey(passphrase: string, salt: Uint8Array): Promise<UnlockKey> {
  return new Promise((resolve, reject) => {
    scrypt(passphrase.normalize("NFKC"), salt, 32, SCRYPT_COST, (error, key) =>
      error ? reject(error) : resolve(key as Uint8Array as UnlockKey),
    );
  });
}

export function sealVaultKey(key: VaultKey, unlock: UnlockKey): Uint8Array {
  return seal(unlock, key, encode("vault-key"));
}

export function openVaultKey(sealed: Uint8Array, unlock: UnlockKey): VaultKey | undefined {
  return open(unlock, sealed, encode("vault-key")) as VaultKey | undefined;
}

/** Seals the files of one folder of the vault. A file opens only in its own folder, under its own name. */
export interface BlobSealer {
  /** Tells nothing of `name`. */
  fileName(name: string): string;
  seal(fileName: string, bytes: Uint8Array): Uint8Array;
  open(fileName: string, sealed: Uint8Array): Uint8Array | undefined;
}

export function blobSealer(vaultKey: VaultKey, purpose: string): BlobSealer {
  const derive = deriverFor(vaultKey);
  const key = derive("vault-blob", purpose);
  return {
    fileName: (name) => toHex(derive("vault-blob-name", purpose, name)),
    seal: (fileName, bytes) => seal(key, bytes, encode("vault-blob", fileName)),
    open: (fileName, sealed) => open(key, sealed, encode("vault-blob", fileName)),
  };
}
