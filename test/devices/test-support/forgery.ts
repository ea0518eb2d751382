// What a thief can make with a device's keys, and what a dishonest server can do to its own database.
import { type AccountView, listConversations } from "@junior-sealed/client-vault";
import {
  type ConversationKey,
  type Identity,
  identityFromSeed,
  openConversationKey,
  prepareEvent,
  randomKey,
  sealEvent,
} from "@junior-sealed/crypto-envelope/seal";
import { fromBase64, fromHex, parseAnyHeader, toHex } from "@junior-sealed/crypto-envelope/verify";
import { conversationStateSchema, type Draft, type Head, type SealedEvent } from "@junior-sealed/protocol";
import type { Team } from "./owner.ts";
import type { TestDevice } from "./test-device.ts";

/** All that a device holds at one moment. */
export interface Loot extends AccountView {
  identity: Identity;
  /** By Conversation, oldest generation first. */
  conversationKeys: Map<string, ConversationKey[]>;
}

export const stranger = (): Identity => identityFromSeed(randomKey());

export async function steal({ account }: TestDevice): Promise<Loot> {
  const { conversations } = await listConversations(account);
  const { view, identity } = account;
  const conversationKeys = new Map<string, ConversationKey[]>();
  for (const { id } of conversations) {
    const { keys } = await account.link.json({ path: `/conversations/${id}` }, conversationStateSchema);
    const opened = keys.flatMap(({ generation, sealed }) =>
      view.keyring.all
        .filter((key) => key.generation === generation)
        .map((key) => openConversationKey(fromBase64(sealed), id, key)),
    );
    conversationKeys.set(id, opened);
  }
  return { ...view, identity, conversationKeys };
}

export const headOf = ({ header, eventHash }: SealedEvent): Head => ({
  seq: parseAnyHeader(header).seq,
  hash: toHex(eventHash),
});

export async function storedHead({ query }: Team, id: string): Promise<Head> {
  const sql = "select head_seq as seq, encode(head_hash, 'hex') as hash from junior_conversations where id = $1";
  return (await query<Head>(sql, [fromHex(id)]))[0] as Head;
}

/** The event that would follow `head`, as the looted device would seal it. */
export function forge(
  loot: Loot,
  conversationId: string,
  head: Head,
  draft: Draft,
  idempotencyKey?: string,
): SealedEvent {
  const { accountId, head: logHead } = loot.log;
  const link = { seq: head.seq + 1, previousHash: head.hash, historyVersion: 0 };
  const position = { ...link, accountId, conversationId, logHead, time: Date.now() };
  const key = loot.conversationKeys.get(conversationId)?.at(-1) as ConversationKey;
  const pending = { ...prepareEvent(draft), ...(idempotencyKey && { idempotencyKey }) };
  return sealEvent(pending, { position, key, author: loot.identity });
}

/** Forges an event, and stores it with none of the server's checks. Gives the new head. */
export async function plant(team: Team, loot: Loot, id: string, draft: Draft, idempotencyKey?: string): Promise<Head> {
  const event = forge(loot, id, await storedHead(team, id), draft, idempotencyKey);
  const { seq, type, authorDeviceId, ...header } = parseAnyHeader(event.header);
  await team.query(
    `insert into junior_conversation_events (conversation_id, seq, history_version, schema_version, idempotency_key,
      type, payload, created_at, author_device_id, header, commitment, event_hash, signature, key_generation, ciphertext)
    values ($1, $2, 0, 1, $3, $4, $5, now(), $6, $7, $8, $9, $10, $11, $12)`,
    [
      ...[fromHex(id), seq, fromHex(header.idempotencyKey), type, JSON.stringify(draft.stub), fromHex(authorDeviceId)],
      ...[event.header, event.commitment, event.eventHash, event.signature, event.generation, event.ciphertext],
    ],
  );
  await cutBack(team, id, seq);
  return headOf(event);
}

/** Makes `seq` the newest event, and deletes any after it. */
export async function cutBack({ query }: Team, id: string, seq: number): Promise<void> {
  await query(
    `with cut as (delete from junior_conversation_events where conversation_id = $1 and seq > $2)
    update junior_conversations set head_seq = $2,
      head_hash = (select event_hash from junior_conversation_events where conversation_id = $1 and seq = $2)
    where id = $1`,
    [fromHex(id), seq],
  );
}

/** Changes one byte of a column of an event. */
export async function spoil({ query }: Team, id: string, seq: number, column = "ciphertext"): Promise<void> {
  await query(
    `update junior_conversation_events set ${column} = set_byte(${column}, 30, get_byte(${column}, 30) # 1)
    where conversation_id = $1 and seq = $2`,
    [fromHex(id), seq],
  );
}

/** How many events and keys are still under a generation that is not the account's newest. */
export async function staleRows(query: Team["query"]): Promise<number> {
  const [row] = await query<{ stale: number }>(
    `select ((select count(*) from junior_keys.older_keys)
      + (select count(*) from junior_keys.conversation_keys where generation < (select max(generation) from junior_accounts))
      + (select count(*) from junior_conversation_events where key_generation < (select max(generation) from junior_accounts))
    )::int as stale`,
  );
  return row?.stale as number;
}
