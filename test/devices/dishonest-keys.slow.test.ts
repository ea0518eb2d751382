// The real server behind a front that lies about devices and keys.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { inspectVault } from "@junior-sealed/client-vault";
import {
  countersign,
  createAccount,
  draftEntry,
  type Identity,
  identityFromSeed,
  newPairingCode,
  pairingChannel,
  parseCode,
  randomKey,
  rotateAccount,
  signEntry,
  wrapAccountKey,
} from "@junior-sealed/crypto-envelope/seal";
import { type DeviceLog, keyIdOf } from "@junior-sealed/crypto-envelope/verify";
import { type AccountState, decodeAppend, type SignedEntry } from "@junior-sealed/protocol";
import { expect, test } from "vitest";
import { quickVault } from "../support/quick-vault.ts";
import { steal, stranger } from "./test-support/forgery.ts";
import { answer, type Conduct, honest, on, refuse, rewrite } from "./test-support/front.ts";
import { ownerOn, refusal, sharedCluster } from "./test-support/owner.ts";
import { message } from "./test-support/test-device.ts";

const cluster = sharedCluster();
const tampered = (words: RegExp): object => refusal("history_tampered", words);

/** Shows this device log, and these keys, in place of the real ones. */
function showing(entries: readonly SignedEntry[], keys: Partial<AccountState> = {}, otherwise = honest): Conduct {
  const lie = (state: AccountState, { path }: { path: string }): AccountState => ({
    ...state,
    ...keys,
    entries: entries.slice(Number(path.split("from=")[1])),
    logLength: entries.length,
  });
  return rewrite("GET /account", lie, otherwise);
}

function adding(log: DeviceLog, ghost: Identity, signer: Identity): SignedEntry {
  const body = draftEntry(log, signer.id, { kind: "add", device: ghost.publicKeys });
  return signEntry(body, signer, [countersign(body, ghost)]);
}

