// For the server's own key files.
import { open } from "node:fs/promises";

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

/** A new name is not on disk until its folder is. Windows cannot open a folder, and NTFS journals the name itself. */
export async function syncFolder(path: string): Promise<void> {
  if (process.platform === "win32") return;
  const folder = await open(path, "r");
  await folder.sync().finally(() => folder.close());
}
