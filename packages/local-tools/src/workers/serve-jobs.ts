import { parentPort } from "node:worker_threads";
import type { ErrorCode } from "@junior-sealed/protocol";
import { explain } from "../failure.ts";

/** Tells the user how a job is getting on, and renews the job's allowance of work. */
export type Report = (progress: string) => void;

/** What a worker can do, by name. Input and result are copied between threads. */
export type Jobs = Record<string, (input: never, report: Report) => unknown>;

export interface JobRequest {
  job: string;
  input: unknown;
  subject: string;
}

export type JobReply =
  | { kind: "progress"; message: string }
  | { kind: "done"; result: unknown }
  | { kind: "failed"; code: ErrorCode; message: string };

/** The body of a `*-worker.ts` file: answers the pool's requests, one at a time. */
export function serveJobs(jobs: Jobs): void {
  // Parsers print warnings that quote the document.
  process.stdout.write = () => true;
  process.stderr.write = () => true;
  const reply = (message: JobReply): void => parentPort?.postMessage(message);
  parentPort?.on("message", async ({ job, input, subject }: JobRequest) => {
    try {
      const result = await jobs[job]?.(input as never, (message) => reply({ kind: "progress", message }));
      reply({ kind: "done", result });
    } catch (error) {
      const { code, message } = explain(error, subject);
      reply({ kind: "failed", code, message });
    }
  });
}
