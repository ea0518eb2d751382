import { join } from "node:path";
import { writeSamples } from "@junior-sealed/agent";
import { expect, onTestFinished, test } from "vitest";
import { logIn, startIdentityProvider } from "../../apps/server/src/test-support/identity-provider.ts";
import { findLeaks } from "../support/leaks.ts";
import { type MockReply, startMockProvider } from "../support/mock-provider.ts";
import { needPostgres, startPostgres } from "../support/postgres.ts";
import { machine, type TeamServer, teamServer, waitFor } from "../support/product.ts";
import { type App, chooseFolder, openApp } from "./test-support/app.ts";

const QUESTION = "Does the Tidewater agreement renew?";
const ANSWER = "It ends after two years, with no renewal.";

async function joinTeam(app: App, server: TeamServer): Promise<void> {
  const { code } = await server.json(["server", "invite", "counsel@example.com"]);
  await app.click(/^Join my team/);
  await app.inspect("join");
  await app.click(/^Use an invitation/);
  await app.field("Server address").fill(server.url);
  await app.field("Invitation code").fill("not-an-invitation");
  await app.click("Continue");
  await app.page.getByRole("alert").waitFor();
  await app.inspect("invitation");
  await app.field("Invitation code").fill(code);
  await app.click("Continue");
  await app.page.getByRole("checkbox").check();
  await app.click("Continue");
  await app.sees("pass through your team's server");
  await app.click("Continue");
}

async function pair(app: App, other: App, server: TeamServer): Promise<void> {
  await app.click("Settings");
  await app.page.getByRole("tab", { name: "Devices" }).click();
  await app.click("Add a device");
  const code = await app.page.locator(".secret").innerText();
  await app.inspect("pair");
  await other.click(/^Join my team/);
  await other.click(/^Pair with my other device/);
  await other.field("Server address").fill(server.url);
  await other.field("Pairing code").fill(code);
  await other.field("A name for this computer").fill("Travel laptop");
  await other.click("Continue");
  await app.sees("Travel laptop has been added");
  await app.click("Done");
  await app.button("Revoke Travel laptop").waitFor();
  await app.inspect("devices");
  await app.click("Close");
  await other.click("Skip for now");
}

async function revoke(app: App, other: App): Promise<void> {
  await app.click("Settings");
  await app.page.getByRole("tab", { name: "Devices" }).click();
  await app.click("Revoke Travel laptop");
  await waitFor(() => app.button("Revoke device").isEnabled());
  await app.inspect("revoke");
  await app.click("Revoke device");
  await app.sees("Travel laptop is revoked");
  await app.click("Done");
  await app.click("Close");
  await other.sees("This device was revoked");
  expect(await other.page.content()).not.toContain("Tidewater");
  await other.inspect("revoked");
}

async function signOn(app: App, server: TeamServer): Promise<void> {
  await app.click(/^Sign in with my work account/);
  await app.field("Server address").fill(server.url);
  await app.click("Continue");
  for (const label of ["New passphrase", "Type it again"]) await app.field(label).fill("a new start for this laptop");
  await app.click("Continue");
  const verificationUrl = await app.page.locator(".address").innerText();
  await app.inspect("sign-on");
  await logIn({ verificationUrl }, "colleague@example.com");
  await app.sees("Save your recovery key");
}

