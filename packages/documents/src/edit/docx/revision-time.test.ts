import { initialize, verifyDeliverable } from "docxodus/core";
import { strToU8, unzipSync, zipSync } from "fflate";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { redlineDrafts } from "../../compare/redline-drafts.ts";
import { linesOf } from "../../formats/docx/test-support/word-file.ts";
import { wordDraft } from "../../write/test-support/drafts.ts";
import { contract, edit, OPTIONS, partOf } from "./test-support/editing.ts";

// At 09:30 UTC on 1 March it is still the evening before in Honolulu.
const TIMES = 'w:date="2026-02-28T23:30:00Z" w16du:dateUtc="2026-03-01T09:30:00Z"';
const COMPATIBILITY = "http://schemas.openxmlformats.org/markup-compatibility/2006";

beforeEach(() => void vi.stubEnv("TZ", "Pacific/Honolulu"));
afterEach(() => void vi.unstubAllEnvs());

async function schemaFindings(bytes: Uint8Array): Promise<string[]> {
  await initialize();
  const { findings } = await verifyDeliverable(bytes);
  return findings.filter(({ code }) => code.startsWith("openxml")).map(({ message }) => message);
}

test("a change and a comment carry the local time, with UTC beside it, and the Open XML SDK accepts both", async () => {
  const { bytes } = edit(contract, "by cheque", "by card", "Why");
  expect(partOf(bytes)).toContain(TIMES);
  expect(partOf(bytes, "word/comments.xml")).toContain(TIMES);
  expect(linesOf(bytes).join("\n")).toContain("[comment by Us, 2026-02-28,");
  expect(await schemaFindings(bytes)).toEqual(await schemaFindings(contract));

  const misspelt = strToU8(partOf(bytes).replaceAll("w16du:dateUtc", "w:dateUtc"));
  const invalid = zipSync({ ...unzipSync(bytes), "word/document.xml": misspelt });
  expect((await schemaFindings(invalid)).join()).toContain("UndeclaredAttribute");
});

test("older versions of Word are told once to ignore the UTC time, whatever the file calls that list", () => {
  const rootOf = (bytes: Uint8Array): string => /<w:document[^>]*>/.exec(partOf(bytes))?.[0] ?? "";
  const root = `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:ve="${COMPATIBILITY}" xmlns:x="urn:x" ve:Ignorable='x'>`;
  const xml = strToU8(partOf(contract).replace(rootOf(contract), root));
  const once = edit(zipSync({ ...unzipSync(contract), "word/document.xml": xml }), "by cheque", "by card").bytes;
  expect(rootOf(once).match(/\w+:Ignorable=.[^'"]*./g)).toEqual(["ve:Ignorable='w16du x'"]);
  expect(rootOf(edit(once, "bank transfer", "wire").bytes)).toBe(rootOf(once));
});

test("a redline of two drafts carries the same two times", async () => {
  const { bytes } = await redlineDrafts(
    await wordDraft("Pay in 30 days."),
    await wordDraft("Pay in 60 days."),
    OPTIONS,
  );
  const changes = partOf(bytes).match(/<w:(?:ins|del) [^>]*>/g) ?? [];
  expect(changes).toHaveLength(2);
  for (const change of changes) for (const time of TIMES.split(" ")) expect(change).toContain(time);
  expect((await schemaFindings(bytes)).join()).not.toMatch(/UndeclaredAttribute|Ignorable/);
});
