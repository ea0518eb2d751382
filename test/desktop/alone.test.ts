import { readFileSync } from "node:fs";
import { join } from "node:path";
import { extractDocument } from "@junior-sealed/documents";
import { expect, onTestFinished, test } from "vitest";
import { findLeaks } from "../support/leaks.ts";
import { type MockProvider, startMockProvider } from "../support/mock-provider.ts";
import { machine, waitFor } from "../support/product.ts";
import { type App, openApp } from "./test-support/app.ts";
import { EDIT_REQUEST, OURS, sampleModel, THEIRS } from "./test-support/sample-model.ts";

const PASSPHRASE = "walnut ferry compass";
const API_KEY = "key-7f3a9c1e5b";
const UNSENT = "An unsent thought about the indemnity";
const TITLE = "Quillfeather negotiation";

async function firstRun(app: App): Promise<string> {
  await app.sees("Welcome to Junior Sealed");
  await app.inspect("welcome");
  await app.click(/^Work on my own/);
  await app.click("Continue");
  await app.field("New passphrase").fill(PASSPHRASE);
  await app.field("Type it again").fill(PASSPHRASE);
  await app.inspect("passphrase");
  await app.click("Continue");

  const recoveryKey = await app.page.locator(".secret").innerText();
  await app.page.reload();
  expect(await app.page.locator(".secret").innerText(), "the key is kept until it is saved").toBe(recoveryKey);
  expect(await app.button("Continue").isDisabled()).toBe(true);
  await app.page.getByRole("checkbox").check();
  await app.inspect("recovery-key");
  await app.click("Continue");
  await app.sees("go only to Anthropic");
  await app.sees("Each Conversation is deleted 14 days after you last use it");
  await app.inspect("model");
  await app.click("Skip for now");
  await app.sees("Which documents shall we work on?");
  await app.inspect("start");
  return recoveryKey;
}

async function workWithNoModel(app: App): Promise<void> {
  await app.click(/^Try the sample contracts/);
  await app.sees("No model is set");
  await app.sees("Playbook.docx");
  await app.inspect("starting-points");
  await app.field("Search in all files").fill("seven years");
  await app.button(/^Mutual NDA\.docx clause 3\.1/i).waitFor();
  await app.inspect("folder-search");
  await app.click(/^Mutual NDA\.docx clause 3\.1/i);
  expect((await app.page.locator(".reading mark").first().locator("xpath=ancestor::p").innerText()).trim()).toMatch(
    /^3\.1\s+This Agreement lasts for two years/,
  );

  await app.click(/^Compare two drafts/);
  await app.field("Earlier draft").selectOption(OURS);
  await app.field("Later draft").selectOption(THEIRS);
  await app.click("Compare");
  const untracked = app.page.locator(".change", { hasText: "Not tracked" });
  expect(await untracked.locator("ins").innerText()).toContain("one hundred and eighty");
  await app.inspect("comparison");
  await app.click("Close the panel");
}

async function chooseModel(app: App, provider: MockProvider): Promise<void> {
  await app.click("Choose a model");
  await app.field("Model provider").selectOption("openai-compatible");
  await app.field("Address").fill(provider.url);
  await app.field("Model name").fill("mock-model");
  await app.field("API key").fill(API_KEY);
  await app.sees("go only to the model server on this computer");
  await app.click("Test connection");
  await app.sees("The model answered");
  expect(provider.requests[0]?.headers.authorization).toBe(`Bearer ${API_KEY}`);
  await app.inspect("settings-model");
  await app.click("Save");
  await app.sees("Saved.");
  await app.page.getByRole("tab", { name: "General" }).click();
  await app.field("Your name on tracked changes").fill("Customer's counsel");
  await app.click("Save");
  await waitFor(() => app.button("Save").isDisabled());
  await app.inspect("settings-general");
  await app.page.keyboard.press("Escape");
}