test("a ghost device is refused however it is signed, and never gets a key", async () => {
  const { front, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  await desk.devices.revoke(laptop.id);
  const { log } = desk.account.view;
  const ghost = stranger();
  front.seen.length = 0;

  for (const signer of [ghost, { ...ghost, id: desk.id }, laptop.account.identity]) {
    front.conduct = showing([...log.entries, adding(log, ghost, signer)]);
    await expect(desk.devices.rotate()).rejects.toMatchObject(tampered(/none of your devices signed/));
  }
  expect(front.seen.map(({ route }) => route)).not.toContain("POST /account/log");

  const row = { id: ghost.id, sealedName: null, suspended: false, lastSeenAt: null };
  front.conduct = rewrite<AccountState>("GET /account", (state) => ({ ...state, devices: [...state.devices, row] }));
  await desk.devices.rotate();
  expect(await desk.statuses()).toEqual({ desk: "live", laptop: "revoked" });
  const sent = front.seen.filter(({ route }) => route === "POST /account/log");
  expect(sent.map(({ body }) => body.includes(ghost.id))).toEqual([false]);
});

test("a message that is swapped or reflected during pairing adds no device", async () => {
  const { front, desk, pair } = await ownerOn(cluster);
  const vault = await quickVault();
  const hello = Buffer.from(JSON.stringify({ keys: stranger().publicKeys, name: "laptop" }));
  const lies: [slot: number, make: () => Uint8Array][] = [
    [0, () => pairingChannel(newPairingCode()).seal(0, hello)],
    [0, () => hello],
    [1, () => pairingChannel(newPairingCode()).seal(1, hello)],
    [1, () => front.seen.findLast(({ route }) => route === "PUT /pairings/:id/0")?.body as Buffer],
    [2, () => front.seen.findLast(({ route }) => route === "PUT /pairings/:id/1")?.body as Buffer],
  ];
  for (const [slot, make] of lies) {
    front.conduct = on(`PUT /pairings/:id/${slot}`, (_, forward) => forward({ body: Buffer.from(make()) }));
    await expect(pair(desk, "laptop", vault)).rejects.toMatchObject(
      refusal("pairing_failed", /did not come from the holder of the code.*No device was added/),
    );
    expect(await desk.statuses()).toEqual({ desk: "live" });
  }
  front.conduct = honest;
  await pair(desk, "laptop", vault);
  expect(await desk.statuses()).toEqual({ desk: "live", laptop: "live" });
});

test("a device that is being paired cannot be led into the server's own account", async () => {
  const { front, desk, pair } = await ownerOn(cluster);
  const lie = showing(createAccount(stranger(), stranger(), "desk").log.entries);
  front.conduct = (asked, forward) => (asked.from === "laptop" ? lie : honest)(asked, forward);
  await expect(pair(desk, "laptop")).rejects.toMatchObject(tampered(/does not include this device/));
});

test("a wrap that the server made is refused, though it opens, and nothing is written under it", async () => {
  const { front, desk } = await ownerOn(cluster);
  const serversKey = { ...(await desk.account.refresh()).keyring.current, secret: randomKey<"account">() };
  const wrap = wrapAccountKey(serversKey, desk.account.identity.publicKeys);
  front.conduct = rewrite<AccountState>("GET /account", (state) => ({ ...state, wrap }));
  await expect(desk.start("Draft")).rejects.toMatchObject(tampered(/not the one that your devices made/));
  expect(front.seen.map(({ route }) => route)).not.toContain("POST /conversations/:id/events");
});

test("a forged account is refused at recovery, and nothing is saved", async () => {
  const { front, desk, recover, recoveryKey } = await ownerOn(cluster);
  const vault = await quickVault();
  const { publicKeys } = identityFromSeed(parseCode("recovery-key", recoveryKey));
  const [device, impostor] = [stranger(), stranger()];
  const own = createAccount(device, impostor, "desk");
  const wrap = wrapAccountKey(own.accountKey, publicKeys);
  const action = { kind: "create", device: device.publicKeys, recovery: publicKeys } as const;
  const body = draftEntry(undefined, device.id, { ...action, accountKeyHash: own.log.accountKeyHashes[0] as string });
  const { log } = await desk.account.refresh();
  const real = log.entries[0]?.countersignatures[1] as string;
  expect(keyIdOf(publicKeys)).toBe(log.recoveryId);

  const forgeries: [SignedEntry, RegExp][] = [
    [own.entry, /not the one that this recovery key made/],
    [signEntry(body, device, [countersign(body, device), countersign(body, impostor)]), /did not agree to join/],
    [signEntry(body, device, [countersign(body, device), real]), /did not agree to join/],
  ];
  for (const [entry, words] of forgeries) {
    front.conduct = showing([entry], { wrap });
    await expect(recover("laptop", vault)).rejects.toMatchObject(tampered(words));
    expect(vault.read()).toBeNull();
  }
});

test("an old generation is never written under, even by a process that was open before the revocation", async () => {
  const { front, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  const id = await desk.start("Before");
  const window = await desk.anotherProcess().open(id);
  const old = await desk.account.refresh();
  await desk.devices.revoke(laptop.id);
  const { log } = desk.account.view;
  front.seen.length = 0;

  front.conduct = showing(old.log.entries, old.state);
  await expect(window.append(message("After"))).rejects.toMatchObject(refusal("history_rolled_back", /older than/));
  await expect(desk.start("After")).rejects.toMatchObject(refusal("history_rolled_back", /older than/));
  front.conduct = showing(log.entries, { wrap: old.state.wrap });
  await expect(desk.start("After")).rejects.toMatchObject(tampered(/not the one that your devices made/));
  const appends = (): number[] =>
    front.seen
      .filter(({ route }) => route === "POST /conversations/:id/events")
      .map(({ body }) => decodeAppend(body).event.generation);
  expect(appends()).toEqual([]);

  front.conduct = honest;
  await window.flush();
  expect(appends()).toEqual([2]);
  expect(await desk.read(id)).toEqual(["Before", "After"]);
});

test("an old conversation key that is offered as the new one is refused", async () => {
  const { team, front, desk } = await ownerOn(cluster);
  const id = await desk.start("Before");
  const [old] = await team.query<{ sealed: Buffer }>("select sealed from junior_keys.conversation_keys");
  front.conduct = on("POST /conversations/:id/reseal", async () => refuse("server_error"));
  await expect(desk.devices.rotate()).rejects.toMatchObject({ code: "server_error" });
  await team.query("insert into junior_keys.conversation_keys values (decode($1, 'hex'), 2, $2)", [id, old?.sealed]);
  await expect(desk.say(id, "After")).rejects.toMatchObject(tampered(/key does not open/));
});

test("a shortened or forked device log is refused, and the pinned one is kept", async () => {
  const { front, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  const loot = await steal(laptop);
  await desk.devices.revoke(laptop.id);
  const pinned = desk.vault.read()?.log;

  front.conduct = showing(loot.log.entries);
  await expect(desk.devices.list()).rejects.toMatchObject(
    refusal("history_rolled_back", /nothing was read or written/),
  );

  // In the thief's branch, it is the desk that was revoked.
  const options = { signer: loot.identity, keep: [laptop.id], heads: [], olderKeys: [], names: new Map() };
  const fork = rotateAccount(loot.log, options).log;
  for (const { entries } of [fork, rotateAccount(fork, options).log]) {
    front.conduct = showing(entries);
    await expect(desk.devices.list()).rejects.toMatchObject(tampered(/not the one that this device knows/));
    await expect(desk.devices.acceptRestore()).rejects.toMatchObject({ code: "history_tampered" });
    front.conduct = on("POST /tokens", async () => answer({ status: "revoked", entries }));
    await expect(desk.anotherProcess().devices.list()).rejects.toMatchObject({ code: "history_tampered" });
  }
  expect(desk.vault.read()?.log).toEqual(pinned);
});

test("the server's word that a device is revoked erases nothing; a signed entry erases its vault", async () => {
  const { front, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  const id = await laptop.start("Kept");
  const { log } = laptop.account.view;
  const action = { kind: "rotate" as const, keep: [desk.id], recovery: null, accountKeyHash: log.head, heads: [] };
  const forged = signEntry(draftEntry(log, desk.id, action), stranger());

  for (const entries of [[], log.entries, [...log.entries, forged]]) {
    front.conduct = on("POST /tokens", async () => answer({ status: "revoked", entries }));
    await expect(laptop.anotherProcess().read(id)).rejects.toMatchObject(tampered(/none of your devices signed/));
  }
  front.conduct = async () => refuse("device_revoked");
  await expect(laptop.read(id)).rejects.toBeDefined();
  front.conduct = honest;
  expect(await laptop.read(id)).toEqual(["Kept"]);

  await desk.devices.revoke(laptop.id);
  await expect(laptop.read(id)).rejects.toMatchObject(refusal("device_revoked", /keys have been erased/));
  expect(inspectVault(laptop.vault.home)).toBe("revoked");
  expect(existsSync(join(laptop.vault.home, "vault"))).toBe(false);
});

test("a rotation is not called complete on the server's word", async () => {
  const { front, desk } = await ownerOn(cluster);
  await desk.start("Still under the old key");
  front.conduct = on(
    "POST /conversations/:id/reseal",
    async () => answer({}),
    on("POST /account/rotation/finish", async () => answer({ complete: true })),
  );
  await expect(desk.devices.rotate()).rejects.toMatchObject(tampered(/keeps events under an old key/));
});
