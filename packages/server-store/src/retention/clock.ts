// Deletion cannot be undone, so it needs a clock that can be trusted. A team's database and its replicas check each
// other's. The embedded database has only its computer's, and so doubts any long leap past the time that it last saw.
import { JuniorError, type RetentionState } from "@junior-sealed/protocol";
import { gt, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { challenges, conversations, tokens } from "../schema/index.ts";
import { auditHead } from "../schema/retention.ts";
import { appendRecords, type LogEnd, lockLog, readLogEnd } from "./audit-log.ts";
import { clocksAgree, MAX_SKEW_MS } from "./expiry.ts";

const iso = (time: number): string => new Date(time).toISOString();

function clockDoubtAt(end: LogEnd): RetentionState["clockDoubt"] {
  if (end.leaptFrom !== undefined) return { readsAt: end.time, trustedAt: end.leaptFrom };
  return clocksAgree(end.time) ? null : { readsAt: Date.now(), trustedAt: end.time };
}

/** Null while the purge trusts the clock. */
export async function clockDoubt(db: Database): Promise<RetentionState["clockDoubt"]> {
  return clockDoubtAt(await readLogEnd(db));
}

/** From now on this database distrusts a large jump of the clock, since it has no second clock to compare with. */
export async function guardAgainstLeaps(db: Database): Promise<void> {
  await db
    .insert(auditHead)
    .values({ frontier: "", sharesClock: true })
    .onConflictDoUpdate({
      target: auditHead.singleton,
      set: { sharesClock: true },
      setWhere: sql`not ${auditHead.sharesClock}`,
    });
}

/** Brings what was dated while the clock ran ahead back to `time`, so that it expires when it should. */
async function pullDatesBack(tx: Database, time: number): Promise<void> {
  const [present, tomorrow] = [new Date(time), new Date(time + 86_400_000)];
  await tx
    .update(conversations)
    .set({ lastActivityAt: present, leaseExpiresAt: sql`least(${conversations.leaseExpiresAt}, ${present})` })
    .where(gt(conversations.lastActivityAt, present));
  for (const table of [tokens, challenges]) await tx.delete(table).where(gt(table.expiresAt, tomorrow));
}

/**
 * Logs a jump of the clock when it is first seen, and corrects the dates that it affected once the clock is right
 * again.
 */
async function trackClockLeap(tx: Database): Promise<void> {
  const [head] = await tx.select().from(auditHead);
  // Only the embedded database, which is one session, gets further. So the order of its locks does not matter.
  if (!head?.sharesClock) return;
  const end = await lockLog(tx);
  const [previousAt, by] = [head.highWaterAt?.getTime() ?? end.time, null];
  if (end.leaptFrom !== undefined) {
    if (!head.leapLogged) await appendRecords(tx, end, [{ kind: "clock", action: "doubted", previousAt, by }]);
    await tx.update(auditHead).set({ leapLogged: true });
    return;
  }
  const ahead = gt(conversations.lastActivityAt, new Date(end.time + MAX_SKEW_MS));
  if (!clocksAgree(end.time) || (!head.leapLogged && (await tx.$count(conversations, ahead)) === 0)) return;
  await pullDatesBack(tx, end.time);
  await appendRecords(tx, end, [{ kind: "clock", action: "corrected", previousAt, by }]);
  await tx.update(auditHead).set({ leapLogged: false });
}

/** Raises the high-water mark to the present. Throws `clock_skewed` when the present is in doubt. */
export async function checkClock(db: Database): Promise<void> {
  const doubt = await db.transaction(async (tx) => {
    await trackClockLeap(tx);
    const end = await lockLog(tx);
    await appendRecords(tx, end, []);
    return clockDoubtAt(end);
  });
  if (!doubt) return;
  throw new JuniorError(
    "clock_skewed",
    `This machine's time is ${iso(doubt.readsAt)} and the database's is ${iso(doubt.trustedAt)}, so nothing is purged. ` +
      "Correct the clock that is wrong. If this machine's is right, run `junior-sealed server clock confirm`.",
  );
}

/**
 * Records that someone has confirmed the clock, whether that is far past the high-water mark or before it. `time` is
 * what they were shown. `by` is null for the user of the embedded server. False when nothing was in doubt.
 */
export function confirmClock(db: Database, { time, by }: { time: number; by: string | null }): Promise<boolean> {
  return db.transaction(async (tx) => {
    const { rows } = await tx.execute<{ time: number }>(
      sql`select floor(extract(epoch from clock_timestamp()) * 1000)::float8 as time`,
    );
    const present = (rows[0] as { time: number }).time;
    if (!clocksAgree(present) || !clocksAgree(time)) {
      throw new JuniorError(
        "clock_skewed",
        `This machine's clock reads ${iso(Date.now())} and the database's reads ${iso(present)}. Both must agree with the time that is confirmed, ${iso(time)}. Nothing was changed.`,
      );
    }
    const doubt = await clockDoubt(tx);
    if (!doubt) return false;
    await pullDatesBack(tx, present);
    await tx.update(auditHead).set({ highWaterAt: new Date(present), leapLogged: false });
    await appendRecords(tx, await lockLog(tx), [
      { kind: "clock", action: "confirmed", previousAt: doubt.trustedAt, by },
    ]);
    return true;
  });
}