async function review(app: App): Promise<void> {
  await app.click(/^Review against a playbook/);
  await app.field("Contract").selectOption(THEIRS);
  await app.inspect("task");
  await app.click("Review");
  await app.sees("1 quotation could not be found");
  expect(await app.page.locator(".check.missing").count()).toBe(1);
  await app.click(/^Rename/);
  await app.field("Title").fill(TITLE);
  await app.inspect("details");
  await app.click("Save");
  await app.page.getByRole("navigation").getByText(TITLE).waitFor();
  await app.inspect("reply");

  await app.click(/^Quotation found in .*clause 4\.2/);
  const mark = app.page.locator("mark");
  expect(await mark.innerText()).toMatch(/^The Customer may terminate .* written notice\.?$/);
  const box = await mark.boundingBox();
  expect(box && box.y > 0 && box.y < 900, "the passage is scrolled into view").toBe(true);
  const reader = app.page.getByRole("region", { name: "Document", exact: true });
  expect(await reader.locator("del").allInnerTexts()).toEqual(["forty-five", "twice"]);
  expect(await reader.locator(".comment").innerText()).toContain("Our insurers will not cover more than this.");
  expect(await reader.innerText()).not.toContain("[");
  const cutOff = await app.page.locator(".table-scroller").evaluate((own) => own.scrollWidth - own.clientWidth);
  expect(cutOff, "the checks leave room for the answer's last column").toBe(0);
  await app.inspect("quotation");
  await app.page.emulateMedia({ colorScheme: "dark" });
  await app.inspect("quotation-dark");
  await app.page.emulateMedia({ colorScheme: "light" });

  await app.click("What the server sees");
  await app.sees("ciphertext");
  expect(await app.page.locator(".stored-row").innerText()).toMatch(/assistant_message/);
  expect(await app.page.locator(".stored-row").innerText()).not.toContain("playbook");
  await app.inspect("server-sees");
  await app.click("Close");
}

async function approveAndUndo(app: App, path: string): Promise<void> {
  const original = readFileSync(path);
  await app.field("What may be done in the folder").selectOption("read-write");
  await app.button("Undo").waitFor();
  await app.ask(EDIT_REQUEST);
  const card = app.page.getByRole("region", { name: "Approval needed" });
  expect(await card.locator("ins").innerText()).toContain("sixty");
  expect(readFileSync(path)).toEqual(original);
  await app.inspect("approval");
  await app.click("Approve");
  await app.sees("Clause 4.2 is back to sixty days");
  await app.sees("Changed by Customer's counsel");
  expect(readFileSync(path)).not.toEqual(original);
  await app.click("Undo");
  await app.click("Undo this");
  await app.sees("The last change was undone");
  await app.page.getByText("Changed by Customer's counsel").waitFor({ state: "detached" });
  expect(readFileSync(path)).toEqual(original);
  await app.click("Close the panel");

  await app.ask(EDIT_REQUEST);
  await app.click("Deny");
  await app.sees("Nothing was changed.");
  expect(readFileSync(path)).toEqual(original);
  await app.ask(EDIT_REQUEST);
  await app.click("Always allow edits to files");
  await waitFor(() => !readFileSync(path).equals(original));
  await app.click("Undo");
  await app.click("Undo this");
  await waitFor(() => readFileSync(path).equals(original));
  await app.click(/^Rename/);
  await app.click("Ask me again");
  await app.button("Ask me again").waitFor({ state: "detached" });
  await app.click("Cancel");
}

async function recover(app: App, recoveryKey: string): Promise<void> {
  await app.click("Lock");
  await app.click("Use my recovery key");
  await app.field("Recovery key").fill(recoveryKey);
  await app.click("Continue");
  for (const label of ["New passphrase", "Type it again"]) await app.field(label).fill(`${PASSPHRASE} again`);
  await app.click("Continue");
  await app.click("Skip for now");
  await app.sees("3 of 3 contracts reviewed");
  await app.click("Settings");
  await app.page.getByRole("tab", { name: "Devices" }).click();
  // The vault that could not be opened is no longer a live device.
  await app.page.locator(".cards > .revoked").waitFor();
  expect(await app.page.locator(".cards > .live").count()).toBe(1);
}

async function unlock(app: App, passphrase: string): Promise<void> {
  await app.field("Passphrase").fill(passphrase);
  await app.page.keyboard.press("Enter");
}

