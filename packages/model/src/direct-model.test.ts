import { describe, expect, test } from "vitest";
import { createDirectModel } from "./index.ts";
import { MAX_REPLY_CHARACTERS } from "./limits.ts";
import { readRetryAfter, retryWaitMs } from "./retry.ts";
import { FORMATS, mockedModel, QUESTION, serve, serveEvents, textOf, withResults } from "./test-support/models.ts";

const READ = { name: "readFile", input: { path: "MSA.docx" } };

describe("requests", () => {
  test("OpenAI is told to store nothing and to return its reasoning encrypted", async () => {
    const { model, requests } = await mockedModel("openai", () => ({ text: "Reading.", toolCalls: [READ] }));
    await model.reply(withResults(QUESTION, await model.reply(QUESTION), "Clause 9"));
    expect(JSON.parse(requests[1]?.body ?? "")).toMatchObject({
      store: false,
      include: ["reasoning.encrypted_content"],
    });
    expect(requests[1]?.body).not.toContain("item_reference");
    expect(requests[1]?.headers.authorization).toBe("Bearer mock-key");
  });

  test("Anthropic is asked to cache the system prompt, the last request and this one", async () => {
    const { model, requests } = await mockedModel("anthropic", () => ({ toolCalls: [READ] }));
    const second = withResults(QUESTION, await model.reply(QUESTION), "Clause 9");
    await model.reply(withResults(second, await model.reply(second), "Clause 10"));
    const { system, messages } = JSON.parse(requests[2]?.body ?? "");
    const blocks: { cache_control?: unknown }[] = [...system, ...messages.flatMap((m: { content: [] }) => m.content)];
    expect(blocks.filter((block) => block.cache_control)).toMatchObject([
      { text: QUESTION.system, cache_control: { type: "ephemeral" } },
      { content: "Clause 9" },
      { content: "Clause 10" },
    ]);
    expect(requests[2]?.headers["x-api-key"]).toBe("mock-key");
  });

  test("a reply may take a quarter of a small window, and a caller can only lower that", async () => {
    const { model, requests } = await mockedModel("openai-compatible", () => "Yes.");
    for (const maxOutputTokens of [undefined, 100, 1_000_000]) await model.reply({ ...QUESTION, maxOutputTokens });
    expect(requests.map(({ body }) => JSON.parse(body).max_tokens)).toEqual([8192, 100, 8192]);
  });

  test("a model with no address says so", async () => {
    const reply = await createDirectModel({ provider: "openai-compatible", model: "qwen3" }).reply(QUESTION);
    expect(reply.error?.code).toBe("model_not_configured");
  });

  test("a redirect is not followed", async () => {
    const elsewhere = await serveEvents([]);
    const error = { status: 307, headers: { location: elsewhere.url } };
    const { model } = await mockedModel("anthropic", () => ({ error }));
    expect((await model.reply(QUESTION)).error?.message).toContain("redirects");
    expect(elsewhere.requests).toEqual([]);
  });
});

describe("replies", () => {
  test("arguments that are not a sensible object come through as they were sent", async () => {
    const deep = "[".repeat(5000) + "]".repeat(5000);
    const inputs = ['{"path": MSA', "[1]", "", deep];
    const { model } = await mockedModel("openai-compatible", () => ({
      toolCalls: inputs.map((input) => ({ name: "readFile", input })),
    }));
    const { parts } = await model.reply(QUESTION);
    expect(parts.map((part) => part.type === "tool-call" && part.input)).toEqual(['{"path": MSA', [1], {}, deep]);
  });

  test("two calls never share an id", async () => {
    const call = { ...READ, id: "same" };
    const { model } = await mockedModel("anthropic", () => ({ toolCalls: [call, call] }));
    expect((await model.reply(QUESTION)).parts).toMatchObject([{ toolCallId: "same" }, { toolCallId: "same_1" }]);
  });

  test.each([
    ["length", "length"],
    ["content_filter", "refused"],
  ] as const)("a reply that ends in %s says so, and runs no tool", async (finish, expected) => {
    const { model } = await mockedModel("openai-compatible", () => ({ text: "Clause", toolCalls: [READ], finish }));
    expect(await model.reply(QUESTION)).toMatchObject({ parts: [{ text: "Clause" }], finish: expected });
  });

  test("a model that never stops is cut off", async () => {
    const piece = { choices: [{ delta: { content: "x".repeat(MAX_REPLY_CHARACTERS / 10) } }] };
    const { url } = await serveEvents(Array(12).fill(piece));
    const reply = await createDirectModel({ provider: "openai-compatible", model: "loop", url }).reply(QUESTION);
    expect([reply.finish, textOf(reply).length]).toEqual(["length", MAX_REPLY_CHARACTERS]);
  });

  test("a provider that goes silent is given up on", async () => {
    const url = await serve((_, response) => response.flushHeaders());
    const reply = await createDirectModel({ provider: "openai", model: "gpt-5", url }, { stallMs: 50 }).reply(QUESTION);
    expect(reply.error).toEqual({ code: "model_interrupted", message: expect.stringContaining("stopped responding") });
  });

  test("a web page in place of a reply is reported as a wrong address", async () => {
    const url = await serve((_, response) => response.setHeader("content-type", "text/html").end("<p>Sign in</p>"));
    const reply = await createDirectModel({ provider: "openai", model: "gpt-5", url }).reply(QUESTION);
    expect(reply.error?.message).toContain("Check JUNIOR_MODEL_URL");
  });
});

