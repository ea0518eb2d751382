import type { ModelReply, ServerErrorCode } from "@junior-sealed/protocol";

export type Job = "purge" | "sweep" | "vacuum" | "erasure" | "notices";

/** Where the server counts. It is told route patterns and words from fixed lists, and never an id. */
export interface Meter {
  request(request: { method: string; route: string; status: number }, ms: number, refusal?: ServerErrorCode): void;
  relayed(reply: Pick<ModelReply, "finish" | "error">, tokens: number): void;
  job(job: Job, outcome: "ok" | "failed"): void;
}

export const NO_METER: Meter = { request() {}, relayed() {}, job() {} };
