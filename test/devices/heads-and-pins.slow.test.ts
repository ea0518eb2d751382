// No Conversation is closed for good by a revocation, a later release or a damaged file, and none vanishes unnoticed.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listConversations } from "@junior-sealed/client-vault";
import { fromHex } from "@junior-sealed/crypto-envelope/verify";
import { type AccountState, type Draft, type ReceiptPage, STUB_SCHEMAS } from "@junior-sealed/protocol";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { eraseAtOnce, erasingTeam } from "../erasure/test-support/erasing-team.ts";
import { newFileStore } from "../erasure/test-support/key-stores.ts";
import { scratchFolder } from "../support/environment.ts";
import { plant, staleRows, steal, storedHead } from "./test-support/forgery.ts";
import { answer, honest, jsonOf, on, refuse, rewrite } from "./test-support/front.ts";
import { BY, ownerOn, refusal, sharedCluster, type Team } from "./test-support/owner.ts";
import type { TestDevice } from "./test-support/test-device.ts";

const cluster = sharedCluster();
afterEach(() => vi.useRealTimers());

/** A draft that can be signed as a later release would sign it, with a stub that has a new field. */
function fromLaterRelease(type: string): Draft {
  const schemas = STUB_SCHEMAS as Record<string, unknown>;
  const today = schemas[type] as z.ZodType | undefined;
  const stub = { channel: "voice" };
  // Only this very object passes, so what is read back is as unknown as it would be to today's release.
  schemas[type] = { parse: (value: unknown) => (value === stub ? stub : (today ?? z.never()).parse(value)) };
  onTestFinished(() => {
    if (today) schemas[type] = today;
    else delete schemas[type];
  });
  return { type, stub, content: Buffer.from('{"text":"Spoken"}') } as unknown as Draft;
}

const fixedHead = ({ account }: TestDevice, id: string) => [...account.view.log.fixedHeads.values()].at(-1)?.get(id);
const age = ({ query }: Team, id: string) =>
  query("update junior_conversations set last_activity_at = now() - interval '15 days' where id = $1", [fromHex(id)]);

test.for(["user_message", "voice_message"])(
  "an unknown, well-signed %s asks for an upgrade, and its Conversation survives a revocation",
  async (type) => {
    const { team, desk, recover } = await ownerOn(cluster);
    const laptop = await recover("laptop");
    const [id, forged] = [await laptop.start("Known"), await laptop.start("Known")];
    const [draft, loot] = [fromLaterRelease(type), await steal(laptop)];
    for (const target of [id, forged]) await plant(team, loot, target, draft);
    await team.query("update junior_conversation_events set signature = $2 where conversation_id = $1 and seq = 2", [
      fromHex(forged),
      Buffer.alloc(64),
    ]);

    await expect(desk.read(id)).rejects.toMatchObject({ code: "upgrade_needed" });
    await expect(desk.read(forged)).rejects.toMatchObject(refusal("history_tampered", /forged signature/));
    expect(await desk.devices.revoke(laptop.id)).toMatchObject({ complete: true });
    expect(fixedHead(desk, id)).toEqual(await storedHead(team, id));
    expect(await staleRows(team.query)).toBe(0);
    await expect(desk.read(id)).rejects.toMatchObject({ code: "upgrade_needed" });
  },
);