async function reviewTable(app: App): Promise<void> {
  await app.click("Start a task");
  await app.click(/^Build a review table/);
  await app.field("Questions").fill("How long does it last?\nWhat is the cap on liability?");
  await app.inspect("table-form");
  await app.click("Build the table");
  await app.sees("3 of 3 contracts reviewed. 1 quotation not found.");
  await app.button("Stop").waitFor({ state: "detached" });
  await app.inspect("table");
  // Both drafts hold these words, and each cell must open its own.
  await app.click(`Quotation found in ${OURS}, clause 4.1: clause 4.1`);
  await app.page.getByRole("heading", { name: OURS }).waitFor();
  await app.click("Close the panel");

  await app.click("Add a question");
  await app.field("Questions").fill("When does it end?");
  await app.click("Add to the table");
  await app.page.getByText("2027-03-01").nth(2).waitFor();
  await app.button("Stop").waitFor({ state: "detached" });

  await app.click("Export to Excel");
  const [workbook] = await Promise.all([app.page.waitForEvent("download"), app.click("Save unsealed copy")]);
  const { text } = await extractDocument(readFileSync(await workbook.path()), { name: workbook.suggestedFilename() });
  expect(text).toMatch(/=There is no cap\..*Not found in this contract.*2027-03-01/);

  await app.click("Export to Excel");
  await app.field("Format").selectOption("csv");
  await app.sees("The copy is not sealed");
  await app.inspect("export");
  const [download] = await Promise.all([app.page.waitForEvent("download"), app.click("Save unsealed copy")]);
  expect(readFileSync(await download.path(), "utf8").split("\r\n")[1]).toBe(
    `Mutual NDA.docx,"Two years, and the duties last seven more.",This Agreement lasts for two years.,"found in Mutual NDA.docx, clause 3.1",'=There is no cap.,Liability under this Agreement is wholly unlimited.,not found in the documents that were read,2027-03-01,,no quotation`,
  );
}

test("a lawyer sets up, reviews, redlines, restarts and builds a table, and no text is left on the disk", {
  timeout: 400_000,
}, async (context) => {
  const provider = await startMockProvider(sampleModel);
  onTestFinished(provider.close);
  const computer = await machine({ JUNIOR_PASSPHRASE: undefined });
  const before = await openApp(context, computer);
  const recoveryKey = await firstRun(before);
  await workWithNoModel(before);
  await chooseModel(before, provider);
  await review(before);
  await approveAndUndo(before, join(`${computer.env.HOME}`, "Junior Sealed samples", THEIRS));

  await before.field("Message").fill(UNSENT);
  await before.page.keyboard.press("Control+Shift+L");
  await before.sees("Junior Sealed is locked");
  expect(await before.page.content()).not.toMatch(/Quillfeather|indemnity|sixty/);
  await before.quit();

  const after = await openApp(context, computer);
  await unlock(after, "not the passphrase");
  await after.sees("That passphrase is not right");
  await after.inspect("locked");
  await unlock(after, PASSPHRASE);
  await after.field("Search Conversations").fill("was not tracked");
  await after.sees("Found in 1 Conversation");
  await after.click(new RegExp(`^${TITLE}`));
  await after.sees("The last change was undone");
  await after.hasTyped(UNSENT);
  await after.field("Search Conversations").fill("");
  await after.ask("Anything else?");
  await after.sees("Nothing else needs your attention.");
  expect(provider.requests.at(-1)?.body).toContain(EDIT_REQUEST);
  await reviewTable(after);

  await after.page.getByRole("tab", { name: "Messages" }).click();
  await after.field("Message").fill(UNSENT);
  await after.page.reload();
  await after.sees("3 of 3 contracts reviewed");
  expect(await after.page.title()).toBe("Junior Sealed");
  const stored = await after.page.evaluate(() =>
    JSON.stringify([{ ...localStorage }, { ...sessionStorage }, document.cookie]),
  );
  await recover(after, recoveryKey);
  await after.quit();

  const secrets = [
    recoveryKey,
    PASSPHRASE,
    API_KEY,
    UNSENT,
    TITLE,
    EDIT_REQUEST,
    "one hundred and eighty",
    "seven years",
    "was not tracked",
    "Mutual NDA",
    "Junior Sealed samples",
  ];
  const output = [before, after].map(({ process }) => process.output.stdout + process.output.stderr).join();
  const places = {
    paths: [after.profile, computer.home, `${computer.env.TMPDIR}`],
    texts: { stored, output, addresses: [...before.requests, ...after.requests].join() },
  };
  expect(findLeaks(secrets, places)).toEqual([]);
  expect(
    findLeaks([new URL(after.url).host], { paths: [after.profile] }),
    "the search can read the profile",
  ).not.toEqual([]);
  expect([...before.errors, ...after.errors]).toEqual([]);
});
