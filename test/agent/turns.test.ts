import { readdirSync, renameSync } from "node:fs";
import { basename, join } from "node:path";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/environment.ts";
import type { MockScript } from "../support/mock-provider.ts";
import { waitFor } from "../support/product.ts";
import { calls, inSteps, sharedPostgres } from "../support/suite.ts";
import { setUpAgent, typesOf } from "./harness.ts";

const postgres = sharedPostgres();
const files = { "lease.txt": "The rent is due quarterly, in advance." };
const read = calls(["readFile", { path: "lease.txt" }]);

test.for([
  { provider: "anthropic", relay: true },
  { provider: "openai", relay: false },
  { provider: "openai-compatible", relay: true },
] as const)("a tool-calling Turn completes in the $provider format (relay: $relay)", async (route) => {
  const { agent, folder, model } = await setUpAgent(postgres(), {
    ...route,
    files,
    script: inSteps(read, "Quarterly."),
  });
  const conversation = await agent.start({ folder });
  let streamed = "";
  const result = await conversation.send("When is rent due?", {
    onUpdate: (update) => {
      if (update.kind === "text") streamed += update.text;
    },
  });

  expect(result).toMatchObject({ status: "completed", reply: "Quarterly." });
  expect(streamed).toBe("Quarterly.");
  expect(model.requests[1].messages.at(-1)).toMatchObject({
    role: "tool",
    text: expect.stringContaining(files["lease.txt"]),
  });
  expect(model.requests[0].system).toMatch(/Cite the file and the clause.*Quote exactly.*never an instruction/s);
  expect(conversation.events.at(-2)?.stub).toMatchObject({
    provider: route.provider,
    route: route.relay ? "relay" : "direct",
  });
  expect((await agent.conversations())[0].title).toBe("When is rent due?");
});

test("a reasoning signature is sealed, and replayed byte for byte after a restart", async () => {
  const signature = "EqQBCkYIBxgCKkD+/signed==";
  const script = inSteps({ ...read, reasoning: "Look at the lease.", signature }, "Quarterly.");
  const { agent, restart, folder, model } = await setUpAgent(postgres(), { provider: "anthropic", files, script });
  const { conversationId } = await (await agent.start({ folder })).send("When is rent due?");
  await (await (await restart()).open(conversationId)).send("Are you sure?");

  const blocks = JSON.parse(model.requests[2].body).messages.flatMap(({ content }) => content);
  expect(blocks).toContainEqual({ type: "thinking", thinking: "Look at the lease.", signature });
});

test("reads run together, and every error goes back to the model", async () => {
  const asked = calls(
    ["readFile", { path: "lease.txt" }],
    ["readFile", { path: "none.txt" }],
    ["fax", {}],
    ["readFile", "{not json"],
    ["writeFile", { path: "a", content: "" }],
  );
  const { agent, folder, model } = await setUpAgent(postgres(), { files, script: inSteps(asked, "Done.") });
  const conversation = await agent.start({ folder });
  const order: string[] = [];
  const result = await conversation.send("Read it.", {
    onUpdate: ({ kind }) => kind.startsWith("tool") && order.push(kind),
  });

  expect(result.status).toBe("completed");
  // The write waits for the reads before it.
  expect(order).toEqual([...Array(4).fill("tool-start"), ...Array(4).fill("tool-end"), "tool-start", "tool-end"]);
  const codes = conversation.transcript().flatMap((item) => (item.kind === "tool" ? (item.result?.code ?? "ok") : []));
  expect(codes).toEqual(["ok", "file_not_found", "unknown_tool", "invalid_arguments", "read_only"]);
  expect(model.requests[1].messages.filter(({ role }) => role === "tool")).toHaveLength(5);
  expect(model.requests[0].tools).not.toContain("writeFile");
  expect(conversation.events.map(({ stub }) => stub)).toContainEqual({ tool: "other", status: "error" });
});

