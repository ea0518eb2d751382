import { randomBytes } from "node:crypto";
import { hashSchema, idSchema, JuniorError } from "@junior-sealed/protocol";
import { and, eq, isNull, or, type SQL } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { conversations } from "../schema/index.ts";
import { holds } from "../schema/retention.ts";
import { type NewAuditRecord, recordAudit } from "./audit-log.ts";
import { now } from "./expiry.ts";
import { formerOwner } from "./receipts.ts";
import { lockWholeAccount } from "./reset-account.ts";

export interface Hold {
  id: string;
  accountId: string;
  /** Null for a Hold on the whole account, its later Conversations included. */
  conversationId: string | null;
  by: string;
  matter: string | null;
  placedAt: number;
}

type Scope = Pick<Hold, "accountId" | "conversationId">;

function toHold({ placedBy, placedAt, ...row }: typeof holds.$inferSelect): Hold {
  return { ...row, by: placedBy, placedAt: placedAt.getTime() };
}

function toRecord(action: "placed" | "released", { id, accountId, conversationId, by, matter }: Hold): NewAuditRecord {
  return { kind: "hold", action, holdId: id, accountId, conversationId, by, matter };
}

async function lockScope(tx: Database, id: string): Promise<Scope> {
  if (hashSchema.safeParse(id).success) {
    await lockWholeAccount(tx, id);
    return { accountId: id, conversationId: null };
  }
  if (idSchema.safeParse(id).success) {
    const owner = tx.select({ accountId: conversations.accountId }).from(conversations).where(eq(conversations.id, id));
    const [found] = await owner;
    if (found) await lockWholeAccount(tx, found.accountId);
    if (found && (await owner.for("update")).length > 0) return { accountId: found.accountId, conversationId: id };
    if (await formerOwner(tx, id)) {
      throw new JuniorError(
        "conversation_expired",
        "That Conversation has already been deleted, so no Hold was placed. Its Receipt is in the audit bundle.",
      );
    }
  }
  throw new JuniorError(
    "conversation_not_found",
    "No Conversation or account has that id. List them with `junior-sealed server accounts`.",
  );
}

/**
 * Places a Hold on the Conversation or the account with this id. It also catches a Conversation that has expired and
 * is yet to be purged. Each call makes a Hold of its own, since several matters can need the same history.
 */
export async function addHold(db: Database, id: string, note: { by: string; matter?: string | null }): Promise<Hold> {
  return db.transaction(async (tx) => {
    const scope = await lockScope(tx, id);
    const row = { id: randomBytes(16).toString("hex"), ...scope, placedBy: note.by, matter: note.matter || null };
    const [placed] = await tx
      .insert(holds)
      .values({ ...row, placedAt: now })
      .returning();
    if (!placed) throw new Error("The database returned no Hold.");
    await recordAudit(tx, toRecord("placed", toHold(placed)));
    return toHold(placed);
  });
}

function holdsMatching(id: string): SQL | undefined {
  if (hashSchema.safeParse(id).success) return and(eq(holds.accountId, id), isNull(holds.conversationId));
  return idSchema.safeParse(id).success ? or(eq(holds.id, id), eq(holds.conversationId, id)) : undefined;
}

/**
 * Releases the Hold with this id, or those on the Conversation or account with this id, and resolves to them. Holds of
 * different matters must be released one by one: ending one matter must not expose what another still needs.
 */
export async function releaseHold(db: Database, id: string, { by }: { by: string }): Promise<Hold[]> {
  const which = holdsMatching(id);
  return db.transaction(async (tx) => {
    const released = which ? (await tx.delete(holds).where(which).returning()).map(toHold) : [];
    if (released.length === 0) {
      throw new JuniorError(
        "hold_not_found",
        "No Hold has that id or was placed on it. A Hold on a whole account is released by the account's id.",
      );
    }
    if (new Set(released.map((hold) => hold.matter ?? `by ${hold.by}`)).size > 1) {
      const choices = released.map((hold) => `${hold.id} (${JSON.stringify(hold.matter ?? "no matter")})`);
      throw new JuniorError(
        "on_hold",
        `Several matters hold this, so nothing was released. Release each Hold by its own id: ${choices.join(", ")}.`,
      );
    }
    await recordAudit(tx, ...released.map((hold) => toRecord("released", { ...hold, by })));
    return released;
  });
}

/** The Holds in force, oldest first: all of them, or those that touch one account. */
export async function listHolds(db: Database, accountId?: string): Promise<Hold[]> {
  const which = accountId === undefined ? undefined : eq(holds.accountId, accountId);
  return (await db.select().from(holds).where(which).orderBy(holds.placedAt, holds.id)).map(toHold);
}
