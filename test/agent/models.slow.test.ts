import { runTrial } from "@junior-sealed/agent";
import { modelInfoSchema, toWireName } from "@junior-sealed/protocol";
import { expect, onTestFinished, test, vi } from "vitest";
import { bedrock, KEY } from "../../packages/model/src/test-support/clouds.ts";
import { calls, inSteps, sharedPostgres } from "../support/suite.ts";
import { setUpAgent, typesOf } from "./harness.ts";

const postgres = sharedPostgres();
const ROUTES = [false, true];
const refusal = (status, message) => ({ error: { status, body: { error: { message } } } });
const OVERFLOW = refusal(400, "maximum context length");

test("the model is told the user's name and the date, and a new day changes nothing that was cached", async () => {
  const { agent, model } = await setUpAgent(postgres(), { env: { JUNIOR_AUTHOR: "Customer's counsel" } });
  const day = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "full" });
  const conversation = await agent.start();
  await conversation.send("First.");
  const tomorrow = Date.now() + 86_400_000;
  vi.useFakeTimers({ toFake: ["Date"], now: tomorrow, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  await conversation.send("Second.");
  await conversation.send("Third.");

  const [first, , third] = model.requests;
  expect(first.system).toContain(`"Customer's counsel". Today is ${day(conversation.events[0].time)}`);
  expect(third.system).toBe(first.system);
  expect(third.messages.map(({ text }) => text)).toEqual([
    "First.",
    "Done.",
    `[Today is now ${day(tomorrow)}.]`,
    "Second.",
    "Done.",
    "Third.",
  ]);
});

test("history is summarised by the provider's count: not at 81,000 tokens of 200,000, but before the window fills", async () => {
  const counts = [];
  let reads = 0;
  const { agent, folder } = await setUpAgent(postgres(), {
    provider: "anthropic",
    files: { "lease.txt": "The tenant covenants to repair the premises.\n".repeat(600) },
    script: ({ system, body }) => {
      if (system.includes("You summarise")) return "A summary.";
      const usage = { inputTokens: Math.ceil(body.length / 5), outputTokens: 20 };
      counts.push(usage.inputTokens);
      return reads++ < 32 ? { ...calls(["readFile", { path: "lease.txt" }]), usage } : "Read.";
    },
  });
  const conversation = await agent.start({ folder });
  expect((await conversation.send("Read it again and again.")).status).toBe("completed");
  expect(typesOf(conversation).filter((type) => type === "compaction")).toHaveLength(1);
  expect(Math.max(...counts)).toBeGreaterThan(140_000);
  expect(Math.max(...counts)).toBeLessThan(200_000 - 32_000);
});

// Source: Anthropic, "Fix a thinking block bound to a different conversation".
test.each(ROUTES)("stale thinking costs one failed request, and newer thinking is kept (relay: %s)", async (relay) => {
  let [step, refused] = [0, 0];
  const { agent, folder, model } = await setUpAgent(postgres(), {
    relay,
    provider: "anthropic",
    script: ({ body }) => {
      if (body.includes("signature-0")) {
        refused++;
        return refusal(400, "Invalid `signature` in `thinking` block. The block is bound to a different conversation.");
      }
      return step < 4 ? { reasoning: "Hmm.", signature: `signature-${step++}`, ...calls(["listDir", {}]) } : "Done.";
    },
  });
  expect((await (await agent.start({ folder })).send("Look.")).status).toBe("completed");
  expect(refused).toBe(1);
  expect(model.requests.at(-1).body.match(/signature-\d/g)).toEqual(["signature-1", "signature-2", "signature-3"]);
});

test("on an overflow the reply's limit gives way before any history does, and stays low for the Turn", async () => {
  const steps = inSteps(calls(["listDir", {}]), "Done.");
  const { agent, folder, model } = await setUpAgent(postgres(), {
    provider: "anthropic",
    script: (request) =>
      JSON.parse(request.body).max_tokens > 20_000
        ? refusal(400, "input length and `max_tokens` exceed context limit")
        : steps(request),
  });
  const conversation = await agent.start({ folder });
  expect((await conversation.send("Look.")).status).toBe("completed");
  expect(model.requests.map(({ body }) => JSON.parse(body).max_tokens)).toEqual([32_000, 12_500, 12_500]);
  expect(typesOf(conversation)).not.toContain("compaction");
});

