import { accessSync, constants, lstatSync, readdirSync, type Stats } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { JuniorError, type SealedStore } from "@junior-sealed/protocol";
import { throwIfCancelled } from "../../failure.ts";
import { pinFolder } from "../../folder/containment.ts";
import { isOwnerFile } from "../../folder/housekeeping.ts";
import { readBytes, stampOf } from "../../folder/read-bytes.ts";
import { childPath } from "../../folder/resolve-path.ts";
import type { CallOptions } from "../../toolbox-api.ts";
import { folderPath } from "../atomic-write.ts";
import { isClaimed } from "../open-elsewhere.ts";
import { type EntryState, entryOf, isCopyable, modeIn, sameContent } from "./entry.ts";
import { Journal, type Step } from "./journal.ts";
import { OwnerAccess } from "./owner-access.ts";

const MOST_ENTRIES = 10_000;
const MOST_BYTES = 1024 ** 3;
/** How many entries a command may leave behind and still have them told apart. */
const MOST_ENTRIES_AFTER = 100_000;
/** The coarsest file clock. A file changed this recently could change again and keep its stamp. */
const CLOCK_TICK_MS = 2000;

export interface Snapshot {
  entries: Map<string, EntryState>;
  /** The hash of each file by its stamp, so that an unchanged file is not read again. */
  hashes: Record<string, string>;
}

interface Listing {
  found: Map<string, Stats>;
  /** Whether some name could not be looked at, such as one that is not valid Unicode. */
  gaps: boolean;
}

/** Every entry under `root`, each folder before its contents, with no link followed. Undefined above `most`. */
async function list(root: string, most: number, access?: OwnerAccess): Promise<Listing | undefined> {
  const listing: Listing = { found: new Map([[".", lstatSync(root)]]), gaps: false };
  for (const [path, stats] of listing.found) {
    if (!stats.isDirectory()) continue;
    access?.open(path, stats);
    const folder = pinFolder(folderPath(root, path));
    try {
      for (const name of readdirSync(folder.at)) {
        const child = lstatSync(join(folder.at, name), { throwIfNoEntry: false });
        if (child) listing.found.set(childPath(path, name), child);
        else listing.gaps = true;
        if (listing.found.size > most + 1) return undefined;
      }
    } finally {
      folder.close();
    }
    await breathe();
  }
  return listing;
}

/** The folder's entries, if all that they hold can be copied. */
async function listCopyable(root: string): Promise<Map<string, Stats> | undefined> {
  try {
    const listing = await list(root, MOST_ENTRIES);
    if (!listing || listing.gaps) return undefined;
    let bytes = 0;
    for (const [path, stats] of listing.found) {
      if (!stats.isFile()) continue;
      accessSync(join(root, path), constants.R_OK);
      bytes += stats.size;
      if (!isCopyable(join(root, path), stats) || bytes > MOST_BYTES) return undefined;
    }
    return listing.found;
  } catch {
    // What cannot be read cannot be put back.
    return undefined;
  }
}

/** Whether a snapshot could put back whatever a command did. Reads no file and changes nothing. */
export async function canSnapshot(root: string): Promise<boolean> {
  return (await listCopyable(root)) !== undefined;
}

async function knownHashes(store: SealedStore): Promise<Snapshot["hashes"]> {
  try {
    return JSON.parse(new TextDecoder().decode(await store.get("hashes")));
  } catch {
    // They only save time.
    return {};
  }
}

/** Seals a copy of every file that the store does not hold yet. */
export async function takeSnapshot(root: string, store: SealedStore, call: CallOptions): Promise<Snapshot> {
  const found = await listCopyable(root);
  if (!found) {
    throw new JuniorError(
      "file_changed",
      "The folder can no longer be copied for undo, so the command was not run. Repeat the call.",
    );
  }
  const journal = new Journal(store, root);
  const known = await knownHashes(store);
  const snapshot: Snapshot = { entries: new Map(), hashes: {} };
  for (const [path, listed] of found) {
    throwIfCancelled(call.signal);
    const file = folderPath(root, path);
    const startedAt = Date.now();
    let stats = listed;
    let hash = stats.isFile() ? known[stampOf(stats)] : undefined;
    if (stats.isFile() && !(hash && (await journal.holds(hash)))) {
      call.onProgress?.(`Keeping a sealed copy for undo: ${snapshot.entries.size} of ${found.size - 1}`);
      const read = readBytes(file);
      stats = read.stats;
      hash = await journal.keep(read.bytes);
    }
    if (hash && stats.ctimeMs < startedAt - CLOCK_TICK_MS) snapshot.hashes[stampOf(stats)] = hash;
    snapshot.entries.set(path, await entryOf(file, stats, hash));
  }
  if (JSON.stringify(known) !== JSON.stringify(snapshot.hashes)) {
    await store.put("hashes", Buffer.from(JSON.stringify(snapshot.hashes)));
  }
  return snapshot;
}

/** What differs from the snapshot; undefined when the folder has grown past telling. */
export async function changesSince(root: string, { entries, hashes }: Snapshot): Promise<Step[] | undefined> {
  const access = new OwnerAccess(root);
  try {
    const listing = await list(root, MOST_ENTRIES_AFTER, access);
    if (!listing) return undefined;
    const steps: Step[] = [];
    for (const path of new Set([...entries.keys(), ...listing.found.keys()])) {
      const before = entries.get(path);
      const stats = listing.found.get(path);
      const after = stats && (await entryOf(folderPath(root, path), stats, hashes[stampOf(stats)]));
      if (sameContent(before, after) && modeIn(before) === modeIn(after)) continue;
      // An editor's own: put back, it would claim a file that nobody has open.
      if (isOwnerFile(basename(path)) && [before, after].every((entry) => !entry || entry.kind === "file")) continue;
      const shared =
        after?.kind === "file" && isClaimed(path, (owner) => entries.has(owner) || listing.found.has(owner));
      steps.push({ path, before, after, ...(shared && { shared }) });
    }
    return steps;
  } finally {
    access.close();
  }
}
