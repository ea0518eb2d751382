import { realpath, stat } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { PrintedDocument, RenderedPage, ShownDocument } from "@junior-sealed/documents";
import { hasCode, JuniorError } from "@junior-sealed/protocol";
import { explain } from "../failure.ts";
import { checkReadable } from "../folder/read-bytes.ts";
import { type DocumentPath, resolveForWrite } from "../folder/resolve-path.ts";
import type { CallOptions } from "../toolbox-api.ts";
import { WorkerPool, workerUrl } from "../workers/worker-pool.ts";
import { decodeReading, type Reading } from "./cache-record.ts";
import { jobOf } from "./document-bytes.ts";
import type { ExtractJobs, PageRequest, Records } from "./extract-worker.ts";

const pool = new WorkerPool<ExtractJobs>(workerUrl("extract-worker", import.meta.url));

/** Extracts a file in a worker, and gives its cache records. */
export function extractRecords(file: DocumentPath, options: CallOptions): Promise<Records> {
  return pool.run("extract", { ...jobOf(file), changedAt: file.stats.ctimeMs }, { ...options, subject: file.path });
}

/** The whole structure of a file, for the screen. It is not cached. */
export function showFile(file: DocumentPath, options: CallOptions = {}): Promise<ShownDocument> {
  checkReadable(file.path, file.stats);
  return pool.run("show", jobOf(file), { ...options, subject: file.path });
}

/** One page as a picture, with its words. It is not cached. */
export function showPage(file: DocumentPath, request: PageRequest, options: CallOptions = {}): Promise<RenderedPage> {
  checkReadable(file.path, file.stats);
  return pool.run("page", { ...jobOf(file), ...request }, { ...options, subject: file.path });
}

export function documentOf(reading: Reading): PrintedDocument {
  if ("failure" in reading) throw new JuniorError(reading.failure.code, reading.failure.message);
  return reading.document;
}

/** The text of any file that the user names, under the same caps as the tools. Nothing is cached. */
export async function extractFile(path: string, options: CallOptions = {}): Promise<PrintedDocument> {
  try {
    const file = await locate(path);
    checkReadable(path, file.stats);
    return documentOf(decodeReading((await extractRecords(file, options)).reading).value);
  } catch (error) {
    throw explain(error, path);
  }
}

/** The file on the disk that `path` names, or that it goes on inside. */
async function locate(path: string): Promise<DocumentPath> {
  try {
    const real = await realpath(path).catch(() => respell(path));
    return { path, real, stats: await stat(real) };
  } catch (error) {
    const outer = dirname(path) === path ? undefined : await locate(dirname(path)).catch(() => undefined);
    if (!outer?.stats.isFile()) throw error;
    const name = basename(path);
    return { ...outer, path: `${outer.path}/${name}`, inner: outer.inner ? `${outer.inner}/${name}` : name };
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
