// The product runs in a network namespace, so a request that ignores the proxy goes nowhere.
import type { RequestListener } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { expect, type TestContext, test } from "vitest";
import { entra } from "../../apps/server/src/test-support/hosted-providers.ts";
import { NEVER_OPTIMISE_WASM } from "../support/node-flags.ts";
import { buildProduct, machine, waitFor } from "../support/product.ts";
import { mockModel } from "../support/suite.ts";
import { firmNetwork, passTo, SERVER_PORT } from "./test-support/firm-network.ts";

const SERVER = "https://junior.firm.test";

const page =
  (status: number, headers = {}): RequestListener =>
  (_request, response) =>
    response.writeHead(status, { "content-type": "text/html", ...headers }).end("<h1>Category: Generative AI</h1>");

async function office(context: TestContext) {
  const network = await firmNetwork(context);
  const model = await mockModel(() => "Thirty days.");
  network.sites["model.firm.test"] = passTo({ host: "127.0.0.1", port: new URL(model.url).port });
  const command = [...network.enter, process.execPath, NEVER_OPTIMISE_WASM, await buildProduct()];
  const { proxyUrl, authority } = network;
  return {
    network,
    model,
    modelEnv: { ...model.env, JUNIOR_MODEL_URL: "https://model.firm.test/v1" },
    computer: (settings = {}) =>
      machine({ HTTPS_PROXY: proxyUrl, HTTP_PROXY: proxyUrl, NODE_EXTRA_CA_CERTS: authority, ...settings }, command),
  };
}

test("a sign-on and a relayed Turn go through the proxy, from the device and from the server", async (context) => {
  const { network, model, modelEnv, computer } = await office(context);
  const provider = entra({ origin: "https://login.firm.test" });
  network.sites["login.firm.test"] = getRequestListener(provider.answer, { overrideGlobalObjects: false });
  network.sites["junior.firm.test"] = network.toServer;
  const host = await computer({ ...provider.env, ...modelEnv });
  const server = host.start(["server", "start", "--port", String(SERVER_PORT), "--json"]);
  await server.firstLine();
  // This computer has the authority in its system's store, which OpenSSL's variable stands in for.
  const device = await computer({ NODE_EXTRA_CA_CERTS: undefined, SSL_CERT_FILE: network.authority });

  provider.decide("authorization_declined");
  expect((await device.run(["init", "--server", SERVER, "--json"])).json.error.code).toBe("sign_on_refused");
  provider.decide("authorization_pending");
  const joining = device.start(["init", "--server", SERVER, "--json"]);
  await waitFor(() => joining.output.stderr.includes("microsoft.com/devicelogin"));
  provider.decide({ preferred_username: "counsel@example.com" });
  expect((await joining.finished).json).toHaveProperty("recoveryKey");

  expect(await device.json(["chat", "-p", "How long?"])).toMatchObject({ status: "completed", reply: "Thirty days." });
  expect(model.requests[0].headers).not.toHaveProperty("proxy-authorization");
  expect(new Set(network.asked)).toEqual(new Set(["junior", "login", "model"].map((name) => `${name}.firm.test:443`)));
  expect(server.output.stderr).toContain("authorization_declined");
  expect(server.output.stderr).not.toMatch(/p(@|%40)ss/);
}, 600_000);

test("working alone, the model is reached through the proxy and the device's own server never is", async (context) => {
  const { network, modelEnv, computer } = await office(context);
  const device = await computer(modelEnv);
  // With this variable Node itself would send loopback to the proxy.
  expect(await device.json(["chat", "-p", "How long?"], { env: { NODE_USE_ENV_PROXY: "1" } })).toMatchObject({
    status: "completed",
    reply: "Thirty days.",
  });
  expect(new Set(network.asked)).toEqual(new Set(["model.firm.test:443"]));

  network.sites["filtered.firm.test"] = page(403);
  for (const [env, cause] of [
    [{ JUNIOR_MODEL_URL: "https://filtered.firm.test/v1" }, "A proxy or web filter blocked the request"],
    [{ JUNIOR_MODEL_URL: "https://barred.firm.test/v1" }, "refused to connect to barred.firm.test:443 (HTTP 403)"],
    [{ HTTPS_PROXY: "127.0.0.1:3128" }, "asks for a user name and password (HTTP 407)"],
    [{ NODE_EXTRA_CA_CERTS: undefined }, "NODE_EXTRA_CA_CERTS"],
  ] as const) {
    const { error } = (await device.run(["chat", "-p", "How long?", "--json"], { env })).json;
    expect(error).toMatchObject({ code: "model_unreachable", message: expect.stringContaining(cause) });
  }
}, 600_000);

test("whatever bars the way to the team's server is named", async (context) => {
  const { network, computer } = await office(context);
  network.sites["junior.firm.test"] = page(403);
  network.sites["portal.firm.test"] = page(200);
  network.sites["moved.firm.test"] = page(302, { location: "https://portal.firm.test/" });
  const device = await computer();
  for (const [server, env, cause] of [
    [SERVER, {}, "A proxy or web filter blocked the request to junior.firm.test (HTTP 403)"],
    ["https://portal.firm.test", {}, "a web page that is not the server's"],
    ["https://moved.firm.test", {}, "a redirect that is not the server's"],
    ["https://barred.firm.test", {}, "The proxy at 127.0.0.1:3128 refused to connect"],
    [SERVER, { HTTPS_PROXY: "http://counsel:stale-secret@127.0.0.1:3128" }, "did not accept the user name"],
    [SERVER, { HTTPS_PROXY: "http://counsel:stale-secret@127.0.0.1:3129" }, "127.0.0.1:3129 cannot be reached"],
    [SERVER, { HTTPS_PROXY: "http://counsel:stale-secret#@127.0.0.1:3128" }, "HTTPS_PROXY is not a proxy's address"],
    [SERVER, { NODE_EXTRA_CA_CERTS: undefined }, "The certificate of junior.firm.test is not trusted"],
    [SERVER, { NO_PROXY: ".firm.test" }, `The server at ${SERVER} cannot be reached`],
  ] as const) {
    const result = await device.run(["init", "--server", server, "--json"], { env });
    expect(result.json.error).toMatchObject({ code: "server_unreachable", message: expect.stringContaining(cause) });
    expect(result.stdout + result.stderr).not.toMatch(/stale-secret|p(@|%40)ss|Generative/);
  }
}, 600_000);
