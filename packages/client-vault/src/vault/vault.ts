import { existsSync, renameSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type BlobSealer, blobSealer, randomKey, type VaultKey } from "@junior-sealed/crypto-envelope/seal";
import { fromBase64, toBase64 } from "@junior-sealed/crypto-envelope/verify";
import { JuniorError } from "@junior-sealed/protocol";
import { whenFree } from "@junior-sealed/system/files";
import { tryLock, withLock } from "@junior-sealed/system/locks";
import { listIfPresent, writeAtomically } from "./files.ts";
import { deleteSecret } from "./keychain.ts";
import { openSealedStore, type StoreOptions, type VaultStore } from "./sealed-store.ts";
import { type Protection, protect, type UnlockOptions, unlock } from "./unlock.ts";
import {
  type Enrolment,
  readVaultFile,
  type VaultFile,
  vaultDamaged,
  vaultStateSchema,
  writeVaultFile,
} from "./vault-file.ts";

const folderOf = (home: string): string => join(home, "vault");
const fileOf = (home: string): string => join(folderOf(home), "vault.json");
const lockOf = (home: string, name: string): string => join(home, "locks", name);
const revokedMarkOf = (home: string): string => join(home, "revoked");

/** What can be told of a vault without unlocking it. `revoked` is what a wiped one leaves. */
export function inspectVault(home: string): Protection["kind"] | "none" | "revoked" {
  const file = readVaultFile(fileOf(home));
  if (file) return file.protection.kind;
  if (existsSync(revokedMarkOf(home))) return "revoked";
  // Sealed files with no key file beside them: with a new key they could never be opened.
  if (listIfPresent(folderOf(home)).some((name) => !name.endsWith(".tmp"))) throw vaultDamaged(fileOf(home));
  return "none";
}

/** Moves a vault that will not open out of the way, whole, and says where to. */
export function setVaultAside(home: string): Promise<string> {
  const target = `${folderOf(home)}-set-aside-${Date.now()}`;
  return withLock(lockOf(home, "vault"), () => whenFree(() => renameSync(folderOf(home), target)).then(() => target));
}

/** An unlocked vault. Any number of processes may hold the same one. */
export class Vault {
  readonly home: string;
  #key: VaultKey | undefined;
  #last: { stamp: string; enrolment: Enrolment | null } | undefined;

  private constructor(home: string, key: VaultKey) {
    this.home = home;
    this.#key = key;
  }

  /** Unlocks the vault under `home`, or makes an empty one. One that will not open is never replaced. */
  static async open(home: string, options: UnlockOptions): Promise<Vault> {
    let file = readVaultFile(fileOf(home));
    if (!file) {
      const created = await withLock(lockOf(home, "vault"), () => Vault.#create(home, options));
      if (created) return created;
      file = readVaultFile(fileOf(home));
    }
    if (!file) throw vaultDamaged(fileOf(home));
    const vault = new Vault(home, await unlock(file.protection, options));
    vault.read();
    return vault;
  }

  /** Undefined when another process got there first. */
  static async #create(home: string, options: UnlockOptions): Promise<Vault | undefined> {
    const found = inspectVault(home);
    if (found !== "none" && found !== "revoked") return undefined;
    const key = randomKey<"vault">();
    const protection = await protect(key, options);
    await rm(folderOf(home), { recursive: true, force: true });
    const vault = new Vault(home, key);
    await vault.#write(protection, null);
    return vault;
  }

