import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkWindowsNames } from "./target.ts";
import { changing } from "./test-support/changing.ts";

test.for([".git/config", ".GIT/config", "new/.git/config", "new/.git", "notes.txt", "linked/.git/config"])(
  "%s is never written, since Git would run what it says outside the sandbox",
  async (path) => {
    const { propose, root } = changing({ ".git/config": "[core]\n", "linked/records/config": "[core]\n" });
    symlinkSync(".git/config", join(root, "notes.txt"));
    symlinkSync("records", join(root, "linked/.git"));
    await expect(propose("writeFile", { path, content: "x" })).rejects.toThrow("Git's own records");
  },
);

test("a name that only starts like Git's folder can be written", async () => {
  expect(await changing().propose("writeFile", { path: ".gitignore", content: "x" })).toMatchObject({ kind: "write" });
});

test.for([
  "NDA: final.docx",
  "a?.txt",
  'the "Deed".txt',
  "CON",
  "drafts\\aux.docx",
  "com1 .txt",
  "Acme Inc./a.txt",
  "a.txt ",
])("%s is a name that Windows forbids", (path) => {
  expect(() => checkWindowsNames(path)).toThrow("on Windows a name may not");
});

test("names that only resemble forbidden ones are allowed on Windows", () => {
  for (const path of ["Contract.docx", "con-sent.txt", "COM10.txt", ".\\Acme Inc. NDA.docx", "a/.hidden"])
    expect(() => checkWindowsNames(path), path).not.toThrow();
});
