import { lstatSync, readdirSync } from "node:fs";
import { sep } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { JuniorError, LIBRARY } from "@junior-sealed/protocol";
import { explain, throwIfCancelled } from "../failure.ts";
import { pinFolder } from "./containment.ts";
import { isHousekeeping } from "./housekeeping.ts";
import { notDownloaded, stubbedName } from "./placeholders.ts";
import { childPath, type DocumentPath, type ExistingPath, locate } from "./resolve-path.ts";

/** Something in a folder that cannot be opened, and why. */
export interface Obstacle {
  path: string;
  problem: JuniorError;
  /** Whether documents may lie under it, whatever its own name. */
  mayHoldFiles: boolean;
}

export type Entry = (DocumentPath & { linked?: boolean }) | Obstacle;

const MOST_ENTRIES = 200_000;
const SLICE_MS = 15;

/** What one folder holds, in order of name. Synchronous calls are several times faster here than the thread pool. */
export function listEntries(root: string, folder: ExistingPath): Entry[] {
  if (!folder.stats.isDirectory()) {
    throw new JuniorError("invalid_arguments", `${folder.path} is a file, not a folder. Use readFile to read it.`);
  }
  const pinned = pinFolder(folder);
  const describe = (name: string): Entry => {
    const path = childPath(folder.path, stubbedName(name) ?? name);
    if (stubbedName(name)) return { path, problem: notDownloaded(path), mayHoldFiles: false };
    if (path === LIBRARY) return { path: `./${path}`, problem: reservedName(), mayHoldFiles: true };
    const real = folder.real + sep + name;
    try {
      const stats = lstatSync(pinned.at + sep + name);
      return stats.isSymbolicLink() ? { ...locate(root, { path, real }), linked: true } : { path, real, stats };
    } catch (error) {
      const problem = name.includes("\ufffd") ? badName(path) : explain(error, path);
      return { path, problem, mayHoldFiles: !/\.\w+$/.test(name) };
    }
  };
  try {
    const names = readdirSync(pinned.at).filter((name) => !isHousekeeping(name));
    return names.map(describe).sort(byPath);
  } finally {
    pinned.close();
  }
}

/** Every file at or under `start`, and everything that stood in the way, in order of path. */
export async function walk(root: string, start: ExistingPath, signal?: AbortSignal): Promise<Entry[]> {
  if (!start.stats.isDirectory()) return [start];
  const found: Entry[] = [];
  const seen = new Set<string>();
  const folders = [start];
  // Linked folders come last, so that a file is listed once, under its own path where it has one.
  const linkedFolders: ExistingPath[] = [];
  let sliceEnd = performance.now() + SLICE_MS;

  for (let folder = folders.pop(); folder; folder = folders.pop() ?? linkedFolders.pop()) {
    if (seen.has(folder.real)) continue;
    seen.add(folder.real);
    for (const entry of folder === start ? listEntries(root, start) : listSubfolder(root, folder)) {
      if ("stats" in entry && entry.stats.isDirectory()) (entry.linked ? linkedFolders : folders).push(entry);
      else found.push(entry);
    }
    if (found.length + seen.size > MOST_ENTRIES) {
      throw new JuniorError("tool_failed", `${start.path} holds over ${MOST_ENTRIES} files. Give a subfolder as path.`);
    }
    if (performance.now() > sliceEnd) {
      await nextTurn();
      throwIfCancelled(signal);
      sliceEnd = performance.now() + SLICE_MS;
    }
  }
  return found.sort(byPath);
}

function listSubfolder(root: string, folder: ExistingPath): Entry[] {
  const { path } = folder;
  try {
    if (!/(?:^|\/)\.git$/.test(path)) return listEntries(root, folder);
    const problem = new JuniorError("unsupported_format", `${path} holds Git's own records, not documents.`);
    return [{ path, problem, mayHoldFiles: false }];
  } catch (error) {
    return [{ path, problem: explain(error, path), mayHoldFiles: true }];
  }
}

function reservedName(): JuniorError {
  return new JuniorError("unsupported_format", `./${LIBRARY} has the name that stands for your library. Rename it.`);
}

function badName(path: string): JuniorError {
  return new JuniorError("unsupported_format", `${path} has a name that is not valid Unicode. Rename it.`);
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : 1;
}
