import { openTurn } from "@junior-sealed/replay";
import type { Conversation } from "../conversation/conversation.ts";
import { stateOf } from "../conversation/history.ts";
import type { TurnOptions, TurnResult } from "../turn/turn-options.ts";
import { requireReviewTable } from "./read-table.ts";

/** Fills the gaps of the Conversation's table, and a new column for each of `more`. No answered cell is asked again. */
export async function fillReviewTable(
  conversation: Conversation,
  { more = [], ...options }: TurnOptions & { more?: string[] } = {},
): Promise<TurnResult> {
  const { questions, rows } = await requireReviewTable(conversation);
  const state = stateOf(conversation.events);
  const call = state.table?.call;
  // What follows an interrupted table, such as the model's answer or the file to save, goes on too.
  if (more.length === 0 && call && !call.result && openTurn(state)?.calls.includes(call))
    return conversation.resume(options);
  const paths = rows.map(({ file }) => file);
  return conversation.callTool("reviewTable", { questions: [...questions, ...more], paths }, options);
}
