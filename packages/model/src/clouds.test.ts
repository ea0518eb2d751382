// The rules that each stand-in enforces, and their sources, are in test-support/clouds.ts.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../../../test/support/environment.ts";
import { createDirectModel, modelSettingsFromEnv, modelSettingsFromForm } from "./index.ts";
import { AWS, azure, bedrock, KEY, SIGNATURE, VERTEX_PATH, vertex } from "./test-support/clouds.ts";
import { mockedModel, QUESTION, textOf, throughRelay, withResults } from "./test-support/models.ts";

const CLAUDE_ON_BEDROCK = "eu.anthropic.claude-sonnet-4-5-20250929-v1:0";

function fileOf(content) {
  const path = join(scratchFolder(), "credentials.json");
  writeFileSync(path, `\ufeff${JSON.stringify(content, null, 2)}\r\n`);
  return path;
}

const modelFrom = (env) => createDirectModel(modelSettingsFromEnv(env), { firstWaitMs: 1 });

async function onBedrock(model, credentials, lastStop) {
  const cloud = await bedrock(model, lastStop);
  return {
    cloud,
    env: { JUNIOR_MODEL: `bedrock/${model}`, JUNIOR_MODEL_URL: cloud.url, AWS_REGION: "eu-west-2", ...credentials },
  };
}

async function onVertex(model, credentials) {
  const cloud = await vertex();
  return {
    cloud,
    env: { JUNIOR_MODEL: `vertex/${model}`, JUNIOR_MODEL_URL: cloud.url + VERTEX_PATH, ...credentials(cloud) },
  };
}

const serviceAccount = (cloud) => ({ GOOGLE_APPLICATION_CREDENTIALS: fileOf(cloud.serviceAccount) });

const SET_UPS = {
  async "Azure OpenAI"() {
    const cloud = await azure("gpt-5-legal");
    return {
      cloud,
      env: { JUNIOR_MODEL: "azure/gpt-5-legal", JUNIOR_MODEL_URL: `${cloud.url}/`, AZURE_OPENAI_API_KEY: KEY },
    };
  },
  "Claude on Bedrock, with an API key": () => onBedrock(CLAUDE_ON_BEDROCK, { AWS_BEARER_TOKEN_BEDROCK: KEY }),
  "Claude on Bedrock, with access keys": () => onBedrock(CLAUDE_ON_BEDROCK, AWS),
  "Llama on Bedrock": () => onBedrock("us.meta.llama4-maverick-17b-instruct-v1:0", AWS),
  "Claude on Vertex": () => onVertex("claude-sonnet-4-5@20250929", serviceAccount),
  "Gemini, with a service account": () => onVertex("gemini-3-pro", serviceAccount),
  "Gemini, as a user": () => onVertex("gemini-3-pro", ({ user }) => ({ GOOGLE_APPLICATION_CREDENTIALS: fileOf(user) })),
  "Gemini, with an API key": () => onVertex("gemini-3-pro", () => ({ GOOGLE_VERTEX_API_KEY: KEY })),
};

describe.each(Object.entries(SET_UPS))("%s", (name, setUp) => {
  test("calls a tool through the relay, gets its own reasoning back and answers, with no other address asked", async () => {
    const { cloud, env } = await setUp();
    // Credentials that nobody named must not be picked up.
    for (const variable of ["AWS_BEARER_TOKEN_BEDROCK", "AZURE_API_KEY", "GOOGLE_VERTEX_API_KEY"])
      vi.stubEnv(variable, "stray");
    const fetched = vi.spyOn(globalThis, "fetch");
    onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
    const model = await throughRelay(modelFrom(env));

    const first = await model.reply(QUESTION);
    expect(cloud.broken).toEqual([]);
    expect(first.parts.at(-1)).toMatchObject({ toolName: "readFile", input: { path: "Mutual NDA.docx" } });
    const second = await model.reply(withResults(QUESTION, first, "Clause 9"));
    expect(cloud.broken).toEqual([]);
    expect([second.finish, textOf(second)]).toEqual(["stop", "Seen: Clause 9"]);
    expect(second.usage.inputTokens).toBe(920);

    const sent = JSON.stringify(cloud.bodies[1]);
    expect(sent).toContain(name === "Azure OpenAI" ? '"encrypted_content":' : SIGNATURE);
    expect(/cachePoint|cache_control/.test(sent)).toBe(name.startsWith("Claude"));
    if (name === "Azure OpenAI") expect(cloud.bodies.map(({ store }) => store)).toEqual([false, false]);
    expect(new Set(fetched.mock.calls.map(([url]) => new URL(url).hostname))).toEqual(new Set(["127.0.0.1"]));
  });

  test("carries on a Turn that a local model began", async () => {
    const { cloud, env } = await setUp();
    const toolCalls = [{ name: "readFile", input: { path: "MSA.docx" }, id: "functions.readFile:0" }];
    const local = await mockedModel("openai-compatible", () => ({ reasoning: "Private thought", toolCalls }));
    const reply = await modelFrom(env).reply(withResults(QUESTION, await local.model.reply(QUESTION), "Clause 9"));
    expect([cloud.broken, textOf(reply)]).toEqual([[], "Seen: Clause 9"]);
    expect(JSON.stringify(cloud.bodies)).not.toContain("Private thought");
  });
});

