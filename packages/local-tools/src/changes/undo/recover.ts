import { posix } from "node:path";
import { pinFolder } from "../../folder/containment.ts";
import { isOwnerFile } from "../../folder/housekeeping.ts";
import { folderPath, foldersAbove, sweepTemporaries } from "../atomic-write.ts";
import { type EntryState, sameContent, statWithin } from "./entry.ts";
import type { Journal, Step } from "./journal.ts";
import { inspect, place, remove } from "./revert.ts";

function sweep(root: string, steps: Step[]): void {
  for (const path of new Set(steps.map((step) => posix.dirname(step.path)))) {
    try {
      const folder = pinFolder(folderPath(root, path));
      try {
        sweepTemporaries(folder.at);
      } finally {
        folder.close();
      }
    } catch {
      // A folder that is gone or closed has nothing for us to sweep.
    }
  }
}

/** Forgets a write that did not happen, and removes the folders that were made for it. */
export async function withdraw(root: string, journal: Journal, position: number, steps: Step[]): Promise<void> {
  for (const { path } of steps.slice(0, -1).reverse()) {
    const stats = statWithin(root, path);
    if (stats?.isDirectory()) await remove(root, path, stats);
  }
  await journal.remove(position);
}

/** Clears up after a write or an undo that was cut short, and gives the depth of the journal. */
export async function settle(root: string, journal: Journal): Promise<number> {
  const depth = await journal.depth();
  // A damaged record is for undo to report. It must not stop new work.
  const last = depth > 0 ? await journal.read(depth - 1).catch(() => undefined) : undefined;
  if (!last || !journal.isHere(last)) return depth;
  sweep(root, last.steps);
  const write = last.state === "writing" ? last.steps.at(-1) : undefined;
  if (!write) return depth;
  // In doubt it happened: undo then checks again, whereas a forgotten write could never be undone.
  const happened = await inspect(root, write.path).then(
    (now) => !sameContent(now?.entry, write.before),
    () => true,
  );
  if (happened) {
    await journal.write(depth - 1, { ...last, state: "done" });
    return depth;
  }
  await withdraw(root, journal, depth - 1, last.steps);
  return depth - 1;
}

/** A free name for an earlier version, or the name under which an earlier attempt put it. */
async function nameBeside(root: string, path: string, entry: EntryState): Promise<{ path: string; there: boolean }> {
  const { dir, name, ext } = posix.parse(path);
  // The whole name must stay within what a file system allows.
  const stem = [...name].slice(0, Buffer.byteLength(name + ext) > 230 ? 50 : undefined).join("");
  for (let attempt = 1; ; attempt++) {
    const candidate = posix.join(dir, `${stem} (before command${attempt > 1 ? ` ${attempt}` : ""})${ext}`);
    const now = await inspect(root, candidate);
    if (!now || sameContent(now.entry, entry)) return { path: candidate, there: Boolean(now) };
  }
}

/**
 * Undo where a command's work cannot be told from the user's, as when its end was never seen. Nothing is overwritten
 * or removed: what is missing comes back, and the earlier version of a file that differs is put beside it.
 */
export async function bringBack(root: string, journal: Journal, steps: Step[]): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, before } of steps) {
    if (!before || before.kind === "opaque") continue;
    // Put back, an editor's own file would claim a document that nobody has open.
    if (before.kind === "file" && isOwnerFile(posix.basename(path))) continue;
    const now = await inspect(root, path);
    if (sameContent(now?.entry, before)) continue;
    const blocked = foldersAbove(path).some((folder) => statWithin(root, folder)?.isDirectory() === false);
    if (!now && !blocked) {
      await place(root, journal, path, before);
      paths.push(path);
    } else if (before.kind === "file") {
      const beside = await nameBeside(root, blocked ? posix.basename(path) : path, before);
      if (!beside.there) await place(root, journal, beside.path, before);
      paths.push(beside.path);
    }
  }
  return paths;
}
