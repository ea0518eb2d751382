// The database's side of erasure, and whether the key store agrees with it.
import { sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { BARE, erasureKeys, erasureState } from "../schema/erasure.ts";
import { ErasureStopped, type KeyStore, type StoreContents } from "./key-store.ts";

export type State = typeof erasureState.$inferSelect & {
  /** The handle of each epoch that rows may use. */
  handles: Map<number, string>;
};

export async function readState(db: Database): Promise<State> {
  const rows = await db.select({ state: erasureState, key: erasureKeys }).from(erasureState).crossJoin(erasureKeys);
  if (!rows[0]) throw new Error("The erasure tables have lost their rows.");
  return { ...rows[0].state, handles: new Map(rows.map(({ key }) => [key.epoch, key.handle])) };
}

/** Makes `tx` the only one that may change the state or the key store. The lock ends with it, as PgBouncer needs. */
export async function lockState(tx: Database): Promise<State> {
  await tx.select({ epoch: erasureState.epoch }).from(erasureState).for("update");
  // The store acts on what commits here and before, so a crash must not take any of that back.
  await tx.execute(
    sql`select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'`,
  );
  return readState(tx);
}

/**
 * Tells this database from one that was loaded from its dump. A standby and a physical restore keep the same id. Some
 * hosts hide the cluster's number, and the id then rests on the database's own number alone.
 */
export async function databaseId(db: Database): Promise<string> {
  const { rows: allowed } = await db.execute(
    sql`select where has_function_privilege('pg_control_system()', 'execute')`,
  );
  const cluster = allowed.length > 0 ? sql`(select system_identifier from pg_control_system())` : sql`0`;
  const { rows } = await db.execute<{ id: string }>(sql`
    select encode(sha256(convert_to(${cluster} || '/' || oid, 'UTF8')), 'hex') as id
    from pg_database where datname = current_database()`);
  return (rows[0] as { id: string }).id;
}

/** Throws unless the store is this database's, and has every epoch that it ever gave it, destroyed or not. */
export async function checkOwnStore(state: State, store: KeyStore): Promise<StoreContents> {
  const contents = await store.describe();
  const { epoch } = state;
  if (epoch === BARE) return contents;
  if (contents.newest === 0) throw new ErasureStopped("store_missing");
  if (epoch >= contents.oldest && epoch <= contents.newest) await store.open(epoch, state.handles.get(epoch) ?? "");
  else if (contents.id !== state.storeId) throw new ErasureStopped("store_wrong");
  else if (epoch > contents.newest) throw new ErasureStopped("store_stale");
  return contents;
}

/**
 * Throws unless this database made the store's newest key. That key changes at each roll, so a copy of the database
 * from before the last roll fails here.
 */
export async function checkMadeNewestKey(state: State, store: KeyStore): Promise<StoreContents> {
  const contents = await checkOwnStore(state, store);
  if (state.epoch !== BARE && state.epoch < contents.oldest) throw new ErasureStopped("keys_destroyed");
  if (contents.newest > state.epoch + Number(state.allocating)) throw new ErasureStopped("store_ahead");
  return contents;
}

/** Throws unless this database may change the store. A dump from after the last roll knows the newest key, but has another id. */
export async function checkMayChangeStore(db: Database, state: State, store: KeyStore): Promise<StoreContents> {
  const contents = await checkMadeNewestKey(state, store);
  if (state.databaseId !== null && state.databaseId !== (await databaseId(db))) {
    throw new ErasureStopped("database_copied");
  }
  return contents;
}
