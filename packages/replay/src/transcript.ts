// History as a person reads it. It needs no earlier events, so it also works on the newest page alone.
import type { Proposal, Quotation, Remedy, Stub } from "@junior-sealed/protocol";
import type { CallRef, CallResult } from "./content.ts";
import type { HistoryEvent } from "./history-event.ts";
import { textOf } from "./state.ts";

export interface ToolItem {
  kind: "tool";
  toolName: string;
  input: unknown;
  approval?: { proposal: Proposal; decision?: Stub<"approval_decided">["decision"] };
  result?: CallResult & { seq: number };
}

export type TranscriptItem = { seq: number; deviceId: string; time: number } & (
  | { kind: "user"; text: string }
  | { kind: "assistant"; text: string; model: string; quotations: Quotation[] }
  | ToolItem
  | { kind: "notice"; text: string; code?: string; remedy?: Remedy }
);

export function transcriptOf(events: readonly HistoryEvent[]): TranscriptItem[] {
  const items: TranscriptItem[] = [];
  const tools = new Map<string, ToolItem>();
  const keyOf = ({ eventHash, index }: CallRef): string => `${eventHash}.${index}`;
  const askers = new Map<ToolItem, string>();

  for (const event of events) {
    const { seq, deviceId, time, eventHash } = event;
    const at = { seq, deviceId, time };
    const addTool = ({ toolName, input }: Pick<ToolItem, "toolName" | "input">, index: number): void => {
      const item = { ...at, kind: "tool", toolName, input } as const;
      tools.set(keyOf({ eventHash, index }), item);
      items.push(item);
    };
    const notice = (text: string): number => items.push({ ...at, kind: "notice", text });
    if (event.content === null) {
      notice("An entry that could not be opened was cleared here, with the owner's consent.");
      continue;
    }
    const tool = "call" in event.content ? tools.get(keyOf(event.content.call)) : undefined;

    if (event.type === "user_message") {
      if (event.content.note) notice(event.content.text.replace(/^\[|\]$/g, ""));
      else items.push({ ...at, kind: "user", text: event.content.text });
    } else if (event.type === "assistant_message") {
      const { parts, model, quotations } = event.content;
      if (textOf(parts).trim()) items.push({ ...at, kind: "assistant", text: textOf(parts), model, quotations });
      parts.filter((part) => part.type === "tool-call").forEach(addTool);
    } else if (event.type === "turn_started" && event.content.directCall) {
      addTool(event.content.directCall, 0);
    } else if (event.type === "approval_requested" && tool) {
      tool.approval = { proposal: event.content.proposal };
      askers.set(tool, deviceId);
    } else if (event.type === "approval_decided" && tool?.approval && askers.get(tool) === deviceId) {
      tool.approval.decision ??= event.stub.decision;
    } else if (event.type === "tool_result" && tool) {
      tool.result ??= { ...event.content.result, seq };
    } else if (event.type === "compaction") {
      notice("Earlier messages were summarised to fit the model. Nothing was deleted.");
    } else if (event.type === "history_restored") {
      notice("The server was restored from a backup, and the messages that followed here were lost.");
    } else if (event.type === "turn_failed") {
      const { message: text, ...error } = event.content.error;
      items.push({ ...at, kind: "notice", text, ...error });
    }
  }
  return items;
}
