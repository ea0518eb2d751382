// The one transition function: every device that reads the same events reaches the same state.
import { type Draft, needsLease } from "@junior-sealed/protocol";
import type { TableStep } from "./content.ts";
import { type HistoryEvent, parseContent } from "./history-event.ts";
import { type Call, type ConversationState, emptyState, openTurn, pendingCall, type Turn } from "./state.ts";

const STOPPED = "[That request was stopped before it was finished. Do not go on with it unless asked again.]";
const TOO_LONG = "[A message here was too long for you to read, and was left out.]";
const GAP =
  "[Part of the history was lost here. Calls shown as not run may have run, and files may have changed. Check first.]";

function endTurn(state: ConversationState, turn: Turn, end: Turn["end"]): void {
  turn.end = end;
  if (turn.interrupts) Object.assign(state, { turn: turn.interrupts, aside: turn });
}

function noteGap(state: ConversationState, seq: number): void {
  for (let turn = openTurn(state); turn; turn = turn.interrupts) turn.damaged = true;
  state.blocks.push({ seq, kind: "note", text: GAP });
}

/** A message that was too long for the model would make every later request too long as well. */
function forgetLastMessage(state: ConversationState): void {
  const seq = state.blocks.findLast(({ kind }) => kind === "user")?.seq;
  state.blocks = state.blocks.map((block) =>
    block.seq === seq && block.kind === "user" ? { seq, kind: "note", text: TOO_LONG } : block,
  );
}

function startTurn(
  state: ConversationState,
  { seq, eventHash, deviceId, time, content }: HistoryEvent<"turn_started">,
): void {
  const { messages = [], directCall } = content ?? {};
  const taken = state.waiting.filter((message) => messages.includes(message.seq));
  // An earlier message that this Turn passes over came from another device. The user has moved on from it.
  state.waiting = state.waiting.filter((message) => messages.every((chosen) => message.seq > chosen));
  const retried = taken.length === 0 && !directCall ? state.turn : undefined;
  if (!retried && state.turn?.end?.error?.remedy?.kind === "send-less") forgetLastMessage(state);
  if (!retried && state.turn?.end && state.turn.end.status !== "completed")
    state.blocks.push({ seq, kind: "note", text: STOPPED });
  const turn: Turn = {
    seq,
    interrupts: directCall && openTurn(state),
    request: retried?.request ?? taken.flatMap(({ text, note }) => (note ? [] : text)).join("\n\n"),
    direct: directCall !== undefined,
    authors: new Set([deviceId, ...taken.map((message) => message.deviceId), ...(retried?.authors ?? [])]),
    steps: 0,
    calls: [],
    compacted: false,
    damaged: false,
  };
  state.turn = turn;
  for (const { text, note } of taken) state.blocks.push({ seq, kind: note ? "note" : "user", text, time });
  if (!directCall) return;
  const call = { ref: { eventHash, index: 0 }, deviceId, toolCallId: "", ...directCall, started: false };
  turn.request = `Run ${directCall.toolName} with ${JSON.stringify(directCall.input)}`;
  turn.calls = [call];
  state.blocks.push({ seq, kind: "direct", call });
}

function takeReply(state: ConversationState, turn: Turn, event: HistoryEvent<"assistant_message">): void {
  const { seq, eventHash, deviceId, content } = event;
  if (!content) return;
  const calls = content.parts
    .filter((part) => part.type === "tool-call")
    .map(({ toolCallId, toolName, input }, index): Call => {
      return { ref: { eventHash, index }, deviceId, toolCallId, toolName, input, started: false };
    });
  Object.assign(turn, { steps: turn.steps + 1, reply: content, calls, compacted: false });
  turn.authors.add(deviceId);
  const { parts, usage, reasoningDropped, clipped } = content;
  state.blocks.push({ seq, kind: "assistant", parts, calls, usage, reasoningDropped, clipped });
}

type CallEvent = HistoryEvent<
  "approval_requested" | "guardian_action_reviewed" | "approval_decided" | "tool_execution_started" | "tool_result"
>;

