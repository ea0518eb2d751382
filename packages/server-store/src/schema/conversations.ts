import { sql } from "drizzle-orm";
import {
  boolean,
  check,
  foreignKey,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  smallint,
  text,
  unique,
} from "drizzle-orm/pg-core";
import { accounts } from "./accounts.ts";
import { bytes, hex, keySchema, moment } from "./columns.ts";
import { BARE, erasureKeys } from "./erasure.ts";

/** Deleting a row deletes its events and keys. No column that an append changes is indexed, which keeps it cheap. */
export const conversations = pgTable(
  "junior_conversations",
  {
    id: hex("id").primaryKey(),
    accountId: hex("account_id")
      .notNull()
      .references(() => accounts.id),
    headSeq: integer("head_seq").notNull(),
    headHash: hex("head_hash").notNull(),
    historyVersion: integer("history_version").notNull(),
    /** Where the newest settings event stands. */
    settingsSeq: integer("settings_seq").notNull(),
    lastTurnEvent: text("last_turn_event"),
    retentionSeconds: integer("retention_seconds").notNull(),
    lastActivityAt: moment("last_activity_at").notNull(),
    createdAt: moment("created_at").notNull(),
    leaseFence: integer("lease_fence").notNull().default(0),
    leaseDeviceId: hex("lease_device_id"),
    leaseExpiresAt: moment("lease_expires_at"),
    /** NOTIFY makes commits queue, so an append sends one only while a request may be waiting. */
    watchedUntil: moment("watched_until"),
    /** Its first key was stored while erasure was off, so copies from that time are beyond erasure's reach. */
    beganBare: boolean("began_bare").notNull().default(true),
  },
  (table) => [index("junior_conversations_account").on(table.accountId, table.id)],
);

/**
 * Only a roll updates a row. One is deleted with its Conversation, or under that Conversation's lock once no event uses
 * it. Once `BARE` is retired, the foreign key and the check together refuse a key that no erasure key seals.
 */
export const conversationKeys = keySchema.table(
  "conversation_keys",
  {
    conversationId: hex("conversation_id").notNull(),
    generation: integer("generation").notNull(),
    sealed: bytes("sealed").notNull(),
    epoch: integer("epoch").notNull().default(BARE),
    keyHash: bytes("key_hash"),
  },
  (table) => [
    primaryKey({ columns: [table.conversationId, table.generation] }),
    foreignKey({
      name: "conversation_keys_conversation",
      columns: [table.conversationId],
      foreignColumns: [conversations.id],
    }).onDelete("cascade"),
    foreignKey({ name: "conversation_keys_epoch", columns: [table.epoch], foreignColumns: [erasureKeys.epoch] }),
    index("conversation_keys_by_epoch").on(table.epoch),
    check("conversation_keys_erasable", sql`epoch = 0 or (key_hash is not null and octet_length(sealed) = 112)`),
  ],
);

export const conversationEvents = pgTable(
  "junior_conversation_events",
  {
    conversationId: hex("conversation_id").notNull(),
    seq: integer("seq").notNull(),
    historyVersion: integer("history_version").notNull(),
    schemaVersion: smallint("schema_version").notNull(),
    idempotencyKey: hex("idempotency_key").notNull(),
    type: text("type").notNull(),
    /** The stub. */
    payload: jsonb("payload").notNull(),
    createdAt: moment("created_at").notNull(),
    authorDeviceId: hex("author_device_id").notNull(),
    header: bytes("header").notNull(),
    commitment: bytes("commitment").notNull(),
    eventHash: hex("event_hash").notNull(),
    signature: bytes("signature").notNull(),
    /** Null, as is the ciphertext, once the owner has cleared the event. */
    keyGeneration: integer("key_generation"),
    ciphertext: bytes("ciphertext"),
  },
  (table) => [
    primaryKey({ columns: [table.conversationId, table.seq] }),
    unique("junior_conversation_events_idempotency").on(table.conversationId, table.idempotencyKey),
    foreignKey({
      name: "junior_conversation_events_conversation",
      columns: [table.conversationId],
      foreignColumns: [conversations.id],
    }).onDelete("cascade"),
    check("junior_conversation_events_cleared", sql`(key_generation is null) = (ciphertext is null)`),
  ],
);
