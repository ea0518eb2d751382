import { fromHex, toBase64, toHex } from "@junior-sealed/crypto-envelope/verify";
import {
  type ConversationPage,
  type ConversationState,
  type ConversationSummary,
  LIMITS,
  type Unpurged,
} from "@junior-sealed/protocol";
import { and, eq, inArray, isNull, lt, or, sql } from "drizzle-orm";
import { type Database, inSeconds } from "../database/database.ts";
import type { KeyRow, Keyring } from "../erasure/keyring.ts";
import { expiresAt, isExpired, isHeld } from "../retention/index.ts";
import { accounts, conversationEvents, conversationKeys, conversations } from "../schema/index.ts";
import { type ConversationRef, isReadable, whyUnreadable } from "./find-conversation.ts";
import { FRAME } from "./read-events.ts";

type Row = Omit<ConversationSummary, "id" | "head" | "keys"> & {
  id: Buffer;
  seq: number;
  hash: Buffer;
  keys: { generation: number; epoch: number; sealed: string }[];
};

// In the same statement as the rest, so that a reseal cannot come between an event and its key.
const SUMMARY = sql`${conversations.id}, head_seq as seq, head_hash as hash, last_turn_event as "lastTurnEvent", ${isHeld} as held,
  (extract(epoch from last_activity_at) * 1000)::float8 as "lastActivityAt",
  (extract(epoch from ${expiresAt}) * 1000)::float8 as "expiresAt",
  (select coalesce(json_agg(json_build_object(
      'generation', generation, 'epoch', epoch, 'sealed', encode(sealed, 'hex')) order by generation), '[]')
    from ${conversationKeys} where conversation_id = ${conversations.id}) as keys`;

function summaryOf({ id, seq, hash, keys, ...rest }: Row, open: (row: KeyRow) => Uint8Array): ConversationSummary {
  const conversationId = toHex(id);
  const opened = keys.map(({ generation, epoch, sealed }) => ({
    generation,
    sealed: toBase64(open({ conversationId, generation, epoch, sealed: fromHex(sealed) })),
  }));
  return { ...rest, id: conversationId, head: { seq, hash: toHex(hash) }, keys: opened };
}

const keysIn = ({ rows }: { rows: Row[] }): Row["keys"] => rows.flatMap(({ keys }) => keys);

export async function readConversation(
  db: Database,
  keyring: Keyring,
  ref: ConversationRef,
): Promise<ConversationState> {
  const query = sql`
    select ${SUMMARY}, (select log_length from ${accounts} where ${eq(accounts.id, ref.accountId)}) as "logLength"
    from ${conversations} where ${isReadable(ref)}`;
  const [{ rows }, open] = await keyring.read(async () => db.execute<Row & { logLength: number }>(query), keysIn);
  if (!rows[0]) throw await whyUnreadable(db, ref);
  return { ...summaryOf(rows[0], open), logLength: rows[0].logLength };
}

/** The Conversations after an id. Settings can be as large as any event, so bytes cut a page too. */
export async function listConversations(
  db: Database,
  keyring: Keyring,
  accountId: string,
  after = "",
): Promise<ConversationPage> {
  const settings = sql`from ${conversationEvents} where conversation_id = ${conversations.id} and seq = settings_seq`;
  const query = sql`
    select ${SUMMARY},
      case when coalesce(sum((select octet_length(ciphertext) ${settings}))
        over (order by id rows between unbounded preceding and 1 preceding), 0) < ${LIMITS.pageBytes}
      then coalesce((select ${FRAME} ${settings}), '') end as settings
    from ${conversations}
    where ${eq(conversations.accountId, accountId)} and id > ${fromHex(after)} and not ${isExpired}
    order by id limit ${LIMITS.conversationsPerPage + 1}`;
  const [{ rows }, open] = await keyring.read(async () => db.execute<Row & { settings: Buffer | null }>(query), keysIn);
  const page = rows
    .slice(0, LIMITS.conversationsPerPage)
    .flatMap((row) => (row.settings ? [{ ...summaryOf(row, open), settings: row.settings.toString("base64") }] : []));
  return { conversations: page, more: page.length < rows.length };
}

/** What the list leaves out for having expired, and the purge has yet to delete. */
export async function listUnpurged(db: Database, accountId: string): Promise<Unpurged> {
  const rows = await db
    .select({ id: conversations.id, head: { seq: conversations.headSeq, hash: conversations.headHash } })
    .from(conversations)
    .where(and(eq(conversations.accountId, accountId), isExpired));
  return { conversations: rows };
}

/** Makes appends to this Conversation send a NOTIFY, for at least as long as one request waits. */
export async function markWatched(db: Database, ref: ConversationRef): Promise<void> {
  const { watchedUntil } = conversations;
  await db
    .update(conversations)
    .set({ watchedUntil: inSeconds(3 * LIMITS.waitSeconds) })
    .where(and(isReadable(ref), or(isNull(watchedUntil), lt(watchedUntil, inSeconds(LIMITS.waitSeconds)))));
}

/** The newest `seq` of each of these Conversations that can still be read. */
export async function readHeads(db: Database, ids: string[]): Promise<Map<string, number>> {
  const rows = await db
    .select({ id: conversations.id, seq: conversations.headSeq })
    .from(conversations)
    .where(and(inArray(conversations.id, ids), sql`not ${isExpired}`));
  return new Map(rows.map(({ id, seq }) => [id, seq]));
}
