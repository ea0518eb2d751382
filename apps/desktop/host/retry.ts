import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "@junior-sealed/protocol";

/** How long to wait before trying a server that is away. */
export const RETRY_MS = 2000;

/** Whether the same request may well work a little later. */
export const isTemporary = (error: unknown): boolean =>
  hasCode(error, "server_unreachable", "server_unavailable", "server_error", "rate_limited");

/** Waits, but no longer than until `signal` aborts. */
export const pause = (ms: number, signal: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});
