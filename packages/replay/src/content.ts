// What each type of event seals, as JSON. Readers ignore fields that they do not know.
import {
  countSchema,
  type EventType,
  hashSchema,
  idSchema,
  modelReplySchema,
  modeSchema,
  proposalSchema,
  quotationSchema,
  remedySchema,
  timeSchema,
  toolOutputSchema,
} from "@junior-sealed/protocol";
import { z } from "zod";

const settingsSchema = z.object({
  title: z.string(),
  /** The newest Folder Grant, for display. The grant itself exists only in its device's vault. */
  grant: z.object({ id: idSchema, deviceId: hashSchema, folderName: z.string(), mode: modeSchema }).nullable(),
  /** The `seq` of each "always" answer that the user has taken back. */
  removedRules: z.array(countSchema),
});
export type Settings = z.infer<typeof settingsSchema>;

/** Names a tool call by the event that holds it, since the ids that models choose can repeat. */
const callRefSchema = z.object({ eventHash: hashSchema, index: countSchema });
export type CallRef = z.infer<typeof callRefSchema>;

const resultSchema = toolOutputSchema.extend({ status: z.enum(["ok", "error", "denied", "outcome_unknown"]) });
export type CallResult = z.infer<typeof resultSchema>;

/** What "always" allows: every call of a file tool, or commands that start with `prefix`. */
const ruleSchema = z.object({ tool: z.string(), prefix: z.string().optional() });
export type Rule = z.infer<typeof ruleSchema>;

const tablePlanSchema = z.object({
  questions: z.array(z.string()),
  /** `version` stands for the file's path and text and the instructions. A file that cannot be read has none. */
  files: z.array(
    z.object({
      path: z.string(),
      version: z.string().optional(),
      error: z.string().optional(),
      partlyRead: z.string().optional(),
    }),
  ),
});
export type TablePlan = z.infer<typeof tablePlanSchema>;

const tableCellSchema = z.object({ question: z.string(), answer: z.string(), quotations: z.array(quotationSchema) });
export type TableCell = z.infer<typeof tableCellSchema>;

/** A review table's plan, or one row, sealed while the call `of` still runs. */
const tableStepSchema = z.object({
  of: callRefSchema,
  plan: tablePlanSchema.optional(),
  row: z.object({ version: z.string(), cells: z.array(tableCellSchema), error: z.string().optional() }).optional(),
});
export type TableStep = z.infer<typeof tableStepSchema>;

/**
 * The `seq` of the Turn event that this one was decided after, or null for the first. It shows whether a draft is out
 * of date.
 */
const after = countSchema.nullable();
const call = callRefSchema;

export const CONTENT_SCHEMAS = {
  conversation_created: settingsSchema,
  settings_changed: settingsSchema,
  /** A note tells the model of something that the user did, and needs no answer. */
  user_message: z.object({ text: z.string(), note: z.boolean().optional() }),
  history_restored: z.object({}),
  /** It answers these messages; or runs the user's own call; or, with neither, tries a failed Turn again. */
  turn_started: z.object({
    after,
    messages: z.array(countSchema),
    directCall: z.object({ toolName: z.string(), input: z.json() }).optional(),
  }),
  assistant_message: modelReplySchema.extend({
    after,
    model: z.string(),
    /** Results were cut to fit this request, so its count of tokens is not that of the history. */
    clipped: z.boolean().optional(),
    quotations: z.array(quotationSchema),
  }),
  approval_requested: z.object({
    after,
    call,
    grantId: idSchema,
    proposal: proposalSchema,
    /** Null when this call cannot be approved for always. */
    rule: ruleSchema.nullable(),
    expiresAt: timeSchema,
    /** The name that the change would be made under, if it shows one. */
    author: z.string().optional(),
  }),
  guardian_action_reviewed: z.object({ after, call, request: hashSchema, reason: z.string() }),
  approval_decided: z.object({ after, call, request: hashSchema, by: z.enum(["user", "yes", "rule", "clock"]) }),
  tool_execution_started: z.object({ after, call }),
  /** With `table`, its `call` names no real call, so the first release passes over it. */
  tool_result: z.object({ call, result: resultSchema, table: tableStepSchema.optional() }),
  /** The summary stands for all that entered the model's context up to `through`. */
  compaction: z.object({ after, through: countSchema, summary: z.string() }),
  turn_completed: z.object({ after }),
  turn_failed: z.object({ after, error: z.object({ code: z.string(), message: z.string(), remedy: remedySchema }) }),
} as const satisfies Record<EventType, z.ZodType>;

export type Content<T extends EventType> = z.infer<(typeof CONTENT_SCHEMAS)[T]>;
