import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { memoryStore } from "../test-support/memory-store.ts";
import { changing, treeOf } from "./test-support/changing.ts";

const EDIT = { path: "terms.txt", edits: [{ oldText: "30 days", newText: "60 days" }] };
const TERMS = { "terms.txt": "Notice\nPay within 30 days.\n" };

describe("approval", () => {
  test("a proposal shows the changed words and changes nothing", async () => {
    const { propose, root, context } = changing(TERMS);
    const before = treeOf(root);
    expect(await propose("editFile", EDIT)).toMatchObject({
      path: "terms.txt",
      summary: "Make 1 edit in terms.txt.",
      changes: [
        {
          place: "line 2",
          pieces: [
            { kind: "same", text: "Pay within " },
            { kind: "deleted", text: "30" },
            { kind: "inserted", text: "60" },
            { kind: "same", text: " days.\n" },
          ],
        },
      ],
    });
    expect(treeOf(root)).toEqual(before);
    expect(await context.undo.has("change/0")).toBe(false);
  });

  test("an approval holds after a restart, with no earlier read", async () => {
    const first = changing(TERMS);
    const approved = await first.propose("editFile", EDIT);
    const second = changing({}, { root: first.root });
    expect(await second.toolbox.run("editFile", EDIT, { approved })).toMatchObject({ status: "ok" });
    expect(second.read("terms.txt")).toBe("Notice\nPay within 60 days.\n");
  });

  test("a write is refused when the file changed after approval, even far from the edit", async () => {
    const { propose, toolbox, root, read } = changing(TERMS);
    const approved = await propose("editFile", EDIT);
    writeFileSync(join(root, "terms.txt"), "NOTICE\nPay within 30 days.\n");
    expect(await toolbox.run("editFile", EDIT, { approved })).toMatchObject({ code: "file_changed" });
    expect(read("terms.txt")).toBe("NOTICE\nPay within 30 days.\n");
  });

  test("an approval to create a file does not replace one that has appeared", async () => {
    const { propose, toolbox, root, read } = changing();
    const input = { path: "note.txt", content: "ours" };
    const approved = await propose("writeFile", input);
    writeFileSync(join(root, "note.txt"), "");
    expect(await toolbox.run("writeFile", input, { approved })).toMatchObject({ code: "file_changed" });
    expect(read("note.txt")).toBe("");
  });

  test("nothing is written without approval, under another call's approval, or in read-only mode", async () => {
    const { propose, toolbox, root } = changing(TERMS);
    const before = treeOf(root);
    const approved = await propose("writeFile", { path: "a.txt", content: "approved" });
    expect(await toolbox.run("editFile", EDIT)).toMatchObject({ status: "error" });
    expect(await toolbox.run("writeFile", { path: "a.txt", content: "other" }, { approved })).toMatchObject({
      code: "file_changed",
    });
    const reading = changing({}, { root, mode: "read-only" });
    expect(await reading.toolbox.run("writeFile", { path: "a.txt", content: "approved" }, { approved })).toMatchObject({
      code: "read_only",
    });
    expect(treeOf(root)).toEqual(before);
  });

  test("a save by the user while the sealed copy is being made is not overwritten", async () => {
    const store = memoryStore();
    const { call, root, read, undo } = changing(TERMS, {
      undo: {
        ...store,
        async put(name, bytes) {
          writeFileSync(join(root, "terms.txt"), "saved just now");
          await store.put(name, bytes);
        },
      },
    });
    expect(await call("editFile", EDIT)).toMatchObject({ code: "file_changed" });
    expect(read("terms.txt")).toBe("saved just now");
    expect(readdirSync(root)).toEqual(["terms.txt"]);
    await expect(undo()).rejects.toMatchObject({ code: "nothing_to_undo" });
  });

  test("a change too large to show is refused", async () => {
    const { call, root } = changing();
    expect(await call("writeFile", { path: "big.txt", content: "x".repeat(3 * 2 ** 20) })).toMatchObject({
      code: "file_too_large",
    });
    expect(readdirSync(root)).toEqual([]);
  });
});

describe("the file on disk", () => {
  test("keeps its permissions, and a read-only mark is pointed out", async () => {
    const { call, propose, root } = changing(TERMS);
    chmodSync(join(root, "terms.txt"), 0o440);
    expect(await propose("editFile", EDIT)).toMatchObject({ summary: expect.stringContaining("marked read-only") });
    expect(await call("editFile", EDIT)).toMatchObject({ status: "ok" });
    expect(treeOf(root)).toEqual({
      "terms.txt": `${process.platform === "win32" ? 444 : 440} Notice\nPay within 60 days.\n`,
    });
  });

  test("is not written when its sealed copy cannot be kept", async () => {
    const put = (): Promise<void> => Promise.reject(Object.assign(new Error("full"), { code: "ENOSPC" }));
    const { call, root } = changing(TERMS, { undo: { ...memoryStore(), put } });
    const before = treeOf(root);
    expect(await call("editFile", EDIT)).toMatchObject({
      status: "error",
      text: expect.stringContaining("disk is full"),
    });
    expect(treeOf(root)).toEqual(before);
  });

  test("a dead process's temporary file is swept, and a live one's is left", async () => {
    const dead = `.junior-${spawnSync(process.execPath, ["--version"]).pid}-0123456789abcdef.tmp`;
    const live = `.junior-${process.ppid}-0123456789abcdef.tmp`;
    const { call, root } = changing({ ...TERMS, [dead]: "half", [live]: "half" });
    await call("editFile", EDIT);
    expect(readdirSync(root).sort()).toEqual([live, "terms.txt"]);
  });

  test("two writes at once both land, and both can be undone", async () => {
    const { call, undo, root } = changing();
    await Promise.all(["a/one.txt", "a/two.txt"].map((path) => call("writeFile", { path, content: path })));
    expect(readdirSync(join(root, "a"))).toHaveLength(2);
    await undo();
    await undo();
    expect(treeOf(root)).toEqual({});
  });
});

