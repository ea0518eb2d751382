import { LIMITS, serverError } from "@junior-sealed/protocol";
import type { Context } from "hono";
import { z } from "zod";

export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  // Unlike a parse, this stops at the first fault and builds no error, which could quote the input or fill the memory.
  if (!z.validate(schema, value)) throw serverError("invalid_request");
  return schema.parse(value);
}

async function readChunked(body: ReadableStream<Uint8Array> | null, limit: number): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling would close the connection before the refusal is sent.
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The whole body, in memory. It never holds more than `limit`. */
export async function readBytes({ req }: Context, limit: number): Promise<Buffer> {
  const declared = req.header("content-length");
  if (Number(declared) > limit) throw serverError("request_too_large");
  let bytes: Buffer | undefined;
  try {
    bytes = declared === undefined ? await readChunked(req.raw.body, limit) : Buffer.from(await req.arrayBuffer());
  } catch {
    throw serverError("invalid_request");
  }
  if (!bytes) throw serverError("request_too_large");
  return bytes;
}

export function parseJson<Schema extends z.ZodType>(schema: Schema, bytes: Buffer): z.output<Schema> {
  try {
    return parse(schema, JSON.parse(bytes.toString()));
  } catch {
    // Not JSON, or nested deeply enough to overflow the stack.
    throw serverError("invalid_request");
  }
}

export async function readJson<Schema extends z.ZodType>(
  c: Context,
  schema: Schema,
  limit: number = LIMITS.requestBytes,
): Promise<z.output<Schema>> {
  return parseJson(schema, await readBytes(c, limit));
}
