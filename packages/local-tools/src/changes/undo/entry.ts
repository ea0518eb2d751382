import { createHash } from "node:crypto";
import { createReadStream, lstatSync, readlinkSync, type Stats } from "node:fs";
import { join } from "node:path";
import { MAX_FILE_BYTES } from "@junior-sealed/documents";
import { z } from "zod";
import { type FolderPath, openVerified } from "../../folder/containment.ts";
import { mayBeInCloud } from "../../folder/placeholders.ts";
import { foldersAbove } from "../atomic-write.ts";

/** What stands at one path. */
export const entrySchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("file"), hash: z.string(), mode: z.int().optional(), modifiedMs: z.number().optional() }),
  z.object({ kind: z.literal("folder"), mode: z.int().optional() }),
  z.object({ kind: z.literal("link"), target: z.string() }),
  /** A pipe, or a file that is unreadable, too large or in the cloud. It can be recognised and removed, but not put back. */
  z.object({ kind: z.literal("opaque"), mark: z.string() }),
]);
export type EntryState = z.infer<typeof entrySchema>;

export function hashOf(bytes: Uint8Array | string): string {
  return createHash("sha256").update(bytes).digest("hex");
}

export function modeOf(stats: Stats): number {
  return stats.mode & 0o7777;
}

/** Whether two entries hold the same thing, whatever their modes. */
export function sameContent(a: EntryState | undefined, b: EntryState | undefined): boolean {
  const identity = (entry?: EntryState): string | undefined => {
    if (entry?.kind === "file") return entry.hash;
    if (entry?.kind === "link") return entry.target;
    return entry?.kind === "opaque" ? entry.mark : undefined;
  };
  return a?.kind === b?.kind && identity(a) === identity(b);
}

export function modeIn(entry: EntryState | undefined): number | undefined {
  return entry && "mode" in entry ? entry.mode : undefined;
}

/** Reading a cloud placeholder would download it, or give zeros in its place. */
export function isCopyable(real: string, stats: Stats): boolean {
  return stats.isFile() && stats.size <= MAX_FILE_BYTES && !mayBeInCloud(real, stats);
}

/** What is at `path` itself. Behind a link or a file there is nothing. */
export function statWithin(root: string, path: string): Stats | undefined {
  const stat = (name: string): Stats | undefined => lstatSync(join(root, name), { throwIfNoEntry: false });
  return foldersAbove(path).every((folder) => stat(folder)?.isDirectory()) ? stat(path) : undefined;
}

/** Describes an entry without following it. `knownHash` saves reading a file that has not changed. */
export async function entryOf(file: FolderPath, stats: Stats, knownHash?: string): Promise<EntryState> {
  if (stats.isDirectory()) return { kind: "folder", mode: modeOf(stats) };
  if (stats.isSymbolicLink()) return { kind: "link", target: readlinkSync(file.real, "base64") };
  const hash = knownHash ?? (isCopyable(file.real, stats) ? await hashFile(file).catch(() => undefined) : undefined);
  if (hash) return { kind: "file", hash, mode: modeOf(stats), modifiedMs: stats.mtimeMs };
  return { kind: "opaque", mark: `${stats.ino}:${stats.size}:${stats.mtimeMs}` };
}

async function hashFile(file: FolderPath): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream("", { fd: openVerified(file), highWaterMark: 1 << 18 }))
    hash.update(chunk);
  return hash.digest("hex");
}
