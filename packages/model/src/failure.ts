import { errorWords, type ModelErrorCode, type Remedy, type RemedyKind } from "@junior-sealed/protocol";
import { type NetworkFault, networkFault } from "@junior-sealed/system/network";

/** Why an attempt failed. The message is always one of ours: a provider's text can echo the prompt. */
export interface Failure {
  code: ModelErrorCode;
  message: string;
  remedy?: Remedy;
  exactCode?: "model_truncated";
  /** What may help: asking again after a wait, without the earlier reasoning, or for a shorter reply. */
  recovery?: "wait" | "drop-reasoning" | "shorter-reply";
  retryAfterMs?: number;
}

export const INCOMPLETE_SETTINGS: Failure = {
  code: "model_not_configured",
  ...errorWords("The model has no API key or no address.", "complete-model"),
};
export const INTERRUPTED: Failure = {
  code: "model_interrupted",
  message: "The model's reply broke off before its end. Ask it to continue.",
  recovery: "wait",
};
export const STALLED: Failure = {
  code: "model_interrupted",
  message: "The model stopped responding. Try again; a model on your own computer may be too large for it.",
};
export const NOT_A_STREAM: Failure = {
  code: "model_rejected",
  ...errorWords("The model's address answered with something other than a reply.", "check-model-address"),
};
export const UNSENDABLE: Failure = {
  code: "model_rejected",
  message: "This conversation could not be put in the form that the model needs. Start a new conversation.",
  recovery: "drop-reasoning",
};
export const TRUNCATED: Failure = {
  code: "model_context_overflow",
  exactCode: "model_truncated",
  ...errorWords(
    "The model's server dropped part of the request without saying so. Disregard any answer that was shown: the model had not read everything.",
    "widen-model-window",
  ),
};

const CONTEXT_OVERFLOW = new RegExp(
  [
    "(prompt|input) is too long", // Anthropic, Bedrock
    "exceed context limit", // Anthropic, counting the reply's allowance
    "context[_ ]length[_ ]exceeded|exceeds the context window", // OpenAI
    "maximum (context|prompt|model) length", // vLLM, Mistral, xAI
    "exceed_context_size|exceeds the available context size|context size has been exceeded", // llama.cpp
    "(exceeds|exceeded|greater than) (the |max )?context length|prompt too long", // Ollama, LM Studio
    "input token count.{0,40}exceeds the maximum", // Gemini
  ].join("|"),
  "i",
);
const SPENDING_CAP = /specified (workspace )?API usage limits|(spend|usage)_limit_(reached|exceeded)/i;
const OUT_OF_CREDIT =
  /insufficient_quota|insufficient_funds|credit balance is too low|credit_balance_exhausted|BILLING_DISABLED/i;
/** OpenAI's answer to one request that is larger than a whole minute's allowance. No wait helps it. */
const ABOVE_ALLOWANCE = /request too large for/i;
const REPLY_LIMIT_TOO_HIGH = new RegExp(
  [
    "max_tokens: \\d+ > \\d+", // Anthropic
    "max_(completion_|output_)?tokens'? is too large", // OpenAI, vLLM
    "maximum tokens you requested exceeds", // Bedrock
    "maxOutputTokens value of", // Gemini
  ].join("|"),
  "i",
);
/** Google refuses credentials with status 400, and Bedrock a model's name. */
const BAD_CREDENTIALS = /"invalid_(grant|client)"|API_KEY_INVALID/;
const UNKNOWN_MODEL = /model identifier is invalid/i;
const NEEDS_PROFILE = /on-demand throughput isn.{1,6}t supported/i;
const CONTENT_FILTER = /content_filter|ResponsibleAIPolicyViolation/;
const NO_RETENTION_ROUTE = /zero.?data.?retention|\bZDR\b/i;
const NO_TOOLS = /does not support tools|--jinja|--enable-auto-tool-choice/i;
const STALE_REASONING = /signature|thinking|reasoning|encrypted.content/i;

