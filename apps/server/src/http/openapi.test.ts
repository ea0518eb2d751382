import { signDeletion } from "@junior-sealed/crypto-envelope/seal";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { mockModel } from "../../../../test/support/suite.ts";
import { SILENT } from "../log.ts";
import { startServer } from "../start-server.ts";
import { type Answer, send } from "../test-support/device.ts";
import { startIdentityProvider } from "../test-support/identity-provider.ts";
import { useCluster } from "../test-support/servers.ts";

const { team } = useCluster();

type Document = Answer["json"];

/** Judged by the served JSON Schema, not by the zod schema that it came from. */
function fits({ components }: Document, schema: object, value: unknown): boolean {
  const whole = JSON.stringify({ ...schema, $defs: components.schemas });
  const [$defs, nested] = [JSON.parse(whole).$defs, /#\/components\/schemas\/\w+\/\$defs\//g];
  for (const { $defs: inner } of Object.values<{ $defs?: object }>($defs)) Object.assign($defs, inner);
  const flat = JSON.stringify({ ...schema, $defs }).replace(nested, "#/$defs/");
  return z.validate(z.fromJSONSchema(JSON.parse(flat.replaceAll("#/components/schemas/", "#/$defs/"))), value);
}

function routesOf({ paths }: Document): { route: string; pattern: RegExp; operation: Document }[] {
  return Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => {
      const route = `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ":$1")}`;
      return { route, pattern: new RegExp(`^${route.replace(/:\w+/g, "[^/]+")}$`), operation };
    }),
  );
}

test("the document lists exactly the mounted routes, and says truly which need a token", async () => {
  const { env, home } = await team();
  const mounted = new Set<string>();
  const server = await startServer({
    env,
    home,
    port: 0,
    log: SILENT,
    routes(app) {
      for (const { method, path } of app.routes) if (method !== "ALL") mounted.add(`${method} ${path}`);
    },
  });
  onTestFinished(server.close);
  const { json: document } = await send(server.url, "GET /openapi.json");
  const routes = routesOf(document);
  expect(new Set(routes.map(({ route }) => route))).toEqual(mounted);
  for (const { route, operation } of routes) {
    const [method, path] = route.split(" ") as [string, string];
    const { status } = await fetch(server.url + path, { method });
    expect(status === 401, route).toBe(operation.security.length > 0);
    const inPath = operation.parameters.flatMap((parameter: Document) =>
      parameter.in === "path" ? parameter.name : [],
    );
    expect(inPath, route).toEqual(path.match(/(?<=:)\w+/g) ?? []);
  }
  for (const [, pointer = ""] of JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]+)"/g)) {
    expect(
      pointer.split("/").reduce((part, name) => part?.[name], document),
      pointer,
    ).toBeDefined();
  }
});

test("real requests and responses fit the document", async () => {
  const { url, enrol } = await team({
    env: { ...(await mockModel(() => "Clause 9")).env, ...(await startIdentityProvider()) },
  });
  const { json: document } = await send(url, "GET /openapi.json");
  const exchanges: { route: string; sent: unknown; response: Response }[] = [];
  const realFetch = fetch;
  const spy = vi.spyOn(globalThis, "fetch").mockImplementation(async (address, init) => {
    const response = await realFetch(address, init);
    const route = `${init?.method ?? "GET"} ${new URL(`${address}`).pathname}`;
    if (`${address}`.startsWith(url)) exchanges.push({ route, sent: init?.body, response: response.clone() });
    return response;
  });
  onTestFinished(() => spy.mockRestore());

  for (const path of ["/healthz", "/readyz", "/v1/healthz", "/v1/readyz", "/v1/openapi.json"]) await fetch(url + path);
  const device = await enrol();
  const other = await device.addDevice();
  const conversation = await device.startConversation();
  const { path, id } = conversation;
  await device.rotate();
  await conversation.reseal(device, await conversation.draftReseal(device));
  const { fence } = (await device.send(`PUT ${path}/lease`, {})).json;
  const { handle } = (await device.send("POST /sign-on")).json;
  const pairing = `/pairings/${"a".repeat(64)}`;
  const script: [route: string, body?: unknown][] = [
    ["POST /account/rotation/finish", { generation: 2 }],
    ["GET /account"],
    ["GET /conversations"],
    [`GET ${path}`],
    [`GET ${path}/rows/0`],
    [`GET ${path}/chain`],
    ["GET /account/unpurged"],
    ["GET /retention"],
    [`DELETE ${path}/lease?fence=${fence}`],
    [`GET /devices/${device.id}/activity`],
    [`POST /devices/${other.id}/suspend`],
    [`PUT ${pairing}`],
    [`GET ${pairing}/0`],
    [`PUT ${pairing}/0`, Buffer.alloc(80)],
    [`GET ${pairing}/0`],
    [`DELETE ${pairing}`],
    ["POST /relay", { system: "", messages: [{ role: "user", text: "Which clause?" }], tools: [] }],
    [
      `POST ${path}/delete`,
      signDeletion(device.identity, { accountId: device.accountId, conversationId: id }, Date.now()),
    ],
    [`GET ${path}`],
    ["POST /account/purge"],
    ["POST /audit/proofs", { since: 1, conversationIds: [id] }],
    ["POST /audit/receipts", { since: 1, from: 0 }],
    ["POST /sign-on/poll", { handle }],
  ];
  for (const [route, body] of script) await device.send(route, body);

  const routes = routesOf(document);
  const neverSucceeded = new Set(routes.map(({ route }) => route));
  for (const { route: asked, sent, response } of exchanges) {
    const { route, operation } = routes.find(({ pattern }) => pattern.test(asked)) ?? expect.unreachable(asked);
    if (response.ok) neverSucceeded.delete(route);
    expect(operation.requestBody !== undefined, route).toBe(sent !== undefined);
    if (typeof sent === "string") {
      expect(fits(document, operation.requestBody.content["application/json"].schema, JSON.parse(sent)), route).toBe(
        true,
      );
    }
    const described = response.ok ? operation.responses[response.status] : document.components.responses.Refusal;
    const type = response.headers.get("content-type")?.split(";")[0];
    expect(described, route).toBeDefined();
    expect(Object.keys(described.content ?? {}), route).toEqual(type ? [type] : []);
    if (type === "application/json") {
      const { schema } = described.content[type];
      expect([fits(document, schema, await response.json()), fits(document, schema, [])], route).toEqual([true, false]);
    }
    if (type !== "application/x-ndjson") continue;
    for (const line of (await response.text()).trim().split("\n")) {
      expect(fits(document, { $ref: "#/components/schemas/RelayFrame" }, JSON.parse(line))).toBe(true);
    }
  }
  expect([...neverSucceeded]).toEqual([]);
});
