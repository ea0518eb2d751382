import { type AssistantPart, type ModelReply, modelReplySchema } from "@junior-sealed/protocol";
import { MAX_REPLY_CHARACTERS } from "./limits.ts";
import type { SdkOptions, SdkStreamPart } from "./sdk.ts";

type StreamPart<Type> = Extract<SdkStreamPart, { type: Type }>;
type Block = { type: "text" | "reasoning"; text: string; providerOptions?: SdkOptions };
type Call = { type: "tool-call"; toolCallId: string; toolName: string; input: unknown; providerOptions?: SdkOptions };

/** No tool takes arguments this deep, and deeper ones would overflow the stack of whatever validates them. */
const MAX_INPUT_DEPTH = 32;

/** Ends that Bedrock and Gemini give to an unfinished reply, and that the SDK passes on as merely "other". */
const BROKEN_ENDS = /^(malformed_\w+|MALFORMED_\w+|OTHER|LANGUAGE|UNEXPECTED_TOOL_CALL)$/;

/** Puts a provider's stream back together into one reply. */
export class ReplyBuilder {
  /** All the text that has been shown. */
  text = "";
  readonly #onText: ((text: string) => void) | undefined;
  readonly #parts: (Block | Call)[] = [];
  readonly #openBlocks = new Map<string, Block>();
  readonly #callIds = new Set<string>();
  #characters = 0;
  #end: StreamPart<"finish"> | undefined;

  constructor(onText: ((text: string) => void) | undefined) {
    this.#onText = onText;
  }

  /** Whether the reply has ended, or has grown as large as we allow. */
  get isOver(): boolean {
    return this.#end !== undefined || this.#characters > MAX_REPLY_CHARACTERS;
  }

  add(part: SdkStreamPart): void {
    if ("delta" in part) this.#characters += part.delta.length;
    if (this.isOver) return;
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
        this.#extend("text", part);
        break;
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        this.#extend("reasoning", part);
        break;
      case "tool-call":
        this.#addCall(part);
        break;
      case "finish":
        this.#end = part;
    }
  }

  /** The whole reply, or undefined when the stream ended before the provider said that it was done. */
  build(): ModelReply | undefined {
    const finish = this.#finish();
    if (!finish) return undefined;
    // The calls of a reply that was cut short may be incomplete, so none of them is run.
    const parts = this.#parts.filter((part) =>
      part.type === "tool-call" ? finish === "tool-calls" : part.text || part.providerOptions,
    );
    const usage = {
      inputTokens: count(this.#end?.usage?.inputTokens?.total),
      outputTokens: count(this.#end?.usage?.outputTokens?.total),
    };
    // The round trip drops the SDK's undefined fields, as storing the reply would.
    return modelReplySchema.safeParse(JSON.parse(JSON.stringify({ parts, finish, usage }))).data;
  }

  #finish(): ModelReply["finish"] | undefined {
    if (!this.#end) return this.isOver ? "length" : undefined;
    const { unified: reason, raw = "" } = this.#end.finishReason;
    if (reason === "interrupted" || reason === "error" || BROKEN_ENDS.test(raw)) return undefined;
    if (reason === "length" || raw === "model_context_window_exceeded") return "length";
    if (reason === "content-filter") return "refused";
    // Some local servers say "stop" after calling a tool.
    return this.#callIds.size > 0 ? "tool-calls" : "stop";
  }

  #extend(type: Block["type"], part: StreamPart<`${Block["type"]}-${"start" | "delta" | "end"}`>): void {
    const key = `${type} ${part.id}`;
    let block = this.#openBlocks.get(key);
    if (!block || part.type === `${type}-start`) {
      block = { type, text: "" };
      this.#openBlocks.set(key, block);
      this.#parts.push(block);
    }
    block.providerOptions = part.providerMetadata ?? block.providerOptions;
    if (!("delta" in part) || !part.delta) return;
    block.text += part.delta;
    if (type === "reasoning") return;
    this.text += part.delta;
    this.#onText?.(part.delta);
  }

  #addCall({ toolCallId: original, toolName, input, providerMetadata }: StreamPart<"tool-call">): void {
    // A result finds its call by this id, and some servers give two calls the same one.
    let toolCallId = original;
    for (let n = this.#callIds.size; !toolCallId || this.#callIds.has(toolCallId); n++) toolCallId = `${original}_${n}`;
    this.#callIds.add(toolCallId);
    this.#parts.push({
      type: "tool-call",
      toolCallId,
      toolName,
      input: parseInput(input),
      providerOptions: providerMetadata,
    });
  }
}

function parseInput(input: string): Extract<AssistantPart, { type: "tool-call" }>["input"] {
  if (!input.trim()) return {};
  try {
    const value = JSON.parse(input);
    return isDeeperThan(value, MAX_INPUT_DEPTH) ? input : value;
  } catch {
    return input;
  }
}

function isDeeperThan(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((child) => isDeeperThan(child, depth - 1));
}

function count(tokens: number | undefined): number {
  return tokens !== undefined && Number.isSafeInteger(tokens) && tokens > 0 ? tokens : 0;
}
