import {
  JuniorError,
  MODEL_ERROR_CODES,
  type ModelInfo,
  type ModelReply,
  type ModelRequest,
} from "@junior-sealed/protocol";
import { MAX_REPLY_CHARACTERS } from "./limits.ts";
import type { Model, ReplyOptions } from "./model.ts";
import { cancelledReply, failedReply } from "./model.ts";
import { readFrames } from "./relay-frames.ts";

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
