import {
  type ConversationState,
  conversationPageSchema,
  conversationStateSchema,
  idSchema,
  LIMITS,
  leaseRequestSchema,
  leaseSchema,
  serverError,
} from "@junior-sealed/protocol";
import {
  activeKeys,
  type ConversationRef,
  listConversations,
  markWatched,
  readConversation,
  releaseLease,
  takeLease,
} from "@junior-sealed/server-store";
import { z } from "zod";
import { countParameter, jsonBody, type Route, route } from "../http/route.ts";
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
  // The watch starts before the first read, so that no append can fall between the two.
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
  if ((await activeKeys(db, [keyId])).size === 0) throw serverError("unauthorized");
  return readConversation(db, erasure.keyring, ref);
}

/** An empty `after` means the first page. */
const afterParameter = z.preprocess((text) => text || undefined, idSchema.optional());

export function conversationRoutes(services: Services): Route[] {
  const { db, erasure } = services;
  return [
    route(
      "GET /v1/conversations",
      {
        summary: "List a page of Conversations",
        guard: "device",
        query: { after: afterParameter },
        response: conversationPageSchema,
      },
      ({ caller, query }) => listConversations(db, erasure.keyring, caller.accountId, query.after),
    ),

    route(
      "GET /v1/conversations/:id",
      {
        summary: "Read a Conversation's state, or wait until its head is not `wait`",
        guard: "device",
        path: { id: idSchema },
        query: { wait: countParameter.optional() },
        response: conversationStateSchema,
      },
      ({ caller: { accountId, keyId }, path: { id }, query, context }) =>
        query.wait === undefined
          ? readConversation(db, erasure.keyring, { accountId, id })
          : waitForNews(services, { accountId, id }, { seq: query.wait, keyId, signal: context.req.raw.signal }),
    ),

    route(
      "PUT /v1/conversations/:id/lease",
      {
        summary: "Take or renew the lease",
        guard: "device",
        path: { id: idSchema },
        request: jsonBody(leaseRequestSchema),
        response: leaseSchema,
      },
      async ({ caller, path, readBody, context }) => {
        const { fence } = await readBody();
        return db.transaction(async (tx) => {
          const lease = await takeLease(tx, caller, path.id, fence);
          // A device that lost this connection may have taken the lease at another replica, and must not lose it to this request.
          if (context.env?.incoming?.socket.writable === false) throw serverError("request_too_slow");
          return lease;
        });
      },
    ),

    route(
      "DELETE /v1/conversations/:id/lease",
      { summary: "Release the lease", guard: "device", path: { id: idSchema }, query: { fence: countParameter } },
      ({ caller, path, query }) => releaseLease(db, caller, path.id, query.fence),
    ),
  ];
}
