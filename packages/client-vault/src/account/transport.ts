// Requests to the server, retried while it is away. Every route is safe to repeat.
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, isServerErrorCode, JuniorError, type ServerErrorCode, serverError } from "@junior-sealed/protocol";
import { blockedResponse, isLoopback, NetworkFault, networkFault } from "@junior-sealed/system/network";
import type { z } from "zod";

/** A server that never answered is probably not there. One that did is probably restarting. */
const PATIENCE_MS = { beforeFirstAnswer: 2000, afterFirstAnswer: 20_000 };
const REQUEST_TIMEOUT_MS = 120_000;
const CHECK_OWNER_MS = 4000;
const PROXY_REFUSALS: Record<number, ServerErrorCode> = {
  408: "request_too_slow",
  413: "request_too_large",
  429: "rate_limited",
};

export interface Call {
  method?: "GET" | "POST" | "PUT" | "DELETE";
  /** Under `/v1`. It holds ids and numbers only. */
  path: string;
  json?: unknown;
  bytes?: Uint8Array;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Turns a good response into a value. It runs inside the retry, so a body that is cut off is fetched again. */
export type Reader<T> = (response: Response) => Promise<T>;

export const readBytes: Reader<Uint8Array> = async (response) => Buffer.from(await response.arrayBuffer());

export function readJson<T>(schema: z.ZodType<T>): Reader<T> {
  return async (response) => {
    const result = schema.safeParse(parseJson(await response.text()));
    if (result.success) return result.data;
    throw new JuniorError(
      "upgrade_needed",
      "The server's answer is not one that this version understands. Check the server's address, and upgrade this device.",
    );
  };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const cancelled = (): JuniorError => new JuniorError("cancelled", "Cancelled.");

/** Waits, or rejects with `cancelled`. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => Promise.reject(cancelled()));
}

/** The server's messages refer the user to an administrator. These replace them for someone who works alone. */
const WHEN_ALONE: Partial<Record<ServerErrorCode, string>> = {
  server_storage_full: "This device's disk is full. Nothing was lost; free some space and try again.",
  server_unavailable:
    "This device's history cannot be opened or written just now. Check that its disk has room and can be written, and try again.",
  server_error:
    "This device's history failed unexpectedly. What was saved is safe. Try again, and report it if it goes on.",
  device_unknown: "The history on this computer does not know this key. Check that it is the history that you set up.",
  key_missing: "A key that this needs is missing from this device's history. Restore its data folder from a backup.",
  on_hold: "This is under a legal hold, so nothing can be deleted until the hold is released.",
};

interface Failed {
  error: JuniorError;
  retryAfterMs?: number;
  /** Trying again would meet the same refusal. */
  isPermanent?: boolean;
}

function blockedByNetwork({ message, remedy, isTemporary }: NetworkFault): Failed {
  return { error: JuniorError.from({ code: "server_unreachable", message, remedy }), isPermanent: !isTemporary };
}

/** Our server answers with neither a page nor a redirect. */
function isFromSomethingElse({ ok, status, headers }: Response): boolean {
  return ok ? Boolean(headers.get("content-type")?.includes("text/html")) : status < 400;
}

async function refusalOf(response: Response, host: string, alone: boolean): Promise<Failed> {
  const retryAfterMs = Number(response.headers.get("retry-after")) * 1000;
  const code = (parseJson(await response.text()) as { error?: { code?: unknown } } | undefined)?.error?.code;
  if (isServerErrorCode(code)) {
    const words = alone ? WHEN_ALONE[code] : undefined;
    return { error: words ? new JuniorError(code, words) : serverError(code), retryAfterMs };
  }
  // The body is not one of the server's errors, so the answer came from a proxy.
  const { status } = response;
  const blocked = blockedResponse(response, host);
  if (blocked) return blockedByNetwork(blocked);
  if (status < 400 || status === 401 || status === 403) {
    const answer = status < 300 ? "a web page" : status < 400 ? "a redirect" : "a refusal";
    return blockedByNetwork(
      new NetworkFault(
        `The request to ${host} got ${answer} that is not the server's (HTTP ${status}), so a proxy, a web filter or a sign-in page is in the way. Check the server's address, or ask your IT team to allow it.`,
      ),
    );
  }
  const other = status >= 500 ? "server_unavailable" : "route_not_found";
  return { error: serverError(PROXY_REFUSALS[status] ?? other), retryAfterMs };
}

export class Transport {
  readonly #server: string | EmbeddedServer;
  #url: Promise<string> | undefined;
  #answered = false;
  /** A request has used up its time for retries, and none has been answered since. */
  #isAway = false;
  readonly #closed = new AbortController();

  constructor(server: string | EmbeddedServer) {
    this.#server = server;
  }

  /** Cancels every request, now and from now on. */
  close(): void {
    this.#closed.abort();
  }

  async send<T>(given: Call, read: Reader<T>): Promise<T> {
    const call = { ...given, signal: AbortSignal.any([this.#closed.signal, ...(given.signal ? [given.signal] : [])]) };
    let deadline: number | undefined;
    for (let attempt = 0; ; attempt++) {
      const outcome = await this.#attempt(call, read);
      if ("value" in outcome) return outcome.value;
      if (
        outcome.isPermanent ||
        !hasCode(outcome.error, "server_unreachable", "server_unavailable", "rate_limited", "request_too_slow")
      )
        throw outcome.error;
      const patient = this.#answered || typeof this.#server !== "string";
      deadline ??= Date.now() + PATIENCE_MS[patient ? "afterFirstAnswer" : "beforeFirstAnswer"];
      const wait = outcome.retryAfterMs || Math.min(2000, 50 * 2 ** attempt) * (0.5 + Math.random());
      // Reads queue behind one another, so in a known outage each would keep the next waiting for as long again.
      if (this.#isAway && !call.method && hasCode(outcome.error, "server_unreachable", "server_unavailable"))
        throw outcome.error;
      if (Date.now() + wait > deadline) {
        this.#isAway = true;
        throw outcome.error;
      }
      await pause(wait, call.signal);
    }
  }

  async #attempt<T>(call: Call, read: Reader<T>): Promise<{ value: T } | Failed> {
    const asked = this.#url ?? (typeof this.#server === "string" ? Promise.resolve(this.#server) : this.#server.url());
    const url = await asked;
    this.#url = asked;
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), REQUEST_TIMEOUT_MS);
    const { host } = new URL(url);
    const embedded = typeof this.#server === "string" ? undefined : this.#server;
    // A suspended process still accepts connections, so only a separate check can tell it from a slow answer.
    const watch = embedded && setInterval(() => embedded.url().catch((error) => timeout.abort(error)), CHECK_OWNER_MS);
    try {
      const body = call.json === undefined ? (call.bytes as Uint8Array<ArrayBuffer>) : JSON.stringify(call.json);
      const type = call.bytes ? "application/octet-stream" : "application/json";
      const response = await fetch(`${url}/v1${call.path}`, {
        method: call.method ?? "GET",
        headers: { ...(body && { "content-type": type }), ...call.headers },
        body,
        redirect: "manual",
        signal: call.signal ? AbortSignal.any([call.signal, timeout.signal]) : timeout.signal,
      });
      if (!response.ok || isFromSomethingElse(response)) return await refusalOf(response, host, Boolean(embedded));
      this.#answered = true;
      this.#isAway = false;
      return { value: await read(response) };
    } catch (error) {
      if (error instanceof JuniorError) throw error;
      if (call.signal?.aborted) throw cancelled();
      this.#url = undefined;
      const fault = networkFault(error, host);
      if (fault) return blockedByNetwork(fault);
      const cause = embedded
        ? "The Junior Sealed process that holds this device's history does not answer. Close it and try again."
        : `The server at ${url} cannot be reached. Check the connection and try again.`;
      return { error: new JuniorError("server_unreachable", cause) };
    } finally {
      clearTimeout(timer);
      clearInterval(watch);
    }
  }
}

/** The server that a device runs for itself. The front end supplies it, since device code cannot import the server. */
export interface EmbeddedServer {
  /** Asked again after any failure to connect, and while a request is slow. Rejects when the process that serves it is stuck. */
  url(): Promise<string>;
  invite(): Promise<string>;
}

/** A team server's address as it is kept: no trailing slash. Refuses plain HTTP off this machine, unless allowed. */
export function checkServerUrl(typed: string, allowHttp: boolean): string {
  const text = /^[a-z][a-z0-9+.-]*:\/\//i.test(typed.trim()) ? typed.trim() : `https://${typed.trim()}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new JuniorError(
      "invalid_setting",
      "That is not a server's address. It should look like https://junior.example.com.",
    );
  }
  if (url.protocol === "http:" && !isLoopback(url.hostname) && !allowHttp) {
    throw new JuniorError(
      "insecure_server",
      `${url.origin} is plain HTTP, so anyone on the network could read what goes to the model.`,
      "use-https",
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}
