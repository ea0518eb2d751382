// Conversation keys on their way into the database and out of it. Devices send and receive the same bytes whether or
// not erasure is on. With it on, those bytes never reach SQL, where a log or a failed write could keep them.
import { hash } from "node:crypto";
import type { ErasureKey, KeyPlace } from "@junior-sealed/crypto-envelope/erasure";
import { SEALED_KEY_BYTES, serverError } from "@junior-sealed/protocol";
import { eq } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { BARE, erasureKeys, erasureState } from "../schema/erasure.ts";
import { ErasureStopped, type KeyStore } from "./key-store.ts";
import { checkMadeNewestKey, readState, type State } from "./state.ts";

/** How long after a check of the key store new keys may be sealed without checking it again. */
const TRUST_MS = 5000;
/** Each attempt fails only if a whole roll overtook it. */
const ATTEMPTS = 5;

/** A conversation key as a row holds it. */
export interface StoredKey {
  epoch: number;
  sealed: Uint8Array;
  /** Of the bytes that the device sent, to compare them by. Null in a bare row, which can be hashed as it is. */
  keyHash: Uint8Array | null;
}

export type KeyRow = KeyPlace & Pick<StoredKey, "epoch" | "sealed">;

export const hashOfKey = (sealedKey: Uint8Array): Buffer => hash("sha256", sealedKey, "buffer");

export function sealKey(key: ErasureKey, sealedKey: Uint8Array, place: KeyPlace): StoredKey {
  return { epoch: key.epoch, sealed: key.seal(sealedKey, place), keyHash: hashOfKey(sealedKey) };
}

/** Keeps the epoch from being retired until `tx` ends. False when it already is. */
export async function lockEpoch(tx: Database, epoch: number): Promise<boolean> {
  const query = tx.select({ epoch: erasureKeys.epoch }).from(erasureKeys).where(eq(erasureKeys.epoch, epoch));
  return (await query.for("key share")).length > 0;
}

/** The erasure keys that one process has opened. No method may be called inside a transaction. */
export class Keyring {
  readonly #db: Database;
  readonly #store: KeyStore | undefined;
  readonly #readOnly: boolean;
  readonly #opened = new Map<number, Promise<ErasureKey>>();
  #confirmed: { state: Promise<State>; at: number } | undefined;

  constructor(db: Database, { store, readOnly = false }: { store?: KeyStore; readOnly?: boolean } = {}) {
    this.#db = db;
    this.#store = store;
    this.#readOnly = readOnly;
  }

  /** Reads the state, and forgets the keys that no row uses any more. */
  async refresh(): Promise<State> {
    const state = await readState(this.#db);
    for (const epoch of this.#opened.keys()) if (!state.handles.has(epoch)) this.#opened.delete(epoch);
    return state;
  }

  /** Like `refresh`, but throws `ErasureStopped` unless the key store agrees with the state. */
  async confirm(): Promise<State> {
    for (let state = await this.refresh(); ; ) {
      try {
        if (this.#store || state.epoch !== BARE) await checkMadeNewestKey(state, this.#namedStore());
        // Ahead of any read, so that a store that goes down later does not close the Conversations that exist.
        if (state.epoch !== BARE) await this.keyOf(state, state.epoch);
        return state;
      } catch (error) {
        // Another replica may have rolled between the look at the database and the look at the store.
        const before = state;
        state = await this.refresh();
        if (state.epoch === before.epoch && state.allocating === before.allocating) throw error;
      }
    }
  }

  /** The key of one of the state's epochs. The store is asked once. */
  keyOf(state: State, epoch: number): Promise<ErasureKey> {
    let key = this.#opened.get(epoch);
    if (!key) {
      key = this.#namedStore().open(epoch, state.handles.get(epoch) ?? "");
      this.#opened.set(epoch, key);
      key.catch(() => this.#opened.delete(epoch));
    }
    return key;
  }

  /** Runs `write` in a transaction, with the device's key as a row must hold it. */
  async write<T>(
    sealedKey: Uint8Array,
    place: KeyPlace,
    write: (tx: Database, stored: StoredKey) => Promise<T>,
  ): Promise<T> {
    if (!this.#store) {
      return this.#db.transaction(async (tx) => {
        // Held until the commit, so that no key is stored bare once the log says that erasure is on.
        const [state] = await tx.select({ epoch: erasureState.epoch }).from(erasureState).for("share");
        if (state?.epoch !== BARE) throw new ErasureStopped("store_not_named");
        return write(tx, { epoch: BARE, sealed: sealedKey, keyHash: null });
      });
    }
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const stored = sealKey(await this.#sealingKey(), sealedKey, place);
      const done = await this.#db.transaction(
        async (tx) => (await lockEpoch(tx, stored.epoch)) && { result: await write(tx, stored) },
      );
      if (done) return done.result;
      this.#confirmed = undefined;
    }
    throw serverError("server_unavailable");
  }

  /**
   * Runs `read`, and gives its result with a function that opens the rows that `rowsOf` finds in it. When the store
   * cannot give a key, this throws: a device would take a missing key for damage, and offer to clear the events.
   */
  async read<T>(
    read: () => Promise<T>,
    rowsOf: (result: T) => { epoch: number }[],
  ): Promise<[result: T, open: (row: KeyRow) => Uint8Array]> {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const result = await read();
      const keys = await this.#keysOf(rowsOf(result).map(({ epoch }) => epoch));
      if (!keys) continue;
      // The erasure key is known to be right, so a row that does not open is itself damaged. It goes out as a key that
      // opens nothing, which closes that one Conversation and not the whole list.
      const open = (row: KeyRow): Uint8Array =>
        row.epoch === BARE
          ? row.sealed
          : (keys.get(row.epoch)?.open(row.sealed, row) ?? Buffer.alloc(SEALED_KEY_BYTES));
      return [result, open];
    }
    throw serverError("server_unavailable");
  }

  /** Undefined when one of the epochs has been retired since its rows were read. */
  async #keysOf(epochs: number[]): Promise<Map<number, ErasureKey> | undefined> {
    const keys = new Map<number, ErasureKey>();
    for (const epoch of new Set(epochs)) {
      if (epoch === BARE) continue;
      let key = this.#opened.get(epoch);
      if (!key) {
        const state = await this.refresh();
        if (!state.handles.has(epoch)) return undefined;
        key = this.keyOf(state, epoch);
      }
      try {
        keys.set(epoch, await key);
      } catch (error) {
        if ((await this.refresh()).handles.has(epoch)) throw error;
        return undefined;
      }
    }
    return keys;
  }

  async #sealingKey(): Promise<ErasureKey> {
    if (this.#readOnly) throw new ErasureStopped("store_read_only");
    for (let attempt = 1; ; attempt++) {
      if (!this.#confirmed || performance.now() - this.#confirmed.at > TRUST_MS) {
        this.#confirmed = { state: this.confirm(), at: performance.now() };
      }
      try {
        const state = await this.#confirmed.state;
        // A store is named, so a key must wait until erasure has been turned on.
        if (state.epoch === BARE) throw new ErasureStopped("store_unreachable", "erasure is not on yet");
        return await this.keyOf(state, state.epoch);
      } catch (error) {
        this.#confirmed = undefined;
        // The epoch that was trusted may have been destroyed since.
        if (attempt === 2 || (error as ErasureStopped).problem !== "keys_destroyed") throw error;
      }
    }
  }

  #namedStore(): KeyStore {
    if (!this.#store) throw new ErasureStopped("store_not_named");
    return this.#store;
  }
}
