import type { AssistantPart, Stub } from "@junior-sealed/protocol";
import type { CallRef, CallResult, Content, Rule, Settings, TableCell, TablePlan } from "./content.ts";

export interface Approval extends Omit<Content<"approval_requested">, "after" | "call"> {
  eventHash: string;
  /** The granting device. A review or a decision counts only from it. */
  deviceId: string;
  review?: Stub<"guardian_action_reviewed"> & { reason: string };
  decision?: Stub<"approval_decided">["decision"];
}

export interface Call {
  ref: CallRef;
  /** The device whose model, or user, asked for it. */
  deviceId: string;
  toolCallId: string;
  toolName: string;
  input: unknown;
  approval?: Approval;
  started: boolean;
  result?: CallResult;
}

export interface Turn {
  /** The event that started it. */
  seq: number;
  /** The parked Turn that goes on waiting while the user's own read runs. */
  interrupts?: Turn;
  /** What the user asked, word for word. */
  request: string;
  /** The user's own tool call, which no model follows. */
  direct: boolean;
  /** Every device that asked for any of it. */
  authors: Set<string>;
  /** How many times the model has answered, and its newest answer. */
  steps: number;
  reply?: Content<"assistant_message">;
  /** The calls of the newest answer. */
  calls: Call[];
  /** History was compacted since the newest answer. */
  compacted: boolean;
  /** One of its events was cleared, so what has run cannot be known. */
  damaged: boolean;
  end?: { status: "completed" | "cancelled" | "failed"; error?: Content<"turn_failed">["error"] };
}

/** A part of the model's context that is kept or summarised whole. `seq` is the event that brought it in. */
export type Block = { seq: number } & (
  | { kind: "user" | "note"; text: string; time?: number }
  | ({ kind: "assistant"; calls: Call[] } & Pick<
      Content<"assistant_message">,
      "parts" | "usage" | "reasoningDropped" | "clipped"
    >)
  | { kind: "direct"; call: Call }
);

export interface StandingRule extends Rule {
  /** The answer that made it. */
  seq: number;
  deviceId: string;
  grantId: string;
}

export interface Table extends TablePlan {
  call: Call;
  /** The user's own call, not the model's. */
  direct: boolean;
  /** Why a row got no answer in this call, by its file's version. */
  failures: Map<string, string>;
}

/** All that follows from a Conversation's events. */
export interface ConversationState {
  /** How many events it has taken in. */
  length: number;
  /** The time of the first. */
  startedAt: number;
  settings: Settings;
  retentionSeconds: number;
  /** Messages that no Turn has taken up. */
  waiting: { seq: number; deviceId: string; text: string; note: boolean }[];
  /** The newest Turn, open or ended, and the `seq` of the newest event of any Turn. */
  turn?: Turn;
  lastTurnSeq: number | null;
  /** The newest Turn that ran beside a parked one. */
  aside?: Turn;
  rules: StandingRule[];
  /** The documents that tools have shown, which quotations are checked against. */
  documents: Set<string>;
  /** The newest review table. */
  table?: Table;
  /** Every cell of every table, by its file's version and then its question. None is asked twice. */
  cells: Map<string, Map<string, TableCell>>;
  summary?: { seq: number; text: string; time: number };
  blocks: Block[];
}

export function emptyState(): ConversationState {
  return {
    length: 0,
    startedAt: 0,
    settings: { title: "", grant: null, removedRules: [] },
    retentionSeconds: 0,
    waiting: [],
    lastTurnSeq: null,
    rules: [],
    documents: new Set(),
    cells: new Map(),
    blocks: [],
  };
}

export function openTurn(state: ConversationState): Turn | undefined {
  return state.turn?.end ? undefined : state.turn;
}

/** The open Turn's call of that name, if it still lacks a result. */
export function pendingCall(state: ConversationState, { eventHash, index }: CallRef): Call | undefined {
  const call = openTurn(state)?.calls[index];
  return call?.ref.eventHash === eventHash && !call.result ? call : undefined;
}

/** The words of a reply, without its reasoning or its calls. */
export function textOf(parts: AssistantPart[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}
