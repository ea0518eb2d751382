export type { KeptReceipt } from "@junior-sealed/client-vault";
export {
  type Device,
  type DeviceReport,
  inspectVault,
  passphraseProblem,
  type RestoreResult,
  type RotationOptions,
  type RotationResult,
  setVaultAside,
} from "@junior-sealed/client-vault";
export type * from "@junior-sealed/documents";
export type { FolderEntry, Library, QuestionSet, Skill, UndoChoice, UndoPlan } from "@junior-sealed/local-tools";
export type { CallResult, HistoryEvent, Rule, StandingRule, TranscriptItem } from "@junior-sealed/replay";
export type { Agent } from "./agent.ts";
export type { Conversation, ConversationOverview, ConversationSettings } from "./conversation/conversation.ts";
export type { ListedConversation, SearchResult } from "./conversation/listing.ts";
export { type Preferences, savedModelSchema } from "./device/preferences.ts";
export type { ModelDescription, SandboxStatus, Status } from "./device/status.ts";
export { runTrial, type Trial, type TrialStep } from "./device/trial.ts";
export type { OutgoingMessage, OwedRevocation } from "./device/unfinished.ts";
export { homeFrom, passphraseFrom, serverHomeFrom, withoutSecrets } from "./environment.ts";
export { skillMessage, skillsWith } from "./library/library.ts";
export { fenced, withoutEmbeds } from "./markdown.ts";
export { type Problem, problemOf } from "./problem.ts";
export { writeSamples } from "./samples.ts";
export {
  createAccount,
  type DeviceOptions,
  type JoinOptions,
  openAgent,
  openOrCreateAgent,
  pairWithCode,
  recoverWithKey,
} from "./set-up.ts";
export { conversationOfApproval } from "./turn/approvals.ts";
export {
  type Decision,
  type PendingApproval,
  SHUTDOWN,
  type TurnOptions,
  type TurnResult,
  type TurnUpdate,
} from "./turn/turn.ts";
export { describeCall, describeOutcome, describeQuotation, describeRule, isSoundQuotation } from "./wording.ts";
