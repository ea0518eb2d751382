import type { Stats } from "node:fs";
import { JuniorError } from "@junior-sealed/protocol";
import { isOnlineOnly } from "@junior-sealed/system/files";

/** File systems keep a file this small beside its name, in no block of its own. */
const INLINE_BYTES = 4096;

/** The file that an iCloud stub such as `.NDA.docx.icloud` stands for. */
export function stubbedName(name: string): string | undefined {
  return name.endsWith(".icloud") && name.startsWith(".") ? name.slice(1, -".icloud".length) || undefined : undefined;
}

/** OneDrive, Dropbox and iCloud show an online-only file with its full size and nothing on disk. */
export function holdsNoData({ size, blocks }: Pick<Stats, "size" | "blocks">): boolean {
  return blocks === 0 && size > INLINE_BYTES;
}

/** A deduplicated or archived share also shows no data on disk, so the system's own mark decides where there is one. */
export function mayBeInCloud(real: string, stats: Stats): boolean {
  return holdsNoData(stats) && (process.platform === "linux" || isOnlineOnly(real));
}

export function notDownloaded(path: string): JuniorError {
  return new JuniorError(
    "file_not_downloaded",
    `${path} is in the cloud and not downloaded to this computer. Open it once, or mark it to be kept on this device, and try again.`,
  );
}
