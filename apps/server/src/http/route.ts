// A route is declared once. The declaration chooses its guard, validates its input, types its handler, and is what
// `openapi.ts` describes.
import { countSchema, LIMITS } from "@junior-sealed/protocol";
import type { Caller } from "@junior-sealed/server-store";
import type { Context } from "hono";
import { z } from "zod";
import type { App, AppEnv, Guards, TokenGuard } from "./guards.ts";
import { parse, parseJson, readBytes } from "./input.ts";

/** A body that is not JSON. */
export interface Media {
  mediaType: string;
  description: string;
}

export interface RequestBody<T> {
  content: z.ZodType | Media;
  /** The most bytes that are read. */
  limit: number;
  decode(bytes: Buffer): T;
}

/** Each parameter's schema, which receives its text. */
type Parameters = Record<string, z.ZodType>;

export interface Declaration {
  summary: string;
  /** `none` has no token and no rate limit, so it needs no database. */
  guard: keyof Guards | "none";
  path?: Parameters;
  query?: Parameters;
  header?: Parameters;
  request?: RequestBody<unknown>;
  /** The body of a 200. Without one, success is a 204. */
  response?: z.ZodType | Media;
  /** The handler may also return nothing, which is a 204. */
  orEmpty?: true;
}

type Parsed<P> = { [Name in keyof P]: z.output<P[Name]> };

interface Input<D extends Declaration> {
  caller: D["guard"] extends TokenGuard ? Caller : undefined;
  path: Parsed<D["path"]>;
  query: Parsed<D["query"]>;
  header: Parsed<D["header"]>;
  /** Reads and validates the body. Until it is called, none of the body is held in memory. */
  readBody(): Promise<D["request"] extends RequestBody<infer T> ? T : never>;
  context: Context<AppEnv>;
}

type Output<D extends Declaration> = D["response"] extends z.ZodType
  ? z.input<D["response"]>
  : D["response"] extends Media
    ? Uint8Array | Response | (D["orEmpty"] extends true ? undefined : never)
    : unknown;

export interface Route {
  method: string;
  pattern: string;
  declaration: Declaration;
  handle(context: Context<AppEnv>): Promise<Response>;
}

/** A count in a path, a query or a header. */
export const countParameter = z
  .string()
  .regex(/^\d{1,10}$/)
  .transform(Number)
  .pipe(countSchema);

export const binary = (description: string): Media => ({ mediaType: "application/octet-stream", description });

export function jsonBody<Schema extends z.ZodType>(
  schema: Schema,
  limit: number = LIMITS.requestBytes,
): RequestBody<z.output<Schema>> {
  return { content: schema, limit, decode: (bytes) => parseJson(schema, bytes) };
}

function parseAll(parameters: Parameters = {}, textOf: (name: string) => string | undefined): object {
  return Object.fromEntries(Object.entries(parameters).map(([name, schema]) => [name, parse(schema, textOf(name))]));
}

function respond(context: Context<AppEnv>, { response }: Declaration, output: unknown): Response {
  if (!response || output === undefined) return context.body(null, 204);
  if (!("mediaType" in response)) return context.json(output as object);
  if (output instanceof Response) return output;
  return new Response(output as Uint8Array<ArrayBuffer>, { headers: { "content-type": response.mediaType } });
}

/**
 * Declares a route. The handler runs only if the guard and every parameter's schema accept the request.
 *
 * @example
 * route(
 *   "DELETE /v1/pairings/:id",
 *   { summary: "Close a pairing", guard: "device", path: { id: hashSchema } },
 *   ({ caller, path }) => closePairing(db, caller, path.id),
 * );
 */
export function route<D extends Declaration>(
  name: `${"GET" | "POST" | "PUT" | "DELETE"} /${string}`,
  declaration: D,
  handler: (input: Input<D>) => Output<D> | Promise<Output<D>>,
): Route {
  const [method, pattern] = name.split(" ") as [string, string];
  const { path, query, header, request } = declaration;
  async function handle(context: Context<AppEnv>): Promise<Response> {
    const { req } = context;
    const input = {
      caller: context.get("caller"),
      path: parseAll(path, (key) => req.param(key)),
      query: parseAll(query, (key) => req.query(key)),
      header: parseAll(header, (key) => req.header(key)),
      readBody: async () => request?.decode(await readBytes(context, request.limit)),
      context,
    };
    return respond(context, declaration, await handler(input as Input<D>));
  }
  return { method, pattern, declaration, handle };
}

export function mount(app: App, guards: Guards, routes: Route[]): void {
  for (const { method, pattern, declaration, handle } of routes) {
    if (declaration.guard === "none") app.on(method, pattern, handle);
    else app.on(method, pattern, guards[declaration.guard], handle);
  }
}
