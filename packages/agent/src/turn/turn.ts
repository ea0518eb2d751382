// What a caller gives to a Turn and gets back, and what the steps of a running Turn share.

import type { Library, Toolbox } from "@junior-sealed/local-tools";
import type {
  EventType,
  Mode,
  Policy,
  Problem,
  Proposal,
  Quotation,
  Stub,
  ToolDefinition,
} from "@junior-sealed/protocol";
import type { CallResult, Content, ConversationState, Rule } from "@junior-sealed/replay";
import type { ChosenModel } from "../device/model-route.ts";

export type Decision = "once" | "always" | "denied";

/** A write or a command that waits for the user. */
export interface PendingApproval {
  id: string;
  conversationId: string;
  tool: string;
  proposal: Proposal;
  /** What "always" would allow. Null when this can only be approved once. */
  rule: Rule | null;
  /** Why the guardian wants a person to look. */
  caution?: string;
  expiresAt: number;
  /** The granting device, which alone can answer. */
  deviceId: string;
}

/** What happens during a Turn, as it happens. `callId` is unique within the Conversation. */
export type TurnUpdate =
  | { kind: "text"; text: string }
  | { kind: "reply"; text: string; quotations: Quotation[] }
  | { kind: "tool-start"; callId: string; toolName: string; input: unknown }
  | { kind: "tool-end"; callId: string; toolName: string; input: unknown; result: CallResult }
  | { kind: "progress"; message: string };

/** The reason to abort with when the process is ending. A Turn that waits for an approval then parks, uncancelled. */
export const SHUTDOWN = "shutdown";

export interface TurnOptions {
  /** Stops the Turn, keeping what was said so far. */
  signal?: AbortSignal;
  onUpdate?: (update: TurnUpdate) => void;
  /** Asks the user. Without it, or when it gives undefined, the Turn parks. */
  onApproval?: (approval: PendingApproval) => Promise<Decision | undefined>;
  /** Approves without asking, unless policy forbids that or the guardian wants a person. */
  yes?: boolean;
}

export interface TurnResult {
  conversationId: string;
  status: "completed" | "awaiting_approval" | "awaiting_device" | "cancelled" | "failed";
  /** The model's newest words in this Turn, whole or cut short. */
  reply: string;
  quotations: Quotation[];
  error?: Problem;
  approval?: PendingApproval;
  /** The result of the user's own tool call, when the Turn was one. */
  toolResult?: CallResult;
}

/** All that the steps of a Turn work with, while its lease is held. */
export interface TurnRun extends Omit<TurnOptions, "signal"> {
  conversationId: string;
  deviceId: string;
  policy: Policy;
  /** The user's name, as on tracked changes. */
  author: string;
  /** Always up to date with this run's own appends. */
  state(): ConversationState;
  /** Resolves once the event is committed. It adds `after` itself. */
  append<T extends EventType>(type: T, stub: Stub<T>, content: Omit<Content<T>, "after">): Promise<void>;
  isRevoked(deviceId: string): boolean;
  /** This device's folder, if it has one for the Conversation. */
  folder?: { grantId: string; toolbox: Toolbox };
  /** What the model is told of the folder, wherever that is. */
  mode?: Mode;
  /** Undefined when this device has none set. */
  library?: Library;
  tools: ToolDefinition[];
  /** Rejects when no model is set, or policy refuses it. */
  model(): Promise<ChosenModel>;
  signal: AbortSignal;
}
