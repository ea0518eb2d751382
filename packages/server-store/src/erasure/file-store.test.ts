import { existsSync, rmSync } from "node:fs";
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
