import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { memoryStore } from "../../test-support/memory-store.ts";
import { changing, needSandbox, treeOf } from "../test-support/changing.ts";

describe("undo of a write", () => {
  test("goes back one change at a time, and removes the files and folders that a write created", async () => {
    const { call, undo, root } = changing({ "a.txt": "one" });
    chmodSync(join(root, "a.txt"), 0o640);
    utimesSync(join(root, "a.txt"), 1e9, 1e9);
    const trees = [];
    for (const [path, content] of [
      ["a.txt", "two"],
      ["x/y/b.txt", "new"],
      ["a.txt", "three"],
    ]) {
      trees.unshift(treeOf(root));
      await call("writeFile", { path, content });
    }
    for (const tree of trees) {
      await undo();
      expect(treeOf(root)).toEqual(tree);
    }
    expect(statSync(join(root, "a.txt")).mtimeMs).toBe(1e12);
    await expect(undo()).rejects.toMatchObject({ code: "nothing_to_undo" });
  });

  test.for([{ "a.txt": "one" }, {}])("refuses to overwrite later work, until it is moved away (%j)", async (files) => {
    const { call, undo, root, read } = changing(files);
    const before = treeOf(root);
    await call("writeFile", { path: "a.txt", content: "two" });
    writeFileSync(join(root, "a.txt"), "own");
    await expect(undo()).rejects.toMatchObject({ code: "file_changed" });
    expect(read("a.txt")).toBe("own");
    renameSync(join(root, "a.txt"), join(root, "mine.txt"));
    await undo();
    expect(treeOf(root)).toEqual({ ...before, "mine.txt": expect.stringContaining("own") });
  });

  test("leaves a new folder that the user has since put to use, and a mode that they have set", async () => {
    const { call, undo, root } = changing({ "a.txt": "one" });
    await call("writeFile", { path: "a.txt", content: "two" });
    await call("writeFile", { path: "new/b.txt", content: "b" });
    writeFileSync(join(root, "new/mine.txt"), "mine");
    chmodSync(join(root, "a.txt"), 0o444);
    await undo();
    await undo();
    expect(treeOf(root)).toEqual({ "a.txt": "444 one", new: expect.anything(), "new/mine.txt": expect.anything() });
  });

  test("puts nothing into another folder that is attached later, and follows its own when that is renamed", async () => {
    const store = memoryStore();
    const first = changing({ "a.txt": "one client's terms" }, { undo: store });
    await first.call("writeFile", { path: "a.txt", content: "two" });
    const other = changing({}, { undo: store });
    await expect(other.undo()).rejects.toMatchObject({ message: expect.stringContaining(first.root) });
    expect(treeOf(other.root)).toEqual({});

    const root = join(first.outside, "renamed");
    renameSync(first.root, root);
    const renamed = changing({}, { root, undo: store });
    await renamed.undo();
    expect(renamed.read("a.txt")).toBe("one client's terms");
  });

  test("waits until the file is closed in Word", async () => {
    const { call, undo, root, read } = changing({ "a.txt": "one" });
    await call("writeFile", { path: "a.txt", content: "two" });
    writeFileSync(join(root, "~$a.txt"), "");
    await expect(undo()).rejects.toMatchObject({ code: "file_open" });
    rmSync(join(root, "~$a.txt"));
    await undo();
    expect(read("a.txt")).toBe("one");
  });

  test("never writes through a link that has taken a folder's place", async () => {
    const { call, undo, root, outside } = changing({ "sub/a.txt": "one" });
    await call("writeFile", { path: "sub/a.txt", content: "two" });
    renameSync(join(root, "sub"), join(outside, "sub"));
    symlinkSync(join(outside, "sub"), join(root, "sub"));
    await expect(undo()).rejects.toMatchObject({ code: "file_changed" });
    expect(readFileSync(join(outside, "sub/a.txt"), "utf8")).toBe("two");
  });

  test.for(["missing", "altered"])("writes nothing when the sealed copy is %s", async (damage) => {
    const store = memoryStore();
    const { call, undo, read } = changing({ "a.txt": "one" }, { undo: store });
    await call("writeFile", { path: "a.txt", content: "two" });
    const copy = [...store.blobs.keys()].find((name) => name.startsWith("content/")) ?? "";
    await (damage === "missing" ? store.delete(copy) : store.put(copy, new Uint8Array()));
    await expect(undo()).rejects.toThrow(/missing or damaged/);
    expect(read("a.txt")).toBe("two");
  });
});

