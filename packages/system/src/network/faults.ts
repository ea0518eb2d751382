// Telling a proxy, a web filter or an unknown certificate authority from a service that is down.
import { errorWords, type Remedy, type RemedyKind } from "@junior-sealed/protocol";

const UNKNOWN_AUTHORITY = /^(?:UNABLE_TO_(?:GET_ISSUER_CERT|VERIFY_LEAF)|SELF_SIGNED_CERT|DEPTH_ZERO_SELF_SIGNED)/;
const ASK_IT = "Ask your IT team to allow its address.";

/** The way to a service is barred. Its words are all ours, since a filter's page can quote the request. */
export class NetworkFault extends Error {
  readonly remedy: Remedy | undefined;
  /** The proxy's answer, when it gave one. */
  status: number | undefined;
  /** Whether trying again soon may help. */
  isTemporary = false;

  constructor(cause: string, kind?: RemedyKind) {
    const { message, remedy } = errorWords(cause, kind);
    super(message);
    this.remedy = remedy;
  }
}

/** A proxy answered `status` when asked to connect to `target`. */
export function proxyRefusal(proxy: URL, target: string, status: number): NetworkFault {
  const isTemporary = status >= 500 && status !== 511;
  const credentials = proxy.username
    ? "did not accept the user name and password"
    : "asks for a user name and password";
  const other = isTemporary
    ? `The proxy at ${proxy.host} could not connect to ${target} (HTTP ${status}). Check the address, and try again.`
    : `The proxy at ${proxy.host} refused to connect to ${target} (HTTP ${status}). ${ASK_IT}`;
  const fault =
    status === 407
      ? new NetworkFault(`The proxy at ${proxy.host} ${credentials} (HTTP 407).`, "sign-in-to-proxy")
      : new NetworkFault(other);
  return Object.assign(fault, { status, isTemporary });
}

export function proxyUnreachable(proxy: URL): NetworkFault {
  const fault = new NetworkFault(`The proxy at ${proxy.host} cannot be reached.`, "check-proxy");
  return Object.assign(fault, { isTemporary: true });
}

/** What barred the way, from an error that `fetch` threw or one that wraps it. Undefined when nothing is known to have. */
export function networkFault(error: unknown, target: string): NetworkFault | undefined {
  for (let link = error, depth = 0; link instanceof Error && depth < 5; link = link.cause, depth++) {
    if (link instanceof NetworkFault) return link;
    const code = String((link as NodeJS.ErrnoException).code);
    if (UNKNOWN_AUTHORITY.test(code)) {
      return new NetworkFault(
        `The certificate of ${target} is not trusted: it comes from an authority that this computer does not know, such as a firm's own or its proxy's.`,
        "trust-certificate",
      );
    }
    if (/^\w*(?:CERT|TLS|SSL)\w*$/.test(code)) {
      return new NetworkFault(
        `No trusted connection to ${target} could be made (${code}). Check the address, the certificate and this computer's clock.`,
      );
    }
  }
  return undefined;
}

/** A refusal that came from something on the way. The services that we call refuse in JSON, and a filter with a page. */
export function blockedResponse({ status, headers }: Response, target: string): NetworkFault | undefined {
  if (status === 511)
    return new NetworkFault("This network asks you to sign in first (HTTP 511). Do that in a browser, and try again.");
  const type = headers.get("content-type") ?? "";
  const blocked = status === 451 ? !type.includes("json") : status === 403 && type.includes("html");
  if (!blocked) return undefined;
  return new NetworkFault(`A proxy or web filter blocked the request to ${target} (HTTP ${status}). ${ASK_IT}`);
}
