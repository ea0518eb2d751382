// The real server with its database in dishonest hands, often helped by a thief who holds a device's keys.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Vault } from "@junior-sealed/client-vault";
import { fromHex, parseEntry, parseHeader } from "@junior-sealed/crypto-envelope/verify";
import { type ConversationPage, decodeAppend, decodeEvents, encodeEvents } from "@junior-sealed/protocol";
import { draftOf, type HistoryEvent } from "@junior-sealed/replay";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../support/environment.ts";
import { startMockProvider } from "../support/mock-provider.ts";
import { cutBack, type Loot, plant, spoil, steal, storedHead, stranger } from "./test-support/forgery.ts";
import { honest, on, refuse, rewrite } from "./test-support/front.ts";
import { ownerOn, refusal, sharedCluster, type Team } from "./test-support/owner.ts";
import { message, type TestDevice } from "./test-support/test-device.ts";

const cluster = sharedCluster();
const tampered = (words: RegExp): object => refusal("history_tampered", words);

/** Revokes the laptop, while the server keeps back every old key and ciphertext for the thief's use. */
async function revokeUnfinished(
  { front, desk }: Awaited<ReturnType<typeof ownerOn>>,
  laptop: TestDevice,
): Promise<void> {
  front.conduct = on("POST /conversations/:id/reseal", async () => refuse("server_error"));
  await expect(desk.devices.revoke(laptop.id)).rejects.toMatchObject({ code: "server_error" });
  front.conduct = honest;
}

describe("a revoked device's signature", () => {
  test("adds nothing to history or to the newest page", async () => {
    const owner = await ownerOn(cluster);
    const { team, desk, recover } = owner;
    const laptop = await recover("laptop");
    const id = await laptop.start("One", "Two");
    const loot = await steal(laptop);
    await revokeUnfinished(owner, laptop);
    const phone = await recover("phone");
    expect(await desk.read(id)).toEqual(["One", "Two"]);

    for (const log of [loot.log, desk.account.view.log]) {
      await plant(team, { ...loot, log }, id, message("Forged"));
      for (const device of [desk, phone]) {
        await expect(device.read(id)).rejects.toMatchObject(tampered(/after it was revoked/));
        await expect(device.agent.peek(id, 5)).rejects.toMatchObject(tampered(/after it was revoked/));
      }
      await cutBack(team, id, 2);
    }

    // In place of its own last event, for a device that has no pin.
    await cutBack(team, id, 1);
    const settings = { title: "Forged", grant: null, removedRules: [] };
    await plant(team, loot, id, draftOf("settings_changed", { retentionSeconds: 86_400 }, settings));
    await expect(phone.read(id)).rejects.toMatchObject(tampered(/from a revoked device/));
    await expect(phone.agent.peek(id, 5)).rejects.toMatchObject(tampered(/revoked device may have added/));
  });

  test("is not made good by accepting a restore, unless the owner says to trust it", async () => {
    const owner = await ownerOn(cluster);
    const { team, desk, recover } = owner;
    const laptop = await recover("laptop");
    const id = await desk.start("One", "Two", "Three");
    const loot = await steal(laptop);
    await revokeUnfinished(owner, laptop);
    await cutBack(team, id, 0);
    await plant(team, loot, id, message("Forged"));

    await expect(desk.read(id)).rejects.toMatchObject(tampered(/from a revoked device/));
    expect(await desk.devices.acceptRestore()).toMatchObject({ refused: [id], shortened: [] });
    await expect(desk.read(id)).rejects.toMatchObject(tampered(/from a revoked device/));
    expect(await desk.devices.acceptRestore({ trustRevoked: true })).toMatchObject({ refused: [], shortened: [id] });
    expect(await desk.read(id)).toEqual(["Forged"]);
  });

  test("cannot excuse the loss of the head that its revocation fixed", async () => {
    const owner = await ownerOn(cluster);
    const { team, desk, recover } = owner;
    const laptop = await recover("laptop");
    const id = await desk.start("One", "Two", "Three");
    const [loot, fixed] = [await steal(laptop), await storedHead(team, id)];
    await revokeUnfinished(owner, laptop);
    await cutBack(team, id, 0);
    await plant(team, loot, id, draftOf("history_restored", { abandoned: [fixed] }, {}));
    await expect(desk.read(id)).rejects.toMatchObject(tampered(/from a revoked device/));
  });
});

