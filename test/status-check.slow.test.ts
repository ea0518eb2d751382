import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { azure, KEY } from "../packages/model/src/test-support/clouds.ts";
import { openApp } from "./desktop/test-support/app.ts";
import { findLeaks } from "./support/leaks.ts";
import { machine } from "./support/product.ts";
import { PASSPHRASE } from "./support/quick-vault.ts";
import { calls, inSteps, mockModel } from "./support/suite.ts";

const SENTENCE = "The duties in clause 2 continue for seven years after it ends.";
const capable = inSteps(calls(["readFile", { path: "Mutual NDA.docx" }]), `Seven years: "${SENTENCE}"`);

test("status --check passes on a first run and leaves nothing readable, and names the step that fails", async () => {
  const computer = await machine();
  const { check, model } = await computer.json(["status", "--check"], { env: (await mockModel(capable)).env });
  expect([model.ok, check.ok, check.steps.length]).toEqual([true, true, 9]);
  expect(readdirSync(computer.env.TMPDIR).filter((name) => name.startsWith("junior"))).toEqual([]);
  expect(findLeaks([SENTENCE], { paths: [computer.root] })).toEqual([]);

  const { code, stdout } = await computer.run(["status", "--check"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/✓ Read a sample contract.*✗ Reach the model.*No model is set.*failed at: Reach the model/s);
});

test("in the app, a cloud model is chosen, tested and checked from Settings", async (context) => {
  const [cloud, computer] = [await azure("gpt-5.5"), await machine()];
  await computer.json(["init"]);
  const app = await openApp(context, computer, { JUNIOR_PASSPHRASE: PASSPHRASE });
  await app.click("Settings");
  await app.page.getByRole("tab", { name: "Model" }).click();
  await app.field("Model provider").selectOption("azure");
  await app.field("Address").fill("ftp://legal.example");
  await app.sees("The model's address must start with https://");
  await app.field("Address").fill(cloud.url);
  await app.field("API key").fill(KEY);
  await app.field("Context window").fill("64000");
  await app.click("Test connection");
  await app.sees("The model answered");
  await app.click("Save");
  await app.sees("Saved.");
  await app.click("Run a full check");
  await app.sees("The model uses the tools: passed");
  await app.sees("did not give the period of seven years");
  await app.sees("Delete the test Conversation: passed");
  await app.inspect("settings-check");
  expect([cloud.broken, app.errors]).toEqual([[], []]);
  expect(cloud.bodies.at(-1).max_output_tokens).toBe(16_000);
});
