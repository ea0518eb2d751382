import { closeSync, constants, existsSync, fstatSync, lstatSync, openSync, readlinkSync, realpathSync } from "node:fs";
import { JuniorError } from "@junior-sealed/protocol";
import { explain, systemCode } from "../failure.ts";

/** A path that `resolveExisting` or `resolveForWrite` found to be inside the granted folder. */
export interface FolderPath {
  /** For the model and the user: relative to the granted folder, with `/`, and `.` for the folder itself. */
  path: string;
  /** Where it is on disk, with no link in it at the time of the check. */
  real: string;
}

const DESCRIPTORS = "/proc/self/fd";
const HAS_DESCRIPTOR_PATHS = process.platform === "linux" && existsSync(DESCRIPTORS);
/** macOS's O_NOFOLLOW_ANY refuses a link in any part of the path. Node has no name for it. */
const NO_LINKS = process.platform === "darwin" ? 0x20000000 : constants.O_NOFOLLOW;
// Without O_NONBLOCK, opening a named pipe waits for a writer forever.
const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY | NO_LINKS;

/** One message for links that lead out, dangle or loop, so that it tells nothing about what exists outside. */
export function badLink(path: string): JuniorError {
  return new JuniorError(
    "outside_folder",
    `${path} is a link that does not lead to anything inside the granted folder. Copy the file itself into the folder.`,
  );
}

/**
 * Opens a resolved path for reading, then checks the descriptor itself:
 * any part of the path may have been swapped for a link since it was resolved.
 */
export function openVerified({ path, real }: FolderPath, flags = 0): number {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(real, READ_FLAGS | flags);
    if (!isOpenAt(descriptor, real)) throw badLink(path);
    return descriptor;
  } catch (error) {
    if (descriptor !== undefined) closeSync(descriptor);
    throw systemCode(error) === "ELOOP" ? badLink(path) : explain(error, path);
  }
}

function isOpenAt(descriptor: number, real: string): boolean {
  if (HAS_DESCRIPTOR_PATHS) {
    const actual = readlinkSync(`${DESCRIPTORS}/${descriptor}`);
    // Saving replaces a file, and the kernel then marks the one that we opened.
    return sameName(actual, real) || sameName(actual, `${real} (deleted)`);
  }
  const opened = fstatSync(descriptor, { bigint: true });
  const named = lstatSync(real, { bigint: true });
  const sameDevice = opened.dev === named.dev || opened.dev === deviceByDescriptor(real);
  return sameDevice && opened.ino === named.ino && sameName(realpathSync.native(real), real);
}

/** Windows can give one device number for a file's name and another for its descriptor, so like is compared with like. */
function deviceByDescriptor(real: string): bigint {
  const descriptor = openSync(real, READ_FLAGS);
  try {
    return fstatSync(descriptor, { bigint: true }).dev;
  } finally {
    closeSync(descriptor);
  }
}

function sameName(a: string, b: string): boolean {
  return a === b || a.normalize() === b.normalize();
}

/** A folder held open. Names joined to `at` stay in that folder even if its path is swapped meanwhile (on Linux). */
export interface PinnedFolder {
  at: string;
  close(): void;
}

export function pinFolder(folder: FolderPath): PinnedFolder {
  const descriptor = openVerified(folder, constants.O_DIRECTORY);
  return {
    at: HAS_DESCRIPTOR_PATHS ? `${DESCRIPTORS}/${descriptor}` : folder.real,
    close: () => closeSync(descriptor),
  };
}
