import { setImmediate } from "node:timers/promises";
import type { Policy } from "@junior-sealed/protocol";
import { type Database, type Erasure, purge, sweep, vacuum } from "@junior-sealed/server-store";
import { describeFailure } from "./http/failures.ts";
import type { Log } from "./log.ts";
import type { Job, Meter } from "./metrics/meter.ts";
import { sendNotices, type Webhook } from "./notices/webhook.ts";

const SWEEP_MS = 60_000;
const NOTICES_MS = 15_000;
/** A short restore window is looked at more often. */
const ERASURE_MS = { least: 500, most: 30_000 };

export interface Upkeep {
  /** Frees the space of what was just deleted, without keeping a request waiting. */
  vacuumSoon(): void;
  /** On the embedded database, erases what was just deleted. A failure is logged, and shows in the Receipt. */
  eraseIfEmbedded(): Promise<void>;
  close(): Promise<void>;
}

/** Purges and erases, at once and then on intervals, and sends notices. A failure is logged, and the next round tries again. */
export async function startUpkeep(
  db: Database,
  erasure: Erasure,
  { policy, log, meter, webhook }: { policy: Policy; log: Log; meter: Meter; webhook?: Webhook },
): Promise<Upkeep> {
  const closing = new AbortController();
  const running = new Map<Job, Promise<unknown>>();

  async function attempt(job: Job, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
      meter.job(job, "ok");
    } catch (error) {
      meter.job(job, "failed");
      log.error({ job, ...describeFailure(error) }, "upkeep failed");
    }
  }

  /** Joins the round that is under way, if there is one. */
  function run(job: Job, work: () => Promise<unknown>): Promise<unknown> {
    const started = running.get(job) ?? attempt(job, work).finally(() => running.delete(job));
    running.set(job, started);
    return started;
  }

  async function erase(): Promise<void> {
    const { epoch, destroyed } = await erasure.advance(closing.signal);
    if (destroyed > 0) log.info({ epoch, destroyed }, "erased");
  }
  const eraseNow = (): Promise<unknown> => run("erasure", erase);
  const { embedded, store, windowSeconds } = erasure.settings;
  // A round of its own, since one that is under way may have begun before the deletion.
  const eraseIfEmbedded = async (): Promise<void> => (embedded ? attempt("erasure", erase) : undefined);

  const purgeNow = (): Promise<unknown> =>
    run("purge", async () => {
      const purged = await purge(db, { signal: closing.signal });
      if (purged > 0) log.info({ purged }, "purged");
      if (purged > 0) await eraseIfEmbedded();
    });
  const sweepNow = (): Promise<unknown> => run("sweep", () => sweep(db));

  await attempt("erasure", () => erasure.start());
  await purgeNow();
  await sweepNow();
  // A team's first roll can be long, and needs no request to wait for it.
  if (embedded) await eraseNow();
  else if (store) void eraseNow();
  const timers = [setInterval(purgeNow, policy.purgeIntervalSeconds * 1000), setInterval(sweepNow, SWEEP_MS)];
  const erasureMs = windowSeconds ? Math.max(ERASURE_MS.least, windowSeconds * 100) : Infinity;
  if (store) timers.push(setInterval(eraseNow, Math.min(erasureMs, ERASURE_MS.most)));
  if (webhook) {
    const notify = (): Promise<unknown> => run("notices", () => sendNotices(db, webhook, policy, closing.signal));
    timers.push(setInterval(notify, Math.min(NOTICES_MS, webhook.waitSeconds * 250)));
  }
  for (const timer of timers) timer.unref();

  return {
    // PGlite works on this thread, so the answer has to leave first.
    vacuumSoon: () => void run("vacuum", () => setImmediate().then(() => vacuum(db))),
    eraseIfEmbedded,
    async close() {
      closing.abort();
      for (const timer of timers) clearInterval(timer);
      await Promise.all(running.values());
    },
  };
}
