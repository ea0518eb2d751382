import { relayFrameSchema, SERVER_ERRORS, type ServerErrorCode } from "@junior-sealed/protocol";
import { z } from "zod";
import { needsToken } from "./guards.ts";
import { type Media, type Route, route } from "./route.ts";

const refusalSchema = z.object({
  error: z.object({ code: z.enum(Object.keys(SERVER_ERRORS) as ServerErrorCode[]), message: z.string() }),
});

type Schemas = Record<string, object>;

/** Adds the schema to `schemas`, and returns a reference to it. */
function define(schemas: Schemas, name: string, schema: z.ZodType): object {
  const $ref = `#/components/schemas/${name}`;
  // As input, an object that is not strict stays open, which is how responses may gain fields.
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: "input" });
  // Zod's references start at its own schema, and OpenAPI's at the whole document.
  schemas[name] = JSON.parse(JSON.stringify(json).replaceAll('"$ref":"#', `"$ref":"${$ref}`));
  return { $ref };
}

function describeBody(schemas: Schemas, name: string, body: z.ZodType | Media): object {
  return "mediaType" in body
    ? { description: body.description, content: { [body.mediaType]: {} } }
    : { description: "JSON", content: { "application/json": { schema: define(schemas, name, body) } } };
}

function describeOperation(schemas: Schemas, { method, pattern, declaration }: Route): object {
  const { summary, guard, request, response, orEmpty } = declaration;
  const operationId = `${method} ${pattern}`
    .toLowerCase()
    .replace(/\W+(\w)/g, (_, letter: string) => letter.toUpperCase());
  const parameters = (["path", "query", "header"] as const).flatMap((place) =>
    Object.entries(declaration[place] ?? {}).map(([name, schema]) => {
      const { $schema: _, ...json } = z.toJSONSchema(schema);
      return { name, in: place, required: !z.validate(schema, undefined), schema: json };
    }),
  );
  return {
    operationId,
    summary,
    security: needsToken(guard) ? [{ token: [] }] : [],
    parameters,
    ...(request && {
      requestBody: { required: true, ...describeBody(schemas, `${operationId}Request`, request.content) },
    }),
    responses: {
      ...(response && { 200: describeBody(schemas, `${operationId}Response`, response) }),
      ...((!response || orEmpty) && { 204: { description: "Nothing to return" } }),
      default: { $ref: "#/components/responses/Refusal" },
    },
  };
}

/** The routes as OpenAPI 3.1. */
function openApiDocument(routes: Route[]): { openapi: string; [part: string]: unknown } {
  const schemas: Schemas = {};
  const paths: Record<string, Record<string, object>> = {};
  for (const each of routes) {
    const path = each.pattern.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [each.method.toLowerCase()]: describeOperation(schemas, each) };
  }
  define(schemas, "RelayFrame", relayFrameSchema);
  const refusal = { ...describeBody(schemas, "Refusal", refusalSchema), description: "A refusal, in fixed words" };
  return {
    openapi: "3.1.0",
    info: { title: "Junior Sealed", version: "1" },
    paths,
    components: {
      schemas,
      responses: { Refusal: refusal },
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "From POST /v1/tokens" } },
    },
  };
}

/** These routes, and one more that serves their description. */
export function withOpenApi(routes: Route[]): Route[] {
  let document: ReturnType<typeof openApiDocument> | undefined;
  const all: Route[] = [
    ...routes,
    route(
      "GET /v1/openapi.json",
      { summary: "This document", guard: "anonymous", response: z.object({ openapi: z.string() }) },
      () => {
        document ??= openApiDocument(all);
        return document;
      },
    ),
  ];
  return all;
}
