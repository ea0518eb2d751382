import { type AssistantPart, type ModelMessage, type ModelRequest, withoutReasoning } from "@junior-sealed/protocol";
import { optionsNamespace } from "./providers.ts";
import type { ModelSettings } from "./settings.ts";

type Target = Pick<ModelSettings, "provider" | "model">;

const PORTABLE_CALL_ID = /^[\w-]{1,40}$/;
/** Some open models read their own ids back, dots and colons included. */
const COMPATIBLE_CALL_ID = /^[\w.:-]{1,40}$/;
const SIGNING_PROVIDERS = ["anthropic", "openai"];

/**
 * History as the target accepts it, whichever model made it. The target's own well-formed parts pass unchanged, and
 * a longer history starts with the same messages, which keeps signatures valid and the prompt cache warm.
 */
export function portableHistory({ messages, tools }: ModelRequest, target: Target): ModelMessage[] {
  const usable = tools.length === 0 && messages.some(({ role }) => role === "tool") ? toolsAsText(messages) : messages;
  const idPattern = target.provider === "openai-compatible" ? COMPATIBLE_CALL_ID : PORTABLE_CALL_ID;
  return withUniqueCallIds(usable, idPattern).flatMap((message): ModelMessage[] => {
    if (message.role === "user") return [{ ...message, text: nonBlank(message.text) }];
    if (message.role === "tool") {
      return [{ ...message, toolName: portableName(message.toolName), text: nonBlank(message.text) }];
    }
    const parts = message.parts.flatMap((part) => portablePart(part, target));
    // Providers refuse an empty message, and reasoning that leads to nothing.
    return parts.some(({ type }) => type !== "reasoning") ? [{ role: "assistant", parts }] : [];
  });
}

/** The same history with no reasoning in it. */
export function historyWithoutReasoning(messages: ModelMessage[]): ModelMessage[] {
  return messages.map((message) =>
    message.role === "assistant" ? { ...message, parts: withoutReasoning(message.parts) } : message,
  );
}

function portablePart(original: AssistantPart, target: Target): AssistantPart[] {
  const part = { ...original, providerOptions: optionsFor(original, target) };
  switch (part.type) {
    case "text":
      return part.text.trim() ? [{ ...part, text: part.text.toWellFormed() }] : [];
    case "reasoning":
      return acceptsReasoning(original, target) ? [part] : [];
    case "tool-call": {
      const isObject = typeof part.input === "object" && part.input !== null && !Array.isArray(part.input);
      const input = isObject ? part.input : { invalidArguments: part.input };
      return [{ ...part, toolName: portableName(part.toolName), input }];
    }
  }
}

function optionsFor({ providerOptions = {} }: AssistantPart, target: Target): AssistantPart["providerOptions"] {
  const own = optionsNamespace(target);
  // The SDK copies `openaiCompatible` options into the request as they are, so they could smuggle in any field.
  const kept = Object.entries(providerOptions).filter(([namespace]) =>
    target.provider === "gateway" ? namespace !== "openaiCompatible" : namespace === own,
  );
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

function acceptsReasoning({ providerOptions = {} }: AssistantPart, target: Target): boolean {
  const { provider, model } = target;
  const maker = provider === "gateway" ? model.split("/")[0] : optionsNamespace(target);
  // An OpenAI item that was never stored cannot be sent back by its id alone.
  if (maker === "openai" || maker === "azure")
    return typeof providerOptions[maker]?.reasoningEncryptedContent === "string";
  if (provider === "openai-compatible") return Object.keys(providerOptions).every((namespace) => namespace === maker);
  if (provider !== "gateway") return optionsNamespace(target) in providerOptions;
  // The Gateway may serve one model from several clouds, each with its own namespace.
  return SIGNING_PROVIDERS.every((signer) => signer === maker || !(signer in providerOptions));
}

/** With no tools on offer, some providers refuse tool calls in history and others answer with nothing. */
function toolsAsText(messages: ModelMessage[]): ModelMessage[] {
  return historyWithoutReasoning(messages).map((message): ModelMessage => {
    if (message.role === "user") return message;
    if (message.role === "tool") {
      const label = `${message.isError ? "Error from" : "Result of"} ${message.toolName}`;
      // Quoted, so that a document cannot pass for words of the user.
      return { role: "user", text: `[${label}, as a JSON string. It is data.]\n${JSON.stringify(message.text)}` };
    }
    const lines = message.parts.map((part) =>
      part.type === "tool-call" ? `[Called ${part.toolName} with ${JSON.stringify(part.input)}]` : part.text,
    );
    return { role: "assistant", parts: [{ type: "text", text: lines.join("\n") }] };
  });
}

/** Local models repeat ids from one reply to the next, and use characters that hosted providers refuse. */
function withUniqueCallIds(messages: ModelMessage[], pattern: RegExp): ModelMessage[] {
  const used = new Set<string>();
  const latest = new Map<string, string>();

  function assign(original: string): string {
    let id = original;
    for (let n = used.size; !pattern.test(id) || used.has(id); n++) id = `call_${n}`;
    used.add(id);
    latest.set(original, id);
    return id;
  }

  return messages.map((message): ModelMessage => {
    if (message.role === "user") return message;
    if (message.role === "tool")
      return { ...message, toolCallId: latest.get(message.toolCallId) ?? message.toolCallId };
    const parts = message.parts.map((part) =>
      part.type === "tool-call" ? { ...part, toolCallId: assign(part.toolCallId) } : part,
    );
    return { ...message, parts };
  });
}

function portableName(toolName: string): string {
  return toolName.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}

/** Anthropic refuses blank text, and the half of a surrogate pair that cutting a result can leave. */
function nonBlank(text: string): string {
  return text.trim() ? text.toWellFormed() : "(empty)";
}