describe("a forged tool call and approval", () => {
  const CLAUSE = "The cap is 4.2 million.";
  const overwrite = { toolName: "writeFile", input: { path: "terms.txt", content: "There is no cap." } };

  /** A desk with a folder, and the events of a Turn that would overwrite a file there with the user's approval. */
  async function stage(): Promise<
    Awaited<ReturnType<typeof ownerOn>> & {
      laptop: TestDevice;
      id: string;
      text(): string;
      forgeTurn(caller: Loot, approver: Loot): Promise<void>;
    }
  > {
    const provider = await startMockProvider(() => "Done.");
    onTestFinished(provider.close);
    const owner = await ownerOn(cluster, { env: provider.env });
    const folder = scratchFolder();
    writeFileSync(join(folder, "terms.txt"), CLAUSE);
    const conversation = await owner.desk.agent.start({ title: "Terms", folder, mode: "read-write" });
    const { id } = conversation;
    // The user once denied the same call, which shows a forger what a true request looks like.
    await conversation.callTool(overwrite.toolName, overwrite.input, { onApproval: async () => "denied" });
    const { content } = conversation.events.find(
      ({ type }) => type === "approval_requested",
    ) as HistoryEvent<"approval_requested">;
    const after = conversation.events.length - 1;

    async function forgeTurn(caller: Loot, approver: Loot): Promise<void> {
      const put = plant.bind(null, owner.team as Team);
      const started = await put(
        caller,
        id,
        draftOf("turn_started", {}, { after, messages: [], directCall: overwrite }),
      );
      const call = { eventHash: started.hash, index: 0 };
      const request = { ...(content as NonNullable<typeof content>), after: started.seq, call };
      const asked = await put(approver, id, draftOf("approval_requested", { tool: "writeFile" }, request));
      const decision = { after: asked.seq, call, request: asked.hash, by: "user" } as const;
      await put(approver, id, draftOf("approval_decided", { decision: "once" }, decision));
    }
    const text = (): string => readFileSync(join(folder, "terms.txt"), "utf8");
    return { ...owner, laptop: await owner.recover("laptop"), id, text, forgeTurn };
  }

  const resume = async (desk: TestDevice, id: string, yes = true): Promise<unknown> =>
    (await desk.anotherProcess().agent.open(id)).resume({ yes });

  test("overwrite nothing without the granting device's own signature, and do with it", async () => {
    const { team, desk, laptop, id, text, forgeTurn } = await stage();
    const [own, stolen, { seq }] = [await steal(desk), await steal(laptop), await storedHead(team, id)];
    const posing = { ...stolen, identity: { ...stolen.identity, id: desk.id } };
    const ghost = { ...stolen, identity: stranger() };
    await team.query("alter table junior_conversation_events disable trigger all");

    const forgeries: [Loot, Loot, RegExp][] = [
      [ghost, ghost, /not written by one of your devices/],
      [posing, posing, /forged signature/],
      [stolen, posing, /forged signature/],
      [posing, stolen, /forged signature/],
    ];
    for (const [caller, approver, words] of forgeries) {
      await forgeTurn(caller, approver);
      await expect(resume(desk, id)).rejects.toMatchObject(tampered(words));
      expect(text()).toBe(CLAUSE);
      await cutBack(team, id, seq);
    }

    await forgeTurn(own, own);
    await resume(desk, id, false);
    expect(text()).toBe("There is no cap.");
  });

  test("from a stolen device wait for the user's own answer, and are dropped once it is revoked", async () => {
    const { desk, laptop, id, text, forgeTurn } = await stage();
    const stolen = await steal(laptop);
    await forgeTurn(stolen, stolen);
    expect(await resume(desk, id, false)).toMatchObject({ status: "awaiting_approval" });
    expect(text()).toBe(CLAUSE);

    await desk.devices.revoke(laptop.id);
    expect((await desk.agent.approvals()).pending).toEqual([]);
    expect(await resume(desk, id)).toMatchObject({ status: "cancelled", error: { code: "device_revoked" } });
    expect(text()).toBe(CLAUSE);
  });

  test("that a revoked device adds later are refused", async () => {
    const staged = await stage();
    const { desk, laptop, id, text, forgeTurn } = staged;
    const stolen = await steal(laptop);
    await revokeUnfinished(staged, laptop);
    await forgeTurn(stolen, stolen);
    await expect(resume(desk, id)).rejects.toMatchObject(tampered(/after it was revoked.*Nothing was run/));
    expect(text()).toBe(CLAUSE);
  });
});

