import { type NewGeneration, randomId, rotateAccount } from "@junior-sealed/crypto-envelope/seal";
import type { DeviceLog } from "@junior-sealed/crypto-envelope/verify";
import { expect, test } from "vitest";
import { openAdmin } from "../../apps/server/src/index.ts";
import { machine } from "../support/product.ts";
import { staleRows } from "./test-support/forgery.ts";
import type { Front } from "./test-support/front.ts";
import { BY, ownerOn, refusal, sharedCluster, type Team } from "./test-support/owner.ts";
import { message, textsOf } from "./test-support/test-device.ts";

const cluster = sharedCluster();
const rolledBack = refusal("history_rolled_back", /junior-sealed restore accept/);

/** Takes a backup now. The result loads it into a new database, and serves that at the same address. */
async function backUp(team: Team, front: Front): Promise<() => Promise<Team["query"]>> {
  const postgres = cluster.postgres();
  const dump = await postgres.dump(team.databaseUrl);
  return async () => {
    const env = { DATABASE_URL: await postgres.restore(dump) };
    const admin = await openAdmin({ env, home: team.home });
    await admin.restored(BY).finally(admin.close);
    front.upstream = (await team.replica(env)).url;
    return (text, values) => postgres.query(env.DATABASE_URL, text, values);
  };
}

