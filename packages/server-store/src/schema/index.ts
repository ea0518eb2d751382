export * from "./access.ts";
export * from "./accounts.ts";
export * from "./columns.ts";
export * from "./conversations.ts";
export * from "./erasure.ts";
export * from "./retention.ts";
export * from "./upkeep.ts";
