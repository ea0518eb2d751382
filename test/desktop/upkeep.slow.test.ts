import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeSamples } from "@junior-sealed/agent";
import { expect, test } from "vitest";
import { machine, teamServer, waitFor } from "../support/product.ts";
import { startProxy } from "../support/proxy.ts";
import { mockModel, sharedPostgres } from "../support/suite.ts";
import { openApp } from "./test-support/app.ts";

const postgres = sharedPostgres();

test("a lawyer saves a redline, exports, mends keys, sees an old Receipt and accepts a restore", {
  timeout: 400_000,
}, async (context) => {
  const database = await postgres().createDatabase();
  const server = await teamServer({ DATABASE_URL: database });
  const [proxy, computer] = [
    await startProxy(server.url),
    await machine((await mockModel(() => "It ends after two years.")).env),
  ];
  const { code } = await server.json(["server", "invite", "counsel@example.com"]);
  const { recoveryKey } = await computer.json(["init", "--server", proxy.url, "--invite", code]);
  const folder = join(computer.root, "Tidewater");
  await writeSamples(folder);
  const brief = await computer.json(["chat", "-p", "A short-lived question"]);
  const { conversationId: id } = await computer.json([
    "chat",
    "--folder",
    folder,
    "--mode",
    "read-write",
    "-p",
    "When does it end?",
  ]);
  // While the app is shut, a rotation is cut short and a Conversation expires.
  const rotating = computer.start(["devices", "rotate"]);
  proxy.watch = ({ path }) => path.endsWith("/reseal") && rotating.kill().then(() => "drop");
  await rotating.finished;
  proxy.watch = () => {};
  await computer.run(["resume", brief.conversationId, "--retention", "1s"]);
  await waitFor(
    async () =>
      (await server.json(["server", "accounts"]))[0].conversations.filter(({ status }) => status === "live").length ===
      1,
  );

  const app = await openApp(context, computer);
  await app.click(/^When does it end/);
  await app.click("Settings");
  await app.page.getByRole("tab", { name: "Retention" }).click();
  await app.sees("It was not used for 1 second");
  await app.page.getByRole("tab", { name: "Devices" }).click();
  await app.click("Finish now");
  await app.sees("the old ones are deleted");
  await app.click("Done");
  await app.click("Replace recovery key");
  await app.field("Your current recovery key").fill(recoveryKey.toLowerCase());
  await app.click("Make a new key");
  const newKey = await app.page.locator(".secret").innerText();
  await app.inspect("new-recovery-key");
  await app.page.getByRole("checkbox").last().check();
  await app.click("Continue");
  await app.sees("Your new recovery key is in use");
  await app.click("Done");
  await app.click("Close");
  await (await machine()).json(["init", "--server", server.url, "--recover"], { input: newKey });

  await app.click(/^Export/);
  const [download] = await Promise.all([app.page.waitForEvent("download"), app.click("Save unsealed copy")]);
  expect((await computer.run(["extract", await download.path()])).stdout).toContain("It ends after two years.");

  const backup = (await computer.json(["history", id])).length;
  await app.click(/^Start/);
  await app.click(/^Compare two drafts/);
  await app.field("Earlier draft").selectOption("Services Agreement - our draft.docx");
  await app.field("Later draft").selectOption("Services Agreement - supplier's draft.docx");
  await app.click("Compare");
  await app.click("Save as a redline");
  await app.click("Approve");
  const redline = join(folder, "Services Agreement - supplier's draft - redline.docx");
  await waitFor(() => existsSync(redline) && readFileSync(redline).length);
  expect((await computer.run(["extract", redline])).stdout).toMatch(/\[inserted by [^\]]*eighty/);

  await waitFor(async () => (await computer.json(["history", id])).at(-1).type === "turn_completed");
  await postgres().query(
    database,
    `delete from junior_conversation_events where seq >= ${backup};
     update junior_conversations set head_seq = seq, head_hash = event_hash from junior_conversation_events where conversation_id = id and seq = ${backup - 1}`,
  );
  await app.page.reload();
  await app.click("A backup was restored…");
  await app.inspect("restore");
  await app.click("Accept the loss");
  await app.sees("The server was restored from a backup");
  await app.sees("It ends after two years.");
  await app.quit();
  expect(app.errors).toEqual([]);
});
