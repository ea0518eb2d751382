// Stand-ins for the three clouds on loopback. Each refuses what its documentation forbids, asks for one tool call with
// signed reasoning, and then answers from the tool's result.
import { createHash, createHmac, generateKeyPairSync, verify } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { mockModel } from "../../../../test/support/suite.ts";
import { serve } from "./models.ts";

// biome-ignore lint/suspicious/noExplicitAny: a mock reads whatever the client sent
type Json = any;

export const KEY = "cloud-key";
export const SIGNATURE = "c2lnbmVk";
const CALL = { name: "readFile", input: { path: "Mutual NDA.docx" } };

export interface Cloud {
  url: string;
  bodies: Json[];
  /** Every rule that a request broke. */
  broken: string[];
}

type Rule = (holds: unknown, name: string, status?: number) => void;
type Handler = (request: IncomingMessage, raw: string, rule: Rule, response: ServerResponse) => Promise<void> | void;

async function cloud(handle: Handler): Promise<Cloud> {
  const [bodies, broken]: [Json[], string[]] = [[], []];
  const url = await serve(async (request, response) => {
    const raw = await text(request);
    if (raw.startsWith("{")) bodies.push(JSON.parse(raw));
    const rule: Rule = (holds, name, status = 400) => {
      if (holds) return;
      response.writeHead(status).end(JSON.stringify({ error: name }));
      throw new Error(name);
    };
    try {
      await handle(request, raw, rule, response);
    } catch (error) {
      broken.push((error as Error).message);
      response.end();
    }
  });
  return { url, bodies, broken };
}

const answerFrom = (result: string): string => `Seen: ${result.slice(0, 40)}`;

/** Renders the reply in a wire format that the cloud shares with the model's maker. */
async function makersFormat(path: string): Promise<(body: Json, response: ServerResponse) => Promise<void>> {
  const { url } = await mockModel(({ messages }) => {
    const last = messages.at(-1);
    return last?.role === "tool"
      ? { text: answerFrom(last.text), usage: { inputTokens: 920, outputTokens: 5 } }
      : { reasoning: "Hmm.", signature: SIGNATURE, toolCalls: [CALL] };
  });
  return async (body, response) => {
    const rendered = await fetch(url + path, { method: "POST", body: JSON.stringify(body) });
    response.writeHead(200, { "content-type": "text/event-stream" }).end(await rendered.text());
  };
}

/** Source: Microsoft Learn, "Use the Azure OpenAI Responses API" and "API version lifecycle" (the v1 API). */
export async function azure(deployment: string): Promise<Cloud> {
  const render = await makersFormat("/responses");
  return cloud((request, raw, rule, response) => {
    const body = JSON.parse(raw);
    rule(request.url === "/openai/v1/responses", "Resource not found", 404);
    rule(request.headers["api-key"] === KEY, "Access denied due to invalid subscription key", 401);
    rule(body.model === deployment, "DeploymentNotFound", 404);
    rule(body.max_output_tokens >= 16, "max_output_tokens is below the minimum");
    for (const item of body.store === false ? body.input : []) {
      const byIdAlone = item.type === "item_reference" || (item.type === "reasoning" && !item.encrypted_content);
      rule(!byIdAlone, "Items are not persisted when store is false", 404);
    }
    return render(body, response);
  });
}

export const AWS = {
  AWS_ACCESS_KEY_ID: "AKIDEXAMPLE",
  AWS_SECRET_ACCESS_KEY: "secret/key",
  AWS_SESSION_TOKEN: "session",
};

