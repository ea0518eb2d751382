import { JuniorError, serverError } from "@junior-sealed/protocol";
import { and, eq, inArray, sql } from "drizzle-orm";
import { type Database, NOTIFY_CHANNEL } from "../database/database.ts";
import { accounts, devices } from "../schema/index.ts";

/** The key behind a request's token. */
export interface Caller {
  accountId: string;
  keyId: string;
  role: "device" | "recovery";
  /** Ed25519, in base64. */
  signingKey: string;
}

export type Account = typeof accounts.$inferSelect;

export const noSuchAccount = (): JuniorError =>
  new JuniorError("account_not_found", "There is no such account. List them with `junior-sealed server accounts`.");

/** A condition for a query that joins `devices` to `accounts`. */
export const inGoodStanding = sql`(${devices.suspendedAt} is null and ${devices.revokedAt} is null and ${accounts.disabledAt} is null)`;

/** Those of the keys that may still make requests. */
export async function activeKeys(db: Database, keyIds: string[]): Promise<Set<string>> {
  const rows = await db
    .select({ id: devices.id })
    .from(devices)
    .innerJoin(accounts, eq(accounts.id, devices.accountId))
    .where(and(inArray(devices.id, keyIds), inGoodStanding));
  return new Set(rows.map(({ id }) => id));
}

/** Locks the caller's account and checks the caller again, in case it was suspended while sending the request. */
export async function lockAccount(tx: Database, caller: Caller, strength: "share" | "no key update"): Promise<Account> {
  const [account] = await tx.select().from(accounts).where(eq(accounts.id, caller.accountId)).for(strength);
  if (!account || (await activeKeys(tx, [caller.keyId])).size === 0) throw serverError("unauthorized");
  return account;
}

/**
 * Makes every replica check that the callers of its open requests are still allowed. The empty payload names no
 * Conversation.
 */
export async function announceCutOff(tx: Database): Promise<void> {
  await tx.execute(sql`select pg_notify(${NOTIFY_CHANNEL}, '')`);
}
