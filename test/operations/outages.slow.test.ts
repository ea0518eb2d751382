import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { encodeAppend } from "@junior-sealed/protocol";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import type { App } from "../../apps/server/src/http/guards.ts";
import { listen } from "../../apps/server/src/http/listen.ts";
import { SILENT } from "../../apps/server/src/log.ts";
import { startServer } from "../../apps/server/src/start-server.ts";
import { pending, send } from "../../apps/server/src/test-support/device.ts";
import { BY, useCluster as sharedCluster, type Team } from "../../apps/server/src/test-support/servers.ts";
import { scratchFolder } from "../support/environment.ts";
import { teamServer } from "../support/product.ts";
import { mockModel } from "../support/suite.ts";
import { enrolDevice, note, reopen, startNotes } from "./test-support/devices.ts";
import { atPort, startSwitchboard } from "./test-support/switchboard.ts";

const { team, postgres } = sharedCluster();

test("while the database is down the device says so, and what the user wrote lands afterwards", async () => {
  const { url, admin } = await team();
  const account = await enrolDevice(url, await admin.invite("counsel@example.com", BY));
  const notes = await startNotes(account);
  await postgres().halt();
  // The device tries for twenty seconds before it says so, which here pass quickly.
  const [start, now] = [Date.now(), Date.now.bind(Date)];
  const clock = vi.spyOn(Date, "now").mockImplementation(() => start + (now() - start) * 50);
  const refused = await notes.append(note("during")).catch((error: unknown) => error);
  clock.mockRestore();
  await postgres().restart();
  expect(refused).toMatchObject({ code: "server_unavailable", message: expect.stringContaining("its database") });
  const later = await reopen(account, notes.id);
  await later.flush();
  await later.settle();
  expect(later.events).toEqual(["start", "during"]);
});

test("a database that goes silent gets an error in time, and its stuck connections are not used again", async () => {
  const line = await startSwitchboard(() => postgres().port);
  const servers = await team();
  const { url } = await servers.replica({
    DATABASE_URL: `${atPort(servers.databaseUrl, line.port)}?query_timeout=1500`,
  });
  const device = (await servers.enrol()).at(url);
  const conversation = await device.startConversation();
  const append = conversation.seal(device);
  // One connection for each request below, so that none waits for a new one.
  await vi.waitUntil(async () => {
    await Promise.all(Array.from({ length: 6 }, () => device.send("GET /account")));
    return line.connections() > 3;
  }, 30_000);
  line.silent = true;
  const answers = await Promise.all([
    conversation.post(device, append),
    device.send("POST /account/purge"),
    send(url, "GET /readyz"),
  ]);
  expect(answers.map(({ code }) => code)).toEqual(Array(3).fill("server_unavailable"));
  line.silent = false;
  expect((await conversation.post(device, append)).json.seq).toBe(1);
  expect((await device.send("POST /account/purge")).code).toBe("ok");
});

test("a server whose database takes no writes is not ready", async () => {
  const { url, query } = await team();
  expect((await send(url, "GET /readyz")).status).toBe(200);
  await query("alter system set default_transaction_read_only = on");
  onTestFinished(async () => {
    await query("alter system reset default_transaction_read_only");
    await query("select pg_reload_conf()");
  });
  await query("select pg_reload_conf()");
  await vi.waitUntil(async () => (await send(url, "GET /readyz")).code === "server_unavailable", 30_000);
});

