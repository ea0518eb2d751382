import type { ModelSettings } from "./settings.ts";

/** A reply ends here, so that a model that never stops cannot fill memory or outgrow an event. */
export const MAX_REPLY_CHARACTERS = 1_000_000;

export interface TokenLimits {
  contextWindow: number;
  maxOutputTokens: number;
}

/** The first match wins. Each figure is the least that the family's models offer, since guessing high fails a Turn. */
const FAMILIES: [RegExp, TokenLimits][] = [
  [/^claude-3/, { contextWindow: 200_000, maxOutputTokens: 4096 }],
  [/^claude-/, { contextWindow: 200_000, maxOutputTokens: 32_000 }],
  [/^gpt-.*-chat/, { contextWindow: 128_000, maxOutputTokens: 16_000 }],
  [/^gpt-([5-9]|4\.1)/, { contextWindow: 272_000, maxOutputTokens: 32_000 }],
  [/^gemini-/, { contextWindow: 1_000_000, maxOutputTokens: 32_000 }],
  [/^o\d/, { contextWindow: 200_000, maxOutputTokens: 32_000 }],
];
const OTHER_HOSTED: TokenLimits = { contextWindow: 128_000, maxOutputTokens: 16_000 };
/** How such a server was started decides its window, so the model's name says nothing. */
const SELF_HOSTED: TokenLimits = { contextWindow: 32_768, maxOutputTokens: 16_000 };

/** The context window, and the most that one reply may take of it. */
export function tokenLimits(settings: ModelSettings): TokenLimits {
  const defaults = defaultLimits(settings);
  const contextWindow = settings.contextWindow ?? defaults.contextWindow;
  return { contextWindow, maxOutputTokens: Math.min(defaults.maxOutputTokens, Math.ceil(contextWindow / 4)) };
}

function defaultLimits({ provider, model }: ModelSettings): TokenLimits {
  if (provider === "openai-compatible") return SELF_HOSTED;
  // Bedrock puts a region and the maker first, as in eu.anthropic.claude-sonnet-5-5.
  const name = model.slice(model.lastIndexOf("/") + 1).replace(/^([a-z-]+\.)+(?=[a-z])/, "");
  return FAMILIES.find(([pattern]) => pattern.test(name))?.[1] ?? OTHER_HOSTED;
}