/** Source: the IAM User Guide, "Create a signed AWS API request". */
function isSignedForBedrock({ headers, method, url = "" }: IncomingMessage, body: string, region: string): boolean {
  const [, names = "", signature] = /SignedHeaders=(\S+), Signature=(\w+)$/.exec(headers.authorization ?? "") ?? [];
  const sha256 = (data: string): string => createHash("sha256").update(data).digest("hex");
  const time = String(headers["x-amz-date"]);
  const scope = [time.slice(0, 8), region, "bedrock", "aws4_request"];
  const lines = names.split(";").map((name) => `${name}:${headers[name]}\n`);
  const path = url.split("/").map(encodeURIComponent).join("/");
  const canonical = [method, path, "", lines.join(""), names, sha256(body)].join("\n");
  const expected = [...scope, ["AWS4-HMAC-SHA256", time, scope.join("/"), sha256(canonical)].join("\n")].reduce(
    (key, data) => createHmac("sha256", key).update(data).digest(),
    Buffer.from(`AWS4${AWS.AWS_SECRET_ACCESS_KEY}`),
  );
  return (
    signature === expected.toString("hex") &&
    headers["x-amz-security-token"] === AWS.AWS_SESSION_TOKEN &&
    String(headers.authorization).includes(`Credential=${AWS.AWS_ACCESS_KEY_ID}/${scope.join("/")}`)
  );
}

