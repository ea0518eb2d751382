import {
  deletionRequestSchema,
  hasCode,
  proofsRequestSchema,
  type RetentionState,
  receiptsRequestSchema,
} from "@junior-sealed/protocol";
import { clockDoubt, deleteConversation, listReceipts, listUnpurged, proofs, purge } from "@junior-sealed/server-store";
import { conversationRef } from "../http/conversation-ref.ts";
import { describeFailure } from "../http/failures.ts";
import type { App } from "../http/guards.ts";
import { readJson } from "../http/input.ts";
import type { Services } from "../services.ts";

export function retentionRoutes(app: App, { db, guards, auditKey, erasure, upkeep }: Services): void {
  app.get("/v1/retention", guards.device, async (c) => {
    const state = { erasure: await erasure.describe(c.get("caller").accountId), clockDoubt: await clockDoubt(db) };
    return c.json(state satisfies RetentionState);
  });

  app.get("/v1/account/unpurged", guards.device, async (c) =>
    c.json(await listUnpurged(db, c.get("caller").accountId)),
  );

  app.post("/v1/account/purge", guards.device, async (c) => {
    await purge(db, { accountId: c.get("caller").accountId }).catch((error: unknown) => {
      // A rotation starts with this, and a wrong clock must not keep a lost device from being revoked.
      if (!hasCode(error, "clock_skewed")) throw error;
      c.set("failure", describeFailure(error));
    });
    await upkeep.eraseIfEmbedded();
    return c.body(null, 204);
  });

  app.post("/v1/conversations/:id/delete", guards.device, async (c) => {
    const { accountId, id } = conversationRef(c);
    await deleteConversation(db, { accountId, conversationId: id }, await readJson(c, deletionRequestSchema));
    await upkeep.eraseIfEmbedded();
    upkeep.vacuumSoon();
    return c.body(null, 204);
  });

  app.post("/v1/audit/proofs", guards.device, async (c) => {
    const request = await readJson(c, proofsRequestSchema);
    return c.json(await proofs(db, await auditKey(), c.get("caller").accountId, request));
  });

  app.post("/v1/audit/receipts", guards.device, async (c) => {
    const request = await readJson(c, receiptsRequestSchema);
    return c.json(await listReceipts(db, await auditKey(), c.get("caller").accountId, request));
  });
}