describe("undo of a command", () => {
  const FILES = { a: "A", b: "B", "d/a": "DA", "d/e/b": "DEB" };

  test("reverts any mix of created, changed and deleted files, folders, links and modes", async (context) => {
    const sandbox = await needSandbox(context);
    const path = fc.constantFrom("a", "b", "c", "d", "d/a", "d/e", "d/e/b", "d/n", "l", "'two\nlines'");
    const step = fc.oneof(
      fc.tuple(
        fc.constantFrom("echo x >>", "rm -rf", "mkdir -p", "mkfifo", "chmod 750", "chmod -R a-w", "chmod 0"),
        path,
      ),
      fc.tuple(fc.constantFrom("mv", "cp -R", "ln -sfn", "ln"), path, path),
    );
    const line = fc
      .array(step, { minLength: 2, maxLength: 8 })
      .map((steps) => steps.map((words) => words.join(" ")).join("; "));
    await fc.assert(
      fc.property(line, async (command) => {
        const { call, undo, root } = changing(FILES, { sandbox });
        symlinkSync("d/a", join(root, "l"));
        const before = treeOf(root);
        // Opening a pipe would wait for a reader, unless it is opened for reading too.
        await call("bash", { command: `touch made; ${command.replaceAll("echo x >>", "echo x 1<>")}` });
        await undo();
        expect(treeOf(root)).toEqual(before);
      }),
      { seed: 4, numRuns: 40 },
    );
  });

  test("follows no link that the command left in place of a file or folder", async (context) => {
    const { call, undo, root, outside } = changing(FILES, { sandbox: await needSandbox(context) });
    mkdirSync(join(outside, "other"));
    writeFileSync(join(outside, "other/a"), "not ours");
    const before = treeOf(outside);
    await call("bash", { command: "rm -r a d; ln -s ../other d; ln -s ../other/a a; ln -s ../other new" });
    expect(treeOf(root).d).toBe("link to ../other");
    await undo();
    expect(treeOf(outside)).toEqual(before);
  });

  test("undoes nothing at all when one of the files holds later work, and leaves other later work alone", async (context) => {
    const { call, undo, root, read } = changing(FILES, { sandbox: await needSandbox(context) });
    await call("bash", { command: "rm a; echo x > d/a" });
    writeFileSync(join(root, "b"), "unrelated");
    writeFileSync(join(root, "d/a"), "mine");
    const after = treeOf(root);
    await expect(undo()).rejects.toMatchObject({ code: "file_changed", message: expect.stringContaining("d/a") });
    expect(treeOf(root)).toEqual(after);
    writeFileSync(join(root, "d/a"), "x\n");
    expect(await undo()).toEqual(["a", "d/a"]);
    expect([read("a"), read("b"), read("d/a")]).toEqual(["A", "unrelated", "DA"]);
  });

  test("keeps a folder of later work that stands where a file was", async (context) => {
    const { call, undo, root } = changing(FILES, { sandbox: await needSandbox(context) });
    await call("bash", { command: "rm a b; mkdir -p b/sub" });
    writeFileSync(join(root, "b/sub/mine"), "mine");
    const after = treeOf(root);
    await expect(undo()).rejects.toMatchObject({ code: "file_changed" });
    expect(treeOf(root)).toEqual(after);
  });

  test("keeps what was saved from Word while the command ran", async (context) => {
    const { call, undo, root, read } = changing(
      { "a.txt": "one", "~$a.txt": "" },
      { sandbox: await needSandbox(context) },
    );
    const running = call("bash", { command: "touch started; until [ ! -e '~$a.txt' ]; do sleep 0.01; done" });
    await vi.waitUntil(() => existsSync(join(root, "started")), { timeout: 60_000 });
    writeFileSync(join(root, "a.txt"), "saved in Word");
    rmSync(join(root, "~$a.txt"));
    await running;
    await undo();
    expect(Object.keys(treeOf(root)).sort().map(read)).toEqual(["one", "saved in Word"]);
    expect(read("a.txt")).toBe("saved in Word");
  });

  test("a snapshot seals only what is new, and notices an edit that keeps size and time", async (context) => {
    const store = memoryStore();
    const put = vi.spyOn(store, "put");
    const { call, undo, root, read } = changing(FILES, { sandbox: await needSandbox(context), undo: store });
    const copies = (): number => put.mock.calls.filter(([name]) => name.startsWith("content/")).length;
    utimesSync(join(root, "a"), 1e9, 1e9);
    // Files count as settled, and so are not read again, once they are a few seconds old.
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
    context.onTestFinished(() => clock.mockRestore());
    await call("bash", { command: "true" });
    await call("bash", { command: "true" });
    expect(copies()).toBe(4);
    await expect(undo()).rejects.toMatchObject({ code: "nothing_to_undo" });

    writeFileSync(join(root, "a"), "Z");
    utimesSync(join(root, "a"), 1e9, 1e9);
    await call("bash", { command: "rm a" });
    expect(copies()).toBe(5);
    await undo();
    expect(read("a")).toBe("Z");
  });
});

