import { type Context, createContext, Script } from "node:vm";
import { hasCode, JuniorError } from "@junior-sealed/protocol";
import { WorkerPool, workerUrl } from "../workers/worker-pool.ts";
import { type PatternJobs, patternJobs } from "./pattern-jobs.ts";

const MAIN_THREAD_MS = 50;
const WORKER_MS = 5000;

const pool = new WorkerPool<PatternJobs>(workerUrl("pattern-worker", import.meta.url), { workMs: WORKER_MS });
const callWork = new Script("work(input)");
let scope: Context | undefined;

/**
 * Runs a pattern without ever freezing the app. Nearly every job ends in a few milliseconds, less than copying
 * its text to a worker would take. So it is tried here first, and V8 interrupts it if it has to move.
 */
export async function runPattern<Name extends keyof PatternJobs>(
  job: Name,
  input: Parameters<PatternJobs[Name]>[0],
  signal: AbortSignal | undefined,
): Promise<ReturnType<PatternJobs[Name]>> {
  scope ??= createContext();
  try {
    // Passed as data. V8 puts a function that is assigned to a property among its long-lived objects, so one that
    // held the input would keep every text of a search in memory until the next full garbage collection.
    Object.assign(scope, { work: patternJobs[job], input });
    return callWork.runInContext(scope, { timeout: MAIN_THREAD_MS });
  } catch {
    // Too slow for this thread. Any other failure recurs below, and is reported there.
  } finally {
    scope.input = undefined;
  }
  try {
    return await pool.run(job, input, { subject: "The pattern", signal });
  } catch (error) {
    if (!hasCode(error, "tool_timeout")) throw error;
    throw new JuniorError(
      "tool_timeout",
      `The pattern needed over ${WORKER_MS / 1000} seconds of work and was stopped. Use a simpler one, with fewer wildcards and no repeat inside a repeat.`,
    );
  }
}
