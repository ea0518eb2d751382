import { z } from "zod";
import { type ModelName, wireProviderSchema } from "./providers.ts";
import { remedySchema } from "./remedy.ts";

/** The codes that a reply may carry. Released devices refuse any other, so a later one goes in `exactCode`. */
export const MODEL_ERROR_CODES = [
  "model_not_configured",
  "model_not_allowed",
  "model_unauthorized",
  "model_not_found",
  "model_rate_limited",
  "model_unreachable",
  "model_unavailable",
  "model_context_overflow",
  "model_rejected",
  "model_interrupted",
] as const;
export type ModelErrorCode = (typeof MODEL_ERROR_CODES)[number];

/** Kept verbatim and sent back with its part: reasoning signatures live here. */
const providerOptions = z.record(z.string(), z.record(z.string(), z.json())).optional();

const assistantPartSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("text"), text: z.string(), providerOptions }),
  z.strictObject({ type: z.literal("reasoning"), text: z.string(), providerOptions }),
  z.strictObject({
    type: z.literal("tool-call"),
    toolCallId: z.string(),
    toolName: z.string(),
    /** Whatever the model sent, valid or not. Arguments that are not JSON arrive as a string. */
    input: z.json(),
    providerOptions,
  }),
]);
export type AssistantPart = z.infer<typeof assistantPartSchema>;

/** A reply's words and calls, with none of its reasoning or signatures. */
export function withoutReasoning(parts: AssistantPart[]): AssistantPart[] {
  return parts.flatMap(({ providerOptions: _, ...part }) => (part.type === "reasoning" ? [] : part));
}

/** Text only. There is no part for a URL or a file, so nothing can make the relay fetch one. */
const modelMessageSchema = z.discriminatedUnion("role", [
  z.strictObject({ role: z.literal("user"), text: z.string() }),
  z.strictObject({ role: z.literal("assistant"), parts: z.array(assistantPartSchema) }),
  z.strictObject({
    role: z.literal("tool"),
    toolCallId: z.string(),
    toolName: z.string(),
    text: z.string(),
    isError: z.boolean(),
  }),
]);
export type ModelMessage = z.infer<typeof modelMessageSchema>;

const toolDefinitionSchema = z.strictObject({
  name: z.string(),
  description: z.string(),
  /** A JSON Schema. */
  inputSchema: z.record(z.string(), z.unknown()),
});
export type ToolDefinition = z.infer<typeof toolDefinitionSchema>;

export const modelRequestSchema = z.strictObject({
  system: z.string(),
  messages: z.array(modelMessageSchema).min(1),
  tools: z.array(toolDefinitionSchema),
  maxOutputTokens: z.int().positive().optional(),
});
export type ModelRequest = z.infer<typeof modelRequestSchema>;

/** The relay's model as the server describes it. `fromWireName` gives its true name. */
export const modelInfoSchema = z.object({
  provider: wireProviderSchema,
  model: z.string(),
  contextWindow: z.int().positive(),
});
export type ModelInfo = ModelName & { contextWindow: number };

const [textPart, reasoningPart, toolCallPart] = assistantPartSchema.options;
/** In a reply, unlike a request, a field that a later release adds is ignored. */
const replyPartSchema = z.discriminatedUnion("type", [textPart.strip(), reasoningPart.strip(), toolCallPart.strip()]);

/** One answer of a model. A failed or cancelled one keeps the text that arrived, and no tool call. */
export const modelReplySchema = z.object({
  parts: z.array(replyPartSchema),
  finish: z.enum(["stop", "tool-calls", "length", "refused", "cancelled", "failed"]),
  /** `inputTokens` counts the whole prompt, cached or not. Zero when the provider gave no count. */
  usage: z.object({ inputTokens: z.int().nonnegative(), outputTokens: z.int().nonnegative() }),
  /** Present when `finish` is `failed`. The message is ours, never the provider's, which can echo the prompt. */
  error: z
    .object({
      code: z.enum(MODEL_ERROR_CODES),
      message: z.string(),
      remedy: remedySchema,
      exactCode: z.literal("model_truncated").optional().catch(undefined),
    })
    .optional(),
  /** The request had to go without the reasoning of earlier replies, so later requests leave that out too. */
  reasoningDropped: z.boolean().optional(),
});
export type ModelReply = z.infer<typeof modelReplySchema>;

/** A device that sends this header is given a reply's `remedy`, `exactCode` and `reasoningDropped` too. */
export const FULL_REPLY_HEADER = "junior-full-reply";

/** A message that another computer wrote and a terminal will show: short, and free of control characters. */
const displayableMessage = z.string().regex(/^\P{Cc}{1,500}$/u);

/** One line of the relay's NDJSON answer. Exactly one `reply` ends it. */
export const relayFrameSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("keep-alive") }),
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({
    type: z.literal("retry"),
    attempt: z.int().positive(),
    waitMs: z.int().nonnegative(),
    reason: displayableMessage,
  }),
  z.object({
    type: z.literal("reply"),
    reply: modelReplySchema.refine(({ parts, finish, error }) =>
      finish === "failed"
        ? [error?.message, error?.remedy?.cause ?? error?.message].every(
            (words) => displayableMessage.safeParse(words).success,
          ) && parts.every(({ type }) => type === "text")
        : error === undefined && parts.some(({ type }) => type === "tool-call") === (finish === "tool-calls"),
    ),
  }),
]);
export type RelayFrame = z.infer<typeof relayFrameSchema>;
