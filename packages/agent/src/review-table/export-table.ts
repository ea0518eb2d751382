import type { Agent } from "../agent.ts";
import { requireReviewTable } from "./read-table.ts";
import { type TableFormat, tableFile } from "./table-file.ts";

/** The Conversation's table as a file, if policy allows an unsealed copy. */
export async function exportReviewTable(
  agent: Agent,
  conversationId: string,
  format: TableFormat,
): Promise<Uint8Array> {
  await agent.checkExportAllowed();
  return tableFile(await requireReviewTable(await agent.open(conversationId)), format);
}
