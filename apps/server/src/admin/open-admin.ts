import { resolve } from "node:path";
import type { Period, WrittenBundle } from "@junior-sealed/audit";
import { JuniorError, type RetentionState } from "@junior-sealed/protocol";
import {
  type AccountListing,
  type CopyCheck,
  checkCopy,
  connectOnly,
  databaseFailure,
  Erasure,
  type ErasureOutcome,
  type ErasureSettings,
  type Hold,
  openDatabase,
} from "@junior-sealed/server-store";
import { askOwner, findOwner } from "../embedded/ownership.ts";
import { erasureSettings } from "../erasure-settings.ts";
import { operatorError } from "../http/failures.ts";
import { databaseUrl } from "../settings.ts";
import { type Operations, perform } from "./operations.ts";

/** Who acts, for the audit log. */
interface By {
  by: string;
}

export interface Admin {
  /** A code that makes one account, good for a week. */
  invite(email: string, options: By): Promise<string>;
  accounts(email?: string): Promise<AccountListing[]>;
  suspend(deviceId: string, options: By): Promise<void>;
  reinstate(deviceId: string, options: By): Promise<void>;
  /** There is a warning when a Hold touches the account. */
  disable(accountId: string, options: By): Promise<{ holds: Hold[]; warning: string | null }>;
  enable(accountId: string, options: By): Promise<void>;
  /** Deletes the account, and resolves to how many Conversations went with it. */
  reset(accountId: string, options: By): Promise<number>;
  /** Resolves to how many Conversations it deleted. */
  purge(options: By): Promise<number>;
  /** `id` is a Conversation's or an account's. */
  addHold(id: string, options: By & { matter?: string }): Promise<Hold>;
  /** `id` may also be a Hold's own. */
  releaseHold(id: string, options: By): Promise<Hold[]>;
  holds(): Promise<Hold[]>;
  /** Rolls now, and destroys the erasure keys whose window has passed. */
  erase(options: By): Promise<ErasureOutcome>;
  /** Null while the purge trusts the clock. */
  clock(): Promise<RetentionState["clockDoubt"]>;
  /** Vouches that it is now `time`, and purges. `confirmed` is false when nothing was in doubt. */
  confirmClock(options: By & { time: number }): Promise<{ confirmed: boolean; purged: number }>;
  /** Records that the database came from a backup, puts it in charge of the key store, and purges. */
  restored(options: By & { storeLost?: boolean }): Promise<{ purged: number; keysDropped: number }>;
  /** Writes the evidence bundle into the folder `out`. */
  audit(out: string, options: By & Period): Promise<WrittenBundle>;
  close(): Promise<void>;
}

export interface AdminOptions {
  env: NodeJS.ProcessEnv;
  home: string;
}

/**
 * Asks the process that owns the database, or opens it for this one operation. It never starts a server, which would
 * record a policy.
 */
async function performEmbedded(
  home: string,
  settings: ErasureSettings,
  name: string,
  input: unknown,
): Promise<unknown> {
  const found = await findOwner(home);
  if (!("release" in found)) return askOwner(found, name, input);
  try {
    const { db, close } = await openDatabase({ folder: found.folder });
    return await perform({ db, home, erasure: new Erasure(db, settings) }, name, input).finally(close);
  } finally {
    found.release();
  }
}

const rejectForOperator = (error: unknown): Promise<never> => Promise.reject(operatorError(error));

export async function openAdmin({ env, home }: AdminOptions): Promise<Admin> {
  const url = databaseUrl(env);
  const settings = erasureSettings(env, url ? undefined : home);
  const postgres = url ? await openDatabase({ url }).catch(rejectForOperator) : undefined;

  function call<Name extends keyof Operations>(
    name: Name,
    input: Parameters<Operations[Name]>[1],
  ): ReturnType<Operations[Name]> {
    const result = postgres
      ? perform({ db: postgres.db, home, erasure: new Erasure(postgres.db, settings) }, name, input)
      : performEmbedded(home, settings, name, input);
    return result.catch(rejectForOperator) as ReturnType<Operations[Name]>;
  }

  return {
    invite: (email, options) => call("invite", { email, ...options }),
    accounts: (email) => call("accounts", { email }),
    suspend: (deviceId, options) => call("suspend", { deviceId, ...options }),
    reinstate: (deviceId, options) => call("reinstate", { deviceId, ...options }),
    disable: (accountId, options) => call("disable", { accountId, ...options }),
    enable: (accountId, options) => call("enable", { accountId, ...options }),
    reset: (accountId, options) => call("reset", { accountId, ...options }),
    purge: (options) => call("purge", options),
    addHold: (id, options) => call("addHold", { id, ...options }),
    releaseHold: (id, options) => call("releaseHold", { id, ...options }),
    holds: () => call("holds", {}),
    erase: (options) => call("erase", options),
    clock: () => call("clock", {}),
    confirmClock: (options) => call("confirmClock", options),
    restored: (options) => call("restored", options),
    audit: (out, options) => call("audit", { out: resolve(out), ...options }),
    close: async () => postgres?.close(),
  };
}

/** Counts the conversation keys in a restored copy that the key store in `env` still opens. It changes neither. */
export async function checkErasure(env: NodeJS.ProcessEnv, url: string): Promise<CopyCheck> {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new JuniorError(
      "invalid_arguments",
      "--database must look like postgres://user:password@host:5432/database.",
    );
  }
  const { store } = erasureSettings(env);
  const { db, close } = await connectOnly(url);
  try {
    return await checkCopy(db, store);
  } catch (error) {
    const cause = databaseFailure(error)?.cause;
    if (!cause) throw operatorError(error);
    throw new JuniorError("database_unavailable", `The copy could not be read (${cause}). Check --database.`);
  } finally {
    await close();
  }
}
