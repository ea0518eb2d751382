import type { KeptReceipt } from "@junior-sealed/agent";
import type { Command } from "commander";
import { command, iso } from "../command.ts";
import { localTime, type Output, table } from "../terminal/output.ts";
import { withAgent } from "../this-device.ts";

/** For someone who works alone. */
export const WHOLE_FOLDER_NOTICE =
  "A backup of the whole of JUNIOR_HOME also holds the erasure key, and is not reached.";

/** What a backup can still open of a deleted Conversation. */
export function describeErasure(receipt: KeptReceipt | undefined): string {
  if (!receipt?.reach || receipt.reach === "none") return "not reached by erasure, so a backup may still open it";
  if (receipt.erasedAt === null) return "not erased yet; `junior-sealed status` says how soon";
  const limit = receipt.reach === "since_rotation" ? ", except in copies from before your keys were rotated" : "";
  return `unrecoverable since ${localTime(receipt.erasedAt)}${limit}`;
}

export function addReceiptsCommand(program: Command, output: Output): void {
  command(program, "receipts", "List the verified Receipts of your deleted Conversations", "receipts").action(() =>
    withAgent(output, async (agent) => {
      const receipts = await agent.receipts();
      const rows = receipts.map((receipt) => [
        receipt.conversationId,
        localTime(receipt.time),
        receipt.reason,
        describeErasure(receipt),
      ]);
      output.result(
        receipts.map(({ conversationId, reason, time, erasedAt, reach }) => ({
          conversationId,
          reason,
          time: iso(time),
          erasedAt: iso(erasedAt),
          reach,
        })),
        rows.length ? table([["CONVERSATION", "DELETED", "WHY", "BACKUPS"], ...rows]) : ["Nothing has been deleted."],
      );
    }),
  );
}
