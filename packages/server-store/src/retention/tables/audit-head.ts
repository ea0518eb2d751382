import { bigint, boolean, pgTable } from "drizzle-orm/pg-core";
import { hex, moment } from "../../schema/columns.ts";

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
  /** The size of the log after its newest Receipt or finished rotation. A roll from before that leaves one owed. */
  deletionsEnd: bigint("deletions_end", { mode: "number" }).notNull().default(0),
  /** True for the embedded database, which has no second clock to check its own by. */
  sharesClock: boolean("shares_clock").notNull().default(false),
  /** The log has a record of the leap that is now in doubt. */
  leapLogged: boolean("leap_logged").notNull().default(false),
});
