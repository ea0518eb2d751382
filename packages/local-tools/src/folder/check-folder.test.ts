import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { scratchFolder } from "../../../../test/support/environment.ts";
import { writeFiles } from "../test-support/scratch-toolbox.ts";
import { checkFolder } from "./check-folder.ts";

afterEach(() => vi.unstubAllEnvs());

function machine(): { at: (path: string) => string; home: string } {
  const top = scratchFolder();
  writeFiles(top, { "users/me/matter/a.txt": "a", "data/junior/vault/key": "k", "data/junior-notes/a.txt": "a" });
  symlinkSync("data/junior", join(top, "to-state"));
  symlinkSync("users/me/matter", join(top, "to-matter"));
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, join(top, "users/me"));
  return { at: (path) => join(top, path), home: join(top, "data/junior") };
}

test("a granted folder is known by its real path", async () => {
  const { at, home } = machine();
  expect(await checkFolder(at("to-matter"), { home })).toBe(at("users/me/matter"));
  expect(await checkFolder(at("data/junior-notes"), { home })).toBe(at("data/junior-notes"));
});

test.for(["users/me", "users", "data", "data/junior", "data/junior/vault", "to-state"])(
  "%s overlaps the home folder or the vault, and is refused",
  async (path) => {
    const { at, home } = machine();
    await expect(checkFolder(at(path), { home })).rejects.toMatchObject({ code: "folder_refused" });
  },
);

test("the root is refused, and so is a folder in which the vault is yet to be made", async () => {
  const { at, home } = machine();
  await expect(checkFolder("/", { home })).rejects.toThrow("root of the disk");
  await expect(checkFolder(at("users/me/matter"), { home: at("to-matter/new/state") })).rejects.toThrow("JUNIOR_HOME");
});

test("a missing folder, a file and an empty path are not found", async () => {
  const { at, home } = machine();
  for (const path of [at("nowhere"), at("users/me/matter/a.txt"), ""]) {
    await expect(checkFolder(path, { home })).rejects.toMatchObject({ code: "folder_not_found" });
  }
});
