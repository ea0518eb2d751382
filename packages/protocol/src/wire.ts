// The JSON bodies of the server's routes. Requests are strict. Responses may gain fields at any depth, which older
// devices ignore: `strip` makes a strict object do that.
import { z } from "zod";
import { checkpointSchema } from "./audit.ts";
import { signedEntrySchema } from "./device-log.ts";
import { LIMITS } from "./limits.ts";
import { modelInfoSchema } from "./model.ts";
import { policySchema } from "./policy.ts";
import {
  bytesSchema,
  countSchema,
  generationSchema,
  hashSchema,
  headSchema,
  idSchema,
  signatureSchema,
  timeSchema,
} from "./scalars.ts";

/** Carries the lease's fencing number on a Turn's appends. */
export const FENCE_HEADER = "junior-fence";

/** A 32-byte key under another: nonce, key, tag. */
export const SEALED_KEY_BYTES = 24 + 32 + 16;
/** A device's name, padded to 256 bytes. */
const SEALED_NAME_BYTES = 24 + 256 + 16;
/** An account key for one recipient: the X-Wing ciphertext, then the sealed key. */
export const WRAP_BYTES = 1120 + SEALED_KEY_BYTES;

const sealedKeySchema = z.strictObject({ generation: generationSchema, sealed: bytesSchema(SEALED_KEY_BYTES) });
export type SealedKey = z.infer<typeof sealedKeySchema>;

/**
 * What is stored beside new log entries, all of it under the newest generation. After `add`, the new device's wrap and
 * name. After `create` or `rotate`, a whole set that replaces the old: a wrap for each live device and the recovery
 * key, each older account key that is still in use, and the names.
 */
const keyUpdateSchema = z.strictObject({
  wraps: z.array(z.strictObject({ keyId: hashSchema, wrap: bytesSchema(WRAP_BYTES) })),
  olderKeys: z.array(sealedKeySchema),
  names: z.array(z.strictObject({ deviceId: hashSchema, sealed: bytesSchema(SEALED_NAME_BYTES) })),
});
export type KeyUpdate = z.infer<typeof keyUpdateSchema>;

export const createAccountSchema = z.strictObject({
  invite: z.string().min(1).max(200),
  entry: signedEntrySchema,
  keys: keyUpdateSchema,
});
export type CreateAccount = z.infer<typeof createAccountSchema>;

/** One entry; or, after a restore, every entry that the server lost and then a rotation. */
export const logAppendSchema = z.strictObject({ entries: z.array(signedEntrySchema).min(1), keys: keyUpdateSchema });
export type LogAppend = z.infer<typeof logAppendSchema>;

export const signOnStartSchema = z.object({
  handle: z.string(),
  verificationUrl: z.url({ protocol: /^https?$/ }),
  userCode: z.string().regex(/^[\w -]{1,40}$/),
  intervalSeconds: z.number().positive(),
  expiresInSeconds: z.number().positive(),
});
export type SignOnStart = z.infer<typeof signOnStartSchema>;
export const signOnPollRequestSchema = z.strictObject({ handle: z.string().min(1).max(200) });
/** Signing in yields an invitation, never a key. Null while the user has yet to finish. */
export const signOnPollSchema = z.object({ invite: z.string().nullable() });

export const challengeRequestSchema = z.strictObject({ keyId: hashSchema });
export const challengeSchema = z.object({ challenge: z.string().max(200) });
export const tokenRequestSchema = z.strictObject({
  keyId: hashSchema,
  challenge: z.string().max(200),
  signature: signatureSchema,
});
export const tokenSchema = z.discriminatedUnion("status", [
  z.object({ status: z.literal("live"), token: z.string().regex(/^[\w.-]{1,400}$/) }),
  /** The whole log, so that the device can check for itself. */
  z.object({ status: z.literal("revoked"), entries: z.array(signedEntrySchema.strip()) }),
]);
export type TokenResponse = z.infer<typeof tokenSchema>;

