// Replies and tool calls as session updates, the same live and on a reload.
import type { SessionUpdate, ToolCall, ToolCallContent, ToolKind } from "@agentclientprotocol/sdk";
import {
  type CallResult,
  describeCall,
  describeQuotation,
  fenced,
  isSoundQuotation,
  type TranscriptItem,
  withoutEmbeds,
} from "@junior-sealed/agent";
import type { Quotation, ToolName } from "@junior-sealed/protocol";
import { excerptOf } from "../terminal/turn-view.ts";

const KINDS = new Map<string, ToolKind>(
  Object.entries({
    readFile: "read",
    listDir: "read",
    findFiles: "search",
    grep: "search",
    searchPassages: "search",
    listChanges: "read",
    checkDocument: "read",
    answerChanges: "edit",
    prepareToSend: "edit",
    redactFile: "edit",
    reviewTable: "read",
    compareFiles: "read",
    writeFile: "edit",
    editFile: "edit",
    bash: "execute",
  } satisfies Record<ToolName, ToolKind>),
);

export function plainContent(text: string): ToolCallContent {
  return { type: "content", content: { type: "text", text: fenced(text) } };
}

export function agentText(text: string, before?: string): SessionUpdate {
  return { sessionUpdate: "agent_message_chunk", content: { type: "text", text: withoutEmbeds(text, before) } };
}

export function pendingCall(toolCallId: string, call: { toolName: string; input: unknown }): ToolCall {
  const title = withoutEmbeds(describeCall(call));
  return { toolCallId, title, kind: KINDS.get(call.toolName) ?? "other", status: "pending", rawInput: call.input };
}

export function outcomeOf({ status, text }: CallResult): {
  status: "completed" | "failed";
  content: ToolCallContent[];
} {
  return { status: status === "ok" ? "completed" : "failed", content: [plainContent(text)] };
}

/** What follows a reply's own words: a mark for each quotation, and a break before whatever comes next. */
export function replyEnding(quotations: Quotation[]): string {
  const marks = quotations.map((quotation) => {
    const sound = isSoundQuotation(quotation);
    const line = `“${excerptOf(quotation)}” ${describeQuotation(quotation)}`.replace(/[\\`*_[\]~]/g, "\\$&");
    return `- ${sound ? "✓" : "⚠"} ${line}\n`;
  });
  return marks.length > 0 ? `\n\n**Quotations**\n\n${marks.join("")}\n` : "\n\n";
}

export function replayOf(transcript: TranscriptItem[]): SessionUpdate[] {
  return transcript.map((item, index): SessionUpdate => {
    switch (item.kind) {
      case "user":
        return { sessionUpdate: "user_message_chunk", content: { type: "text", text: withoutEmbeds(item.text) } };
      case "assistant":
        return agentText(item.text + replyEnding(item.quotations));
      case "notice":
        return agentText(`*${item.text}*\n\n`);
      default: {
        const outcome = item.result && outcomeOf(item.result);
        return { sessionUpdate: "tool_call", ...pendingCall(`history-${item.seq}-${index}`, item), ...outcome };
      }
    }
  });
}
