// Which proxy a request takes, according to the environment or to the system's own answer.
import { BlockList, isIP } from "node:net";
import { NetworkFault } from "./faults.ts";

const PROXY_PROTOCOLS = ["http:", "https:", "socks5:"];
const SCRIPT_PROTOCOLS: Record<string, string> = { PROXY: "http:", HTTPS: "https:", SOCKS5: "socks5:" };

/** A proxy's address, or `direct` for none. */
export type Route = URL | "direct";

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

/** `hostname` is as `URL` spells it. */
export function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname === "[::1]" || (isIP(hostname) === 4 && hostname.startsWith("127."));
}

/** Loopback, and the other names by which a local model's server is known. A proxy would take each for itself. */
export function isThisComputer(hostname: string): boolean {
  return isLoopback(hostname) || /^(?:(?:.+\.)?localhost\.?|0\.0\.0\.0|\[::\]|\[::ffff:7f\w\w:\w+\])$/.test(hostname);
}

function isInRange(address: string, range: string): boolean {
  const [start = "", bits] = range.split("/");
  const version = isIP(start);
  if (version !== isIP(address)) return false;
  const [family, longest] = version === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  const length = bits === undefined ? longest : Number(/^\d+$/.exec(bits)?.[0]);
  if (!(length <= longest)) return false;
  const list = new BlockList();
  list.addSubnet(start, length, family);
  return list.check(address, family);
}

/** Whether one entry of NO_PROXY covers `url`: a domain with all under it, an address or a range, and perhaps a port. */
function exempts(entry: string, url: URL): boolean {
  if (entry === "*") return true;
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  const [host, wanted] = [withoutBrackets(url.hostname), withoutBrackets(name)];
  if (isIP(host)) return isInRange(host, wanted);
  const domain = wanted.replace(/^\*?\./, "");
  return host === domain || host.endsWith(`.${domain}`);
}

/** The address can hold a password, so no error quotes it. */
function parseProxy(variable: string, text: string): URL {
  try {
    const proxy = new URL(text.includes("://") ? text : `http://${text}`);
    decodeURIComponent(proxy.username + proxy.password);
    // A "/", "?" or "#" in a password ends the host early, and the request would go to the wrong place.
    if (PROXY_PROTOCOLS.includes(proxy.protocol) && proxy.pathname.length <= 1 && !proxy.search && !proxy.hash)
      return proxy;
  } catch {
    // Reported below.
  }
  throw new NetworkFault(
    `${variable} is not a proxy's address. It should look like http://user:password@proxy.example.com:8080, with any sign in the password percent-encoded.`,
  );
}

/** Undefined when the environment does not say. */
export function routeFromEnvironment(url: URL, env: NodeJS.ProcessEnv): Route | undefined {
  const exemptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().split(/[\s,]+/);
  if (exemptions.some((entry) => entry && exempts(entry, url))) return "direct";
  // As in npm and in Node itself, HTTP_PROXY also serves https:// when it is the only one set.
  const names = [...(url.protocol === "https:" ? ["https_proxy"] : []), "http_proxy", "all_proxy"];
  for (const name of names) {
    const text = (env[name] || env[name.toUpperCase()])?.trim();
    if (text) return parseProxy(name.toUpperCase(), text);
  }
  return undefined;
}

/** The routes to try in turn, from an answer in the form of a proxy script's: `PROXY a:8080; PROXY b:8080; DIRECT`. */
export function routesFromScript(answer: string): Route[] {
  return answer.split(";").flatMap((choice): Route[] => {
    const [kind = "", address] = choice.trim().split(/\s+/);
    if (kind === "DIRECT") return ["direct"];
    const proxy = `${SCRIPT_PROTOCOLS[kind]}//${address}`;
    return Object.hasOwn(SCRIPT_PROTOCOLS, kind) && URL.canParse(proxy) ? [new URL(proxy)] : [];
  });
}
