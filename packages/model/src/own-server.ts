// What a model server of the user's own says of its window, and the checks that it has read the whole prompt.
// Ollama drops the oldest messages of a prompt that is too long, then cuts what is left, and answers as if all were well.
import type { ModelReply, ModelRequest } from "@junior-sealed/protocol";
import { z } from "zod";
import type { Failure } from "./failure.ts";
import { ProviderConnection } from "./provider-connection.ts";
import type { ModelSettings } from "./settings.ts";
import { plainSchema } from "./tool-schemas.ts";

export interface ServerFacts {
  contextWindow?: number;
  isOllama?: boolean;
}

const ASK_MS = 3000;
const LOAD_MS = 280_000;
/** Room for a chat template's own tokens. */
const TEMPLATE_TOKENS = 1024;
const COUNT_SLACK = 256;

const tokens = z.int().min(1).optional().catch(undefined);
const modelListSchema = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      /** vLLM. */
      max_model_len: tokens,
      /** llama.cpp. */
      meta: z.object({ n_ctx: tokens }).nullish(),
    }),
  ),
});
const loadedModelsSchema = z.object({ models: z.array(z.object({ name: z.string(), context_length: tokens })) });

interface Question {
  body?: object;
  waitMs?: number;
  signal: AbortSignal | undefined;
}

async function ask(
  url: string,
  { key }: ModelSettings,
  { body, waitMs = ASK_MS, signal }: Question,
): Promise<{ answer?: unknown; failure?: Failure }> {
  const connection = new ProviderConnection(waitMs, signal);
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  try {
    const response = await connection.fetch(url, {
      headers,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    return { answer: await response.json() };
  } catch {
    return { failure: connection.failure };
  } finally {
    connection.close();
  }
}

const ollamaApi = (url: string): string => `${url.replace(/\/v1$/, "")}/api`;

/** A server that does not answer these questions yields no facts, and is not at fault. */
export async function askServer(url: string, settings: ModelSettings, signal?: AbortSignal): Promise<ServerFacts> {
  const { model } = settings;
  const { data = [] } = modelListSchema.safeParse((await ask(`${url}/models`, settings, { signal })).answer).data ?? {};
  // llama.cpp serves its one model under any name.
  const listed = data.find(({ id }) => id === model) ?? (data.length === 1 ? data[0] : undefined);
  const contextWindow = listed?.meta?.n_ctx ?? listed?.max_model_len;
  if (contextWindow || data.length === 0) return { contextWindow };

  const loadedModels = async (): Promise<z.infer<typeof loadedModelsSchema>["models"] | undefined> =>
    loadedModelsSchema.safeParse((await ask(`${ollamaApi(url)}/ps`, settings, { signal })).answer).data?.models;
  const isOurs = ({ name }: { name: string }): boolean =>
    [model, `${model}:latest`].some((ours) => ours.toLowerCase() === name.toLowerCase());
  let loaded = await loadedModels();
  if (!loaded) return {};
  if (!loaded.some(isOurs)) {
    // Ollama chooses a window when it loads the model, which a request with no prompt makes it do.
    await ask(`${ollamaApi(url)}/generate`, settings, { body: { model }, waitMs: LOAD_MS, signal });
    loaded = await loadedModels();
  }
  return { isOllama: true, contextWindow: loaded?.find(isOurs)?.context_length };
}

/** The request as Ollama's own API takes it. */
function ollamaChat({ system, messages, tools }: ModelRequest): object {
  const converted = messages.map((message) => {
    if (message.role === "user") return { role: "user", content: message.text };
    if (message.role === "tool") {
      return { role: "tool", content: message.text, tool_name: message.toolName, tool_call_id: message.toolCallId };
    }
    return {
      role: "assistant",
      content: message.parts.map((part) => (part.type === "text" ? part.text : "")).join(""),
      tool_calls: message.parts.flatMap((part) =>
        part.type === "tool-call"
          ? { id: part.toolCallId, function: { name: part.toolName, arguments: part.input } }
          : [],
      ),
    };
  });
  return {
    messages: [...(system.trim() ? [{ role: "system", content: system }] : []), ...converted],
    tools: tools.map(({ name, description, inputSchema }) => ({
      type: "function",
      function: { name, description, parameters: plainSchema(inputSchema) },
    })),
  };
}

/**
 * Has Ollama read a prompt that might not fit through its own API, the only one that can be told not to cut. It keeps
 * what it has read, so the request that follows is quick. Gives the failure, or else the prompt's exact size if known.
 */
export async function measureOnOllama(
  url: string,
  settings: ModelSettings,
  request: ModelRequest,
  contextWindow: number,
  signal: AbortSignal | undefined,
): Promise<{ failure?: Failure; promptTokens?: number }> {
  const chat = ollamaChat(request);
  // No token is shorter than a byte.
  if (Buffer.byteLength(JSON.stringify(chat)) + TEMPLATE_TOKENS < contextWindow) return {};
  const body = {
    ...chat,
    model: settings.model,
    stream: false,
    truncate: false,
    shift: false,
    options: { num_predict: 1 },
  };
  const { answer, failure } = await ask(`${ollamaApi(url)}/chat`, settings, { body, waitMs: LOAD_MS, signal });
  // Any other failure is left for the real request to meet, with its retries.
  if (failure?.code === "model_context_overflow") return { failure };
  return { promptTokens: z.object({ prompt_eval_count: tokens }).safeParse(answer).data?.prompt_eval_count };
}

/** Fewer tokens than any tokenizer makes of these messages. */
function fewestTokens({ system, messages }: ModelRequest): number {
  const text = [system, ...messages.map((message) => (message.role === "assistant" ? "" : message.text))].join(" ");
  return Math.min(text.match(/\S{1,12}/g)?.length ?? 0, text.length / 6);
}

/** Whether the server's own count shows that the model did not have all of the prompt before it. */
export function wasCut(
  request: ModelRequest,
  { inputTokens, outputTokens }: ModelReply["usage"],
  { isOllama, contextWindow = Infinity }: ServerFacts,
  measured = 0,
): boolean {
  if (inputTokens === 0) return false;
  // When a reply fills the window, Ollama makes room by forgetting part of the prompt.
  if (isOllama && inputTokens + outputTokens > contextWindow) return true;
  return inputTokens + COUNT_SLACK < Math.max(measured, fewestTokens(request));
}
