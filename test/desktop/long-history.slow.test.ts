import { expect, onTestFinished, test } from "vitest";
import { setStage } from "../../bench/support/stage.ts";
import { needPostgres } from "../support/postgres.ts";
import { machine, waitFor } from "../support/product.ts";
import { openApp } from "./test-support/app.ts";

const EVENTS = 200;

test("a long history opens at its end from the keyboard, and older messages load without a jump", {
  timeout: 300_000,
}, async (context) => {
  needPostgres(context);
  const stage = await setStage();
  onTestFinished(stage.stop);
  const account = await stage.enrol();
  await stage.sealed(account, EVENTS);
  const app = await openApp(context, await machine({ JUNIOR_HOME: account.vault.home }));
  const { page } = app;
  const messages = page.getByRole("article");
  await app.sees("Your recovery key is not saved yet");
  await app.button(/^Benchmark/).waitFor();
  for (const key of ["Control+K", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await app.button("Earlier messages").waitFor();
  expect(await messages.count()).toBeLessThan(EVENTS / 2);
  expect((await messages.last().boundingBox())?.y).toBeLessThan(900);

  for (let count = await messages.count(); count < EVENTS - 1; count = await messages.count()) {
    const oldest = await messages.first().elementHandle();
    const before = await oldest?.evaluate((message) => {
      message.scrollIntoView();
      return message.getBoundingClientRect().top;
    });
    await waitFor(async () => (await messages.count()) > count);
    expect((await oldest?.boundingBox())?.y).toBeCloseTo(before ?? Number.NaN, -1);
  }
  expect([await messages.count(), await app.button("Earlier messages").count()]).toEqual([EVENTS - 1, 0]);
});
