// The files of a bundle. docs/auditing/audit.md describes each.
import { checkpointSchema, hashSchema, headSchema, idSchema, timeSchema } from "@junior-sealed/protocol";
import { z } from "zod";

export const MANIFEST = "manifest.json";
export const MANIFEST_SIGNATURE = "manifest.sig";

/** Verification reads the first four. The rest restate them for people. */
export const SIGNED_FILES = [
  "log.jsonl",
  "inventory.jsonl",
  "stubs.json",
  "tables.json",
  "findings.csv",
  "inventory.csv",
  "receipts.csv",
  "holds.csv",
  "actions.csv",
  "columns.csv",
  "report.html",
] as const;
export type SignedFile = (typeof SIGNED_FILES)[number];

/** From `from` up to, but not including, `to`, in milliseconds. Either end may be open. */
export interface Period {
  from?: number;
  to?: number;
}

export function isWithin({ from = 0, to = Infinity }: Period, time: number): boolean {
  return from <= time && time < to;
}

export const manifestSchema = z.strictObject({
  /** Version 2 added erasure's records and tables, and `sampled`. */
  version: z.literal([1, 2]),
  publicKey: hashSchema,
  checkpoint: checkpointSchema,
  period: z.strictObject({ from: timeSchema.optional(), to: timeSchema.optional() }),
  /** The SHA-256 of each file. */
  files: z.record(z.enum(SIGNED_FILES), hashSchema),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** `record` is null where the stored one was outside its schema, since it might hold text. */
export const logLineSchema = z.strictObject({ index: z.int(), leaf: z.string(), record: z.unknown() });
export type LogLine = z.infer<typeof logLineSchema>;

const faultyEventsSchema = z.strictObject({ count: z.int().min(0), firstSeq: z.int().nullable() });
export type FaultyEvents = z.infer<typeof faultyEventsSchema>;

export const inventoryRowSchema = z.strictObject({
  conversationId: idSchema,
  /** Null, as is `statedHead`, for events that have no Conversation row. */
  accountId: hashSchema.nullable(),
  /** The newest event according to the Conversation's row, and according to the events that are there. */
  statedHead: headSchema.nullable(),
  head: headSchema.nullable(),
  events: z.int().min(0),
  lastActivityAt: timeSchema,
  /** The owner's choice, before the policy. */
  retentionSeconds: z.int(),
  withoutCiphertext: z.int().min(0),
  badStubs: faultyEventsSchema,
  altered: faultyEventsSchema,
});
export type InventoryRow = z.infer<typeof inventoryRowSchema>;

/** Each distinct stub that is stored, with how many events have it. */
export const stubsSchema = z.array(
  z.strictObject({ type: z.string(), stub: z.unknown(), events: z.int(), eventsInPeriod: z.int() }),
);
export type StubCount = z.infer<typeof stubsSchema>[number];

export const tablesSchema = z.array(
  z.strictObject({
    name: z.string(),
    columns: z.array(z.strictObject({ name: z.string(), type: z.string(), sampled: z.boolean().optional() })),
  }),
);
export type Table = z.infer<typeof tablesSchema>[number];

/** Undefined for anything that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