test.each(ROUTES)(
  "a message too long for the model is named as that, and does not spoil the next (relay: %s)",
  async (relay) => {
    const { agent, model } = await setUpAgent(postgres(), {
      relay,
      script: ({ body }) => (body.length > 100_000 ? OVERFLOW : "Done."),
    });
    const conversation = await agent.start();
    const { error } = await conversation.send("Clause. ".repeat(30_000));
    expect(error).toMatchObject({ code: "model_context_overflow", remedy: { kind: "send-less" } });
    expect(error.message).toMatch(/^Your message is too long for the model\. Send less/);
    const before = model.requests.length;
    expect((await conversation.send("Shorter.")).status).toBe("completed");
    expect(model.requests).toHaveLength(before + 1);
  },
);

test.each(ROUTES)(
  "an answer to a prompt that was cut is not kept, and is sealed as a release can read it (relay: %s)",
  async (relay) => {
    const script = () => ({ text: "There is no indemnity.", usage: { inputTokens: 2048, outputTokens: 5 } });
    const { agent } = await setUpAgent(postgres(), { relay, script });
    const conversation = await agent.start();
    const result = await conversation.send(`Is there an indemnity? ${"The tenant covenants. ".repeat(2000)}`);
    expect(result).toMatchObject({ status: "failed", reply: "", error: { code: "model_truncated" } });
    expect(JSON.stringify(conversation.events)).not.toContain("no indemnity");
    expect(conversation.events.find(({ type }) => type === "assistant_message").content.error.code).toBe(
      "model_context_overflow",
    );
  },
);

test("a team on Bedrock sees it by name, while stubs, the policy and the wire hold only what a release accepts", async () => {
  const name = "eu.anthropic.claude-sonnet-5-5";
  const cloud = await bedrock(name);
  const serverEnv = { JUNIOR_MODEL: `bedrock/${name}`, JUNIOR_MODEL_URL: cloud.url, JUNIOR_MODEL_KEY: KEY };
  const policy = { allowedModels: ["bedrock/eu.*"] };
  const { agent, folder } = await setUpAgent(postgres(), { relay: true, serverEnv, policy });
  expect(await agent.model({ test: true })).toMatchObject({
    name: `bedrock/${name}`,
    audience: expect.stringContaining("Amazon Bedrock"),
  });
  const conversation = await agent.start({ folder });
  expect((await conversation.send("Look.")).status).toBe("completed");
  expect(cloud.broken).toEqual([]);

  expect(conversation.events.find(({ type }) => type === "assistant_message").stub.provider).toBe("openai-compatible");
  expect((await agent.policy()).allowedModels).toEqual(["openai-compatible/@bedrock/eu.*"]);
  const info = modelInfoSchema.parse({ ...toWireName({ provider: "bedrock", model: name }), contextWindow: 1 });
  expect(`${info.provider}/${info.model}`).toBe(`openai-compatible/@bedrock/${name}`);
  const own = { name: "bedrock/us.anthropic.claude-sonnet-5-5", url: cloud.url, key: KEY };
  await expect(agent.model({ preferences: { model: own } })).rejects.toThrow("only these models: bedrock/eu.*.");
});

const READ = calls(["readFile", { path: "Mutual NDA.docx" }]);
const QUOTED = '"The duties in clause 2 continue for seven years after it ends." (Mutual NDA.docx, clause 3.1)';

test.each([
  [undefined, inSteps(READ, `Seven years: ${QUOTED}`)],
  ["model", ({ tools }) => (tools.includes("editFile") ? refusal(400, "Unable to generate parser") : "OK")],
  ["turn", inSteps(READ, refusal(402, "No credit"))],
  ["tools", inSteps(`Seven years: ${QUOTED}`)],
  ["answer", inSteps(READ, "Two years.")],
  ["quotation", inSteps(READ, 'Seven years: "The duties shall survive for seven years from expiry."')],
])("the check stops at the step that fails (%s), and leaves no Conversation", async (failing, script) => {
  const { agent } = await setUpAgent(postgres(), { script });
  const { ok, steps } = await runTrial(agent);
  expect(steps.filter((step) => !step.ok).map(({ name }) => name)).toEqual(failing ? [failing] : []);
  expect([ok, ...steps.slice(-2).map(({ name }) => name)]).toEqual([!failing, failing ?? "history", "delete"]);
  expect(await agent.conversations()).toEqual([]);
});