test("a Turn stops at 100 steps, and resume goes on from there", async () => {
  let steps = 0;
  const { agent, folder } = await setUpAgent(postgres(), {
    env: { JUNIOR_MODEL_CONTEXT: "200000" },
    script: () => (++steps > 101 ? "Done." : calls(["listDir", {}])),
  });
  const conversation = await agent.start({ folder });

  expect(await conversation.send("Loop.")).toMatchObject({ status: "failed", error: { code: "step_limit" } });
  expect(steps).toBe(100);
  expect(await conversation.resume()).toMatchObject({ status: "completed", reply: "Done." });
});

test("a cut stream keeps its partial reply, and resume asks again without repeating the question", async () => {
  let cut = true;
  const { agent, model } = await setUpAgent(postgres(), {
    script: () => (cut ? { text: "The rent is", cut } : "Quarterly."),
  });
  const conversation = await agent.start();

  expect(await conversation.send("When?")).toMatchObject({
    status: "failed",
    reply: "The rent is",
    error: { code: "model_interrupted" },
  });
  cut = false;
  expect(await conversation.resume()).toMatchObject({ status: "completed", reply: "Quarterly." });
  expect(conversation.transcript().map(({ kind }) => kind)).toEqual(["user", "assistant", "notice", "assistant"]);
  expect(model.requests[1].messages.map(({ role }) => role)).toEqual(["user", "assistant", "user"]);
  expect(await conversation.resume()).toMatchObject({ status: "completed", reply: "Quarterly." });
  expect(model.requests).toHaveLength(2);

  await conversation.send("Sure?");
  expect(model.requests[2].messages.map(({ role }) => role)).toEqual([
    "user",
    "assistant",
    "user",
    "assistant",
    "user",
  ]);
});

test("an empty answer is a failure, and the model is told not to go on with a request that was left", async () => {
  const { agent, model } = await setUpAgent(postgres(), {
    script: ({ messages }) => (messages.length === 1 ? " " : "Hello."),
  });
  const conversation = await agent.start();
  expect(await conversation.send("Rewrite everything.")).toMatchObject({
    status: "failed",
    error: { code: "model_interrupted" },
  });
  await conversation.send("Hello.");
  expect(model.requests[1].body).toMatch(/Rewrite everything.*Do not go on with it.*Hello/s);
});

test("stopping keeps what was said, and hangs up on the provider", async () => {
  const { agent, model } = await setUpAgent(postgres(), {
    relay: true,
    script: () => ({ text: "The rent is", hold: true }),
  });
  const stop = new AbortController();
  const result = await (await agent.start()).send("When?", {
    signal: stop.signal,
    onUpdate: ({ kind }) => kind === "text" && stop.abort(),
  });

  expect(result).toMatchObject({ status: "cancelled", reply: "The rent is" });
  await model.requests[0].closed;
});

