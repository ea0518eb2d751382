// Reading, filling and exporting a Conversation's review table.
import { checkQuotationIn } from "@junior-sealed/local-tools";
import { JuniorError, type Quotation } from "@junior-sealed/protocol";
import { openTurn } from "@junior-sealed/replay";
import type { Agent } from "../agent.ts";
import type { Conversation } from "../conversation/conversation.ts";
import { stateOf } from "../conversation/history.ts";
import type { TurnOptions, TurnResult } from "../turn/turn.ts";
import { releasedTableIn } from "./released-table.ts";
import { type ReviewTable, tableIn } from "./table.ts";
import { type TableFormat, tableFile } from "./table-file.ts";

/** The first release checked a reply against every contract read so far, but a cell must be found in its own. */
async function checkedIn(file: string, quotation: Quotation, conversation: Conversation): Promise<Quotation> {
  if (!quotation.source || quotation.source.path === file) return quotation;
  const checked = await conversation
    .reader()
    .then(async (reader) => checkQuotationIn(await reader.readDocument(file), file, quotation.text))
    .catch(() => undefined);
  return { ...quotation, found: checked?.found ?? false, source: checked?.source, citation: "none" };
}

/** The Conversation's newest table, if it has one. */
export async function readReviewTable(conversation: Conversation): Promise<ReviewTable | undefined> {
  const newest = tableIn(stateOf(conversation.events));
  if (newest) return newest;
  const table = releasedTableIn(conversation.transcript());
  for (const { file, cells } of table?.rows ?? []) {
    for (const cell of cells) {
      if (cell) cell.quotations = await Promise.all(cell.quotations.map((one) => checkedIn(file, one, conversation)));
    }
  }
  return table;
}

async function requireReviewTable(conversation: Conversation): Promise<ReviewTable> {
  const table = await readReviewTable(conversation);
  if (table) return table;
  throw new JuniorError("invalid_arguments", "This Conversation has no review table. Start one first.");
}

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

/** The Conversation's table as a file, if policy allows an unsealed copy. */
export async function exportReviewTable(
  agent: Agent,
  conversationId: string,
  format: TableFormat,
): Promise<Uint8Array> {
  await agent.checkExportAllowed();
  return tableFile(await requireReviewTable(await agent.open(conversationId)), format);
}
