import type { ErasureReach } from "@junior-sealed/protocol";
import { bigint, boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { accounts } from "./accounts.ts";
import { hex, moment } from "./columns.ts";
import { conversations } from "./conversations.ts";

/** One row: the end of the log. Whoever holds its lock is the log's only writer. */
export const auditHead = pgTable("junior_audit_head", {
  singleton: boolean("singleton").primaryKey().default(true),
  size: bigint("size", { mode: "number" }).notNull().default(0),
  /** The hashes of the tree's frontier, end to end. */
  frontier: hex("frontier").notNull(),
  /** Time never reads earlier than this, so setting a clock back revives nothing. */
  highWaterAt: moment("high_water_at"),
  /** Something was deleted since the last vacuum. Kept here so that a crash does not forget it. */
  vacuumOwed: boolean("vacuum_owed").notNull().default(false),
  /**
   * The size of the log after its newest Receipt or finished rotation. If the last roll was before that, another is
   * due.
   */
  deletionsEnd: bigint("deletions_end", { mode: "number" }).notNull().default(0),
  /** True for the embedded database, which has no second clock to check its own by. */
  sharesClock: boolean("shares_clock").notNull().default(false),
  /** The log has a record of the leap that is now in doubt. */
  leapLogged: boolean("leap_logged").notNull().default(false),
});

/** One row: the public half of the key that signs this database's checkpoints. */
export const auditKey = pgTable("junior_audit_key", {
  singleton: boolean("singleton").primaryKey().default(true),
  publicKey: hex("public_key").notNull(),
});

/** The leaves of the Merkle tree. Insert-only, and numbered without gaps. */
export const auditLog = pgTable("junior_audit_log", {
  position: bigint("position", { mode: "number" }).primaryKey(),
  /** The exact JSON that is hashed. */
  record: text("record").notNull(),
  /** The leaf's hash, then that of each larger subtree that ends here. A proof reads a few of these and no record. */
  subtrees: hex("subtrees").notNull(),
});

/** The Holds in force. Neither foreign key cascades, so the database itself refuses to drop what a Hold names. */
export const holds = pgTable(
  "junior_holds",
  {
    id: hex("id").primaryKey(),
    accountId: hex("account_id")
      .notNull()
      .references(() => accounts.id),
    /** Null for a Hold on the whole account. */
    conversationId: hex("conversation_id").references(() => conversations.id),
    placedBy: text("placed_by").notNull(),
    matter: text("matter"),
    placedAt: moment("placed_at").notNull(),
  },
  (table) => [
    index("junior_holds_account").on(table.accountId),
    index("junior_holds_conversation").on(table.conversationId),
  ],
);

/** One row: the newest recorded policy. Expiry reads it here, so that all replicas agree whatever their files say. */
export const recordedPolicy = pgTable("junior_policy", {
  singleton: boolean("singleton").primaryKey().default(true),
  retentionSeconds: integer("retention_seconds").notNull(),
  /** Where the whole policy stands in the audit log. */
  position: bigint("position", { mode: "number" }).notNull(),
});

/** What is left of a deleted Conversation. Its id can never be used again. */
export const tombstones = pgTable(
  "junior_tombstones",
  {
    conversationId: hex("conversation_id").primaryKey(),
    accountId: hex("account_id").notNull(),
    /** Where its Receipt stands in the audit log. */
    position: bigint("position", { mode: "number" }).notNull(),
    reach: text("erasure_reach").$type<ErasureReach>().notNull().default("none"),
  },
  (table) => [index("junior_tombstones_account").on(table.accountId, table.position)],
);
