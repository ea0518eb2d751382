export { compareDrafts } from "./compare-drafts.ts";
export * from "./describe.ts";
export { type Draft, redlineDrafts } from "./redline-drafts.ts";