test("wrong credentials and a wrong model are each named as that", async () => {
  const codeWith = async ({ env }, change) => (await modelFrom({ ...env, ...change }).reply(QUESTION)).error?.code;
  const [microsoft, amazon] = [await SET_UPS["Azure OpenAI"](), await onBedrock(CLAUDE_ON_BEDROCK, AWS)];
  const google = await onVertex("claude-sonnet-4-5", serviceAccount);
  const revoked = fileOf({ ...google.cloud.user, refresh_token: "revoked" });
  expect([
    await codeWith(microsoft, { AZURE_OPENAI_API_KEY: "wrong" }),
    await codeWith(amazon, { AWS_SECRET_ACCESS_KEY: "wrong" }),
    await codeWith(google, { GOOGLE_APPLICATION_CREDENTIALS: revoked }),
  ]).toEqual(Array(3).fill("model_unauthorized"));
  expect([
    await codeWith(microsoft, { JUNIOR_MODEL: "azure/other" }),
    await codeWith(amazon, { JUNIOR_MODEL: "bedrock/other" }),
    await codeWith(google, { JUNIOR_MODEL: "vertex/other" }),
  ]).toEqual(Array(3).fill("model_not_found"));
});

test("a key file pasted into the app works, and its token is asked for once", async () => {
  const cloud = await vertex();
  const form = {
    name: "vertex/gemini-3-pro",
    url: cloud.url + VERTEX_PATH,
    key: JSON.stringify(cloud.serviceAccount, null, 1),
  };
  for (const _ of [1, 2])
    expect((await createDirectModel(modelSettingsFromForm(form)).reply(QUESTION)).finish).toBe("tool-calls");
  expect(cloud.tokensGiven()).toBe(1);
});

test.each([
  ["model_context_window_exceeded", "length"],
  ["malformed_model_output", "failed"],
  ["guardrail_intervened", "refused"],
])("a Bedrock reply that ends in %s is not taken for a whole one", async (stop, finish) => {
  const model = modelFrom((await onBedrock(CLAUDE_ON_BEDROCK, AWS, stop)).env);
  expect((await model.reply(withResults(QUESTION, await model.reply(QUESTION), "Clause 9"))).finish).toBe(finish);
});

test("a region or a project gives the address, and the model's name its window", () => {
  const amazon = { JUNIOR_MODEL: `bedrock/${CLAUDE_ON_BEDROCK}`, AWS_REGION: "eu-west-2", ...AWS };
  expect(modelSettingsFromEnv(amazon).url).toBe("https://bedrock-runtime.eu-west-2.amazonaws.com");
  expect(modelFrom(amazon).info.contextWindow).toBe(200_000);
  const google = { JUNIOR_MODEL: "vertex/gemini-2.5-pro", GOOGLE_CLOUD_PROJECT: "legal", GOOGLE_VERTEX_API_KEY: KEY };
  expect(
    ["europe-west1", "eu", "global"].map(
      (place) => modelSettingsFromEnv({ ...google, GOOGLE_CLOUD_LOCATION: place }).url,
    ),
  ).toEqual([
    "https://europe-west1-aiplatform.googleapis.com/v1/projects/legal/locations/europe-west1",
    "https://aiplatform.eu.rep.googleapis.com/v1/projects/legal/locations/eu",
    "https://aiplatform.googleapis.com/v1/projects/legal/locations/global",
  ]);
  expect(modelFrom({ ...google, GOOGLE_CLOUD_LOCATION: "eu" }).info.contextWindow).toBe(1_000_000);
});

test("settings that name no credentials, or no place, are refused before anything is sent", () => {
  const amazon = { JUNIOR_MODEL: "bedrock/any", AWS_REGION: "eu-west-2" };
  const google = { JUNIOR_MODEL: "vertex/any", GOOGLE_CLOUD_PROJECT: "legal", GOOGLE_CLOUD_LOCATION: "eu" };
  const microsoft = { JUNIOR_MODEL: "azure/any", JUNIOR_MODEL_URL: "https://legal.example" };
  const user = { type: "authorized_user", client_id: "", client_secret: "", refresh_token: "" };
  for (const [variable, env] of [
    ["AZURE_OPENAI_API_KEY", microsoft],
    ["JUNIOR_MODEL_URL", { JUNIOR_MODEL: "azure/any", AZURE_OPENAI_API_KEY: KEY }],
    ["JUNIOR_MODEL_URL", { ...microsoft, JUNIOR_MODEL_URL: "https://legal.example/openai/responses?api-version=1" }],
    ["AWS_BEARER_TOKEN_BEDROCK", { ...amazon, AWS_PROFILE: "default" }],
    ["AWS_REGION", { ...amazon, ...AWS, AWS_REGION: "other.example/" }],
    ["AWS_ENDPOINT_URL", { ...amazon, ...AWS, AWS_ENDPOINT_URL: "https://other.example" }],
    ["GOOGLE_APPLICATION_CREDENTIALS", google],
    ["GOOGLE_APPLICATION_CREDENTIALS", { ...google, GOOGLE_APPLICATION_CREDENTIALS: join(scratchFolder(), "none") }],
    [
      "GOOGLE_APPLICATION_CREDENTIALS",
      { ...google, GOOGLE_APPLICATION_CREDENTIALS: fileOf({ type: "external_account" }) },
    ],
    [
      "GOOGLE_APPLICATION_CREDENTIALS",
      { ...google, GOOGLE_APPLICATION_CREDENTIALS: fileOf({ ...user, token_uri: "http://plain.example" }) },
    ],
    ["GOOGLE_CLOUD_LOCATION", { ...google, GOOGLE_CLOUD_LOCATION: "" }],
    ["JUNIOR_MODEL_URL", { ...google, JUNIOR_MODEL_URL: "https://legal.example", GOOGLE_VERTEX_API_KEY: KEY }],
  ]) {
    expect(() => modelSettingsFromEnv(env)).toThrow(new RegExp(`^${variable} `));
  }
});
