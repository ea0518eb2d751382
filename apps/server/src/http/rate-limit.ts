import { addUsage, type Database } from "@junior-sealed/server-store";
import { RateLimited } from "./failures.ts";

const WINDOW_SECONDS = 60;
const MAX_BATCH = 100;

interface Permits {
  left: number;
  /** The limit has been reached for this window. */
  exhausted: boolean;
  /** By `performance.now()`. */
  until: number;
  refill?: Promise<void>;
}

/** Counts one request against a bucket, or throws `rate_limited`. */
export type RateLimit = (bucket: string, perMinute: number) => Promise<void>;

/**
 * The count is in the database, so replicas together never pass the limit. Each takes permits a hundredth of the
 * limit at a time, so that few requests cost a write.
 */
export function createRateLimit(db: Database): RateLimit {
  const buckets = new Map<string, Permits>();
  let nextSweep = 0;

  async function refill(permits: Permits, bucket: string, perMinute: number): Promise<void> {
    const amount = Math.min(MAX_BATCH, Math.ceil(perMinute / 100));
    const { used, secondsLeft } = await addUsage(db, { bucket, seconds: WINDOW_SECONDS, amount });
    permits.left = Math.max(0, Math.min(amount, perMinute - (used - amount)));
    permits.exhausted = used >= perMinute;
    permits.until = performance.now() + secondsLeft * 1000;
  }

  function sweep(now: number): void {
    nextSweep = now + WINDOW_SECONDS * 1000;
    for (const [bucket, { until }] of buckets) if (until < now) buckets.delete(bucket);
  }

  return async (bucket, perMinute) => {
    if (performance.now() > nextSweep) sweep(performance.now());
    const permits = buckets.get(bucket) ?? { left: 0, exhausted: false, until: 0 };
    buckets.set(bucket, permits);
    for (;;) {
      const msLeft = permits.until - performance.now();
      if (msLeft > 0 && permits.left > 0) break;
      if (msLeft > 0 && permits.exhausted) throw new RateLimited(msLeft / 1000);
      permits.refill ??= refill(permits, bucket, perMinute).finally(() => {
        permits.refill = undefined;
      });
      await permits.refill;
    }
    permits.left--;
  };
}
