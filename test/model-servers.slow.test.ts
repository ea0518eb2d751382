// Real llama.cpp and Ollama on loopback. Their model says only "a", with about a token to a byte, but their
// templates, tool grammars and windows are real.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { toolDefinitions } from "@junior-sealed/local-tools";
import { createDirectModel } from "@junior-sealed/model";
import { expect, onTestFinished, test, vi } from "vitest";
import { setUpAgent } from "./agent/harness.ts";
import { needProgram, needTestData, scratchFolder } from "./support/environment.ts";
import { waitFor } from "./support/product.ts";
import { sharedPostgres } from "./support/suite.ts";

const postgres = sharedPostgres();
const user = (text) => ({ role: "user", text });
const said = (text) => ({ role: "assistant", parts: [{ type: "text", text }] });
const toolsFor = (mode) => toolDefinitions({ mode, sandbox: () => Promise.reject(new Error("No command runs here.")) });

async function freePort() {
  const listener = createServer();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

async function start(program, args, env, port) {
  const child = spawn(program, args, { env, stdio: "ignore" });
  const ended = once(child, "exit");
  onTestFinished(async () => void (child.kill() && (await ended)));
  const url = `http://127.0.0.1:${port}/v1`;
  await waitFor(async () => {
    if (child.exitCode !== null) throw new Error(`${program} did not start.`);
    return (await fetch(`${url}/models`).catch(() => undefined))?.ok;
  });
  return url;
}

function connect(url) {
  const settings = { provider: "openai-compatible", model: "tiny", url };
  return {
    url,
    model: createDirectModel(settings),
    env: { JUNIOR_MODEL: "openai-compatible/tiny", JUNIOR_MODEL_URL: url },
  };
}

async function llamaServer(context, window) {
  const [program, file] = [needProgram(context, "llama-server"), needTestData(context, "peers", "tiny.gguf")];
  const port = await freePort();
  const args = [
    "--jinja",
    "--offline",
    "-m",
    file,
    "-c",
    `${window}`,
    "-t",
    "1",
    "-np",
    "1",
    // Without this the model samples at random, and some of its replies end before their first letter.
    "--top-k",
    "1",
    "--host",
    "127.0.0.1",
    "--port",
    `${port}`,
  ];
  return connect(await start(program, args, { HOME: scratchFolder() }, port));
}

async function ollama(context, window) {
  const [program, file] = [needProgram(context, "ollama"), needTestData(context, "peers", "tiny.gguf")];
  const [port, home] = [await freePort(), scratchFolder()];
  const env = {
    HOME: home,
    OLLAMA_HOST: `127.0.0.1:${port}`,
    OLLAMA_NO_CLOUD: "1",
    OLLAMA_CONTEXT_LENGTH: `${window}`,
  };
  const url = await start(program, ["serve"], env, port);
  const template = `{{ range .Tools }}{{ . }}{{ end }}{{ range .Messages }}<{{ .Role }}>{{ .Content }}{{ range .ToolCalls }}<tool_call>{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}</tool_call>{{ end }}{{ end }}<assistant>`;
  // `top_k 1` makes the replies repeat, whatever temperature Ollama gives a request.
  writeFileSync(
    join(home, "Modelfile"),
    `FROM ${file}\nTEMPLATE """${template}"""\nPARAMETER num_thread 1\nPARAMETER top_k 1\n`,
  );
  await promisify(execFile)(program, ["create", "tiny", "-f", join(home, "Modelfile")], { env });
  return connect(url);
}

const SERVERS = { "llama.cpp": llamaServer, Ollama: ollama };

test.for(Object.keys(SERVERS))("%s tells its window, and takes every tool in both modes", async (name, context) => {
  const { model } = await SERVERS[name](context, 24_576);
  await model.learnWindow();
  expect(model.info.contextWindow).toBe(24_576);
  for (const mode of ["read-only", "read-write"]) {
    const tools = toolsFor(mode);
    const parts = tools.map(({ name }) => ({
      type: "tool-call",
      toolCallId: name,
      toolName: name,
      input: { path: "a" },
    }));
    const results = tools.map(({ name }) => ({
      role: "tool",
      toolCallId: name,
      toolName: name,
      text: "Done.",
      isError: false,
    }));
    const messages = [user("Go."), { role: "assistant", parts }, ...results];
    const reply = await model.reply({ system: "Help.", messages, tools, maxOutputTokens: 16 });
    expect(reply.error).toBeUndefined();
    // The count shows that the tools reached the model.
    expect(reply.usage.inputTokens).toBeGreaterThan(tools.map(({ description }) => description).join("").length);
  }
});

test.for(Object.keys(SERVERS))("%s never answers a prompt that does not fit", async (name, context) => {
  const { model } = await SERVERS[name](context, 4096);
  const ask = async (...messages) => {
    let shown = "";
    const reply = await model.reply(
      { system: "", messages, tools: [], maxOutputTokens: 16 },
      { onText: (text) => (shown += text) },
    );
    return [reply.error?.code, shown !== ""];
  };
  expect(await ask(user("x".repeat(3900)))).toEqual([undefined, true]);
  expect(await ask(user("x".repeat(9000)))).toEqual(["model_context_overflow", false]);
  // Ollama would drop only the question here, and its count of what is left would look right.
  expect(await ask(user("q".repeat(300)), said("a"), user("x".repeat(3900)))).toEqual([
    "model_context_overflow",
    false,
  ]);
});

test("a server that cuts a prompt and hides its window is caught by its own count", async (context) => {
  const { url } = await ollama(context, 2048);
  // Like a proxy that passes on nothing but chats.
  const real = globalThis.fetch;
  vi.stubGlobal("fetch", (address, init) =>
    address === `${url}/models` ? Promise.reject(new Error("Hidden.")) : real(address, init),
  );
  onTestFinished(() => vi.unstubAllGlobals());
  const messages = [user("The tenant covenants. ".repeat(400)), said("a"), user("Who covenants?")];
  const reply = await connect(url).model.reply({ system: "", messages, tools: [], maxOutputTokens: 16 });
  expect(reply).toMatchObject({ finish: "failed", parts: [], error: { exactCode: "model_truncated" } });
});

test("with llama.cpp, a window too small for the tools and a message too long for the window are each named", async (context) => {
  const small = await setUpAgent(postgres(), { env: (await llamaServer(context, 2048)).env });
  const tooSmall = { code: "model_context_overflow", message: expect.stringContaining("window is too small") };
  await expect(small.agent.model({ test: true })).rejects.toMatchObject(tooSmall);
  expect((await (await small.agent.start({ folder: small.folder })).send("Hello.")).error).toMatchObject(tooSmall);

  const conversation = await small.agent.start();
  const { error } = await conversation.send("The tenant covenants. ".repeat(2000));
  expect(error).toMatchObject({
    code: "model_context_overflow",
    message: expect.stringMatching(/^Your message is too long/),
  });
});
