// What goes wrong around a key store destroys nothing, and says what to do.
import { copyFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { verifyBundle } from "@junior-sealed/audit";
import { fromHex } from "@junior-sealed/crypto-envelope/verify";
import { checkErasure, openAdmin } from "@junior-sealed/server";
import { describe, expect, test } from "vitest";
import { Device } from "../../apps/server/src/test-support/device.ts";
import { BY, refusal, sharedCluster, type Team } from "../devices/test-support/owner.ts";
import { startPgBouncer } from "../operations/test-support/pgbouncer.ts";
import { scratchFolder } from "../support/environment.ts";
import { freePort } from "../support/postgres.ts";
import { workAlone } from "./test-support/alone.ts";
import { asAdmin, eraseAtOnce, erasingTeam } from "./test-support/erasing-team.ts";
import { newFileStore, newTransitStore, STORE_KINDS, sharedKeyStores } from "./test-support/key-stores.ts";

const cluster = sharedCluster();
const stores = sharedKeyStores();
const stopped = (words: RegExp) => refusal("erasure_stopped", words);

async function copyOf({ databaseUrl }: Team): Promise<{ DATABASE_URL: string }> {
  return { DATABASE_URL: await cluster.postgres().restore(await cluster.postgres().dump(databaseUrl)) };
}

const erasures = async (team: Team) => (await team.audit()).filter(({ kind }) => kind === "erased");

/** What a replica that has just started with these settings answers, for reading a key and for storing one. */
async function answersOf(team: Team, device: Device, settings: NodeJS.ProcessEnv = {}): Promise<[string, string]> {
  const there = device.at((await team.replica(settings)).url);
  const writing = await there.startConversation().then(
    () => "ok",
    (error) => error.message.replace("Refused: ", ""),
  );
  return [(await there.send("GET /conversations")).code, writing];
}

describe.for(STORE_KINDS)("with the %s store", (kind) => {
  test("a rehearsal on a restored copy reads its history, and cannot roll or destroy", async (context) => {
    const store = await stores.newStore(context, kind);
    const team = await cluster.team({ env: store.env });
    const device = await team.enrol();
    await device.startConversation();
    const copy = await copyOf(team);

    await expect(eraseAtOnce(team, copy)).rejects.toMatchObject(stopped(/copied or moved.*server restored/));
    await team.admin.erase(BY);
    await expect(eraseAtOnce(team, copy)).rejects.toMatchObject(stopped(/Another copy.*server restored/));
    expect(await answersOf(team, device, { ...copy, JUNIOR_RESTORE_WINDOW: "0s" })).toEqual([
      "ok",
      "server_unavailable",
    ]);
    expect(team.logged.join()).toContain("store_ahead");

    const rehearsal = { ...copy, JUNIOR_ERASURE_READ_ONLY: "1", JUNIOR_RESTORE_WINDOW: "0s" };
    await asAdmin(team, rehearsal, (admin) => admin.restored(BY));
    await expect(eraseAtOnce(team, rehearsal)).rejects.toMatchObject(stopped(/READ_ONLY/));
    expect(await checkErasure(store.env, copy.DATABASE_URL)).toEqual({ keys: 1, opened: 1 });
    expect(await team.admin.erase(BY)).toEqual({ epoch: 3, destroyed: 0 });
  });

  test("`server restored` takes over, shuts the other copy out, and starts every window again", async (context) => {
    const store = await stores.newStore(context, kind);
    const { team, front, desk } = await erasingTeam(cluster, store.env);
    const id = await desk.start("In the backup");
    await team.admin.erase(BY);
    await team.query("update junior_erasure set running_ms = 6 * 86400000");
    const copy = await copyOf(team);
    for (let roll = 0; roll < 2; roll++) await team.admin.erase(BY);

    expect(await asAdmin(team, copy, (admin) => admin.restored(BY))).toEqual({ purged: 0, keysDropped: 0 });
    await expect(eraseAtOnce(team)).rejects.toMatchObject(stopped(/Another copy/));
    const passDays = (days: number) =>
      cluster
        .postgres()
        .query(copy.DATABASE_URL, "update junior_erasure set running_ms = running_ms + $1", [days * 864e5]);
    await passDays(6);
    expect(await asAdmin(team, copy, (admin) => admin.erase(BY))).toEqual({ epoch: 6, destroyed: 0 });
    await passDays(1);
    // Its own two, and the two that it never knew.
    expect(await asAdmin(team, copy, (admin) => admin.erase(BY))).toEqual({ epoch: 7, destroyed: 4 });
    front.upstream = (await team.replica(copy)).url;
    await desk.devices.acceptRestore();
    expect(await desk.read(id)).toEqual(["In the backup"]);
  });

  test("a backup from before the window restores as an archive, with a record of each key that is dropped", async (context) => {
    const store = await stores.newStore(context, kind);
    const team = await cluster.team({ env: store.env });
    const device = await team.enrol();
    const { id, head } = await device.startConversation();
    const copy = await copyOf(team);
    await eraseAtOnce(team);

    expect(await answersOf(team, device, copy)).toEqual(["server_unavailable", "server_unavailable"]);
    await expect(eraseAtOnce(team, copy)).rejects.toMatchObject(stopped(/older than the restore window/));
    expect(await checkErasure(store.env, copy.DATABASE_URL)).toEqual({ keys: 1, opened: 0 });
    expect(await asAdmin(team, copy, (admin) => admin.restored(BY))).toEqual({ purged: 0, keysDropped: 1 });
    expect(await answersOf(team, device, copy)).toEqual(["ok", "ok"]);

    const dir = join(scratchFolder(), "bundle");
    const { publicKey } = await asAdmin(team, copy, (admin) => admin.audit(dir, BY));
    expect(await verifyBundle(dir, { key: publicKey })).toEqual({ ok: true, findings: [] });
    const records = readFileSync(join(dir, "log.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).record);
    expect(records.filter(({ kind }) => kind === "key_dropped")).toMatchObject([
      { conversationId: id, head, epoch: 1 },
    ]);
  });

  test("another database's store, or none, is refused and left as it is", async (context) => {
    const [ours, theirs] = [await stores.newStore(context, kind), await stores.newStore(context, kind)];
    const [team, other] = [await cluster.team({ env: ours.env }), await cluster.team({ env: theirs.env })];
    const device = await team.enrol();
    await device.startConversation();

    for (const [settings, words] of [
      [theirs.env, /belongs to another database/],
      [{ JUNIOR_ERASURE_STORE: "" }, /no key store is named/],
    ] as const) {
      expect(await answersOf(team, device, settings)).toEqual(["server_unavailable", "server_unavailable"]);
      await expect(asAdmin(team, settings, (admin) => admin.restored(BY))).rejects.toMatchObject(stopped(words));
      await expect(checkErasure(settings, team.databaseUrl)).rejects.toMatchObject(stopped(words));
    }
    await eraseAtOnce(other);
    await expect(asAdmin(team, theirs.env, (admin) => admin.restored(BY))).rejects.toMatchObject(
      stopped(/another database/),
    );
    // Nor does a database that has no erasure yet help itself to a store that is in use.
    const fresh = { ...ours.env, DATABASE_URL: await cluster.postgres().createDatabase() };
    await expect(eraseAtOnce(team, fresh)).rejects.toMatchObject(stopped(/Another copy/));
    expect([await team.admin.erase(BY), await eraseAtOnce(other)]).toMatchObject([{ epoch: 2 }, { epoch: 3 }]);
  });

  test("a store that is lost for good can be replaced, on the administrator's word", async (context) => {
    const [lost, fresh] = [await stores.newStore(context, kind), await stores.newStore(context, kind)];
    const team = await cluster.team({ env: lost.env });
    const device = await team.enrol();
    await device.startConversation();
    await team.admin.erase(BY);

    await expect(asAdmin(team, fresh.env, (admin) => admin.restored(BY))).rejects.toMatchObject(
      stopped(/missing or empty/),
    );
    await expect(team.admin.restored({ ...BY, storeLost: true })).rejects.toMatchObject(
      refusal("invalid_request", /new and empty/),
    );
    expect(await asAdmin(team, fresh.env, (admin) => admin.restored({ ...BY, storeLost: true }))).toMatchObject({
      keysDropped: 1,
    });
    expect(await answersOf(team, device, fresh.env)).toEqual(["ok", "ok"]);
    expect(await eraseAtOnce(team, fresh.env)).toMatchObject({ epoch: 4 });
  });
});

test("a key file that is lost, damaged or stale is never made anew, and all is well once it is back", async () => {
  const store = newFileStore();
  const team = await cluster.team({ env: store.env });
  const device = await team.enrol();
  await device.startConversation();
  const stale = readFileSync(store.path);
  await team.admin.erase(BY);
  const good = readFileSync(store.path);

  for (const [contents, words] of [
    [undefined, /missing or empty.*restore its newest backup/],
    [good.subarray(0, 90), /damaged/],
    [stale, /older than the database/],
  ] as const) {
    if (contents) writeFileSync(store.path, contents);
    else rmSync(store.path);
    expect(await answersOf(team, device)).toEqual(["server_unavailable", "server_unavailable"]);
    await expect(eraseAtOnce(team)).rejects.toMatchObject(stopped(words));
    await expect(team.admin.restored(BY)).rejects.toMatchObject(stopped(words));
    expect(existsSync(store.path) ? readFileSync(store.path) : undefined).toEqual(contents);
  }
  writeFileSync(store.path, good);
  expect(await answersOf(team, device)).toEqual(["ok", "ok"]);
  expect(await erasures(team)).toEqual([]);
});

test("a replica that loses its store while it runs goes on with what exists, and takes no new key", async () => {
  const store = newFileStore();
  const team = await cluster.team({ env: store.env });
  const first = await team.enrol();
  const conversation = await first.startConversation();
  const device = first.at((await team.replica()).url);
  rmSync(store.path);

  expect((await device.send(`GET ${conversation.path}`)).json.keys).toHaveLength(1);
  expect((await conversation.post(device, { event: conversation.seal(device).event })).code).toBe("ok");
  await expect(device.startConversation()).rejects.toThrow("server_unavailable");
  expect((await device.send("GET /retention")).json.erasure.problem).toBe("store_missing");
});

test("a user who is refused for want of the key store is told that it may be the cause", async () => {
  const store = newFileStore();
  const { desk } = await erasingTeam(cluster, store.env);
  rmSync(store.path);

  await expect(desk.start("No key can be stored")).rejects.toMatchObject(refusal("server_unavailable", /key store/));
});

test("keys that come back with the store's own backup are destroyed again at the next start", async () => {
  const store = newFileStore();
  const team = await cluster.team({ env: store.env });
  await (await team.enrol()).startConversation();
  const copy = await copyOf(team);
  await team.admin.erase(BY);
  const backup = join(scratchFolder(), "backup");
  copyFileSync(store.path, backup);
  await team.replica({ JUNIOR_RESTORE_WINDOW: "0s" });
  await expect.poll(() => erasures(team), { timeout: 30_000 }).toHaveLength(1);

  copyFileSync(backup, store.path);
  expect(await checkErasure(store.env, copy.DATABASE_URL)).toEqual({ keys: 1, opened: 1 });
  await team.replica();
  expect(await checkErasure(store.env, copy.DATABASE_URL)).toEqual({ keys: 1, opened: 0 });
});

test("Transit that is down, or that only lets a rehearsal read, stops erasure and never passes for it", async (context) => {
  const transit = await stores.transit(context);
  const store = await newTransitStore(transit);
  const team = await cluster.team({ env: store.env });
  const device = await team.enrol();
  await device.startConversation();

  const down = { JUNIOR_ERASURE_STORE: `transit:http://127.0.0.1:${await freePort()}/v1/transit/keys/${store.name}` };
  expect(await answersOf(team, device, down)).toEqual(["server_unavailable", "server_unavailable"]);
  await expect(eraseAtOnce(team, down)).rejects.toMatchObject(stopped(/Check that it is up/));
  await expect(checkErasure({ ...store.env, ...down }, team.databaseUrl)).rejects.toMatchObject(stopped(/is up/));

  // The two policies of docs/running/erasure.md.
  const rule = (path: string, can: string) => `path "transit/${path}" { capabilities = ["${can}"] }\n`;
  const reading = rule(`keys/${store.name}`, "read") + rule(`decrypt/${store.name}`, "update");
  const writing = reading + rule(`keys/${store.name}/+`, "update") + rule(`datakey/wrapped/${store.name}`, "update");
  async function tokenFor(name: string, policy: string): Promise<NodeJS.ProcessEnv> {
    await transit.ask(`sys/policies/acl/${name}`, { policy });
    const path = join(scratchFolder(), "token");
    writeFileSync(path, `${(await transit.ask("auth/token/create", { policies: [name] })).auth.client_token}\n`);
    return { VAULT_TOKEN: "", VAULT_TOKEN_FILE: path };
  }
  const [reader, copy] = [await tokenFor("reader", reading), await copyOf(team)];
  expect(await checkErasure({ ...store.env, ...reader }, copy.DATABASE_URL)).toEqual({ keys: 1, opened: 1 });
  await expect(asAdmin(team, { ...copy, ...reader }, (admin) => admin.restored(BY))).rejects.toMatchObject(
    stopped(/HTTP 403/),
  );
  expect(await eraseAtOnce(team, await tokenFor("writer", writing))).toEqual({ epoch: 2, destroyed: 1 });
  expect((await transit.ask(`transit/keys/${store.name}`)).data).toMatchObject({ min_available_version: 3 });
  expect(team.logged.join()).not.toContain(store.env.VAULT_TOKEN);
});

test("a Transit key that could be copied, or that rotates by itself, is refused", async (context) => {
  const team = await cluster.team();
  for (const settings of [{ exportable: true }, { derived: true }, { auto_rotate_period: "24h" }]) {
    const { env } = await newTransitStore(await stores.transit(context), settings);
    await expect(eraseAtOnce(team, env)).rejects.toMatchObject(stopped(/not exportable/));
  }
});

test("a clock that jumps a year adds at most a minute to the window, which running time alone ends", async () => {
  const store = newFileStore();
  const { team, desk } = await erasingTeam(cluster, store.env);
  await desk.agent.delete(await desk.start("Soon gone"));
  await team.admin.erase(BY);
  await team.query("update junior_erasure set ticked_at = ticked_at - interval '1 year'");
  expect(await team.admin.erase(BY)).toEqual({ epoch: 3, destroyed: 0 });
  const [{ ms }] = await team.query<{ ms: number }>("select running_ms::int as ms from junior_erasure");
  expect(ms).toBeGreaterThanOrEqual(60_000);
  expect(ms).toBeLessThan(120_000);

  await team.replica({ JUNIOR_RESTORE_WINDOW: "2s" });
  await expect.poll(() => erasures(team), { timeout: 30_000 }).toHaveLength(2);
});

test("a team rolls by itself after a day of running, and only if something was deleted", async () => {
  const { team, desk } = await erasingTeam(cluster, newFileStore().env);
  const epochAfterADay = async (): Promise<number> => {
    await team.query("update junior_erasure set running_ms = running_ms + 86400000");
    const replica = await team.replica({ JUNIOR_RESTORE_WINDOW: "1s" });
    await new Promise((resolve) => setTimeout(resolve, 1500));
    await replica.close();
    return (await team.query<{ epoch: number }>("select epoch from junior_erasure"))[0].epoch;
  };
  const id = await desk.start("Soon gone");
  expect(await epochAfterADay()).toBe(1);
  await desk.agent.delete(id);
  expect(await epochAfterADay()).toBe(2);
  expect(await epochAfterADay()).toBe(2);
});

test("a damaged key closes its own Conversation, and keeps the old erasure key until that is deleted", async () => {
  const { team, desk } = await erasingTeam(cluster, newFileStore().env);
  const [damaged, sound] = [await desk.start("Damaged"), await desk.start("Sound")];
  await team.query(
    "update junior_keys.conversation_keys set sealed = set_byte(sealed, 50, get_byte(sealed, 50) # 1) where conversation_id = $1",
    [fromHex(damaged)],
  );
  await expect(eraseAtOnce(team)).rejects.toMatchObject(stopped(new RegExp(`is damaged.*${damaged}`)));
  expect(await erasures(team)).toEqual([]);
  expect((await desk.agent.conversations()).filter(({ problem }) => problem)).toMatchObject([{ id: damaged }]);
  await desk.agent.delete(damaged);
  expect(await eraseAtOnce(team)).toEqual({ epoch: 3, destroyed: 2 });
  expect(await desk.read(sound)).toEqual(["Sound"]);
});

test("turning erasure on seals the keys that were bare, and the database then refuses a bare one", async () => {
  const { team, front, desk } = await erasingTeam(cluster, {});
  const [early, late] = [await desk.start("Deleted before the rotation"), await desk.start("Deleted after it")];
  expect(await desk.agent.retention()).toMatchObject({ erasure: null });
  const store = newFileStore();
  expect(await eraseAtOnce(team, store.env)).toEqual({ epoch: 1, destroyed: 0 });

  // The replica that is still running has no store.
  await expect(
    (await Device.enrol(team.url, await team.admin.invite("b@example.com", BY))).startConversation(),
  ).rejects.toThrow("server_unavailable");
  const bare = "insert into junior_keys.conversation_keys values ($1, 9, $2, $3)";
  for (const epoch of [0, 1])
    await expect(team.query(bare, [fromHex(late), Buffer.alloc(72), epoch])).rejects.toThrow(/constraint/);

  front.upstream = (await team.replica(store.env)).url;
  expect(await desk.read(late)).toEqual(["Deleted after it"]);
  expect(await desk.agent.retention()).toMatchObject({ erasure: { rotationOwed: "start", problem: null } });
  await desk.agent.delete(early);
  await desk.devices.rotate();
  expect(await desk.agent.retention()).toMatchObject({ erasure: { rotationOwed: null } });
  await desk.agent.delete(late);
  await eraseAtOnce(team, store.env);
  expect(await desk.agent.receipts()).toMatchObject([
    { conversationId: late, reach: "since_rotation", erasedAt: expect.any(Number) },
    { conversationId: early, reach: "none", erasedAt: null },
  ]);
});

test("several processes roll at once behind PgBouncer while keys are being stored, and every key still opens", async (context) => {
  const store = newFileStore();
  const direct = await cluster.postgres().createDatabase();
  const { team, desk } = await erasingTeam(cluster, {
    ...store.env,
    DATABASE_URL: await startPgBouncer(context, direct, 4),
  });
  const ids: string[] = [];
  let rolling = true;
  const writing = (async () => {
    while (rolling) ids.push(await desk.start(`Note ${ids.length}`));
  })();
  const rollFourTimes = async () => {
    for (let roll = 0; roll < 4; roll++) await eraseAtOnce(team);
  };
  await Promise.all([rollFourTimes(), rollFourTimes(), rollFourTimes()]).finally(() => {
    rolling = false;
  });
  await writing;
  expect((await erasures(team)).length).toBeGreaterThanOrEqual(4);
  for (const [n, id] of ids.entries()) expect(await desk.read(id)).toEqual([`Note ${n}`]);
});

test("a backup without its keys restores, with erasure on", async () => {
  const { team, desk } = await erasingTeam(cluster, newFileStore().env);
  await desk.start("Not in the archive");
  const postgres = cluster.postgres();
  const copy = {
    DATABASE_URL: await postgres.restore(await postgres.dump(team.databaseUrl, "--exclude-schema=junior_keys")),
  };
  expect(await checkErasure(team.env, copy.DATABASE_URL)).toEqual({ keys: 0, opened: 0 });
  await asAdmin(team, copy, (admin) => admin.restored(BY));
  const dir = join(scratchFolder(), "bundle");
  expect((await asAdmin(team, copy, (admin) => admin.audit(dir, BY))).findings).toEqual([]);
});

test("alone, a missing key file is named at once, and is not made anew", async () => {
  const first = await workAlone();
  const id = await first.start("Still here");
  await first.embedded.close();
  const path = join(first.serverHome, "erasure.keys");
  renameSync(path, `${path}-moved`);

  const { agent } = await workAlone(first.account.vault);
  await expect(agent.conversations()).rejects.toMatchObject(refusal("server_unavailable", /missing.*erasure\.keys/));
  expect(existsSync(path)).toBe(false);
  renameSync(`${path}-moved`, path);
  expect(await agent.conversations()).toMatchObject([{ id }]);
});

test.for([
  [{ JUNIOR_ERASURE_STORE: "/keys" }, /file:PATH or transit:URL/],
  [{ JUNIOR_ERASURE_STORE: "transit:https://vault.example.com/junior", VAULT_TOKEN: "t" }, /v1\/transit\/keys/],
  [{ JUNIOR_ERASURE_STORE: "transit:http://vault.example.com/v1/transit/keys/junior", VAULT_TOKEN: "t" }, /https/],
  [{ JUNIOR_ERASURE_STORE: "transit:https://vault.example.com/v1/transit/keys/junior" }, /VAULT_TOKEN/],
  [{ JUNIOR_RESTORE_WINDOW: "a week" }, /such as 7d/],
  [{ JUNIOR_ERASURE_READ_ONLY: "true" }, /1 or 0/],
] as const)("the setting %o is refused before anything is opened", async ([env, words]) => {
  await expect(openAdmin({ env, home: scratchFolder() })).rejects.toMatchObject(refusal("invalid_setting", words));
});
