// The app says so when something was refused, was not saved or could not be checked in full.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/environment.ts";
import { teamServer } from "../support/product.ts";
import { mockModel, sharedPostgres } from "../support/suite.ts";
import { recorded, rowAsked } from "../support/table-model.ts";
import { type App, openApp } from "./test-support/app.ts";

const postgres = sharedPostgres();
const CUT_EMAIL = "From: a@example.com\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nThe cap is ten crowns.\n";

/** Answers the next call of one of the host's procedures with a problem. */
async function refuseNext({ page }: App, procedure: string, code: string, message: string): Promise<void> {
  const body = `${JSON.stringify({ problem: { code, message } })}\n`;
  await page.route(`**/api/${procedure}`, (route) => route.fulfill({ body }), { times: 1 });
}

test("a partly read file, a refused message, an unsaved setting and a shortened audit log are all shown", async (context) => {
  const model = await mockModel((request) => (rowAsked(request) ? recorded(["Ten", "ten crowns"]) : "Noted."));
  const database = await postgres().createDatabase();
  const server = await teamServer({ DATABASE_URL: database });
  const computer = await server.enrol(model.env);
  const folder = scratchFolder();
  writeFileSync(join(folder, "cut.eml"), CUT_EMAIL);
  const table = JSON.stringify({ questions: ["What is the cap?"], paths: ["cut.eml"] });
  await computer.json(["tool", "reviewTable", "--args", table, "--folder", folder]);
  const backup = await postgres().dump(database);
  await server.json(["server", "invite", "colleague@example.com"]);

  const app = await openApp(context, computer);
  await app.click(/^Build a review table/);
  await app.sees("1 of 1 contract reviewed. 1 could be read only in part.");

  await app.page.getByRole("tab", { name: "Messages" }).click();
  await app.sees("go only to the model server");
  await refuseNext(app, "send", "model_not_allowed", "The policy has just changed.");
  await app.ask("Is that all?");
  await app.sees("The policy has just changed.");

  await app.click("Settings");
  await refuseNext(app, "savePreferences", "disk_full", "The disk is full.");
  await app.field("Lock by itself").selectOption("1");
  await app.sees("The disk is full.");
  expect(await app.field("Lock by itself").inputValue()).toBe("15");
  await app.click("Close");

  // The backup lacks only the invitation's record, so every Conversation still opens.
  await server.kill();
  server.env.DATABASE_URL = await postgres().restore(backup);
  await server.restart();
  await app.sees("The server's audit log has lost or changed records");
  await app.inspect("audit-log-shortened");
  await app.click("A backup was restored…");
  await app.click("Accept the loss");
  await app.page.getByText("audit log has lost").waitFor({ state: "detached" });
  expect(app.errors).toEqual([]);
});

test("a test of the connection vouches only for the model that it asked", async (context) => {
  const answering = Promise.withResolvers<string>();
  const model = await mockModel(() => answering.promise);
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase() });
  const app = await openApp(context, await server.enrol());
  await app.click("Settings");
  await app.page.getByRole("tab", { name: "Model" }).click();
  await app.field("Model provider").selectOption("openai-compatible");
  await app.field("Address").fill(model.url);
  await app.field("Model name").fill("mock-model");
  const isTesting = (): Promise<string | null> => app.button("Test connection").getAttribute("aria-disabled");

  await app.click("Test connection");
  await expect.poll(isTesting).toBe("true");
  await app.field("Model name").fill("another-model");
  answering.resolve("OK");
  await expect.poll(isTesting, { timeout: 90_000 }).toBeNull();
  expect(await app.page.getByText("The model answered").count()).toBe(0);

  await app.click("Test connection");
  await app.sees("The model answered");
});

test("a change of keys that cannot be finished names the Conversation that is in the way", async (context) => {
  const server = await teamServer({ DATABASE_URL: await postgres().createDatabase() });
  const computer = await server.enrol((await mockModel(() => "Noted.")).env);
  const { conversationId } = await computer.json(["chat", "-p", "The Harbour lease"]);
  const app = await openApp(context, computer);
  await app.sees("The Harbour lease");
  const answer = (procedure: string, result: unknown): Promise<unknown> =>
    app.page.route(`**/api/${procedure}`, (route) => route.fulfill({ body: `${JSON.stringify({ result })}\n` }));
  await answer("rotating", true);
  await answer("finishRotation", { generation: 2, complete: false, unreadable: [], damaged: [conversationId] });

  await app.click("Settings");
  await app.page.getByRole("tab", { name: "Devices" }).click();
  await app.click("Finish now");
  await app.sees("“The Harbour lease”. Update the app or delete them");
});
