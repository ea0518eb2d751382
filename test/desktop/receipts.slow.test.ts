import { expect, test } from "vitest";
import { needProgram, scratchFolder } from "../support/environment.ts";
import { NEVER_OPTIMISE_WASM } from "../support/node-flags.ts";
import { buildProduct, machine } from "../support/product.ts";
import { openApp } from "./test-support/app.ts";

test("after a year away, a lawyer confirms the date, and sees Receipts from before the app was started", {
  timeout: 400_000,
}, async (context) => {
  const computer = await machine();
  const faketime = [needProgram(context, "faketime"), "--exclude-monotonic", "-f", "-365d"];
  const yearAgo = await machine({ JUNIOR_HOME: computer.home }, [
    ...faketime,
    process.execPath,
    NEVER_OPTIMISE_WASM,
    await buildProduct(),
  ]);
  const start = async () => (await yearAgo.json(["tool", "listDir", "--folder", scratchFolder()])).conversationId;
  const [deleted, expired] = [await start(), await start()];
  expect((await yearAgo.run(["delete", deleted])).stdout).toMatch(/Backups: unrecoverable since/);

  const status = await computer.run(["status"]);
  expect(status).toMatchObject({ code: 1, stdout: expect.stringContaining("junior-sealed server clock confirm") });
  expect((await computer.run(["server", "clock", "confirm", "--json"])).json.error.message).toMatch(/add --yes/);

  const app = await openApp(context, computer);
  await app.click("Check the date…");
  await app.inspect("confirm-date");
  await app.click("The date is right");
  await app.button("Check the date…").waitFor({ state: "detached" });
  await app.click("Settings");
  await app.page.getByRole("tab", { name: "Retention" }).click();
  for (const words of [deleted, expired, /Unrecoverable since/, /every copy of the database at once/])
    await app.sees(words);
  await app.inspect("receipts");
  expect(await computer.json(["receipts"])).toMatchObject([
    { conversationId: expired, reason: "expired", time: expect.any(String), erasedAt: expect.any(String) },
    { conversationId: deleted, reason: "deleted", time: expect.any(String), erasedAt: expect.any(String) },
  ]);
  await app.quit();
  expect(app.errors).toEqual([]);
});
