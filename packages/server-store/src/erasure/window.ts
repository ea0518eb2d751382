// The restore window: how long a retired erasure key is kept, so that a recent backup can still be restored. It is
// counted in running time, a little at each tick, so that no jump of a clock can bring a destruction forward.
import { and, eq, isNotNull, isNull, lte, max, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { appendRecords, lockLog } from "../retention/audit-log.ts";
import { erasureRolls, erasureState } from "../schema/erasure.ts";
import { conversationKeys } from "../schema/index.ts";
import { ErasureStopped, type KeyStore } from "./key-store.ts";
import { checkMayChangeStore, lockState, type State } from "./state.ts";

const MAX_TICK_MS = 60_000;

/** Adds the time since any process last did, but at most `elapsedMs`, and gives the total. */
export async function countRunningTime(db: Database, elapsedMs = MAX_TICK_MS): Promise<number> {
  const since = sql`extract(epoch from clock_timestamp() - ${erasureState.tickedAt}) * 1000`;
  const most = Math.floor(Math.min(elapsedMs, MAX_TICK_MS));
  const [state] = await db
    .update(erasureState)
    .set({
      runningMs: sql`${erasureState.runningMs} + least(greatest(0, floor(${since})), ${most}::integer)`,
      tickedAt: sql`clock_timestamp()`,
    })
    .returning({ runningMs: erasureState.runningMs });
  return (state as { runningMs: number }).runningMs;
}

/** The rolls whose old keys are yet to be destroyed, oldest first. */
export function waitingRolls(db: Database): Promise<(typeof erasureRolls.$inferSelect)[]> {
  return db.select().from(erasureRolls).where(isNull(erasureRolls.erasedPosition)).orderBy(erasureRolls.epoch);
}

/** The newest epoch that the log calls erased, or 0. */
async function erasedThrough(db: Database): Promise<number> {
  const query = db.select({ epoch: max(erasureRolls.epoch) }).from(erasureRolls);
  return (await query.where(isNotNull(erasureRolls.erasedPosition)))[0]?.epoch ?? 0;
}

/** `tx` holds the state's lock, which only a primary grants, so what it sees of the rows is the truth. */
async function destroyThrough(tx: Database, state: State, store: KeyStore, epoch: number): Promise<number> {
  const { oldest, newest } = await checkMayChangeStore(tx, state, store);
  const inUse = await tx.$count(conversationKeys, lte(conversationKeys.epoch, epoch));
  if (inUse > 0 || [...state.handles.keys()].some((live) => live <= epoch)) {
    throw new ErasureStopped("key_damaged", `epoch ${epoch} is retired, but is still in use`);
  }
  await store.destroy(epoch, newest);
  if ((await store.describe()).oldest <= epoch) {
    throw new ErasureStopped("store_unreachable", `it does not confirm that epoch ${epoch} is destroyed`);
  }
  return Math.max(0, epoch + 1 - oldest);
}

/** Destroys the oldest retired epochs if their window has passed, and logs it. Undefined when none has. */
function destroyNext(db: Database, store: KeyStore): Promise<number | undefined> {
  return db.transaction(async (tx) => {
    const state = await lockState(tx);
    const [roll] = await waitingRolls(tx);
    if (!roll || roll.retiredAtMs === null || state.windowSeconds === null) return undefined;
    if (state.runningMs - roll.retiredAtMs < state.windowSeconds * 1000) return undefined;
    const destroyed = await destroyThrough(tx, state, store, roll.epoch);
    const end = await lockLog(tx);
    await appendRecords(tx, end, [{ kind: "erased", epoch: roll.epoch, before: roll.position }]);
    await tx
      .update(erasureRolls)
      .set({ erasedPosition: end.tree.size })
      .where(and(eq(erasureRolls.epoch, roll.epoch), isNull(erasureRolls.erasedPosition)));
    return destroyed;
  });
}

/** Destroys, in order, every retired epoch whose window has passed. Resolves to how many keys that was. */
export async function destroyDue(db: Database, store: KeyStore): Promise<number> {
  let total = 0;
  while ((await waitingRolls(db)).length > 0) {
    const destroyed = await destroyNext(db, store);
    if (destroyed === undefined) break;
    total += destroyed;
  }
  return total;
}

/** A store that was restored from its own backup can hold keys again that the log calls erased. */
export async function destroyAgain(db: Database, store: KeyStore): Promise<void> {
  const epoch = await erasedThrough(db);
  if (epoch === 0 || (await store.describe()).oldest > epoch) return;
  await db.transaction(async (tx) => destroyThrough(tx, await lockState(tx), store, epoch));
}
