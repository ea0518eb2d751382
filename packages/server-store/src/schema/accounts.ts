import { boolean, index, integer, pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { base64, bytes, hex, keySchema, moment } from "./columns.ts";

/**
 * Locks are taken in one order: this row, then Conversations' rows, then the audit log. Appends and reseals share
 * this row; whatever changes the account's keys or standing holds it alone.
 */
export const accounts = pgTable(
  "junior_accounts",
  {
    id: hex("id").primaryKey(),
    /** From the invitation, never from a device. Null on the embedded server. */
    email: text("email"),
    logHead: hex("log_head").notNull(),
    logLength: integer("log_length").notNull(),
    generation: integer("generation").notNull(),
    rotating: boolean("rotating").notNull().default(false),
    /** The generation at which erasure was turned on, until a later one's rotation has ended. */
    bareGeneration: integer("bare_generation"),
    disabledAt: moment("disabled_at"),
    createdAt: moment("created_at").notNull().defaultNow(),
  },
  (table) => [index("junior_accounts_email").on(table.email)],
);

/** Every key in a device log, recovery keys included. The log is the truth; this is its index. */
export const devices = pgTable(
  "junior_devices",
  {
    id: hex("id").primaryKey(),
    accountId: hex("account_id")
      .notNull()
      .references(() => accounts.id, { onDelete: "cascade" }),
    role: text("role", { enum: ["device", "recovery"] }).notNull(),
    signingKey: base64("signing_key").notNull(),
    addedAt: moment("added_at").notNull().defaultNow(),
    lastSeenAt: moment("last_seen_at"),
    suspendedAt: moment("suspended_at"),
    revokedAt: moment("revoked_at"),
  },
  (table) => [index("junior_devices_account").on(table.accountId)],
);

export const deviceLog = pgTable(
  "junior_device_log",
  {
    accountId: hex("account_id")
      .notNull()
      .references(() => accounts.id, { onDelete: "cascade" }),
    position: integer("position").notNull(),
    /** The exact signed JSON. Its schema is closed and it has one spelling, so it has no room for text. */
    body: text("body").notNull(),
    signature: base64("signature").notNull(),
    /** None, one or two signatures, end to end. */
    countersignatures: bytes("countersignatures").notNull(),
  },
  (table) => [primaryKey({ columns: [table.accountId, table.position] })],
);

export const deviceNames = keySchema.table("device_names", {
  deviceId: hex("device_id")
    .primaryKey()
    .references(() => devices.id, { onDelete: "cascade" }),
  sealed: base64("sealed").notNull(),
});

/** The newest account key, wrapped to each live device and to the recovery key. */
export const wraps = keySchema.table("wraps", {
  keyId: hex("key_id")
    .primaryKey()
    .references(() => devices.id, { onDelete: "cascade" }),
  wrap: base64("wrap").notNull(),
});

/** Earlier account keys, sealed under the newest, until a rotation ends. */
export const olderKeys = keySchema.table(
  "older_keys",
  {
    accountId: hex("account_id")
      .notNull()
      .references(() => accounts.id, { onDelete: "cascade" }),
    generation: integer("generation").notNull(),
    sealed: base64("sealed").notNull(),
  },
  (table) => [primaryKey({ columns: [table.accountId, table.generation] })],
);

export const pairings = pgTable("junior_pairings", {
  /** A hash of the code, which the server never sees. */
  id: hex("id").primaryKey(),
  accountId: hex("account_id")
    .notNull()
    .references(() => accounts.id, { onDelete: "cascade" }),
  deviceId: hex("device_id")
    .notNull()
    .references(() => devices.id, { onDelete: "cascade" }),
  expiresAt: moment("expires_at").notNull(),
});

export const pairingMessages = keySchema.table(
  "pairing_messages",
  {
    pairingId: hex("pairing_id")
      .notNull()
      .references(() => pairings.id, { onDelete: "cascade" }),
    slot: integer("slot").notNull(),
    sealed: bytes("sealed").notNull(),
  },
  (table) => [primaryKey({ columns: [table.pairingId, table.slot] })],
);
