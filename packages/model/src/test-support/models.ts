import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { getRequestListener } from "@hono/node-server";
import { type ModelReply, type ModelRequest, modelRequestSchema } from "@junior-sealed/protocol";
import { onTestFinished } from "vitest";
import { type MockProvider, type MockScript, startMockProvider } from "../../../../test/support/mock-provider.ts";
import type { DirectModelTiming } from "../direct-model.ts";
import { createDirectModel, createRelayModel, type Model, modelSettingsFromEnv, relayResponse } from "../index.ts";

export const FORMATS = ["anthropic", "openai", "openai-compatible"] as const;
export type Format = (typeof FORMATS)[number];

export const QUESTION: ModelRequest = {
  system: "You review contracts.",
  messages: [{ role: "user", text: "What is the liability cap in MSA.docx?" }],
  tools: [
    {
      name: "readFile",
      description: "Reads a file in the folder.",
      inputSchema: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
    },
  ],
};

/** A real client, set up from the environment as a user's is, against a mock provider that ends with the test. */
export async function mockedModel(
  provider: Format,
  script: MockScript,
  timing: DirectModelTiming = {},
): Promise<MockProvider & { model: Model }> {
  const mock = await startMockProvider(script, { provider });
  onTestFinished(mock.close);
  const settings = modelSettingsFromEnv(mock.env);
  if (!settings) throw new Error("The mock provider set no model");
  return { ...mock, model: createDirectModel(settings, { firstWaitMs: 1, ...timing }) };
}

/** The URL of a loopback server that ends with the test. */
export async function serve(
  listener: (request: IncomingMessage, response: ServerResponse) => unknown,
): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A server that answers every request with these server-sent events. */
export async function serveEvents(
  events: unknown[],
): Promise<{ url: string; requests: { request: IncomingMessage; body: string }[] }> {
  const requests: { request: IncomingMessage; body: string }[] = [];
  const url = await serve(async (request, response) => {
    requests.push({ request, body: await text(request) });
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  });
  return { url, requests };
}

/** The same model, reached over HTTP through both halves of the relay. */
export async function throughRelay(model: Model): Promise<Model> {
  const route = async (request: Request): Promise<Response> =>
    relayResponse(model, modelRequestSchema.parse(await request.json()), { signal: request.signal, full: true });
  const url = await serve(getRequestListener(route, { overrideGlobalObjects: false }));
  return createRelayModel({
    info: model.info,
    send: (request, signal) => fetch(url, { method: "POST", body: JSON.stringify(request), signal }),
  });
}

/** The next request of a Turn: the reply as storage gives it back, and a result for each of its calls. */
export function withResults(request: ModelRequest, { parts }: ModelReply, result: string): ModelRequest {
  const results = parts
    .filter((part) => part.type === "tool-call")
    .map(({ toolCallId, toolName }) => ({ role: "tool", toolCallId, toolName, text: result, isError: false }));
  const messages = [...request.messages, { role: "assistant", parts }, ...results];
  return modelRequestSchema.parse(JSON.parse(JSON.stringify({ ...request, messages })));
}

export function textOf({ parts }: ModelReply): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}
