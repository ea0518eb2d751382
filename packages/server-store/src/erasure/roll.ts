// A roll moves every conversation key to a new erasure key. Each step commits by itself and can be repeated, so any
// process can finish what another began.
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { ErasureKey, KeyPlace } from "@junior-sealed/crypto-envelope/erasure";
import { fromHex, toHex } from "@junior-sealed/crypto-envelope/verify";
import { JuniorError } from "@junior-sealed/protocol";
import { and, isNull, lt, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { appendRecords, lockLog } from "../retention/audit-log.ts";
import { BARE, erasureKeys, erasureRolls, erasureState } from "../schema/erasure.ts";
import { accounts, conversationKeys } from "../schema/index.ts";
import { ErasureStopped, type KeyStore } from "./key-store.ts";
import { type Keyring, lockEpoch, sealKey } from "./keyring.ts";
import { checkMayChangeStore, databaseId, lockState, type State } from "./state.ts";
import { countRunningTime } from "./window.ts";

const ROWS_PER_BATCH = 1000;
/** How long a row that another transaction holds is waited for. */
const BUSY_PATIENCE_MS = 20_000;

/** Makes `epoch`, which the store has just allocated, the one that new keys are sealed under. `tx` holds the state. */
export async function makeCurrent(tx: Database, state: State, store: KeyStore, epoch: number): Promise<void> {
  const handle = await store.issue(epoch);
  await store.open(epoch, handle);
  const ids = { storeId: (await store.describe()).id, databaseId: await databaseId(tx) };
  await tx.insert(erasureKeys).values({ epoch, handle });
  if (state.epoch === BARE) await tx.update(accounts).set({ bareGeneration: sql`${accounts.generation}` });
  // Under the log's lock, so every deletion before this place had its keys under earlier epochs alone.
  const end = await lockLog(tx);
  const position = end.tree.size;
  await appendRecords(tx, end, [{ kind: "rolled", epoch }]);
  if (epoch > 1) await tx.insert(erasureRolls).values({ epoch: epoch - 1, position });
  await tx.update(erasureState).set({ ...ids, epoch, position, allocating: false, rolledAtMs: state.runningMs });
}

/** Starts the epoch after `from`. It does nothing if another process already has. */
export async function startRoll(db: Database, store: KeyStore, from: number): Promise<void> {
  await db.transaction(async (tx) => {
    const state = await lockState(tx);
    if (state.epoch !== from) return;
    await checkMayChangeStore(tx, state, store);
    await tx.update(erasureState).set({ allocating: true, databaseId: await databaseId(tx) });
  });
  await db.transaction(async (tx) => {
    const state = await lockState(tx);
    if (state.epoch !== from) return;
    if ((await checkMayChangeStore(tx, state, store)).newest === from) await store.allocate(from + 1, from === BARE);
    await makeCurrent(tx, state, store, from + 1);
  });
}

interface Batch {
  /** Absent at the end of the table. */
  last?: KeyPlace;
  /** A Conversation whose key did not open. */
  damaged?: string;
}

/** It never waits for a row, so it cannot deadlock with a purge, which takes rows in another order. */
async function moveBatch(
  tx: Database,
  older: Map<number, ErasureKey>,
  to: ErasureKey,
  after: KeyPlace,
): Promise<Batch> {
  if (!(await lockEpoch(tx, to.epoch))) return {};
  // Statistics on `epoch` are wrong for the whole of a roll. With them, each batch would read and sort the table.
  await tx.execute(sql`select set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
    set_config('enable_sort', 'off', true), set_config('enable_hashjoin', 'off', true),
    set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true)`);
  const { rows } = await tx.execute<{ id: Buffer; generation: number; epoch: number; sealed: Buffer }>(sql`
    select conversation_id as id, generation, epoch, sealed from ${conversationKeys}
    where (conversation_id, generation) > (${fromHex(after.conversationId)}, ${after.generation}) and epoch < ${to.epoch}
    order by conversation_id, generation limit ${ROWS_PER_BATCH} for update skip locked`);

  const batch: Batch = {};
  const moved = rows.flatMap(({ id, generation, epoch, sealed }) => {
    const place = { conversationId: toHex(id), generation };
    batch.last = place;
    const sealedKey = epoch === BARE ? sealed : older.get(epoch)?.open(sealed, place);
    const stored = sealedKey && sealKey(to, sealedKey, place);
    // The old key is about to be destroyed, so the new row must be known to open.
    if (stored?.keyHash && to.open(stored.sealed, place)) {
      return { id: place.conversationId, generation, sealed: toHex(stored.sealed), hash: toHex(stored.keyHash) };
    }
    batch.damaged = place.conversationId;
    return [];
  });
  if (moved.length === 0) return batch;
  await tx.execute(sql`
    update ${conversationKeys} as kept
    set epoch = ${to.epoch}, sealed = decode(moved.sealed, 'hex'), key_hash = decode(moved.hash, 'hex')
    from json_to_recordset(${JSON.stringify(moved)}::text::json) as moved(id text, generation integer, sealed text, hash text)
    where kept.conversation_id = decode(moved.id, 'hex') and kept.generation = moved.generation`);
  return batch;
}

/** Retires the epochs before `epoch`, and starts their window. False while a row still uses one. */
function retire(db: Database, epoch: number): Promise<boolean> {
  return db.transaction(async (tx) => {
    await lockState(tx);
    // Waits for the writers that hold these epochs, so that no row can appear after the next check.
    await tx.select({ epoch: erasureKeys.epoch }).from(erasureKeys).where(lt(erasureKeys.epoch, epoch)).for("update");
    if (await isAnyRowBefore(tx, epoch)) return false;
    await tx.delete(erasureKeys).where(lt(erasureKeys.epoch, epoch));
    await tx
      .update(erasureRolls)
      .set({ retiredAtMs: await countRunningTime(tx) })
      .where(and(lt(erasureRolls.epoch, epoch), isNull(erasureRolls.retiredAtMs)));
    return true;
  });
}

async function isAnyRowBefore(db: Database, epoch: number): Promise<boolean> {
  const query = db.select({ epoch: conversationKeys.epoch }).from(conversationKeys);
  return (await query.where(lt(conversationKeys.epoch, epoch)).limit(1)).length > 0;
}

interface FinishOptions {
  /** Stops after the current batch. */
  signal?: AbortSignal;
  /** Runs once no key is bare any more, and again after a crash until it has ended. */
  afterLastBareKey?(): Promise<void>;
}

/** Moves every row, held and expired ones too, to the current epoch, and retires the others. */
export async function finishRoll(db: Database, keyring: Keyring, options: FinishOptions = {}): Promise<void> {
  const { signal, afterLastBareKey } = options;
  let deadline: number | undefined;
  for (;;) {
    const state = await keyring.refresh();
    if (state.handles.size === 1 || signal?.aborted) return;
    const keys = new Map<number, ErasureKey>();
    try {
      for (const epoch of state.handles.keys()) if (epoch !== BARE) keys.set(epoch, await keyring.keyOf(state, epoch));
    } catch (error) {
      // Another process may have finished the roll, and destroyed the old key.
      const { handles } = await keyring.refresh();
      if ([...state.handles.keys()].every((epoch) => handles.has(epoch))) throw error;
      continue;
    }

    let damaged: string | undefined;
    let after: KeyPlace | undefined = { conversationId: "", generation: 0 };
    while (after && !signal?.aborted) {
      const from: KeyPlace = after;
      const batch = await db.transaction((tx) => moveBatch(tx, keys, keys.get(state.epoch) as ErasureKey, from));
      after = batch.last;
      damaged ??= batch.damaged;
      // The embedded database works on this thread, and requests need their turn.
      await setImmediate();
    }
    if (signal?.aborted) return;
    if (damaged) throw new ErasureStopped("key_damaged", `Conversation ${damaged}`);
    if (state.handles.has(BARE)) await afterLastBareKey?.();
    if (await retire(db, state.epoch)) continue;

    deadline ??= performance.now() + BUSY_PATIENCE_MS;
    if (performance.now() > deadline) {
      throw new JuniorError(
        "database_unavailable",
        "A transaction that stays open holds a conversation key, so the roll is not finished. End it, and try again.",
      );
    }
    await sleep(50);
  }
}