test("a restore is reported on every device, and once accepted the work goes on from the backup", async () => {
  const { team, front, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  const [shortened, whole] = [await desk.start("In the backup"), await desk.start("Untouched")];
  const restore = await backUp(team, front);
  await desk.say(shortened, "After the backup");
  const window = await laptop.open(shortened);
  const lost = await desk.start("Started after the backup");
  for (const device of [desk, laptop]) await device.agent.conversations();
  await restore();

  for (const device of [desk, laptop]) await expect(device.read(shortened)).rejects.toMatchObject(rolledBack);
  await expect(window.append(message("Typed meanwhile"))).rejects.toMatchObject(rolledBack);
  await expect(desk.read(lost)).rejects.toMatchObject(rolledBack);
  expect(await desk.read(whole)).toEqual(["Untouched"]);

  const cli = await machine({ JUNIOR_HOME: desk.vault.home });
  expect(await cli.json(["restore", "accept"])).toMatchObject({
    devicesRepaired: false,
    shortened: [shortened],
    lost: [lost],
    refused: [],
  });
  expect((await laptop.agent.history(shortened)).map(({ type }) => type).at(-1)).toBe("history_restored");
  await window.flush();
  expect(textsOf(window.events)).toEqual(["In the backup", "Typed meanwhile"]);

  // Each device pins the audit log for itself.
  expect((await laptop.agent.status()).audit).toMatchObject({ ok: false, problem: { code: "history_rolled_back" } });
  expect(await laptop.devices.acceptRestore()).toMatchObject({ shortened: [], lost: [] });
  for (const device of [desk, laptop]) {
    expect((await device.agent.status()).audit).toMatchObject({ ok: true });
    expect((await device.agent.conversations()).map(({ problem }) => problem)).toEqual([undefined, undefined]);
  }
});

test("a backup from before a revocation does not bring the lost device back", async () => {
  const { team, front, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  const id = await laptop.start("From the laptop");
  await desk.say(id, "From the desk");
  const restore = await backUp(team, front);
  await desk.say(id, "After the backup");
  await desk.devices.revoke(laptop.id);
  const phone = await recover("phone");
  await desk.devices.list();
  const query = await restore();

  // For now the server takes the laptop for live, so no other device may write.
  expect(await laptop.read(id)).toEqual(["From the laptop", "From the desk"]);
  await expect(desk.anotherProcess().start("Draft")).rejects.toMatchObject(rolledBack);
  await expect(desk.say(id, "Draft")).rejects.toMatchObject(rolledBack);
  await expect(phone.read(id)).rejects.toMatchObject(refusal("device_unknown", /device that is older than the backup/));

  expect(await desk.devices.acceptRestore()).toMatchObject({
    devicesRepaired: true,
    shortened: [id],
    lost: [],
    refused: [],
  });
  expect(desk.account.view.log.generation).toBe(3);
  expect(await staleRows(query)).toBe(0);
  await expect(laptop.read(id)).rejects.toMatchObject({ code: "device_revoked" });
  await phone.say(id, "From the phone");
  expect(await desk.read(id)).toEqual(["From the laptop", "From the desk", "From the phone"]);
  expect(await desk.statuses()).toEqual({ desk: "live", laptop: "revoked", phone: "live" });
});

test("what a revoked device writes to a restored server stays closed, and does not hold up the repair", async () => {
  const { team, front, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  const [spoiled, clean] = [await desk.start("One"), await desk.start("Two")];
  const restore = await backUp(team, front);
  await desk.devices.revoke(laptop.id);
  const query = await restore();
  await laptop.say(spoiled, "From the thief");

  expect(await desk.devices.acceptRestore({ trustRevoked: true })).toMatchObject({
    devicesRepaired: true,
    refused: [spoiled],
  });
  await expect(desk.read(spoiled)).rejects.toMatchObject(refusal("history_tampered", /after it was revoked/));
  expect(await desk.read(clean)).toEqual(["Two"]);
  expect(await staleRows(query)).toBe(0);
});

test("a Conversation that another device carried on after a restore can still be accepted", async () => {
  const { team, front, desk, recover } = await ownerOn(cluster);
  const [laptop, phone] = await Promise.all([recover("laptop"), recover("phone")]);
  const id = await laptop.start("From the laptop");
  const restore = await backUp(team, front);
  await desk.say(id, "After the backup");
  await desk.devices.revoke(laptop.id);
  await restore();
  await phone.say(id, "Unaware", "Still unaware");

  expect(await desk.devices.acceptRestore()).toMatchObject({ devicesRepaired: true, shortened: [id], refused: [] });
  for (const device of [desk, phone])
    expect(await device.read(id)).toEqual(["From the laptop", "Unaware", "Still unaware"]);
});

test("a backup that was taken in the middle of a rotation is repaired too", async () => {
  const { team, front, desk } = await ownerOn(cluster);
  const ids = [await desk.start("One"), await desk.start("Two")];
  let restore: Awaited<ReturnType<typeof backUp>> | undefined;
  front.conduct = async ({ route }, forward) => {
    const answer = await forward();
    if (route === "POST /conversations/:id/reseal") restore ??= await backUp(team, front);
    return answer;
  };
  await desk.devices.rotate();
  await desk.devices.rotate();
  const query = (await restore?.()) as Team["query"];

  expect(await desk.devices.acceptRestore()).toMatchObject({ devicesRepaired: true, shortened: [], refused: [] });
  expect(await Promise.all(ids.map((id) => desk.read(id)))).toEqual([["One"], ["Two"]]);
  expect(await staleRows(query)).toBe(0);
});

test("a loss can be accepted however many rotations have fixed a head since the backup", async () => {
  const { desk } = await ownerOn(cluster);
  const conversationId = await desk.start("One");
  const { account } = desk;
  const { log, keyring } = await account.refresh();
  const options = { signer: account.identity, keep: [desk.id], olderKeys: keyring.all, names: keyring.names };
  const fixing = (from: DeviceLog, seq: number): NewGeneration =>
    rotateAccount(from, { ...options, heads: [{ conversationId, seq, hash: randomId() + randomId() }] });
  let last = fixing(log, 2);
  for (let seq = 3; seq < 70; seq++) last = fixing(last.log, seq);
  await account.appendToLog({ entries: last.log.entries.slice(1), keys: last.keys }, last.log);

  await expect(desk.read(conversationId)).rejects.toMatchObject(rolledBack);
  expect(await desk.devices.acceptRestore()).toMatchObject({
    shortened: [conversationId],
    rotation: { complete: true },
  });
  expect(await desk.read(conversationId)).toEqual(["One"]);
});

test("when a device that missed a revocation repairs first, the one that knows better refuses, and says what to do", async () => {
  const { team, front, desk, recover } = await ownerOn(cluster);
  const [laptop, phone] = await Promise.all([recover("laptop"), recover("phone")]);
  const id = await desk.start("One");
  const restore = await backUp(team, front);
  await phone.devices.rotate();
  await desk.devices.revoke(laptop.id);
  await restore();
  await phone.devices.acceptRestore();

  await expect(desk.say(id, "Two")).rejects.toMatchObject(
    refusal("history_tampered", /revoke every lost device again/),
  );
  const afresh = await recover("desk again");
  await afresh.devices.revoke(laptop.id);
  expect(await afresh.read(id)).toEqual(["One"]);
});
