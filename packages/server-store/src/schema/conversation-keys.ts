import { sql } from "drizzle-orm";
import { check, foreignKey, index, integer, primaryKey } from "drizzle-orm/pg-core";
import { BARE, erasureKeys } from "../erasure/tables.ts";
import { bytes, hex, keySchema } from "./columns.ts";
import { conversations } from "./conversations.ts";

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
