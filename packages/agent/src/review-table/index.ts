// A review table is one call of the `reviewTable` tool, whose plan and rows are events of the Conversation. So it is
// sealed, survives a restart, reaches the user's other devices and expires, with no store of its own.
export { exportReviewTable, fillReviewTable, readReviewTable } from "./conversation-table.ts";
export type { ReviewCell, ReviewRow, ReviewTable } from "./table.ts";
