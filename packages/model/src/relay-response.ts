import type { ModelReply, ModelRequest, RelayFrame } from "@junior-sealed/protocol";
import { failedReply, type Model } from "./model.ts";

export interface RelayResponseOptions {
  /** Ends the reply early: the client went away, its device was suspended, or the server is stopping. */
  signal?: AbortSignal;
  /** Called once, however the reply ends, before the client gets it. Its own failure does not withhold the reply. */
  onReply?: (reply: ModelReply) => void | Promise<void>;
  /** How often a silent stream sends a line, so that proxies and the device keep it open. */
  keepAliveMs?: number;
  /** Whether the device asked for the fields that a released one does not know. */
  full?: boolean;
}

const KEEP_ALIVE_MS = 15_000;
const HEADERS = {
  "content-type": "application/x-ndjson",
  "cache-control": "no-store, no-transform",
  // Otherwise nginx holds the reply back, and writes a long one to a temporary file.
  "x-accel-buffering": "no",
};
const RELAY_FAULT = {
  code: "model_unavailable",
  message: "The server could not call the model. Try again, and tell your administrator if it goes on.",
} as const;

function asReleased({ parts, finish, usage, error }: ModelReply): ModelReply {
  return { parts, finish, usage, ...(error && { error: { code: error.code, message: error.message } }) };
}

/** The server's half of the relay: streams the model's reply as NDJSON, and keeps nothing. */
export function relayResponse(model: Model, request: ModelRequest, options: RelayResponseOptions = {}): Response {
  const { signal, onReply, full, keepAliveMs = KEEP_ALIVE_MS } = options;
  const upstream = new AbortController();
  const stop = (): void => upstream.abort();
  const frames = new FrameQueue();

  async function run(): Promise<void> {
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    // The first line goes at once, which sends the headers too.
    frames.push({ type: "keep-alive" });
    const keepAlive = setInterval(() => frames.push({ type: "keep-alive" }), keepAliveMs);
    const reply = await model
      .reply(request, {
        signal: upstream.signal,
        onText: (text) => frames.push({ type: "text", text }),
        onRetry: (retry) => frames.push({ type: "retry", ...retry }),
      })
      .catch(() => failedReply("", RELAY_FAULT));
    await Promise.allSettled([(async () => onReply?.(reply))()]);
    clearInterval(keepAlive);
    signal?.removeEventListener("abort", stop);
    frames.push({ type: "reply", reply: full ? reply : asReleased(reply) });
  }

  void run();
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(stream) {
        const frame = await frames.next();
        stream.enqueue(encoder.encode(`${JSON.stringify(frame)}\n`));
        if (frame.type === "reply") stream.close();
      },
      cancel: stop,
    },
    { highWaterMark: 0 },
  );
  return new Response(body, { headers: HEADERS });
}

/** Frames that the client has not read yet. However slow it is, they hold little more than the reply's own text. */
class FrameQueue {
  readonly #frames: RelayFrame[] = [];
  #waiting: ((frame: RelayFrame) => void) | undefined;

  push(frame: RelayFrame): void {
    const last = this.#frames.at(-1);
    if (this.#waiting) this.#waiting(frame);
    else if (frame.type === "text" && last?.type === "text") last.text += frame.text;
    else if (frame.type !== "keep-alive" || !last) this.#frames.push(frame);
    this.#waiting = undefined;
  }

  async next(): Promise<RelayFrame> {
    return (
      this.#frames.shift() ??
      new Promise((resolve) => {
        this.#waiting = resolve;
      })
    );
  }
}
