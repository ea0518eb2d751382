import { existsSync, rmSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { BlobSealer } from "@junior-sealed/crypto-envelope/seal";
import { hasCode, JuniorError, type SealedStore } from "@junior-sealed/protocol";
import { listIfPresent, readIfPresent, writeAtomically } from "./files.ts";

/** A store that its owner can also list and drop. */
export interface VaultStore extends SealedStore {
  entries(): Promise<{ name: string; bytes: Uint8Array }[]>;
  /** Like `entries`, but a file that does not open is reported and hides no other. */
  survey(): Promise<{ entries: { name: string; bytes: Uint8Array }[]; damaged: JuniorError[] }>;
  clear(): Promise<void>;
}

export interface StoreOptions {
  /** Makes the store a cache: nothing is synced, and the oldest blobs go when it outgrows this. */
  maxBytes?: number;
}

/** Keeps each blob as one sealed file in `folder`. Each holds its name's length as 4 bytes, its name, and its bytes. */
export function openSealedStore(folder: string, sealer: BlobSealer, { maxBytes }: StoreOptions = {}): VaultStore {
  let size: number | undefined;

  function read(fileName: string): { name: string; bytes: Uint8Array } | undefined {
    const sealed = readIfPresent(join(folder, fileName));
    if (!sealed) return undefined;
    const opened = sealer.open(fileName, sealed);
    if (!opened) {
      throw new JuniorError(
        "vault_damaged",
        `A file of the vault does not open: ${join(folder, fileName)}. It was left as it is. Restore it from a backup, or move it away to go on without it.`,
      );
    }
    const bytes = Buffer.from(opened.buffer, opened.byteOffset, opened.length);
    const end = 4 + bytes.readUInt32BE(0);
    return { name: bytes.toString("utf8", 4, end), bytes: bytes.subarray(end) };
  }

  const fileNames = (): string[] => listIfPresent(folder).filter((fileName) => /^[0-9a-f]{64}$/.test(fileName));

  /** Goes well below the bound, so that the folder is not listed again at the next write. */
  function evict(bound: number): number {
    const files = listIfPresent(folder)
      .map((name) => ({ path: join(folder, name), stats: statSync(join(folder, name), { throwIfNoEntry: false }) }))
      .sort((a, b) => (a.stats?.mtimeMs ?? 0) - (b.stats?.mtimeMs ?? 0));
    let total = files.reduce((sum, { stats }) => sum + (stats?.size ?? 0), 0);
    const target = total > bound ? bound * 0.8 : bound;
    for (const { path, stats } of files) {
      if (total <= target) break;
      rmSync(path, { force: true });
      total -= stats?.size ?? 0;
    }
    return total;
  }

  return {
    get: async (name) => read(sealer.fileName(name))?.bytes,
    has: async (name) => existsSync(join(folder, sealer.fileName(name))),
    async put(name, bytes) {
      const fileName = sealer.fileName(name);
      const prefix = Buffer.from(`\0\0\0\0${name}`);
      prefix.writeUInt32BE(prefix.length - 4);
      const sealed = sealer.seal(fileName, Buffer.concat([prefix, bytes]));
      await writeAtomically(join(folder, fileName), sealed, maxBytes === undefined);
      if (maxBytes === undefined) return;
      size = size === undefined || size + sealed.length > maxBytes ? evict(maxBytes) : size + sealed.length;
    },
    delete: (name) => rm(join(folder, sealer.fileName(name)), { force: true }),
    entries: async () => fileNames().flatMap((fileName) => read(fileName) ?? []),
    async survey() {
      const damaged: JuniorError[] = [];
      const entries = fileNames().flatMap((fileName) => {
        try {
          return read(fileName) ?? [];
        } catch (error) {
          if (!hasCode(error, "vault_damaged")) throw error;
          damaged.push(error as JuniorError);
          return [];
        }
      });
      return { entries, damaged };
    },
    clear: () => rm(folder, { recursive: true, force: true }),
  };
}
