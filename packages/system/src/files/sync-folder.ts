import { closeSync, fsync, openSync } from "node:fs";
import { promisify } from "node:util";

/** A new name is not on disk until its folder is. Windows cannot open a folder, and NTFS journals the name itself. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const descriptor = openSync(path, "r");
  await promisify(fsync)(descriptor).finally(() => closeSync(descriptor));
}
