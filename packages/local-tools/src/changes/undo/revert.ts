import { chmodSync, lstatSync, mkdirSync, readdirSync, rmdirSync, type Stats, symlinkSync, unlinkSync } from "node:fs";
import { JuniorError } from "@junior-sealed/protocol";
import { whenFree } from "@junior-sealed/system/files";
import { systemCode } from "../../failure.ts";
import { stampOf } from "../../folder/read-bytes.ts";
import { childPath } from "../../folder/resolve-path.ts";
import {
  changedMeanwhile,
  changeEntry,
  folderPath,
  foldersAbove,
  makeFolders,
  writeAtomically,
} from "../atomic-write.ts";
import { checkNotOpen } from "../open-elsewhere.ts";
import { type EntryState, entryOf, modeIn, modeOf, sameContent, statWithin } from "./entry.ts";
import type { Journal, Step } from "./journal.ts";
import { OwnerAccess } from "./owner-access.ts";

const OWNER_READ = 0o400;

export interface Found {
  entry: EntryState;
  stats: Stats;
}

export async function inspect(root: string, path: string): Promise<Found | undefined> {
  const stats = statWithin(root, path);
  return stats && { stats, entry: await entryOf(folderPath(root, path), stats) };
}

function laterWork(path: string): JuniorError {
  return new JuniorError(
    "file_changed",
    `${path} has been changed since, and undo would overwrite that work, so nothing was undone. To go back anyway, rename it or move it away, and undo again.`,
  );
}

/** Refuses unless the path is as the change left it, as it was before (an undo was cut short), or empty. */
function checkStep(root: string, { path, before, after }: Step, now: EntryState | undefined, ours: Set<string>): void {
  if (now && !sameContent(now, after) && !sameContent(now, before)) throw laterWork(path);
  if (now?.kind === "file") checkNotOpen(folderPath(root, path));
  if (!before) return;
  const blocked = foldersAbove(path).find(
    (folder) => !ours.has(folder) && statWithin(root, folder)?.isDirectory() === false,
  );
  if (blocked) throw laterWork(blocked);
}

/** A folder that must give way to a file may hold nothing but what the change put there. */
function checkRemovable(root: string, folder: string, ours: Set<string>): void {
  for (const name of readdirSync(folderPath(root, folder).real)) {
    const path = childPath(folder, name);
    if (!ours.has(path)) throw laterWork(path);
    if (statWithin(root, path)?.isDirectory()) checkRemovable(root, path, ours);
  }
}

/** Removes an entry that is still as it was found. A folder that has since been put to use stays. */
export async function remove(root: string, path: string, stats: Stats): Promise<void> {
  function removeEntry(entry: string): void {
    if (!stats.isDirectory()) {
      const now = statWithin(root, path);
      // Not the whole stamp: removing a hard link changes the change time of its twin.
      if (now?.ino !== stats.ino || now.mtimeMs !== stats.mtimeMs) throw changedMeanwhile(path);
      unlinkSync(entry);
      return;
    }
    try {
      rmdirSync(entry);
    } catch (error) {
      if (systemCode(error) !== "ENOTEMPTY" && systemCode(error) !== "EEXIST") throw error;
    }
  }
  await changeEntry(folderPath(root, path), (entry) => whenFree(() => removeEntry(entry)));
}

/** Puts `entry` where there is nothing, or a file over the one that `replacing` describes. */
export async function place(
  root: string,
  journal: Journal,
  path: string,
  entry: EntryState,
  replacing?: Stats,
): Promise<void> {
  const file = folderPath(root, path);
  await makeFolders(
    root,
    foldersAbove(path).filter((folder) => !statWithin(root, folder)),
  );
  if (entry.kind === "folder") await changeEntry(file, (at) => void mkdirSync(at));
  if (entry.kind === "link") await changeEntry(file, (at) => symlinkSync(Buffer.from(entry.target, "base64"), at));
  if (entry.kind === "file") {
    const { hash, mode, modifiedMs } = entry;
    await writeAtomically(file, await journal.content(hash), {
      mode,
      modifiedMs,
      replacing: replacing && stampOf(replacing),
    });
  }
}

async function restore(
  root: string,
  journal: Journal,
  { path, before, after }: Step,
  access: OwnerAccess,
): Promise<void> {
  if (!before) return;
  // Looked at afresh: where names ignore case, removing `A` has also removed `a`.
  const now = await inspect(root, path);
  const modeChanged = modeIn(before) !== modeIn(after);
  if (before.kind === "folder" && before.mode !== undefined && (modeChanged || !now)) access.leaveAs(path, before.mode);
  if (sameContent(now?.entry, before) && (before.kind !== "file" || !modeChanged)) return;
  if (now && !sameContent(now.entry, after) && !sameContent(now.entry, before)) throw changedMeanwhile(path);
  // A mode that the change did not touch is the user's, and stays as they have it now.
  const entry =
    before.kind === "file" && !modeChanged ? { ...before, mode: modeIn(now?.entry) ?? before.mode } : before;
  await place(root, journal, path, entry, now && readable(root, path, now.stats));
}

/** A command can close a file even to its owner, and the file's access list must be read before it is replaced. */
function readable(root: string, path: string, stats: Stats): Stats {
  if (!stats.isFile() || stats.mode & OWNER_READ || stats.uid !== process.getuid?.()) return stats;
  const { real } = folderPath(root, path);
  chmodSync(real, modeOf(stats) | OWNER_READ);
  return lstatSync(real);
}

/** Reverts every step, or refuses before touching anything. If cut short, it can be run again. `onChecked` runs in between. */
export async function revert(
  root: string,
  journal: Journal,
  steps: Step[],
  onChecked: () => Promise<void>,
): Promise<void> {
  const access = new OwnerAccess(root);
  const ours = new Set(steps.map((step) => step.path));
  try {
    for (const path of new Set(steps.flatMap((step) => [".", ...foldersAbove(step.path), step.path])))
      access.open(path);
    const inTheWay: [string, Stats][] = [];
    for (const step of steps) {
      const { path, before } = step;
      const now = await inspect(root, path);
      checkStep(root, step, now?.entry, ours);
      if (before?.kind === "file") await journal.content(before.hash);
      if (!now || sameContent(now.entry, before) || (before?.kind === "file" && now.stats.isFile())) continue;
      if (before && now.stats.isDirectory()) checkRemovable(root, path, ours);
      inTheWay.unshift([path, now.stats]);
    }
    await onChecked();
    for (const [path, stats] of inTheWay) await remove(root, path, stats);
    for (const step of steps) await restore(root, journal, step, access);
  } finally {
    access.close();
  }
}
