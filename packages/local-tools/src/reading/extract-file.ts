import { realpath, stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { PrintedDocument, ShownDocument } from "@junior-sealed/documents";
import { hasCode, JuniorError } from "@junior-sealed/protocol";
import { explain } from "../failure.ts";
import { checkReadable } from "../folder/read-bytes.ts";
import { type ExistingPath, resolveForWrite } from "../folder/resolve-path.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { WorkerPool, workerUrl } from "../workers/worker-pool.ts";
import { decodeReading, type Reading } from "./cache-record.ts";
import type { ExtractJobs, Records } from "./extract-worker.ts";

const pool = new WorkerPool<ExtractJobs>(workerUrl("extract-worker", import.meta.url));

/** Extracts a file in a worker, and gives its cache records. */
export function extractRecords({ path, real, stats }: ExistingPath, options: CallOptions): Promise<Records> {
  return pool.run("extract", { path, real, changedAt: stats.ctimeMs }, { ...options, subject: path });
}

/** The whole structure of a file, for the screen. It is not cached. */
export function showFile({ path, real, stats }: ExistingPath, options: CallOptions = {}): Promise<ShownDocument> {
  checkReadable(path, stats);
  return pool.run("show", { path, real }, { ...options, subject: path });
}

export function documentOf(reading: Reading): PrintedDocument {
  if ("failure" in reading) throw new JuniorError(reading.failure.code, reading.failure.message);
  return reading.document;
}

/** The text of any file that the user names, under the same caps as the tools. Nothing is cached. */
export async function extractFile(path: string, options: CallOptions = {}): Promise<PrintedDocument> {
  try {
    const real = await realpath(path).catch(() => respell(path));
    const stats = await stat(real);
    checkReadable(path, stats);
    return documentOf(decodeReading((await extractRecords({ path, real, stats }, options)).reading).value);
  } catch (error) {
    throw explain(error, path);
  }
}

/** Finds a path whose accents are spelled in the other Unicode form, or says that only a cloud stub is there. */
async function respell(path: string): Promise<string> {
  const parent = dirname(path);
  if (parent === path) return path;
  const folder = await realpath(parent).catch(() => respell(parent));
  try {
    return resolveForWrite(folder, basename(path)).real;
  } catch (error) {
    if (hasCode(error, "file_not_downloaded")) throw error;
    return path;
  }
}
