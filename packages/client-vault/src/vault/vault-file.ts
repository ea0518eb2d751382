// vault.json: how the vault key is protected, and the device's state sealed under that key.
import { hash } from "node:crypto";
import { upgradeNeeded } from "@junior-sealed/crypto-envelope/verify";
import { checkpointSchema, hashSchema, JuniorError, signedEntrySchema } from "@junior-sealed/protocol";
import { z } from "zod";
import { readIfPresent, writeAtomically } from "./files.ts";
import { protectionSchema } from "./unlock.ts";

export const auditPinSchema = z.strictObject({ publicKey: hashSchema, checkpoint: checkpointSchema });
export type AuditPin = z.infer<typeof auditPinSchema>;

const enrolmentSchema = z.strictObject({
  seed: z.base64(),
  /** Null for the embedded server. */
  serverUrl: z.string().nullable(),
  /** The whole verified device log. Empty until the server has been seen to list this device. */
  log: z.array(signedEntrySchema),
  /** Each device's name as this one first saw it, by id. */
  names: z.record(hashSchema, z.string()).optional(),
  audit: auditPinSchema.nullable(),
  /** Kept only until the user has asked to see it. */
  unseenRecoveryKey: z.string().nullable(),
});
export type Enrolment = z.infer<typeof enrolmentSchema>;

export const vaultStateSchema = enrolmentSchema.nullable();

const bodySchema = z.object({ version: z.literal(1), protection: protectionSchema, state: z.base64() });
export type VaultFile = z.infer<typeof bodySchema>;

/** This is no defence against tampering. It only tells a damaged file from a wrong passphrase. */
const checksumOf = (file: VaultFile): string => hash("sha256", JSON.stringify(bodySchema.parse(file)));

export function vaultDamaged(path: string): JuniorError {
  return new JuniorError(
    "vault_damaged",
    `The vault at ${path} is damaged, and was left as it is. Restore it from a backup if you have one.`,
    "recover",
  );
}

export function readVaultFile(path: string): VaultFile | undefined {
  const bytes = readIfPresent(path);
  if (!bytes) return undefined;
  let json: { version?: unknown; checksum?: unknown } | null;
  try {
    json = JSON.parse(bytes.toString());
  } catch {
    throw vaultDamaged(path);
  }
  if (typeof json?.version === "number" && json.version > 1) throw upgradeNeeded("The vault");
  const file = bodySchema.safeParse(json).data;
  if (!file || checksumOf(file) !== json?.checksum) throw vaultDamaged(path);
  return file;
}

export function writeVaultFile(path: string, file: VaultFile): Promise<void> {
  return writeAtomically(path, JSON.stringify({ ...file, checksum: checksumOf(file) }));
}
