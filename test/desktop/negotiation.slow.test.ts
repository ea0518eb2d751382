// One negotiation in the app, from their markup to a marked copy, a clean copy, a redline and an issues list.
// With JUNIOR_SCREENSHOTS set, the folder is saved there too, for a person to look at.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeSamples } from "@junior-sealed/agent";
import { expect, test } from "vitest";
import { paragraph, style, wordFile } from "../../packages/documents/src/formats/docx/test-support/word-file.ts";
import { outputOf } from "../../packages/documents/src/test-support/pdf-sample.ts";
import { pandoc } from "../../packages/documents/src/write/test-support/judges.ts";
import type { MockScript } from "../support/mock-provider.ts";
import { openXmlErrors } from "../support/open-xml.ts";
import { teamServer } from "../support/product.ts";
import { calls, inSteps, mockModel, sharedPostgres } from "../support/suite.ts";
import { openApp } from "./test-support/app.ts";
import { OURS, THEIRS } from "./test-support/sample-model.ts";

const postgres = sharedPostgres();
const RESPONSE = THEIRS.replace(".docx", " (our response).docx");
const [MARKED, CLEAN] = ["to send", "clean"].map((label) => THEIRS.replace(".docx", ` (${label}).docx`));
const REDLINE = THEIRS.replace(".docx", " - redline.docx");
const REPLY = "A cap below one year's fees would not cover the cost of moving supplier.";
const INTERNAL = "Internal: we can go to ninety days if pressed.";
const INVENTED = "service credits of ten per cent";

const LETTERHEAD = wordFile(
  `${paragraph("Text of an earlier memo.")}<w:sectPr><w:headerReference w:type="default" r:id="header1"/></w:sectPr>`,
  {
    header1: paragraph("Larkspur Legal · Privileged and confidential"),
    styles: style(
      "Normal",
      '<w:pPr><w:spacing w:after="120"/></w:pPr><w:rPr><w:rFonts w:ascii="Arial" w:hAnsi="Arial"/></w:rPr>',
    ),
  },
);

const issuesList = (more = ""): string => `# Issues list: Master Services Agreement

The Supplier made three changes, and did not track one of them.${more}

| No. | Clause | Topic | Their draft | Our response | Left to decide | Status |
|---|---|---|---|---|---|---|
| 1 | 2.1 | Payment | "within fourteen days of a valid invoice" | Accepted, in return for the cap. | Whether Finance can pay that quickly. | Agreed |
| 2 | 4.2 | Termination | "one hundred and eighty days' written notice"[^1] | Put back to sixty days, as a tracked change. | Whether to raise the untracked change with their counsel. | Outstanding |
| 3 | 5.1 | Liability | "limited to half the fees paid" | Countered with twice the fees, and answered their comment. | Whether to ask for their insurance certificate. | Outstanding |

[^1]: ${THEIRS}, clause 4.2. This change was not tracked.`;

/** It takes every id from what the tools told it, as a model must. */
const negotiator: MockScript = (request) => {
  const asked = request.messages.findLast(({ role }) => role === "user")?.text ?? "";
  const told = request.messages.flatMap(({ role, text }) => (role === "tool" ? text : [])).join("\n");
  const idOf = (pattern: RegExp): string | undefined => [...told.matchAll(pattern)].at(-1)?.[1];
  const comment = idOf(/^Comment (\S+) by Supplier/gm);
  const list = (content: string) => calls(["writeFile", { path: "Issues.docx", content, template: "Letterhead.docx" }]);
  if (asked.includes("Respond to their markup")) {
    const edits = [
      { oldText: "one hundred and eighty days'", newText: "sixty days'", comment: INTERNAL },
      { oldText: "half the fees paid", newText: "twice the fees paid" },
    ];
    const answers = { accept: [idOf(/^(\S+) replacement .*fourteen/gm)], replies: [{ id: comment, text: REPLY }] };
    return inSteps(
      calls(["listChanges", { path: THEIRS }], ["compareFiles", { original: OURS, revised: THEIRS }]),
      calls(["answerChanges", { path: THEIRS, output: RESPONSE, ...answers }]),
      calls(["editFile", { path: RESPONSE, edits }]),
      list(issuesList(` It also offers "${INVENTED}".`)),
      list(issuesList()),
      "The response and the issues list are ready.",
    )(request);
  }
  if (asked.includes("keeping the tracked changes")) {
    const keepComments = [comment, idOf(/^ {2}Reply (\S+) by/gm)];
    return inSteps(
      calls(["checkDocument", { path: RESPONSE }], ["listChanges", { path: RESPONSE }]),
      calls(["prepareToSend", { path: RESPONSE, output: MARKED, changes: "keep", keepComments }]),
      "The marked copy is ready.",
    )(request);
  }
  if (!asked.includes("accepting the tracked changes")) return "Hello.";
  const prepare = calls(["prepareToSend", { path: RESPONSE, output: CLEAN, changes: "accept" }]);
  return inSteps(prepare, "The clean copy is ready.")(request);
};

