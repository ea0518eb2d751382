import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import type { TrialJobs } from "../test-support/trial-worker.ts";
import { WorkerPool } from "./worker-pool.ts";

const url = new URL("../test-support/trial-worker.ts", import.meta.url);
const subject = "Lease.pdf";

test("a job that never ends is stopped with one clear error", async () => {
  const pool = new WorkerPool<TrialJobs>(url, { workMs: 300 });
  await expect(pool.run("spin", undefined, { subject })).rejects.toMatchObject({
    code: "tool_timeout",
    message: expect.stringContaining("Lease.pdf needed more than 0.3 seconds"),
  });
});

test("a job that is kept from the processor is slow, not failed", async () => {
  const pool = new WorkerPool<TrialJobs>(url, { workMs: 2500 });
  expect(await pool.run("wait", 4000, { subject })).toBe("done");
});

test("a job that reports progress may outlast the cap on work", async () => {
  const pool = new WorkerPool<TrialJobs>(url, { workMs: 2500 });
  const progress: string[] = [];
  expect(await pool.run("plod", 33, { subject, onProgress: (message) => progress.push(message) })).toBe("done");
  expect(progress).toHaveLength(33);
});

test("a job that hoards memory outside the heap is stopped, and the next one runs", async () => {
  const pool = new WorkerPool<TrialJobs>(url, { size: 1, memoryMib: 150 });
  await expect(pool.run("hoard", undefined, { subject })).rejects.toMatchObject({ code: "file_too_large" });
  expect(await pool.run("thread", undefined, { subject })).toBeGreaterThan(0);
});

test("a sound job is not blamed for the memory that its neighbour took", async () => {
  const pool = new WorkerPool<TrialJobs>(url, { size: 2, memoryMib: 150 });
  const outcomes = await Promise.allSettled([
    pool.run("wait", 3000, { subject }),
    pool.run("hoard", undefined, { subject }),
  ]);
  expect(outcomes).toMatchObject([{ value: "done" }, { reason: { code: "file_too_large" } }]);
});

test("a worker that dies fails its own job and no other", async () => {
  const pool = new WorkerPool<TrialJobs>(url, { size: 1 });
  const [died, ...others] = await Promise.allSettled(
    (["exit", "thread", "thread"] as const).map((job) => pool.run(job, undefined, { subject })),
  );
  expect(died).toMatchObject({ status: "rejected", reason: { code: "tool_failed" } });
  expect(others[0]).toMatchObject({ status: "fulfilled" });
  expect(others[1]).toEqual(others[0]);
});

test("cancelling ends a running job, and a waiting one without its turn coming", async () => {
  const pool = new WorkerPool<TrialJobs>(url, { size: 1 });
  const [first, second] = [new AbortController(), new AbortController()];
  const started = Promise.withResolvers();
  const running = pool.run("spin", undefined, { subject, signal: first.signal, onProgress: started.resolve });
  const waiting = pool.run("spin", undefined, { subject, signal: second.signal });
  await started.promise;
  second.abort();
  await expect(waiting).rejects.toMatchObject({ code: "cancelled" });
  first.abort();
  await expect(running).rejects.toMatchObject({ code: "cancelled" });
  expect(await pool.run("thread", undefined, { subject })).toBeGreaterThan(0);
});

test("what a library prints or throws is never seen, and an idle worker lets the process end", () => {
  const script = `
    const { WorkerPool } = await import(${JSON.stringify(new URL("./worker-pool.ts", import.meta.url))});
    const pool = new WorkerPool(new URL(${JSON.stringify(url)}));
    await pool.run("fail", "the price is secret", { subject: "Lease.pdf" }).catch((error) => console.log(error.message));
    setTimeout(() => process.exit(9), 15_000).unref();`;
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    encoding: "utf8",
  });
  expect(status).toBe(0);
  expect(stdout).toContain("Lease.pdf: an unexpected error occurred");
  expect(stdout + stderr).not.toContain("secret");
});
