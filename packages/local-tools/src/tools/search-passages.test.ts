import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratchFolder } from "../../../../test/support/environment.ts";
import { docx } from "../test-support/documents.ts";
import { scratchToolbox, writeFiles } from "../test-support/scratch-toolbox.ts";
import { createToolbox } from "../toolbox.ts";

const filler = (topic) => `${topic}. ${"Each report is written in English and sent to the project office. ".repeat(8)}`;
const ROOM = {
  "Supply.docx": docx(
    filler("Reports"),
    `${filler("Ownership")} If another company acquires a majority of the Supplier's voting securities, by merger or otherwise, the Buyer may terminate.`,
    filler("Meetings"),
  ),
  "Lease.docx": docx(
    filler("Keys"),
    `${filler("Temperature")} The Tenant shall control the heating, and may change it.`,
  ),
};
const search = async (toolbox, args) => (await toolbox.run("searchPassages", args)).details;

test("a clause is found by its kind, though it has none of the question's words", async () => {
  const output = await scratchToolbox(ROOM).toolbox.run("searchPassages", { query: "change of control", limit: 1 });
  expect(output.details).toMatchObject({
    passages: [{ path: "Supply.docx", place: "clause 2", line: 2 }],
    searched: 2,
  });
  expect(output.text).toContain("Supply.docx:2 (clause 2): 2. Ownership.");
  expect(output.documents).toEqual(["Supply.docx"]);
});

test.for([
  ["terminating licences", "The license was terminated."],
  ["kundigung", "Die Kündigung bedarf der Schriftform."],
  ["违约金", "乙方应支付违约金。"],
])("%s finds %s", async ([query, text]) => {
  const { passages } = await search(scratchToolbox({ "a.txt": text, "b.txt": "Nothing here." }).toolbox, { query });
  expect(passages).toMatchObject([{ path: "a.txt", text }]);
});

test("deleted words are not ranked, and a passage that holds some shows them as deleted", async () => {
  const { toolbox } = scratchToolbox({ "a.docx": docx("Fees are due {-with a zebra}{+with a giraffe}.") });
  expect((await search(toolbox, { query: "zebra" })).passages).toEqual([]);
  expect((await search(toolbox, { query: "giraffe" })).passages[0].text).toContain("[deleted by Seller: with a zebra]");
});

test("passages of any text are at most 1,000 characters, and together lose none of it", async () => {
  const text = `${"rent ".repeat(900)}${"rent,".repeat(900)}\n${"Rent is due. ".repeat(300)}`;
  const { toolbox } = scratchToolbox({ "a.txt": text });
  const { passages } = await search(toolbox, { query: "rent", limit: 1000 });
  expect(Math.max(...passages.map((passage) => passage.text.length))).toBeLessThanOrEqual(1000);
  const inOrder = passages.toSorted((a, b) => a.start - b.start).map((passage) => passage.text);
  expect(inOrder.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
  expect((await search(toolbox, { query: "rent", perFile: 2 })).passages).toHaveLength(2);
});

test("a file that cannot be read is named, and a query of common words is refused", async () => {
  const { toolbox } = scratchToolbox({ ...ROOM, "cut.docx": docx("rent").slice(0, 300) });
  const output = await toolbox.run("searchPassages", { query: "merger" });
  expect(output.details.unread).toMatchObject([{ path: "cut.docx", code: "file_damaged" }]);
  expect(output.text).toMatch(/1 could not be read.*Not searched:\ncut.docx is damaged/s);
  expect(await toolbox.run("searchPassages", { query: "of the" })).toMatchObject({ code: "invalid_arguments" });
});

test("the index follows the folder file by file, and outlives the toolbox", async () => {
  const { toolbox, context, root } = scratchToolbox({ ...ROOM, "Gone.txt": "merger" });
  await search(toolbox, { query: "merger" });
  rmSync(join(root, "Gone.txt"));
  writeFiles(root, { "Lease.docx": docx("A merger ends this lease.") });
  const put = vi.spyOn(context.cache, "put");
  const { passages } = await search(createToolbox(context), { query: "merger", perFile: 1 });
  expect(passages.map(({ path }) => path).sort()).toEqual(["Lease.docx", "Supply.docx"]);
  expect(put.mock.calls.map(([name]) => name).filter((name) => name.startsWith("passages:"))).toEqual([
    "passages:Lease.docx",
  ]);
});

test("the user's own vocabulary adds a kind of clause, and a broken one is named", async () => {
  const library = scratchFolder();
  const { toolbox } = scratchToolbox({ "a.txt": "The Lender may take over the works." }, { library });
  expect((await search(toolbox, { query: "Eintrittsrecht" })).passages).toEqual([]);
  writeFiles(library, { "vocabulary.json": '\ufeff[{"names": ["Eintrittsrecht"], "words": ["take over"]}]' });
  expect((await search(toolbox, { query: "Eintrittsrecht" })).passages).toHaveLength(1);
  writeFiles(library, { "vocabulary.json": '[{"names": "x"' });
  expect((await toolbox.run("searchPassages", { query: "works" })).text).toContain("vocabulary.json is not valid");
});
