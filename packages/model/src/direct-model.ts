import { setTimeout as sleep } from "node:timers/promises";
import type { ModelReply, ModelRequest } from "@junior-sealed/protocol";
import { type Failure, INCOMPLETE_SETTINGS, INTERRUPTED, streamFailure, TRUNCATED, UNSENDABLE } from "./failure.ts";
import { historyWithoutReasoning, portableHistory } from "./history.ts";
import { tokenLimits } from "./limits.ts";
import { cancelledReply, failedReply, type Model, type ReplyOptions } from "./model.ts";
import { askServer, measureOnOllama, type ServerFacts, wasCut } from "./own-server.ts";
import { providerCall, replyLimit } from "./provider-call.ts";
import { ProviderConnection } from "./provider-connection.ts";
import { baseUrl, type Connect, loadProvider } from "./providers.ts";
import { ReplyBuilder } from "./reply-builder.ts";
import { retryWaitMs } from "./retry.ts";
import type { SdkCall } from "./sdk.ts";
import type { ModelSettings } from "./settings.ts";

export interface DirectModelTiming {
  /** The wait before the first retry. Each later one doubles. */
  firstWaitMs?: number;
  /** How long the provider may send nothing. */
  stallMs?: number;
}

type Outcome = { reply: ModelReply } | { failure: Failure; text: string };

/** A model that reasons, or a local one reading a long prompt, is silent for minutes. Node itself gives up at 300 s. */
const STALL_MS = 280_000;
const FIRST_WAIT_MS = 1000;
/** A server can be restarted with another window under a relay that keeps running. */
const FACTS_FRESH_MS = 30_000;
const SHORTEST_USEFUL_REPLY = 1000;

/** A model that this process calls itself. The provider's client is loaded by the first reply. */
export function createDirectModel(
  settings: ModelSettings,
  { firstWaitMs = FIRST_WAIT_MS, stallMs = STALL_MS }: DirectModelTiming = {},
): Model {
  const { provider, model } = settings;
  const url = baseUrl(settings);
  let facts: ServerFacts = {};
  let factsExpireAt = 0;

  async function learnWindow(signal?: AbortSignal): Promise<void> {
    if (provider !== "openai-compatible" || !url || signal?.aborted || Date.now() < factsExpireAt) return;
    const learned = await askServer(url, settings, signal);
    if (signal?.aborted) return;
    // A server that is too busy to answer is still the same server.
    if (learned.contextWindow || learned.isOllama) facts = learned;
    factsExpireAt = Date.now() + FACTS_FRESH_MS;
  }

  /** The user may ask for less than the server has, but not for more. */
  function current(): ModelSettings {
    const windows = [settings.contextWindow, facts.contextWindow].filter((window) => window !== undefined);
    return windows.length > 0 ? { ...settings, contextWindow: Math.min(...windows) } : settings;
  }

  async function attemptOnce(url: string, request: ModelRequest, options: ReplyOptions): Promise<Outcome> {
    const connect = await loadProvider(settings, url);
    const call = providerCall(request, current());
    const portable = (): ModelRequest => ({ ...request, messages: portableHistory(request, settings) });
    const { failure, promptTokens } =
      facts.isOllama && facts.contextWindow
        ? await measureOnOllama(url, settings, portable(), facts.contextWindow, options.signal)
        : {};
    if (failure || options.signal?.aborted) return { failure: failure ?? INTERRUPTED, text: "" };
    if (promptTokens && facts.contextWindow) {
      call.maxOutputTokens = Math.max(1, Math.min(call.maxOutputTokens, facts.contextWindow - promptTokens));
    }
    const outcome = await streamOnce(connect, call, stallMs, options);
    const cut =
      provider === "openai-compatible" &&
      "reply" in outcome &&
      wasCut(request, outcome.reply.usage, facts, promptTokens);
    return cut ? { failure: TRUNCATED, text: "" } : outcome;
  }

  async function reply(original: ModelRequest, options: ReplyOptions = {}): Promise<ModelReply> {
    if (!url) return failedReply("", INCOMPLETE_SETTINGS);
    const { signal, onRetry } = options;
    await learnWindow(signal);
    let request = original;
    for (let attempt = 1; !signal?.aborted; attempt++) {
      const outcome = await attemptOnce(url, request, options);
      const reasoningDropped = request.messages !== original.messages;
      if ("reply" in outcome) return { ...outcome.reply, ...(reasoningDropped && { reasoningDropped }) };
      const { failure, text } = outcome;
      if (signal?.aborted) return cancelledReply(text);
      if (text) return failedReply(text, failure.recovery ? INTERRUPTED : failure);
      if (failure.recovery === "drop-reasoning" && hasReasoning(request.messages)) {
        // A signature is tied to one model, account or prefix. Dropping old reasoning lets the Conversation go on.
        request = { ...request, messages: historyWithoutReasoning(request.messages) };
        continue;
      }
      const half = Math.floor(replyLimit(request, current()) / 2);
      if (failure.recovery === "shorter-reply" && half >= SHORTEST_USEFUL_REPLY) {
        request = { ...request, maxOutputTokens: half };
        continue;
      }
      const waitMs = retryWaitMs(failure, attempt, firstWaitMs);
      if (waitMs === undefined) return failedReply("", failure);
      onRetry?.({ attempt, waitMs, reason: failure.code });
      // Only a cancel rejects, and the loop's condition sees it.
      await sleep(waitMs, undefined, { signal }).catch(() => {});
    }
    return cancelledReply("");
  }

  return {
    get info() {
      return { provider, model, contextWindow: tokenLimits(current()).contextWindow };
    },
    learnWindow,
    reply,
  };
}

/** One request. No error of the SDK gets past here, since each may carry the whole prompt. */
async function streamOnce(connect: Connect, call: SdkCall, stallMs: number, options: ReplyOptions): Promise<Outcome> {
  const connection = new ProviderConnection(stallMs, options.signal);
  const builder = new ReplyBuilder(options.onText);
  const failed = (failure: Failure): Outcome => ({ failure: connection.failure ?? failure, text: builder.text });
  try {
    const { stream } = await connect(connection.fetch).doStream(call);
    for await (const part of stream) {
      if (options.signal?.aborted) return failed(INTERRUPTED);
      if (part.type === "error") return failed(streamFailure(part.error));
      builder.add(part);
      if (builder.isOver) break;
    }
    const reply = builder.build();
    return reply ? { reply } : failed(INTERRUPTED);
  } catch (error) {
    return failed(connection.sent ? streamFailure(error) : UNSENDABLE);
  } finally {
    connection.close();
  }
}

function hasReasoning(messages: ModelRequest["messages"]): boolean {
  return messages.some(
    (message) =>
      message.role === "assistant" && message.parts.some((part) => part.type === "reasoning" || part.providerOptions),
  );
}