function advanceTable(state: ConversationState, { of, plan, row }: TableStep): void {
  const call = pendingCall(state, of);
  if (!call) return;
  if (plan) state.table = { ...plan, call, direct: state.turn?.direct ?? false, failures: new Map() };
  if (!row) return;
  const cells = state.cells.get(row.version) ?? new Map();
  state.cells.set(row.version, cells);
  for (const cell of row.cells) cells.set(cell.question, cell);
  if (row.error !== undefined) state.table?.failures.set(row.version, row.error);
}

function advanceCall(state: ConversationState, event: CallEvent): void {
  const call = event.content && pendingCall(state, event.content.call);
  if (!call || !event.content) return;
  const { eventHash, deviceId, seq } = event;
  const { approval } = call;
  if (event.type === "approval_requested") {
    const { grantId, proposal, rule, expiresAt, author } = event.content;
    call.approval = { eventHash, deviceId, grantId, proposal, rule, expiresAt, author };
  } else if (event.type === "tool_execution_started") {
    call.started = true;
  } else if (event.type === "tool_result") {
    call.result = event.content.result;
    for (const path of call.result.documents ?? []) state.documents.add(path);
  } else if (approval?.eventHash === event.content.request && approval.deviceId === deviceId && !approval.decision) {
    // Only the device that asked can answer, only about this very request, and only once.
    if (event.type === "guardian_action_reviewed") {
      approval.review ??= { ...event.stub, reason: event.content.reason };
      return;
    }
    approval.decision = event.stub.decision;
    const { rule, grantId } = approval;
    const refused = approval.review?.verdict === "deny" || event.time >= approval.expiresAt;
    if (approval.decision === "always" && rule && !refused) state.rules.push({ ...rule, seq, deviceId, grantId });
  }
}

function apply(state: ConversationState, event: HistoryEvent): void {
  state.length = event.seq + 1;
  if (event.seq === 0) state.startedAt = event.time;
  if (needsLease(event.type)) state.lastTurnSeq = event.seq;
  if (event.type === "turn_started") startTurn(state, event);
  const turn = openTurn(state);
  if (event.content === null) noteGap(state, event.seq);
  switch (event.type) {
    case "conversation_created":
    case "settings_changed":
      state.retentionSeconds = event.stub.retentionSeconds;
      state.settings = event.content ?? state.settings;
      // Gone for good, so a stale copy of the settings cannot bring a rule back. What was cleared may have removed any.
      state.rules = state.rules.filter(({ seq }) => event.content && !event.content.removedRules.includes(seq));
      return;
    case "user_message": {
      const { seq, deviceId, content } = event;
      if (content) state.waiting.push({ seq, deviceId, text: content.text, note: content.note === true });
      return;
    }
    case "history_restored":
      // A call that looks unstarted may have run in the events that were lost, and a rule may have been removed there.
      noteGap(state, event.seq);
      state.rules = [];
      return;
    case "turn_started":
      return;
    case "assistant_message":
      if (turn) takeReply(state, turn, event);
      return;
    case "compaction": {
      if (!turn || !event.content) return;
      const { through, summary } = event.content;
      state.summary = { seq: event.seq, text: summary, time: event.time };
      state.blocks = state.blocks.filter(({ seq }) => seq > through);
      turn.compacted = true;
      return;
    }
    case "turn_completed":
      if (turn) endTurn(state, turn, { status: "completed" });
      return;
    case "turn_failed": {
      const status = event.stub.reason === "cancelled" ? "cancelled" : "failed";
      if (turn) endTurn(state, turn, { status, error: event.content?.error });
      return;
    }
    default:
      if (event.type === "tool_result" && event.content?.table) advanceTable(state, event.content.table);
      else advanceCall(state, event);
  }
}

/** The state after `events`. Given the state of an earlier prefix, it updates that one with only what is new. */
export function fold(events: readonly HistoryEvent[], state: ConversationState = emptyState()): ConversationState {
  for (const event of events.slice(state.length)) apply(state, event);
  return state;
}

/** Whether a draft from the outbox still fits, after a lost race or a crash. */
export function stillFits(draft: Draft, state: ConversationState): boolean {
  const content = parseContent(draft.type, draft.content);
  if ("after" in content) return content.after === state.lastTurnSeq;
  if ("table" in content && content.table) return pendingCall(state, content.table.of) !== undefined;
  // Parallel reads finish in any order, so a result only needs its call to be waiting.
  return "call" in content ? pendingCall(state, content.call) !== undefined : true;
}
