import { blockedResponse } from "@junior-sealed/system/network";
import { connectionFailure, type Failure, NOT_A_STREAM, networkFailure, refusal, STALLED } from "./failure.ts";
import { readRetryAfter } from "./retry.ts";

const MAX_ERROR_CHARACTERS = 65_536;

/** One HTTP exchange with a provider. It judges failures itself, so that the SDK never has to describe one. */
export class ProviderConnection {
  /** What went wrong at the level of HTTP, if anything did. */
  failure: Failure | undefined;
  /** Whether the request was handed to the network. */
  sent = false;
  readonly #controller = new AbortController();
  readonly #stallTimer: NodeJS.Timeout;
  readonly #cancel: AbortSignal | undefined;

  constructor(stallMs: number, cancel: AbortSignal | undefined) {
    this.#cancel = cancel;
    cancel?.addEventListener("abort", this.close);
    this.#stallTimer = setTimeout(() => {
      this.failure ??= STALLED;
      this.close();
    }, stallMs);
  }

  /** Hangs up, which makes the provider stop generating. */
  readonly close = (): void => {
    clearTimeout(this.#stallTimer);
    this.#cancel?.removeEventListener("abort", this.close);
    this.#controller.abort();
  };

  /** The `fetch` for the SDK. It follows no redirect, which would hand the prompt and the key to another address. */
  readonly fetch: typeof globalThis.fetch = async (url, init) => {
    this.sent = true;
    const response = await fetch(url, { ...init, redirect: "manual", signal: this.#controller.signal }).catch(
      (error: unknown) => this.#fail(connectionFailure(error)),
    );
    const blocked = blockedResponse(response, "the model");
    if (blocked) this.#fail(networkFailure(blocked));
    if (!response.ok) {
      const failure = refusal(response.status, await readStart(response));
      this.#fail({ ...failure, retryAfterMs: readRetryAfter(response.headers) });
    }
    if (!response.body || response.headers.get("content-type")?.includes("text/html")) this.#fail(NOT_A_STREAM);
    return new Response(this.#watch(response.body), { headers: response.headers });
  };

  /** A broken connection becomes a plain end here. As an error it would discard text that the SDK is still parsing. */
  #watch(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
    const reader = body.getReader();
    return new ReadableStream({
      pull: async (stream) => {
        const chunk = (await reader.read().catch(() => undefined))?.value;
        if (!chunk) return stream.close();
        this.#stallTimer.refresh();
        stream.enqueue(chunk);
      },
    });
  }

  #fail(failure: Failure): never {
    this.failure ??= failure;
    throw new Error(this.failure.code);
  }
}

async function readStart(response: Response): Promise<string> {
  let text = "";
  try {
    for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      text += piece;
      if (text.length >= MAX_ERROR_CHARACTERS) break;
    }
  } catch {
    // The status alone is enough to judge by.
  }
  return text;
}
