import { sql } from "drizzle-orm";
import { type Database, inSeconds } from "../database/database.ts";
import { usage } from "../schema/index.ts";
import { hashOf } from "./secrets.ts";

export interface Usage {
  used: number;
  secondsLeft: number;
}

/** Adds `amount`, which may be negative, to a count that starts afresh every `seconds`. */
export async function addUsage(
  db: Database,
  { bucket, seconds, amount }: { bucket: string; seconds: number; amount: number },
): Promise<Usage> {
  // The second test catches a window that was opened while the clock ran ahead.
  const over = sql`${usage.expiresAt} <= now() or ${usage.expiresAt} > ${inSeconds(2 * seconds)}`;
  const [row] = await db
    .insert(usage)
    .values({ bucket: hashOf(bucket), used: Math.max(0, amount), expiresAt: inSeconds(seconds) })
    .onConflictDoUpdate({
      target: usage.bucket,
      set: {
        used: sql`case when ${over} then excluded.used else greatest(0, ${usage.used} + ${amount}) end`,
        expiresAt: sql`case when ${over} then excluded.expires_at else ${usage.expiresAt} end`,
      },
    })
    .returning({
      used: usage.used,
      secondsLeft: sql<number>`extract(epoch from ${usage.expiresAt} - now())::float8`,
      // Losing a count in a crash is harmless, so the commit does not wait for the disk.
      unsynced: sql`set_config('synchronous_commit', 'off', true)`,
    });
  return row as Usage;
}
