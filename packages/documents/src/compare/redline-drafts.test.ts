import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { needTestData } from "../../../../test/support/environment.ts";
import { field, paragraph, run, textBox, wordFile } from "../formats/docx/test-support/word-file.ts";
import { textOf } from "../test-support/samples.ts";
import { markdownToDocx } from "../write/markdown/markdown-to-docx.ts";
import { draftOf, rewriteBody, wordDraft } from "../write/test-support/drafts.ts";
import { libreOfficeLines, pandoc } from "../write/test-support/judges.ts";
import { redlineDrafts } from "./redline-drafts.ts";

const BY = { author: "Buyer's counsel", date: new Date("2030-01-02T03:04:05Z") };

test("the engine prints nothing and fetches nothing, even when it fails", async (context) => {
  const outlets = [
    ...(["log", "info", "warn", "error", "debug"] as const).map((name) => vi.spyOn(console, name)),
    vi.spyOn(globalThis, "fetch"),
  ];
  context.onTestFinished(() => void vi.restoreAllMocks());
  const draft = await wordDraft("Pay in 30 days.");
  await redlineDrafts(draft, await wordDraft("Pay in 60 days."), BY);
  await expect(redlineDrafts(draft, { ...draft, bytes: new Uint8Array(20) }, BY)).rejects.toMatchObject({
    code: "edit_refused",
    message: expect.stringContaining("the redline engine failed"),
  });
  for (const outlet of outlets) expect(outlet).not.toHaveBeenCalled();
});

test("pandoc gets the original by rejecting a contract's redline, and the revision by accepting it", async (context) => {
  const bytes = readFileSync(needTestData(context, "corpus", "contracts", "common-paper-mutual-nda.docx"));
  const changed = rewriteBody(bytes, (xml) =>
    xml.replaceAll("Confidential Information", "Secret Information").replace(" not ", " "),
  );
  const redline = await redlineDrafts(await draftOf(bytes), await draftOf(changed), BY);
  const words = (docx: Uint8Array, changes = "accept"): string[] =>
    pandoc(context, docx, "--to=plain", `--track-changes=${changes}`).match(/\w+/g) ?? [];
  expect(words(bytes)).not.toEqual(words(changed));
  expect(words(redline.bytes, "reject")).toEqual(words(bytes));
  expect(words(redline.bytes, "accept")).toEqual(words(changed));
  expect(libreOfficeLines(context, redline.bytes).join(" ")).toContain("Secret");
});

test("the changes are the user's, by word, from one draft's live wording to the other's", async (context) => {
  const { bytes, plain } = await redlineDrafts(
    await wordDraft("Pay in «-10»«+30» days."),
    await wordDraft("Pay in «+60» days."),
    BY,
  );
  const by = 'author="Buyer\'s counsel" date="2030-01-02T03:04:05Z"';
  expect(pandoc(context, bytes, "--to=markdown", "--track-changes=all").trim()).toBe(
    `Pay in [30]{.deletion ${by}}[60]{.insertion ${by}} days.`,
  );
  expect(plain).toBe(false);
});

test("a draft whose tracked changes join two clauses gets its redline", async (context) => {
  const deletedBreak = '<w:rPr><w:del w:id="9" w:author="Seller"/></w:rPr></w:pPr>';
  const { bytes } = await wordDraft("1. Pay«-.»\n2. «+ and »deliver.");
  const joined = await draftOf(rewriteBody(bytes, (xml) => xml.replace("</w:pPr>", deletedBreak)));
  const redline = await redlineDrafts(await wordDraft("1. Pay.\n2. deliver."), joined, BY);
  expect(pandoc(context, redline.bytes, "--to=plain")).toContain("Pay and deliver.");
});

test("drafts in other formats get a redline of their wording", async (context) => {
  const { bytes, plain } = await redlineDrafts(
    await draftOf(Buffer.from("# Pay *in* 30 days.")),
    await draftOf(Buffer.from("# Pay *in* 60 days.")),
    BY,
  );
  expect(pandoc(context, bytes, "--to=plain", "--track-changes=reject").trim()).toBe("# Pay *in* 30 days.");
  expect(plain).toBe(true);
});

test("a redline that does not give back both drafts is refused", async () => {
  const [thirty, sixty, ninety] = await Promise.all([wordDraft("30 days"), wordDraft("60 days"), wordDraft("90 days")]);
  await expect(redlineDrafts({ ...thirty, bytes: ninety.bytes }, sixty, BY)).rejects.toMatchObject({
    code: "edit_refused",
    message: expect.stringContaining("Rejecting its changes would not give back the original (line 1)"),
  });
  await expect(redlineDrafts(thirty, { ...sixty, bytes: ninety.bytes }, BY)).rejects.toMatchObject({
    code: "edit_refused",
    message: expect.stringContaining("Accepting its changes would not give the revised draft (line 1)"),
  });
});

test("Microsoft's validator, which the engine holds, finds no schema error in a document made from Markdown", async () => {
  const engine = await import("docxodus/core");
  await engine.initialize();
  const schemaErrors = async (docx: Uint8Array): Promise<number | undefined> =>
    (await engine.verifyDeliverable(docx)).checks.find(({ check }) => check === "deliverable.open_xml")?.findingCount;
  const docx = markdownToDocx(
    "# A\n\n1. ***~~`b`~~***\n\n   > c\n\n   ---\n   - [x] d\n2. # e\n\n|f|g|\n|:-:|-|\n|h|\n\n```\n\ti\n```",
  );
  expect(await schemaErrors(docx)).toBe(0);
  expect(
    await schemaErrors(rewriteBody(docx, (xml) => xml.replace("<w:b/><w:bCs/>", "<w:bCs/><w:b/>"))),
  ).toBeGreaterThan(0);
});

test("only what changed is struck, also beside a cross-reference and inside a text box", async () => {
  const draft = (days: string, clause: string, more = ""): Uint8Array =>
    wordFile(
      paragraph(run("Under clause ") + field("REF _Ref1 \\r", clause) + run(`, pay in ${days} days.`)) +
        paragraph(run("Subject to ") + field(`REF _Ref${days} \\r`, "9.1") + run(`, deliver in ${days} days.`)) +
        paragraph(
          run("Notices. ") + textBox(paragraph(`Give ${days} days' notice.`) + more + paragraph("In writing.")),
        ),
    );
  const [original, revised] = [
    await draftOf(draft("30", "4.1")),
    await draftOf(draft("60", "4.2", paragraph("By post."))),
  ];
  const { bytes } = await redlineDrafts(original, revised, { ...BY, author: "A" });
  const change = (from: string, to: string): string => `[deleted by A: ${from}][inserted by A: ${to}]`;
  expect(await textOf(bytes)).toBe(`Under clause ${change("4.1", "4.2")}, pay in ${change("30", "60")} days.
Subject to 9.1, deliver in ${change("30", "60")} days.
Notices.
[text box] Give ${change("30", "60")} days' notice.
[text box] [inserted by A: By post.]
[text box] In writing.
`);
});
