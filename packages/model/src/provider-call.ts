import type { ModelMessage, ModelRequest } from "@junior-sealed/protocol";
import { portableHistory } from "./history.ts";
import { tokenLimits } from "./limits.ts";
import { isClaude, optionsNamespace, PROVIDER_SWITCHES } from "./providers.ts";
import type { SdkCall, SdkMessage, SdkOptions } from "./sdk.ts";
import type { ModelSettings } from "./settings.ts";
import { plainSchema } from "./tool-schemas.ts";

/** OpenAI refuses a lower limit. */
const FEWEST_OUTPUT_TOKENS = 16;

/** The most tokens that the reply to this request may have. */
export function replyLimit({ maxOutputTokens = Infinity }: ModelRequest, settings: ModelSettings): number {
  return Math.max(FEWEST_OUTPUT_TOKENS, Math.min(maxOutputTokens, tokenLimits(settings).maxOutputTokens));
}

/** Our request in the SDK's terms, with the provider's caching and no-retention switches on. */
export function providerCall(request: ModelRequest, settings: ModelSettings): SdkCall & { maxOutputTokens: number } {
  const system: SdkMessage[] = request.system.trim()
    ? [{ role: "system", content: request.system.toWellFormed() }]
    : [];
  const prompt = [...system, ...portableHistory(request, settings).map(sdkMessage)];
  const tools = request.tools.map((tool) => ({
    type: "function" as const,
    ...tool,
    ...(settings.provider === "openai-compatible" && { inputSchema: plainSchema(tool.inputSchema) }),
  }));
  const mark = cacheMark(settings);
  return {
    prompt: mark ? withCacheMarks(prompt, mark) : prompt,
    tools: tools.length > 0 ? tools : undefined,
    maxOutputTokens: replyLimit(request, settings),
    providerOptions: PROVIDER_SWITCHES[settings.provider],
  };
}

function sdkMessage(message: ModelMessage): SdkMessage {
  switch (message.role) {
    case "user":
      return { role: "user", content: [{ type: "text", text: message.text }] };
    case "assistant":
      return { role: "assistant", content: message.parts };
    case "tool": {
      const { toolCallId, toolName, text, isError } = message;
      const output = { type: isError ? ("error-text" as const) : ("text" as const), value: text };
      return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] };
    }
  }
}

function cacheMark(settings: ModelSettings): SdkOptions | undefined {
  if (optionsNamespace(settings) === "anthropic") return { anthropic: { cacheControl: { type: "ephemeral" } } };
  // Bedrock refuses the mark for a model that has no cache.
  if (settings.provider === "bedrock" && isClaude(settings))
    return { amazonBedrock: { cachePoint: { type: "default" } } };
  return undefined;
}

/**
 * Claude caches only up to a mark. One follows the system prompt, and one ends this request. The third ends the
 * previous request, because the search for an earlier entry goes back only 20 blocks and parallel reads add more.
 */
function withCacheMarks(prompt: SdkMessage[], mark: SdkOptions): SdkMessage[] {
  const previousEnd = prompt.findLastIndex(({ role }) => role === "assistant") - 1;
  return prompt.map((message, index) =>
    message.role === "system" || index === previousEnd || index === prompt.length - 1
      ? { ...message, providerOptions: mark }
      : message,
  );
}