test("a header that cannot be read at all leaves the lost device suspended, and no rotation is signed", async () => {
  const { team, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  const id = await laptop.start("From a later format");
  const setVersion = (version: number) =>
    team.query("update junior_conversation_events set header = set_byte(header, 0, $1) where seq = 1", [version]);
  await setVersion(2);
  await expect(desk.devices.revoke(laptop.id)).rejects.toMatchObject(refusal("upgrade_needed", /already suspended/));
  expect(await desk.statuses()).toEqual({ desk: "live", laptop: "suspended" });

  await setVersion(1);
  await desk.devices.revoke(laptop.id);
  expect(await desk.read(id)).toEqual(["From a later format"]);
});

test("a Conversation that has expired unpurged gets its head, and opens when a Hold brings it back", async () => {
  const { team, front, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  const id = await laptop.start("Written by the lost device");
  await age(team, id);
  // The purge stops while the database's time and the server's disagree.
  await team.query("update junior_audit_head set high_water_at = now() + interval '10 minutes'");

  // A released device cannot see it, and the server does not let it sign without.
  front.conduct = on("GET /account/unpurged", async () => refuse("route_not_found"));
  await expect(desk.devices.revoke(laptop.id)).rejects.toMatchObject({ code: "log_stale" });
  front.conduct = honest;
  await expect(desk.devices.revoke(laptop.id)).rejects.toMatchObject(refusal("clock_skewed", /new keys are in use/));
  expect(await desk.statuses()).toEqual({ desk: "live", laptop: "revoked" });

  await team.admin.addHold(id, BY);
  expect(await desk.read(id)).toEqual(["Written by the lost device"]);
  expect(await desk.devices.finishRotation()).toMatchObject({ complete: true });
});

test("a recovered device notices that a Conversation in the signed log has vanished with no Receipt", async () => {
  const { team, desk, recover, pair } = await ownerOn(cluster);
  const [vanished, deleted, kept] = [await desk.start("One"), await desk.start("Two"), await desk.start("Three")];
  await desk.devices.rotate();
  await desk.agent.delete(deleted);
  await team.query("delete from junior_conversations where id = $1", [fromHex(vanished)]);

  const laptop = await recover("laptop");
  const noReceipt = refusal("history_tampered", /vanished/);
  await expect(laptop.read(vanished)).rejects.toMatchObject(noReceipt);
  expect(await listConversations(laptop.account)).toMatchObject({
    conversations: [{ id: kept }],
    missing: [{ id: vanished, problem: noReceipt }],
    deleted: [deleted],
  });
  // Once the loss is accepted, neither this device nor one that it pairs reports it again.
  expect((await laptop.devices.acceptRestore()).lost).toEqual([vanished]);
  for (const device of [laptop, await pair(laptop, "tablet")])
    expect(await device.agent.conversations()).toMatchObject([{ id: kept }]);
});

test("one damaged pin closes its own Conversation, and blocks no other, no rotation and no deletion", async () => {
  const { desk, pair } = await ownerOn(cluster);
  const damaged = await desk.start("Its pin is damaged");
  const folder = join(desk.vault.home, "vault", "pins");
  const [name] = readdirSync(folder);
  const sound = await desk.start("Sound");
  await desk.agent.release(damaged);
  writeFileSync(join(folder, name), "");

  const device = desk.anotherProcess();
  const problem = refusal("vault_damaged", new RegExp(name));
  expect(await device.agent.conversations()).toMatchObject([{ id: sound }, { id: damaged, problem }]);
  await expect(device.read(damaged)).rejects.toMatchObject(problem);
  expect(await device.read(sound)).toEqual(["Sound"]);
  await device.start("New");
  expect(await device.devices.rotate()).toMatchObject({ complete: true });
  expect(await (await pair(device, "laptop")).read(damaged)).toEqual(["Its pin is damaged"]);
  await device.agent.delete(damaged);
  expect(readdirSync(folder)).not.toContain(name);
});

test("a device ignores fields that a later server adds, at any depth, and can still revoke", async () => {
  const { front, desk, recover } = await ownerOn(cluster);
  const laptop = await recover("laptop");
  const [kept, deleted] = [await laptop.start("Kept"), await desk.start("Deleted")];
  const grow = (_: string, value: unknown) => (value?.constructor === Object ? { ...value, addedLater: 1 } : value);
  const everywhere = async (_: unknown, forward: () => ReturnType<typeof honest>) => {
    const real = await forward();
    return real.status === 200 && real.body[0] === 0x7b ? answer(JSON.parse(JSON.stringify(jsonOf(real), grow))) : real;
  };
  front.conduct = rewrite<AccountState>(
    "GET /account",
    (state) => JSON.parse(JSON.stringify({ ...state, policy: { ...state.policy, allowedModels: ["later/*"] } }, grow)),
    everywhere,
  );

  expect(await desk.devices.revoke(laptop.id)).toMatchObject({ complete: true });
  await desk.agent.delete(deleted);
  expect(await desk.agent.receipts()).toMatchObject([{ conversationId: deleted }]);
  expect(await desk.read(kept)).toEqual(["Kept"]);
  expect(await desk.agent.policy()).not.toHaveProperty("addedLater");
});

test("Receipts last, reach a device that never saw the Conversation, and claim no erasure that is not proven", async () => {
  const { team, front, desk, recover } = await erasingTeam(cluster, newFileStore().env);
  const [erased, waiting] = [await desk.start("One"), await desk.start("Two")];
  await desk.agent.delete(erased);
  await eraseAtOnce(team);
  await desk.agent.delete(waiting);
  const receipts = [
    { conversationId: waiting, erasedAt: null },
    { conversationId: erased, erasedAt: expect.any(Number) },
  ];
  for (const device of [desk.anotherProcess(), await recover("laptop")])
    expect(await device.agent.receipts()).toMatchObject(receipts);

  const lie = (change: (rows: ReceiptPage["receipts"]) => ReceiptPage["receipts"]): void => {
    front.conduct = rewrite<ReceiptPage>("POST /audit/receipts", (page) => ({
      ...page,
      receipts: change(page.receipts),
    }));
  };
  lie(([first, second]) => [first, { ...second, erased: first.erased }]);
  await expect(desk.agent.receipts()).rejects.toMatchObject(refusal("history_tampered", /erasure is not valid/));
  lie(() => []);
  expect(await desk.agent.receipts()).toMatchObject(receipts);
});

test("cached text goes at expiry by the device's own clock with no server, and undo copies wait for the Receipt", async () => {
  const { front, desk } = await ownerOn(cluster);
  const folder = scratchFolder();
  writeFileSync(join(folder, "lease.rtf"), "{\\rtf1 The rent is due monthly.}");
  const conversation = await desk.agent.start({ folder, mode: "read-write", retentionSeconds: 3600 });
  await conversation.callTool("readFile", { path: "lease.rtf" });
  await conversation.callTool("writeFile", { path: "note.txt", content: "Agreed." }, { yes: true });
  await desk.agent.release(conversation.id);
  const holds = (kind: string): boolean =>
    readdirSync(join(desk.vault.home, "vault", kind), { recursive: true, withFileTypes: true }).some((file) =>
      file.isFile(),
    );
  await expect.poll(() => holds("cache"), { timeout: 20_000 }).toBe(true);

  front.conduct = async () => refuse("server_unavailable");
  desk.anotherProcess();
  await new Promise((resolve) => setTimeout(resolve, 300));
  expect(holds("cache")).toBe(true);
  vi.setSystemTime(Date.now() + 3_700_000);
  desk.anotherProcess();
  await expect.poll(() => holds("cache"), { timeout: 20_000 }).toBe(false);
  expect(holds("undo")).toBe(true);
});
