import { type Reseal, SEALED_KEY_BYTES, serverError } from "@junior-sealed/protocol";
import { and, between, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import { type Caller, lockAccount } from "../access/caller.ts";
import type { Database } from "../database/database.ts";
import { hashOfKey, type Keyring, type StoredKey } from "../erasure/keyring.ts";
import { conversationEvents, conversationKeys } from "../schema/index.ts";
import { lockConversation } from "./find-conversation.ts";

const { conversationId, seq, keyGeneration, ciphertext } = conversationEvents;

async function replaceCiphertext(tx: Database, id: string, { generation, events }: Reseal): Promise<void> {
  const sorted = events.toSorted((a, b) => a.seq - b.seq);
  const seqs = sorted.map((event) => event.seq);
  if (new Set(seqs).size !== seqs.length) throw serverError("invalid_request");
  const starts = [1];
  for (const event of sorted) starts.push((starts.at(-1) as number) + event.ciphertext.length);

  // One binary value and a binary search into it: an array of bytea travels as hex, and a join may be planned badly.
  const seqArray = sql`${`{${seqs}}`}::integer[]`;
  const start = (offset: 0 | 1): SQL =>
    sql`(${`{${starts}}`}::integer[])[width_bucket(${seq}, ${seqArray}) + ${offset}]`;
  const all = Buffer.concat(sorted.map((event) => event.ciphertext));
  const older = and(
    eq(conversationId, id),
    between(seq, seqs[0] as number, seqs.at(-1) as number),
    sql`(${seqArray})[width_bucket(${seq}, ${seqArray})] = ${seq}`,
    lt(keyGeneration, generation),
  );
  await tx
    .update(conversationEvents)
    .set({
      keyGeneration: generation,
      ciphertext: sql`substring(${all}::bytea from ${start(0)} for octet_length(${ciphertext}))`,
    })
    .where(and(older, sql`octet_length(${ciphertext}) = ${start(1)} - ${start(0)}`));
  // What is left had another length, so it cannot be the same content.
  if ((await tx.$count(conversationEvents, older)) > 0) throw serverError("invalid_request");
}

async function isInUse(tx: Database, id: string, generation: number): Promise<boolean> {
  // From the end, since resealing goes from the start.
  const found = await tx
    .select({ seq })
    .from(conversationEvents)
    .where(and(eq(conversationId, id), eq(keyGeneration, generation)))
    .orderBy(desc(seq))
    .limit(1);
  return found.length > 0;
}

/** Moves events to the current generation, and deletes the keys that this frees. Current ciphertext is never replaced. */
export async function resealEvents(
  db: Database,
  keyring: Keyring,
  caller: Caller,
  id: string,
  reseal: Reseal,
): Promise<void> {
  const { generation, sealedKey, events } = reseal;
  if (sealedKey && sealedKey.length !== SEALED_KEY_BYTES) throw serverError("invalid_request");

  async function run(tx: Database, offered?: StoredKey): Promise<void> {
    const account = await lockAccount(tx, caller, "share");
    await lockConversation(tx, { accountId: account.id, id });
    if (generation !== account.generation) throw serverError("log_stale");

    const ofConversation = eq(conversationKeys.conversationId, id);
    const keys = await tx.select().from(conversationKeys).where(ofConversation);
    const current = keys.find((key) => key.generation === generation);
    if (current && sealedKey && !hashOfKey(sealedKey).equals(current.keyHash ?? hashOfKey(current.sealed))) {
      throw serverError("key_exists");
    }
    if (!current) {
      if (!offered) throw serverError("key_missing");
      await tx.insert(conversationKeys).values({ conversationId: id, generation, ...offered });
    }

    // A new Conversation has no statistics yet, and without them each batch would read and sort all its events.
    await tx.execute(sql`select set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
      set_config('enable_sort', 'off', true), set_config('jit', 'off', true)`);
    if (events.length > 0) await replaceCiphertext(tx, id, reseal);
    for (const key of keys) {
      if (key.generation < generation && !(await isInUse(tx, id, key.generation))) {
        await tx.delete(conversationKeys).where(and(ofConversation, eq(conversationKeys.generation, key.generation)));
      }
    }
  }
  await (sealedKey
    ? keyring.write(sealedKey, { conversationId: id, generation }, run)
    : db.transaction((tx) => run(tx)));
}
