// Released devices refuse a provider that they do not know: in a stub, in the policy and in the relay's description.
// So a later provider travels as a kind of `openai-compatible`: `azure/NAME` is sent as `openai-compatible/@azure/NAME`.
import { z } from "zod";

/** The providers that stubs and the wire may name. This list is frozen. */
export const wireProviderSchema = z.enum(["anthropic", "openai", "gateway", "openai-compatible"]);
export type WireProvider = z.infer<typeof wireProviderSchema>;

const LATER_PROVIDERS = ["azure", "bedrock", "vertex"] as const;

export const providerSchema = z.enum([...wireProviderSchema.options, ...LATER_PROVIDERS]);
export type Provider = z.infer<typeof providerSchema>;

export interface ModelName<P extends string = Provider> {
  provider: P;
  model: string;
}

export function toWireName({ provider, model }: ModelName): ModelName<WireProvider> {
  const known = wireProviderSchema.safeParse(provider).data;
  return known ? { provider: known, model } : { provider: "openai-compatible", model: `@${provider}/${model}` };
}

export function fromWireName({ provider, model }: ModelName<WireProvider>): ModelName {
  const later = provider === "openai-compatible" && LATER_PROVIDERS.find((name) => model.startsWith(`@${name}/`));
  return later ? { provider: later, model: model.slice(later.length + 2) } : { provider, model };
}

/** A pattern of the policy's `allowedModels`, as devices and the audit log receive it. */
export function toWirePattern(pattern: string): string {
  return LATER_PROVIDERS.some((name) => pattern.startsWith(`${name}/`)) ? `openai-compatible/@${pattern}` : pattern;
}

/** The pattern as the administrator wrote it. */
export function fromWirePattern(pattern: string): string {
  const written = pattern.slice(pattern.indexOf("@") + 1);
  return toWirePattern(written) === pattern ? written : pattern;
}