test("a request for the lease that was given up does not take it from the request that replaced it", async () => {
  const servers = await team();
  const device = await servers.enrol();
  const conversation = await device.startConversation();
  const line = await startSwitchboard(() => Number(new URL(servers.url).port));
  const blocker = new pg.Client(servers.databaseUrl);
  await blocker.connect();
  onTestFinished(() => blocker.end());
  await blocker.query("begin; select from junior_conversations for update");
  const givenUp = device.at(atPort(servers.url, line.port).slice(0, -1)).send(`PUT ${conversation.path}/lease`, {});
  const waiting = "select from pg_stat_activity where wait_event_type = 'Lock'";
  await vi.waitUntil(async () => (await servers.query(waiting)).length, 30_000);
  line.cut();
  await expect(givenUp).rejects.toThrow();
  await send(servers.url, "GET /readyz");
  // As if the retry had gone through another replica and come first.
  await blocker.query("update junior_conversations set lease_fence = 1, lease_device_id = $1", [
    Buffer.from(device.id, "hex"),
  ]);
  await blocker.query("commit");
  await vi.waitUntil(() => servers.logged.join().includes("/lease"), 30_000);
  expect((await device.send(`PUT ${conversation.path}/lease`, { fence: 1 })).code).toBe("ok");
});

/** The team's routes on another port, with half a second's patience. */
async function impatientPort({ env, home }: Team, onApp: (app: App) => void = () => {}): Promise<number> {
  let served: App | undefined;
  const routes = (app: App): void => {
    served = app;
    onApp(app);
  };
  onTestFinished((await startServer({ env, home, port: 0, log: SILENT, routes })).close);
  const listener = await listen(served as App, { host: "127.0.0.1", port: 0, patienceMs: 500 });
  onTestFinished(listener.close);
  return Number(new URL(listener.url).port);
}

test("a client that sends too slowly is told so, holds nobody up, and can send the same event again", async () => {
  const servers = await team();
  const device = await servers.enrol();
  const conversation = await device.startConversation();
  const [append, port] = [conversation.seal(device), await impatientPort(servers)];
  const body = encodeAppend(append);
  const head = `POST /v1${conversation.path}/events HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${device.token}\r\n`;
  // More of them than the server has connections to its database.
  const answers = Array.from({ length: 12 }, () => {
    const socket = connect(port, "127.0.0.1");
    socket.write(`${head}content-length: ${body.length}\r\n\r\n`);
    socket.write(body.subarray(0, -1));
    return text(socket);
  });
  expect(await conversation.read(device)).toHaveLength(1);
  for (const answer of await Promise.all(answers)) expect(answer).toMatch(/^HTTP\/1.1 408 .*"request_too_slow"/s);
  expect(await conversation.read(device)).toHaveLength(1);
  expect((await conversation.post(device, append)).json.seq).toBe(1);
});

test("a client that stops reading is let go", async () => {
  const servers = await team();
  const device = await servers.enrol();
  const conversation = await device.startConversation();
  await conversation.append(device, pending(undefined, Buffer.alloc(4_000_000)));
  let served: Socket | undefined;
  const port = await impatientPort(servers, (app) =>
    app.get("/watch", (c) => {
      served = c.env?.incoming?.socket;
      return c.body(null, 204);
    }),
  );
  const ask = (path: string): string =>
    `GET ${path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${device.token}\r\n\r\n`;
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  // More than the system's buffers hold.
  socket.write(ask("/watch") + ask(`/v1${conversation.path}/events`).repeat(4));
  await vi.waitUntil(() => served?.destroyed, 30_000);
  expect(await conversation.read(device)).toHaveLength(2);
});

test("a provider's 429 is waited out, or else named, and the question is kept", async () => {
  const limited = (seconds: string): object => ({ error: { status: 429, headers: { "retry-after": seconds } } });
  const replies = [limited("3600"), limited("0"), { text: "Clause 9 caps it." }];
  const provider = await mockModel(() => replies.shift() ?? "Unexpected");
  const server = await teamServer({ ...provider.env, DATABASE_URL: await postgres().createDatabase() });
  const device = await server.enrol();
  const failed = await device.run(["chat", "--folder", scratchFolder(), "-p", "What is the cap?", "--json"]);
  expect(failed).toMatchObject({ code: 1, json: { status: "failed", error: { code: "model_rate_limited" } } });
  const next = await device.json(["chat", "--conversation", failed.json.conversationId, "-p", "Try again"]);
  expect(next).toMatchObject({ status: "completed", reply: "Clause 9 caps it." });
  expect(provider.requests.at(-1)?.body).toContain("What is the cap?");
});
