// What the app shows, exports and offers next is true: for figures, approvals, undo, expiry, recovery and a reset.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openAgent, writeSamples } from "@junior-sealed/agent";
import { expect, test } from "vitest";
import { needProgram } from "../support/environment.ts";
import { type Machine, machine, type TeamServer, teamServer, waitFor } from "../support/product.ts";
import { PASSPHRASE } from "../support/quick-vault.ts";
import { calls, mockModel, sharedPostgres } from "../support/suite.ts";
import { type App, openApp } from "./test-support/app.ts";
import { EDIT_REQUEST, OURS, sampleModel, THEIRS } from "./test-support/sample-model.ts";

const postgres = sharedPostgres();
const TYPED = "Is 1,200*12 + 300*12 **right**?\n# 4. <Party> [a](b)";
const FIGURES = "It is 1,200*12 + 300*12, less [***] and [***].";
const COMMAND = "touch started; until ls | grep -q notes; do sleep 0.05; done";
const NEW_PASSPHRASE = "a newer and longer passphrase";

interface Scene {
  app: App;
  computer: Machine;
  server: TeamServer;
  folder: string;
  id: string;
  recoveryKey: string;
  accountId: string;
  asked(): number;
}

async function wordsAreAsWritten({ app, computer }: Scene): Promise<void> {
  await app.ask(TYPED);
  const reply = app.page.getByRole("article", { name: "Junior Sealed" }).filter({ hasText: "Fees" });
  expect(await reply.innerText()).toContain(FIGURES);
  expect(await reply.locator("li").evaluateAll((items) => items.map((item) => item.value))).toEqual([4, 7, 12]);
  expect(
    await app.page
      .getByRole("article")
      .filter({ hasText: /Is 1,200/ })
      .innerText(),
  ).toContain(TYPED);
  await app.inspect("as-written");
  await app.click("Export");
  const [download] = await Promise.all([app.page.waitForEvent("download"), app.click("Save unsealed copy")]);
  const { stdout } = await computer.run(["extract", await download.path()]);
  for (const words of [...TYPED.split("\n"), FIGURES, "GMT+9"]) expect(stdout).toContain(words);
  expect(stdout).toMatch(/4\.\s+Term\s+7\.\s+Fees\s+12\.\s+Law/);
}

async function aWaitingCardSurvivesChanges({ app, folder }: Scene): Promise<void> {
  const mode = app.field("What may be done in the folder");
  await app.ask(EDIT_REQUEST);
  await app.button("Approve").waitFor();
  await mode.selectOption("read-only");
  await app.sees("The folder or its mode has changed since you were asked");
  await app.inspect("approval-lapsed");
  await mode.selectOption("read-write");
  await app.button("Undo").waitFor();
  await app.press(app.button("Ask me again"));
  await app.button("Approve").waitFor();
  await app.click("Settings");
  await app.field("Your name on tracked changes").fill("Second counsel");
  await app.click("Save");
  await waitFor(() => app.button("Save").isDisabled());
  await app.click("Close");
  await app.click("Ask me again");
  await app.sees("as Second counsel");

  const redline = (suffix: string): string => THEIRS.replace(".docx", ` - redline${suffix}.docx`);
  writeFileSync(join(folder, redline("")), "an earlier redline");
  await app.click("Start a task");
  await app.click(/^Compare two drafts/);
  await app.field("Earlier draft").selectOption(OURS);
  await app.field("Later draft").selectOption(THEIRS);
  await app.click("Compare");
  await app.click("Save as a redline");
  await app.sees("Another change is waiting for your approval");
  await app.click("Approve");
  await app.sees("Clause 4.2 is back to sixty days");
  await app.button("Send").waitFor();
  await app.click("Save as a redline");
  await app.page.getByRole("region", { name: "Approval needed" }).getByText(redline(" 2")).waitFor();
  await app.inspect("redline-named");
  await app.click("Approve");
  await waitFor(() => existsSync(join(folder, redline(" 2"))));
  expect(readFileSync(join(folder, redline("")), "utf8")).toBe("an earlier redline");
  await app.click("Close the panel");
}

