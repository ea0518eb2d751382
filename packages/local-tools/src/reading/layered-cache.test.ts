import { expect, test } from "vitest";
import { decodeBytes, encodeBytes } from "./cache-record.ts";
import { LayeredCache } from "./layered-cache.ts";

test("a search of more files than memory holds reads them all, and does not push out the document in use", async () => {
  const blobs = new Map<string, Uint8Array>();
  const store = {
    get: async (name) => blobs.get(name),
    has: async (name) => blobs.has(name),
    put: async (name, bytes) => void blobs.set(name, bytes),
    delete: async (name) => void blobs.delete(name),
  };
  const cache = new LayeredCache(store, { name: "text", decode: decodeBytes, weigh: () => 1, mostBytes: 2 });
  const paths = ["in use", "first", "second"];
  for (const path of paths) await cache.save(path, encodeBytes({ stamp: "1", value: Buffer.from(path) }));
  cache.forgetAll();
  const inMemory = () => paths.filter((path) => cache.recall(path, "1"));

  await cache.fetch("in use", "1");
  for (const path of ["first", "second"]) expect(String(await cache.fetch(path, "1", true))).toBe(path);
  expect(inMemory()).toEqual(["in use", "first"]);

  await cache.fetch("second", "1");
  expect(inMemory()).toEqual(["first", "second"]);
});
