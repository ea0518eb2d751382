import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docx } from "../test-support/documents.ts";
import { scratchToolbox } from "../test-support/scratch-toolbox.ts";

test("offset and limit count lines, and a part says where it starts and how to go on", async () => {
  const { toolbox } = scratchToolbox({ "a.docx": docx("Term", "Fees", "Notices", "Law") });
  expect(await toolbox.run("readFile", { path: "a.docx", offset: 2, limit: 2 })).toEqual({
    status: "ok",
    details: { path: "a.docx", firstLine: 2, lastLine: 3, lines: 4 },
    text: "[This part starts in clause 2.]\n2. Fees\n3. Notices\n[Lines 2 to 3 of 4. Continue with offset 4.]",
    truncated: true,
    documents: ["a.docx"],
  });
  expect(await toolbox.run("readFile", { path: "a.docx", offset: 4 })).toMatchObject({ truncated: false });
  expect((await toolbox.run("readFile", { path: "a.docx", offset: 5 })).text).toContain("has 4 lines");
  expect((await toolbox.run("readFile", { path: "a.docx", column: 99 })).text).toContain("Line 1 has 7 characters");
});

test("following the notes gives every character of a long document, over-long lines included", async () => {
  const clauses = Array.from({ length: 3000 }, (_, index) => `Clause ${index} of the agreement.`);
  const whole = [...clauses, `a${"😀".repeat(40_000)}`, "x".repeat(31_001), "The end."].join("\n");
  const { toolbox } = scratchToolbox({ "a.txt": whole });
  let read = "";
  for (let next: object | undefined = {}; next; ) {
    const { text, truncated } = await toolbox.run("readFile", { path: "a.txt", ...next });
    expect(text.length).toBeLessThanOrEqual(32_000);
    expect(text.isWellFormed()).toBe(true);
    const [note = "", offset, column] = /\n\[Line.* offset (\d+)(?: and column (\d+))?\.\]$/.exec(text) ?? [];
    expect(truncated).toBe(note !== "");
    read += text.slice(0, text.length - note.length) + (note && !column ? "\n" : "");
    next = offset ? { offset: Number(offset), column: Number(column ?? 1) } : undefined;
  }
  expect(read).toBe(whole);
});

test("a part that starts inside struck text says so", async () => {
  const { toolbox } = scratchToolbox({ "a.docx": docx("Fees {-are waived for ever and ever}") });
  const { text } = await toolbox.run("readFile", { path: "a.docx", column: 40 });
  expect(text).toContain("[deleted by Seller, continued: ");
});

test("an empty, damaged or oversized file each gets its own message", async () => {
  const { toolbox, root } = scratchToolbox({ "empty.docx": "", "cut.docx": docx("Term").slice(0, 300), "big.pdf": "" });
  truncateSync(join(root, "big.pdf"), 201 * 2 ** 20);
  const codes = { "empty.docx": "file_empty", "cut.docx": "file_damaged", "big.pdf": "file_too_large" };
  for (const [path, code] of Object.entries(codes)) {
    expect(await toolbox.run("readFile", { path })).toMatchObject({ code, text: expect.stringContaining(path) });
  }
});
