export type { CallResult, Content, Rule, Settings, TableCell, TablePlan, TableStep } from "./content.ts";
export { type CompactionPlan, dayOf, estimateTokens, modelContext, planCompaction } from "./context.ts";
export { fold, stillFits } from "./fold.ts";
export { decodeEvent, draftOf, type HistoryEvent } from "./history-event.ts";
export { type Circumstances, nextStep, type Step } from "./next-step.ts";
export {
  type Approval,
  type Call,
  type ConversationState,
  openTurn,
  type StandingRule,
  type Table,
  type Turn,
  textOf,
} from "./state.ts";
export { type ToolItem, type TranscriptItem, transcriptOf } from "./transcript.ts";
