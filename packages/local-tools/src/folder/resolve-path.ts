import { lstatSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { isLibraryPath, JuniorError, LIBRARY } from "@junior-sealed/protocol";
import { explain } from "../failure.ts";
import { badLink, type FolderPath, pinFolder } from "./containment.ts";
import { notDownloaded, stubbedName } from "./placeholders.ts";
import { isWithin } from "./real-paths.ts";
import { similarNames } from "./similar-names.ts";

export interface ExistingPath extends FolderPath {
  stats: Stats;
}

/** A file to read. For one inside another, such as `mail.eml/Lease.docx`, `real` and `stats` are the outer file's. */
export interface DocumentPath extends ExistingPath {
  /** The end of `path` that lies inside the file on the disk. */
  inner?: string;
  /** Where a list of inner files gave them: how many files it lies in, and its size. */
  depth?: number;
  size?: number | undefined;
}

/** The granted folder, alone or with the library. A Conversation with no folder has its library as both. */
export type Folders = string | { root: string; library?: string };

/** The real folder that `path` lies under, and the name that paths there start with. */
export function rootFor(folders: Folders, path: string): { root: string; name: string } {
  const { root, library } = typeof folders === "string" ? { root: folders, library: undefined } : folders;
  return library && (isLibraryPath(path) || library === root) ? { root: library, name: LIBRARY } : { root, name: "." };
}

/** As `resolveExisting`, but the path may go on inside a file. Only reading it shows whether that part exists. */
export function resolveDocument(folders: Folders, path: string): DocumentPath {
  const { found, missing } = descend(folders, path, true);
  if (missing.length === 0) return found;
  if (found.stats.isDirectory()) return resolveExisting(folders, path);
  const inner = missing.join("/").normalize();
  return { ...found, path: `${found.path}/${inner}`, inner };
}

/** Finds a file or folder inside `root`. Links are followed only while they stay inside. */
export function resolveExisting(folders: Folders, path: string): ExistingPath {
  const { found, missing } = descend(folders, path);
  const [name] = missing;
  if (name === undefined) return found;
  const similar = similarNames(name, namesIn(found)).map((other) => childPath(found.path, other));
  const advice = similar.length ? `Did you mean ${similar.join(" or ")}?` : "Use findFiles or listDir to look for it.";
  throw new JuniorError(
    "file_not_found",
    `There is no ${missing.reduce(childPath, found.path)} in the folder. ${advice}`,
  );
}

/** Finds where a file would be written. `stats` is absent when it is new; its folders may be new too. */
export function resolveForWrite(root: string, path: string): FolderPath & { stats?: Stats } {
  const { found, missing } = descend(root, path);
  if (missing.length === 0) return found;
  return { path: missing.reduce(childPath, found.path), real: join(found.real, ...missing) };
}

export function childPath(folder: string, name: string): string {
  return folder === "." ? name : `${folder}/${name}`;
}

/** Where an entry really is, if that is inside `root`. */
export function locate(root: string, entry: FolderPath): ExistingPath {
  try {
    const real = realpathSync.native(entry.real);
    if (isWithin(root, real)) return { path: entry.path, real, stats: lstatSync(real) };
  } catch {
    // It dangles or loops, which is refused in the same words.
  }
  throw badLink(entry.path);
}

/** Walks down from `root` as far as `path` exists. */
function descend(folders: Folders, path: string, stopsAtFile = false): { found: ExistingPath; missing: string[] } {
  const { root, name: top } = rootFor(folders, path);
  const names = split(root, top === LIBRARY && isLibraryPath(path) ? `.${path.slice(LIBRARY.length)}` : path);
  // Or a folder of that name, sent by the other side, could pass for the library.
  if (names[0] === LIBRARY) {
    throw new JuniorError(
      "outside_folder",
      `${path} cannot be used here. A path that starts with ${LIBRARY} can only be read, and only when a library is set.`,
    );
  }
  let found = { ...rootOf(root), path: top };
  try {
    for (const [index, name] of names.entries()) {
      if (!found.stats.isDirectory()) {
        if (stopsAtFile) return { found, missing: names.slice(index) };
        throw new JuniorError(
          "file_not_found",
          `${found.path} is a file, not a folder, so nothing in it can be changed.`,
        );
      }
      const next = findChild(root, found, name);
      if (!next) return { found, missing: names.slice(index) };
      found = next;
    }
  } catch (error) {
    throw explain(error, path);
  }
  return { found, missing: [] };
}

function split(root: string, path: string): string[] {
  if (path.includes("\0")) throw new JuniorError("invalid_arguments", "A path cannot hold a NUL character.");
  const absolute = resolve(root, path);
  if (!isWithin(root, absolute)) {
    throw new JuniorError(
      "outside_folder",
      `${path} is outside the granted folder. Use a path relative to the folder.`,
    );
  }
  return relative(root, absolute).split(sep).filter(Boolean);
}

function rootOf(root: string): ExistingPath {
  try {
    const stats = statSync(root);
    if (stats.isDirectory() && realpathSync.native(root) === root) return { path: ".", real: root, stats };
  } catch {
    // Reported below, like a folder that was replaced.
  }
  throw new JuniorError(
    "folder_not_found",
    "The granted folder was moved, renamed or disconnected. Put it back, or attach it again where it is now.",
  );
}

function findChild(root: string, folder: ExistingPath, name: string): ExistingPath | undefined {
  const real = join(folder.real, name);
  const path = childPath(folder.path, name);
  const stubbed = stubbedName(name);
  if (stubbed) throw notDownloaded(childPath(folder.path, stubbed));
  // Not for links alone: where names ignore case, this also gives the spelling that an opened descriptor reports.
  if (lstatSync(real, { throwIfNoEntry: false })) return locate(root, { path, real });

  // A name typed on one system and saved on another may spell the same accent in two ways.
  const wanted = name.normalize();
  const names = namesIn(folder);
  const spelled = names.find((other) => other !== name && other.normalize() === wanted);
  if (spelled) return findChild(root, folder, spelled);
  if (names.some((other) => stubbedName(other)?.normalize() === wanted)) throw notDownloaded(path);
  return undefined;
}

function namesIn(folder: FolderPath): string[] {
  const pinned = pinFolder(folder);
  try {
    return readdirSync(pinned.at);
  } finally {
    pinned.close();
  }
}
