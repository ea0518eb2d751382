import { integer, pgTable } from "drizzle-orm/pg-core";
import { hex, moment } from "./columns.ts";

/** The migrations that this database has had. */
export const migrations = pgTable("junior_migrations", {
  position: integer("position").primaryKey(),
  hash: hex("hash").notNull(),
});

/** The webhook's notices of the last day, so that one replica sends each, once. */
export const notices = pgTable("junior_notices", {
  /** A hash of the notice's kind and of the ids that it concerns. */
  key: hex("key").primaryKey(),
  /** When a replica may next try to send it. Null once it is sent. */
  dueAt: moment("due_at"),
  expiresAt: moment("expires_at").notNull(),
});
