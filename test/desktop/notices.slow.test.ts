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