/** A provider's refusal. `detail` is its own text, which is only matched and never kept. */
export function refusal(status: number, detail: string): Failure {
  const failure = (code: ModelErrorCode, cause: string, nextStep: string, recovery?: Failure["recovery"]): Failure => ({
    code,
    message: `${cause} (HTTP ${status}). ${nextStep}`,
    recovery,
  });
  const remedied = (code: ModelErrorCode, cause: string, kind: RemedyKind): Failure => ({
    code,
    ...errorWords(`${cause} (HTTP ${status}).`, kind),
  });
  if (status < 400) {
    return remedied("model_rejected", "The model's address redirects", "use-final-address");
  }
  if (SPENDING_CAP.test(detail)) {
    return failure(
      "model_rejected",
      "The provider account has reached its spending limit",
      "Raise the limit with the provider, or wait until it resets.",
    );
  }
  if (status === 402 || OUT_OF_CREDIT.test(detail)) {
    return failure("model_rejected", "The provider account is out of credit", "Check its billing and spending limit.");
  }
  if (ABOVE_ALLOWANCE.test(detail)) {
    const cause = "The request is larger than the provider account may send in a minute";
    return failure("model_context_overflow", cause, "Raise the account's limit on tokens, or ask about less at once.");
  }
  if (status === 429) {
    return failure("model_rate_limited", "The provider's rate limit was reached", "Try again shortly.", "wait");
  }
  if (status === 413 || CONTEXT_OVERFLOW.test(detail)) {
    const overflow = remedied(
      "model_context_overflow",
      "The conversation is too long for the model",
      "set-model-window",
    );
    return { ...overflow, ...(REPLY_LIMIT_TOO_HIGH.test(detail) && { recovery: "shorter-reply" }) };
  }
  if (status < 500 && REPLY_LIMIT_TOO_HIGH.test(detail)) {
    const refused = remedied(
      "model_rejected",
      "The model cannot give a reply of useful length",
      "check-model-or-restart",
    );
    return { ...refused, recovery: "shorter-reply" };
  }
  if (status === 400 && CONTENT_FILTER.test(detail)) {
    const nextStep = "Ask whoever manages the deployment to adjust its filter; contracts can set one off.";
    return failure("model_rejected", "The provider's content filter refused the request", nextStep);
  }
  if (NEEDS_PROFILE.test(detail)) {
    const nextStep = "Put your geography before the model's name, such as eu. or us.";
    return failure("model_not_found", "Bedrock serves this model only through an inference profile", nextStep);
  }
  if (status < 500 && NO_RETENTION_ROUTE.test(detail)) {
    const nextStep = "Choose another model, or check that your Gateway plan includes it.";
    return failure("model_rejected", "Zero data retention is not available for this model", nextStep);
  }
  if (status === 401 || status === 403 || BAD_CREDENTIALS.test(detail)) {
    return failure(
      "model_unauthorized",
      "The provider refused the API key",
      "Check it, and that it may use this model.",
    );
  }
  if (status === 404 || UNKNOWN_MODEL.test(detail)) {
    return remedied("model_not_found", "The provider has no such model", "check-model-name");
  }
  if (NO_TOOLS.test(detail)) {
    const nextStep = "Choose one that can, or turn on tool calling in the model server.";
    return failure("model_rejected", "This model cannot call tools", nextStep);
  }
  if (status >= 500 || status === 408 || status === 409 || status === 424) {
    return failure("model_unavailable", "The provider is overloaded or down", "Try again in a few minutes.", "wait");
  }
  const recovery = STALE_REASONING.test(detail) ? "drop-reasoning" : undefined;
  return { ...remedied("model_rejected", "The provider refused the request", "check-model-or-restart"), recovery };
}

/** A proxy, a web filter or a certificate stood in the way. */
export function networkFailure({ message, remedy, isTemporary }: NetworkFault): Failure {
  return { code: "model_unreachable", message, remedy, ...(isTemporary && { recovery: "wait" }) };
}

/** No answer came at all. */
export function connectionFailure(error: unknown): Failure {
  const fault = networkFault(error, "the model");
  if (fault) return networkFailure(fault);
  return {
    code: "model_unreachable",
    ...errorWords("The model could not be reached.", "check-model-running"),
    recovery: "wait",
  };
}

/** A failure after the provider had accepted the request: an error that it sent in the stream, or a broken stream. */
export function streamFailure(error: unknown): Failure {
  // The SDK's own parse errors quote the reply, which must not be taken for the provider's verdict.
  if (error instanceof Error && field(error, "statusCode") === undefined) return INTERRUPTED;
  const fields = ["type", "code", "message", "responseBody"].map((key) => field(error, key));
  const detail = [error, ...fields].filter((value) => typeof value === "string").join(" ");
  const status = [field(error, "statusCode"), field(error, "code")].find(isErrorStatus);
  if (status) return refusal(status, detail);
  return CONTEXT_OVERFLOW.test(detail) ? refusal(400, detail) : INTERRUPTED;
}

function isErrorStatus(value: unknown): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 400 && value < 600;
}

function field(value: unknown, key: string): unknown {
  return typeof value === "object" && value !== null ? Reflect.get(value, key) : undefined;
}
