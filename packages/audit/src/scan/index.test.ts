import { copyFileSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { extractDocument } from "@junior-sealed/documents";
import { strToU8, zipSync } from "fflate";
import { expect, onTestFinished, test, vi } from "vitest";
import { needTestData } from "../../../../test/support/environment.ts";
import { workbookParts } from "../../../documents/src/test-support/office-samples.ts";
import { zipOf } from "../../../documents/src/test-support/samples.ts";
import { type ScanProgress, scanForLeaks } from "./index.ts";
import { Matcher } from "./match/matcher.ts";
import { CONTRACT, folderWith, NAME, noise, PASSAGE } from "./test-support/samples.ts";

const contracts = (): string => folderWith({ [NAME]: CONTRACT, ".DS_Store": noise(99) });

test("clean files pass, with counts, progress and every control found", async () => {
  const progress: ScanProgress[] = [];
  const paths = [folderWith({ "server.log": "started\n", data: noise(200_000), empty: "" })];
  const result = await scanForLeaks({ documents: contracts(), paths, onProgress: (step) => progress.push(step) });
  expect(result).toMatchObject({
    ok: true,
    findings: [],
    documents: 1,
    files: 3,
    controls: { planted: 20, found: 20 },
  });
  expect(result.bytes).toBeGreaterThan(200_000);
  expect(progress[0]).toEqual({ stage: "documents", where: NAME, done: 0, total: 1 });
  expect(progress.at(-1)).toMatchObject({ stage: "files", bytes: result.bytes });
});

test("an empty folder is pointed out, since it may be a volume that is not mounted", async () => {
  const [empty, logs] = [folderWith({}), folderWith({ "server.log": "started\n" })];
  const { notes } = await scanForLeaks({ documents: contracts(), paths: [empty, logs] });
  expect(notes.filter((note) => note.includes("is empty"))).toEqual([expect.stringContaining(empty)]);
});

test("a search that has stopped working fails on its controls", async () => {
  const broken = vi.spyOn(Matcher.prototype, "write").mockImplementation(() => {});
  onTestFinished(() => broken.mockRestore());
  const { ok, controls, findings } = await scanForLeaks({ documents: contracts(), paths: [folderWith({})] });
  expect([ok, controls.found, findings[0]?.kind]).toEqual([false, 0, "control_missed"]);
});

test("leaks are found behind links, deep in a compressed file, and in a file's own name", async () => {
  const elsewhere = folderWith({ "backup.gz": gzipSync(noise(300_000).toString("hex") + PASSAGE) });
  const data = folderWith({ [`${NAME}.bak`]: "" });
  symlinkSync(elsewhere, join(data, "wal"));
  symlinkSync(data, join(data, "loop"));
  const { ok, findings } = await scanForLeaks({ documents: contracts(), paths: [data] });
  expect(ok).toBe(false);
  expect(findings).toMatchObject([
    { kind: "file_name", where: `the name of ${join(data, NAME)}.bak` },
    { kind: "passage", where: join(data, "wal", "backup.gz"), encodings: ["gzip"] },
  ]);
});

test("a tracked change is found as accepted and as rejected, and a stored copy of the DOCX too", async () => {
  const run = (text: string, tag = "t"): string => `<w:r><w:${tag} xml:space="preserve">${text}</w:${tag}></w:r>`;
  const change = `<w:del w:author="Buyer">${run("ninety", "delText")}</w:del><w:ins w:author="Seller">${run("sixty")}</w:ins>`;
  const body = `<w:p>${run("The Buyer shall pay within ")}${change}${run(" days of the invoice date.")}</w:p><w:p>${run(" Neither party may assign this agreement without the prior consent of the other")}</w:p>`;
  const xml = `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`;
  const docx = zipSync({ "word/document.xml": strToU8(xml) });
  const wording = (days: string): string => `The Buyer shall pay within ${days} days of the invoice date. Neither`;
  const paths = [folderWith({ a: wording("sixty"), b: wording("ninety"), c: wording("seventy"), d: docx })];
  const { findings } = await scanForLeaks({ documents: folderWith({ "Terms.docx": docx }), paths });
  expect(findings.map(({ kind, where }) => `${kind} ${where.at(-1)}`)).toEqual(["passage a", "passage b", "passage d"]);
});

test("the files inside an email or a zip are looked for too, and one that cannot be read is a finding", async () => {
  const drafts = zipSync({ [`final/${NAME}`]: strToU8(CONTRACT), "Broken.docx": strToU8("PK\x03\x04 and no more") });
  const email = [
    "From: ann@example.com\nSubject: Drafts\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n",
    "--b\nContent-Type: text/plain\n\nHere are the drafts.",
    '--b\nContent-Type: application/zip\nContent-Disposition: attachment; filename="Drafts.zip"',
    `Content-Transfer-Encoding: base64\n\n${Buffer.from(drafts).toString("base64")}\n--b--\n`,
  ].join("\n");
  const documents = folderWith({ "Mail.eml": email });
  const { findings } = await scanForLeaks({ documents, paths: [folderWith({ log: PASSAGE })] });
  expect(findings).toMatchObject([
    { kind: "not_read", where: "Mail.eml/Drafts.zip/Broken.docx" },
    { kind: "passage", document: `Mail.eml/Drafts.zip/final/${NAME}` },
  ]);
});

test("an attachment of a kind that is never read, such as a logo, is a note and does not fail the scan", async () => {
  const logo = Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64");
  const documents = folderWith({ [NAME]: CONTRACT, "Drafts.zip": zipSync({ "Signature logo.gif": logo }) });
  const { findings, notes } = await scanForLeaks({ documents, paths: [folderWith({ log: "started" })] });
  expect(findings).toEqual([]);
  expect(notes).toContainEqual(expect.stringContaining("Drafts.zip/Signature logo.gif is not a kind of file"));
});

test("a passage of a real PDF is found", async (context) => {
  const documents = folderWith({});
  copyFileSync(needTestData(context, "corpus/contracts/bonterms-mutual-nda.pdf"), join(documents, "NDA.pdf"));
  const { text } = await extractDocument(readFileSync(join(documents, "NDA.pdf")), { name: "NDA.pdf" });
  const paths = [folderWith({ log: JSON.stringify({ text: text.slice(1000, 1200) }) })];
  expect((await scanForLeaks({ documents, paths })).findings).toMatchObject([{ kind: "passage", document: "NDA.pdf" }]);
});

test("no finding never means not read", async () => {
  const documents = folderWith({ [NAME]: CONTRACT, "Broken.docx": "PK\x03\x04 and no more", "Note.txt": "See above." });
  const data = folderWith({
    "db.dump": "PGDMP\x01",
    "db.zst": Buffer.from("28b52ffd00", "hex"),
    log: "opened Broken.docx",
  });
  symlinkSync(join(data, "gone"), join(data, "link"));
  const { ok, findings, files, notes } = await scanForLeaks({ documents, paths: [data, join(data, "missing")] });
  expect([ok, files, notes.length]).toEqual([false, 1, 1]);
  expect(findings.map(({ kind, where }) => `${kind} ${where.replace(data, "")}`)).toEqual([
    "not_read Broken.docx",
    "not_read /db.dump",
    "not_read /db.zst",
    "not_read /link",
    "file_name /log",
    "not_read /missing",
  ]);
});

test("a scan with nothing to look for, or nowhere to look, does not pass", async () => {
  const empty = folderWith({});
  for (const documents of [empty, join(empty, "missing")]) {
    expect(await scanForLeaks({ documents, paths: [empty] })).toMatchObject({
      ok: false,
      findings: [{ kind: "not_read" }],
    });
  }
  await expect(scanForLeaks({ documents: contracts() })).rejects.toMatchObject({ code: "invalid_arguments" });
});

test("a document that could be read only in part is pointed out", async () => {
  const workbook = zipOf(workbookParts('<sheetData/><oleObjects><oleObject shapeId="1025"/></oleObjects>'));
  const documents = folderWith({ [NAME]: CONTRACT, "Fees.xlsx": workbook });
  const { notes } = await scanForLeaks({ documents, paths: [folderWith({ log: "started" })] });
  expect(notes).toContain("Part of Fees.xlsx could not be read, so that part was not looked for.");
});