test("a team's lawyer joins, pairs, follows a Turn from two devices, revokes one and sees text expire", {
  timeout: 400_000,
}, async (context) => {
  needPostgres(context);
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const replies: MockReply[] = [];
  const provider = await startMockProvider(() => replies.shift() ?? "OK");
  onTestFinished(provider.close);
  const database = await postgres.createDatabase();
  const server = await teamServer({ DATABASE_URL: database, ...provider.env, ...(await startIdentityProvider()) });
  const [office, laptop] = [await machine(), await machine()];
  const folder = join(office.root, "Tidewater");
  await writeSamples(folder);
  const [app, other] = await Promise.all([openApp(context, office), openApp(context, laptop)]);
  await joinTeam(app, server);
  await app.click(/^Choose a folder/);
  await app.field("Folder").fill(office.root);
  await app.page.keyboard.press("Enter");
  await app.button("Tidewater").waitFor();
  await app.inspect("folder-browser");
  await app.click("Cancel");
  await chooseFolder(app, folder);

  // A Turn outlives the page that began it.
  const { promise: hold, resolve: release } = Promise.withResolvers<void>();
  replies.push({ text: ANSWER, hold });
  await app.ask(QUESTION);
  await app.sees(ANSWER);
  await app.page.reload();
  await app.sees(ANSWER);
  await app.button("Stop").waitFor();
  await app.inspect("streaming");
  release();
  await app.button("Send").waitFor();

  await pair(app, other, server);
  await other.click(/^Does the Tidewater/);
  await other.sees("Tidewater, on another device");
  replies.push(
    { text: "A reply that is stopped halfway", hold: true },
    { error: { status: 401 } },
    { text: "Thirty days' notice ends it." },
  );
  await app.ask("How do we leave?");
  await app.sees("stopped halfway");
  await app.click("Stop");
  await app.click("Try again");
  await app.button("Model settings").waitFor();
  await app.inspect("provider-error");
  await app.click("Try again");
  await other.sees("Thirty days' notice ends it.");
  await revoke(app, other);
  await signOn(other, server);
  await other.quit();

  await server.kill();
  await app.sees("Offline. You can read what is here");
  await app.sees(ANSWER);
  await app.inspect("offline");
  await app.click("Mutual NDA.docx");
  await app.sees("continue for seven years");
  await app.click("Close the panel");
  await server.restart();
  await app.page.getByText("Offline. You can read").waitFor({ state: "detached" });

  const [{ id }] = await office.json(["conversations"]);
  await server.json(["server", "hold", "add", id]);
  await app.page.reload();
  await app.click("Delete");
  await app.sees("It is on legal hold");
  expect(await app.button("Delete for good").isDisabled()).toBe(true);
  await app.inspect("delete");
  await app.click("Cancel");
  await server.json(["server", "hold", "release", id]);
  await app.page.reload();
  await app.click("Delete");
  await app.click("Delete for good");
  await app.sees("One of your devices asked for it");

  replies.push({ text: "A short-lived answer." });
  const brief = await office.json(["chat", "-p", "A short-lived question"]);
  await app.page.reload();
  await app.click(/^A short-lived question/);
  await app.sees("A short-lived answer.");
  // On a slow machine it may expire in the middle of this Turn, which does as well.
  await office.run(["chat", "--conversation", brief.conversationId, "--retention", "4s", "-p", "And one more"]);
  await app.sees("This Conversation has expired");
  await waitFor(async () => !(await app.page.content()).includes("short-lived"));
  await app.inspect("expired");
  await app.click("Settings");
  await app.page.getByRole("tab", { name: "Retention" }).click();
  await app.page.getByRole("tabpanel").getByText("It was not used for 4 seconds").waitFor();
  await app.inspect("retention");
  await app.click("Close");

  await office.json(["chat", "-p", "A question to be altered"]);
  await postgres.query(
    database,
    "update junior_conversation_events set ciphertext = set_byte(ciphertext, 40, get_byte(ciphertext, 40) # 1) where type = 'assistant_message'",
  );
  await app.page.reload();
  await app.click(/^A question to be altered/);
  await app.sees("This history cannot be trusted");
  await app.inspect("tampered");
  await app.click("Delete it…");
  await app.click("Delete for good");
  await app.sees("This Conversation was deleted");
  await app.quit();

  const places = {
    paths: [app.profile, other.profile, office.home, laptop.home, postgres.dataDir],
    texts: { log: server.logs() },
  };
  expect(findLeaks([QUESTION, ANSWER, "Tidewater", "Travel laptop", "short-lived"], places)).toEqual([]);
  expect([...app.errors, ...other.errors]).toEqual([]);
});
