import type { ModelReply } from "@junior-sealed/protocol";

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
