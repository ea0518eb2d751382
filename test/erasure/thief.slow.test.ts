// The guarantee itself: once an erasure is logged, no copy of the database opens what was deleted.
import { execFile, execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Vault } from "@junior-sealed/client-vault";
import { fromBase64, toBase64, toHex } from "@junior-sealed/crypto-envelope/verify";
import { conversationStateSchema } from "@junior-sealed/protocol";
import { checkErasure, openAdmin } from "@junior-sealed/server";
import { expect, onTestFinished, type TestContext, test } from "vitest";
import { BY, deploy } from "../../apps/server/src/test-support/servers.ts";
import { enrolOwner } from "../devices/test-support/owner.ts";
import { needProgram, scratchFolder } from "../support/environment.ts";
import { findPostgres, needPostgres, startPostgres } from "../support/postgres.ts";
import { waitFor } from "../support/product.ts";
import { workAlone } from "./test-support/alone.ts";
import { eraseAtOnce } from "./test-support/erasing-team.ts";
import { keysInFolder, STORE_KINDS, type StoreKind, sharedKeyStores } from "./test-support/key-stores.ts";
import { markQuarry, ransack } from "./test-support/raw-thief.ts";

const stores = sharedKeyStores();
const nothing = (ciphertexts: number) => ({ keys: 0, events: 0, ciphertexts });

/** A team whose PostgreSQL archives its write-ahead log, and logs every statement with its parameters. */
async function backedUpTeam(context: TestContext, kind: StoreKind) {
  needPostgres(context);
  const store = await stores.newStore(context, kind, 4);
  const [archive, base] = [scratchFolder(), join(scratchFolder(), "base")];
  chmodSync(archive, 0o777);
  const settings = { archive_mode: "on", archive_command: `cp %p ${archive}/%f`, log_statement: "all" };
  const postgres = await startPostgres({ settings });
  onTestFinished(() => postgres.stop());
  const url = await postgres.createDatabase();
  const team = await deploy({ DATABASE_URL: url, ...store.env });
  onTestFinished(team.close);
  const owner = await enrolOwner(team.url, await team.admin.invite("counsel@example.com", BY));

  async function takeBaseBackup(): Promise<void> {
    await postgres.query(url, "analyze");
    const flags = ["--no-sync", "--checkpoint=fast", "--wal-method=none", `--pgdata=${base}`, `--dbname=${url}`];
    await promisify(execFile)(join(findPostgres() as string, "pg_basebackup"), flags);
  }
  /** The base backup and all the log up to now. */
  async function copies(): Promise<string[]> {
    const [{ name }] = await postgres.query<{ name: string }>(url, "select pg_walfile_name(pg_switch_wal()) as name");
    await waitFor(() => !existsSync(join(postgres.dataDir, "pg_wal/archive_status", `${name}.ready`)));
    return [base, archive];
  }
  return { ...owner, store, postgres, url, team, takeBaseBackup, copies };
}

test.for(STORE_KINDS)(
  "a backup and its log open a deleted Conversation until it is erased, and nothing of it afterwards (%s)",
  async (kind, context) => {
    const { desk, store, postgres, url, team, takeBaseBackup, copies } = await backedUpTeam(context, kind);
    const [deleted, held] = [await desk.start("The cap is 4.2 million"), await desk.start("Escrow holds 15 percent")];
    await team.admin.addHold(held, BY);
    await takeBaseBackup();
    await desk.say(deleted, "This one is only in the log");
    const restored = await postgres.restore(await postgres.dump(url));
    const [quarry, kept] = [await markQuarry(desk.account, deleted), await markQuarry(desk.account, held)];
    const { keys } = await desk.account.link.json({ path: `/conversations/${deleted}` }, conversationStateSchema);
    await desk.agent.delete(deleted);

    // Within the restore window a backup still opens, which also proves that the thief can do his job.
    expect(await team.admin.erase(BY)).toEqual({ epoch: 2, destroyed: 0 });
    expect(await ransack(await copies(), store, quarry)).toEqual({ keys: 1, events: 3, ciphertexts: 3 });
    expect(await checkErasure(store.env, restored)).toEqual({ keys: 2, opened: 2 });
    expect(await desk.agent.receipts()).toMatchObject([{ conversationId: deleted, erasedAt: null }]);

    expect(await eraseAtOnce(team)).toEqual({ epoch: 3, destroyed: 2 });
    expect(await desk.agent.receipts()).toMatchObject([{ erasedAt: expect.any(Number), reach: "all_copies" }]);
    const everything = await copies();
    expect(await ransack(everything, store, quarry)).toEqual(nothing(3));
    expect(await checkErasure(store.env, restored)).toEqual({ keys: 2, opened: 0 });
    expect(await checkErasure(store.env, url)).toEqual({ keys: 1, opened: 1 });
    expect(await ransack(everything, store, kept)).toMatchObject({ keys: 1, events: 2 });
    expect(await desk.read(held)).toEqual(["Escrow holds 15 percent"]);

    // The key as the device sent it never reached SQL, though the log does show parameters.
    const [logged, sent] = [readFileSync(postgres.logPath, "latin1"), fromBase64(keys[0].sealed)];
    expect(logged).toContain(deleted);
    for (const spelling of [toHex(sent), toBase64(sent)]) expect(logged).not.toContain(spelling);
  },
);

