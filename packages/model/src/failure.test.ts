import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { type ModelReply, relayFrameSchema } from "@junior-sealed/protocol";
import { expect, test } from "vitest";
import { createDirectModel, relayResponse } from "./index.ts";
import { mockedModel, QUESTION, serve, serveEvents } from "./test-support/models.ts";

const SECRET = "Northwind-indemnity";
const OVERFLOW = "model_context_overflow";

test.each([
  ["anthropic", 400, "prompt is too long: 210000 tokens > 200000 maximum", OVERFLOW, 1],
  ["anthropic", 400, "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000", OVERFLOW, 1],
  ["anthropic", 413, "request_too_large", OVERFLOW, 1],
  ["openai", 400, "Your input exceeds the context window of this model.", OVERFLOW, 1],
  ["openai-compatible", 400, "request (4476 tokens) exceeds the available context size (4096 tokens)", OVERFLOW, 1],
  ["openai-compatible", 500, "Context size has been exceeded.", OVERFLOW, 1],
  ["openai-compatible", 400, "This model's maximum context length is 4096 tokens", OVERFLOW, 1],
  ["openai-compatible", 400, "the input length exceeds the context length", OVERFLOW, 1],
  ["anthropic", 401, "invalid x-api-key", "model_unauthorized", 1],
  ["anthropic", 400, "Your credit balance is too low", "model_rejected", 1],
  ["openai", 429, "insufficient_quota", "model_rejected", 1],
  ["openai", 429, "Rate limit reached", "model_rate_limited", 5],
  ["openai", 503, "Service unavailable", "model_unavailable", 5],
  ["openai-compatible", 404, "model not found", "model_not_found", 1],
  ["openai-compatible", 500, "tools param requires --jinja flag", "model_rejected", 1],
  ["openai-compatible", 422, "Unprocessable", "model_rejected", 1],
] as const)("%s answering %i %j is %s, in our own words", async (format, status, message, code, attempts) => {
  const body = { error: { message: `${message} ${SECRET}` } };
  const { model, requests } = await mockedModel(format, () => ({ error: { status, body } }));
  const reply = await model.reply(QUESTION);
  expect([reply.error?.code, requests.length]).toEqual([code, attempts]);
  expect(JSON.stringify(reply)).not.toContain(SECRET);
  expect(relayFrameSchema.safeParse({ type: "reply", reply }).success).toBe(true);
});

// The limits' words are from OpenAI's "Troubleshooting API usage and spend limits" and Anthropic's errors page.
test.each([
  [400, "You have reached your specified workspace API usage limits.", "model_rejected", /spending limit \(/],
  [429, "rate_limit_error enforced_spend_limit_reached", "model_rejected", /spending limit \(/],
  [429, "insufficient_quota project_spend_limit_exceeded", "model_rejected", /spending limit \(/],
  [429, "Request too large for gpt-5 on tokens per min (TPM): Limit 30000, Requested 45000.", OVERFLOW, /in a minute/],
  [400, "content_filter", "model_rejected", /content filter/],
  [
    400,
    "Invocation of model ID m with on-demand throughput isn\u2019t supported.",
    "model_not_found",
    /inference profile/,
  ],
])("%i %j gets its true cause, with no wait", async (status, message, code, words) => {
  const { model, requests } = await mockedModel("openai", () => ({ error: { status, body: { error: { message } } } }));
  expect((await model.reply(QUESTION)).error).toEqual({ code, message: expect.stringMatching(words) });
  expect(requests).toHaveLength(1);
});

test("a model that cannot give so long a reply is asked for a shorter one", async () => {
  const error = { status: 400, body: "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens" };
  const { model, requests } = await mockedModel("anthropic", ({ body }) =>
    JSON.parse(body).max_tokens > 8192 ? { error } : "Yes.",
  );
  expect((await model.reply(QUESTION)).finish).toBe("stop");
  expect(requests.map(({ body }) => JSON.parse(body).max_tokens)).toEqual([32_000, 16_000, 8000]);
});

test("a device that did not ask for more gets the relay's reply as it was released", async () => {
  const { model } = await mockedModel("openai", () => ({ error: { status: 404 } }));
  const lastFrame = (await relayResponse(model, QUESTION).text()).trim().split("\n").at(-1);
  expect(JSON.parse(lastFrame).reply.error).toEqual({
    code: "model_not_found",
    message: expect.stringContaining("Check JUNIOR_MODEL"),
  });
});

const OPENAI_OVERFLOW = { type: "invalid_request_error", code: "context_length_exceeded", message: SECRET };

test.each([
  ["anthropic", { type: "error", error: { type: "overloaded_error", message: SECRET } }, "model_unavailable"],
  ["openai", { type: "error", sequence_number: 1, error: OPENAI_OVERFLOW }, OVERFLOW],
  ["openai-compatible", { error: { code: 400, type: "exceed_context_size_error", message: SECRET } }, OVERFLOW],
  ["gateway", { type: "error", error: { message: `prompt is too long ${SECRET}` } }, OVERFLOW],
  ["gateway", { type: "error", error: SECRET }, "model_interrupted"],
] as const)("an error inside a stream from %s is recognised: %j", async (provider, event, code) => {
  const { url } = await serveEvents([event]);
  const reply = await createDirectModel({ provider, model: "any", url }, { firstWaitMs: 1 }).reply(QUESTION);
  expect(reply.error?.code).toBe(code);
  expect(JSON.stringify(reply)).not.toContain(SECRET);
});

test("whatever a provider echoes, nothing is printed and only that provider's client is loaded", async () => {
  const url = await serve((request, response) => {
    const echo = JSON.stringify({ type: "error", error: { type: "api_error", message: SECRET } });
    if (request.url?.startsWith("/refuses")) response.writeHead(400).end(echo);
    else if (request.url?.startsWith("/errs")) response.end(`data: ${echo}\n\n`);
    else if (request.url?.startsWith("/garbles")) response.end(`data: {${SECRET}\n\n`);
    else response.write(`data: {"${SECRET}`, () => response.destroy());
  });
  const script = fileURLToPath(new URL("test-support/ask-every-provider.ts", import.meta.url));
  const urls = ["refuses", "errs", "garbles", "drops"].map((fault) => `${url}/${fault}`);
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [script, SECRET, ...urls]);

  expect(stderr).toBe("");
  expect(stdout).not.toContain(SECRET);
  const { replies, loaded }: { replies: ModelReply[]; loaded: string[][] } = JSON.parse(stdout);
  expect(replies.map(({ finish }) => finish)).toEqual(Array(28).fill("failed"));
  // A cloud's client goes on to load those of the model makers that it serves.
  expect(loaded.slice(0, 5)).toEqual([[], ["anthropic"], ["openai"], ["gateway"], ["openai-compatible"]]);
  expect(loaded.slice(5).map(([first]) => first)).toEqual(["azure", "amazon-bedrock", "google-vertex/edge"]);
  expect(loaded.flat()).not.toContain("google-auth-library");
});
