import {
  JuniorError,
  MODEL_ERROR_CODES,
  type ModelInfo,
  type ModelReply,
  type ModelRequest,
  type RelayFrame,
  relayFrameSchema,
} from "@junior-sealed/protocol";
import { MAX_REPLY_CHARACTERS } from "./limits.ts";
import { cancelledReply, failedReply, type Model, type ReplyOptions } from "./model.ts";

export interface RelayModelOptions {
  info: ModelInfo;
  /** Does the authenticated POST. Rejects with a JuniorError when the server refuses or cannot be reached. */
  send: (request: ModelRequest, signal?: AbortSignal) => Promise<Response>;
  /** How long the relay may send nothing, not even a keep-alive. */
  stallMs?: number;
}

const STALL_MS = 60_000;
const CUT = {
  code: "model_interrupted",
  message: "The connection to the server broke off before the reply's end. Ask the model to continue.",
} as const;
const UNREADABLE = {
  code: "model_interrupted",
  message: "The server sent a reply that this version cannot read. Update Junior Sealed, or tell your administrator.",
} as const;

/** The device's half of the relay. The server does the retries. A refusal that is not about the model rejects. */
export function createRelayModel({ info, send, stallMs = STALL_MS }: RelayModelOptions): Model {
  async function reply(request: ModelRequest, options: ReplyOptions = {}): Promise<ModelReply> {
    const { signal } = options;
    if (signal?.aborted) return cancelledReply("");
    let response: Response;
    try {
      response = await send(request, signal);
    } catch (error) {
      return signal?.aborted ? cancelledReply("") : refusedReply(error);
    }
    return readReply(response, stallMs, options);
  }

  return { info, reply };
}

function refusedReply(error: unknown): ModelReply {
  if (!(error instanceof JuniorError)) throw error;
  const code = MODEL_ERROR_CODES.find((modelCode) => modelCode === error.code);
  if (!code) throw error;
  return failedReply("", { code, message: error.message, remedy: error.remedy });
}

async function readReply({ body }: Response, stallMs: number, options: ReplyOptions): Promise<ModelReply> {
  const { signal, onText, onRetry } = options;
  if (!body) return failedReply("", UNREADABLE);
  let text = "";
  for await (const frame of readFrames(body, stallMs, signal)) {
    if (signal?.aborted) break;
    if (frame.type === "invalid") return failedReply(text, UNREADABLE);
    if (frame.type === "retry") onRetry?.({ attempt: frame.attempt, waitMs: frame.waitMs, reason: frame.reason });
    if (frame.type === "text") {
      if (text.length + frame.text.length > MAX_REPLY_CHARACTERS) return failedReply(text, UNREADABLE);
      text += frame.text;
      onText?.(frame.text);
    }
    if (frame.type === "reply") {
      // The user did not cancel, so the server stopped it.
      if (frame.reply.finish === "cancelled") break;
      const { error } = frame.reply;
      if (!error) return frame.reply;
      // The model's settings are the server's, so nothing on this device mends them.
      const remedy = error.remedy && ({ ...error.remedy, kind: "ask-model-administrator" } as const);
      return failedReply(error.exactCode === "model_truncated" ? "" : text, { ...error, remedy });
    }
  }
  return signal?.aborted ? cancelledReply(text) : failedReply(text, CUT);
}

/** Room for the largest reply with every character escaped, and its signatures. */
const MAX_LINE_CHARACTERS = 8 * MAX_REPLY_CHARACTERS;

/**
 * The relay's frames, each validated. They simply end when the stream is cut, stays silent for `stallMs` or is
 * cancelled; `invalid` stands for anything that is not a frame.
 */
async function* readFrames(
  body: NonNullable<Response["body"]>,
  stallMs: number,
  signal: AbortSignal | undefined,
): AsyncGenerator<RelayFrame | { type: "invalid" }> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  // Cancelling a stream that has already broken rejects, and leaves nothing to do.
  const hangUp = (): void => void reader.cancel().catch(() => {});
  const stallTimer = setTimeout(hangUp, stallMs);
  signal?.addEventListener("abort", hangUp);
  try {
    let unfinished = "";
    while (!signal?.aborted) {
      const chunk = (await reader.read().catch(() => undefined))?.value;
      if (!chunk) return;
      stallTimer.refresh();
      const lines = decoder.decode(chunk, { stream: true }).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) yield parseFrame(line) ?? { type: "invalid" };
      if (unfinished.length > MAX_LINE_CHARACTERS) yield { type: "invalid" };
    }
  } finally {
    clearTimeout(stallTimer);
    signal?.removeEventListener("abort", hangUp);
    hangUp();
  }
}

function parseFrame(line: string): RelayFrame | undefined {
  try {
    return relayFrameSchema.parse(JSON.parse(line));
  } catch {
    // Both kinds of error quote the line.
    return undefined;
  }
}
