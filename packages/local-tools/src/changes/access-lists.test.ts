// Each system's own program sets the list and reads it back.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type TestContext, test } from "vitest";
import { needProgram } from "../../../../test/support/environment.ts";
import { changing } from "./test-support/changing.ts";

const run = (program: string, ...args: string[]): string => execFileSync(program, args, { encoding: "utf8" });

function accessLists(context: TestContext) {
  if (process.platform === "win32") {
    return {
      openFolder: (path) => run("icacls", path, "/grant", "*S-1-5-32-546:(OI)(CI)R"),
      wallOff: (path) => run("icacls", path, "/inheritance:d", "/deny", "*S-1-5-32-546:R"),
      read: (path) => run("icacls", path),
    };
  }
  if (process.platform === "darwin") {
    return {
      openFolder: (path) => run("/bin/chmod", "+a", "daemon allow read,file_inherit", path),
      wallOff: (path) => run("/bin/chmod", "+a", "nobody deny read", path),
      read: (path) => run("/bin/ls", "-le", path).split("\n").slice(1).join("\n"),
    };
  }
  const setfacl = needProgram(context, "setfacl");
  return {
    openFolder: (path) => run(setfacl, "--default", "--modify", "user:4001:rw", path),
    wallOff: (path) => run(setfacl, "--set", "user::rw,user:4002:rw,user:4003:-,group::-,other::-", path),
    read: (path) => run("getfacl", "--absolute-names", path),
  };
}

test("an edit and its undo keep the file's own access list, and add nothing from the folder's", async (context) => {
  const lists = accessLists(context);
  const { call, undo, read, root } = changing({ "walled.txt": "30 days", "plain.txt": "30 days" });
  lists.openFolder(root);
  lists.wallOff(join(root, "walled.txt"));
  for (const path of ["walled.txt", "plain.txt"]) {
    const before = lists.read(join(root, path));
    await call("editFile", { path, edits: [{ oldText: "30", newText: "60" }] });
    expect([read(path), lists.read(join(root, path))]).toEqual(["60 days", before]);
    await undo();
    expect([read(path), lists.read(join(root, path))]).toEqual(["30 days", before]);
  }
});

test("a new file gets its folder's list, like one that any other program makes", async (context) => {
  const lists = accessLists(context);
  const { call, root } = changing();
  lists.openFolder(root);
  writeFileSync(join(root, "them.txt"), "x");
  await call("writeFile", { path: "ours.txt", content: "x" });
  expect(lists.read(join(root, "ours.txt")).replace("ours.txt", "them.txt")).toBe(lists.read(join(root, "them.txt")));
});
