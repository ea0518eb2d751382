import { decodeAppend, decodeReseal, FENCE_HEADER, LIMITS } from "@junior-sealed/protocol";
import { appendEvent, readEvents, readSignedParts, readStoredRow, resealEvents } from "@junior-sealed/server-store";
import type { Context } from "hono";
import { z } from "zod";
import { binary } from "../http/binary.ts";
import { conversationRef } from "../http/conversation-ref.ts";
import type { App } from "../http/guards.ts";
import { parse, parseCount, parseOptionalCount, readBytes } from "../http/input.ts";
import type { Services } from "../services.ts";

const LAST_SEQ = 2 ** 31 - 1;
const flagSchema = z.enum(["0", "1"]).optional();

const rangeOf = (c: Context): { from: number; to: number } => ({
  from: parseOptionalCount(c.req.query("from")) ?? 0,
  to: parseOptionalCount(c.req.query("to")) ?? LAST_SEQ,
});

export function eventRoutes(app: App, { db, erasure, guards, policy }: Services): void {
  app.post("/v1/conversations/:id/events", guards.device, async (c) => {
    const head = await appendEvent(db, erasure.keyring, c.get("caller"), {
      conversationId: conversationRef(c).id,
      fence: parseOptionalCount(c.req.header(FENCE_HEADER)),
      maxRetentionSeconds: policy.retentionSeconds,
      ...decodeAppend(await readBytes(c, LIMITS.appendBytes)),
    });
    return c.json(head);
  });

  app.get("/v1/conversations/:id/events", guards.device, async (c) => {
    const range = { ...rangeOf(c), stale: parse(flagSchema, c.req.query("stale")) === "1" };
    return binary(await readEvents(db, conversationRef(c), range));
  });

  app.get("/v1/conversations/:id/chain", guards.device, async (c) =>
    binary(await readSignedParts(db, conversationRef(c), rangeOf(c))),
  );

  app.get("/v1/conversations/:id/rows/:seq", guards.device, async (c) =>
    c.json(await readStoredRow(db, conversationRef(c), parseCount(c.req.param("seq")))),
  );

  app.post("/v1/conversations/:id/reseal", guards.device, async (c) => {
    const { id } = conversationRef(c);
    await resealEvents(db, erasure.keyring, c.get("caller"), id, decodeReseal(await readBytes(c, LIMITS.resealBytes)));
    return c.body(null, 204);
  });
}
