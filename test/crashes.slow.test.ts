// kill -9 of the device or the server, before and after each append of a Turn.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BY, sharedCluster } from "./devices/test-support/owner.ts";
import { enrolDevice } from "./operations/test-support/devices.ts";
import { needProgram, scratchFolder } from "./support/environment.ts";
import type { MockScript } from "./support/mock-provider.ts";
import { type Machine, machine, type Running, teamServer, waitFor } from "./support/product.ts";
import { type Passing, startProxy } from "./support/proxy.ts";
import { calls, inSteps, mockModel } from "./support/suite.ts";
import { recorded, rowAsked } from "./support/table-model.ts";

const cluster = sharedCluster();

async function lastingServer() {
  const { url, admin } = await cluster.team();
  return { url, code: await admin.invite("counsel@example.com", BY) };
}

async function setUp(script: MockScript, server?: { url: string; code: string }) {
  const model = await mockModel(script);
  const { url, code } = server ?? (await lastingServer());
  const proxy = await startProxy(url);
  const device = await machine(model.env);
  await enrolDevice(proxy.url, code, device.home);
  const folder = scratchFolder();
  writeFileSync(join(folder, "lease.txt"), "The rent is due quarterly.");
  return { model, proxy, device, folder };
}

const isAppend = ({ method, path }: Passing) => method === "POST" && path.endsWith("/events");
const readThenAnswer = inSteps(calls(["readFile", { path: "lease.txt" }], ["listDir", {}]), "Quarterly.");
const WHOLE_TURN = [
  "conversation_created",
  "user_message",
  "turn_started",
  "assistant_message",
  "tool_result",
  "tool_result",
  "assistant_message",
  "turn_completed",
];

async function onlyHistory(device: Machine) {
  const listed = await device.json(["conversations"]);
  expect(listed).toHaveLength(1);
  return device.json(["history", listed[0].id]);
}

test.for(["before", "after"] as const)(
  "a device killed %s every append of a Turn loses and repeats nothing",
  async (moment) => {
    const { model, proxy, device, folder } = await setUp(readThenAnswer);
    let running: Running;
    let [id, committed, killedAt, kills] = ["", 0, 0, 0];
    proxy.watch = async (passing) => {
      if (!isAppend(passing)) return undefined;
      id = passing.path.split("/")[3];
      if (passing.moment === "after") committed++;
      const seq = passing.moment === "after" ? committed - 1 : committed;
      // Once at each event after the first; the next process gets past it and is killed at the one that follows.
      if (passing.moment !== moment || seq <= killedAt) return undefined;
      killedAt = seq;
      kills++;
      await running.kill();
      return "drop";
    };

    running = device.start(["chat", "--folder", folder, "-p", "When is rent due?", "--json"]);
    while ((await running.finished).code === null) running = device.start(["resume", id, "--json"]);

    expect((await running.finished).json).toMatchObject({ status: "completed", reply: "Quarterly." });
    expect(kills).toBe(WHOLE_TURN.length - 1);
    const history = await onlyHistory(device);
    expect(history.map(({ type }) => type)).toEqual(WHOLE_TURN);
    expect(history[1].content.text).toBe("When is rent due?");
    // Each reply was in the outbox before its append, so none was asked for twice.
    expect(model.requests).toHaveLength(2);
  },
);

test("a server killed before and after every append of a Turn loses and repeats nothing", async () => {
  const server = await teamServer({ DATABASE_URL: await cluster.postgres().createDatabase() });
  const { code } = await server.json(["server", "invite", "counsel@example.com"]);
  const { model, proxy, device, folder } = await setUp(readThenAnswer, { url: server.url, code });
  let [attempts, kills] = [0, 0];
  // Each event is tried three times: lost on the way in, committed with its answer lost, and repeated.
  proxy.watch = async (passing) => {
    if (!isAppend(passing)) return undefined;
    if (passing.moment === "before") attempts++;
    if (attempts % 3 !== (passing.moment === "before" ? 1 : 2)) return undefined;
    kills++;
    await server.restart();
    return "drop";
  };

  const result = await device.json(["chat", "--folder", folder, "-p", "When is rent due?"]);

  expect(result).toMatchObject({ status: "completed", reply: "Quarterly." });
  expect(kills).toBe(2 * WHOLE_TURN.length);
  expect((await onlyHistory(device)).map(({ type }) => type)).toEqual(WHOLE_TURN);
  expect(model.requests).toHaveLength(2);
}, 240_000);

test("a device killed in the middle of a reply keeps the question, and resume answers it once", async () => {
  let asked = 0;
  const { device, folder } = await setUp(() => (asked++ === 0 ? { text: "The rent is", hold: true } : "Quarterly."));
  const running = device.start(["chat", "--folder", folder, "-p", "When is rent due?"]);
  await waitFor(() => running.output.stdout.includes("The rent is"));
  await running.kill();

  const [{ id }] = await device.json(["conversations"]);
  expect(await device.json(["resume", id])).toMatchObject({ status: "completed", reply: "Quarterly." });
  const types = (await onlyHistory(device)).map(({ type }) => type);
  expect(types).toEqual([
    "conversation_created",
    "user_message",
    "turn_started",
    "assistant_message",
    "turn_completed",
  ]);
});

