import { boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { hex, moment } from "./columns.ts";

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
