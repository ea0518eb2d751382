// The device's side of the audit log: what a Receipt drops, and what a dishonest server cannot make it drop.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listConversations } from "@junior-sealed/client-vault";
import { randomKey, signDeletion } from "@junior-sealed/crypto-envelope/seal";
import { auditSigner, fromHex } from "@junior-sealed/crypto-envelope/verify";
import type { Proofs, Receipt } from "@junior-sealed/protocol";
import { expect, onTestFinished, test } from "vitest";
import { openAgent } from "../../packages/agent/src/index.ts";
import { openDatabase, recordAudit } from "../../packages/server-store/src/index.ts";
import { scratchFolder } from "../support/environment.ts";
import { PASSPHRASE } from "../support/quick-vault.ts";
import { storedHead, stranger } from "./test-support/forgery.ts";
import { honest, on, refuse, rewrite } from "./test-support/front.ts";
import { BY, type Owner, ownerOn, refusal, sharedCluster, type Team } from "./test-support/owner.ts";
import { embedded, type TestDevice } from "./test-support/test-device.ts";

const cluster = sharedCluster();
const tampered = (words: RegExp): object => refusal("history_tampered", words);
const DAY = 86_400;
const KINDS = ["cache", "grants", "outbox", "pins", "undo"];

/** The kinds of sealed file that the vault holds any of. */
function keptOn({ vault }: TestDevice): string[] {
  const files = readdirSync(join(vault.home, "vault"), { recursive: true, withFileTypes: true });
  return KINDS.filter((kind) => files.some((file) => file.isFile() && file.parentPath.includes(join("vault", kind))));
}

/** A Conversation that leaves every kind of file on the desk. */
async function workIn({ desk, front }: Owner): Promise<{ id: string; folder: string }> {
  const folder = scratchFolder();
  writeFileSync(join(folder, "terms.txt"), "The cap is 4.2 million.");
  writeFileSync(join(folder, "lease.rtf"), "{\\rtf1 The rent is due monthly.}");
  const conversation = await desk.agent.start({ title: "Terms", folder, mode: "read-write" });
  await conversation.callTool("readFile", { path: "lease.rtf" });
  await conversation.callTool("writeFile", { path: "terms.txt", content: "The cap is 5 million." }, { yes: true });
  await desk.agent.release(conversation.id);
  front.conduct = on("POST /conversations/:id/events", async () => refuse("server_error"));
  await expect(desk.say(conversation.id, "Never sent")).rejects.toMatchObject({ code: "server_error" });
  front.conduct = honest;
  await expect.poll(() => keptOn(desk), { timeout: 20_000 }).toEqual(KINDS);
  return { id: conversation.id, folder };
}

const removeRows = ({ query }: Team, id: string): Promise<unknown> =>
  query("delete from junior_conversations where id = $1", [fromHex(id)]);

/** Puts a Receipt in the real audit log, under the real audit key, as the server's operator could. */
async function issue(team: Team, receipt: Omit<Receipt, "time">): Promise<void> {
  const { db, close } = await openDatabase({ url: team.databaseUrl });
  await db.transaction((tx) => recordAudit(tx, receipt)).finally(close);
  await team.query(
    `insert into junior_tombstones (conversation_id, account_id, position) select $1, $2, max(position) from junior_audit_log
    on conflict (conversation_id) do update set position = excluded.position`,
    [fromHex(receipt.conversationId), fromHex(receipt.accountId)],
  );
}

async function problemWith(device: TestDevice, id: string): Promise<unknown> {
  return (await listConversations(device.account)).missing.find((row) => row.id === id)?.problem;
}

test("a deletion on another device drops this one's grant, cache, undo copies and outbox, and leaves the folder", async () => {
  const owner = await ownerOn(cluster);
  const { id, folder } = await workIn(owner);
  const laptop = await owner.recover("laptop");
  expect(await laptop.agent.delete(id)).toMatchObject({ reason: "deleted", request: { deviceId: laptop.id } });

  const agent = await openAgent({ home: owner.desk.vault.home, env: {}, embedded, passphrase: PASSPHRASE });
  onTestFinished(() => agent.close());
  expect(await agent.conversations()).toEqual([]);
  expect(keptOn(owner.desk)).toEqual([]);
  expect(readFileSync(join(folder, "terms.txt"), "utf8")).toBe("The cap is 5 million.");
  await expect(agent.open(id)).rejects.toMatchObject({ code: "conversation_expired" });
});

test("expiry drops the same, without waiting for the server's next purge; a Hold keeps them", async () => {
  const owner = await ownerOn(cluster);
  const { team, desk } = owner;
  const { id } = await workIn(owner);
  await team.admin.addHold(id, BY);
  await (await desk.agent.open(id)).update({ retentionSeconds: 1 });
  await desk.agent.release(id);
  await expect
    .poll(async () => (await desk.agent.conversations())[0]?.expiresAt ?? 0, { timeout: 20_000 })
    .toSatisfy((at) => Number(at) < Date.now());
  expect(keptOn(desk)).toEqual(expect.arrayContaining(["cache", "grants", "pins", "undo"]));

  await team.admin.releaseHold(id, BY);
  await expect(desk.read(id)).rejects.toMatchObject({ code: "conversation_expired" });
  expect(keptOn(desk)).toEqual([]);
});

