// What users stored with each release opens, whole, with this one. The fixtures are never changed: see freeze.ts.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Vault } from "@junior-sealed/client-vault";
import { describe, expect, type TestContext, test } from "vitest";
import { needProgram, scratchFolder } from "../support/environment.ts";
import { buildProduct, type Machine, machine, teamServer } from "../support/product.ts";
import { sharedPostgres } from "../support/suite.ts";

const FIXTURES = join(import.meta.dirname, "..", "fixtures");
const postgres = sharedPostgres();

function unpack(context: TestContext, archive: string, part: string) {
  needProgram(context, "xz");
  const folder = join(scratchFolder(), part);
  execFileSync("tar", ["--extract", "--file", join(FIXTURES, archive), "-C", join(folder, ".."), part]);
  const expected = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
  return { folder, expected, env: { JUNIOR_HOME: join(folder, "home"), JUNIOR_PASSPHRASE: expected.passphrase } };
}

async function expectWhole(device: Machine, server: Machine, { folder, expected }: ReturnType<typeof unpack>) {
  const { id, history, publicKey } = expected;
  expect(await device.json(["conversations"])).toMatchObject([{ id, title: "The NDA", held: true }]);
  expect(await device.json(["history", id])).toMatchObject(history);
  expect(new Set(history.map(({ type }) => type)).size).toBeGreaterThanOrEqual(13);
  expect(await device.json(["devices"])).toMatchObject([{ name: "Office laptop", status: "live" }]);

  // A new event on the old chain. The undo record is read, and rightly refuses a folder that is only a copy of its own.
  await device.json(["tool", "listDir", "--conversation", id, "--folder", join(folder, "contracts")]);
  expect((await device.run(["undo", id, "--json"])).json.error.message).toMatch(/was made in another folder/);
  const vault = await Vault.open(join(folder, "home"), expected);
  const copies = await vault.store("undo", { owner: id }).entries();
  expect(copies.filter(({ bytes }) => Buffer.from(bytes).includes("word/document.xml"))).toHaveLength(1);

  const [old, fresh] = [join(folder, "bundle"), join(scratchFolder(), "bundle")];
  expect(await device.json(["audit", "verify", old, "--key", publicKey])).toEqual({ ok: true, findings: [] });
  await server.json(["server", "audit", "--out", fresh]);
  expect(await device.json(["audit", "verify", fresh, "--key", publicKey, "--since", old])).toEqual({
    ok: true,
    findings: [],
  });
}

describe.for(readdirSync(FIXTURES))("what %s stored", (archive) => {
  test("on one computer opens whole: the embedded database, the vault and the audit bundle", async (context) => {
    const fixture = unpack(context, archive, "alone");
    const device = await machine(fixture.env);
    await expectWhole(device, device, fixture);
  }, 240_000);

  test("on one computer still opens whole after three years in a drawer", async (context) => {
    const fixture = unpack(context, archive, "alone");
    const later = [needProgram(context, "faketime"), "--exclude-monotonic", "-f", "+3y"];
    const device = await machine(fixture.env, [...later, process.execPath, await buildProduct()]);
    await expectWhole(device, device, fixture);
  }, 240_000);

  test("on a team's PostgreSQL opens whole, with the old vault and with the recovery key", async (context) => {
    const fixture = unpack(context, archive, "team");
    const { folder, expected, env } = fixture;
    const database = await postgres().restore(readFileSync(join(folder, "database.sql"), "utf8"));
    const settings: NodeJS.ProcessEnv = { DATABASE_URL: database, JUNIOR_SERVER_HOME: join(folder, "server") };
    const keyStore = join(folder, "keys", "erasure.keys");
    if (existsSync(keyStore)) settings.JUNIOR_ERASURE_STORE = `file:${keyStore}`;
    const server = await teamServer(settings);
    // Only the port has changed.
    await (await Vault.open(env.JUNIOR_HOME, expected)).update(
      (enrolment) => enrolment && { ...enrolment, serverUrl: server.url },
    );
    await expectWhole(await machine(env), server, fixture);

    const blank = await machine();
    await blank.json(["init", "--server", server.url, "--recover"], { input: expected.recoveryKey });
    expect((await blank.json(["history", expected.id])).slice(0, expected.history.length)).toMatchObject(
      expected.history,
    );
  }, 240_000);
});
