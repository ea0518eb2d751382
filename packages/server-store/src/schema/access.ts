import { bigint, boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { devices } from "./accounts.ts";
import { bytes, hex, moment } from "./columns.ts";

/** Invitations that are yet to be used. */
export const invitations = pgTable("junior_invitations", {
  codeHash: hex("code_hash").primaryKey(),
  email: text("email"),
  /** Single sign-on gives each person one account. An administrator may give a second. */
  fromSignOn: boolean("from_sign_on").notNull(),
  expiresAt: moment("expires_at").notNull(),
});

/** Sign-ins that wait for their user. */
export const signOns = pgTable("junior_sign_ons", {
  handleHash: hex("handle_hash").primaryKey(),
  /** The provider's device code, sealed under the handle, which only the device keeps. */
  sealedDeviceCode: bytes("sealed_device_code").notNull(),
  intervalSeconds: integer("interval_seconds").notNull(),
  nextPollAt: moment("next_poll_at").notNull(),
  expiresAt: moment("expires_at").notNull(),
});

export const challenges = pgTable("junior_challenges", {
  challengeHash: hex("challenge_hash").primaryKey(),
  keyId: hex("key_id").notNull(),
  expiresAt: moment("expires_at").notNull(),
});

export const tokens = pgTable(
  "junior_tokens",
  {
    tokenHash: hex("token_hash").primaryKey(),
    keyId: hex("key_id")
      .notNull()
      .references(() => devices.id, { onDelete: "cascade" }),
    expiresAt: moment("expires_at").notNull(),
  },
  (table) => [index("junior_tokens_key").on(table.keyId)],
);

/** What each limit has counted in its current window, shared by all replicas. */
export const usage = pgTable("junior_usage", {
  /** A hash of the limit's name and of whom it counts. */
  bucket: hex("bucket").primaryKey(),
  used: bigint("used", { mode: "number" }).notNull(),
  expiresAt: moment("expires_at").notNull(),
});