export const accountStateSchema = z.object({
  /** The device log from the index asked for, and its whole length. */
  entries: z.array(signedEntrySchema.strip()),
  logLength: countSchema,
  /** The newest account key, wrapped to the key that asks. */
  wrap: bytesSchema(WRAP_BYTES).nullable(),
  olderKeys: z.array(sealedKeySchema.strip()),
  devices: z.array(
    z.object({
      id: hashSchema,
      sealedName: bytesSchema(SEALED_NAME_BYTES).nullable(),
      suspended: z.boolean(),
      lastSeenAt: timeSchema.nullable(),
    }),
  ),
  /** A rotation has started and not yet finished. */
  rotating: z.boolean(),
  // A rule or a provider that this device does not know must not keep it from working, least of all from revoking.
  policy: policySchema.extend({ allowedModels: z.array(z.string()).default(["*"]) }).strip(),
  relay: modelInfoSchema.nullable().catch(null),
});
export type AccountState = z.infer<typeof accountStateSchema>;

const conversationSummarySchema = z.object({
  id: idSchema,
  head: headSchema.strip(),
  lastActivityAt: timeSchema,
  /** When it expires, were there no Hold. */
  expiresAt: timeSchema,
  held: z.boolean(),
  /** The type of the newest event that needed a lease: a hint at where to look for parked Turns. */
  lastTurnEvent: z.string().nullable(),
  keys: z.array(sealedKeySchema.strip()),
});
export type ConversationSummary = z.infer<typeof conversationSummarySchema>;

export const conversationStateSchema = conversationSummarySchema.extend({ logLength: countSchema });
export type ConversationState = z.infer<typeof conversationStateSchema>;

export const conversationPageSchema = z.object({
  /** In order of id. `settings` is the newest settings event, framed, in base64. */
  conversations: z.array(conversationSummarySchema.extend({ settings: z.base64() })),
  more: z.boolean(),
});
export type ConversationPage = z.infer<typeof conversationPageSchema>;

/** Where the event stands. On a repeat, this is the earlier attempt's place. */
export const appendResultSchema = z.object(headSchema.shape);

/** Without a fence, takes the lease. With one, renews it. */
export const leaseRequestSchema = z.strictObject({ fence: countSchema.optional() });
export const leaseSchema = z.object({ fence: countSchema, seconds: z.number().positive() });
export type Lease = z.infer<typeof leaseSchema>;

/** One row of `junior_conversation_events` under its column names, with bytes in hex. */
export const storedRowSchema = z.record(z.string(), z.json());
export type StoredRow = z.infer<typeof storedRowSchema>;

/** What a device wrote, by Conversation, counted from the stubs. */
export const deviceActivitySchema = z.object({
  conversations: z.array(z.object({ id: idSchema, events: countSchema, lastAt: timeSchema })),
});
export type DeviceActivity = z.infer<typeof deviceActivitySchema>;

export const finishRotationRequestSchema = z.strictObject({ generation: generationSchema });
export const finishRotationSchema = z.object({ complete: z.boolean() });

export const proofsRequestSchema = z.strictObject({
  /** The size of the device's pinned checkpoint, or 0. */
  since: countSchema,
  conversationIds: z.array(idSchema).max(LIMITS.receiptsPerRequest),
});
export type ProofsRequest = z.infer<typeof proofsRequestSchema>;

/** A record of the audit log, as the leaf's exact JSON, with the proof of its place. */
export const provenRecordSchema = z.object({ index: countSchema, record: z.string(), inclusion: z.array(hashSchema) });
export type ProvenRecord = z.infer<typeof provenRecordSchema>;

export const proofsSchema = z.object({
  publicKey: hashSchema,
  checkpoint: checkpointSchema.strip(),
  /** From `since` to the checkpoint. Empty when the log is shorter than `since`. */
  consistency: z.array(hashSchema),
  /** The Receipts that exist for those of the Conversations that are this account's. */
  receipts: z.array(provenRecordSchema),
});
export type Proofs = z.infer<typeof proofsSchema>;
