import { accessSync, closeSync, constants, existsSync, openSync, type Stats } from "node:fs";
import { basename, dirname, relative, resolve, sep } from "node:path";
import { JuniorError } from "@junior-sealed/protocol";
import { systemCode } from "../failure.ts";
import type { FolderPath } from "../folder/containment.ts";
import { isHousekeeping } from "../folder/housekeeping.ts";
import { checkReadable } from "../folder/read-bytes.ts";
import { isWithin } from "../folder/real-paths.ts";
import { resolveForWrite } from "../folder/resolve-path.ts";
import { checkNotOpen } from "./open-elsewhere.ts";

/** The file that a write would change. Its `path` is its own, never that of a link to it. */
export interface Target extends FolderPath {
  exists: boolean;
  readOnly: boolean;
}

/** Control and direction characters could make an approval show one name for another. */
const MISLEADING = /[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/u;

/** Git runs the commands that its settings and hooks name, and an editor starts Git unasked. */
const GIT_RECORDS = /(?:^|\/)\.git(?:\/|$)/i;

const LONGEST_NAME_BYTES = 255;

function isFitName(path: string): boolean {
  const fits = path.split("/").every((name) => Buffer.byteLength(name) <= LONGEST_NAME_BYTES);
  return fits && !MISLEADING.test(path) && !isHousekeeping(basename(path));
}

/** Microsoft, "Naming Files, Paths, and Namespaces". A colon would write a hidden stream of another file. */
const NOT_ON_WINDOWS: [RegExp, string][] = [
  [/[<>:"|?*]/, 'hold any of < > : " | ? *'],
  [/[. ]$/, "end in a dot or a space"],
  [
    /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:\.|$)/i,
    "be that of a device, such as CON, AUX or COM1",
  ],
];

/** Refuses a path, relative to the folder, with a name that Explorer and Word could neither open nor delete. */
export function checkWindowsNames(path: string): void {
  const names = path.split(/[\\/]/).filter((name) => name !== "." && name !== "..");
  const broken = NOT_ON_WINDOWS.find(([pattern]) => names.some((name) => pattern.test(name)));
  if (!broken) return;
  throw new JuniorError(
    "invalid_arguments",
    `${JSON.stringify(path)} cannot name a document: on Windows a name may not ${broken[1]}. Choose another name.`,
  );
}

export function realPathIn(root: string, file: FolderPath): string {
  return relative(root, file.real).replaceAll(sep, "/") || ".";
}

function mayWrite(real: string, stats: Stats): boolean {
  try {
    if (process.platform !== "win32") accessSync(real, constants.W_OK);
    // There, `access` sees the read-only mark and not the access list. The mark is pointed out in the approval.
    else if (stats.mode & 0o200) closeSync(openSync(real, "r+"));
    return true;
  } catch (error) {
    // A scanner holds it, which the save waits out.
    return systemCode(error) === "EBUSY";
  }
}

/** Replacing a file needs no right to the file itself, so another person's protection has to be honoured here. */
function checkPermitted(file: FolderPath, stats: Stats): void {
  if (stats.uid === process.getuid?.()) return;
  if (!mayWrite(file.real, stats)) {
    throw new JuniorError(
      "tool_failed",
      `${file.path} is protected against your changes. Work on a copy, or ask its owner.`,
    );
  }
}

/** Saving makes a new file beside the old one, so even an edit needs the right to write in the folder. */
function checkFolderWritable({ path, real }: FolderPath): void {
  let folder = dirname(real);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    const cause = systemCode(error) === "EROFS" ? "is on a read-only disk" : "is read-only for you";
    throw new JuniorError(
      "tool_failed",
      `${path} cannot be saved, since its folder ${cause}. Work on a copy elsewhere.`,
    );
  }
}

/** Finds the file to write, and refuses one that must not be written now. */
export function findTarget(root: string, path: string): Target {
  const absolute = resolve(root, path);
  if (process.platform === "win32" && isWithin(root, absolute)) checkWindowsNames(relative(root, absolute));
  const { stats, ...found } = resolveForWrite(root, path);
  const file = { path: realPathIn(root, found), real: found.real };
  if (GIT_RECORDS.test(file.path) || GIT_RECORDS.test(found.path)) {
    throw new JuniorError(
      "invalid_arguments",
      `${JSON.stringify(path)} is among Git's own records, which are never written. Choose another place.`,
    );
  }
  if (stats) {
    checkReadable(file.path, stats);
    checkPermitted(file, stats);
    checkNotOpen(file);
  } else if (path.endsWith("/") || !isFitName(file.path)) {
    throw new JuniorError(
      "invalid_arguments",
      `${JSON.stringify(path)} cannot name a document. Choose a shorter, plainer name.`,
    );
  }
  checkFolderWritable(file);
  return { ...file, exists: stats !== undefined, readOnly: stats !== undefined && (stats.mode & 0o200) === 0 };
}
