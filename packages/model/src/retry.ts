import type { Failure } from "./failure.ts";

const MAX_RETRIES = 4;
/** A provider that asks for a longer wait is reported to the user instead. */
const LONGEST_WAIT_MS = 60_000;

/** How long to wait after failed attempt number `attempt` (from 1), or undefined to give up. */
export function retryWaitMs(failure: Failure, attempt: number, firstWaitMs: number): number | undefined {
  const asked = failure.retryAfterMs ?? 0;
  if (failure.recovery !== "wait" || attempt > MAX_RETRIES || asked > LONGEST_WAIT_MS) return undefined;
  // The jitter keeps a team's devices from all coming back at the same moment.
  const backoff = firstWaitMs * 2 ** (attempt - 1) * (0.5 + Math.random() / 2);
  return Math.ceil(failure.retryAfterMs === undefined ? backoff : asked * (1 + Math.random() / 10));
}

/** The wait that a response asks for: OpenAI's header in milliseconds, or `Retry-After` in seconds or as a date. */
export function readRetryAfter(headers: Headers): number | undefined {
  const retryAfter = headers.get("retry-after") ?? "";
  const wait = [
    decimal(headers.get("retry-after-ms") ?? ""),
    decimal(retryAfter) * 1000,
    retryAfter.endsWith("GMT") ? Date.parse(retryAfter) - Date.now() : Number.NaN,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

function decimal(text: string): number {
  return /^\d+(\.\d+)?$/.test(text) ? Number(text) : Number.NaN;
}
