import {
  checkEventHash,
  fromBase64,
  fromHex,
  isCiphertextLength,
  isEventSignedBy,
  NO_PREVIOUS,
  parseHeader,
  toHex,
} from "@junior-sealed/crypto-envelope/verify";
import {
  type Append,
  type EventHeader,
  type Head,
  needsLease,
  SCHEMA_VERSION,
  SEALED_KEY_BYTES,
  type SealedEvent,
  type ServerErrorCode,
  serverError,
} from "@junior-sealed/protocol";
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Caller } from "../access/caller.ts";
import type { Database } from "../database/database.ts";
import type { Keyring, StoredKey } from "../erasure/keyring.ts";
import { recordAudit } from "../retention/index.ts";
import { conversationEvents, conversations } from "../schema/index.ts";
import { isReadable } from "./find-conversation.ts";

export interface AppendOptions extends Append {
  conversationId: string;
  fence?: number;
  /** The longest retention that the policy allows. */
  maxRetentionSeconds: number;
}

type Outcome = { outcome: "appended" | "repeated" | ServerErrorCode; at_seq: number; at_hash: Uint8Array };

function attempt<T>(check: () => T): T | undefined {
  try {
    return check();
  } catch {
    return undefined;
  }
}

/** All that can be checked without the database. */
function isWellFormedAndSigned(
  header: EventHeader,
  caller: Caller,
  { event, sealedKey, conversationId }: AppendOptions,
): boolean {
  const first = header.seq === 0;
  return (
    header.conversationId === conversationId &&
    header.authorDeviceId === caller.keyId &&
    first === (header.type === "conversation_created") &&
    (!first || header.previousHash === NO_PREVIOUS) &&
    (!sealedKey || sealedKey.length === SEALED_KEY_BYTES) &&
    isCiphertextLength(event.ciphertext.length) &&
    attempt(() => checkEventHash(event)) !== undefined &&
    isEventSignedBy(fromBase64(caller.signingKey), event)
  );
}

/** The idempotency key is checked first, so even an invalid event may be a repeat of one that is stored. */
async function findRepeat(db: Database, id: string, header: EventHeader, event: SealedEvent): Promise<Head> {
  const [earlier] = await db
    .select({
      seq: conversationEvents.seq,
      hash: conversationEvents.eventHash,
      commitment: conversationEvents.commitment,
    })
    .from(conversationEvents)
    .innerJoin(conversations, eq(conversations.id, conversationEvents.conversationId))
    .where(
      and(
        isReadable({ accountId: header.accountId, id }),
        eq(conversationEvents.idempotencyKey, header.idempotencyKey),
      ),
    );
  if (!earlier) throw serverError("invalid_request");
  if (Buffer.compare(earlier.commitment, event.commitment) !== 0) throw serverError("idempotency_conflict");
  return { seq: earlier.seq, hash: earlier.hash };
}

/** Appends one event, and says where it stands. A repeat gets the earlier attempt's place. */
export async function appendEvent(
  db: Database,
  keyring: Keyring,
  caller: Caller,
  options: AppendOptions,
): Promise<Head> {
  const { event, sealedKey, fence = null, conversationId, maxRetentionSeconds } = options;
  const { accountId } = caller;
  const header = attempt(() => parseHeader(event.header));
  if (!header) throw serverError("invalid_request");
  if (header.accountId !== accountId) throw serverError("conversation_not_found");
  if (!isWellFormedAndSigned(header, caller, options)) return findRepeat(db, conversationId, header, event);

  const retention =
    "retentionSeconds" in header.stub ? Math.min(header.stub.retentionSeconds, maxRetentionSeconds) : null;
  const call = (key?: StoredKey): SQL => sql`select * from junior_append(
    ${fromHex(accountId)}, ${fromHex(caller.keyId)}, ${fromHex(header.logHead)}, ${fromHex(conversationId)},
    ${header.seq}, ${fromHex(header.previousHash)}, ${header.historyVersion}, ${SCHEMA_VERSION},
    ${fromHex(header.idempotencyKey)}, ${header.type}, ${JSON.stringify(header.stub)},
    ${event.header}, ${event.commitment}, ${event.eventHash}, ${event.signature}, ${event.generation}, ${event.ciphertext},
    ${needsLease(header.type)}, ${fence}, ${retention}, ${key?.sealed ?? null}, ${key?.epoch ?? 0}, ${key?.keyHash ?? null})`;

  async function run(tx: Database, key?: StoredKey): Promise<Head> {
    const { outcome, at_seq: seq, at_hash: hash } = (await tx.execute<Outcome>(call(key))).rows[0] as Outcome;
    if (outcome !== "appended" && outcome !== "repeated") throw serverError(outcome);
    if (outcome === "appended" && seq === 0) await recordAudit(tx, { kind: "created", accountId, conversationId });
    return { seq, hash: toHex(hash) };
  }
  if (sealedKey) return keyring.write(sealedKey, { conversationId, generation: event.generation }, run);
  return header.seq === 0 ? db.transaction(run) : run(db);
}
