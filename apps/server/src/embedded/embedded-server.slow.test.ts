import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { verifyBundle } from "@junior-sealed/audit";
import { expect, onTestFinished, test, vi } from "vitest";
import { needProgram, scratchFolder } from "../../../../test/support/environment.ts";
import { openAdmin, openEmbeddedServer } from "../index.ts";
import { Device } from "../test-support/device.ts";
import { BY } from "../test-support/servers.ts";

const OWNER = [process.execPath, fileURLToPath(new URL("../test-support/embedded-owner.ts", import.meta.url))];

function start([program, ...args]: string[]): ChildProcessWithoutNullStreams {
  const child = spawn(program as string, args);
  onTestFinished(() => void child.stdin.destroy());
  return child;
}

// One test, since making a database takes seconds.
test("the embedded database survives kill -9 at birth and at work, syncs each append, and is shared", async (context) => {
  const strace = needProgram(context, "strace");
  const [home, scratch] = [scratchFolder(), scratchFolder()];
  const doomed = start([...OWNER, home]);
  await vi.waitUntil(() => existsSync(join(home, "database.new", "base")), { timeout: 90_000, interval: 5 });
  doomed.kill("SIGKILL");
  await once(doomed, "exit");

  const trace = join(scratch, "trace");
  const traced = start([strace, "-f", "--seccomp-bpf", "-y", "-e", "trace=fsync", "-o", trace, ...OWNER, home]);
  const owner = JSON.parse(String(await once(traced.stdout, "data")));
  const embedded = openEmbeddedServer({ home, env: { DATABASE_URL: "ignored" } });
  onTestFinished(embedded.close);
  expect(await embedded.url()).toBe(owner.url);
  writeFileSync(join(scratch, "strict.json"), '{"allowYes": false}');
  const stricter = openEmbeddedServer({ home, env: { JUNIOR_POLICY: join(scratch, "strict.json") } });
  await expect(stricter.url()).rejects.toMatchObject({ code: "invalid_policy" });
  const device = await Device.enrol(owner.url, await embedded.invite());
  const conversation = await device.startConversation();
  const syncs = (): number => readFileSync(trace, "utf8").split("/database/pg_wal/0").length;
  for (let n = 0; n < 5; n++) {
    const before = syncs();
    await conversation.append(device);
    expect(syncs()).toBeGreaterThan(before);
  }

  const admin = await openAdmin({ home, env: {} });
  expect(await admin.accounts()).toMatchObject([{ id: device.accountId }]);
  await expect(admin.releaseHold(conversation.id, BY)).rejects.toMatchObject({ code: "hold_not_found" });
  expect(statSync(join(home, "owner.json")).mode & 0o777).toBe(0o600);
  const body = JSON.stringify({ operation: "accounts", input: {} });
  expect((await fetch(`${owner.url}/owner/admin`, { method: "POST", body })).status).toBe(401);

  process.kill(owner.pid, "SIGKILL");
  await once(traced, "exit");
  device.url = await embedded.url();
  await conversation.append(device);
  expect(await conversation.read(device)).toHaveLength(7);
  await device.rotate();
  expect((await conversation.reseal(device, await conversation.draftReseal(device))).code).toBe("ok");
  expect((await device.send("POST /account/rotation/finish", { generation: 2 })).json.complete).toBe(true);

  await embedded.close();
  const { publicKey } = await admin.audit(join(scratch, "bundle"), BY);
  expect(await verifyBundle(join(scratch, "bundle"), { key: publicKey })).toMatchObject({ ok: true, findings: [] });
});
