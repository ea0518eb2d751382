import type { ErasureReach } from "@junior-sealed/protocol";
import { bigint, index, pgTable, text } from "drizzle-orm/pg-core";
import { hex } from "../../schema/columns.ts";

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
