import { readFileSync } from "node:fs";
import { join } from "node:path";
import { extractDocument } from "@junior-sealed/documents";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { edit } from "../../../documents/src/edit/docx/test-support/editing.ts";
import { pictureOf } from "../../../documents/src/test-support/pdf-sample.ts";
import { wordDraft } from "../../../documents/src/write/test-support/drafts.ts";
import { docx, pdf } from "../test-support/documents.ts";
import { changing, treeOf } from "./test-support/changing.ts";

const OURS = docx(
  "Acme pays in {-thirty}{+sixty} days.{#Please confirm.}",
  "Acme's cap is ten.{#Go to five.}{~Bluff.}",
);
const partsOf = (root, path) =>
  Object.values(unzipSync(readFileSync(join(root, path))))
    .map((part) => strFromU8(part))
    .join("");
const textIn = async (root, path) => (await extractDocument(readFileSync(join(root, path)), { name: path })).text;

test("the approval lists each comment that will leave and each that will not, and the copy can be undone", async () => {
  const { root, propose, call, undo } = changing({ "Ours.docx": OURS });
  const before = treeOf(root);
  const args = { path: "Ours.docx", output: "Out.docx", changes: "accept", keepComments: [0] };
  expect((await propose("prepareToSend", args)).changes).toEqual([
    { place: "clause 1: this comment by Seller will be sent", pieces: [{ kind: "same", text: "Please confirm." }] },
    { place: "removed: comments", pieces: [{ kind: "deleted", text: "Seller: Go to five." }] },
    { place: "removed: hidden text", pieces: [{ kind: "deleted", text: "Bluff." }] },
  ]);
  expect((await propose("prepareToSend", args)).warnings).toEqual([
    expect.stringMatching(/every open change by Seller/),
  ]);
  const { details } = await call("prepareToSend", args);
  expect(details.removed.map(({ kind }) => kind)).toEqual(["comment", "hidden_text"]);
  expect(partsOf(root, "Out.docx")).toContain("Please confirm.");
  expect(partsOf(root, "Out.docx")).not.toMatch(/thirty|Go to five|Bluff/);
  expect(await undo()).toEqual(["Out.docx"]);
  expect(treeOf(root)).toEqual(before);
});

test("the approval shows each redacted place and what was not found, and the copy can be undone", async () => {
  const { root, propose, call, undo } = changing({ "Ours.docx": OURS });
  const before = treeOf(root);
  const args = { path: "Ours.docx", output: "Out.docx", texts: ["acme", "Globex"] };
  const { changes, warnings } = await propose("redactFile", args);
  expect(changes.slice(0, 2)).toMatchObject([
    { place: "clause 1", pieces: [{ kind: "deleted", text: "Acme" }, { kind: "same" }] },
    { place: "clause 2", pieces: [{ kind: "deleted", text: "Acme" }, { text: "'s cap is ten." }] },
  ]);
  expect(warnings[0]).toMatch(/^“Globex” was not found/);
  expect((await call("redactFile", args)).details).toMatchObject({ places: { length: 2 }, notFound: ["Globex"] });
  expect(partsOf(root, "Out.docx")).not.toMatch(/acme/i);
  await undo();
  expect(treeOf(root)).toEqual(before);
});

test("a PDF and a scan are redacted, and a PDF is prepared", async () => {
  const words = "Sold to Halvorsen for ten pounds.";
  const { root, call } = changing({ "Deed.pdf": pdf([words]), "Scan.png": pictureOf({ words }).toBuffer("image/png") });
  for (const path of ["Deed.pdf", "Scan.png"]) {
    const { details } = await call("redactFile", { path, output: "Out.pdf", texts: ["Halvorsen"] });
    expect(details.places).toEqual([{ place: "page 1", text: "Halvorsen" }]);
    expect(await textIn(root, "Out.pdf")).toContain("Sold to ███ for ten pounds.");
  }
  await call("prepareToSend", { path: "Deed.pdf", output: "Out.pdf", changes: "accept" });
  expect(await textIn(root, "Out.pdf")).toContain(words);
});

test("a saved comparison has neither draft's comments or hidden text", async () => {
  const draft = async (markdown, comment) => edit((await wordDraft(markdown)).bytes, "Acme", "Acme", comment).bytes;
  const { root, call } = changing({
    "Old.docx": await draft("1. Acme pays at once.", "An old worry."),
    "Ours.docx": await draft("1. Acme pays in «-thirty»«+sixty» days.«?Bluff.»", "Go to five."),
  });
  expect(await call("compareFiles", { original: "Old.docx", revised: "Ours.docx", output: "Out.docx" })).toMatchObject({
    status: "ok",
  });
  expect(partsOf(root, "Out.docx")).toContain("at once");
  expect(partsOf(root, "Out.docx")).not.toMatch(/thirty|Go to five|Bluff|old worry|docProps/);
});

test.for([
  ["prepareToSend", { output: "Ours.docx", changes: "keep" }, /would replace Ours\.docx itself/],
  ["prepareToSend", { output: "Out.pdf", changes: "keep" }, /must end in \.docx/],
  ["prepareToSend", { path: "a.txt", output: "b.txt", changes: "keep" }, /Save it as \.docx or PDF/],
  ["redactFile", { output: "Acme_out.docx", texts: ["Acme"] }, /holds a text that is to be redacted/],
  ["redactFile", { output: "acmedeal.docx", texts: ["Acme"] }, /holds a text that is to be redacted/],
  ["redactFile", { output: "Out.docx", texts: ["Globex"] }, /None of the texts was found/],
  ["redactFile", { output: "Out.docx", texts: [" "] }, /needs a letter or a digit/],
])("%s with %j says what is wrong, and writes nothing", async ([tool, args, message]) => {
  const { root, call } = changing({ "Ours.docx": OURS, "a.txt": "Acme" });
  const before = treeOf(root);
  expect(await call(tool, { path: "Ours.docx", ...args })).toMatchObject({
    status: "error",
    text: expect.stringMatching(message),
  });
  expect(treeOf(root)).toEqual(before);
});

test("the approval of a redacted copy says that the signature is lost", async () => {
  const signed = zipSync({ ...unzipSync(OURS), "_xmlsignatures/sig1.xml": strToU8("<Signature/>") });
  const args = { path: "Signed.docx", output: "Out.docx", texts: ["Acme"] };
  const { warnings } = await changing({ "Signed.docx": signed }).propose("redactFile", args);
  expect(warnings).toContain("The copy is no longer digitally signed.");
});
