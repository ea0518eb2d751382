import { lstatSync } from "node:fs";
import { basename, dirname, extname, join, posix } from "node:path";
import { JuniorError } from "@junior-sealed/protocol";
import type { FolderPath } from "../folder/containment.ts";

/** The files by which an editor claims `name`, each with the editor's name. */
function ownerFiles(name: string): [file: string, program: string][] {
  // Word keeps an owner file's name to eight characters where it can, by dropping up to two. Excel drops none.
  const dropped = Math.min(Math.max(name.length - extname(name).length - 6, 0), 2);
  return [
    [`~$${name.slice(dropped)}`, "Word"],
    [`~$${name}`, "Word or Excel"],
    [`.~lock.${name}#`, "LibreOffice"],
  ];
}

/** Whether one of the files for which `has` is true claims `path` for an editor. */
export function isClaimed(path: string, has: (path: string) => boolean): boolean {
  return ownerFiles(basename(path)).some(([owner]) => has(posix.join(posix.dirname(path), owner)));
}

function exists(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

/** Refuses a file that an editor has open: its next save would silently overwrite ours. */
export function checkNotOpen({ path, real }: FolderPath): void {
  for (const [owner, program] of ownerFiles(basename(real))) {
    if (!exists(join(dirname(real), owner))) continue;
    throw new JuniorError(
      "file_open",
      `${path} is open in ${program}. Close it there and try again. If it is not open, delete the leftover file ${owner} beside it.`,
    );
  }
}
