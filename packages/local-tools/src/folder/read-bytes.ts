import { closeSync, fstatSync, lstatSync, readSync, type Stats } from "node:fs";
import { MAX_FILE_BYTES } from "@junior-sealed/documents";
import { JuniorError } from "@junior-sealed/protocol";
import { explain } from "../failure.ts";
import { type FolderPath, openVerified } from "./containment.ts";
import { holdsNoData, mayBeInCloud, notDownloaded } from "./placeholders.ts";

/**
 * Changes whenever the file does. A program can put back size and modification time, but not the change time.
 * The device is left out, since Windows can give one number for a file's name and another for its descriptor.
 */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}:${ctimeMs}`;
}

/** Refuses, without opening it, what is not an ordinary file of a size that we read. */
export function checkReadable(path: string, stats: Stats): void {
  if (stats.isDirectory()) {
    throw new JuniorError("invalid_arguments", `${path} is a folder, not a file. Name one of the files in it.`);
  }
  if (!stats.isFile()) {
    throw new JuniorError("unsupported_format", `${path} is a pipe, socket or device, not a document.`);
  }
  if (stats.size > MAX_FILE_BYTES) {
    throw new JuniorError(
      "file_too_large",
      `${path} is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it into smaller files.`,
    );
  }
}

function isInCloud({ path, real }: FolderPath): boolean {
  try {
    return mayBeInCloud(real, lstatSync(real));
  } catch (error) {
    throw explain(error, path);
  }
}

/** The whole of a resolved file, as it was at one moment. It blocks, so large files belong in a worker. */
export function readBytes(file: FolderPath): { bytes: Uint8Array; stats: Stats } {
  // There, a read would start a download, and one search could fetch a whole drive.
  if (process.platform !== "linux" && isInCloud(file)) throw notDownloaded(file.path);
  const descriptor = openVerified(file);
  try {
    const stats = fstatSync(descriptor);
    checkReadable(file.path, stats);
    const bytes = new Uint8Array(stats.size);
    let filled = 0;
    for (let count = 1; count > 0 && filled < bytes.length; filled += count) {
      count = readSync(descriptor, bytes, filled, bytes.length - filled, filled);
    }
    // Some Linux file systems report no blocks for any file, so there the bytes decide.
    if (holdsNoData(stats) && bytes.every((byte) => byte === 0)) throw notDownloaded(file.path);
    if (filled < bytes.length || stampOf(fstatSync(descriptor)) !== stampOf(stats)) {
      throw new JuniorError("file_changed", `${file.path} changed while it was being read. Try again.`);
    }
    return { bytes, stats };
  } catch (error) {
    throw explain(error, file.path);
  } finally {
    closeSync(descriptor);
  }
}
