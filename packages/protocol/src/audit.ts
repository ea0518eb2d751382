// The audit log's records. None holds content; `by`, `matter` and `email` are what an administrator typed.
import { z } from "zod";
import { policySchema, retentionSchema } from "./policy.ts";
import {
  bytesSchema,
  countSchema,
  generationSchema,
  type Head,
  hashSchema,
  headSchema,
  idSchema,
  signatureSchema,
  timeSchema,
} from "./scalars.ts";

const typed = z.string().min(1).max(254);

/** A device's signed request to delete a Conversation. */
export const deletionRequestSchema = z.strictObject({
  deviceId: hashSchema,
  time: timeSchema,
  signature: signatureSchema,
});
export type DeletionRequest = z.infer<typeof deletionRequestSchema>;

export const receiptSchema = z.strictObject({
  kind: z.literal("purged"),
  time: timeSchema,
  accountId: hashSchema,
  conversationId: idSchema,
  head: headSchema,
  lastActivityAt: timeSchema,
  retentionSeconds: retentionSchema,
  reason: z.enum(["expired", "deleted", "account_reset"]),
  request: deletionRequestSchema.nullable(),
});
export type Receipt = z.infer<typeof receiptSchema>;

/** The key store has confirmed that `epoch` and all before it are destroyed. */
export const erasedSchema = z.strictObject({
  kind: z.literal("erased"),
  time: timeSchema,
  epoch: countSchema,
  /** It covers the Receipts and finished rotations before this place in the log. */
  before: countSchema,
});

export const auditRecordSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("created"), time: timeSchema, accountId: hashSchema, conversationId: idSchema }),
  receiptSchema,
  z.strictObject({
    kind: z.literal("hold"),
    time: timeSchema,
    action: z.enum(["placed", "released"]),
    holdId: idSchema,
    accountId: hashSchema,
    /** Null for a Hold on the whole account. */
    conversationId: idSchema.nullable(),
    by: typed,
    matter: typed.nullable(),
  }),
  z.strictObject({
    kind: z.literal("device"),
    time: timeSchema,
    action: z.enum(["added", "suspended", "reinstated", "revoked"]),
    accountId: hashSchema,
    deviceId: hashSchema,
    /** Lets an auditor check the device's deletion requests. */
    signingKey: bytesSchema(32),
    /** The administrator, or null when one of the account's own keys did it. */
    by: typed.nullable(),
  }),
  z.strictObject({
    kind: z.literal("rotation"),
    time: timeSchema,
    action: z.enum(["started", "completed"]),
    accountId: hashSchema,
    generation: generationSchema,
  }),
  z.strictObject({
    kind: z.literal("cleared"),
    time: timeSchema,
    accountId: hashSchema,
    conversationId: idSchema,
    seq: countSchema,
  }),
  z.strictObject({ kind: z.literal("policy"), time: timeSchema, policy: policySchema }),
  z.strictObject({ kind: z.literal("restored"), time: timeSchema, by: typed }),
  z.strictObject({
    kind: z.literal("admin"),
    time: timeSchema,
    action: z.enum(["invited", "disabled", "enabled", "reset", "purged", "exported", "rolled", "key_store_lost"]),
    accountId: hashSchema.nullable(),
    by: typed,
  }),
  z.strictObject({
    kind: z.literal("erasure_settings"),
    time: timeSchema,
    rollSeconds: countSchema,
    windowSeconds: countSchema,
  }),
  /** A new erasure key became current. The first such record turns erasure on. */
  z.strictObject({ kind: z.literal("rolled"), time: timeSchema, epoch: countSchema }),
  erasedSchema,
  /** A restore found a conversation key whose erasure key no longer exists. */
  z.strictObject({
    kind: z.literal("key_dropped"),
    time: timeSchema,
    accountId: hashSchema,
    conversationId: idSchema,
    head: headSchema,
    lastActivityAt: timeSchema,
    generation: generationSchema,
    epoch: countSchema,
  }),
  z.strictObject({
    kind: z.literal("clock"),
    time: timeSchema,
    /** `corrected` is a clock that came back by itself. After that or `confirmed`, nothing is dated later than `time`. */
    action: z.enum(["doubted", "corrected", "confirmed"]),
    /** The last time that was trusted. */
    previousAt: timeSchema,
    by: typed.nullable(),
  }),
]);
export type AuditRecord = z.infer<typeof auditRecordSchema>;

/** The audit key's statement that the log's first `size` records have this Merkle root. */
export const checkpointSchema = z.strictObject({
  size: countSchema,
  root: hashSchema,
  time: timeSchema,
  signature: signatureSchema,
});
export type Checkpoint = z.infer<typeof checkpointSchema>;

/** A Conversation's row, as the database has it. */
export interface SnapshotConversation {
  id: string;
  accountId: string;
  head: Head;
  lastActivityAt: number;
  /** The owner's choice. The policy may shorten it. */
  retentionSeconds: number;
}

/** An event's row without its ciphertext. Nothing in it has been checked: any field might hold text. */
export interface SnapshotEvent {
  conversationId: string;
  seq: number;
  historyVersion: number;
  schemaVersion: number;
  idempotencyKey: string;
  type: string;
  /** The stub column as JSON text. */
  payload: string;
  createdAt: number;
  authorDeviceId: string;
  header: Uint8Array;
  commitment: Uint8Array;
  eventHash: Uint8Array;
  signatureBytes: number;
  ciphertextBytes: number;
}

/** The database at one instant: what the server's store hands to the writer of an audit bundle. */
export interface AuditSnapshot {
  publicKey: string;
  /** Its time is the snapshot's. */
  checkpoint: Checkpoint;
  /** Every table in the database, ours or not, as `schema.table`. `sampled` is whether ANALYZE copies its values. */
  tables: { name: string; columns: { name: string; type: string; sampled: boolean }[] }[];
  /** Pages of the log, in order. `leaf` is the hash that the tree holds for `record`. */
  records(): AsyncIterable<{ index: number; leaf: string; record: string }[]>;
  conversations(): AsyncIterable<SnapshotConversation[]>;
  /** Pages in order of Conversation and `seq`. */
  events(): AsyncIterable<SnapshotEvent[]>;
  signManifest(manifest: Uint8Array): string;
}
