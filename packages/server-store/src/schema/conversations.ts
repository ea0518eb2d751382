import { boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { accounts } from "./accounts.ts";
import { hex, moment } from "./columns.ts";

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
