import { availableParallelism, totalmem } from "node:os";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import { JuniorError } from "@junior-sealed/protocol";
import { cancelled, explain, throwIfCancelled } from "../failure.ts";
import type { CallOptions } from "../toolbox-api.ts";
import type { JobReply, JobRequest, Jobs } from "./serve-jobs.ts";

const IDLE_MS = 20_000;
const CHECK_MS = 50;
/** A job that uses no processor for this long is waiting on a disk or network drive that has stopped answering. */
const STALL_MS = 300_000;

export interface PoolOptions {
  size: number;
  /**
   * How much processor time a job may use without finishing or reporting progress. The time on the wall does not
   * count, so a busy or sleeping laptop makes a job slower and never makes it fail.
   */
  workMs: number;
  memoryMib: number;
}

/** One thread a core, as long as each can have a gibibyte. */
const THREADS = Math.max(1, Math.min(availableParallelism(), Math.floor(totalmem() / 2 ** 30) - 2));
const DEFAULTS: PoolOptions = { size: THREADS, workMs: 120_000, memoryMib: 1536 };

/** The jobs that are running in any pool. They share the process's processor time and memory. */
let jobsInProcess = 0;

export interface JobOptions extends CallOptions {
  /** What the job works on, such as a file's path. It starts the message of a job that is stopped. */
  subject: string;
}

/** The worker file `NAME.ts` beside a module, or `NAME.js` once built. */
export function workerUrl(name: string, besideModule: string): URL {
  return new URL(`./${name}${extname(new URL(besideModule).pathname)}`, besideModule);
}

/** Runs the jobs of one `*-worker.ts` file under caps on work and memory. Threads start on demand and end when idle. */
export class WorkerPool<Served extends Jobs> {
  readonly #url: URL;
  readonly #options: PoolOptions;
  readonly #idle = new Map<Worker, NodeJS.Timeout>();
  readonly #waiting = new Set<() => void>();
  #running = 0;
  /** Settles when the jobs that are being tried again alone have ended. */
  #retries: Promise<unknown> = Promise.resolve();

  constructor(url: URL, options: Partial<PoolOptions> = {}) {
    this.#url = url;
    this.#options = { ...DEFAULTS, ...options };
  }

  /** Rejects with a JuniorError, whatever went wrong. */
  async run<Name extends keyof Served & string>(
    job: Name,
    input: Parameters<Served[Name]>[0],
    options: JobOptions,
  ): Promise<Awaited<ReturnType<Served[Name]>>> {
    const request = { job, input, subject: options.subject };
    await this.#takeTurn(options.signal);
    try {
      return (await this.#attempt(request, options)) as Awaited<ReturnType<Served[Name]>>;
    } catch (error) {
      if (!(error instanceof OutOfMemory && error.hadCompany)) throw error;
    } finally {
      this.#passTurn();
    }
    // Memory is measured for the whole process, so another job may be the one that took it.
    const retry = this.#retries.then(() => this.#attemptAlone(request, options));
    this.#retries = retry.catch(() => {});
    return (await retry) as Awaited<ReturnType<Served[Name]>>;
  }

  async #attemptAlone(request: JobRequest, options: JobOptions): Promise<unknown> {
    const turns = await Promise.allSettled(
      Array.from({ length: this.#options.size }, () => this.#takeTurn(options.signal)),
    );
    try {
      return await this.#attempt(request, options);
    } finally {
      for (const { status } of turns) if (status === "fulfilled") this.#passTurn();
    }
  }

  async #attempt(request: JobRequest, options: JobOptions): Promise<unknown> {
    throwIfCancelled(options.signal);
    const worker = this.#takeWorker();
    const reply = await supervise(worker, request, { ...this.#options, ...options }).catch(async (error: unknown) => {
      const ended = worker.terminate();
      // Its memory must be free before the next job's is measured.
      if (error instanceof OutOfMemory) await ended;
      throw explain(error, options.subject);
    });
    this.#rest(worker);
    if (reply.kind === "failed") throw new JuniorError(reply.code, reply.message);
    return reply.result;
  }

  async #takeTurn(signal: AbortSignal | undefined): Promise<void> {
    throwIfCancelled(signal);
    if (this.#running < this.#options.size) {
      this.#running++;
      return;
    }
    await new Promise<void>((resolve, reject) => {
      const start = (): void => {
        signal?.removeEventListener("abort", leave);
        resolve();
      };
      const leave = (): void => {
        this.#waiting.delete(start);
        reject(cancelled());
      };
      this.#waiting.add(start);
      signal?.addEventListener("abort", leave, { once: true });
    });
  }