test("an embedded server killed with its device keeps every event that it acknowledged", async () => {
  let hang = true;
  const model = await mockModel((request) =>
    hang && request.messages.length > 1 ? { text: "The rent is", hold: true } : readThenAnswer(request),
  );
  const [device, folder] = [await machine(model.env), scratchFolder()];
  writeFileSync(join(folder, "lease.txt"), "The rent is due quarterly.");
  const running = device.start(["chat", "--folder", folder, "-p", "When is rent due?"]);
  await waitFor(() => running.output.stdout.includes("The rent is"));
  await running.kill();
  hang = false;

  const [{ id }] = await device.json(["conversations"]);
  expect(await device.json(["resume", id])).toMatchObject({ status: "completed", reply: "Quarterly." });
  expect((await device.json(["history", id])).map(({ type }) => type)).toEqual(WHOLE_TURN);
  expect(model.requests).toHaveLength(3);
}, 240_000);

/** Parks a command that counts its runs and then waits for a file, and records the user's approval of it. */
async function approvedCommand(context: Awaited<ReturnType<typeof setUp>>) {
  const { device } = context;
  const folder = scratchFolder();
  const args = JSON.stringify({
    command: "echo ran >> runs.txt; until [ -e go ]; do sleep 0.05; done",
    timeoutMs: 60_000,
  });
  const parked = await device.run([
    "tool",
    "bash",
    "--args",
    args,
    "--folder",
    folder,
    "--mode",
    "read-write",
    "--json",
  ]);
  expect(parked).toMatchObject({ code: 3, json: { status: "awaiting_approval" } });
  await device.json(["approvals", "approve", parked.json.approval.id, "--no-resume"]);
  const runs = () =>
    existsSync(join(folder, "runs.txt")) ? readFileSync(join(folder, "runs.txt"), "utf8").split("\n").length - 1 : 0;
  return {
    resume: ["resume", parked.json.conversationId, "--json"],
    runs,
    release: () => writeFileSync(join(folder, "go"), ""),
  };
}

test.for([
  { when: "before its start is committed", append: 1, moment: "before", runs: 0, status: "outcome_unknown" },
  { when: "after its start is committed", append: 1, moment: "after", runs: 0, status: "outcome_unknown" },
  { when: "while it runs", append: 0, moment: "", runs: 1, status: "outcome_unknown" },
  { when: "before its result is committed", append: 2, moment: "before", runs: 1, status: "ok" },
  { when: "after its result is committed", append: 2, moment: "after", runs: 1, status: "ok" },
])(
  "an approved command is never run twice by a device killed $when",
  async ({ append, moment, runs, status }, context) => {
    needProgram(context, "bwrap");
    const parts = await setUp(() => "Unused.");
    const command = await approvedCommand(parts);
    if (append) command.release();
    const running = parts.device.start(command.resume);
    let appends = 0;
    parts.proxy.watch = async (passing) => {
      if (!isAppend(passing) || passing.moment !== moment || ++appends !== append) return undefined;
      await running.kill();
      return "drop";
    };
    if (!append) await waitFor(command.runs).then(() => running.kill());
    expect((await running.finished).code).toBeNull();
    command.release();

    expect((await parts.device.run(command.resume)).json).toMatchObject({
      status: "completed",
      toolResult: { status },
    });
    expect(command.runs()).toBe(runs);
  },
);

test("two resumes at once run an approved command once", async (context) => {
  needProgram(context, "bwrap");
  const parts = await setUp(() => "Unused.");
  const command = await approvedCommand(parts);
  const both = [parts.device.start(command.resume).finished, parts.device.start(command.resume).finished];

  expect((await Promise.race(both)).json.error.code).toBe("conversation_busy");
  command.release();
  expect((await Promise.all(both)).map(({ code }) => code).sort()).toEqual([0, 1]);
  expect(command.runs()).toBe(1);
});

test("a device killed in the middle of a review table repeats no finished row, and then saves the table", async () => {
  let stalls = true;
  const { model, proxy, device, folder } = await setUp((request) => {
    const { path = "" } = rowAsked(request) ?? {};
    return stalls && path > "c3.txt" ? { text: "Reading", hold: true } : recorded([`About ${path}`]);
  });
  const paths = Array.from({ length: 9 }, (_, number) => `c${number}.txt`);
  for (const path of paths) writeFileSync(join(folder, path), `This is ${path}.`);
  let [id, appends] = ["", 0];
  proxy.watch = async (passing) => {
    if (!isAppend(passing) || passing.moment !== "after") return undefined;
    id = passing.path.split("/")[3];
    appends++;
    return undefined;
  };
  const args = JSON.stringify({ questions: ["What is it?"], paths, output: "table.csv" });
  const running = device.start([
    "tool",
    "reviewTable",
    "--args",
    args,
    "--folder",
    folder,
    "--mode",
    "read-write",
    "--yes",
  ]);
  // The Conversation, the Turn, the approval and its answer, the plan, and four rows.
  await waitFor(() => appends === 9 && model.requests.length === 9);
  await running.kill();

  stalls = false;
  model.requests.length = 0;
  const { toolResult } = await device.json(["resume", id]);
  expect(model.requests.map((request) => rowAsked(request)?.path).sort()).toEqual(paths.slice(4));
  expect(toolResult.details.rows.map(({ cells }) => cells[0].answer)).toEqual(paths.map((path) => `About ${path}`));
  expect(readFileSync(join(folder, "table.csv"), "utf8").match(/About/g)).toHaveLength(9);
});
