// `junior-sealed acp` as a real process, driven by acpx: an ACP client that shares no code with the product.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { SessionUpdate } from "@agentclientprotocol/sdk";
import { writeSamples } from "@junior-sealed/agent";
import { expect, onTestFinished, test } from "vitest";
import { connectEditor, saidIn, statusesIn } from "../apps/cli/src/acp/test-support/editor.ts";
import { scratchFolder } from "./support/environment.ts";
import { findLeaks } from "./support/leaks.ts";
import { type MockReply, startMockProvider } from "./support/mock-provider.ts";
import { NEVER_OPTIMISE_WASM } from "./support/node-flags.ts";
import { buildProduct, machine, waitFor } from "./support/product.ts";

const ACPX = fileURLToPath(new URL("../node_modules/acpx/dist/cli.js", import.meta.url));
const NDA = "Mutual NDA.docx";
const CLAUSE = "continue for seven years after it ends";
const QUESTION = "How long do the Tidewater duties last?";
const EDIT = { oldText: "seven years", newText: "three calendar years", comment: "Our playbook allows three." };

interface Driven {
  output: string;
  updates: SessionUpdate[];
  stopReason?: string;
}

function parse(output: string): Driven {
  const messages = output.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
  return {
    output,
    updates: messages.flatMap(({ params }) => params?.update ?? []),
    stopReason: messages.findLast(({ result }) => result?.stopReason)?.result.stopReason,
  };
}

test("acpx drives a review, a denied and an approved edit, a cancel and a reload, and nothing is stored in the clear", async () => {
  const replies: (MockReply | string)[] = [];
  const provider = await startMockProvider(() => replies.shift() ?? "Done.");
  onTestFinished(() => provider.close());
  const device = await machine(provider.env);
  const [folder, acpxHome, logs] = [scratchFolder(), scratchFolder(), scratchFolder()];
  await writeSamples(folder);
  const original = readFileSync(join(folder, NDA));

  // acpx keeps the agent's process id and standard error to itself, so a shell writes them down.
  const start = join(logs, "start.sh");
  writeFileSync(
    start,
    `echo $$ >>"${logs}/pids"\nexec "${process.execPath}" ${NEVER_OPTIMISE_WASM} "${await buildProduct()}" acp 2>>"${logs}/stderr"\n`,
  );
  const acpx = (...args: string[]): Promise<Driven> =>
    new Promise<string>((resolve) => {
      const common = ["--cwd", folder, "--agent", `sh ${start}`, "--format", "json"];
      const env = { ...device.env, HOME: acpxHome };
      execFile(process.execPath, [ACPX, ...common, ...args], { env }, (_error, stdout) => resolve(stdout)).stdin?.end();
    }).then(parse);
  // acpx leaves a process of its own running between commands, which this ends.
  onTestFinished(async () => void (await acpx("sessions", "close")));
  await acpx("sessions", "new");

  replies.push({ toolCalls: [{ name: "readFile", input: { path: NDA } }] }, `Clause 3.1: they "${CLAUSE}".`);
  const review = await acpx("--ttl", "60", "--deny-all", "prompt", QUESTION);
  expect(review.stopReason, review.output).toBe("end_turn");
  expect(statusesIn(review.updates)).toEqual(["pending", "completed"]);
  expect(saidIn(review.updates)).toContain(`✓ “${CLAUSE}” found in ${NDA}`);

  await acpx("set-mode", "read-write");
  const edit = { toolCalls: [{ name: "editFile", input: { path: NDA, edits: [EDIT] } }] };
  replies.push(edit);
  const denied = await acpx("--deny-all", "prompt", "Shorten that.");
  expect(denied.output).toMatch(/session\/request_permission.*"type":"diff".*three calendar years/);
  expect(statusesIn(denied.updates)).toEqual(["pending", "failed"]);
  expect(readFileSync(join(folder, NDA))).toEqual(original);

  replies.push(edit);
  const approved = await acpx("--approve-all", "prompt", "Shorten it after all.");
  expect(statusesIn(approved.updates)).toEqual(["pending", "in_progress", "completed"]);
  expect((await device.json(["extract", join(folder, NDA)]))[0].text).toContain(EDIT.newText);

  const before = provider.requests.length;
  replies.push({ text: "The first risk is", hold: true });
  const slow = acpx("prompt", "List every risk.");
  const held = await waitFor(() => provider.requests[before]);
  await acpx("cancel");
  expect((await slow).stopReason).toBe("cancelled");
  await held.closed;

  // The agent is killed, so that only the sealed history can carry the Conversation on.
  const queues = join(acpxHome, ".acpx", "queues");
  const pids = (): number[] => readFileSync(join(logs, "pids"), "utf8").trim().split("\n").map(Number);
  const first = pids().at(-1) as number;
  process.kill(first, "SIGKILL");
  const reloaded = await acpx("prompt", "Where were we?");
  expect(reloaded.stopReason, reloaded.output).toBe("end_turn");
  expect(pids().at(-1)).not.toBe(first);
  expect(provider.requests.at(-1)?.body).toContain(QUESTION);

  await acpx("sessions", "close");
  await waitFor(() => !existsSync(queues) || !readdirSync(queues).some((name) => name.endsWith(".lock")));
  const secrets = [CLAUSE, QUESTION, NDA, EDIT.newText, EDIT.comment];
  expect(findLeaks(secrets, { paths: [device.root] })).toEqual([]);
  expect(readFileSync(join(logs, "stderr"), "utf8")).not.toMatch(/Tidewater|NDA|years/);
  // The client does keep it all, which is why policy can turn ACP off. It also shows that the search can find.
  expect(findLeaks([QUESTION], { paths: [acpxHome] })).not.toEqual([]);
}, 300_000);

test("policy can turn editors off, and the refusal is all that standard output carries", async () => {
  const policy = join(scratchFolder(), "policy.json");
  writeFileSync(policy, JSON.stringify({ allowAcp: false }));
  const { env } = await machine({ JUNIOR_POLICY: policy });
  const child = spawn(process.execPath, [await buildProduct(), "acp"], { env, stdio: ["pipe", "pipe", "ignore"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const chunks: Buffer[] = [];
  const connecting = connectEditor(child.stdin, child.stdout);
  child.stdout.on("data", (chunk) => chunks.push(chunk));
  const { agent } = await connecting;
  const where = { cwd: scratchFolder(), mcpServers: [] };
  const refusal = { message: expect.stringContaining("does not allow editors"), data: { code: "policy_forbids" } };
  await expect(agent.request("session/new", where)).rejects.toMatchObject(refusal);
  await expect(agent.request("session/load", { ...where, sessionId: "0".repeat(32) })).rejects.toMatchObject(refusal);
  child.stdin.end();
  expect(await once(child, "close")).toEqual([0, null]);
  const lines = Buffer.concat(chunks).toString().trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line).jsonrpc)).toEqual(["2.0", "2.0", "2.0"]);
});
