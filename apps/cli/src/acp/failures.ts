import { RequestError } from "@agentclientprotocol/sdk";
import { type Problem, problemOf } from "@junior-sealed/agent";

const INVALID_PARAMS = -32_602;
const NOT_FOUND = -32_002;
const INTERNAL = -32_603;

const RPC_CODES: Record<string, number> = {
  invalid_arguments: INVALID_PARAMS,
  conversation_not_found: NOT_FOUND,
  conversation_expired: NOT_FOUND,
};

export function requestError({ code, message, remedy }: Problem): RequestError {
  return new RequestError(RPC_CODES[code] ?? INTERNAL, message, { code, ...(remedy && { remedy }) });
}

/** The SDK would pass on any error's words, and editors log them. A library's error can quote a document. */
export async function answer<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof RequestError ? error : requestError(problemOf(error));
  }
}
