import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { type Conversation, type Device, pending } from "../test-support/device.ts";
import { deploy, useCluster } from "../test-support/servers.ts";
import { webhookFromEnv } from "./webhook.ts";

const { team } = useCluster();
const TOKEN = "hook-token-5f1c";

interface Channel {
  env: NodeJS.ProcessEnv;
  /** What it does with the next posts: a status, or no answer. */
  answer: number | "hang";
  attempts: number;
  bodies: { text?: string }[];
  /** Resolves to all its lines, once it has this many. */
  lines(count: number): Promise<string[]>;
}

async function startChannel(path = `/services/${TOKEN}`): Promise<Channel> {
  const server = createServer(async (request, response) => {
    const body = (await json(request)) as object;
    channel.attempts++;
    if (channel.answer === 200) channel.bodies.push(body);
    if (channel.answer !== "hang") response.writeHead(channel.answer, { location: "/elsewhere" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
  const all = (): string[] => channel.bodies.flatMap(({ text = "" }) => text.split("\n"));
  const channel: Channel = {
    env: { JUNIOR_WEBHOOK_URL: url, JUNIOR_WEBHOOK_WAIT_SECONDS: "1" },
    answer: 200,
    attempts: 0,
    bodies: [],
    lines: (count) => vi.waitUntil(() => all().length >= count && all(), 60_000),
  };
  return channel;
}

const added = ({ id, accountId }: Device): string =>
  `Junior Sealed: Device ${id.slice(0, 8)} was added to account ${accountId.slice(0, 8)}.`;

async function askApproval(device: Device): Promise<{ conversation: Conversation; fence: number }> {
  const conversation = await device.startConversation();
  const { fence } = (await device.send(`PUT ${conversation.path}/lease`, {})).json;
  await conversation.append(device, pending({ type: "approval_requested", stub: { tool: "editFile" } }), fence);
  return { conversation, fence };
}

test("three replicas tell once of each device and of an approval that waits, and not of one that was answered", async () => {
  const channel = await startChannel();
  const { enrol, replica } = await team();
  const device = await enrol();
  const lost = await device.addDevice();
  await device.rotate([lost]);
  const answered = await askApproval(device);
  const decision = pending({ type: "approval_decided", stub: { decision: "once" } });
  await answered.conversation.append(device, decision, answered.fence);
  await Promise.all([1, 2, 3].map(() => replica(channel.env)));
  await channel.lines(3);
  const asked = Date.now();
  const { conversation } = await askApproval(device);
  await channel.lines(4);
  expect(Date.now() - asked).toBeGreaterThanOrEqual(999);

  const last = await enrol("paralegal@example.com");
  const account = device.accountId.slice(0, 8);
  expect(await channel.lines(5)).toEqual([
    added(device),
    added(lost),
    `Junior Sealed: Device ${lost.id.slice(0, 8)} was revoked from account ${account}.`,
    `Junior Sealed: An approval is waiting in Conversation ${conversation.id.slice(0, 8)} of account ${account}.`,
    added(last),
  ]);
  expect(channel.bodies[0]).toMatchObject({
    mrkdwn: false,
    link_names: false,
    unfurl_links: false,
    unfurl_media: false,
  });
});

test("a purge that keeps failing is told of once", async () => {
  const channel = await startChannel();
  const { enrol, query } = await team({ env: channel.env, policy: { purgeIntervalSeconds: 1 } });
  const device = await enrol();
  await Promise.all([device.startConversation(), device.startConversation()]);
  await query(`create function stuck() returns trigger language plpgsql as $$ begin raise io_error; end $$;
    create trigger stuck before delete on junior_conversations execute function stuck()`);
  await query("update junior_conversations set last_activity_at = now() - interval '2 days'");
  const expired = Date.now();
  await channel.lines(2);
  // Not before the purge has had two tries.
  expect(Date.now() - expired).toBeGreaterThan(2000);
  const last = await device.addDevice();
  expect(await channel.lines(3)).toEqual([added(device), expect.stringContaining("A purge is overdue"), added(last)]);
});

test("a webhook that hangs or fails holds up no request, is not named in the log, and gets its notices later", async () => {
  const channel = await startChannel();
  channel.answer = "hang";
  const { enrol, replica, logged } = await team();
  const server = await replica(channel.env);
  const device = (await enrol()).at(server.url);
  await vi.waitUntil(() => channel.attempts === 1, 60_000);
  const other = await device.addDevice();
  await askApproval(other).then(({ conversation, fence }) =>
    conversation.append(other, pending({ type: "turn_failed", stub: { reason: "cancelled" } }), fence),
  );
  await server.close();

  channel.answer = 307;
  await replica(channel.env);
  await vi.waitUntil(() => logged.join().includes("The webhook answered HTTP 307"), 60_000);
  channel.answer = 200;
  expect((await channel.lines(2)).sort()).toEqual([added(device), added(other)].sort());
  expect(logged.join()).toContain("The webhook did not answer");
  expect(logged.join()).not.toContain(TOKEN);
});

test("a server on the embedded database sends notices too", async () => {
  const channel = await startChannel();
  const { enrol, close } = await deploy(channel.env);
  onTestFinished(close);
  const device = await enrol();
  await askApproval(device);
  expect(await channel.lines(2)).toEqual([added(device), expect.stringContaining("An approval is waiting")]);
});

test("Discord gets its own form, with mentions and previews off", async () => {
  const channel = await startChannel(`/api/webhooks/1/${TOKEN}`);
  await webhookFromEnv(channel.env)?.post("Words", new AbortController().signal);
  expect(channel.bodies).toEqual([{ content: "Words", allowed_mentions: { parse: [] }, flags: 4 }]);
});

test.each([TOKEN, `http://chat.example.com/${TOKEN}`, `https://it:${TOKEN}@chat.example.com/`])(
  "the address %s is refused without being quoted",
  (JUNIOR_WEBHOOK_URL) => {
    expect(() => webhookFromEnv({ JUNIOR_WEBHOOK_URL })).toThrow(
      /^JUNIOR_WEBHOOK_URL must be an https:\/\/ address with no user or password\.$/,
    );
  },
);
