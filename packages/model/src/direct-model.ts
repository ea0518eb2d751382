import { setTimeout as sleep } from "node:timers/promises";
import type { ModelReply, ModelRequest } from "@junior-sealed/protocol";
import { type Failure, INCOMPLETE_SETTINGS, INTERRUPTED, streamFailure, UNSENDABLE } from "./failure.ts";
import { withoutReasoning } from "./history.ts";
import { tokenLimits } from "./limits.ts";
import type { Model, ReplyOptions } from "./model.ts";
import { providerCall } from "./provider-call.ts";
import { ProviderConnection } from "./provider-connection.ts";
import { baseUrl, type Connect, loadProvider } from "./providers.ts";
import { ReplyBuilder } from "./reply-builder.ts";
import { retryWaitMs } from "./retry.ts";
import type { SdkCall } from "./sdk.ts";
import type { ModelSettings } from "./settings.ts";
import { cancelledReply, failedReply } from "./unfinished-reply.ts";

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

/** A model that this process calls itself. The provider's client is loaded by the first reply. */
export function createDirectModel(
  settings: ModelSettings,
  { firstWaitMs = FIRST_WAIT_MS, stallMs = STALL_MS }: DirectModelTiming = {},
): Model {
  const { provider, model } = settings;
  const url = baseUrl(settings);

  async function reply(request: ModelRequest, options: ReplyOptions = {}): Promise<ModelReply> {
    if (!url) return failedReply("", INCOMPLETE_SETTINGS);
    const { signal, onRetry } = options;
    const connect = await loadProvider(settings, url);
    let { messages } = request;
    for (let attempt = 1; !signal?.aborted; attempt++) {
      const outcome = await streamOnce(connect, providerCall({ ...request, messages }, settings), stallMs, options);
      if ("reply" in outcome) return outcome.reply;
      const { failure, text } = outcome;
      if (signal?.aborted) return cancelledReply(text);
      if (text) return failedReply(text, failure.recovery ? INTERRUPTED : failure);
      if (failure.recovery === "drop-reasoning" && hasReasoning(messages)) {
        // A signature is tied to one model, account or prefix. Losing old reasoning beats losing the Conversation.
        messages = withoutReasoning(messages);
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

  return { info: { provider, model, contextWindow: tokenLimits(settings).contextWindow }, reply };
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
  return messages.some((message) => message.role === "assistant" && message.parts.some((p) => p.type === "reasoning"));
}
