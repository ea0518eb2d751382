// A firm's network: its own certificate authority, a proxy that wants a password, and sites that only the proxy reaches.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward, type RequestListener, type RequestOptions, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { onTestFinished, type TestContext } from "vitest";
import { needProgram, scratchFolder, skipOrFail } from "../../support/environment.ts";

const [USER, PASSWORD] = ["FIRM\\counsel", "p@ss/w:rd#1"];
const PROXY_PORT = 3128;
export const SERVER_PORT = 8080;

export interface FirmNetwork {
  /** Put before a command, to run it in a network namespace that has loopback and the proxy, and nothing else. */
  enter: string[];
  proxyUrl: string;
  /** The authority's certificate file. */
  authority: string;
  /** The sites by host name, each under `firm.test`. The proxy refuses any other. */
  sites: Record<string, RequestListener>;
  /** Every host and port that the proxy was asked for. */
  asked: string[];
  /** Passes a request to SERVER_PORT inside the namespace. */
  toServer: RequestListener;
}

export function passTo(target: RequestOptions): RequestListener {
  return (request, response) => {
    const { method, url: path, headers } = request;
    const onward = forward({ ...target, method, path, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode as number, answer.headers)),
    );
    request.pipe(onward.on("error", () => response.destroy()));
  };
}

function issueCertificates(openssl: string, cwd: string): { key: Buffer; cert: Buffer } {
  const issue = (name: string, ...more: string[]): void => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    execFileSync(openssl, [...`req -x509 -days 2 ${key} -subj /CN=${name} -out ${name}.pem`.split(" "), ...more], {
      cwd,
      stdio: "ignore",
    });
  };
  issue("authority");
  const extensions = ["-addext", "subjectAltName=DNS:*.firm.test", "-addext", "basicConstraints=CA:FALSE"];
  issue("site", "-CA", "authority.pem", "-CAkey", "authority.key", ...extensions);
  return { key: readFileSync(join(cwd, "site.key")), cert: readFileSync(join(cwd, "site.pem")) };
}

export async function firmNetwork(context: TestContext): Promise<FirmNetwork> {
  if (process.platform !== "linux" || process.getuid?.() !== 0) skipOrFail(context, "A network namespace needs root");
  const [openssl, unshare, nsenter] = ["openssl", "unshare", "nsenter", "ip"].map((name) => needProgram(context, name));
  const folder = scratchFolder();
  const [proxySocket, serverSocket] = [join(folder, "proxy"), join(folder, "server")];
  const sites: FirmNetwork["sites"] = {};
  const asked: string[] = [];

  const front = createTlsServer(issueCertificates(openssl, folder), (request, response) =>
    sites[request.headers.host as string](request, response),
  );
  const proxy: Server = createServer((request, response) => {
    asked.push(request.headers.host as string);
    response.writeHead(403).end();
  });
  proxy.on("connect", ({ url = "", headers }, socket) => {
    asked.push(url);
    socket.on("error", () => {});
    if (headers["proxy-authorization"] !== `Basic ${btoa(`${USER}:${PASSWORD}`)}`)
      return socket.end("HTTP/1.1 407 Proxy Authentication Required\r\nproxy-authenticate: Basic\r\n\r\n");
    if (!Object.hasOwn(sites, url.replace(/:443$/, ""))) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    socket.write("HTTP/1.1 200 Connection established\r\n\r\n");
    return front.emit("connection", socket);
  });
  await once(proxy.listen(proxySocket), "listening");
  onTestFinished(() => void proxy.close());

  const ends = JSON.stringify([
    [{ host: "127.0.0.1", port: PROXY_PORT }, { path: proxySocket }],
    [{ path: serverSocket }, { host: "127.0.0.1", port: SERVER_PORT }],
  ]);
  const holder = spawn(unshare, ["--net", process.execPath, join(import.meta.dirname, "namespace.ts"), ends], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  return {
    enter: [nsenter, "--target", String(holder.pid), "--net"],
    proxyUrl: `http://${encodeURIComponent(USER)}:${encodeURIComponent(PASSWORD)}@127.0.0.1:${PROXY_PORT}`,
    authority: join(folder, "authority.pem"),
    sites,
    asked,
    toServer: passTo({ socketPath: serverSocket }),
  };
}
