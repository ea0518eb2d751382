// Fills a database far faster than its routes could. It imports nothing from vitest, so the benchmark can use it.
import { randomBytes } from "node:crypto";
import { identityFromSeed, prepareEvent, randomId, randomKey, sealEvent } from "@junior-sealed/crypto-envelope/seal";
import { NO_PREVIOUS, toHex } from "@junior-sealed/crypto-envelope/verify";
import type { TypedStub } from "@junior-sealed/protocol";
import { type Database, type NewAuditRecord, recordAudit } from "@junior-sealed/server-store";
import {
  accounts,
  conversationEvents,
  conversationKeys,
  conversations,
} from "../../../packages/server-store/src/schema/index.ts";

interface Seed {
  /** Conversations that are stored, each with its key and `events` sealed events of 1 KiB. */
  stored: number;
  events: number;
  retentionSeconds: number;
  /** Conversations of which only the two log records remain. */
  deleted?: number;
}

const PER_TRANSACTION = 250;

export async function seed(db: Database, { stored, events, retentionSeconds, deleted = 0 }: Seed): Promise<void> {
  const author = identityFromSeed(randomBytes(32));
  const accountId = randomBytes(32).toString("hex");
  const key = { generation: 1, secret: randomKey<"conversation">() };
  const content = randomBytes(1024);
  await db.insert(accounts).values({ id: accountId, logHead: accountId, logLength: 1, generation: 1 });

  function sealedRows(conversationId: string, createdAt: Date): (typeof conversationEvents.$inferInsert)[] {
    let previousHash = NO_PREVIOUS;
    return Array.from({ length: events }, (_, seq) => {
      const typed: TypedStub = seq
        ? { type: "user_message", stub: {} }
        : { type: "conversation_created", stub: { retentionSeconds } };
      const pending = prepareEvent({ ...typed, content });
      const place = { conversationId, seq, historyVersion: 0 };
      const position = { ...place, accountId, previousHash, logHead: accountId, time: createdAt.getTime() };
      const event = sealEvent(pending, { position, key, author });
      previousHash = toHex(event.eventHash);
      const { type, stub: payload, idempotencyKey } = pending;
      const columns = { type, payload, idempotencyKey, createdAt, authorDeviceId: author.id, eventHash: previousHash };
      return { ...event, ...place, ...columns, schemaVersion: 1, keyGeneration: 1 };
    });
  }

  for (let done = 0; done < stored; done += PER_TRANSACTION) {
    const createdAt = new Date(Date.now() - 1000);
    const ids = Array.from({ length: Math.min(PER_TRANSACTION, stored - done) }, randomId);
    const rows = ids.map((id) => sealedRows(id, createdAt));
    const shared = { accountId, headSeq: events - 1, historyVersion: 0, settingsSeq: 0, retentionSeconds, createdAt };
    await db.transaction(async (tx) => {
      await tx.insert(conversations).values(
        ids.map((id, index) => ({
          ...shared,
          id,
          headHash: rows[index]?.at(-1)?.eventHash ?? "",
          lastActivityAt: createdAt,
        })),
      );
      await tx
        .insert(conversationKeys)
        .values(ids.map((conversationId) => ({ conversationId, generation: 1, sealed: randomBytes(72) })));
      await tx.insert(conversationEvents).values(rows.flat());
      await recordAudit(tx, ...ids.map((conversationId) => ({ kind: "created" as const, accountId, conversationId })));
    });
  }

  for (let done = 0; done < deleted; done += PER_TRANSACTION) {
    const receipt = {
      head: { seq: 0, hash: accountId },
      lastActivityAt: Date.now() - 2000,
      retentionSeconds: 1,
      request: null,
    };
    const records = Array.from({ length: Math.min(PER_TRANSACTION, deleted - done) }, randomId).flatMap(
      (conversationId): NewAuditRecord[] => [
        { kind: "created", accountId, conversationId },
        { kind: "purged", accountId, conversationId, reason: "expired", ...receipt },
      ],
    );
    await db.transaction((tx) => recordAudit(tx, ...records));
  }
}
