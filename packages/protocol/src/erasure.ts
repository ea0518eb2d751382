// What a server tells its devices about erasure and its clock. A server from before erasure has none of these routes.
import { z } from "zod";
import { JuniorError } from "./errors.ts";
import { countSchema, hashSchema, idSchema, timeSchema } from "./scalars.ts";
import { proofsSchema, provenRecordSchema } from "./wire.ts";

/** Why erasure has stopped, and what to do. The words are fixed, so that a device can show its own copy. */
export const ERASURE_PROBLEMS = {
  store_not_named:
    "This database uses erasure, but no key store is named. Set JUNIOR_ERASURE_STORE as it is on the other replicas.",
  store_unreachable:
    "The erasure key store cannot be used just now. Nothing was destroyed. Check that it is up, and that the server may read and write it.",
  store_missing:
    "The erasure key store is missing or empty, and no history opens without it. Nothing was destroyed. Put it back, or restore its newest backup. If it is lost for good, `junior-sealed server restored --key-store-lost` starts again without that history.",
  store_wrong:
    "The erasure key store is damaged, or belongs to another database. Nothing was destroyed. Name the right one, or restore its newest backup.",
  store_stale:
    "The erasure key store is older than the database, and lacks its newest key. Nothing was destroyed. Restore the store's newest backup.",
  store_unsafe:
    "The Transit key cannot be used for erasure. Make a new one that is not exportable, not derived, allows no plaintext backup and does not rotate by itself.",
  store_read_only: "JUNIOR_ERASURE_READ_ONLY is set, so this server stores no new key and destroys none.",
  store_ahead:
    "Another copy of this database has used the erasure key store since. Nothing was destroyed. If this copy is to replace that one, stop the other and run `junior-sealed server restored`. Never run that on a rehearsal.",
  keys_destroyed:
    "This copy of the database is older than the restore window, and its erasure keys have been destroyed. Restore a newer backup, or run `junior-sealed server restored` to keep this one as an archive in which no history opens.",
  database_copied:
    "This database was copied or moved since its last roll, so it destroys no erasure key. If it is now the only one in use, run `junior-sealed server restored`. Never run that on a rehearsal.",
  key_damaged:
    "A Conversation's stored key is damaged, so no older erasure key is destroyed. Restore that row from a backup, or have its owner delete the Conversation.",
} as const;
export type ErasureProblem = keyof typeof ERASURE_PROBLEMS;

/**
 * How far erasure reaches for one Conversation. One that began before erasure was on had a key stored bare: it is
 * reached only if its account has rotated since, and then only in copies made after that rotation.
 */
const erasureReachSchema = z.enum(["all_copies", "since_rotation", "none"]);
export type ErasureReach = z.infer<typeof erasureReachSchema>;

export const retentionStateSchema = z.object({
  /** Null while erasure is off. */
  erasure: z
    .object({
      /** Erasure follows a deletion by at most this much of the server's running time. */
      withinSeconds: countSchema,
      /** A key of `ERASURE_PROBLEMS`, or one that a later release adds. */
      problem: z.string().max(100).nullable(),
      /** What the account's rotation must still do before erasure covers its older Conversations. */
      rotationOwed: z.enum(["start", "finish"]).nullable(),
    })
    .nullable(),
  /** Set while nothing is purged because the server doubts its clock: what that reads, and what it last trusted. */
  clockDoubt: z.object({ readsAt: timeSchema, trustedAt: timeSchema }).nullable(),
});
export type RetentionState = z.infer<typeof retentionStateSchema>;

/** What to tell a user while the server doubts its clock. */
export function clockProblem({ readsAt, trustedAt }: NonNullable<RetentionState["clockDoubt"]>): JuniorError {
  const [reads, trusted] = [readsAt, trustedAt].map((time) =>
    new Date(time).toISOString().slice(0, 16).replace("T", " "),
  );
  return new JuniorError(
    "clock_skewed",
    `The clock reads ${reads} UTC, but the last time that could be trusted was ${trusted} UTC. What has expired stays closed, and is not deleted until this is settled. If the clock is wrong, correct it.`,
    "confirm-date",
  );
}

export const confirmClockSchema = z.strictObject({ time: timeSchema });

export const receiptsRequestSchema = z.strictObject({
  /** The size of the device's pinned checkpoint, or 0. */
  since: countSchema,
  /** The lowest place in the log to list from. */
  from: countSchema,
  /** Only this Conversation's. */
  conversationId: idSchema.optional(),
});
export type ReceiptsRequest = z.infer<typeof receiptsRequestSchema>;

export const receiptPageSchema = proofsSchema.extend({
  /** In the log's order. `erased` is the record that covers the Receipt, once there is one. */
  receipts: z.array(
    provenRecordSchema.extend({ reach: erasureReachSchema.catch("none"), erased: provenRecordSchema.nullable() }),
  ),
  more: z.boolean(),
});
export type ReceiptPage = z.infer<typeof receiptPageSchema>;

/** The account's Conversations that have expired and are still stored. A Hold could bring any of them back. */
export const unpurgedSchema = z.object({
  conversations: z.array(z.object({ id: idSchema, head: z.object({ seq: countSchema, hash: hashSchema }) })),
});
export type Unpurged = z.infer<typeof unpurgedSchema>;
