import { type JuniorError, serverError } from "@junior-sealed/protocol";
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { formerOwner, isExpired } from "../retention/index.ts";
import { conversations } from "../schema/index.ts";

/** A Conversation, as one account asks for it. */
export interface ConversationRef {
  accountId: string;
  id: string;
}

/** A condition on `conversations`: the row is this account's, and has not expired. */
export function isReadable({ accountId, id }: ConversationRef): SQL {
  return sql`${eq(conversations.id, id)} and ${eq(conversations.accountId, accountId)} and not ${isExpired}`;
}

/** Why `isReadable` matched nothing. Only the owner learns that there ever was such a Conversation. */
export async function whyUnreadable(db: Database, { accountId, id }: ConversationRef): Promise<JuniorError> {
  // In this order: a purge in between moves it from the first table to the second.
  const gone =
    (await db.$count(
      conversations,
      and(eq(conversations.id, id), eq(conversations.accountId, accountId), isExpired),
    )) || (await formerOwner(db, id)) === accountId;
  return serverError(gone ? "conversation_expired" : "conversation_not_found");
}

export async function findConversation(db: Database, ref: ConversationRef): Promise<typeof conversations.$inferSelect> {
  const [conversation] = await db.select().from(conversations).where(isReadable(ref));
  if (!conversation) throw await whyUnreadable(db, ref);
  return conversation;
}

/** Takes the lock and then reads, so that a Hold or a purge that was under way is seen. */
export async function lockConversation(tx: Database, ref: ConversationRef): Promise<typeof conversations.$inferSelect> {
  await tx
    .select({ id: conversations.id })
    .from(conversations)
    .where(and(eq(conversations.id, ref.id), eq(conversations.accountId, ref.accountId)))
    .for("no key update");
  return findConversation(tx, ref);
}
