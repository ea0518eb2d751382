import type { Stats } from "node:fs";
import { Container, type ReadOptions } from "@junior-sealed/documents";
import { JuniorError } from "@junior-sealed/protocol";
import { readBytes, stampOf } from "../folder/read-bytes.ts";
import type { DocumentPath } from "../folder/resolve-path.ts";
import type { Report } from "../workers/serve-jobs.ts";

/** What a worker needs to read a document. `stamp` is that of the file on the disk when its path was resolved. */
export interface DocumentJob extends Pick<DocumentPath, "path" | "real" | "inner"> {
  stamp: string;
}

/** A search asks for the files of one archive in a row. Keeping it open saves reading it again for each of them. */
let lastOpened: { key: string; container: Container; stats: Stats } | undefined;

export function jobOf({ path, real, inner, stats }: DocumentPath): DocumentJob {
  return { path, real, inner, stamp: stampOf(stats) };
}

/** How to read a file inside a worker. Each report of a page of OCR also renews the job's allowance of work. */
export function reporting(name: string, report: Report): ReadOptions {
  return {
    name,
    onProgress: ({ done, total }) => report(`Reading ${name}: OCR of page ${Math.min(done + 1, total)} of ${total}`),
  };
}

/** The bytes of a file, which may be inside another, with the state of the file on the disk. For use in a worker. */
export async function documentBytes(
  file: DocumentJob,
  options: ReadOptions,
): Promise<{ bytes: Uint8Array; stats: Stats }> {
  const { path, real, inner, stamp } = file;
  if (!inner) {
    lastOpened = undefined;
    return readBytes(file);
  }
  const outer = path.slice(0, -inner.length - 1);
  const keyOf = (own: string): string => JSON.stringify([outer, real, own]);
  if (lastOpened?.key !== keyOf(stamp)) {
    const { bytes, stats } = readBytes({ path: outer, real });
    lastOpened = { key: keyOf(stampOf(stats)), container: new Container(bytes, outer), stats };
  }
  const { container, stats } = lastOpened;
  const bytes = await container.file(inner, options.onProgress);
  if (!bytes) throw noInnerFile(outer, inner);
  return { bytes, stats };
}

export function noInnerFile(outer: string, inner: string): JuniorError {
  return new JuniorError(
    "file_not_found",
    `${outer} is a file, not a folder, and holds no ${inner}. Read it to see which files it holds, if any.`,
  );
}
