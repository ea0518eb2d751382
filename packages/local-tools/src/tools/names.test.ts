import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveForWrite } from "../folder/resolve-path.ts";
import { scratchToolbox } from "../test-support/scratch-toolbox.ts";

const MATTER = {
  "Mutual NDA (signed).PDF": "a",
  "~$tual NDA.docx": "lock",
  ".~lock.Fees.xlsx#": "lock",
  "Leases/2024/Office [v2].docx": "bb",
  "Leases/Depot.pdf": "c",
};

test("listDir shows folders and sizes, and leaves out lock files", async () => {
  const { toolbox } = scratchToolbox(MATTER);
  expect((await toolbox.run("listDir", {})).text).toBe("Leases/\nMutual NDA (signed).PDF (1 byte)");
  expect(await toolbox.listFolder("Leases")).toEqual([
    { path: "Leases/2024", kind: "folder", size: 0 },
    { path: "Leases/Depot.pdf", kind: "file", size: 1 },
  ]);
  expect((await toolbox.run("grep", { pattern: "lock" })).text).toContain("No match in 3 files searched.");
  expect((await scratchToolbox().toolbox.run("listDir", undefined)).text).toBe("The folder is empty.");
});

test("a long list says how to get the rest", async () => {
  const { toolbox } = scratchToolbox({ a: "1", b: "1", c: "1" });
  expect(await toolbox.run("listDir", { limit: 2 })).toMatchObject({
    truncated: true,
    text: "a (1 byte)\nb (1 byte)\n[Entries 1 to 2 of 3. Continue with offset 3.]",
  });
  expect(await toolbox.run("listDir", { offset: 3 })).toMatchObject({ truncated: false, text: "c (1 byte)" });
});

test.for([
  [{ pattern: "*.pdf" }, ["Leases/Depot.pdf", "Mutual NDA (signed).PDF"]],
  [{ pattern: "**/*.{docx,doc}" }, ["Leases/2024/Office [v2].docx"]],
  [{ pattern: "*(signed)*" }, ["Mutual NDA (signed).PDF"]],
  [{ pattern: "Office [v2].docx" }, ["Leases/2024/Office [v2].docx"]],
  [{ pattern: "./leases/*" }, ["Leases/Depot.pdf"]],
  [{ pattern: "2024/*", path: "Leases" }, ["Leases/2024/Office [v2].docx"]],
  [{ pattern: "Leases/*.pdf", path: "Leases" }, ["Leases/Depot.pdf"]],
  [{ pattern: ".\\Leases\\*.pdf" }, ["Leases/Depot.pdf"]],
  [{ pattern: "Leases\\**\\*.docx" }, ["Leases/2024/Office [v2].docx"]],
  [{ pattern: "!Leases\\**" }, ["Mutual NDA (signed).PDF"]],
  [{ pattern: "*\\[v2\\].docx" }, ["Leases/2024/Office [v2].docx"]],
  [{ pattern: "!*.pdf" }, ["Leases/2024/Office [v2].docx"]],
] as const)("findFiles %j finds what was meant", async ([args, paths]) => {
  const { text } = await scratchToolbox(MATTER).toolbox.run("findFiles", args);
  expect(text.replace(/ \(\d bytes?\)/g, "").split("\n")).toEqual(paths);
});

test.for([
  ["NFC", "NFD"],
  ["NFD", "NFC"],
] as const)("a name saved as %s is found when typed as %s", async ([saved, typed]) => {
  const path = "Société/Bail à céder.txt";
  const { toolbox, root } = scratchToolbox({ [path.normalize(saved)]: "loyer" });
  expect((await toolbox.run("readFile", { path: path.normalize(typed) })).text).toBe("loyer");
  expect((await toolbox.run("findFiles", { pattern: "*céder*".normalize(typed) })).text).toContain(".txt (5 bytes)");
  expect(resolveForWrite(root, path.normalize(typed)).stats?.size).toBe(5);
});

test("a wrong name gets the likely right one", async () => {
  const { toolbox } = scratchToolbox(MATTER);
  const text = async (path: string): Promise<string> => (await toolbox.run("readFile", { path })).text;
  expect(await text("mutual-nda.docx")).toBe(
    "There is no mutual-nda.docx in the folder. Did you mean Mutual NDA (signed).PDF?",
  );
  expect(await text("Leases/Depot.docx")).toContain("Did you mean Leases/Depot.pdf?");
  expect(await text("Will.docx")).toContain("Use findFiles or listDir");
  expect(await text("Leases")).toContain("is a folder, not a file");
  expect(await text("Leases/Depot.pdf/x")).toContain("is a file, not a folder");
  expect(await text("a\0b")).toContain("NUL");
  // Windows reports such a name as missing.
  if (process.platform !== "win32") expect(await text("a".repeat(300))).toContain("the name is too long");
});

test("a cloud file that is not downloaded is never taken for an empty one", async () => {
  const { toolbox, root } = scratchToolbox({ ".Deed.docx.icloud": "bplist00", "Lease.pdf": "" });
  truncateSync(join(root, "Lease.pdf"), 100_000);
  for (const path of ["Deed.docx", ".Deed.docx.icloud", "Lease.pdf"]) {
    expect(await toolbox.run("readFile", { path }), path).toMatchObject({ code: "file_not_downloaded" });
  }
  expect(() => resolveForWrite(root, "Deed.docx")).toThrow("not downloaded");
  // Elsewhere the system's own mark decides, and this file has none.
  const doubt = process.platform === "linux" ? ", may not be downloaded" : "";
  expect((await toolbox.run("listDir", {})).text).toBe(`Deed.docx (not downloaded)\nLease.pdf (100 KB${doubt})`);
  expect((await toolbox.run("grep", { pattern: "x" })).text).toMatch(
    /Deed.docx is in the cloud.*\nLease.pdf is (in the|a) cloud.*not downloaded/,
  );
});

test.runIf(process.platform === "linux")("a file whose name is not Unicode is named as unread", async () => {
  const { toolbox, root } = scratchToolbox();
  writeFileSync(Buffer.from(`${root}/caf\xe9.txt`, "latin1"), "rent");
  expect((await toolbox.run("grep", { pattern: "rent" })).text).toContain("has a name that is not valid Unicode");
});