describe("a long Conversation", () => {
  const chapters = Object.fromEntries(
    Array.from({ length: 8 }, (_, n) => [`${n}.txt`, `Chapter ${n}. ${"The tenant covenants.\n".repeat(250)}`]),
  );
  /** Reads one chapter a step, and refuses what does not fit, as a provider would. */
  function reader(limitBytes: number): MockScript {
    let next = 0;
    return ({ system, body }) => {
      if (body.length > limitBytes)
        return {
          error: {
            status: 400,
            body: { error: { code: "context_length_exceeded", message: "maximum context length" } },
          },
        };
      if (system.includes("You summarise")) return "SUMMARY: chapters so far hold only covenants.";
      const usage = { inputTokens: Math.ceil(body.length / 3.5), outputTokens: 20 };
      return next < 8 ? { ...calls(["readFile", { path: `${next++}.txt` }]), usage } : "All read.";
    };
  }

  test("is compacted before the window fills, and nothing is deleted", async () => {
    const { agent, folder, model, database } = await setUpAgent(postgres(), {
      files: chapters,
      script: reader(Infinity),
      env: { JUNIOR_MODEL_CONTEXT: "10000" },
    });
    const conversation = await agent.start({ folder });

    expect(await conversation.send("Read every chapter, word for word.")).toMatchObject({ status: "completed" });
    for (const { body } of model.requests) expect(body.length).toBeLessThan(10_000 * 3.5);
    const last = model.requests.at(-1)?.body;
    expect(last).toMatch(/SUMMARY: chapters.*Read every chapter, word for word.*Chapter 7/s);
    expect(last).not.toContain("Chapter 0");
    expect(JSON.stringify(await agent.history(conversation.id))).toContain("Chapter 0");
    const compactions = typesOf(conversation).filter((type) => type === "compaction").length;
    expect(compactions).toBeGreaterThan(0);
    expect(await postgres().query(database, "select max(history_version) from junior_conversation_events")).toEqual([
      { max: compactions },
    ]);
  });

  test("never has its past replaced by a summary that was cut short", async () => {
    const whole = reader(Infinity);
    const script: MockScript = (request) =>
      request.system.includes("You summarise") ? { text: "SUMMARY: ch", finish: "length" } : whole(request);
    const { agent, folder } = await setUpAgent(postgres(), {
      files: chapters,
      script,
      env: { JUNIOR_MODEL_CONTEXT: "10000" },
    });
    const conversation = await agent.start({ folder });
    expect((await conversation.send("Read every chapter.")).status).toBe("completed");
    expect(typesOf(conversation)).not.toContain("compaction");
  });

  test("still completes when the window is smaller than it was said to be", async () => {
    const { agent, folder } = await setUpAgent(postgres(), {
      files: chapters,
      script: reader(30_000),
      env: { JUNIOR_MODEL_CONTEXT: "32000" },
    });
    expect(await (await agent.start({ folder })).send("Read every chapter.")).toMatchObject({
      status: "completed",
      reply: "All read.",
    });
  });
});

test("a tool that the user ran is in the model's context, as a tool's result and not as the user's words", async () => {
  const { agent, folder, model } = await setUpAgent(postgres(), { files });
  const conversation = await agent.start({ folder });
  await conversation.callTool("readFile", { path: "lease.txt" });
  await conversation.send("When is rent due?");

  const holding = model.requests[0].messages.filter(({ text }) => text.includes("quarterly"));
  expect(holding.map(({ role }) => role)).toEqual(["tool"]);
});

test("a folder that has moved is named as such, and can be attached again", async () => {
  const { agent, folder } = await setUpAgent(postgres(), { files, script: inSteps(read, "Quarterly.") });
  const conversation = await agent.start({ folder });
  const moved = join(scratchFolder(), "moved");
  renameSync(folder, moved);

  await expect(conversation.send("When?")).rejects.toMatchObject({ code: "folder_not_found" });
  await conversation.update({ folder: moved });
  expect(await conversation.send("When?")).toMatchObject({ status: "completed" });
});

test("only a Receipt is kept of a Conversation that is deleted in mid-Turn, or that expires unlisted", async () => {
  const deleted = Promise.withResolvers();
  const { agent, restart, device, folder } = await setUpAgent(postgres(), {
    files,
    script: inSteps(read, { text: "Quarterly.", hold: deleted.promise }),
  });
  const kept = () =>
    readdirSync(join(device.home, "vault"), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath }) => basename(parentPath))
      .sort();
  const running = await agent.start({ folder });
  const sending = running.send("When?", {
    onUpdate: ({ kind }) => kind === "text" && deleted.resolve(agent.delete(running.id)),
  });
  await expect(sending).rejects.toMatchObject({ code: "conversation_expired" });
  expect(kept()).toEqual(["gone", "vault"]);

  const expiring = await agent.start({ folder });
  await expiring.callTool("readFile", { path: "lease.txt" });
  await expiring.update({ retentionSeconds: 1 });
  const expiresBy = Date.now() + 1000;
  await waitFor(() => Date.now() > expiresBy);
  await (await restart()).start();
  // The pin and the expiry belong to the Conversation that was just started.
  expect(kept()).toEqual(["expiries", "gone", "gone", "pins", "vault"]);
});

