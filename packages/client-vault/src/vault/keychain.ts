import { announcingDelay } from "@junior-sealed/system/locks";
import type { AsyncEntry } from "@napi-rs/keyring";

const SERVICE = "Junior Sealed";
const WAITING = "Waiting for the system keychain. It may be asking you to unlock it, in a window of its own.";

async function entry(id: string): Promise<AsyncEntry> {
  const { AsyncEntry } = await import("@napi-rs/keyring");
  // Left alone, the library falls back to the kernel's keyring, which a reboot clears, and the vault with it.
  return new AsyncEntry(SERVICE, id, { linux: { store: "secret-service" } });
}

/** Undefined when the keychain is absent, is locked, or lacks the secret. */
export async function readSecret(id: string): Promise<Uint8Array | undefined> {
  try {
    const text = await announcingDelay(WAITING, (await entry(id)).getPassword());
    return text ? Buffer.from(text, "base64") : undefined;
  } catch {
    return undefined;
  }
}

/** Whether the keychain took the secret and gives it back. */
export async function saveSecret(id: string, secret: Uint8Array): Promise<boolean> {
  try {
    await announcingDelay(WAITING, (await entry(id)).setPassword(Buffer.from(secret).toString("base64")));
  } catch {
    return false;
  }
  return Buffer.from(secret).equals((await readSecret(id)) ?? new Uint8Array());
}

/** Best effort: once its vault is gone or rewrapped, the secret opens nothing. */
export async function deleteSecret(id: string): Promise<void> {
  await entry(id)
    .then((found) => announcingDelay(WAITING, found.deletePassword()))
    .catch(() => {});
}
