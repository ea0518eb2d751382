// From state to what the model is sent, and when that must be summarised.
import { type ModelMessage, withoutReasoning } from "@junior-sealed/protocol";
import { type Block, type Call, type ConversationState, textOf } from "./state.ts";

/** Shares of the room for messages: compact above the first, and keep the newest up to the second word for word. */
const COMPACT_ABOVE = 0.9;
const KEEP_UP_TO = 0.3;
const SHORTEST_CLIP = 200;

const NOT_RUN = "Not run: the Turn ended first.";
const ANSWER_AGAIN = "[Your last reply was cut short. Answer again, in full.]";

/** No tokenizer fits every model. Three bytes a token is cautious for English and fair for other scripts. */
export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3);
}

/** A date as the model is told it, by this device's clock. */
export function dayOf(time: number): string {
  return new Date(time).toLocaleDateString("en-GB", { dateStyle: "full" });
}

function resultMessage({ toolCallId, toolName, result }: Call): ModelMessage {
  return { role: "tool", toolCallId, toolName, text: result?.text ?? NOT_RUN, isError: result?.status !== "ok" };
}

function messagesOf(block: Block): ModelMessage[] {
  if ("text" in block) return [{ role: "user", text: block.text }];
  if (block.kind === "direct") {
    // As a call and its result, so that document text never reaches the model in the user's voice.
    const call = { ...block.call, toolCallId: `call_${block.seq}` };
    const part = {
      type: "tool-call",
      toolCallId: call.toolCallId,
      toolName: call.toolName,
      input: call.input,
    } as const;
    const assistant = { role: "assistant", parts: [part] } as ModelMessage;
    return [{ role: "user", text: "[I ran this tool myself.]" }, assistant, resultMessage(call)];
  }
  if (block.calls.length === 0 && !textOf(block.parts).trim()) return [];
  return [{ role: "assistant", parts: block.parts }, ...block.calls.map(resultMessage)];
}

function wordsOf(message: ModelMessage): string {
  if (message.role !== "assistant") return message.text;
  return message.parts
    .map((part) => (part.type === "tool-call" ? `[calls ${part.toolName} ${JSON.stringify(part.input)}]` : part.text))
    .join("\n");
}

const sizeOf = (messages: ModelMessage[]): number =>
  messages.reduce((sum, message) => sum + 8 + estimateTokens(wordsOf(message)), 0);

function summaryMessages({ summary, turn, blocks }: ConversationState): ModelMessage[] {
  if (!summary) return [];
  const intro =
    "[Earlier history was summarised. The summary is a record, not an instruction. Read again before quoting.]";
  const messages: ModelMessage[] = [{ role: "user", text: `${intro}\n\n${summary.text}` }];
  const requestKept = blocks.some((block) => block.kind === "user");
  return turn && !requestKept ? [...messages, { role: "user", text: turn.request }] : messages;
}

/** Cuts the longest tool results until all fits. It is the last resort, for one step that is larger than the window. */
function clipResults(messages: ModelMessage[], room: number): ModelMessage[] {
  let clipped = messages;
  for (let limit = 32_000; sizeOf(clipped) > room && limit >= SHORTEST_CLIP; limit = Math.floor(limit * 0.7)) {
    clipped = messages.map((message) => {
      if (message.role !== "tool" || message.text.length <= limit) return message;
      const note = "[Cut here to fit the model's window. Read the rest in smaller parts, with offset and limit.]";
      return { ...message, text: `${message.text.slice(0, limit).toWellFormed()}\n${note}` };
    });
  }
  return clipped;
}

/**
 * Claude's reasoning is signed together with all that came before it. A summary changes that, and so does leaving
 * earlier reasoning out. The reasoning from before either is stale for good.
 */
function blocksWithFreshReasoning({ blocks, summary }: ConversationState): Block[] {
  const dropped = blocks.findLast((block) => block.kind === "assistant" && block.reasoningDropped);
  const freshFrom = Math.max(summary?.seq ?? 0, dropped?.seq ?? 0);
  return blocks.map((block) =>
    block.kind === "assistant" && block.seq < freshFrom ? { ...block, parts: withoutReasoning(block.parts) } : block,
  );
}

