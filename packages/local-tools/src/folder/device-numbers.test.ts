// Some versions of Node on Windows give one device number from `lstat` and another from `fstat`.
import { expect, test, vi } from "vitest";
import { writeAtomically } from "../changes/atomic-write.ts";
import { scratchToolbox } from "../test-support/scratch-toolbox.ts";
import { readBytes, stampOf } from "./read-bytes.ts";
import { resolveExisting } from "./resolve-path.ts";

vi.mock("node:fs", async (load) => {
  const fs = await load<typeof import("node:fs")>();
  return {
    ...fs,
    // Without /proc, an opened file is checked as it is on Windows.
    existsSync: (path) => path !== "/proc/self/fd" && fs.existsSync(path),
    lstatSync(path, options) {
      const stats = fs.lstatSync(path, options);
      return stats && Object.assign(stats, { dev: options?.bigint ? 0n : 0 });
    },
  };
});

test("a file is read and saved although its name and its descriptor give different device numbers", async () => {
  const file = resolveExisting(scratchToolbox({ "terms.txt": "30 days" }).root, "terms.txt");
  const { stats } = readBytes(file);
  expect(stats.dev).not.toBe(file.stats.dev);
  await writeAtomically(file, Buffer.from("60 days"), { replacing: stampOf(stats) });
  expect(Buffer.from(readBytes(file).bytes).toString()).toBe("60 days");
});
