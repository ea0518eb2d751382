// Expiry, Holds, deletion and the audit log. At start a server calls loadAuditKey, recordPolicy and purge, in that order.

export { tombstones } from "../schema/retention.ts";
export { loadAuditKey } from "./audit-key.ts";
export { type NewAuditRecord, recordAudit, recordRestore } from "./audit-log.ts";
export { clockDoubt, confirmClock } from "./clock.ts";
export { deleteConversation } from "./delete-conversation.ts";
export { expiresAt, isExpired, isHeld, now } from "./expiry.ts";
export { exportAudit } from "./export-audit.ts";
export { addHold, type Hold, listHolds, releaseHold } from "./holds.ts";
export { recordPolicy } from "./policy.ts";
export { listReceipts, proofs } from "./proofs.ts";
export { purge, sweep, vacuum } from "./purge.ts";
export { formerOwner } from "./receipts.ts";
export { resetAccount } from "./reset-account.ts";
