import { randomBytes } from "node:crypto";
import {
  chmodSync,
  closeSync,
  constants,
  fstatSync,
  fsyncSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
} from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { basename, dirname, join, posix } from "node:path";
import { JuniorError } from "@junior-sealed/protocol";
import { copyAccessList } from "@junior-sealed/system/access-list";
import { whenFree } from "@junior-sealed/system/files";
import { systemCode } from "../failure.ts";
import { type FolderPath, pinFolder } from "../folder/containment.ts";
import { stampOf } from "../folder/read-bytes.ts";

const TEMPORARY = /^\.junior-(\d+)-[0-9a-f]{16}\.tmp$/;
const inFlight = new Set<string>();

export function folderPath(root: string, path: string): FolderPath {
  return { path, real: join(root, path) };
}

/** The folders that hold `path`, outermost first, without the granted folder itself. */
export function foldersAbove(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === "." ? [] : [...foldersAbove(parent), parent];
}

export function changedMeanwhile(path: string): JuniorError {
  return new JuniorError(
    "file_changed",
    `${path} was changed by someone else just now, so it was left alone. Read it again.`,
  );
}

/** Lets `work` change one entry through a name that no link can redirect, then syncs its folder. */
export async function changeEntry(file: FolderPath, work: (entry: string) => void | Promise<void>): Promise<void> {
  const folder = pinFolder({ path: posix.dirname(file.path), real: dirname(file.real) });
  try {
    await work(join(folder.at, basename(file.real)));
    syncFolder(folder.at);
  } finally {
    folder.close();
  }
}

function syncFolder(path: string): void {
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Windows and some network drives cannot sync a folder.
    if (!["EINVAL", "EPERM", "ENOTSUP", "EBADF"].includes(systemCode(error) ?? "")) throw error;
  } finally {
    closeSync(descriptor);
  }
}

export async function makeFolders(root: string, paths: string[]): Promise<void> {
  for (const path of paths) {
    await changeEntry(folderPath(root, path), (entry) => {
      if (!lstatSync(entry, { throwIfNoEntry: false })) mkdirSync(entry);
    });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

/** Removes the temporary files that a crashed process left in one folder. */
export function sweepTemporaries(folder: string): void {
  for (const name of readdirSync(folder)) {
    const pid = Number(TEMPORARY.exec(name)?.[1]);
    if (!pid || inFlight.has(name) || (pid !== process.pid && isRunning(pid))) continue;
    if (lstatSync(join(folder, name), { throwIfNoEntry: false })?.isFile()) rmSync(join(folder, name), { force: true });
  }
}

export interface WriteOptions {
  /** The stamp of what is there now. Without it, nothing may be there. */
  replacing?: string;
  /** Default: the system's for a new file. */
  mode?: number;
  modifiedMs?: number;
}

/** Puts a whole file in place, or changes nothing. It is on disk when this resolves. */
export async function writeAtomically(file: FolderPath, bytes: Uint8Array, options: WriteOptions): Promise<void> {
  const name = `.junior-${process.pid}-${randomBytes(8).toString("hex")}.tmp`;
  await changeEntry(file, async (entry) => {
    sweepTemporaries(dirname(entry));
    const temporary = join(dirname(entry), name);
    inFlight.add(name);
    try {
      await fill(temporary, { path: file.path, real: entry }, bytes, options);
      await putInPlace(temporary, { path: file.path, real: entry }, options.replacing);
    } finally {
      // One that a scanner will not let go of is swept later, and must not hide what happened to the write.
      await whenFree(() => rmSync(temporary, { force: true })).catch(() => {});
      inFlight.delete(name);
    }
  });
}

async function putInPlace(temporary: string, { path, real }: FolderPath, replacing?: string): Promise<void> {
  let expected = replacing;
  // The file is checked before each try, since whoever holds it may be saving it.
  function attempt(): void {
    const now = lstatSync(real, { throwIfNoEntry: false });
    if ((now && stampOf(now)) !== expected) throw changedMeanwhile(path);
    if (!now) {
      placeNew(temporary, real, path);
      return;
    }
    // Windows replaces no file that is marked read-only. The new one already has that mark.
    const marked = process.platform === "win32" && (now.mode & 0o200) === 0;
    if (marked) chmodSync(real, now.mode | 0o200);
    try {
      renameSync(temporary, real);
    } catch (error) {
      if (marked) {
        chmodSync(real, now.mode);
        expected = stampOf(lstatSync(real));
      }
      throw error;
    }
  }
  await whenFree(attempt).catch((error: unknown) => {
    if (process.platform !== "win32" || systemCode(error) !== "EPERM") throw error;
    throw new JuniorError(
      "file_open",
      `${path} was not changed: another program holds it open, or you may not replace it. Close it and try again.`,
    );
  });
}

async function fill(temporary: string, file: FolderPath, bytes: Uint8Array, options: WriteOptions): Promise<void> {
  const { mode, modifiedMs, replacing } = options;
  const handle = await open(temporary, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    // Before the content, so that nobody can read the new text who could not read the old.
    if (replacing !== undefined) await keepAccess(file, temporary, handle);
    await handle.writeFile(bytes);
    // On a share, setting even the same mode can rewrite the access list.
    if (mode !== undefined && mode !== ((await handle.stat()).mode & 0o7777))
      await handle.chmod(mode).catch(unlessModesAreFixed);
    if (modifiedMs !== undefined) await handle.utimes(new Date(), modifiedMs / 1000);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Gives the new file the owner, group and access list of the one that it replaces, or refuses the write. */
async function keepAccess({ path, real }: FolderPath, temporary: string, handle: FileHandle): Promise<void> {
  const descriptor = await whenFree(() => {
    if (!lstatSync(real, { throwIfNoEntry: false })?.isFile()) throw changedMeanwhile(path);
    return openSync(real, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  });
  try {
    const { uid, gid, mode } = fstatSync(descriptor);
    // Only root may give a file away, but anyone may keep a group that they are in.
    await handle.chown(uid, gid).catch(() => handle.chown(-1, gid).catch(() => {}));
    const groupDecidesWhoReads = Boolean(mode & 0o040) !== Boolean(mode & 0o004);
    const groupKept = !groupDecidesWhoReads || (await handle.stat()).gid === gid;
    if (groupKept && copyAccessList({ path: real, descriptor }, { path: temporary, descriptor: handle.fd })) return;
  } finally {
    closeSync(descriptor);
  }
  throw new JuniorError(
    "tool_failed",
    `${path} was not changed: it has access rights of its own, which you may not give to its new version. Edit it in its own program, or ask its owner.`,
  );
}

/** FAT and many network drives give every file the same mode, and refuse to set one. */
function unlessModesAreFixed(error: unknown): void {
  if (!["EPERM", "ENOTSUP", "ENOSYS"].includes(systemCode(error) ?? "")) throw error;
}

/** Unlike a rename, a link fails when a file has appeared meanwhile. Not every drive has links. */
function placeNew(temporary: string, entry: string, path: string): void {
  try {
    linkSync(temporary, entry);
  } catch (error) {
    if (systemCode(error) === "EEXIST") throw changedMeanwhile(path);
    renameSync(temporary, entry);
  }
}
