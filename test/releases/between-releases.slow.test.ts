// A team upgrades its server and its laptops on different days, so each release must work with today's, both ways.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { docx } from "../../packages/local-tools/src/test-support/documents.ts";
import { newFileStore } from "../erasure/test-support/key-stores.ts";
import { scratchFolder } from "../support/environment.ts";
import { type Machine, machine, teamServer } from "../support/product.ts";
import { calls, inSteps, mockModel, sharedPostgres } from "../support/suite.ts";
import { recorded, rowAsked } from "../support/table-model.ts";
import { mixedAccount, newAccount, pair, RELEASES, releasedCommand } from "./test-support/releases.ts";

const postgres = sharedPostgres();
// The first test also builds the release.
vi.setConfig({ testTimeout: 900_000 });
const ANSWER = 'The cap is "4.2 million".';
const PASSED = { ok: true, findings: [] };

function contracts(): string {
  const folder = scratchFolder();
  writeFileSync(join(folder, "terms.txt"), "The cap is 4.2 million.");
  return folder;
}

/** A server's settings, with a model behind its relay. */
async function serverSettings(more: NodeJS.ProcessEnv = {}): Promise<NodeJS.ProcessEnv> {
  const turn = inSteps(calls(["readFile", { path: "terms.txt" }]), ANSWER);
  const model = await mockModel((request) =>
    rowAsked(request) ? recorded(["4.2 million", "The cap is 4.2 million"]) : turn(request),
  );
  return {
    DATABASE_URL: await postgres().createDatabase(),
    JUNIOR_SERVER_HOME: scratchFolder(),
    ...model.env,
    ...more,
  };
}

/** One whole Turn with a tool call. Gives the Conversation's id. */
async function review(device: Machine): Promise<string> {
  const turn = await device.json(["chat", "--folder", contracts(), "-p", "What is the cap?"]);
  expect(turn).toMatchObject({ status: "completed", reply: ANSWER });
  return turn.conversationId;
}

/** Every event, verified, as both releases print it. */
async function eventsOn(device: Machine, id: string): Promise<unknown[]> {
  return (await device.json(["history", id])).map(({ seq, type, content }) => ({ seq, type, text: content?.text }));
}

/**
 * What today's device can do that a release cannot. Each gives the id of a Conversation in which it has done that, and
 * the released device must then open it whole. Add a line for each new tool, provider or kind of sealed content.
 */
const NEW_WORK: Record<string, (today: Machine) => Promise<string>> = {
  "a Turn": review,
  "a review table, approved and saved": async (today) => {
    const args = JSON.stringify({ questions: ["What is the cap?"], output: "caps.xlsx" });
    const table = await today.json([
      "tool",
      "reviewTable",
      "--folder",
      contracts(),
      "--mode",
      "read-write",
      "--yes",
      "--args",
      args,
    ]);
    expect(table.details.rows).toMatchObject([{ cells: [{ found: true }] }]);
    return table.conversationId;
  },
  "a search with today's arguments and details": async (today) =>
    (await today.json(["tool", "grep", "--folder", contracts(), "--args", '{"pattern": "cap"}'])).conversationId,
  "tools that it has never heard of, with an approval": async (today) => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "Theirs.docx"), docx("Pay within {-thirty}{+sixty} days.{#Why?}"));
    const run = (tool: string, args: object, ...flags: string[]) =>
      today.json(["tool", tool, "--args", JSON.stringify(args), ...flags]);
    const { conversationId } = await run(
      "searchPassages",
      { query: "payment terms" },
      "--folder",
      folder,
      "--mode",
      "read-write",
    );
    for (const [tool, args] of [
      ["listChanges", {}],
      ["checkDocument", {}],
      ["prepareToSend", { output: "To send.docx", changes: "keep", keepComments: ["0"] }],
      ["redactFile", { output: "Redacted.docx", texts: ["sixty"] }],
      ["writeFile", { path: "Memo.docx", template: "Theirs.docx", content: '"within sixty days", not "in ten days"' }],
      ["answerChanges", { accept: ["all"] }],
    ] as const) {
      const { status } = await run(tool, { path: "Theirs.docx", ...args }, "--conversation", conversationId, "--yes");
      expect(status).toBe("ok");
    }
    return conversationId;
  },
};

