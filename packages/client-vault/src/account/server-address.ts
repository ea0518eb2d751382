import { JuniorError } from "@junior-sealed/protocol";
import { isLoopback } from "@junior-sealed/system/network";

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
