import { spawnSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../../../../test/support/environment.ts";
import { memoryStore } from "../../test-support/memory-store.ts";
import { changing, needSandbox, treeOf } from "../test-support/changing.ts";
import { diskStore } from "../test-support/disk-store.ts";

/** Whether the process was killed; it lives once `count` is past its last step. */
function dieMidway(root: string, store: string, action: string, count: number): boolean {
  const script = join(import.meta.dirname, "../test-support/die-midway.ts");
  const { signal, status, stderr } = spawnSync(process.execPath, [script, root, store, action, String(count)], {
    encoding: "utf8",
  });
  expect(signal === "SIGKILL" || status === 0, stderr).toBe(true);
  return signal === "SIGKILL";
}

test.for(["replace", "create"])(
  "kill -9 at any step of a write (%s) leaves whole files, and undo leaves no trace",
  async (action) => {
    let count = 0;
    for (let killed = true; killed; count++) {
      const store = scratchFolder();
      const { root, read, undo } = changing({ "a.txt": "one" }, { undo: diskStore(store) });
      const before = treeOf(root);
      killed = dieMidway(root, store, action, count);
      const written = read("a.txt") !== "one" || existsSync(join(root, "new/b.txt"));
      if (written) {
        expect(read(action === "replace" ? "a.txt" : "new/b.txt")).toBe("two");
        await undo();
      }
      await expect(undo()).rejects.toMatchObject({ code: "nothing_to_undo" });
      expect(treeOf(root)).toEqual(before);
    }
    expect(count).toBeGreaterThan(4);
  },
);

test("kill -9 at any step of an undo is finished by the next one", async (context) => {
  const sandbox = await needSandbox(context);
  let count = 0;
  for (; ; count++) {
    const store = scratchFolder();
    const { root, call, undo } = changing({ a: "A", "d/b": "B" }, { sandbox, undo: diskStore(store) });
    const before = treeOf(root);
    await call("bash", { command: "echo x > a; rm -r d; touch d" });
    const killed = dieMidway(root, store, "undo", count);
    if (killed) await undo();
    expect(treeOf(root)).toEqual(before);
    if (!killed) break;
  }
  expect(count).toBeGreaterThan(4);
});

test("after a crash during a command, undo brings every earlier file back and overwrites nothing", async (context) => {
  const store = memoryStore();
  const atCrash = memoryStore();
  const real = await (await needSandbox(context))();
  if (!real.passed) throw new Error(real.problem);
  const run: typeof real.executor.run = (command) => {
    for (const [name, bytes] of store.blobs) atCrash.blobs.set(name, bytes);
    return real.executor.run(command);
  };
  const files = { "gone/a.txt": "A", "b.txt": "B", "c.txt": "C", "d/e.txt": "E", "~$c.txt": "" };
  const { call, root } = changing(files, { undo: store, sandbox: async () => ({ ...real, executor: { run } }) });
  await call("bash", { command: "rm -r gone d; echo x > b.txt; echo x > made.txt; ln -s .. d" });
  writeFileSync(join(root, "b.txt"), "the user's repair");
  // Word has been closed since, and its claim on the file must not come back.
  rmSync(join(root, "~$c.txt"));

  const { undo, read } = changing({}, { root, undo: atCrash });
  expect((await undo()).sort()).toEqual(["b (before command).txt", "e (before command).txt", "gone", "gone/a.txt"]);
  expect(["gone/a.txt", "b.txt", "b (before command).txt", "e (before command).txt", "made.txt"].map(read)).toEqual([
    "A",
    "the user's repair",
    "B",
    "E",
    "x\n",
  ]);
});