  /** The device's enrolment as it is on disk now; null before there is one. */
  read(): Enrolment | null {
    this.#vaultKey();
    // Every write is a new file. This runs before each append, and the device log can be large.
    const stats = statSync(fileOf(this.home), { throwIfNoEntry: false, bigint: true });
    const stamp = `${stats?.ino} ${stats?.ctimeNs} ${stats?.size}`;
    if (this.#last?.stamp !== stamp) this.#last = { stamp, enrolment: this.#open(this.#file()) };
    return this.#last.enrolment;
  }

  /** Rereads, changes, syncs and renames, under a lock that other processes honour. */
  update(change: (enrolment: Enrolment | null) => Enrolment | null): Promise<void> {
    return this.exclusive("vault", async () => {
      const file = this.#file();
      const enrolment = change(this.#open(file));
      await this.#write(file.protection, enrolment);
      if (enrolment?.log.length) await rm(revokedMarkOf(this.home), { force: true });
    });
  }

  /** Protects the same vault key with a new passphrase, in place of the old one or of the keychain. */
  async changePassphrase(passphrase: string): Promise<void> {
    const protection = await protect(this.#vaultKey(), { passphrase });
    await this.exclusive("vault", async () => {
      const file = this.#file();
      await this.#write(protection, this.#open(file));
      if (file.protection.kind === "keychain") await deleteSecret(file.protection.id);
    });
  }

  /** The sealed files of one kind, such as `undo`, and perhaps of one owner, such as a Conversation. */
  store(kind: string, { owner, ...options }: StoreOptions & { owner?: string } = {}): VaultStore {
    const key = this.#vaultKey();
    const folder = join(folderOf(this.home), kind);
    if (owner === undefined) return openSealedStore(folder, this.#whileOpen(blobSealer(key, kind)), options);
    return openSealedStore(
      join(folder, blobSealer(key, kind).fileName(owner)),
      this.#whileOpen(blobSealer(key, `${kind}/${owner}`)),
      options,
    );
  }

  /** Runs `work` while no other process on this device runs any under the same name. */
  exclusive<T>(name: string, work: () => Promise<T>): Promise<T> {
    return withLock(lockOf(this.home, name), work);
  }

  /** Like `exclusive`, but does not wait: gives the function that unlocks, or undefined. */
  tryExclusive(name: string): (() => void) | undefined {
    return tryLock(lockOf(this.home, name));
  }

  /** Destroys every secret and sealed file of this device. Only a verified revocation may lead here. */
  async wipe(): Promise<void> {
    await this.exclusive("vault", async () => {
      const file = readVaultFile(fileOf(this.home));
      // Another process may have wiped it already, and the user made a new one since.
      if (!file || !this.#sealer().open("state", fromBase64(file.state))) return;
      await writeAtomically(revokedMarkOf(this.home), "");
      await rm(fileOf(this.home));
      await rm(folderOf(this.home), { recursive: true, force: true });
      if (file.protection.kind === "keychain") await deleteSecret(file.protection.id);
    });
    this.lock();
  }

  /** Forgets the vault key. To use the vault again, open it again. */
  lock(): void {
    this.#key = undefined;
    this.#last = undefined;
  }

  #vaultKey(): VaultKey {
    if (this.#key) return this.#key;
    throw new JuniorError("vault_locked", "The vault has been locked. Unlock it and try again.");
  }

  /** A store must not outlive a lock, nor leave files under this key in the vault that follows a wipe. */
  #whileOpen({ fileName, seal, open }: BlobSealer): BlobSealer {
    return {
      fileName,
      seal: (name, bytes) => {
        this.read();
        return seal(name, bytes);
      },
      open: (name, sealed) => {
        this.#vaultKey();
        return open(name, sealed);
      },
    };
  }

  #sealer(): BlobSealer {
    return blobSealer(this.#vaultKey(), "state");
  }

  #file(): VaultFile {
    const file = readVaultFile(fileOf(this.home));
    if (file) return file;
    throw existsSync(revokedMarkOf(this.home)) ? wipedError() : vaultDamaged(fileOf(this.home));
  }

  #open(file: VaultFile): Enrolment | null {
    const opened = this.#sealer().open("state", fromBase64(file.state));
    const state = opened && vaultStateSchema.safeParse(JSON.parse(Buffer.from(opened).toString()));
    if (!state?.success) throw vaultDamaged(fileOf(this.home));
    return state.data;
  }

  async #write(protection: Protection, enrolment: Enrolment | null): Promise<void> {
    // What a crash left behind may hold an old passphrase's wrap, or a recovery key that has since been shown.
    const leftovers = listIfPresent(folderOf(this.home)).filter((name) => name.endsWith(".tmp"));
    for (const name of leftovers) await rm(join(folderOf(this.home), name), { force: true });
    this.#last = undefined;
    const state = toBase64(this.#sealer().seal("state", Buffer.from(JSON.stringify(enrolment))));
    return writeVaultFile(fileOf(this.home), { version: 1, protection, state });
  }
}

export function wipedError(): JuniorError {
  return new JuniorError(
    "device_revoked",
    "This device was revoked, and its keys have been erased. To use it again, pair it from one of your other devices. If you did not revoke it, use your recovery key now and check your list of devices.",
  );
}
