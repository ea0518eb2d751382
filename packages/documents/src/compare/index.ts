export { compareDrafts } from "./compare-drafts.ts";
export { describeComparison, describePieces, describePlace } from "./describe.ts";
export { type Draft, redlineDrafts } from "./redline-drafts.ts";
