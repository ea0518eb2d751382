import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { needTestData, scratchFolder } from "../../../../test/support/environment.ts";
import { docx } from "../test-support/documents.ts";
import { memoryStore } from "../test-support/memory-store.ts";
import { scratchToolbox, writeFiles } from "../test-support/scratch-toolbox.ts";
import { createToolbox } from "../toolbox.ts";
import { decodeBytes } from "./cache-record.ts";
import { extractFile } from "./extract-file.ts";
import { LayeredCache } from "./layered-cache.ts";

test("a file is extracted once, then comes from memory, and after closing from the cache", async () => {
  const cache = memoryStore();
  const [get, put] = [vi.spyOn(cache, "get"), vi.spyOn(cache, "put")];
  const { toolbox } = scratchToolbox({ "a.docx": docx("“Fees” {-€5}{+€6} 😀") }, { cache });
  const first = await toolbox.readDocument("a.docx");
  expect(first.text).toContain("€6] 😀");
  await toolbox.readDocument("a.docx");
  expect(get).toHaveBeenCalledTimes(1);
  toolbox.close();
  expect(await toolbox.readDocument("a.docx")).toEqual(first);
  expect(get).toHaveBeenCalledTimes(2);
  expect(put.mock.calls.map(([name]) => name)).toEqual(["sieve:a.docx", "text:a.docx"]);
});

test("an edit that keeps the size and the modification time is still seen, and replaces the old text", async () => {
  const cache = memoryStore();
  const { toolbox, root } = scratchToolbox({}, { cache });
  for (let days = 10; days < 30; days++) {
    writeFileSync(join(root, "a.txt"), `${days} days`);
    utimesSync(join(root, "a.txt"), 1000, 1000);
    expect((await toolbox.run("grep", { pattern: `${days} days` })).text).toContain(`a.txt:1: ${days} days`);
    if (days % 2) toolbox.close();
  }
  expect([...cache.blobs.keys()]).toEqual(["sieve:a.txt", "text:a.txt"]);
});

test("text cached by another version of the readers is not used", async () => {
  const cache = memoryStore();
  const { toolbox } = scratchToolbox({ "a.txt": "new text" }, { cache });
  await toolbox.readDocument("a.txt");
  const record = Buffer.from(cache.blobs.get("text:a.txt") ?? [])
    .toString("latin1")
    .replace("new text", "old text");
  const readWith = async (blob: string): Promise<string> => {
    cache.blobs.set("text:a.txt", Buffer.from(blob, "latin1"));
    toolbox.close();
    return (await toolbox.readDocument("a.txt")).text;
  };
  expect(await readWith(record)).toBe("old text");
  expect(await readWith(record.replace(/\[\d/, "[0"))).toBe("new text");
  expect(await readWith("junk")).toBe("new text");
});

test("a cache that cannot be read or written does not stop reading", async () => {
  const fail = (): Promise<never> => Promise.reject(new Error("disk"));
  const { toolbox } = scratchToolbox({ "a.txt": "rent" }, { cache: { ...memoryStore(), get: fail, put: fail } });
  expect((await toolbox.run("readFile", { path: "a.txt" })).text).toBe("rent");
});

test("a search opens the cached text of only those files that may match", async () => {
  const cache = memoryStore();
  const { toolbox } = scratchToolbox({ "a.txt": "force majeure", "b.txt": "rent is due" }, { cache });
  const cold = await toolbox.run("grep", { pattern: "force majeure" });
  toolbox.close();
  const get = vi.spyOn(cache, "get");
  expect(await toolbox.run("grep", { pattern: "force majeure" })).toEqual(cold);
  expect(get.mock.calls.flat()).toEqual(["sieve:a.txt", "sieve:b.txt", "text:a.txt"]);
});

test("memory keeps what was used last, within its bound", () => {
  const kind = { name: "sieve", decode: decodeBytes, weigh: (value: Uint8Array) => value.length, mostBytes: 25 };
  const cache = new LayeredCache(memoryStore(), kind);
  const keep = (path: string, bytes: number): unknown =>
    cache.remember(path, { stamp: "now", value: new Uint8Array(bytes) });
  keep("a", 10);
  keep("b", 10);
  cache.recall("a", "now");
  keep("c", 10);
  keep("huge", 26);
  expect(["a", "b", "c", "huge"].filter((path) => cache.recall(path, "now"))).toEqual(["a", "c"]);
});

test("extractFile reads any path, in either Unicode form, and names what it cannot read", async () => {
  const folder = scratchFolder();
  writeFiles(folder, { ["Société/é.txt".normalize("NFD")]: "loyer", ".Deed.pdf.icloud": "stub" });
  expect((await extractFile(join(folder, "Société/é.txt".normalize("NFC")))).text).toBe("loyer");
  const codes = { "none/a.txt": "file_not_found", ".": "invalid_arguments", "Deed.pdf": "file_not_downloaded" };
  for (const [name, code] of Object.entries(codes)) {
    await expect(extractFile(join(folder, name))).rejects.toMatchObject({ name: "JuniorError", code });
  }
});

test("a scan is read by OCR in a worker, with progress", async (context) => {
  const progress: string[] = [];
  const path = needTestData(context, "corpus/formats/scan-ccitt.pdf");
  const { text } = await extractFile(path, { onProgress: (message) => progress.push(message) });
  expect(text).toContain("OCR");
  expect(progress[0]).toMatch(/scan-ccitt.pdf: OCR of page 1 of \d/);
});

test("a file is read again once the user has added a language for OCR", async () => {
  const { toolbox, context } = scratchToolbox({ "a.txt": "rent" });
  await toolbox.readDocument("a.txt");
  const put = vi.spyOn(context.cache, "put");
  await createToolbox(context).readDocument("a.txt");
  expect(put).not.toHaveBeenCalled();
  vi.stubEnv("JUNIOR_OCR_DATA", scratchToolbox({ "deu.traineddata": "x" }).root);
  onTestFinished(() => void vi.unstubAllEnvs());
  await createToolbox(context).readDocument("a.txt");
  expect(put).toHaveBeenCalled();
});
