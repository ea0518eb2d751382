import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { detailsOf } from "@junior-sealed/protocol";
import { zipSync } from "fflate";
import { expect, test } from "vitest";
import { needTestData } from "../../../../test/support/environment.ts";
import { docx } from "../test-support/documents.ts";
import { type Files, scratchToolbox } from "../test-support/scratch-toolbox.ts";
import { extractFile } from "./extract-file.ts";

const zip = (files: Record<string, string | Uint8Array>): Uint8Array =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, Buffer.from(content)])));

function email(...attachments: [name: string, content: string | Uint8Array][]): string {
  const parts = attachments.map(
    ([name, content]) =>
      `--b\nContent-Type: application/octet-stream; name="${name}"\nContent-Transfer-Encoding: base64\n\n${Buffer.from(content).toString("base64")}\n`,
  );
  return `From: a@example.com\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee attached.\n${parts.join("")}--b--\n`;
}

const AMENDMENT = "mail.eml/Amendment.docx";
const LEASE = "mail.eml/Room.zip/Leases/Lease.txt";
const ROOM = {
  "mail.eml": email(
    ["Amendment.docx", docx("The Guarantor pays on first demand.")],
    [
      "Room.zip",
      zip({ "Leases/Lease.txt": "The Tenant pays on Friday.", "Broken.docx": "PK\x03\x04", "__MACOSX/._a": "x" }),
    ],
  ),
  "Signed.docx": docx("The Guarantor pays on second demand."),
};

/** Searches twice, since only the second search goes through the sieve. */
async function grep(files: Files, args: object) {
  const { toolbox } = scratchToolbox(files);
  const cold = await toolbox.run("grep", args);
  expect(await toolbox.run("grep", args)).toEqual(cold);
  const details = detailsOf("grep", cold);
  return { ...details, text: cold.text, paths: details?.files.map(({ path }) => path) };
}

test("a search looks inside attachments at any depth, and names the one that it could not read", async () => {
  const { paths, unread } = await grep(ROOM, { pattern: "pays on" });
  expect(paths).toEqual(["Signed.docx", AMENDMENT, LEASE]);
  expect(unread).toMatchObject([{ path: "mail.eml/Room.zip/Broken.docx", code: "file_damaged" }]);
});

test("ranked passages come from attachments too", async () => {
  const { toolbox } = scratchToolbox(ROOM);
  for (const _ of ["cold", "cached"]) {
    expect(detailsOf("searchPassages", await toolbox.run("searchPassages", { query: "tenant Friday" }))).toMatchObject({
      passages: [{ path: LEASE }],
      unread: [{ path: "mail.eml/Room.zip/Broken.docx" }],
    });
  }
});

test("a path or a glob narrows a search to files inside others", async () => {
  const found = async (args: object) => (await grep(ROOM, { pattern: "pays on", ...args })).paths;
  expect(await found({ glob: "*.docx" })).toEqual(["Signed.docx", AMENDMENT]);
  expect(await found({ glob: "*.eml" })).toEqual([AMENDMENT, LEASE]);
  expect(await found({ path: "mail.eml/Room.zip/Leases" })).toEqual([LEASE]);
  expect(await found({ path: AMENDMENT })).toEqual([AMENDMENT]);
});

test("every reading tool, extract and a quotation accept the path, and nothing is unpacked to the disk", async () => {
  const { toolbox, root } = scratchToolbox(ROOM);
  const text = async (tool: string, args: object): Promise<string> => (await toolbox.run(tool, args)).text;
  expect(await text("readFile", { path: "mail.eml" })).toContain(`such as ${AMENDMENT}`);
  expect(await text("readFile", { path: LEASE })).toBe("The Tenant pays on Friday.");
  expect(await text("compareFiles", { original: AMENDMENT, revised: "Signed.docx" })).toContain("[-first-]{+second+}");
  expect(await text("listDir", { path: "mail.eml/Room.zip" })).toContain(LEASE);
  expect(await text("findFiles", { path: "mail.eml", pattern: "lease*" })).toContain(LEASE);
  expect((await extractFile(join(root, LEASE))).text).toBe("The Tenant pays on Friday.");
  expect(await toolbox.findInDocument(AMENDMENT, "first demand")).toHaveLength(1);
  expect(JSON.stringify(await toolbox.showDocument(AMENDMENT))).toContain("first demand");
  const reply = `${AMENDMENT} says "The Guarantor pays on first demand".`;
  expect(await toolbox.checkQuotations(reply, ["mail.eml", AMENDMENT])).toMatchObject([
    { found: true, citation: "right", source: { path: AMENDMENT } },
  ]);
  expect(readdirSync(root).sort()).toEqual(Object.keys(ROOM).sort());
});

