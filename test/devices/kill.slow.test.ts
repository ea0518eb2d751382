// kill -9 at each step of a rotation. A request that only reads changes nothing, so the steps are those that write.
import pg from "pg";
import { expect, test, vi } from "vitest";
import { machine, teamServer, waitFor } from "../support/product.ts";
import { staleRows } from "./test-support/forgery.ts";
import { type Conduct, honest } from "./test-support/front.ts";
import { enrolOwner, type Owner, ownerOn, sharedCluster, type Team } from "./test-support/owner.ts";
import type { TestDevice } from "./test-support/test-device.ts";

const cluster = sharedCluster();
vi.setConfig({ testTimeout: 400_000 });

const STEPS = [
  { route: "POST /devices/:id/suspend", nth: 1 },
  { route: "POST /account/log", nth: 1 },
  { route: "POST /conversations/:id/reseal", nth: 1 },
  { route: "POST /conversations/:id/reseal", nth: 2 },
  { route: "POST /account/rotation/finish", nth: 1 },
];

/** Plays `conduct` at one request of the desk, and is honest before and after. */
function at({ route, nth }: (typeof STEPS)[number], conduct: Conduct): Conduct {
  let seen = 0;
  return (asked, forward) =>
    (asked.from === "desk" && asked.route === route && ++seen === nth ? conduct : honest)(asked, forward);
}

/** Two Conversations, and a phone that goes on working in one of them. */
async function workload(
  { desk, recover }: Owner,
  query: Team["query"],
): Promise<{
  phone: TestDevice;
  lose(): Promise<string>;
  work(): Promise<void>;
  expectComplete(lostId: string): Promise<void>;
}> {
  const phone = await recover("phone");
  const [idle, busy] = [await desk.start("Idle"), await desk.start()];
  // A device waits for a server that has answered before, but soon gives up on one that never has.
  await phone.account.refresh();
  const said: string[] = [];
  const say = (device: TestDevice): Promise<void> =>
    device.say(busy, said[said.push(`Message ${said.length}`) - 1] as string);
  return {
    phone,
    work: () => say(phone),
    async lose() {
      const laptop = await recover("laptop");
      await say(laptop);
      return laptop.id;
    },
    async expectComplete(lostId) {
      const { log, state } = await phone.account.refresh();
      expect(log.members.get(lostId)?.revokedAt).toBeDefined();
      expect([state.rotating, await staleRows(query)]).toEqual([false, 0]);
      const records = await query<{ record: string }>(
        "select record from junior_audit_log where record like '%completed%'",
      );
      expect(records.map(({ record }) => JSON.parse(record).generation)).toContain(log.generation);
      for (const device of [desk, phone])
        expect([await device.read(idle), await device.read(busy)]).toEqual([["Idle"], said]);
    },
  };
}

test("a device that is killed before or after any step leaves a rotation that it, or another, completes", async () => {
  const owner = await ownerOn(cluster);
  const { front, desk, team } = owner;
  const { phone, lose, work, expectComplete } = await workload(owner, team.query);
  const cli = await machine({ JUNIOR_HOME: desk.vault.home });

  for (const [index, step] of STEPS.entries()) {
    for (const handled of [false, true]) {
      const lostId = await lose();
      const revoking = cli.start(["devices", "revoke", lostId, "--json"]);
      front.conduct = at(step, async (_, forward) => {
        if (handled) await forward();
        await revoking.kill();
        throw new Error("Nobody is left to answer.");
      });
      expect(await revoking.finished, `${step.route}, handled: ${handled}`).toMatchObject({ code: null, stdout: "" });
      await work();
      const finisher = (index % 2 === 0) === handled ? desk.anotherProcess() : phone;
      const [finished] = await Promise.all([finisher.devices.revoke(lostId), work()]);
      expect(finished.complete).toBe(true);
      await expectComplete(lostId);
    }
  }
});

test("a server that is killed before, during or after any step comes back, and the same rotation completes", async () => {
  const postgres = cluster.postgres();
  const url = await postgres.createDatabase();
  const query: Team["query"] = (text, values) => postgres.query(url, text, values);
  const server = await teamServer({ DATABASE_URL: url });
  const owner = await enrolOwner(server.url, (await server.json(["server", "invite", "counsel@example.com"])).code);
  const { lose, work, expectComplete } = await workload(owner, query);

  /** Kills the server inside the step's transaction, which has to wait for a table that it writes late. */
  async function killDuring(route: string, forward: () => Promise<unknown>): Promise<void> {
    const blocker = new pg.Client(url);
    await blocker.connect();
    const table = route.endsWith("reseal") ? "junior_conversation_events" : "junior_audit_log";
    await blocker.query(`begin; lock table ${table} in share mode`);
    const cut = forward().catch(() => {});
    await waitFor(
      async () => (await query("select from pg_locks where not granted and relation = $1::regclass", [table])).length,
    );
    await server.kill();
    await Promise.all([cut, blocker.end()]);
  }

  // Nothing is written between one step and the next, so to die after one is to die before the next.
  const moments = STEPS.flatMap((step, index) =>
    ["before", "during", "after"].slice(index === 0 ? 0 : 1).map((when) => ({ step, when })),
  );
  for (const { step, when } of moments) {
    const lostId = await lose();
    let back: Promise<unknown> | undefined;
    owner.front.conduct = at(step, async (_, forward) => {
      if (when === "after") await forward();
      await (when === "during" ? killDuring(step.route, forward) : server.kill());
      back = Promise.all([server.restart(), work()]);
      throw new Error("The server died before it answered.");
    });
    expect(await owner.desk.devices.revoke(lostId), `${when} ${step.route}`).toMatchObject({ complete: true });
    expect(await back).toBeDefined();
    await expectComplete(lostId);
  }
});
