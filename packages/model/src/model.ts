import type { ModelInfo, ModelReply, ModelRequest } from "@junior-sealed/protocol";

export interface ReplyOptions {
  signal?: AbortSignal;
  /** Called with each piece of the reply's text as it arrives. */
  onText?: (text: string) => void;
  /** Called before waiting to try again. There is no retry once text has been shown. */
  onRetry?: (retry: { attempt: number; waitMs: number; reason: string }) => void;
}

/** A language model, reached directly or through the server's relay. */
export interface Model {
  readonly info: ModelInfo;
  /** Asks a server of the user's own for its window, which `info` then holds. It never rejects. */
  learnWindow?(signal?: AbortSignal): Promise<void>;
  /** Streams one reply. A provider's failure and a cancel both resolve, with what arrived and the reason. */
  reply(request: ModelRequest, options?: ReplyOptions): Promise<ModelReply>;
}

/** A reply that the user stopped, with the text that had arrived. */
export function cancelledReply(text: string): ModelReply {
  return {
    parts: text ? [{ type: "text", text }] : [],
    finish: "cancelled",
    usage: { inputTokens: 0, outputTokens: 0 },
  };
}

/** A reply that failed, with the text that had arrived. */
export function failedReply(
  text: string,
  { code, message, remedy, exactCode }: NonNullable<ModelReply["error"]>,
): ModelReply {
  return {
    ...cancelledReply(text),
    finish: "failed",
    error: { code, message, ...(remedy && { remedy }), ...(exactCode && { exactCode }) },
  };
}
