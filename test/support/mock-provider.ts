import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type ChatCompletionRequest, type FixtureResponse, LLMock } from "@copilotkit/aimock";

/** A request as the provider saw it, the same for every wire format. */
export interface MockRequest {
  system: string;
  messages: { role: "user" | "assistant" | "tool"; text: string }[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The raw JSON text. */
  body: string;
  headers: IncomingHttpHeaders;
  /** Resolves when the answer has ended or the client has hung up. */
  closed: Promise<void>;
}

/** What the provider does. A plain string is short for `{ text }`. */
export interface MockReply {
  text?: string;
  /** An `input` that is a string is sent as it is, so it need not be JSON. */
  toolCalls?: { name: string; input: unknown; id?: string }[];
  reasoning?: string;
  /** Anthropic's signature on `reasoning`. */
  signature?: string;
  usage?: { inputTokens: number; outputTokens: number };
  /** Ends the reply as if it had reached the output limit, or been filtered. */
  finish?: "length" | "content_filter";
  /** An HTTP error in place of a reply. A retried status is quick with `headers: { "retry-after": "0" }`. */
  error?: { status: number; body?: unknown; headers?: Record<string, string> };
  /** Drops the connection after the last piece of `text`. */
  cut?: boolean;
  /** Sends nothing more after the last piece of `text`: until the client hangs up, or until the promise resolves. */
  hold?: true | Promise<unknown>;
  /** A pause before each piece of the stream. A piece holds 20 characters. */
  delayMs?: number;
}

export type MockScript = (request: MockRequest) => MockReply | string | Promise<MockReply | string>;

export interface MockProvider {
  /** The base URL. It speaks all three formats. */
  url: string;
  /** The variables that make the product call this provider. */
  env: { JUNIOR_MODEL: string; JUNIOR_MODEL_URL: string; JUNIOR_MODEL_KEY: string };
  requests: MockRequest[];
  /** Stops the provider. Rejects with what the script threw, if it did. */
  close(): Promise<void>;
}

const MODELS = { anthropic: "claude-sonnet-4-5", openai: "gpt-5", "openai-compatible": "mock-model" };
const TEXT_EVENT = /"text_delta"|"response\.output_text\.delta"|"delta":\{"content":"[^"]/;

/** A model provider on a loopback port. aimock reads and writes the wire formats; a server in front adds the faults. */
export async function startMockProvider(
  script: MockScript,
  { provider = "openai-compatible" }: { provider?: keyof typeof MODELS } = {},
): Promise<MockProvider> {
  const requests: MockRequest[] = [];
  const scriptErrors: unknown[] = [];
  const aimock = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent", chunkSize: 20, journalMaxEntries: 1 });
  const waiting = new Map<string | undefined, (request: ChatCompletionRequest) => Promise<FixtureResponse>>();
  aimock.addFixture({
    match: { predicate: () => true },
    response: (request) => waiting.get(request._context)?.(request),
  });
  const aimockUrl = await aimock.start();

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    // Like a hosted provider, it tells nothing of its window.
    if (incoming.method !== "POST") return sendError(response, { status: 404 });
    const closed = new Promise<void>((resolve) => response.once("close", resolve));
    const body = await readText(incoming);
    const ticket = crypto.randomUUID();
    let reply: MockReply = {};
    waiting.set(ticket, async (parsed) => {
      const request = { ...simpleView(parsed), body, headers: incoming.headers, closed };
      requests.push(request);
      try {
        const result = await script(request);
        reply = typeof result === "string" ? { text: result } : result;
      } catch (error) {
        scriptErrors.push(error);
        reply = { error: { status: 400 } };
      }
      return fixture(reply);
    });
    const headers = { "content-type": "application/json", "x-aimock-context": ticket };
    const rendered = await fetch(aimockUrl + incoming.url, { method: "POST", headers, body });
    const events = await rendered.text();
    waiting.delete(ticket);
    const error = rendered.ok ? reply.error : { status: rendered.status, body: events };
    if (error) sendError(response, error);
    else await sendStream(response, events.split(/(?<=\n\n)/), reply, closed);
  }

  const server = createServer((incoming, response) => answer(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;

  async function close(): Promise<void> {
    server.close();
    server.closeAllConnections();
    // A script that never returns would keep aimock from stopping.
    const stopped = aimock.stop();
    if (waiting.size === 0) await stopped;
    if (scriptErrors.length > 0) throw scriptErrors[0];
  }

  const env = { JUNIOR_MODEL: `${provider}/${MODELS[provider]}`, JUNIOR_MODEL_URL: url, JUNIOR_MODEL_KEY: "mock-key" };
  return { url, env, requests, close };
}

function simpleView({
  messages,
  tools = [],
}: ChatCompletionRequest): Pick<MockRequest, "system" | "messages" | "tools"> {
  const view: ReturnType<typeof simpleView> = { system: "", messages: [], tools: tools.map((t) => t.function.name) };
  for (const { role, content } of messages) {
    const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
    if (role === "system") view.system += text;
    else view.messages.push({ role, text });
  }
  return view;
}

function fixture({ text, toolCalls, reasoning, signature, usage, finish }: MockReply): FixtureResponse {
  const calls = toolCalls?.map(({ name, input, id }) => ({
    name,
    id,
    arguments: typeof input === "string" ? input : JSON.stringify(input),
  }));
  return {
    ...(calls?.length ? { toolCalls: calls, ...(text && { content: text }) } : { content: text ?? "" }),
    reasoning,
    reasoningSignature: signature,
    finishReason: finish,
    usage: usage && {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      input_tokens: usage.inputTokens,
      output_tokens: usage.outputTokens,
    },
  };
}

function sendError(response: ServerResponse, { status, body = "", headers }: NonNullable<MockReply["error"]>): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

async function sendStream(
  response: ServerResponse,
  events: string[],
  { cut, hold, delayMs }: MockReply,
  closed: Promise<void>,
): Promise<void> {
  async function send(batch: string[]): Promise<void> {
    for (const event of batch) {
      if (delayMs) await sleep(delayMs);
      if (response.destroyed) return;
      response.write(event);
    }
  }

  const textEnd = events.findLastIndex((event) => TEXT_EVENT.test(event)) + 1;
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  await send(events.slice(0, textEnd));
  if (hold) await (hold === true ? closed : hold);
  if (cut) {
    // Unlike destroy(), this lets what was written arrive first.
    response.socket?.end();
    return;
  }
  await send(events.slice(textEnd));
  response.end();
}
