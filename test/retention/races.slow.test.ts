// Each race is forced: the test holds a lock until PostgreSQL shows both sides waiting, in the order wanted.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { recordAudit } from "@junior-sealed/server-store";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { BY } from "../../apps/server/src/test-support/servers.ts";
import { type Audited, audited, HOUR, requestDeletion, testCluster } from "./test-support/audited.ts";

const cluster = testCluster();
const THE_LOG = "select from junior_audit_head for update";
const PATIENCE = { timeout: 60_000, interval: 10 };

/** Runs `statement` in a transaction that stays open until the result is called. */
async function block(server: Audited, statement: string): Promise<() => Promise<unknown>> {
  const client = new pg.Client(server.databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`begin; ${statement}`);
  return () => client.query("commit");
}

async function untilWaiting(server: Audited, count: number): Promise<void> {
  const waiting = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'";
  await expect.poll(async () => (await server.query(waiting)).length, PATIENCE).toBe(count);
}

/** Stops a purge in mid-batch: its Conversations are locked and half deleted, and it has yet to reach the log. */
const blockDeletion = (server: Audited): ReturnType<typeof block> =>
  block(server, "select from junior_conversation_events for share");

async function count(server: Audited, table: string): Promise<number> {
  return (await server.query(`select from ${table}`)).length;
}

test("an append that began before expiry keeps its Conversation from the purge", async () => {
  const server = await audited(cluster);
  const conversation = await server.device.startConversation(HOUR);
  await server.travel(HOUR - 1);
  const release = await block(server, "lock junior_conversation_events in share mode");
  const append = conversation.append(server.device);
  await untilWaiting(server, 1);
  await server.travel(2);
  const purged = server.purge();
  await untilWaiting(server, 2);
  await release();
  await append;
  expect(await purged).toBe(0);
  expect(await conversation.read(server.device)).toHaveLength(2);
  expect(await server.findings()).toEqual([]);
});

test("a reseal that began before expiry is purged whole, with its new key", async () => {
  const server = await audited(cluster);
  const conversation = await server.device.startConversation(HOUR);
  await server.device.rotate();
  const reseal = await conversation.draftReseal(server.device);
  const release = await blockDeletion(server);
  const resealed = conversation.reseal(server.device, reseal);
  await untilWaiting(server, 1);
  await server.travel(HOUR);
  const purged = server.purge();
  await untilWaiting(server, 2);
  await release();
  expect([(await resealed).code, await purged]).toEqual(["ok", 1]);
  expect(await count(server, "junior_keys.conversation_keys")).toBe(0);
  expect(await server.findings()).toEqual([]);
});

test("an append, a reseal and a Hold that come just after the purge are told that it is gone", async () => {
  const server = await audited(cluster);
  const { device } = server;
  const conversation = await device.startConversation(HOUR);
  await device.rotate();
  const reseal = await conversation.draftReseal(device);
  await server.travel(HOUR);
  const release = await blockDeletion(server);
  const purged = server.purge();
  await untilWaiting(server, 1);
  const late = [conversation.post(device, conversation.seal(device)), conversation.reseal(device, reseal)];
  await untilWaiting(server, 3);
  late.push(server.admin.addHold(conversation.id, BY).catch((error) => error));
  await untilWaiting(server, 4);
  await release();
  expect(await purged).toBe(1);
  expect((await Promise.all(late)).map(({ code }) => code)).toEqual(Array(3).fill("conversation_expired"));
  expect(await count(server, "junior_keys.conversation_keys")).toBe(0);
  expect(await server.findings()).toEqual([]);
});

test("a Hold on a Conversation that commits while the purge waits for it wins", async () => {
  const server = await audited(cluster);
  const conversation = await server.device.startConversation(HOUR);
  await server.travel(HOUR);
  const release = await block(server, "lock junior_holds in share mode");
  const hold = server.admin.addHold(conversation.id, BY);
  await untilWaiting(server, 1);
  const purged = server.purge();
  await untilWaiting(server, 2);
  await release();
  await hold;
  expect(await purged).toBe(0);
  expect(await conversation.read(server.device)).toHaveLength(1);
});

test("a Hold on an account undoes a purge that is already deleting, and other accounts' still go", async () => {
  const server = await audited(cluster);
  const conversation = await server.device.startConversation(HOUR);
  await (await server.enrol("other@example.com")).startConversation(HOUR);
  await server.travel(HOUR);
  const release = await blockDeletion(server);
  const purged = server.purge();
  await untilWaiting(server, 1);
  await server.admin.addHold(server.device.accountId, BY);
  await release();
  expect(await purged).toBe(1);
  expect(await conversation.read(server.device)).toHaveLength(1);
  expect(await server.findings()).toEqual([]);
});

test.for([
  ["after deleting, before the Receipts", "lock junior_audit_log in share mode"],
  ["after the Receipts, before the tombstones", "lock junior_tombstones in share mode"],
] as const)("kill -9 %s leaves neither, and the next purge finishes", async ([, statement]) => {
  const server = await audited(cluster);
  for (const _ of [1, 2, 3]) await server.device.startConversation(60);
  // The child process has the true time.
  vi.useRealTimers();
  await server.query(`update junior_conversations set last_activity_at = now() - interval '1 minute';
    update junior_audit_head set high_water_at = null`);
  const before = await server.audit();
  const release = await block(server, statement);
  const child = spawn(process.execPath, [
    join(import.meta.dirname, "test-support/purge-process.ts"),
    server.databaseUrl,
  ]);
  onTestFinished(() => void child.kill("SIGKILL"));
  await untilWaiting(server, 1);
  child.kill("SIGKILL");
  await once(child, "exit");
  await release();

  await server.query(THE_LOG);
  expect([await count(server, "junior_conversation_events"), await server.audit()]).toEqual([3, before]);
  expect(await server.purge()).toBe(3);
  expect([await count(server, "junior_conversation_events"), await count(server, "junior_tombstones")]).toEqual([0, 3]);
  expect((await server.audit()).length).toBe(before.length + 3);
});

test("many purges, Holds, deletions and exports at once leave one Receipt each and a log with no gap", async () => {
  const server = await audited(cluster);
  const { device } = server;
  const conversations = await Promise.all(Array.from({ length: 60 }, () => device.startConversation(60)));
  await server.travel(60);
  const holding = conversations.slice(0, 20).map(({ id }) =>
    server.admin.addHold(id, BY).then(
      () => "ok",
      ({ code }) => code,
    ),
  );
  const abandoned = server.db.transaction(async (tx) => {
    await recordAudit(tx, { kind: "restored", by: "never" });
    tx.rollback();
  });
  const [holds, deletions, during] = await Promise.all([
    Promise.all(holding),
    Promise.all(conversations.slice(20, 40).map((conversation) => requestDeletion(device, conversation))),
    server.findings(),
    expect(abandoned).rejects.toThrow(),
    ...[1, 2, 3].map(() => server.purge()),
    ...[1, 2, 3].map(() => device.startConversation()),
  ]);

  expect(holds.filter((code) => code !== "ok" && code !== "conversation_expired")).toEqual([]);
  expect(deletions.map(({ code }) => code)).toEqual(Array(20).fill("ok"));
  const held = holds.filter((code) => code === "ok").length;
  expect([await count(server, "junior_conversations"), await count(server, "junior_tombstones")]).toEqual([
    held + 3,
    60 - held,
  ]);
  expect([during, await server.findings()]).toEqual([[], []]);
});
