import type { AuditSigner } from "@junior-sealed/crypto-envelope/verify";
import type { Model } from "@junior-sealed/model";
import type { Policy } from "@junior-sealed/protocol";
import {
  type Connection,
  type Database,
  Erasure,
  type ErasureSettings,
  loadAuditKey,
  recordPolicy,
} from "@junior-sealed/server-store";
import { describeFailure } from "./http/failures.ts";
import { createGuards, type Guards } from "./http/guards.ts";
import type { IdentityProvider } from "./identity-provider.ts";
import type { Log } from "./log.ts";
import type { Meter } from "./metrics/meter.ts";
import type { Webhook } from "./notices/webhook.ts";
import { startUpkeep, type Upkeep } from "./upkeep.ts";
import { createWatcher, type Watcher } from "./watcher.ts";

export interface Settings {
  home: string;
  policy: Policy;
  log: Log;
  meter: Meter;
  erasureSettings: ErasureSettings;
  webhook?: Webhook;
  /** The model that the relay calls. */
  model?: Model;
  identityProvider?: IdentityProvider;
}

/** What the routes work with. None of it is state that another replica would need. */
export interface Services extends Settings {
  db: Database;
  erasure: Erasure;
  guards: Guards;
  watcher: Watcher;
  upkeep: Upkeep;
  /** Throws `audit_key_mismatch` until the right key is in `home`. */
  auditKey(): Promise<AuditSigner>;
}

/** Does all that must come before the first request: the audit key, the policy's record, erasure, and a purge. */
export async function startServices({ db, listen }: Connection, settings: Settings): Promise<Services> {
  const { home, policy, log } = settings;
  let key: AuditSigner | undefined;
  async function auditKey(): Promise<AuditSigner> {
    key ??= await loadAuditKey(db, home);
    return key;
  }
  await auditKey().catch((error: unknown) => log.error(describeFailure(error), "cannot sign checkpoints"));
  await recordPolicy(db, policy);
  const erasure = new Erasure(db, settings.erasureSettings);
  const upkeep = await startUpkeep(db, erasure, settings);
  const watcher = createWatcher(db);
  await listen(watcher.notice);
  return { ...settings, db, erasure, guards: createGuards(db, policy), watcher, upkeep, auditKey };
}
