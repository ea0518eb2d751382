import { randomBytes } from "node:crypto";
import { closeSync, fsync, openSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { makePrivateFolder, storageFault, syncFolder, whenFree } from "@junior-sealed/system/files";

const sync = promisify(fsync);

function unlessMissing<T>(path: string, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw storageFault(error, dirname(path)) ?? error;
  }
}

export const readIfPresent = (path: string): Buffer | undefined => unlessMissing(path, () => readFileSync(path));
export const listIfPresent = (folder: string): string[] => unlessMissing(folder, () => readdirSync(folder)) ?? [];

/** Makes a folder that only this user can enter. A new folder is not on disk until its parent is synced. */
async function makeFolder(path: string, durable = true): Promise<void> {
  const first = makePrivateFolder(path);
  if (!first || !durable) return;
  for (let made = path; made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made));
}

/** Replaces the file whole or not at all. Only the slow part, the sync, leaves the event loop. */
export async function writeAtomically(path: string, bytes: Uint8Array | string, durable = true): Promise<void> {
  const temporary = `${path}.${randomBytes(6).toString("hex")}.tmp`;
  try {
    await makeFolder(dirname(path), durable);
    const descriptor = openSync(temporary, "wx", 0o600);
    try {
      writeFileSync(descriptor, bytes);
      if (durable) await sync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    await whenFree(() => renameSync(temporary, path));
    if (durable) await syncFolder(dirname(path));
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => {});
    throw storageFault(error, dirname(path)) ?? error;
  }
}