async function undoSaysWhatItDoes({ app, folder, computer, id }: Scene): Promise<void> {
  const has = (name: string): boolean => existsSync(join(folder, name));
  await app.ask("Run it");
  await app.click("Approve");
  await waitFor(() => has("started"));
  writeFileSync(join(folder, "My notes.txt"), "saved meanwhile");
  await app.sees("It has run.");
  await app.button("Send").waitFor();
  await app.press(app.button("Undo"));
  expect(await app.page.getByRole("checkbox", { name: /^Remove My notes/ }).isChecked()).toBe(false);
  expect(await app.page.getByRole("checkbox", { name: "Remove started" }).isChecked()).toBe(true);
  expect(has("started")).toBe(true);
  await app.inspect("undo");
  await app.press(app.button("Undo this"));
  await app.sees("Left as they are");
  expect([has("started"), has("My notes.txt")]).toEqual([false, true]);
  await app.press(app.button("Redo"));
  await app.sees("Bring back started");
  await app.press(app.button("Redo this"));
  await app.sees("was made again");
  expect(has("started")).toBe(true);

  writeFileSync(join(folder, "started"), "later work");
  await app.press(app.button("Undo"));
  await app.sees("has been changed since, so it is left as it is");
  await app.inspect("undo-later-work");
  await app.press(app.button("Cancel"));
  const plan = await computer.json(["undo", id, "--dry-run"]);
  expect(plan.files).toEqual([{ path: "started", effect: "remove", changedSince: true }]);
  expect(readFileSync(join(folder, "started"), "utf8")).toBe("later work");
}

async function aWarningComesBeforeDeletion({ app, id, computer }: Scene): Promise<void> {
  await app.click("New Conversation");
  await app.button(/^Tidewater .*Tidewater$/).waitFor();
  const [{ expiresAt }] = await computer.json(["conversations"]);
  // Only the page's clock moves, so the Conversation is still there to be kept.
  await app.page.clock.setFixedTime(new Date(expiresAt).getTime() - 86_400_000);
  await app.page.reload();
  await app.sees("will be deleted soon");
  await app.button(/^Tidewater .*Tidewater$/).waitFor();
  await app.inspect("going-soon");
  await app.press(app.button("Open it"));
  await app.sees("This Conversation will be deleted on");
  await app.inspect("expiry-warning");
  await app.press(app.button("Keep it for 14 days"));
  await waitFor(
    async () => (await computer.json(["conversations"])).find((row) => row.id === id).expiresAt > expiresAt,
  );
  await app.page.clock.setSystemTime(Date.now());
}

async function thePassphraseNeedsTheOldOne({ app }: Scene): Promise<void> {
  await app.click("Settings");
  await app.press(app.button("Change passphrase"));
  await app.field("Current passphrase").waitFor();
  await app.page.keyboard.type(`not the passphrase`);
  for (const label of ["New passphrase", "Type it again"]) await app.field(label).fill(NEW_PASSPHRASE);
  await app.page.keyboard.press("Enter");
  await app.sees("That is not your current passphrase");
  await app.inspect("change-passphrase");
  await app.field("Current passphrase").fill(PASSPHRASE);
  await app.page.keyboard.press("Enter");
  await app.sees("Your passphrase has been changed");
  await app.click("Close");
}

async function recoveryChoosesNoModel({ app, server, recoveryKey, asked }: Scene): Promise<void> {
  await app.click("Lock");
  await app.click("Use my recovery key");
  await app.field("Server address").fill(server.url);
  await app.field("Recovery key").fill(recoveryKey);
  await app.click("Continue");
  for (const label of ["New passphrase", "Type it again"]) await app.field(label).fill(PASSPHRASE);
  await app.click("Continue");
  await app.sees("no longer has your earlier choice of model");
  await app.sees("deleted 14 days after you last use it");
  await app.inspect("recovered");
  await app.click("Skip for now");
  await app.click("New Conversation");
  await app.click(/^Just ask a question/);
  const before = asked();
  await app.ask("Who sees this?");
  await app.page.locator(".notice.warning", { hasText: "Your choice of model was not recovered" }).waitFor();
  await app.hasTyped("Who sees this?");
  expect(asked()).toBe(before);
  await app.click("Choose a model");
  await app.click("Save");
  await app.sees("Saved.");
  await app.click("Close");
  await app.click("Send");
  await app.sees("Nothing else needs your attention.");
}

