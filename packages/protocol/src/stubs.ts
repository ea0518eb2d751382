// All that the server may know about an event. Stubs are closed: enums, rounded numbers and hashes that the server
// already holds. A free string here would be a place for content to land.
import { z } from "zod";
import { retentionSchema } from "./policy.ts";
import { wireProviderSchema } from "./providers.ts";
import { headSchema } from "./scalars.ts";
import { STUB_TOOL_NAMES } from "./tools.ts";

/** Up to the next power of two, and at least 256: an exact count would measure the text. */
export function roundTokens(count: number): number {
  return count <= 0 ? 0 : 2 ** Math.min(30, Math.max(8, Math.ceil(Math.log2(count))));
}

const tokens = z.int().refine((count) => count === roundTokens(count));
const settings = z.strictObject({ retentionSeconds: retentionSchema });
const modelCall = {
  provider: wireProviderSchema,
  route: z.enum(["relay", "direct"]),
  inputTokens: tokens,
  outputTokens: tokens,
};
const tool = z.enum(STUB_TOOL_NAMES);

export const STUB_SCHEMAS = {
  conversation_created: settings,
  settings_changed: settings,
  user_message: z.strictObject({}),
  history_restored: z.strictObject({ abandoned: z.array(headSchema).min(1).max(64) }),
  turn_started: z.strictObject({}),
  assistant_message: z.strictObject(modelCall),
  tool_execution_started: z.strictObject({ tool }),
  tool_result: z.strictObject({
    /** `other` stands for a newer tool, or a name that the model made up. */
    tool: z.enum([...STUB_TOOL_NAMES, "other"]),
    status: z.enum(["ok", "error", "denied", "outcome_unknown"]),
  }),
  approval_requested: z.strictObject({ tool }),
  approval_decided: z.strictObject({ decision: z.enum(["once", "always", "denied", "expired"]) }),
  guardian_action_reviewed: z.strictObject({ verdict: z.enum(["allow", "ask", "deny"]) }),
  compaction: z.strictObject(modelCall),
  turn_completed: z.strictObject({}),
  turn_failed: z.strictObject({ reason: z.enum(["cancelled", "model", "step_limit", "other"]) }),
} as const;

export type EventType = keyof typeof STUB_SCHEMAS;
export type Stub<T extends EventType = EventType> = z.infer<(typeof STUB_SCHEMAS)[T]>;

/** A type with its own kind of stub. */
export type TypedStub = { [T in EventType]: { type: T; stub: Stub<T> } }[EventType];

export const EVENT_TYPES = Object.keys(STUB_SCHEMAS) as [EventType, ...EventType[]];

export function isEventType(type: string): type is EventType {
  return Object.hasOwn(STUB_SCHEMAS, type);
}

/** Whether an event of this type is a Turn's work, which only the holder of the lease may append. */
export function needsLease(type: EventType): boolean {
  return !["conversation_created", "settings_changed", "user_message", "history_restored"].includes(type);
}
