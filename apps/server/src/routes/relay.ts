import type { Model } from "@junior-sealed/model";
import {
  allowsModel,
  FULL_REPLY_HEADER,
  LIMITS,
  type ModelReply,
  modelRequestSchema,
  serverError,
} from "@junior-sealed/protocol";
import { activeKeys, addUsage } from "@junior-sealed/server-store";
import { RateLimited } from "../http/failures.ts";
import { parseJson } from "../http/input.ts";
import { type Route, route } from "../http/route.ts";
import type { Services } from "../services.ts";

const HOUR_SECONDS = 3600;
const BYTES_PER_TOKEN = 4;

const NOT_ALLOWED: ModelReply = {
  parts: [],
  finish: "failed",
  usage: { inputTokens: 0, outputTokens: 0 },
  error: {
    code: "model_not_allowed",
    message: "The server's policy does not allow the server's model. Ask your administrator.",
  },
};

/** What to count for a call. One that was cut short reports nothing, yet the provider has read the prompt. */
function tokensUsed({ usage, finish, parts }: ModelReply, promptEstimate: number): number {
  if (finish === "failed" && parts.length === 0) return usage.inputTokens + usage.outputTokens;
  const replyEstimate = Math.ceil(JSON.stringify(parts).length / BYTES_PER_TOKEN);
  return (usage.inputTokens || promptEstimate) + (usage.outputTokens || replyEstimate);
}

const RELAY = {
  summary: "Call the model and stream its reply",
  guard: "device",
  request: {
    content: modelRequestSchema,
    limit: LIMITS.relayBytes,
    decode: (bytes: Buffer) => ({ request: parseJson(modelRequestSchema, bytes), size: bytes.length }),
  },
  response: { mediaType: "application/x-ndjson", description: "One RelayFrame a line" },
} as const;

/** The one route that sees plaintext. It stays in memory; only a count of tokens is kept. */
export function relayRoutes({ db, policy, watcher, model, meter }: Services): Route[] {
  return [
    route("POST /v1/relay", RELAY, async ({ caller, readBody, context }) => {
      const { request, size } = await readBody();
      if (!model) throw serverError("model_not_configured");
      // Already loaded by whoever made the model. The embedded server never pays for it.
      const { relayResponse } = await import("@junior-sealed/model");
      if (!allowsModel(policy, model.info)) {
        return relayResponse({ info: model.info, reply: async () => NOT_ALLOWED } satisfies Model, request);
      }

      const { accountId, keyId } = caller;
      const charge = (amount: number): ReturnType<typeof addUsage> =>
        addUsage(db, { bucket: `relay ${accountId}`, seconds: HOUR_SECONDS, amount });
      // The device may have been suspended while it was sending the body.
      if ((await activeKeys(db, [keyId])).size === 0) throw serverError("unauthorized");
      // Charged ahead, so that many calls at once cannot all pass on the same allowance.
      const estimate = Math.ceil(size / BYTES_PER_TOKEN);
      const { used, secondsLeft } = await charge(estimate);
      if (used - estimate >= policy.relayTokensPerHour) {
        await charge(-estimate);
        throw new RateLimited(secondsLeft);
      }

      const ended = new AbortController();
      const end = (): void => ended.abort();
      const stop = watcher.add({ keyId, onWake: end });
      if (context.req.raw.signal.aborted) end();
      context.req.raw.signal.addEventListener("abort", end);
      return relayResponse(model, request, {
        signal: ended.signal,
        full: context.req.header(FULL_REPLY_HEADER) !== undefined,
        async onReply(reply) {
          stop();
          const tokens = tokensUsed(reply, estimate);
          meter.relayed(reply, tokens);
          await charge(tokens - estimate);
        },
      });
    }),
  ];
}