test.for(STORE_KINDS)(
  "a lost device opens nothing in any backup once its rotation is erased (%s)",
  async (kind, context) => {
    const { desk, pair, store, team, takeBaseBackup, copies } = await backedUpTeam(context, kind);
    const laptop = await pair(desk, "laptop");
    const id = await laptop.start("Exclusivity ends in March");
    const quarry = await markQuarry(laptop.account, id);
    await takeBaseBackup();
    expect(await desk.devices.revoke(laptop.id)).toMatchObject({ complete: true });
    expect(await ransack(await copies(), store, quarry)).toEqual({ keys: 1, events: 2, ciphertexts: 2 });

    await eraseAtOnce(team);
    expect(await ransack(await copies(), store, quarry)).toEqual(nothing(2));
    expect(await desk.read(id)).toEqual(["Exclusivity ends in March"]);
  },
);

function copyOf(folder: string): string {
  const copy = join(scratchFolder(), "copy");
  cpSync(folder, copy, { recursive: true });
  return copy;
}

test("alone, no copy of the database's folder opens a Conversation once `delete` or a rotation has returned", async () => {
  const { account, agent, serverHome, start } = await workAlone();
  const [folder, store] = [join(serverHome, "database"), { keysFor: async () => keysInFolder(serverHome, 4) }];
  const [deleted, kept] = [await start("The cap is 4.2 million"), await start("Escrow holds 15 percent")];
  const [quarry, rotated] = [await markQuarry(account, deleted), await markQuarry(account, kept)];
  const backup = copyOf(folder);
  expect(await ransack([backup], store, quarry)).toEqual({ keys: 1, events: 2, ciphertexts: 2 });

  await agent.delete(deleted);
  expect(await ransack([backup, folder], store, quarry)).toEqual(nothing(2));
  expect(await ransack([backup, folder], store, rotated)).toMatchObject({ keys: 1, events: 2 });
  await agent.devices.rotate();
  expect(await ransack([backup, folder], store, rotated)).toEqual(nothing(2));
  expect(await agent.history(kept)).toHaveLength(2);
});

test("alone, the upgrade rotates once, and leaves no key of the first release in the database's folder", async (context) => {
  needProgram(context, "xz");
  const folder = scratchFolder();
  execFileSync("tar", [
    "--extract",
    "--file",
    join(import.meta.dirname, "../fixtures/0.1.0.tar.xz"),
    "-C",
    folder,
    "alone",
  ]);
  const expected = JSON.parse(readFileSync(join(folder, "alone/expected.json"), "utf8"));
  const beforeUpgrade = copyOf(join(folder, "alone/home/server/database"));
  const { account, agent, serverHome } = await workAlone(await Vault.open(join(folder, "alone/home"), expected));
  const store = { keysFor: async () => keysInFolder(serverHome, 4) };
  const old = await markQuarry(account, expected.id);

  for (let listing = 0; listing < 2; listing++) await agent.conversations();
  expect((await agent.status()).rotation.generation).toBe(3);
  const fresh = await markQuarry(account, expected.id);
  const admin = await openAdmin({ env: {}, home: serverHome });
  await admin.releaseHold(account.view.log.accountId, BY).finally(admin.close);
  await agent.delete(expected.id);

  for (const quarry of [old, fresh]) {
    expect(await ransack([join(serverHome, "database")], store, quarry)).toMatchObject({ keys: 0, events: 0 });
  }
  // What the release deleted, and a copy from before the upgrade, are beyond reach, and the Receipts say so.
  expect(await ransack([beforeUpgrade], store, old)).toMatchObject({ keys: 1 });
  expect(await agent.receipts()).toMatchObject([
    { conversationId: expected.id, erasedAt: expect.any(Number), reach: "since_rotation" },
    { erasedAt: null, reach: "none" },
  ]);
});
