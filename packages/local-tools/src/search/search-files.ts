import { setImmediate as nextTurn } from "node:timers/promises";
import type { PrintedDocument } from "@junior-sealed/documents";
import type { Pattern } from "@junior-sealed/documents/text";
import { hasCode, type JuniorError } from "@junior-sealed/protocol";
import { throwIfCancelled } from "../failure.ts";
import { byPath, type Entry } from "../folder/list-entries.ts";
import type { DocumentPath } from "../folder/resolve-path.ts";
import type { Reading } from "../reading/cache-record.ts";
import type { DocumentReader } from "../reading/document-reader.ts";
import type { CallOptions } from "../toolbox-api.ts";
import type { DocumentHits } from "./pattern-jobs.ts";
import { runPattern } from "./run-pattern.ts";
import { Coverage, sortedUnread, type Unread } from "./scope.ts";
import { needsOf } from "./sieve.ts";

/** Enough to keep every worker and the disk busy, and few enough to bound open files. */
const READERS = 16;
/** Either is some milliseconds of work, after which the app gets a turn. */
const BATCH_CHARACTERS = 1_000_000;
const BATCH_FILES = 256;
const PROGRESS_MS = 500;
/** After this many, the pattern is at fault and not the files. */
const MOST_RUNAWAYS = 2;

export interface Search {
  searched: number;
  /** In order of path. Only those whose hits are among the first `limit` keep their `document`. */
  matched: (DocumentHits & { path: string; document?: PrintedDocument })[];
  unread: Unread[];
  /** Files that were searched, but have parts that could not be read. */
  partlyRead: Coverage["partlyRead"];
}

interface SearchOptions extends CallOptions {
  pattern: Pattern;
  limit: number;
  reader: DocumentReader;
}

/** Searches every entry and the files inside it, holding only a batch of text at a time. Each ends up searched or named as unread. */
export async function searchFiles(entries: Entry[], options: SearchOptions): Promise<Search> {
  const { pattern, limit, reader, signal, onProgress } = options;
  const search: Search = { searched: 0, matched: [], unread: [], partlyRead: [] };
  const needs = needsOf(pattern.source);
  const coverage = new Coverage();
  const batch: { path: string; document: PrintedDocument }[] = [];
  let batchCharacters = 0;
  let nextProgress = performance.now() + PROGRESS_MS;

  const add = (file: DocumentPath, reading: Reading): void => {
    const { path } = file;
    if ("failure" in reading) {
      search.unread.push({ path, ...reading.failure });
    } else {
      coverage.note(file, reading.document);
      batch.push({ path, document: reading.document });
      batchCharacters += reading.document.text.length;
    }
  };
  let runaways = 0;
  const searchSome = async (files: typeof batch): Promise<void> => {
    try {
      const documents = files.map((file) => file.document);
      const results = await runPattern("searchDocuments", { documents, pattern, most: limit }, signal);
      search.searched += files.length;
      for (const [index, file] of files.entries()) {
        const result = results[index];
        if (result?.count) search.matched.push({ ...file, ...result });
      }
    } catch (error) {
      if (!hasCode(error, "tool_timeout")) throw error;
      // One file on which the pattern runs away must not cost the others their search.
      const [only] = files.length === 1 ? files : [];
      if (!only) for (const file of files) await searchSome([file]);
      else if (++runaways > MOST_RUNAWAYS || coverage.paths.size === 1) throw error;
      else search.unread.push({ path: only.path, code: "tool_timeout", message: (error as JuniorError).message });
    }
  };
  const takeBatch = (): Promise<void> => {
    batchCharacters = 0;
    return searchSome(batch.splice(0));
  };
  // This must not refer to the batch: a waiting function keeps its values, and every reader waits here in turn.
  const searchBatch = async (): Promise<void> => {
    await takeBatch();
    keepFirstHits(search.matched, limit);
    await nextTurn();
    throwIfCancelled(signal);
  };

  const searchAll = async (round: Entry[]): Promise<void> => {
    const toLoad: DocumentPath[] = [];
    // What is in memory goes first, since loading the rest may push it out.
    for (const [index, entry] of round.entries()) {
      if ("problem" in entry) {
        search.unread.push({ path: entry.path, code: entry.problem.code, message: entry.problem.message });
      } else if (needs && (await reader.rulesOut(entry, needs))) {
        search.searched++;
      } else {
        const reading = reader.recall(entry);
        if (reading) add(entry, reading);
        else toLoad.push(entry);
      }
      if (batchCharacters > BATCH_CHARACTERS || index % BATCH_FILES === BATCH_FILES - 1) await searchBatch();
    }
    await forEachAtOnce(toLoad, signal, async (file, stop) => {
      add(file, await reader.load(file, { signal: stop, onProgress, onlyIfRoom: true }));
      if (batchCharacters > BATCH_CHARACTERS) await searchBatch();
      if (performance.now() > nextProgress) {
        nextProgress = performance.now() + PROGRESS_MS;
        onProgress?.(`Searching: read ${search.searched + batch.length} of ${coverage.paths.size} files`);
      }
    });
  };

  await coverage.inRounds(entries, searchAll);
  await searchBatch();
  return { ...search, unread: sortedUnread(search.unread), partlyRead: coverage.partlyRead };
}

function keepFirstHits(matched: Search["matched"], limit: number): void {
  let room = limit;
  for (const file of matched.sort(byPath)) {
    file.hits.length = Math.min(file.hits.length, room);
    if (room === 0) file.document = undefined;
    room -= file.hits.length;
  }
}

/** Works on several items at a time. The first failure stops the others. */
export async function forEachAtOnce<Item>(
  items: Item[],
  signal: AbortSignal | undefined,
  work: (item: Item, stop: AbortSignal) => Promise<void>,
): Promise<void> {
  const failed = new AbortController();
  const queue = items.values();
  const lane = async (): Promise<void> => {
    const stop = AbortSignal.any(signal ? [signal, failed.signal] : [failed.signal]);
    for (const item of queue) {
      throwIfCancelled(stop);
      await work(item, stop);
    }
  };
  await Promise.all(Array.from({ length: Math.min(READERS, items.length) }, lane)).catch((error: unknown) => {
    failed.abort();
    throw error;
  });
}