test("a file that is not inside is not found, and a changed archive is read afresh", async () => {
  const { toolbox, root } = scratchToolbox({ "a.zip": zip({ "b.txt": "old" }) });
  for (const tool of ["readFile", "listDir"]) {
    expect(await toolbox.run(tool, { path: "a.zip/c.txt" })).toMatchObject({ code: "file_not_found" });
  }
  expect((await toolbox.run("readFile", { path: "a.zip/b.txt" })).text).toBe("old");
  writeFileSync(join(root, "a.zip"), zip({ "b.txt": "newer" }));
  expect((await toolbox.run("readFile", { path: "a.zip/b.txt" })).text).toBe("newer");
});

test("names that repeat or climb out of their file each get a path inside it", async () => {
  const files = {
    "m.eml": email(["a.txt", "fee one"], ["a.txt", "fee two"]),
    "z.zip": zip({ "../../b.txt": "fee", "B.txt": "fee", "b.txt": "fee" }),
  };
  expect((await grep(files, { pattern: "fee" })).paths).toEqual([
    "m.eml/a (2).txt",
    "m.eml/a.txt",
    "z.zip/B.txt",
    "z.zip/b (2).txt",
    "z.zip/b.txt",
  ]);
});

test("archives that are nested, multiplied or oversized are refused, and cost the others nothing", async () => {
  const nest = (levels: number, copies: number): Uint8Array => {
    const inner = levels > 1 ? nest(levels - 1, copies) : "The fee";
    return zip(Object.fromEntries(Array.from({ length: copies }, (_, index) => [`${index}.zip`, inner])));
  };
  const files = {
    "deep.zip": nest(30, 1),
    "wide.zip": nest(4, 40),
    "vast.zip": zip({ "a.txt": new Uint8Array(80 * 2 ** 20) }),
    "a.txt": "The fee",
  };
  const { paths, unread = [], searched = 0 } = await grep(files, { pattern: "fee" });
  expect(paths).toEqual(["a.txt"]);
  expect(new Set(unread.map(({ path, code }) => `${path.split("/")[0]} ${code}`))).toEqual(
    new Set(["deep.zip file_bomb", "vast.zip file_bomb", "wide.zip file_bomb"]),
  );
  // Unpacked in full, the wide one alone is over two million files.
  expect(searched).toBeLessThan(300);
});

test("a search says which files it read only in part", async () => {
  const cut = email(["a.txt", "x"]).replace("--b--", "");
  const { text, partlyRead } = await grep({ "cut.eml": cut }, { pattern: "indemnity" });
  expect(partlyRead).toMatchObject([{ path: "cut.eml" }]);
  expect(text).toContain("Searched only in part:\ncut.eml: this message is cut short");
});

test("grep finds every phrase that was reported as never searched", async (context) => {
  const faults = JSON.parse(readFileSync(needTestData(context, "faults", "expected.json"), "utf8"));
  const unsearched = faults.filter(({ group }) => group === "unsearched");
  expect(unsearched.length).toBeGreaterThan(0);
  const contents = unsearched.map(({ file }) => [file, readFileSync(needTestData(context, "faults", file))]);
  const { toolbox } = scratchToolbox(Object.fromEntries(contents));
  for (const { file, mustContain } of unsearched) {
    for (const pattern of mustContain) {
      const found = detailsOf("grep", await toolbox.run("grep", { pattern, literal: true }));
      expect
        .soft(
          found?.files.map(({ path }) => path.split("/")[0]),
          pattern,
        )
        .toContain(file);
    }
  }
});