  #passTurn(): void {
    const [next] = this.#waiting;
    if (next) {
      this.#waiting.delete(next);
      next();
    } else {
      this.#running--;
    }
  }

  #takeWorker(): Worker {
    const [idle] = this.#idle.keys();
    if (idle) {
      this.#forget(idle);
      return idle;
    }
    const worker = new Worker(this.#url, {
      execArgv: [],
      // Never read, so nothing that a library prints while it loads reaches a log.
      stdout: true,
      stderr: true,
      resourceLimits: {
        // Above our own cap, which should act first: V8 can abort the whole process at its limit.
        maxOldGenerationSizeMb: this.#options.memoryMib + 256,
        // Left alone, this grows to some hundreds of MiB in every busy thread.
        maxYoungGenerationSizeMb: 24,
      },
    });
    // A library's stray failure after its job must not take the process down.
    worker.on("error", () => this.#forget(worker)).on("exit", () => this.#forget(worker));
    return worker;
  }

  #rest(worker: Worker): void {
    const retire = (): void => {
      this.#forget(worker);
      void worker.terminate();
    };
    worker.unref();
    this.#idle.set(worker, setTimeout(retire, IDLE_MS).unref());
  }

  #forget(worker: Worker): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
  }
}

class OutOfMemory extends JuniorError {
  /** Whether other jobs ran beside it at any time. */
  readonly hadCompany: boolean;

  constructor(subject: string, memoryMib: number, hadCompany: boolean) {
    super(
      "file_too_large",
      `${subject} needed more than ${memoryMib} MiB of memory and was stopped. Split it into smaller files.`,
    );
    this.hadCompany = hadCompany;
  }
}

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Waits for one job's answer. Rejects when the worker can no longer be trusted to give one. */
function supervise(
  worker: Worker,
  request: JobRequest,
  { subject, signal, onProgress, workMs, memoryMib }: PoolOptions & JobOptions,
): Promise<Exclude<JobReply, { kind: "progress" }>> {
  let release = (): void => {};
  jobsInProcess++;

  return new Promise<Exclude<JobReply, { kind: "progress" }>>((resolve, reject) => {
    // A heap limit misses buffers and WebAssembly memory, so the growth of the whole process is watched.
    const ceiling = process.memoryUsage.rss() + memoryMib * 2 ** 20;
    let [used, idleChecks, hadCompany] = [0, 0, false];
    let last = { processor: processorMs(), wall: performance.now() };
    const check = (): void => {
      const now = { processor: processorMs(), wall: performance.now() };
      // Node 20 cannot time one thread, so each running job is charged an equal share, of one core at most.
      const share = Math.min((now.processor - last.processor) / jobsInProcess, now.wall - last.wall);
      last = now;
      used += share;
      idleChecks = share < 1 ? idleChecks + 1 : 0;
      hadCompany ||= jobsInProcess > 1;
      if (process.memoryUsage.rss() > ceiling) reject(new OutOfMemory(subject, memoryMib, hadCompany));
      if (used > workMs) {
        const need = `${workMs / 1000} seconds of the processor's full attention`;
        reject(
          new JuniorError(
            "tool_timeout",
            `${subject} needed more than ${need} and was stopped. Split it, or save a fresh copy.`,
          ),
        );
      }
      if (idleChecks * CHECK_MS > STALL_MS) {
        reject(
          new JuniorError(
            "tool_failed",
            `${subject} could not be read: its drive stopped answering. Check the drive and try again.`,
          ),
        );
      }
    };
    // This timer is also what keeps the process alive while a job runs.
    const gauge = setInterval(check, CHECK_MS);
    const onMessage = (reply: JobReply): void => {
      if (reply.kind === "progress") {
        used = 0;
        onProgress?.(reply.message);
      } else {
        resolve(reply);
      }
    };
    const onError = (error: { code?: string }): void =>
      reject(error?.code === "ERR_WORKER_OUT_OF_MEMORY" ? new OutOfMemory(subject, memoryMib, false) : error);
    const onAbort = (): void => reject(cancelled());

    worker.on("message", onMessage).on("error", onError).on("exit", reject);
    signal?.addEventListener("abort", onAbort);
    release = () => {
      clearInterval(gauge);
      worker.off("message", onMessage).off("error", onError).off("exit", reject);
      signal?.removeEventListener("abort", onAbort);
    };
    worker.postMessage(request);
  }).finally(() => {
    jobsInProcess--;
    release();
  });
}