test("their markup becomes a marked copy, a clean copy, a redline and an issues list", {
  timeout: 900_000,
}, async (context) => {
  const model = await mockModel(negotiator);
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase(), ...model.env });
  const computer = await server.enrol({ JUNIOR_AUTHOR: "Customer's counsel" });
  const folder = join(computer.root, "Quillfeather");
  await writeSamples(folder);
  writeFileSync(join(folder, "Letterhead.docx"), LETTERHEAD);
  const bytesOf = (name: string): Buffer => readFileSync(join(folder, name));
  const received = bytesOf(THEIRS);
  await computer.json(["chat", "--folder", folder, "-p", "Hello"]);
  const app = await openApp(context, computer);
  await app.click(/^Hello/);

  async function start(task: RegExp, choices: Record<string, string>, verb: string): Promise<void> {
    await app.button("Send").waitFor();
    await app.click("Start a task");
    await app.click(task);
    for (const [label, value] of Object.entries(choices)) await app.field(label).selectOption(value);
    await app.click(verb);
  }
  /** Answers the card that has these words, and gives all that it showed. */
  async function answer(name: string, words: string, decision = "Approve"): Promise<string> {
    const card = app.page.getByRole("region", { name: "Approval needed" }).filter({ hasText: words });
    const shown = await card.innerText();
    await app.inspect(`negotiation-${name}`);
    await app.click(decision);
    await card.waitFor({ state: "detached" });
    return shown;
  }

  await start(/^Respond to their markup/, { "Their draft": THEIRS, "Our last draft": OURS }, "Respond");
  expect(await answer("answers", REPLY)).toContain("fourteen");
  expect(await answer("counter", INTERNAL)).toContain("twice");
  expect(await answer("invented", "3 of 4 quotations", "Deny")).toContain(`“${INVENTED}”: not found`);
  expect(await answer("issues", "3 of 3 quotations")).toMatch(
    /quotation found in .*supplier's draft\.docx, clause 4\.2/i,
  );
  await app.sees("The response and the issues list are ready.");

  await start(/^Prepare to send/, { Draft: RESPONSE }, "Prepare");
  expect(await answer("marked", MARKED)).toMatch(
    new RegExp(`will be sent\\s+Our insurers.*will be sent\\s+${REPLY}.*removed: comments\\s+.*${INTERNAL}`, "is"),
  );
  await app.sees("The marked copy is ready.");
  await start(/^Prepare to send/, { Draft: RESPONSE, "Tracked changes": "accept" }, "Prepare");
  expect(await answer("clean", CLEAN)).not.toContain("will be sent");
  await app.sees("The clean copy is ready.");

  await start(/^Compare two drafts/, { "Earlier draft": THEIRS, "Later draft": CLEAN }, "Compare");
  await app.click("Save as a redline");
  await answer("redline", REDLINE);
  await expect.poll(() => bytesOf(REDLINE).length, { timeout: 90_000 }).toBeGreaterThan(0);
  if (process.env.JUNIOR_SCREENSHOTS) cpSync(folder, process.env.JUNIOR_SCREENSHOTS, { recursive: true });
  expect(app.errors).toEqual([]);

  const wording = (name: string, changes: string): string =>
    pandoc(context, bytesOf(name), `--track-changes=${changes}`, "--to=plain");
  const everythingIn = (name: string): string => outputOf(context, "unzip", bytesOf(name), "-p", "FILE").toString();
  const agreed = wording(CLEAN, "all");
  expect(agreed).toBe(wording(OURS, "all").replace("forty-five", "fourteen"));
  expect([wording(MARKED, "accept"), wording(REDLINE, "accept")]).toEqual([agreed, agreed]);
  expect(wording(REDLINE, "reject")).toBe(wording(THEIRS, "accept"));
  expect(everythingIn(REDLINE)).toMatch(/one hundred and eighty.*sixty.*>half<.*>twice</s);
  expect(wording(MARKED, "all")).toContain(REPLY);
  expect(everythingIn(RESPONSE)).toContain("ninety");
  for (const name of [MARKED, CLEAN, REDLINE]) expect(everythingIn(name), name).not.toMatch(/ninety|Internal/);
  expect(everythingIn(CLEAN)).not.toMatch(/<w:(?:ins|del|comment)\b|counsel/);
  expect(everythingIn("Issues.docx")).toMatch(/landscape.*Larkspur Legal.*was not tracked/s);
  expect(everythingIn("Issues.docx")).not.toMatch(new RegExp(`${INVENTED}|earlier memo`));
  expect(bytesOf(THEIRS)).toEqual(received);
  for (const name of [MARKED, CLEAN, REDLINE, "Issues.docx"])
    expect(openXmlErrors(context, join(folder, name)), name).toEqual([]);
});