async function aResetAccountStartsAgain({ app, server, accountId }: Scene): Promise<void> {
  await server.json(["server", "reset", accountId, "--yes"]);
  const { code } = await server.json(["server", "invite", "counsel@example.com"]);
  await app.page.reload();
  await app.press(app.page.getByRole("main").getByRole("button", { name: "Start again…" }));
  await app.inspect("start-again");
  await app.press(app.button("Start again"));
  await app.click(/^Join my team/);
  await app.click(/^Use an invitation/);
  await app.field("Server address").fill(server.url);
  await app.field("Invitation code").fill(code);
  await app.click("Continue");
  for (const label of ["New passphrase", "Type it again"]) await app.field(label).fill(PASSPHRASE);
  await app.click("Continue");
  await app.page.getByRole("checkbox").check();
  await app.click("Continue");
  await app.sees("no longer has your earlier choice of model");
  await app.click("Skip for now");
  await app.sees("Which documents shall we work on?");
}

const SCENES = [
  wordsAreAsWritten,
  aWaitingCardSurvivesChanges,
  undoSaysWhatItDoes,
  aWarningComesBeforeDeletion,
  thePassphraseNeedsTheOldOne,
  recoveryChoosesNoModel,
  aResetAccountStartsAgain,
];

test("figures, approvals, undo, expiry, recovery and a reset are shown truly, each with a way on", {
  timeout: 900_000,
}, async (context) => {
  needProgram(context, "bwrap");
  const model = await mockModel((request) => {
    const { role, text } = request.messages.at(-1) ?? {};
    if (text?.includes(TYPED)) return `${FIGURES}\n\n4. Term\n7. Fees\n12. Law`;
    if (!request.messages.findLast((message) => message.role === "user")?.text.endsWith("Run it"))
      return sampleModel(request);
    return role === "tool" ? "It has run." : calls(["bash", { command: COMMAND }]);
  });
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase(), ...model.env });
  const computer = await server.enrol({ TZ: "Asia/Tokyo" });
  const folder = join(computer.root, "Tidewater");
  await writeSamples(folder);
  const { conversationId: id } = await computer.json([
    "chat",
    "--folder",
    folder,
    "--mode",
    "read-write",
    "-p",
    "Hello",
  ]);
  const app = await openApp(context, computer);
  await app.click(/^Hello/);
  const { recoveryKey, accountId } = computer;
  for (const scene of SCENES)
    await scene({ app, computer, server, folder, id, recoveryKey, accountId, asked: () => model.requests.length });
  expect(app.errors).toEqual([]);
});

test("an approval that nobody answers is called expired, never running or denied", {
  timeout: 300_000,
}, async (context) => {
  const policy = join((await machine()).root, "policy.json");
  writeFileSync(policy, JSON.stringify({ approvalSeconds: 3 }));
  const model = await mockModel(({ messages }) =>
    messages.at(-1)?.role === "tool" ? "I left it." : calls(["writeFile", { path: "a.txt", content: "a" }]),
  );
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase(), JUNIOR_POLICY: policy });
  const computer = await server.enrol(model.env);
  await computer.run(["chat", "--folder", `${computer.env.TMPDIR}`, "--mode", "read-write", "-p", "Write it"]);
  const app = await openApp(context, computer);
  await app.click(/^Write it/);
  await app.sees("This approval expired before it was answered");
  await app.inspect("approval-expired");
  await app.click("Carry on without it");
  await app.sees("I left it.");
  expect(await app.page.locator(".tool-line .badge").innerText()).toBe("Expired");
});

test("a recovery on the command line does not swap the app's own model for the team's", async () => {
  const model = await mockModel(() => "Noted.");
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase(), ...model.env });
  const computer = await server.enrol();
  const agent = await openAgent({ home: computer.home, env: {}, passphrase: PASSPHRASE });
  await agent.changePreferences({ model: { name: "openai-compatible/own", url: "http://localhost:11434/v1" } });
  await agent.close();
  const env = { JUNIOR_PASSPHRASE: NEW_PASSPHRASE };
  await computer.json(["init", "--server", server.url, "--recover"], { input: computer.recoveryKey, env });
  const { json } = await computer.run(["chat", "--json", "-p", "Who sees this?"], { env });
  expect(json.error.message).toContain("Your choice of model was not recovered");
  expect(model.requests).toEqual([]);
});