describe.for(RELEASES)("release $version", (release) => {
  test("its device works on today's server, with erasure on", async (context) => {
    const device = await machine({}, releasedCommand(context, release));
    const server = await teamServer(await serverSettings({ ...newFileStore().env, JUNIOR_RESTORE_WINDOW: "0s" }));
    const { recoveryKey } = await newAccount(server, device);
    const [kept, deleted] = [await review(device), await review(device)];
    const events = await eventsOn(device, kept);
    expect(await device.json(["delete", deleted])).toMatchObject({ receipt: { reason: "deleted" } });
    expect(await device.json(["devices", "rotate"])).toEqual({ generation: 2 });
    expect(await server.json(["server", "erase"])).toEqual({ epoch: 2, destroyed: 1 });

    expect(await device.json(["conversations"])).toMatchObject([{ id: kept }]);
    const recovered = await machine({}, releasedCommand(context, release));
    await recovered.json(["init", "--server", server.url, "--recover"], { input: recoveryKey });
    expect(await eventsOn(recovered, kept)).toEqual(events);

    // Its verifier cannot judge erasure, and says so. Today's can.
    const bundle = join(scratchFolder(), "bundle");
    const verify = [
      "audit",
      "verify",
      bundle,
      "--key",
      (await server.json(["server", "audit", "--out", bundle])).publicKey,
    ];
    expect((await device.run([...verify, "--json"])).json.error.message).toMatch(/newer version/);
    expect(await server.json(verify)).toEqual(PASSED);
  });

  test("today's device works on its server, and says that deletion does not reach backups there", async (context) => {
    const server = await teamServer(await serverSettings(), releasedCommand(context, release));
    const device = await machine();
    await newAccount(server, device);
    const [kept, deleted] = [await review(device), await review(device)];
    const events = await eventsOn(device, kept);
    expect(await device.json(["delete", deleted])).toMatchObject({ receipt: { reason: "deleted" }, erasedAt: null });
    expect(await device.json(["devices", "rotate"])).toEqual({ generation: 2 });
    expect(await eventsOn(device, kept)).toEqual(events);
    expect(await device.json(["receipts"])).toMatchObject([{ conversationId: deleted, erasedAt: null }]);
    expect(await device.run(["status"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("does not reach backups"),
    });
  });

  test.for([
    { server: "today's", revoker: "today" },
    { server: "today's", revoker: "released" },
    { server: "its own", revoker: "today" },
    { server: "its own", revoker: "released" },
  ] as const)(
    "the two share an account on $server server, and the $revoker device revokes the other",
    async (setting, context) => {
      const server =
        setting.server === "today's"
          ? await teamServer(await serverSettings(newFileStore().env))
          : await teamServer(await serverSettings(), releasedCommand(context, release));
      const devices = await mixedAccount(context, release, server);
      const [stays, lost] =
        setting.revoker === "today" ? [devices.today, devices.released] : [devices.released, devices.today];
      const [read, unread] = [await review(lost), await review(lost)];
      const events = await eventsOn(lost, unread);
      expect(await eventsOn(stays, read)).toEqual(await eventsOn(lost, read));

      expect(await stays.json(["devices", "revoke", lost.deviceId])).toEqual({ generation: 2 });
      expect(await eventsOn(stays, unread)).toEqual(events);
      expect((await lost.run(["conversations", "--json"])).json.error.code).toBe("device_revoked");
      // Pairing works in this direction too.
      await pair(server, stays, lost);
      expect(await eventsOn(lost, unread)).toEqual(events);
    },
  );

  test("its device opens all that today's can write, and still does after revoking it", async (context) => {
    const server = await teamServer(await serverSettings(), releasedCommand(context, release));
    const { today, released } = await mixedAccount(context, release, server);
    const written = new Map<string, [id: string, events: unknown[]]>();
    for (const [name, work] of Object.entries(NEW_WORK)) {
      const id = await work(today);
      written.set(name, [id, await eventsOn(today, id)]);
    }
    await released.json(["devices", "revoke", today.deviceId]);
    for (const [name, [id, events]] of written) expect(await eventsOn(released, id), name).toEqual(events);
  });

  test("its server works on while another replica is upgraded, and its data and audit bundle open today", async (context) => {
    const settings = await serverSettings();
    const old = await teamServer(settings, releasedCommand(context, release));
    const device = await machine({}, releasedCommand(context, release));
    await newAccount(old, device);
    const before = await review(device);
    const [earlier, later] = [join(scratchFolder(), "earlier"), join(scratchFolder(), "later")];
    const { publicKey } = await old.json(["server", "audit", "--out", earlier]);
    await postgres().query(settings.DATABASE_URL as string, "analyze");
    const samples = () =>
      postgres().query(
        settings.DATABASE_URL as string,
        "select from pg_stats where attname in ('ciphertext', 'sealed', 'wrap')",
      );
    expect(await samples()).not.toEqual([]);

    const upgraded = await teamServer(settings);
    expect(await samples()).toEqual([]);
    const during = await review(device);
    await device.json(["devices", "rotate"]);
    const events = [await eventsOn(device, before), await eventsOn(device, during)];

    // Erasure is turned on too soon. The old replica must store no bare key.
    const store = newFileStore();
    await upgraded.json(["server", "erase"], { env: store.env });
    const refused = await device.run(["chat", "--folder", contracts(), "-p", "Again?", "--json"]);
    expect(refused.code).toBe(1);
    await old.kill();
    await upgraded.kill();
    await upgraded
      .start(["server", "start", "--port", new URL(old.url).port, "--json"], { env: store.env })
      .firstLine();

    const laptop = await machine({ JUNIOR_HOME: device.home });
    expect([await eventsOn(laptop, before), await eventsOn(laptop, during)]).toEqual(events);
    expect(await laptop.json(["conversations"])).toHaveLength(2);
    await upgraded.json(["server", "audit", "--out", later]);
    expect(await laptop.json(["audit", "verify", earlier, "--key", publicKey])).toEqual(PASSED);
    expect(await laptop.json(["audit", "verify", later, "--key", publicKey, "--since", earlier])).toEqual(PASSED);
  });
});
