import { JuniorError, type Quotation } from "@junior-sealed/protocol";
import type { Conversation } from "../conversation/conversation.ts";
import { stateOf } from "../conversation/history.ts";
import { releasedTableIn } from "./released-table.ts";
import { type ReviewTable, tableIn } from "./table.ts";

/** The first release checked a reply against every contract read so far, but a cell must be borne out by its own. */
async function checkedIn(file: string, quotation: Quotation, conversation: Conversation): Promise<Quotation> {
  if (!quotation.source || quotation.source.path === file) return quotation;
  const checks = await conversation
    .reader()
    .then((reader) => reader.checkQuotations(`> “${quotation.text.replace(/\s+/g, " ")}”`, [file]))
    .catch(() => []);
  return { ...quotation, found: checks[0]?.found ?? false, source: checks[0]?.source, citation: "none" };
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

export async function requireReviewTable(conversation: Conversation): Promise<ReviewTable> {
  const table = await readReviewTable(conversation);
  if (table) return table;
  throw new JuniorError("invalid_arguments", "This Conversation has no review table. Start one first.");
}
