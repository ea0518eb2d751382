import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { extractDocument } from "@junior-sealed/documents";
import { markdownToDocx } from "@junior-sealed/documents/write";
import { describe, expect, test } from "vitest";
import { changing, treeOf } from "./test-support/changing.ts";

const DRAFTS = {
  "v1.docx": markdownToDocx("1. Pay within 30 days.\n2. English law governs."),
  "v2.docx": markdownToDocx("1. Pay within 60 days.\n2. English law governs."),
};
const COMPARE = { original: "v1.docx", revised: "v2.docx" };

async function textOf(root: string, path: string): Promise<string> {
  return (await extractDocument(readFileSync(join(root, path)), { name: path })).text;
}

describe("writeFile", () => {
  test("makes a Word document of Markdown, and shows its text as it will be numbered", async () => {
    const { call, propose, root } = changing();
    const input = { path: "out/Memo.DOCX", content: "# Memo\n\n1. Risks\n   1. **Cap**" };
    expect(await propose("writeFile", input)).toMatchObject({
      changes: [{ pieces: [{ kind: "inserted", text: "Memo\n1. Risks\n1.1 Cap\n" }] }],
    });
    await call("writeFile", input);
    expect(await textOf(root, input.path)).toBe("Memo\n1. Risks\n1.1 Cap\n");
  });

  test("an approval does not cover the same words with other formatting", async () => {
    const { propose, toolbox } = changing();
    const approved = await propose("writeFile", { path: "a.docx", content: "Not liable" });
    expect(await toolbox.run("writeFile", { path: "a.docx", content: "*Not* liable" }, { approved })).toMatchObject({
      code: "file_changed",
    });
  });

  test.for([
    ["v1.docx", /^Replace the whole of v1.docx.*discarded, and this is not a tracked change/],
    ["misnamed.txt", /^Replace the whole of misnamed.txt with plain text/],
    ["broken.docx", /could not be read and are not shown here, are discarded/],
  ] as const)("says plainly what replacing %s loses, and undo gives it back", async ([path, summary]) => {
    const { call, propose, undo, root } = changing({
      ...DRAFTS,
      "misnamed.txt": DRAFTS["v1.docx"],
      "broken.docx": DRAFTS["v1.docx"].slice(0, 500),
    });
    const before = treeOf(root);
    expect(await propose("writeFile", { path, content: "New" })).toMatchObject({
      summary: expect.stringMatching(summary),
    });
    expect(await call("writeFile", { path, content: "New" })).toMatchObject({ status: "ok" });
    await undo();
    expect(treeOf(root)).toEqual(before);
  });
});