describe("before and after an undo", () => {
  test("a file that the user saved while a command ran is kept, unless they choose it", async (context) => {
    const { call, toolbox, root } = changing({ "a.txt": "one" }, { sandbox: await needSandbox(context) });
    const running = call("bash", { command: "touch started; until ls | grep -q notes; do sleep 0.01; done; rm a.txt" });
    await vi.waitUntil(() => existsSync(join(root, "started")), { timeout: 60_000 });
    writeFileSync(join(root, "My notes.txt"), "mine");
    await running;
    const after = treeOf(root);
    expect((await toolbox.planUndo()).files).toEqual([
      { path: "a.txt", effect: "bring-back" },
      { path: "My notes.txt", effect: "leave" },
      { path: "started", effect: "remove" },
    ]);
    expect(await toolbox.undo()).toEqual({ paths: ["a.txt", "started"], left: ["My notes.txt"] });
    expect(Object.keys(treeOf(root))).toEqual(["My notes.txt", "a.txt"]);
    await toolbox.undo({ redo: true });
    expect(treeOf(root)).toEqual(after);
  });

  test("the plan names a file that holds later work, and one that a redo could not put back", async (context) => {
    const { call, toolbox, root, read } = changing({ "a.txt": "one" }, { sandbox: await needSandbox(context) });
    await call("bash", { command: "echo two > a.txt; touch b.txt; truncate -s 3G large.bin" });
    writeFileSync(join(root, "a.txt"), "own");
    expect((await toolbox.planUndo()).files).toEqual([
      { path: "a.txt", effect: "restore", changedSince: true },
      { path: "b.txt", effect: "remove" },
      { path: "large.bin", effect: "remove", noCopy: true },
    ]);
    expect(await toolbox.undo({ only: ["b.txt"] })).toEqual({ paths: ["b.txt"], left: ["a.txt", "large.bin"] });
    expect([read("a.txt"), existsSync(join(root, "large.bin"))]).toEqual(["own", true]);
  });

  test("undos are redone in order, never over later work, and never against a stale plan", async () => {
    const { call, toolbox, root, read } = changing({ "a.txt": "one" });
    await call("writeFile", { path: "a.txt", content: "two" });
    const stale = await toolbox.planUndo();
    await call("writeFile", { path: "new/b.txt", content: "b" });
    await expect(toolbox.undo({ planId: stale.id })).rejects.toMatchObject({ code: "file_changed" });
    const after = treeOf(root);
    for (const redo of [false, false, true, true]) await toolbox.undo({ redo });
    expect(treeOf(root)).toEqual(after);
    await expect(toolbox.undo({ redo: true })).rejects.toMatchObject({ code: "nothing_to_undo" });

    for (const redo of [false, false]) await toolbox.undo({ redo });
    writeFileSync(join(root, "a.txt"), "own");
    await expect(toolbox.undo({ redo: true })).rejects.toMatchObject({ code: "file_changed" });
    expect(read("a.txt")).toBe("own");
  });
});
