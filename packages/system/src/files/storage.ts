// Our own folders: making and syncing them, and saying why a write there failed.
import { closeSync, existsSync, fsync, mkdirSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { JuniorError } from "@junior-sealed/protocol";

const PROBE_BYTES = 1024 * 1024;

/** The system's code for a failure, such as `ENOENT`. */
export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

/** A failure to write in one of our own folders, by its true cause. Undefined when the error is of another kind. */
export function storageFault(error: unknown, folder: string): JuniorError | undefined {
  const { code } = (error ?? {}) as NodeJS.ErrnoException;
  const unusable = (cause: string): JuniorError =>
    new JuniorError("invalid_setting", `Junior Sealed keeps its data in ${folder}, which ${cause}.`, "check-home");
  switch (code) {
    case "ENOSPC":
    case "EDQUOT":
      return new JuniorError(
        "disk_full",
        "This device's disk is full. What was saved is safe; free some space and try again.",
      );
    case "EROFS":
      return unusable("is on a read-only disk");
    case "EACCES":
    case "EPERM":
      return unusable("is read-only, or closed to you");
    case "ENOTDIR":
    case "EEXIST":
      return unusable("is not a folder");
    default:
      return undefined;
  }
}

/** Makes a folder that only this user can enter, with any above it. Gives the outermost one that it made. */
export function makePrivateFolder(path: string): string | undefined {
  try {
    return mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    // Node reports a read-only disk as a missing folder, unless it is asked for one folder alone.
    let first = path;
    while (first !== dirname(first) && !existsSync(dirname(first))) first = dirname(first);
    try {
      mkdirSync(first, { mode: 0o700 });
    } catch (cause) {
      throw (
        storageFault(cause, path) ??
        new JuniorError("invalid_setting", `The folder ${path} cannot be made.`, "check-home")
      );
    }
    throw error;
  }
}

/** Throws the system's error if `folder` takes no more data. It finds the cause where a library has hidden it. */
export function probeStorage(folder: string): void {
  const probe = join(folder, "probe.tmp");
  try {
    writeFileSync(probe, new Uint8Array(PROBE_BYTES), { flush: true });
  } finally {
    rmSync(probe, { force: true });
  }
}

/** A new name is not on disk until its folder is. Windows cannot open a folder, and NTFS journals the name itself. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const descriptor = openSync(path, "r");
  await promisify(fsync)(descriptor).finally(() => closeSync(descriptor));
}
