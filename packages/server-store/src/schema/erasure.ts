import { bigint, boolean, index, integer, pgTable, text } from "drizzle-orm/pg-core";
import { hex, moment } from "./columns.ts";

const long = <Name extends string>(name: Name) => bigint(name, { mode: "number" });

/** The epoch of keys that are stored as the device sent them, while erasure is off. */
export const BARE = 0;

/** One row. Whoever changes the key store holds its lock, which comes before every other. */
export const erasureState = pgTable("junior_erasure", {
  singleton: boolean("singleton").primaryKey().default(true),
  epoch: integer("epoch").notNull().default(BARE),
  /** Where the current epoch's `rolled` record stands in the audit log. */
  position: long("position").notNull().default(0),
  /** Set before the store is asked for the next epoch, so that after a crash that epoch is known to be ours. */
  allocating: boolean("allocating").notNull().default(false),
  storeId: hex("store_id"),
  /** Differs in a database that was loaded from a dump of this one. */
  databaseId: hex("database_id"),
  rollSeconds: integer("roll_seconds"),
  windowSeconds: integer("window_seconds"),
  /** The running time that windows are measured in. It moves only while something waits for it. */
  runningMs: long("running_ms").notNull().default(0),
  rolledAtMs: long("rolled_at_ms").notNull().default(0),
  tickedAt: moment("ticked_at"),
});

/** The epochs that a row may use. Retiring one deletes it here, which the foreign key refuses while any row does. */
export const erasureKeys = pgTable("junior_erasure_keys", {
  epoch: integer("epoch").primaryKey(),
  /** What the key store needs to give the key back. Empty for `BARE`. */
  handle: text("handle").notNull(),
});

/** One row for each roll, from its start until long after its erasure. */
export const erasureRolls = pgTable(
  "junior_erasure_rolls",
  {
    /** The roll replaced this epoch and all before it. */
    epoch: integer("epoch").primaryKey(),
    /** Where the next epoch became current in the audit log. The erasure covers the deletions before that. */
    position: long("position").notNull(),
    /** The running time at which no row used these epochs any more. */
    retiredAtMs: long("retired_at_ms"),
    /** Where the `erased` record stands. */
    erasedPosition: long("erased_position"),
  },
  (table) => [index("junior_erasure_rolls_position").on(table.position)],
);