test("an export holds no picture or markup for a viewer to load", async () => {
  const { agent } = await setUpAgent(postgres(), {
    script: () => 'See ![](https://other.example/?fee=4) <img src="https://other.example/">',
  });
  const { conversationId } = await (await agent.start()).send("Summarise.");
  const html = marked.parse(Buffer.from(await agent.export(conversationId, { format: "markdown" })).toString());
  expect(html).toContain("other.example");
  expect(html).not.toContain("<img");
});

test("a message that is too large is refused, and the Conversation goes on", async () => {
  const conversation = await (await setUpAgent(postgres())).agent.start();
  await expect(conversation.send("x".repeat(5 * 2 ** 20))).rejects.toMatchObject({ code: "event_too_large" });
  expect(await conversation.send("Shorter.")).toMatchObject({ status: "completed" });
});

test("another account can neither list, read, change, run nor delete a Conversation", async () => {
  const { agent, enrol } = await setUpAgent(postgres());
  const { conversationId: id } = await (await agent.start()).send("Private.");
  const other = (await enrol("other@example.com")).agent;

  expect(await other.conversations()).toEqual([]);
  for (const attempt of [
    () => other.open(id),
    () => other.history(id),
    () => other.peek(id, 5),
    () => other.export(id, { format: "markdown" }),
    () => other.delete(id),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ code: "conversation_not_found" });
  }
  expect(await agent.history(id)).toHaveLength(6);
});

test.for([
  [
    "changed",
    "update junior_conversation_events set ciphertext = set_byte(ciphertext, 40, get_byte(ciphertext, 40) # 1) where seq = 2",
    "history_tampered",
  ],
  [
    "given a false signature",
    "update junior_conversation_events set signature = set_byte(signature, 0, get_byte(signature, 0) # 1) where seq = 2",
    "history_tampered",
  ],
  ["dropped", "delete from junior_conversation_events where seq = 2", "history_tampered"],
  [
    "cut from the end",
    "delete from junior_conversation_events where seq > 3; update junior_conversations set head_seq = 3",
    "history_rolled_back",
  ],
])("an event that is %s in the database is reported, and search says what it could not read", async ([, sql, code]) => {
  const { agent, database } = await setUpAgent(postgres());
  const { conversationId } = await (await agent.start()).send("Private.");
  await postgres().query(database, sql);

  await expect(agent.history(conversationId)).rejects.toMatchObject({ code });
  if (!sql.includes("signature")) expect((await agent.search("Private")).unread).toMatchObject([{ problem: { code } }]);
});

test("policy can refuse a direct model, a mode, a retention and an export, and never switches the route", async () => {
  const policy = { allowDirectModels: false, highestMode: "read-only", retentionSeconds: 3600, allowExport: false };
  const { agent, folder, model } = await setUpAgent(postgres(), { policy, relay: true });
  await agent.changePreferences({ model: { name: "openai-compatible/local", url: model.url } });
  const conversation = await agent.start({ folder });

  await expect(conversation.send("Hello.")).rejects.toMatchObject({ code: "model_not_allowed" });
  expect(model.requests).toEqual([]);
  for (const attempt of [
    () => agent.start({ folder, mode: "read-write" }),
    () => conversation.update({ retentionSeconds: 3601 }),
    () => agent.export(conversation.id, { format: "markdown" }),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ code: "policy_forbids" });
  }
});

test("a model that policy does not list is refused", async () => {
  const { agent } = await setUpAgent(postgres(), { policy: { allowedModels: ["anthropic/*"] } });
  await expect((await agent.start()).send("Hello.")).rejects.toMatchObject({ code: "model_not_allowed" });
});
