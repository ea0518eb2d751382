import {
  deletionRequestSchema,
  hasCode,
  idSchema,
  proofsRequestSchema,
  proofsSchema,
  receiptPageSchema,
  receiptsRequestSchema,
  retentionStateSchema,
  unpurgedSchema,
} from "@junior-sealed/protocol";
import { clockDoubt, deleteConversation, listReceipts, listUnpurged, proofs, purge } from "@junior-sealed/server-store";
import { describeFailure } from "../http/failures.ts";
import { jsonBody, type Route, route } from "../http/route.ts";
import type { Services } from "../services.ts";

export function retentionRoutes({ db, auditKey, erasure, upkeep }: Services): Route[] {
  return [
    route(
      "GET /v1/retention",
      {
        summary: "Read whether erasure is on and working, and whether the clock is trusted",
        guard: "device",
        response: retentionStateSchema,
      },
      async ({ caller }) => ({ erasure: await erasure.describe(caller.accountId), clockDoubt: await clockDoubt(db) }),
    ),

    route(
      "GET /v1/account/unpurged",
      {
        summary: "List the Conversations that have expired and are still stored",
        guard: "device",
        response: unpurgedSchema,
      },
      ({ caller }) => listUnpurged(db, caller.accountId),
    ),

    route(
      "POST /v1/account/purge",
      { summary: "Purge this account's expired Conversations", guard: "device" },
      async ({ caller, context }) => {
        await purge(db, { accountId: caller.accountId }).catch((error: unknown) => {
          // A rotation starts with this, and a wrong clock must not keep a lost device from being revoked.
          if (!hasCode(error, "clock_skewed")) throw error;
          context.set("failure", describeFailure(error));
        });
        await upkeep.eraseIfEmbedded();
      },
    ),

    route(
      "POST /v1/conversations/:id/delete",
      {
        summary: "Delete a Conversation, with a Receipt",
        guard: "device",
        path: { id: idSchema },
        request: jsonBody(deletionRequestSchema),
      },
      async ({ caller, path, readBody }) => {
        await deleteConversation(db, { accountId: caller.accountId, conversationId: path.id }, await readBody());
        await upkeep.eraseIfEmbedded();
        upkeep.vacuumSoon();
      },
    ),

    route(
      "POST /v1/audit/proofs",
      {
        summary: "Get a checkpoint, a consistency proof and Receipts",
        guard: "device",
        request: jsonBody(proofsRequestSchema),
        response: proofsSchema,
      },
      async ({ caller, readBody }) => {
        const request = await readBody();
        return proofs(db, await auditKey(), caller.accountId, request);
      },
    ),

    route(
      "POST /v1/audit/receipts",
      {
        summary: "List a page of the account's Receipts, each with the record of its erasure",
        guard: "device",
        request: jsonBody(receiptsRequestSchema),
        response: receiptPageSchema,
      },
      async ({ caller, readBody }) => {
        const request = await readBody();
        return listReceipts(db, await auditKey(), caller.accountId, request);
      },
    ),
  ];
}
