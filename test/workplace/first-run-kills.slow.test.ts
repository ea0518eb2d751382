import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/environment.ts";
import { NEVER_OPTIMISE_WASM } from "../support/node-flags.ts";
import { buildProduct, machine } from "../support/product.ts";
import { mockModel } from "../support/suite.ts";

const DATABASE_MADE = "put server/database #1";

test("kill -9 at each step of a first run is followed by a run that works", async () => {
  const model = await mockModel(() => "Thirty days.");
  const preload = join(import.meta.dirname, "test-support", "die-at-step.js");
  const command = [process.execPath, NEVER_OPTIMISE_WASM, "--import", preload, await buildProduct()];
  const scratch = scratchFolder();
  const [STEPS_FILE, newDatabase] = [join(scratch, "steps"), join(scratch, "database")];
  await (await machine({ STEPS_FILE }, command)).json(["init"]);
  const steps = readFileSync(STEPS_FILE, "utf8").trim().split("\n");
  expect(steps).toEqual(
    expect.arrayContaining(["put vault/vault.json #1", DATABASE_MADE, "commit #1", "answered /v1/accounts #1"]),
  );

  for (const DIE_AT of steps) {
    const device = await machine(model.env, command);
    const database = join(device.home, "server", "database");
    // Making a database takes most of the time, so the later steps start with a copy of one that has just been made.
    if (existsSync(newDatabase)) cpSync(newDatabase, database, { recursive: true });
    const killed = await device.run(["init"], { env: { DIE_AT } });
    // Upkeep runs by the clock, so one run can have a commit more than another.
    if (!DIE_AT.startsWith("commit") || DIE_AT === "commit #1") expect(killed.code, DIE_AT).toBeNull();
    if (DIE_AT === DATABASE_MADE) cpSync(database, newDatabase, { recursive: true });

    const next = await device.run(["chat", "-p", "How long?", "--json"]);
    expect(next.json, DIE_AT).toMatchObject({ status: "completed", reply: "Thirty days." });
    if (!killed.stdout.includes("Your recovery key"))
      expect((await device.run(["recovery-key", "--json"])).json, DIE_AT).toHaveProperty("recoveryKey");
  }
}, 2_700_000);