describe("refusals", () => {
  test("no write follows a link out of the folder, whether it dangles or not", async () => {
    const { call, root, outside } = changing();
    writeFileSync(join(outside, "other.txt"), "30 days");
    symlinkSync(join(outside, "other.txt"), join(root, "terms.txt"));
    symlinkSync(join(outside, "absent.txt"), join(root, "dangling.txt"));
    symlinkSync(outside, join(root, "up"));
    const before = treeOf(outside);
    for (const path of [
      "terms.txt",
      "dangling.txt",
      "up/new.txt",
      "up/deep/new.txt",
      "../new.txt",
      join(outside, "new.txt"),
    ]) {
      expect(await call("writeFile", { path, content: "x" }), path).toMatchObject({ code: "outside_folder" });
    }
    expect(await call("editFile", EDIT)).toMatchObject({ code: "outside_folder" });
    expect(treeOf(outside)).toEqual(before);
  });

  test("a file outside that shares a hard link keeps its text", async () => {
    const { call, root, outside } = changing(TERMS);
    linkSync(join(root, "terms.txt"), join(outside, "twin.txt"));
    expect(await call("editFile", EDIT)).toMatchObject({ status: "ok" });
    expect(readFileSync(join(outside, "twin.txt"), "utf8")).toBe(TERMS["terms.txt"]);
  });

  test("a link inside the folder stays a link, and the approval names the file that changes", async () => {
    const { call, propose, root, read } = changing({ "drafts/v2.txt": "30 days" });
    symlinkSync("drafts/v2.txt", join(root, "terms.txt"));
    expect(await propose("editFile", EDIT)).toMatchObject({ path: "drafts/v2.txt" });
    await call("editFile", EDIT);
    expect(read("drafts/v2.txt")).toBe("60 days");
    expect(lstatSync(join(root, "terms.txt")).isSymbolicLink()).toBe(true);
  });

  test("a cloud placeholder is never taken for an empty or absent file", async () => {
    const { call, root } = changing({ ".Lease.txt.icloud": "stub", "terms.txt": "" });
    truncateSync(join(root, "terms.txt"), 50_000);
    for (const path of ["Lease.txt", "terms.txt"]) {
      expect(await call("writeFile", { path, content: "x" }), path).toMatchObject({ code: "file_not_downloaded" });
    }
    expect(await call("editFile", EDIT)).toMatchObject({ code: "file_not_downloaded" });
    expect(statSync(join(root, "terms.txt")).size).toBe(50_000);
    expect(existsSync(join(root, "Lease.txt"))).toBe(false);
  });

  test.for([
    ["NDA.docx", "~$NDA.docx"],
    ["Leases.docx", "~$Leases.docx"],
    ["Licence.docx", "~$icence.docx"],
    ["Contract.docx", "~$ntract.docx"],
    ["Fee schedule.csv", "~$Fee schedule.csv"],
    ["Contract.docx", ".~lock.Contract.docx#"],
  ] as const)("%s is not written while %s says that it is open", async ([path, owner]) => {
    const { call, read } = changing({ [path]: "text", [owner]: "" });
    expect(await call("writeFile", { path, content: "x" })).toMatchObject({
      code: "file_open",
      text: expect.stringContaining(owner),
    });
    expect(read(path)).toBe("text");
  });

  test.for([
    ["writeFile", { path: "Lease.pdf", content: "x" }, "unsupported_format"],
    ["writeFile", { path: "drafts", content: "x" }, "invalid_arguments"],
    ["writeFile", { path: "new/", content: "x" }, "invalid_arguments"],
    ["writeFile", { path: "a\u202etxt.sh", content: "x" }, "invalid_arguments"],
    ["writeFile", { path: `new/${"n".repeat(300)}.txt`, content: "x" }, "invalid_arguments"],
    ["writeFile", { path: "terms.txt/a.txt", content: "x" }, "file_not_found"],
    ["editFile", { ...EDIT, path: "term.txt" }, "file_not_found"],
    ["editFile", { ...EDIT, edits: [] }, "invalid_arguments"],
    ["editFile", { ...EDIT, edits: [...EDIT.edits, { oldText: "absent", newText: "" }] }, "edit_not_found"],
    ["editFile", { ...EDIT, edits: [{ oldText: "Pay", newText: "Pay" }] }, "edit_refused"],
    ["editFile", { ...EDIT, edits: [{ oldText: "Pay", newText: "Repay", comment: "Why" }] }, "edit_refused"],
  ] as const)("a call that cannot work says why and leaves the folder alone (%#)", async ([name, input, code]) => {
    const { call, root } = changing({ ...TERMS, "drafts/a.txt": "a" });
    const before = treeOf(root);
    expect(await call(name, input)).toMatchObject({ code });
    expect(treeOf(root)).toEqual(before);
  });
});

test("formulas written to a CSV stay text, and the approval shows it", async () => {
  const { call, propose, read } = changing();
  const input = { path: "fees.csv", content: "Party,Fee\n=1+1,-5\n" };
  expect(await propose("writeFile", input)).toMatchObject({
    summary: expect.stringContaining("apostrophe"),
    changes: [{ pieces: [{ kind: "inserted", text: "Party,Fee\n'=1+1,-5\n" }] }],
  });
  await call("writeFile", input);
  expect(read("fees.csv")).toBe("Party,Fee\n'=1+1,-5\n");
});