/** One message of Amazon's binary event stream. */
function awsEvent([type, payload]: [string, object]): Buffer {
  const u32 = (value: number): Buffer => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const headers = Buffer.concat(
    Object.entries({ ":message-type": "event", ":event-type": type }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = Buffer.concat([u32(16 + headers.length + body.length), u32(headers.length)]);
  const message = Buffer.concat([prelude, u32(crc32(prelude)), headers, body]);
  return Buffer.concat([message, u32(crc32(message))]);
}

/** Source: the Amazon Bedrock API Reference, "ConverseStream" and "ConverseStreamOutput". */
export function bedrock(model: string, lastStop = "end_turn"): Promise<Cloud> {
  return cloud((request, raw, rule, response) => {
    const { messages, system = [], toolConfig } = JSON.parse(raw);
    const signedIn = request.headers.authorization === `Bearer ${KEY}` || isSignedForBedrock(request, raw, "eu-west-2");
    rule(signedIn, "AccessDeniedException", 403);
    rule(
      request.url === `/model/${encodeURIComponent(model)}/converse-stream`,
      "The provided model identifier is invalid.",
    );
    rule(
      messages.every(({ role }: Json, index: number) => role === (index % 2 ? "assistant" : "user")),
      "Roles must alternate",
    );
    const blocks: Json[] = messages.flatMap(({ content }: Json) => content);
    const marks = [...system, ...blocks].filter((block) => block.cachePoint).length;
    rule(marks <= (model.includes("claude") ? 4 : 0), "Too many cache points for this model");
    for (const { text, toolUse, reasoningContent } of blocks) {
      rule(text === undefined || text.trim(), "A text block is blank");
      rule(
        !toolUse || (toolConfig && /^[\w-]{1,64}$/.test(toolUse.toolUseId)),
        "A tool use needs toolConfig and a plain id",
      );
      rule(!reasoningContent || reasoningContent.reasoningText.signature === SIGNATURE, "Invalid signature");
    }
    for (const { toolSpec } of toolConfig?.tools ?? []) {
      rule(/^[\w-]{1,64}$/.test(toolSpec.name) && toolSpec.inputSchema.json.type === "object", "Invalid toolSpec");
    }
    const result = blocks.findLast((block) => block.toolResult)?.toolResult.content[0].text;
    const delta = (contentBlockIndex: number, delta: object): [string, object] => [
      "contentBlockDelta",
      { contentBlockIndex, delta },
    ];
    const content: [string, object][] = result
      ? [delta(0, { text: answerFrom(result) }), ["contentBlockStop", { contentBlockIndex: 0 }]]
      : [
          delta(0, { reasoningContent: { text: "Hmm." } }),
          delta(0, { reasoningContent: { signature: SIGNATURE } }),
          ["contentBlockStop", { contentBlockIndex: 0 }],
          [
            "contentBlockStart",
            { contentBlockIndex: 1, start: { toolUse: { toolUseId: "tooluse_1", name: CALL.name } } },
          ],
          delta(1, { toolUse: { input: JSON.stringify(CALL.input) } }),
          ["contentBlockStop", { contentBlockIndex: 1 }],
        ];
    const events: [string, object][] = [
      ["messageStart", { role: "assistant" }],
      ...content,
      ["messageStop", { stopReason: result ? lastStop : "tool_use" }],
      ["metadata", { usage: { inputTokens: 20, cacheReadInputTokens: 900, outputTokens: 5, totalTokens: 925 } }],
    ];
    response.writeHead(200, { "content-type": "application/vnd.amazon.eventstream" });
    response.end(Buffer.concat(events.map(awsEvent)));
  });
}

export const VERTEX_PATH = "/v1/projects/legal/locations/europe-west1";

export interface Vertex extends Cloud {
  serviceAccount: object;
  user: object;
  tokensGiven(): number;
}

/**
 * Sources: Google Cloud, "Request predictions with Claude models"; Anthropic, "Claude on Vertex AI"; Google, "Thought
 * signatures"; and RFC 7523 for the exchange of a signed assertion.
 */
export async function vertex(): Promise<Vertex> {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const render = await makersFormat("/messages");
  const [email, token] = ["junior@legal.iam.gserviceaccount.com", crypto.randomUUID()];
  let tokensGiven = 0;

  function isGranted(form: URLSearchParams): boolean {
    if (form.get("grant_type") === "refresh_token")
      return form.get("refresh_token") === KEY && form.has("client_secret");
    const [header, payload = "", signature = ""] = form.get("assertion")?.split(".") ?? [];
    const { iss, aud, scope, iat, exp } = JSON.parse(Buffer.from(payload, "base64url").toString());
    return (
      form.get("grant_type") === "urn:ietf:params:oauth:grant-type:jwt-bearer" &&
      verify("sha256", Buffer.from(`${header}.${payload}`), publicKey, Buffer.from(signature, "base64url")) &&
      iss === email &&
      aud === `${mock.url}/token` &&
      scope === "https://www.googleapis.com/auth/cloud-platform" &&
      exp - iat <= 3600 &&
      exp > Date.now() / 1000
    );
  }

  const mock = await cloud((request, raw, rule, response) => {
    if (request.url === "/token") {
      rule(isGranted(new URLSearchParams(raw)), "invalid_grant");
      tokensGiven++;
      return void response.end(JSON.stringify({ access_token: token, expires_in: 3599, token_type: "Bearer" }));
    }
    const body = JSON.parse(raw);
    const { authorization, "x-goog-api-key": apiKey } = request.headers;
    const claude = new RegExp(`^${VERTEX_PATH}/publishers/anthropic/models/(claude-[^/]+):streamRawPredict$`).exec(
      request.url ?? "",
    );
    rule(
      apiKey ? apiKey === KEY && !authorization && !claude : authorization === `Bearer ${token}`,
      "UNAUTHENTICATED",
      401,
    );
    if (claude) {
      rule(
        body.anthropic_version === "vertex-2023-10-16" && !("model" in body),
        "The version goes in the body, and the model in the path",
      );
      return render({ ...body, model: claude[1] }, response);
    }
    rule(
      new RegExp(`^${VERTEX_PATH}/publishers/google/models/gemini-[^/]+:streamGenerateContent\\?alt=sse$`).test(
        request.url ?? "",
      ),
      "NOT_FOUND",
      404,
    );
    const parts: Json[] = body.contents.flatMap((content: Json) => content.parts);
    rule(
      parts.every((part) => !part.functionCall || part.thoughtSignature),
      "A function call is missing its thought_signature",
    );
    const result = parts.findLast((part) => part.functionResponse)?.functionResponse.response.content;
    const part = result
      ? { text: answerFrom(result) }
      : { functionCall: { name: CALL.name, args: CALL.input }, thoughtSignature: SIGNATURE };
    const chunk = {
      candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 920, candidatesTokenCount: 5 },
    };
    return void response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(`data: ${JSON.stringify(chunk)}\n\n`);
  });

  const token_uri = `${mock.url}/token`;
  const private_key = privateKey.export({ type: "pkcs8", format: "pem" });
  return {
    ...mock,
    serviceAccount: { type: "service_account", client_email: email, private_key, token_uri },
    user: { type: "authorized_user", client_id: "id", client_secret: "secret", refresh_token: KEY, token_uri },
    tokensGiven: () => tokensGiven,
  };
}
