// Someone who works alone hears the true cause, and is never sent to an administrator.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { smallDisk } from "../operations/test-support/small-disk.ts";
import { type Machine, machine, waitFor } from "../support/product.ts";
import { mockModel } from "../support/suite.ts";

const ASK = ["chat", "-p", "How long?"];

async function expectCause(device: Machine, args: string[], cause: RegExp, env = {}): Promise<void> {
  const result = await device.run([...args, "--json"], { env });
  expect(result.stdout).toMatch(cause);
  expect(result.stdout + result.stderr).not.toMatch(/administrator|server's|DATABASE_URL|unexpected/i);
}

test("a full disk is named at each stage, and work goes on once there is room", async (context) => {
  const model = await mockModel(() => "Thirty days.");
  const disk = smallDisk(context, 128);
  const device = await machine({ ...model.env, JUNIOR_HOME: join(disk.path, "home") });
  disk.fill();
  await expectCause(device, ASK, /disk is full/);
  disk.free();
  // Room for the vault, and for only a part of the database.
  for (const megabytes of [1, 20]) {
    const small = smallDisk(context, megabytes);
    await expectCause(device, ASK, /disk is full/, { JUNIOR_HOME: join(small.path, "home") });
  }
  expect(await device.json(ASK)).toMatchObject({ status: "completed" });
  disk.fill();
  await expectCause(device, ASK, /disk is full/);
  disk.free();
  expect(await device.json(ASK)).toMatchObject({ status: "completed" });
}, 600_000);

test("a read-only disk is named, whether it holds the device's data or the documents", async (context) => {
  const model = await mockModel(() => "Thirty days.");
  const disk = smallDisk(context, 128);
  const remount = (mode: string) => execFileSync("mount", ["-o", `remount,${mode}`, disk.path]);
  const device = await machine({ ...model.env, JUNIOR_HOME: join(disk.path, "home") });
  remount("ro");
  await expectCause(device, ASK, /read-only disk/);
  remount("rw");
  expect(await device.json(ASK)).toMatchObject({ status: "completed" });
  remount("ro");
  await expectCause(device, ASK, /read-only disk/);
  remount("rw");

  const documents = smallDisk(context, 1);
  const folder = join(documents.path, "deal");
  mkdirSync(folder);
  writeFileSync(join(folder, "terms.txt"), "30 days");
  execFileSync("mount", ["-o", "remount,ro", documents.path]);
  const args = JSON.stringify({ path: "terms.txt", content: "60 days" });
  const write = ["tool", "writeFile", "--folder", folder, "--mode", "read-write", "--args", args];
  await expectCause(device, write, /its folder is on a read-only disk/);
}, 600_000);

test("a suspended process that owns the database is named, by a new command and by one under way", async () => {
  const reply = Promise.withResolvers<void>();
  const model = await mockModel(() => ({ text: "Thirty days.", hold: reply.promise }));
  const device = await machine(model.env);
  await device.json(["init"]);
  const owner = device.start(ASK);
  await waitFor(() => model.requests.length === 1);
  const underWay = device.start([...ASK, "--json"]);
  await waitFor(() => model.requests.length === 2);

  owner.child.kill("SIGSTOP");
  reply.resolve();
  const suspended = new RegExp(`process \\(${owner.child.pid}\\) holds this device's history and is suspended`);
  await expectCause(device, ["conversations"], suspended);
  expect((await underWay.finished).stdout).toMatch(suspended);
  owner.child.kill("SIGCONT");
  await owner.finished;
  expect(await device.json(["conversations"])).toHaveLength(2);
}, 600_000);
