import { isDeepStrictEqual } from "node:util";
import { type Policy, policySchema } from "@junior-sealed/protocol";
import { eq } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { auditLog, recordedPolicy } from "../schema/retention.ts";
import { appendRecords, lockLog } from "./audit-log.ts";

/**
 * Puts `policy` in force and in the audit log, unless it is already the newest there. Its retention applies at once
 * to every Conversation, counted from that Conversation's last activity. Resolves to whether it was new.
 */
export async function recordPolicy(db: Database, policy: Policy): Promise<boolean> {
  return db.transaction(async (tx) => {
    const end = await lockLog(tx);
    const [current] = await tx
      .select({ record: auditLog.record, retentionSeconds: recordedPolicy.retentionSeconds })
      .from(recordedPolicy)
      .innerJoin(auditLog, eq(auditLog.position, recordedPolicy.position));
    const isSame =
      current?.retentionSeconds === policy.retentionSeconds &&
      isDeepStrictEqual(JSON.parse(current.record).policy, policySchema.parse(policy));
    if (isSame) return false;
    await appendRecords(tx, end, [{ kind: "policy", policy }]);
    // Only the holder of the log's lock writes this row, so it waits for nobody.
    const row = { retentionSeconds: policy.retentionSeconds, position: end.tree.size };
    await tx.insert(recordedPolicy).values(row).onConflictDoUpdate({ target: recordedPolicy.singleton, set: row });
    return true;
  });
}
