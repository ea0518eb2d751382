// How the vault key is protected: by a passphrase, or by a random key in the system keychain. There is no weaker way.
import { randomBytes } from "node:crypto";
import {
  openVaultKey,
  passphraseKey,
  randomId,
  randomKey,
  sealVaultKey,
  type UnlockKey,
  type VaultKey,
} from "@junior-sealed/crypto-envelope/seal";
import { fromBase64, toBase64 } from "@junior-sealed/crypto-envelope/verify";
import { idSchema, JuniorError } from "@junior-sealed/protocol";
import { z } from "zod";
import { readSecret, saveSecret } from "./keychain.ts";

export const protectionSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("passphrase"), salt: z.base64(), key: z.base64() }),
  z.strictObject({ kind: z.literal("keychain"), id: idSchema, key: z.base64() }),
]);
export type Protection = z.infer<typeof protectionSchema>;

export interface UnlockOptions {
  /** With this, a new vault is a passphrase vault. Without it, the keychain is tried first. */
  passphrase?: string;
  /** Asks the user. Leave it out where nobody can answer. */
  askPassphrase?: (purpose: "create" | "unlock") => Promise<string>;
}

/** Why a person should not choose this passphrase, if there is a reason. */
export function passphraseProblem(passphrase: string): string | undefined {
  return [...passphrase.trim()].length < 10
    ? "Use at least 10 characters. A few unrelated words work well."
    : undefined;
}

/** The rule holds for a new passphrase however it is given. A vault that was made with a weaker one still opens. */
export function checkNewPassphrase(passphrase: string): void {
  const problem = passphraseProblem(passphrase);
  if (problem) throw new JuniorError("invalid_setting", `That passphrase is too short to protect a vault. ${problem}`);
}

export async function protect(key: VaultKey, { passphrase, askPassphrase }: UnlockOptions): Promise<Protection> {
  if (passphrase === undefined) {
    const [id, secret] = [randomId(), randomKey<"unlock">()];
    if (await saveSecret(id, secret)) return { kind: "keychain", id, key: toBase64(sealVaultKey(key, secret)) };
  }
  const chosen = passphrase ?? (await askPassphrase?.("create"));
  if (!chosen) {
    throw new JuniorError(
      "vault_locked",
      "There is no system keychain here to protect the vault, so it needs a passphrase.",
      "give-passphrase",
    );
  }
  checkNewPassphrase(chosen);
  const salt = randomBytes(32);
  return {
    kind: "passphrase",
    salt: toBase64(salt),
    key: toBase64(sealVaultKey(key, await passphraseKey(chosen, salt))),
  };
}

export async function unlock(protection: Protection, { passphrase, askPassphrase }: UnlockOptions): Promise<VaultKey> {
  const sealed = fromBase64(protection.key);
  if (protection.kind === "keychain") {
    const secret = await readSecret(protection.id);
    const key = secret && openVaultKey(sealed, secret as UnlockKey);
    if (key) return key;
    throw new JuniorError(
      "vault_locked",
      "The vault's key is in the system keychain, which is locked or no longer holds it. Unlock the keychain and try again.",
      "recover",
    );
  }
  const typed = passphrase ?? (await askPassphrase?.("unlock"));
  if (typed === undefined) {
    throw new JuniorError("vault_locked", "The vault is locked.", "give-passphrase");
  }
  const key = openVaultKey(sealed, await passphraseKey(typed, fromBase64(protection.salt)));
  if (key) return key;
  throw new JuniorError(
    "vault_locked",
    "That passphrase is not right, so it does not open the vault. Try again if you remember it.",
    "recover",
  );
}
