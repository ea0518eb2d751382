import { existsSync, lstatSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../../test/support/environment.ts";
import { fileStore } from "./file-store.ts";

test("a store that vanishes in the middle of a roll is not started again", async () => {
  const path = join(scratchFolder(), "keys.json");
  const store = fileStore(path);
  await store.allocate(1, true);
  rmSync(path);
  await expect(store.allocate(2, false)).rejects.toMatchObject({ problem: "store_missing" });
  expect(existsSync(path)).toBe(false);
});

test.for(["made", "yet to be made"])("a key is destroyed in the file behind a link, which was %s", async (state) => {
  const [real, link] = [join(scratchFolder(), "keys.json"), join(scratchFolder(), "keys.json")];
  symlinkSync(real, link);
  const store = fileStore(link);
  await (state === "made" ? fileStore(real) : store).allocate(1, true);
  const [first] = JSON.parse(readFileSync(real, "utf8")).keys;
  await store.allocate(2, false);
  await store.destroy(1, 2);
  expect(readFileSync(real, "utf8")).not.toContain(first);
  expect(await fileStore(real).describe()).toMatchObject({ oldest: 2, newest: 2 });
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
});
