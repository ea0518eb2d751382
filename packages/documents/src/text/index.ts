export * from "./look-alikes.ts";
export * from "./match.ts";
export * from "./places.ts";
export * from "./wording.ts";