describe("retries", () => {
  test.each(FORMATS)("a stream from %s that breaks before any text is asked for again", async (format) => {
    const { model, requests } = await mockedModel(format, () => (requests.length === 1 ? { cut: true } : "Yes."));
    expect(textOf(await model.reply(QUESTION))).toBe("Yes.");
  });

  test("a provider that drops every connection is tried five times", async () => {
    let attempts = 0;
    const url = await serve((request) => {
      attempts++;
      request.socket.destroy();
    });
    const model = createDirectModel({ provider: "anthropic", model: "claude-sonnet-4-5", url }, { firstWaitMs: 1 });
    expect([(await model.reply(QUESTION)).error?.code, attempts]).toEqual(["model_unreachable", 5]);
  });

  test("Retry-After sets the wait, and a cancel ends it", async () => {
    const error = { status: 429, headers: { "retry-after": "50" } };
    const { model, requests } = await mockedModel("openai", () => ({ error }));
    const cancel = new AbortController();
    let wait = 0;
    const onRetry = ({ waitMs }: { waitMs: number }): void => {
      wait = waitMs;
      setImmediate(() => cancel.abort());
    };
    expect((await model.reply(QUESTION, { signal: cancel.signal, onRetry })).finish).toBe("cancelled");
    expect(wait).toBeGreaterThanOrEqual(50_000);
    expect(requests).toHaveLength(1);
  });

  test("a wait of an hour is reported, not sat out", async () => {
    const error = { status: 429, headers: { "retry-after": new Date(Date.now() + 3_600_000).toUTCString() } };
    const { model, requests } = await mockedModel("openai", () => ({ error }));
    expect([(await model.reply(QUESTION)).error?.code, requests.length]).toEqual(["model_rate_limited", 1]);
  });

  test("waits double, and differ from one device to the next", () => {
    const failure = { code: "model_unavailable", message: "", recovery: "wait" } as const;
    for (const [index, longest] of [1000, 2000, 4000, 8000].entries()) {
      const waits = Array.from({ length: 50 }, () => retryWaitMs(failure, index + 1, 1000) ?? 0);
      expect(waits.filter((wait) => wait < longest / 2 || wait > longest)).toEqual([]);
      expect(new Set(waits).size).toBeGreaterThan(1);
    }
    expect(readRetryAfter(new Headers({ "retry-after-ms": "250", "retry-after": "1" }))).toBe(250);
    expect(readRetryAfter(new Headers({ "retry-after": "soon" }))).toBeUndefined();
  });

  test("a reply that was cancelled beforehand sends nothing", async () => {
    const { model, requests } = await mockedModel("openai", () => "Yes.");
    expect((await model.reply(QUESTION, { signal: AbortSignal.abort() })).finish).toBe("cancelled");
    expect(requests).toEqual([]);
  });

  test("reasoning that the provider no longer accepts is left out, once", async () => {
    const error = { status: 400, body: { error: { message: "Invalid `signature` in `thinking` block" } } };
    const { model, requests } = await mockedModel("anthropic", ({ messages }) =>
      messages.length === 1 ? { reasoning: "Hmm.", signature: "stale", toolCalls: [READ] } : { error },
    );
    const reply = await model.reply(withResults(QUESTION, await model.reply(QUESTION), "Clause 9"));
    expect(requests.map(({ body }) => body.includes("stale"))).toEqual([false, true, false]);
    expect(reply.error?.code).toBe("model_rejected");
  });
});
