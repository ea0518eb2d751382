import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeSamples } from "@junior-sealed/agent";
import { expect } from "vitest";
import { pdfOf } from "../../../../packages/documents/src/test-support/pdf-sample.ts";

export const SCANNED = "The indemnity survives termination";

/** Posts JSON to one of the host's procedures, and gives the response's text. */
export type Post = (path: string, body: string) => Promise<string>;

export async function call<T>(post: Post, procedure: string, input: object = {}): Promise<T> {
  const lines = (await post(`/api/${procedure}`, JSON.stringify(input))).trim().split("\n");
  const { result, problem } = JSON.parse(lines.at(-1) ?? "");
  if (problem) throw new Error(`${problem.code}: ${problem.message}`);
  return result;
}

/** Needs all that packaging could lose: the file lock, libsodium, PGlite, migrations, workers, PDFium and OCR. */
export async function setUpAndRead(post: Post, folder: string): Promise<void> {
  await writeSamples(folder);
  writeFileSync(join(folder, "scan.pdf"), pdfOf({ content: "", scan: { words: SCANNED } }));
  await call(post, "setUp", { way: "alone", passphrase: "harbour lantern quarry" });
  const { id } = await call<{ id: string }>(post, "start", { folder });
  const read = async (path: string): Promise<string> => JSON.stringify(await call(post, "readDocument", { id, path }));
  expect(await read("Mutual NDA.docx")).toContain("Confidential Information");
  expect(await read("scan.pdf")).toContain(SCANNED);
}
