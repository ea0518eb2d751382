import { setTimeout as sleep } from "node:timers/promises";
import {
  extractDocument,
  layOutDocument,
  type RenderedPage,
  readDocument,
  renderPage,
  type ShownDocument,
} from "@junior-sealed/documents";
import { JuniorError } from "@junior-sealed/protocol";
import { stampOf } from "../folder/read-bytes.ts";
import { buildSieve } from "../search/sieve.ts";
import { type Report, serveJobs } from "../workers/serve-jobs.ts";
import { encodeBytes, encodeReading } from "./cache-record.ts";
import { type DocumentJob, documentBytes, reporting } from "./document-bytes.ts";

/** What is cached of one file. */
export interface Records {
  reading: Uint8Array;
  sieve: Uint8Array;
}

export interface PageRequest {
  page: number;
  /** Pixels for each point. */
  scale: number;
  ocr: boolean;
}

const jobs = {
  async extract(file: DocumentJob & { changedAt: number }, report: Report): Promise<Records> {
    await outlastTick(file.changedAt);
    const options = reporting(file.path, report);
    const { bytes, stats } = await documentBytes(file, options);
    const document = await extractDocument(bytes, options);
    const stamp = stampOf(stats);
    return {
      reading: encodeReading({ stamp, value: { document } }),
      sieve: encodeBytes({ stamp, value: buildSieve(document) }),
    };
  },
  async show(file: DocumentJob, report: Report): Promise<ShownDocument> {
    const options = reporting(file.path, report);
    return layOutDocument(await readDocument((await documentBytes(file, options)).bytes, options));
  },
  async page(file: DocumentJob & PageRequest, report: Report): Promise<RenderedPage> {
    const options = { ...reporting(file.path, report), ocr: file.ocr };
    const page = await renderPage((await documentBytes(file, options)).bytes, file.page, file.scale, options);
    if (!page) throw new JuniorError("invalid_arguments", `${file.path} has no page ${file.page}. Open it again.`);
    return page;
  },
};

/** Two saves within one tick of the file system's clock get the same times, so a read between them would stay cached. */
async function outlastTick(changedAt: number): Promise<void> {
  const tickMs = changedAt % 1000 === 0 ? 2000 : 20;
  const age = Date.now() - changedAt;
  if (Math.abs(age) < tickMs) await sleep(tickMs - age);
}

export type ExtractJobs = typeof jobs;

serveJobs(jobs);
