import { type ConversationState, idSchema, LIMITS, leaseRequestSchema, serverError } from "@junior-sealed/protocol";
import {
  type ConversationRef,
  keysInGoodStanding,
  listConversations,
  markWatched,
  readConversation,
  releaseLease,
  takeLease,
} from "@junior-sealed/server-store";
import { conversationRef } from "../http/conversation-ref.ts";
import type { App } from "../http/guards.ts";
import { parse, parseCount, parseOptionalCount, readJson } from "../http/input.ts";
import type { Services } from "../services.ts";

async function waitForNews(
  { db, erasure, watcher }: Services,
  ref: ConversationRef,
  { seq, keyId, signal }: { seq: number; keyId: string; signal: AbortSignal },
): Promise<ConversationState> {
  let onWake = (): void => {};
  const woken = new Promise<void>((resolve) => {
    onWake = resolve;
  });
  await markWatched(db, ref);
  // Before the first look, so that no append falls between the look and the wait.
  const stop = watcher.add({ keyId, head: { conversationId: ref.id, seq }, onWake });
  const timer = setTimeout(onWake, LIMITS.waitSeconds * 1000);
  signal.addEventListener("abort", onWake);
  try {
    const state = await readConversation(db, erasure.keyring, ref);
    if (state.head.seq !== seq || signal.aborted) return state;
    await woken;
  } finally {
    stop();
    clearTimeout(timer);
  }
  if ((await keysInGoodStanding(db, [keyId])).size === 0) throw serverError("unauthorized");
  return readConversation(db, erasure.keyring, ref);
}

export function conversationRoutes(app: App, services: Services): void {
  const { db, erasure, guards } = services;

  app.get("/v1/conversations", guards.device, async (c) => {
    const after = parse(idSchema.optional(), c.req.query("after") || undefined);
    return c.json(await listConversations(db, erasure.keyring, c.get("caller").accountId, after));
  });

  app.get("/v1/conversations/:id", guards.device, async (c) => {
    const ref = conversationRef(c);
    const seq = parseOptionalCount(c.req.query("wait"));
    if (seq === undefined) return c.json(await readConversation(db, erasure.keyring, ref));
    return c.json(await waitForNews(services, ref, { seq, keyId: c.get("caller").keyId, signal: c.req.raw.signal }));
  });

  app.put("/v1/conversations/:id/lease", guards.device, async (c) => {
    const { fence } = await readJson(c, leaseRequestSchema);
    const { id } = conversationRef(c);
    const lease = await db.transaction(async (tx) => {
      const taken = await takeLease(tx, c.get("caller"), id, fence);
      // A device that lost its connection has asked again, perhaps at a quicker replica. This must not supersede that.
      if (c.env?.incoming?.socket.writable === false) throw serverError("request_too_slow");
      return taken;
    });
    return c.json(lease);
  });

  app.delete("/v1/conversations/:id/lease", guards.device, async (c) => {
    await releaseLease(db, c.get("caller"), conversationRef(c).id, parseCount(c.req.query("fence")));
    return c.body(null, 204);
  });
}
