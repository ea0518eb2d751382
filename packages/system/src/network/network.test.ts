import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { useNetwork } from "./index.ts";
import { isThisComputer, routeFromEnvironment } from "./proxy-settings.ts";

const plainFetch = fetch;
afterEach(() => {
  globalThis.fetch = plainFetch;
});

/** Answers every request and every tunnel itself, with `status`, and passes nothing on. */
async function proxyThatAnswers(status: number) {
  const asked: string[] = [];
  const server = createServer(({ url }, response) => {
    asked.push(url);
    response.writeHead(status).end("answered");
  }).on("connect", ({ url }, socket) => {
    asked.push(url);
    socket.end(`HTTP/1.1 ${status} No\r\n\r\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, asked, close };
}

test.for([
  ["*", "https://a.firm.test", true],
  ["firm.test", "https://a.firm.test", true],
  ["other.test, .FIRM.test", "https://firm.test", true],
  ["*.firm.test", "https://a.firm.test", true],
  ["firm.test", "https://notfirm.test", false],
  ["firm.test:443", "https://firm.test", true],
  ["firm.test:8443", "https://firm.test", false],
  ["192.0.2.0/24", "https://192.0.2.7", true],
  ["192.0.2.0/30,2.7,192.0.2.0/99,192.0.2.0/", "https://192.0.2.7", false],
  ["2001:db8::/32", "https://[2001:db8::1]", true],
  ["[2001:db8::1]:443", "https://[2001:db8::1]", true],
] as const)("NO_PROXY=%s and %s: exempt is %s", ([NO_PROXY, url, exempt]) => {
  const route = routeFromEnvironment(new URL(url), { HTTPS_PROXY: "proxy.test:3128", NO_PROXY });
  expect(String(route)).toBe(exempt ? "direct" : "http://proxy.test:3128/");
});

test("every name of this computer is known, and no look-alike", () => {
  const own = ["localhost", "a.localhost", "localhost.", "127.8.0.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"];
  const others = ["localhost.firm.test", "127.0.0.1.firm.test", "notlocalhost", "[::ffff:192.0.2.7]"];
  expect([...own, ...others].filter((host) => isThisComputer(new URL(`http://${host}`).hostname))).toEqual(own);
});

test("plain HTTP is passed to the proxy as it is, and its failures are named too", async () => {
  const [open, closed, gone] = await Promise.all([200, 407, 200].map(proxyThatAnswers));
  gone.close();
  useNetwork({ http_proxy: open.host });
  expect(await (await fetch("http://model.firm.test/v1")).text()).toBe("answered");
  expect(open.asked).toEqual(["http://model.firm.test/v1"]);
  useNetwork({ http_proxy: closed.host });
  await expect(fetch("http://model.firm.test/v1")).rejects.toThrow("asks for a user name and password");
  useNetwork({ http_proxy: gone.host });
  await expect(fetch("http://model.firm.test/v1")).rejects.toThrow("cannot be reached");
});

test("the system's next proxy is tried when one is away, and never when one refuses", async () => {
  const [gone, refusing, spare] = await Promise.all([200, 403, 200].map(proxyThatAnswers));
  gone.close();
  const resolve = vi.fn(async () => [gone, refusing, spare].map(({ host }) => `PROXY ${host}`).join("; "));
  useNetwork({}, { resolve, fetchSignedIn: vi.fn() });
  await expect(fetch("https://hooks.firm.test/secret")).rejects.toThrow(`${refusing.host} refused to connect`);
  expect([resolve.mock.calls, spare.asked]).toEqual([[["https://hooks.firm.test"]], []]);
  expect(await (await fetch(`http://${spare.host}/own`)).text()).toBe("answered");
  expect(resolve).toHaveBeenCalledOnce();
});

test("a system proxy that wants the user's own sign-in gets the request from the app, unless the environment names one", async () => {
  const proxy = await proxyThatAnswers(407);
  const system = { resolve: async () => `PROXY ${proxy.host}`, fetchSignedIn: vi.fn(async () => new Response("in")) };
  useNetwork({}, system);
  expect(await (await fetch("https://junior.firm.test", { method: "POST", body: "x" })).text()).toBe("in");
  expect(system.fetchSignedIn).toHaveBeenCalledWith("https://junior.firm.test", { method: "POST", body: "x" });
  system.fetchSignedIn.mockRejectedValueOnce(new Error("net::ERR_TUNNEL_CONNECTION_FAILED"));
  await expect(fetch("https://junior.firm.test")).rejects.toThrow("HTTP 407");
  useNetwork({ HTTPS_PROXY: proxy.host }, system);
  await expect(fetch("https://junior.firm.test")).rejects.toThrow("HTTP 407");
  expect(system.fetchSignedIn).toHaveBeenCalledTimes(2);
});