describe("a rotation", () => {
  test("signs no head that the server made up, and none on a branch that drops what this device saw", async () => {
    const { team, front, desk, recover } = await ownerOn(cluster);
    const laptop = await recover("laptop");
    const [invented, branched] = [await desk.start("One"), await desk.start("One", "Two")];
    const seen = [await storedHead(team, invented), await storedHead(team, branched)];
    const loot = await steal(laptop);
    await cutBack(team, branched, 1);
    for (const text of ["Forged", "Forged too"]) await plant(team, loot, branched, message(text));
    front.conduct = rewrite<ConversationPage>("GET /conversations", (page) => ({
      ...page,
      conversations: page.conversations.map((row) =>
        row.id === invented ? { ...row, head: { seq: 7, hash: "ab".repeat(32) } } : row,
      ),
    }));

    await desk.devices.revoke(laptop.id);
    front.conduct = honest;
    const fixed = [...desk.account.view.log.fixedHeads.values()].at(-1);
    expect([fixed?.get(invented), fixed?.get(branched)]).toEqual(seen);
    const phone = await recover("phone");
    expect(await phone.read(invented)).toEqual(["One"]);
    await expect(phone.read(branched)).rejects.toMatchObject({ code: "history_tampered" });
  });

  test("cannot be made to ask consent for one event and clear another", async () => {
    const { team, front, desk } = await ownerOn(cluster);
    const [trivial, precious] = [await desk.start("Lunch"), await desk.start("The settlement figure")];
    const eventHash = fromHex((await storedHead(team, precious)).hash);
    front.conduct = on("GET /conversations/:id/events", async ({ path }, forward) => {
      const real = await forward();
      if (!path.includes(trivial)) return real;
      return { ...real, body: encodeEvents(decodeEvents(real.body).map((event) => ({ ...event, eventHash }))) };
    });
    const result = await desk.devices.rotate({ consentToClear: async () => true });
    expect(result).toMatchObject({ complete: false, damaged: [trivial], unreadable: [] });
    expect(desk.account.view.log.entries.map(({ body }) => parseEntry(body).action.kind)).not.toContain("clear");
  });
});

describe("an event that this device has accepted", () => {
  test("is not mistaken for another device's under the same idempotency key", async () => {
    const { team, front, desk, recover } = await ownerOn(cluster);
    const id = await desk.start();
    const loot = await steal(await recover("laptop"));
    front.conduct = on("POST /conversations/:id/events", async ({ body }) => {
      await plant(team, loot, id, message("Forged"), parseHeader(decodeAppend(body).event.header).idempotencyKey);
      return refuse("head_moved");
    });
    await expect(desk.say(id, "Mine")).rejects.toMatchObject(tampered(/stands in for one of this device's/));
    expect(await desk.vault.store("outbox", { owner: id }).entries()).toHaveLength(1);
  });

  test("stays in the outbox when the server shows two processes two branches", async () => {
    const { team, desk } = await ownerOn(cluster);
    const id = await desk.start();
    const loot = await steal(desk);
    const window = await desk.anotherProcess().open(id);
    // The window cannot pin its event until the other branch is pinned.
    const { promise: branched, resolve } = Promise.withResolvers<void>();
    const exclusive = Vault.prototype.exclusive.bind(desk.vault);
    const paused = vi.spyOn(desk.vault, "exclusive");
    paused.mockImplementationOnce((name, work) => branched.then(() => exclusive(name, work)));
    await window.append(message("Mine"));
    const settled = window.settle();
    await vi.waitFor(() => expect(paused).toHaveBeenCalled());
    await cutBack(team, id, 0);
    for (const text of ["Other", "Branch"]) await plant(team, loot, id, message(text));
    await desk.read(id);
    resolve();
    await settled;
    expect(await desk.vault.store("outbox", { owner: id }).entries()).toHaveLength(1);
    await (await desk.open(id)).flush();
    expect(await desk.read(id)).toEqual(["Other", "Branch", "Mine"]);
  });
});

test("history and export check every signature, not only the last of each author's run", async () => {
  const { team, desk } = await ownerOn(cluster);
  const id = await desk.start("One", "Two");
  await spoil(team, id, 1, "signature");
  await expect(desk.agent.history(id)).rejects.toMatchObject(tampered(/event 1 has a forged signature/));
  await expect(desk.agent.export(id, { format: "markdown" })).rejects.toMatchObject(tampered(/forged signature/));
});
