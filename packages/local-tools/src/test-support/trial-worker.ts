import { threadId } from "node:worker_threads";
import { serveJobs } from "../workers/serve-jobs.ts";

const jobs = {
  thread: (): number => threadId,
  spin(_: undefined, report: (progress: string) => void): void {
    report("spinning");
    for (;;);
  },
  /** Works for `steps` tenths of a second, reporting each. */
  plod(steps: number, report: (progress: string) => void): string {
    for (let step = 0; step < steps; step++) {
      report(`step ${step}`);
      for (const end = performance.now() + 100; performance.now() < end; );
    }
    return "done";
  },
  wait(ms: number): string {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    return "done";
  },
  /** Takes up to 1 GiB outside the heap, then waits. */
  hoard(): void {
    const buffers = Array.from({ length: 256 }, () => Buffer.alloc(4 * 2 ** 20, 1));
    while (buffers.length > 0);
  },
  fail(secret: string): void {
    console.log(secret);
    console.error(secret);
    throw new Error(secret);
  },
  exit: (): void => process.exit(1),
};

export type TrialJobs = typeof jobs;

serveJobs(jobs);
