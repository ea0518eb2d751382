// Makes every `fetch` of this process, ours and the libraries', follow the firm's proxy and trust its certificates.
import tls from "node:tls";
import type { Dispatcher } from "undici";
import { NetworkFault, networkFault, proxyRefusal, proxyUnreachable } from "./faults.ts";
import { isThisComputer, type Route, routeFromEnvironment, routesFromScript } from "./proxy-settings.ts";

const PROXY_ANSWER_MS = 30_000;

/** The system's proxy settings, which only the app can read. */
export interface SystemProxy {
  /** Answers as a proxy script does, such as `PROXY a:8080; DIRECT`. */
  resolve(origin: string): Promise<string>;
  /** Sends a request through a proxy that wants the user's own sign-in, by Kerberos or NTLM. */
  fetchSignedIn: typeof fetch;
}

const plainFetch = globalThis.fetch;
let systemAuthoritiesTrusted = false;

/** Reading the system's store is slow, so it waits for the first https:// request. */
function trustSystemAuthorities(): void {
  if (systemAuthoritiesTrusted) return;
  systemAuthoritiesTrusted = true;
  try {
    tls.setDefaultCACertificates([...tls.getCACertificates("default"), ...tls.getCACertificates("system")]);
  } catch {
    // Node is older than 22.19, or one certificate will not parse. Its own list and NODE_EXTRA_CA_CERTS still stand.
  }
}

async function createDispatcher(route: Route): Promise<Dispatcher> {
  const { Agent, Pool, ProxyAgent } = await import("undici");
  if (route === "direct") return new Agent();
  const proxy = route;
  // undici tells a refused tunnel only in the text of an error, so the answer is judged here first.
  function clientFactory(origin: URL, options: object): Dispatcher {
    const pool = new Pool(origin, { ...options, headersTimeout: PROXY_ANSWER_MS });
    const connect = pool.connect.bind(pool);
    async function openTunnel(tunnel: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> {
      const opened = await connect(tunnel).catch((error: unknown) => {
        throw networkFault(error, proxy.host) ?? proxyUnreachable(proxy);
      });
      if (opened.statusCode === 200) return opened;
      opened.socket.on("error", () => {}).destroy();
      throw proxyRefusal(proxy, tunnel.path, opened.statusCode);
    }
    return Object.assign(pool, { connect: openTunnel });
  }
  const credentials = [proxy.username, proxy.password].map(decodeURIComponent).join(":");
  const token = proxy.username ? `Basic ${Buffer.from(credentials).toString("base64")}` : undefined;
  // Most proxies open tunnels to port 443 alone, so plain HTTP is passed to them as it is.
  return new ProxyAgent({ uri: proxy.href, token, clientFactory, proxyTunnel: false });
}

/** Plain HTTP has no tunnel, so the proxy's failures arrive as the request's own. */
function plainHttpFault(error: unknown, proxy: URL, target: string): NetworkFault | undefined {
  const { code, syscall } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
  // This is the code that undici gives to a 407.
  if (code === "UND_ERR_INVALID_ARG") return proxyRefusal(proxy, target, 407);
  const unreached = syscall === "connect" || syscall === "getaddrinfo" || code === "UND_ERR_CONNECT_TIMEOUT";
  return unreached ? proxyUnreachable(proxy) : undefined;
}

/** Call once, at the start. The environment's proxy comes before the system's, and this computer is never proxied. */
export function useNetwork(env: NodeJS.ProcessEnv, system?: SystemProxy): void {
  const dispatchers = new Map<string, Promise<Dispatcher>>();
  // Node can be told to proxy everything by itself, loopback included. Otherwise its own connections are direct.
  const nodeMayProxy = Object.keys(env).some((name) => /^https?_proxy$/i.test(name));

  async function send(url: URL, route: Route, ...[input, init]: Parameters<typeof fetch>): Promise<Response> {
    if (route === "direct" && !nodeMayProxy) return plainFetch(input, init);
    const dispatcher = dispatchers.get(String(route)) ?? createDispatcher(route);
    dispatchers.set(String(route), dispatcher);
    try {
      return await plainFetch(input, { ...init, dispatcher: await dispatcher } as RequestInit);
    } catch (error) {
      const isPlain = route !== "direct" && url.protocol === "http:";
      throw networkFault(error, url.host) ?? (isPlain ? plainHttpFault(error, route, url.host) : undefined) ?? error;
    }
  }

  globalThis.fetch = async (input, init) => {
    const url = new URL(input instanceof Request ? input.url : input);
    if (!/^https?:$/.test(url.protocol)) return plainFetch(input, init);
    if (url.protocol === "https:") trustSystemAuthorities();
    const chosen = isThisComputer(url.hostname) ? "direct" : routeFromEnvironment(url, env);
    if (chosen || !system) return send(url, chosen ?? "direct", input, init);

    let fault = new NetworkFault("This computer's proxy is of a kind that cannot be used.", "check-proxy");
    // A path can be a secret, as a webhook's is, so the proxy script sees only the origin.
    for (const route of routesFromScript(await system.resolve(url.origin))) {
      try {
        return await send(url, route, input, init);
      } catch (error) {
        if (!(error instanceof NetworkFault)) throw error;
        if (error.status === 407) return system.fetchSignedIn(input, init).catch(() => Promise.reject(error));
        // Only a proxy that cannot be reached gives way to the next. One that refuses is never bypassed.
        if (error.status !== undefined || !error.isTemporary) throw error;
        fault = error;
      }
    }
    throw fault;
  };
}
