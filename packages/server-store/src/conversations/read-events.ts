import { fromHex } from "@junior-sealed/crypto-envelope/verify";
import { type DeviceActivity, LIMITS, type StoredRow, serverError } from "@junior-sealed/protocol";
import { and, count, eq, max, not, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import { findDevice } from "../accounts/suspension.ts";
import type { Database } from "../database/database.ts";
import { isExpired } from "../retention/index.ts";
import { accounts, conversations, conversationEvents as events } from "../schema/index.ts";
import { type ConversationRef, findConversation, isReadable, whyUnreadable } from "./find-conversation.ts";

/** An event as `encodeEvents` frames it. One column costs far less to carry and parse than six. */
export const FRAME = sql<Buffer>`int4send(octet_length(header)) || header || commitment || event_hash || signature
  || int4send(coalesce(key_generation, 0)) || int4send(coalesce(octet_length(ciphertext), 0)) || coalesce(ciphertext, '')`;

export interface EventRange {
  from: number;
  /** Exclusive. */
  to: number;
  /** Only events of older generations. */
  stale: boolean;
}

async function readFrames(db: Database, ref: ConversationRef, { from, to, stale }: EventRange): Promise<Buffer[]> {
  const older = sql`and key_generation < (select generation from ${accounts} where ${eq(accounts.id, ref.accountId)})`;
  // A stored length is known without reading the value, so rows past the byte limit cost next to nothing.
  const { rows } = await db.execute<{ frame: Buffer }>(sql`
    select ${FRAME} as frame from (
      select seq, header, commitment, event_hash, signature, key_generation, ciphertext,
        sum(octet_length(ciphertext)) over (order by seq rows between unbounded preceding and 1 preceding) as before
      from ${events}
      where conversation_id = ${fromHex(ref.id)} and seq >= ${from} and seq < ${to} ${stale ? older : sql``}
    ) page
    where coalesce(before, 0) < ${LIMITS.pageBytes} and exists (select from ${conversations} where ${isReadable(ref)})
    order by seq`);
  return rows.map(({ frame }) => frame);
}

/** One framed page from the start of the range. It is empty only when the whole range is. */
export async function readEvents(db: Database, ref: ConversationRef, range: EventRange): Promise<Buffer<ArrayBuffer>> {
  // Windows of seq, not LIMIT: with stale statistics, PostgreSQL would sort the rest of the Conversation for each page.
  const window = (from: number): Promise<Buffer[]> =>
    readFrames(db, ref, { ...range, from, to: Math.min(range.to, from + LIMITS.pageEvents) });
  let frames = await window(range.from);
  if (frames.length === 0) {
    const end = Math.min(range.to, (await findConversation(db, ref)).headSeq + 1);
    // From the start again, since events may have come meanwhile.
    for (let from = range.from; from < end && frames.length === 0; from += LIMITS.pageEvents)
      frames = await window(from);
  }
  return Buffer.concat(frames);
}

/** A page of events without their ciphertext, even after expiry: enough to verify a head, and no content. */
export async function readSignedParts(
  db: Database,
  { accountId, id }: ConversationRef,
  { from, to }: Omit<EventRange, "stale">,
): Promise<Buffer<ArrayBuffer>> {
  const owned = and(eq(conversations.id, id), eq(conversations.accountId, accountId));
  const { rows } = await db.execute<{ frame: Buffer }>(sql`
    select int4send(octet_length(header)) || header || commitment || event_hash || signature || int8send(0) as frame
    from ${events}
    where conversation_id = ${fromHex(id)} and seq >= ${from} and seq < ${Math.min(to, from + LIMITS.pageEvents)}
      and exists (select from ${conversations} where ${owned})
    order by seq`);
  if (rows.length === 0 && (await db.$count(conversations, owned)) === 0)
    throw await whyUnreadable(db, { accountId, id });
  return Buffer.concat(rows.map(({ frame }) => frame));
}

/** A row exactly as the database holds it, every column included. */
export async function readStoredRow(db: Database, ref: ConversationRef, seq: number): Promise<StoredRow> {
  await findConversation(db, ref);
  const { rows } = await db.execute<{ stored: StoredRow }>(
    sql`select to_json(event) as stored from ${events} event where conversation_id = ${fromHex(ref.id)} and seq = ${seq}`,
  );
  if (!rows[0]) throw serverError("invalid_request");
  return Object.fromEntries(
    Object.entries(rows[0].stored).map(([name, value]) => [
      name,
      typeof value === "string" ? value.replace(/^\\x/, "") : value,
    ]),
  );
}

export async function readDeviceActivity(
  db: Database,
  { accountId }: Caller,
  deviceId: string,
): Promise<DeviceActivity> {
  await findDevice(db, deviceId, accountId);
  const rows = await db
    .select({ id: conversations.id, events: count(), lastAt: max(events.createdAt) })
    .from(conversations)
    .innerJoin(events, eq(events.conversationId, conversations.id))
    .where(and(eq(conversations.accountId, accountId), eq(events.authorDeviceId, deviceId), not(isExpired)))
    .groupBy(conversations.id)
    .orderBy(conversations.id);
  return { conversations: rows.map((row) => ({ ...row, lastAt: Number(row.lastAt) })) };
}
