// Erasure as one process runs it: when to roll and when to destroy. docs/running/erasure.md explains the whole.
import type { RetentionState } from "@junior-sealed/protocol";
import { eq, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { recordAudit } from "../retention/audit-log.ts";
import { BARE, erasureState } from "../schema/erasure.ts";
import { accounts, conversationKeys } from "../schema/index.ts";
import { auditHead, tombstones } from "../schema/retention.ts";
import { ErasureStopped, type KeyStore } from "./key-store.ts";
import { Keyring } from "./keyring.ts";
import { finishRoll, startRoll } from "./roll.ts";
import { checkMayChangeStore, databaseId, lockState, type State } from "./state.ts";
import { type TakeOverOptions, takeOver } from "./take-over.ts";
import { countRunningTime, destroyAgain, destroyDue, waitingRolls } from "./window.ts";

export interface ErasureSettings {
  /** Without one, erasure stays off. */
  store?: KeyStore;
  /** For a rehearsal: keys are opened, and none is stored or destroyed. */
  readOnly?: boolean;
  /** The embedded database rolls at once after each deletion. A team's rolls daily. */
  embedded: boolean;
  /** Without it, a server uses the default, and a command uses the window that is in force. */
  windowSeconds?: number;
}

export interface ErasureOutcome {
  /** The current epoch. */
  epoch: number;
  /** How many erasure keys were destroyed. */
  destroyed: number;
}

const TEAM = { rollSeconds: 86_400, windowSeconds: 7 * 86_400 };
const EMBEDDED = { rollSeconds: 0, windowSeconds: 0 };

/** Rewrites the files of the embedded database in which bare keys would stay: their table, its samples and the log. */
async function scrubBareKeys(db: Database): Promise<void> {
  if ((await db.$count(accounts)) + (await db.$count(tombstones)) === 0) return;
  await db.execute(sql`vacuum full ${conversationKeys}, pg_statistic`);
  for (const step of [sql`set wal_recycle = off`, sql`select pg_switch_wal()`, sql`checkpoint`, sql`checkpoint`]) {
    await db.execute(step);
  }
}

export class Erasure {
  readonly keyring: Keyring;
  readonly settings: ErasureSettings;
  readonly #db: Database;
  #queue: Promise<unknown> = Promise.resolve();
  /** By `performance.now()`, which no change of the clock moves. Only a server has one. */
  #tickedAt: number | undefined;
  #settingsRecorded = false;
  /** Why the last round failed, if it did. */
  #stopped: ErasureStopped | undefined;

  constructor(db: Database, settings: ErasureSettings) {
    this.#db = db;
    this.settings = settings;
    this.keyring = new Keyring(db, settings);
  }

  /** What a server does before its first request: turns erasure on if a store is named, and records the settings. */
  start(): Promise<void> {
    this.#tickedAt = performance.now();
    return this.#enqueue(async () => void (await this.#prepare()));
  }

  /** Does whatever is owed or due. It is harmless while erasure is off. */
  advance(signal?: AbortSignal): Promise<ErasureOutcome> {
    return this.#enqueue(() => this.#advance({ signal }));
  }

  /** Rolls, whether or not a roll is due, and destroys the keys whose window has passed. */
  rollNow(): Promise<ErasureOutcome> {
    if (this.settings.readOnly) return Promise.reject(new ErasureStopped("store_read_only"));
    return this.#enqueue(() => this.#advance({ force: true }));
  }

  /** Puts a restored database in charge of the key store. Resolves to how many keys could no longer be opened. */
  takeOver(options: TakeOverOptions): Promise<number> {
    const { store, readOnly } = this.settings;
    return this.#enqueue(async () => {
      if (!store && (await this.keyring.refresh()).epoch !== BARE) throw new ErasureStopped("store_not_named");
      if (!store || readOnly) return 0;
      await this.#recordSettings();
      return takeOver(this.#db, store, options);
    });
  }

  /** Why erasure is not working just now, if it is not. */
  async problem(): Promise<ErasureStopped | undefined> {
    try {
      const { epoch, databaseId: id } = await this.keyring.confirm();
      if (this.settings.readOnly) return new ErasureStopped("store_read_only");
      if (epoch !== BARE && id !== (await databaseId(this.#db))) return new ErasureStopped("database_copied");
      return this.#stopped;
    } catch (error) {
      if (error instanceof ErasureStopped) return error;
      throw error;
    }
  }

  /** Erasure as one account's devices are told of it. */
  async describe(accountId: string): Promise<RetentionState["erasure"]> {
    const { epoch, rollSeconds, windowSeconds } = await this.keyring.refresh();
    if (epoch === BARE && !this.settings.store) return null;
    const [account] = await this.#db.select().from(accounts).where(eq(accounts.id, accountId));
    const owed = account?.bareGeneration === account?.generation ? "start" : "finish";
    return {
      withinSeconds: (rollSeconds ?? 0) + (windowSeconds ?? 0),
      problem: (await this.problem())?.problem ?? null,
      rotationOwed: account?.bareGeneration ? owed : null,
    };
  }

  #enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.then(
      () => {
        this.#stopped = undefined;
      },
      (error) => {
        if (error instanceof ErasureStopped) this.#stopped = error;
      },
    );
    return result;
  }

  /** Every replica follows the newest recorded settings, and an auditor judges by them. */
  async #recordSettings(): Promise<void> {
    if (this.#settingsRecorded) return;
    const defaults = this.settings.embedded ? EMBEDDED : TEAM;
    await this.#db.transaction(async (tx) => {
      const state = await lockState(tx);
      const inForce = this.#tickedAt === undefined ? state.windowSeconds : null;
      const settings = { ...defaults, windowSeconds: this.settings.windowSeconds ?? inForce ?? defaults.windowSeconds };
      if (state.rollSeconds === settings.rollSeconds && state.windowSeconds === settings.windowSeconds) return;
      await tx.update(erasureState).set(settings);
      await recordAudit(tx, { kind: "erasure_settings", ...settings });
    });
    this.#settingsRecorded = true;
  }

  /** Gives the store, once this process is known to be allowed to change it, and the state as it was found. */
  async #prepare(): Promise<{ store?: KeyStore; found: State }> {
    const found = await this.keyring.confirm();
    const { store, readOnly } = this.settings;
    if (!store || readOnly) return { found };
    if (!this.#settingsRecorded) {
      await this.#db.transaction(async (tx) => checkMayChangeStore(tx, await lockState(tx), store));
      await this.#recordSettings();
    }
    if (found.epoch === BARE || found.allocating) await startRoll(this.#db, store, found.epoch);
    await destroyAgain(this.#db, store);
    return { store, found };
  }

  async #tick(): Promise<void> {
    const [last, now] = [this.#tickedAt, performance.now()];
    await countRunningTime(this.#db, last === undefined ? undefined : now - last);
    if (last !== undefined) this.#tickedAt = now;
  }

  /** Whether anything has been deleted, or any rotation has ended, since the current epoch began. */
  async #isRollOwed({ position }: State): Promise<boolean> {
    const [head] = await this.#db.select({ end: auditHead.deletionsEnd }).from(auditHead);
    return (head?.end ?? 0) > position;
  }

  async #advance({ force, signal }: { force?: boolean; signal?: AbortSignal }): Promise<ErasureOutcome> {
    const [db, { keyring }] = [this.#db, this];
    const { store, found } = await this.#prepare();
    if (!store) return { epoch: found.epoch, destroyed: 0 };
    const finish = { signal, afterLastBareKey: this.settings.embedded ? () => scrubBareKeys(db) : undefined };

    if ((await this.#isRollOwed(found)) || (await waitingRolls(db)).length > 0) await this.#tick();
    // First, so that a roll that cannot be finished does not hold up the erasure of those before it.
    let destroyed = await destroyDue(db, store);
    await finishRoll(db, keyring, finish);
    const state = await keyring.refresh();
    const isDue = state.runningMs - state.rolledAtMs >= (state.rollSeconds ?? 0) * 1000;
    const isOwed = await this.#isRollOwed(state);
    // Turning erasure on is itself a roll.
    if (!signal?.aborted && ((force && found.epoch !== BARE) || (isOwed && isDue))) {
      await startRoll(db, store, state.epoch);
      await finishRoll(db, keyring, finish);
    }
    destroyed += await destroyDue(db, store);
    return { epoch: (await keyring.refresh()).epoch, destroyed };
  }
}
