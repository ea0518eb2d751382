import { once } from "node:events";
import { createServer, type ServerResponse, STATUS_CODES } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import type { Duplex } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { JuniorError, SERVER_ERRORS, type ServerErrorCode } from "@junior-sealed/protocol";
import { refusal, refusalBody } from "./failures.ts";
import type { App } from "./guards.ts";

const GRACE_MS = 5000;
/** Longer than a proxy or a client keeps an idle connection, so that it is never this side that closes one in use. */
const KEEP_ALIVE_MS = 65_000;
/** As long as a device itself gives a request. */
const PATIENCE_MS = 120_000;
const NODE_REFUSALS: Record<string, ServerErrorCode> = {
  ERR_HTTP_REQUEST_TIMEOUT: "request_too_slow",
  HPE_HEADER_OVERFLOW: "request_too_large",
};

export interface Listener {
  url: string;
  /** Takes no more requests, and gives those under way a few seconds. */
  close(): Promise<void>;
}

export interface ListenOptions {
  host: string;
  port: number;
  /** The setting to name when the address cannot be had. */
  setBy?: string;
  /** How long a client may take to send a request, or leave an answer unread. */
  patienceMs?: number;
}

/**
 * The answer to bytes that are not a valid HTTP request. Node's own answer has no body, so it would explain nothing.
 */
function rawRefusal({ code: cause }: NodeJS.ErrnoException): string {
  const code = NODE_REFUSALS[cause ?? ""] ?? "invalid_request";
  const [status] = SERVER_ERRORS[code];
  const body = refusalBody(code);
  const headers = `connection: close\r\ncontent-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}`;
  return `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`;
}

export async function listen(app: App, options: ListenOptions): Promise<Listener> {
  const { host, port, setBy = "--host or --port", patienceMs = PATIENCE_MS } = options;
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, requestTimeout: patienceMs, connectionsCheckingInterval: patienceMs / 4 },
    // Errors in a route never get this far: what does is a request line or a Host that makes no URL.
    getRequestListener(app.fetch, { errorHandler: () => refusal("invalid_request") }),
  );
  // A client that stops reading would otherwise keep its answer in memory for good. This limit is longer than the
  // request's, so that the 408 is sent first.
  server.timeout = 2 * patienceMs;
  const answers = new WeakMap<Duplex, ServerResponse>();
  server.on("request", ({ socket }, response) => {
    answers.set(socket, response);
    // It holds its request, which must not stay in memory for as long as the connection does.
    response.once("close", () => answers.get(socket) === response && answers.delete(socket));
  });
  server.on("clientError", (error, socket) => {
    if (socket.writable && !answers.get(socket)?.headersSent) socket.write(rawRefusal(error));
    socket.destroy();
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new JuniorError(
      "invalid_setting",
      `The server cannot listen on ${host}, port ${port} (${code}). Choose another with ${setBy}.`,
    );
  }

  async function close(): Promise<void> {
    const closed = once(server.close(), "close");
    const idle = setInterval(() => server.closeIdleConnections(), 20);
    const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
    await closed;
    clearInterval(idle);
    clearTimeout(deadline);
  }

  return { url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`, close };
}
