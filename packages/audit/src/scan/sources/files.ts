import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Piece } from "../decode/piece.ts";
import { Unreadable } from "../findings.ts";
import { failedSource, PIECE_BYTES, pieceAt, type Source } from "./source.ts";

export type Entry = { path: string } & ({ kind: "file" | "folder" } | { kind: "failed"; error: unknown });

/** `path` and all under it, in order of name. Links are followed, as a data directory's log and tablespaces need. */
export async function* walk(path: string, visited = new Set<string>(), named = true): AsyncIterable<Entry> {
  let names: string[] = [];
  let entry: Entry | undefined;
  try {
    const stats = await stat(path, { bigint: true });
    if (stats.isDirectory()) {
      const id = `${stats.dev}:${stats.ino}`;
      if (visited.has(id)) return;
      visited.add(id);
      names = (await readdir(path)).sort();
      entry = { path, kind: "folder" };
    } else if (stats.isFile() || (named && stats.isFIFO())) entry = { path, kind: "file" };
    // A socket or a pipe that happens to lie in a folder stores nothing.
    else if (named || !(stats.isSocket() || stats.isFIFO())) throw new Unreadable("it is not a file or a folder");
  } catch (error) {
    entry = { path, kind: "failed", error };
  }
  if (entry) yield entry;
  for (const name of names) yield* walk(join(path, name), visited, false);
}

const UNPACK = "unpack it and scan the result";

/** Files whose content the scan cannot see, by the hex of their first bytes. */
const CLOSED_FORMATS: [RegExp, string][] = [
  [/^5047444d50/, "it is a pg_dump archive; turn it into SQL with `pg_restore --file` and scan that"],
  [/^28b52ffd/, `it is compressed with Zstandard; ${UNPACK}`],
  [/^fd377a585a00/, `it is compressed with xz; ${UNPACK}`],
  [/^425a683.314159265359/, `it is compressed with bzip2; ${UNPACK}`],
  [/^04224d18/, `it is compressed with LZ4; ${UNPACK}`],
  [/^(377abcaf271c|526172211a07)/, `it is a 7-Zip or RAR archive; ${UNPACK}`],
  [/^504b0304....(.[13579bdf]|....(?!0[08]00))/, `it is a zip that is encrypted or not deflated; ${UNPACK}`],
  [/^(53616c7465645f5f|6167652d656e6372797074)/, "it is encrypted; decrypt it and scan the result"],
  [/^255044462d/, "it is a PDF, whose text is drawn and not stored; run `junior-sealed extract` and scan its output"],
];

async function* readPieces(path: string): AsyncIterable<Piece> {
  let offset = 0;
  let head = "";
  for await (const bytes of createReadStream(path, { highWaterMark: 16 * PIECE_BYTES }) as AsyncIterable<Buffer>) {
    head ||= bytes.toString("hex", 0, 16);
    for (let at = 0; at < bytes.length; at += PIECE_BYTES)
      yield pieceAt(bytes.subarray(at, at + PIECE_BYTES), offset + at);
    offset += bytes.length;
  }
  const reason = CLOSED_FORMATS.find(([start]) => start.test(head))?.[1];
  if (reason) throw new Unreadable(reason);
}

/** Every file under the paths, and every name: a copy of a document gives its name away. */
export async function* fileSources(paths: string[]): AsyncIterable<Source> {
  const visited = new Set<string>();
  for (const root of paths) {
    for await (const entry of walk(root, visited)) {
      const { path } = entry;
      if (entry.kind === "failed") yield failedSource(path, entry.error);
      else yield { where: `the name of ${path}`, pieces: () => [pieceAt(Buffer.from(basename(path)), 0)] };
      if (entry.kind === "file") yield { where: path, counts: "files", pieces: () => readPieces(path) };
    }
  }
}

/** An empty folder passes, but it is also what a volume that is not mounted looks like. */
export async function emptyFolderNotes(paths: string[]): Promise<string[]> {
  const listings = await Promise.all(paths.map((path) => readdir(path).catch(() => undefined)));
  return paths
    .filter((_, index) => listings[index]?.length === 0)
    .map(
      (path) => `${path} is empty, so nothing was searched there. Check that it is the right folder, and is mounted.`,
    );
}