describe("editFile", () => {
  const EDIT = {
    path: "v1.docx",
    edits: [{ oldText: "within 30 days", newText: "within 45 days", comment: "Our standard term." }],
  };

  test("makes tracked changes in a Word file under the user's name, which undo takes back byte for byte", async () => {
    const { toolbox, propose, undo, root } = changing(DRAFTS);
    const before = treeOf(root);
    const approved = await propose("editFile", EDIT);
    expect(approved).toMatchObject({
      summary: "Make 1 tracked change and 1 comment in v1.docx as Buyer's counsel.",
      changes: [{ place: "clause 1", comment: "Our standard term." }],
    });
    expect(await toolbox.run("editFile", EDIT, { approved })).toMatchObject({
      text: expect.stringContaining("[-30-]{+45+}"),
    });
    expect(await textOf(root, "v1.docx")).toMatch(/\[inserted by Buyer's counsel.*: 45\].*Our standard term/s);
    await undo();
    expect(treeOf(root)).toEqual(before);
  });

  test("an approval does not cover another author's name", async () => {
    const { propose, root } = changing(DRAFTS);
    const approved = await propose("editFile", EDIT);
    const { toolbox } = changing({}, { root, author: "Seller's counsel" });
    expect(await toolbox.run("editFile", EDIT, { approved })).toMatchObject({ code: "file_changed" });
  });

  test("edits a memo that starts like an email, but no format that it would damage", async () => {
    const mail =
      "From: legal@example.com\nTo: sales@example.com\nSubject: Fees\nDate: 1 Jan 2030 09:00 +0000\n\nPay in 30 days.\n";
    const { call } = changing({ "memo.md": mail, "mail.eml": mail, "a.rtf": "{\\rtf1 Pay in 30 days.}" });
    const edits = [{ oldText: "30 days", newText: "60 days" }];
    expect(await call("editFile", { path: "memo.md", edits })).toMatchObject({ status: "ok" });
    for (const path of ["mail.eml", "a.rtf"])
      expect(await call("editFile", { path, edits })).toMatchObject({ code: "unsupported_format" });
  });
});

test("a web page reads as its words, and is edited and replaced as its source", async () => {
  const page = (days: string): string => `<html>\r\n<p>Pay&nbsp;in <b>${days} days</b>.</p>\r\n</html>`;
  const { call, root } = changing({ "Terms.html": page("30") });
  await call("editFile", { path: "Terms.html", edits: [{ oldText: "30 days", newText: "60 days" }] });
  expect(readFileSync(join(root, "Terms.html"), "utf8")).toBe(page("60"));
  await call("writeFile", { path: "Terms.html", content: page("90").replaceAll("\r", "") });
  expect(readFileSync(join(root, "Terms.html"), "utf8")).toBe(page("90"));
  expect(await textOf(root, "Terms.html")).toBe("Pay in 90 days.\n");
});

describe("compareFiles", () => {
  test("needs no approval and works in read-only mode, unless it saves a redline", async () => {
    const { toolbox, call } = changing(DRAFTS, { mode: "read-only" });
    expect(await toolbox.run("compareFiles", COMPARE)).toMatchObject({
      text: expect.stringContaining("clause 1 (changed)\n1. Pay within [-30-]{+60+} days."),
      documents: ["v1.docx", "v2.docx"],
      details: { tracking: "unused", differences: [{ kind: "changed", place: "clause 1", untracked: false }] },
    });
    expect(toolbox.needsApproval("compareFiles", { ...COMPARE, output: "r.docx" })).toBe(true);
    expect(await call("compareFiles", { ...COMPARE, output: "r.docx" })).toMatchObject({ code: "read_only" });
  });

  test("saves a redline of the drafts that were approved, which undo removes", async () => {
    const { toolbox, propose, undo, root } = changing(DRAFTS);
    const input = { ...COMPARE, output: "redline.docx" };
    const approved = await propose("compareFiles", input);
    expect(await toolbox.run("compareFiles", input, { approved })).toMatchObject({
      text: expect.stringMatching(/^Saved redline.docx.*\{\+60\+\}/s),
    });
    expect(await textOf(root, "redline.docx")).toMatch(/\[deleted by Buyer's counsel.*: 30\]/);
    await undo();
    writeFileSync(join(root, "v2.docx"), markdownToDocx("1. Pay within 60 days.\n2. *English* law governs."));
    expect(await toolbox.run("compareFiles", input, { approved })).toMatchObject({ code: "file_changed" });
    expect(readdirSync(root)).toEqual(Object.keys(DRAFTS));
  });

  test.for(["v1.docx", "./v2.docx", "redline.pdf"])("does not save a redline as %s", async (output) => {
    expect(await changing(DRAFTS).call("compareFiles", { ...COMPARE, output })).toMatchObject({
      code: "invalid_arguments",
    });
  });

  test("a long comparison comes in parts that miss nothing", async () => {
    const draft = (fee: string): string =>
      Array.from({ length: 900 }, (_, n) => `Item ${n} costs ${fee} pounds.\nNote ${n}`).join("\n");
    const { toolbox } = changing({ "a.txt": draft("five"), "b.txt": draft("six") });
    const first = await toolbox.run("compareFiles", { original: "a.txt", revised: "b.txt" });
    const offset = Number(/with offset (\d+)/.exec(first.text)?.[1]);
    const second = await toolbox.run("compareFiles", { original: "a.txt", revised: "b.txt", offset });
    expect([first.truncated, second.truncated]).toEqual([true, false]);
    expect((first.text + second.text).match(/\[-five-\]\{\+six\+\}/g)).toHaveLength(900);
  });
});