test("a Conversation that vanishes, or has a forged Receipt, is reported, and nothing is dropped", async () => {
  const owner = await ownerOn(cluster);
  const { team, front, desk } = owner;
  const laptop = await owner.recover("laptop");
  const { id } = await workIn(owner);
  await desk.devices.revoke(laptop.id);
  const head = await storedHead(team, id);
  await removeRows(team, id);
  await expect(desk.read(id)).rejects.toMatchObject(tampered(/vanished from the server with no Receipt/));
  expect(await desk.agent.conversations()).toMatchObject([{ id, problem: { code: "history_tampered" } }]);

  const subject = { accountId: desk.account.view.log.accountId, conversationId: id };
  const base = { kind: "purged", ...subject, head, lastActivityAt: Date.now(), retentionSeconds: 14 * DAY } as const;
  const deletedBy = (signer: TestDevice["account"]["identity"], about = subject): Omit<Receipt, "time"> => ({
    ...base,
    reason: "deleted",
    request: signDeletion(signer, about, Date.now()),
  });
  const expired = { ...base, reason: "expired", request: null } as const;
  const invalid = tampered(/Receipt .* is not valid/);
  const forgeries: [Omit<Receipt, "time">, object][] = [
    [expired, invalid],
    [{ ...expired, reason: "deleted" }, invalid],
    [{ ...expired, reason: "account_reset" }, invalid],
    [deletedBy(stranger()), invalid],
    [deletedBy({ ...stranger(), id: desk.id }), invalid],
    [deletedBy(desk.account.identity, { ...subject, conversationId: "0".repeat(32) }), invalid],
    [deletedBy(laptop.account.identity), tampered(/in the name of a revoked device/)],
    [
      { ...deletedBy(desk.account.identity), head: { ...head, seq: 1 } },
      refusal("history_rolled_back", /without events that this device had seen/),
    ],
  ];
  for (const [receipt, problem] of forgeries) {
    await issue(team, receipt);
    expect(await problemWith(desk, id)).toMatchObject(problem);
    expect(keptOn(desk)).toEqual(KINDS);
  }

  // A true one counts, but only from inside the log.
  await issue(team, deletedBy(desk.account.identity));
  front.conduct = rewrite<Proofs>("POST /audit/proofs", (proofs) => ({
    ...proofs,
    receipts: proofs.receipts.map((proven) => ({ ...proven, record: `${proven.record} ` })),
  }));
  expect(await problemWith(desk, id)).toMatchObject(invalid);
  expect(keptOn(desk)).toEqual(KINDS);
  front.conduct = honest;
  expect(await problemWith(desk, id)).toBeUndefined();
  expect(keptOn(desk)).toEqual([]);
});

test("one bad Receipt does not keep what was deleted elsewhere on the device", async () => {
  const owner = await ownerOn(cluster);
  const { team, desk } = owner;
  const [forged, { id }] = [await desk.start("One"), await workIn(owner)];
  const head = await storedHead(team, forged);
  await removeRows(team, forged);
  const subject = { accountId: desk.account.view.log.accountId, conversationId: forged };
  const terms = { lastActivityAt: Date.now(), retentionSeconds: DAY, reason: "expired", request: null } as const;
  await issue(team, { kind: "purged", ...subject, head, ...terms });
  await (await owner.recover("laptop")).agent.delete(id);

  expect(await desk.agent.conversations()).toMatchObject([{ id: forged, problem: { code: "history_tampered" } }]);
  expect(keptOn(desk)).toEqual(["pins"]);
});

test("a swapped audit key or a rewritten audit log is reported, also on a device that was paired later", async () => {
  const { team, front, desk, pair } = await ownerOn(cluster);
  await desk.start("One");
  await desk.agent.conversations();
  const pinned = desk.vault.read()?.audit;
  const signedBy = (seed: Uint8Array, change: Partial<Proofs["checkpoint"]> = {}): typeof honest =>
    rewrite<Proofs>("POST /audit/proofs", (proofs) => {
      const { publicKey, signCheckpoint } = auditSigner(seed);
      return { ...proofs, publicKey, checkpoint: signCheckpoint({ ...proofs.checkpoint, ...change }) };
    });
  const auditProblem = async ({ account }: TestDevice): Promise<unknown> =>
    (await listConversations(account)).auditProblem;

  front.conduct = signedBy(randomKey());
  const laptop = await pair(desk, "laptop");
  for (const device of [desk, laptop])
    expect(await auditProblem(device)).toMatchObject(tampered(/key that this device has not seen/));
  await expect(desk.devices.acceptRestore()).rejects.toMatchObject(tampered(/key that this device has not seen/));

  const realKey = fromHex(readFileSync(join(team.home, "audit.key"), "utf8").trim());
  for (const change of [{ root: "ab".repeat(32) }, { size: 1 }, { size: pinned?.checkpoint.size as number }]) {
    front.conduct = signedBy(realKey, change);
    expect(await auditProblem(desk)).toMatchObject(refusal("history_rolled_back", /lost or changed records/));
  }
  front.conduct = rewrite<Proofs>("POST /audit/proofs", (proofs) => ({
    ...proofs,
    checkpoint: { ...proofs.checkpoint, time: 1 },
  }));
  expect(await auditProblem(desk)).toMatchObject(tampered(/signature is not valid/));
  expect(desk.vault.read()?.audit).toEqual(pinned);

  front.conduct = honest;
  expect(await auditProblem(desk)).toBeUndefined();
});