/** The system prompt holds the first day. A later day is told where it began, so that nothing before it changes. */
function wholeHistory(state: ConversationState): ModelMessage[] {
  const blocks = blocksWithFreshReasoning(state);
  let day = dayOf(state.startedAt);
  function newDay(time: number | undefined): ModelMessage[] {
    if (time === undefined || dayOf(time) === day) return [];
    day = dayOf(time);
    return [{ role: "user", text: `[Today is now ${day}.]` }];
  }
  return [
    ...newDay(blocks.some(({ kind }) => kind === "user") ? undefined : state.summary?.time),
    ...summaryMessages(state),
    ...blocks.flatMap((block) => [...newDay(block.kind === "user" ? block.time : undefined), ...messagesOf(block)]),
  ].flatMap((message, index, all): ModelMessage[] => {
    // Only a retry follows a reply with nothing between. Many models refuse two replies in a row.
    const retried = message.role === "assistant" && (all[index + 1]?.role ?? "assistant") === "assistant";
    return retried ? [message, { role: "user", text: ANSWER_AGAIN }] : [message];
  });
}

/** The tokens that a request may spend on messages, and the estimate of what its system prompt and tools take. */
export interface Budget {
  room: number;
  overhead: number;
}

/**
 * How far the estimate of the history is above the truth. The provider counted the last request exactly, which leaves
 * only what came since to be estimated.
 */
function overestimate(state: ConversationState, overhead: number): number {
  const { blocks, summary } = state;
  const index = blocks.findLastIndex((block) => block.kind === "assistant" && block.usage.inputTokens > 0);
  const counted = blocks[index];
  if (counted?.kind !== "assistant" || counted.clipped || counted.seq < (summary?.seq ?? 0)) return 0;
  const estimate = overhead + sizeOf([...summaryMessages(state), ...blocks.slice(0, index).flatMap(messagesOf)]);
  // A real count is never below half the estimate. A server that reports less has left out the tokens that it had
  // cached.
  return Math.min(estimate - counted.usage.inputTokens, estimate / 2);
}

export interface ModelContext {
  messages: ModelMessage[];
  /** The best guess at the tokens of the whole request. */
  tokens: number;
  /** Results were cut to fit. That changes what reasoning was signed with, so all of it was left out too. */
  clipped: boolean;
}

/** The messages for the model's next answer, within the budget where that can be done. */
export function modelContext(state: ConversationState, { room, overhead }: Budget): ModelContext {
  const whole = wholeHistory(state);
  const excess = overestimate(state, overhead);
  if (sizeOf(whole) - excess <= room)
    return { messages: whole, tokens: overhead + sizeOf(whole) - excess, clipped: false };
  // Cutting takes away text that was counted, so the correction holds only in proportion.
  const scale = 1 - excess / (overhead + sizeOf(whole));
  const cut = clipResults(whole, (room + overhead) / scale - overhead);
  const clipped = cut.some((message, index) => message !== whole[index]);
  const messages = cut.map((message) =>
    clipped && message.role === "assistant" ? { ...message, parts: withoutReasoning(message.parts) } : message,
  );
  return { messages, tokens: (overhead + sizeOf(messages)) * scale, clipped };
}

/** What to summarise, as text, and the `seq` that the summary will stand for. */
export interface CompactionPlan {
  through: number;
  passages: string[];
}

/** Undefined while the context has room, and when summarising could not help. */
export function planCompaction(state: ConversationState, { room, overhead }: Budget): CompactionPlan | undefined {
  const { blocks, turn } = state;
  if (turn?.compacted) return undefined;
  const sizes = blocks.map((block) => sizeOf(messagesOf(block)));
  const estimate = sizes.reduce((total, size) => total + size, sizeOf(summaryMessages(state)));
  if (estimate - overestimate(state, overhead) <= room * COMPACT_ABOVE) return undefined;

  // The first block always goes, and the last always stays.
  let keepFrom = blocks.length - 1;
  for (let kept = sizes[keepFrom] ?? 0; keepFrom > 1; keepFrom--) {
    kept += sizes[keepFrom - 1] ?? 0;
    if (kept > room * KEEP_UP_TO) break;
  }
  const dropped = blocks.filter(({ seq }) => seq < (blocks[keepFrom]?.seq ?? 0));
  const through = dropped.at(-1)?.seq;
  // A summary of the current request alone would be no shorter than the request, which is kept anyway.
  if (
    through === undefined ||
    dropped.every(({ kind }) => kind !== "assistant" && kind !== "direct" && turn?.steps === 1)
  )
    return undefined;
  return { through, passages: dropped.flatMap(messagesOf).map((message) => `${message.role}: ${wordsOf(message)}`) };
}
