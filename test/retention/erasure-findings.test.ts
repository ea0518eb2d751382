// What an auditor is told about erasure, and what `audit verify` finds when it is not kept.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { recordAudit } from "@junior-sealed/server-store";
import { expect, test } from "vitest";
import { eraseAtOnce } from "../erasure/test-support/erasing-team.ts";
import { newFileStore } from "../erasure/test-support/key-stores.ts";
import {
  type Audited,
  audited,
  DAY,
  finishRotation,
  HOUR,
  requestDeletion,
  testCluster,
} from "./test-support/audited.ts";

const cluster = testCluster();

/** The report's text, without its markup. */
async function reportOf(server: Audited): Promise<string> {
  const page = readFileSync(join((await server.bundle()).dir, "report.html"), "utf8");
  return page
    .slice(page.indexOf("<main>"))
    .replace(/<[^>]+>/g, " ")
    .replace(/\s+/g, " ")
    .trim();
}

test("ANALYZE copies no sealed value, and a column that it would copy is a finding", async () => {
  const server = await audited(cluster);
  for (let count = 0; count < 3; count++) await server.device.startConversation();
  const sampled = () => server.query("select attname from pg_stats where attname in ('ciphertext', 'sealed', 'wrap')");
  await server.query("analyze");
  expect(await sampled()).toEqual([]);
  expect(await server.findings()).toEqual([]);

  const setStatistics = (target: number) =>
    server.query(`alter table junior_keys.conversation_keys alter sealed set statistics ${target}`);
  await setStatistics(-1);
  expect(await server.findings()).toEqual([["sampled_column", null]]);
  // Turning it off again leaves the samples that were taken meanwhile.
  await server.query("analyze");
  await setStatistics(0);
  expect(await sampled()).toEqual([{ attname: "sealed" }]);
  expect(await server.findings()).toEqual([["sampled_column", null]]);
});

test("the report opens by saying that deletion does not reach backups while erasure is off", async () => {
  const server = await audited(cluster);
  await requestDeletion(server.device, await server.device.startConversation());
  await server.travel(30 * DAY);
  const report = await reportOf(server);
  expect(report).toMatch(
    /^Deleted on time 1 of 1 Conversation .*? Unrecoverable since Erasure is off Deletion does not reach backups/,
  );
  expect(report).toMatch(/Deleted on request .*? Its owner(&#39;|')s device \w{12} .*? Not covered/);
  expect(await server.findings()).toEqual([]);
});

test("a deletion or a rotation that outlasts the roll and the window is overdue, until it is erased", async () => {
  const store = newFileStore();
  const server = await audited({ ...cluster, team: (options) => cluster.team({ ...options, env: store.env }) });
  const { device } = server;
  const deleted = await device.startConversation();
  await requestDeletion(device, deleted);
  await device.rotate();
  await finishRotation(device, []);

  await server.travel(8 * DAY);
  expect(await server.findings()).toEqual([]);
  expect(await reportOf(server)).toMatch(/Unrecoverable since Nothing is erased yet Waiting for erasure: 1\./);
  await server.travel(HOUR);
  expect(await server.findings()).toEqual([
    ["erasure_overdue", deleted.id],
    ["erasure_overdue", null],
  ]);

  await eraseAtOnce(server);
  expect(await server.findings()).toEqual([]);
  expect(await reportOf(server)).toMatch(
    /Unrecoverable since \d+ \w+ \d{4}, [\d:]+ UTC No copy of the database opens 1 deleted/,
  );
  expect(readFileSync(join((await server.bundle()).dir, "receipts.csv"), "utf8")).toMatch(/Z,all_copies\r\n$/);
});

test("an erasure cannot claim a deletion that came after its key was replaced", async () => {
  const store = newFileStore();
  const server = await audited({ ...cluster, team: (options) => cluster.team({ ...options, env: store.env }) });
  await server.admin.erase({ by: "IT desk" });
  await requestDeletion(server.device, await server.device.startConversation());
  const before = (await server.audit()).length;
  await server.db.transaction((tx) => recordAudit(tx, { kind: "erased", epoch: 1, before }));
  expect(await server.findings()).toEqual([["erasure_unsound", null]]);
  expect(await reportOf(server)).toContain("Nothing is erased yet");
});

test("the report does not call keys erased that were stored before erasure was on", async () => {
  const server = await audited(cluster);
  const { device } = server;
  const { env } = newFileStore();
  const conversation = await device.startConversation();
  await requestDeletion(device, conversation);
  await eraseAtOnce(server, env);
  for (let count = 0; count < 2; count++) {
    await device.rotate();
    await finishRotation(device, []);
  }
  await eraseAtOnce(server, env);
  const date = String.raw`\d+ \w+ \d{4}, [\d:]+`;
  expect(await reportOf(server)).toMatch(
    new RegExp(`Generation 3( ${date}){3} \\w{12} Generation 2( ${date}){3} Except those stored before erasure was on`),
  );
});
