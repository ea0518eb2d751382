import { challengeMessage, fromBase64, isSignedBy } from "@junior-sealed/crypto-envelope/verify";
import { serverError, type TokenResponse } from "@junior-sealed/protocol";
import { and, eq, gt, sql } from "drizzle-orm";
import { readEntries } from "../accounts/read-account.ts";
import { type Database, inSeconds } from "../database/database.ts";
import { accounts, challenges, devices, tokens } from "../schema/index.ts";
import { type Caller, inGoodStanding } from "./caller.ts";
import { hashOf, newSecret } from "./secrets.ts";

const CHALLENGE_SECONDS = 120;
const TOKEN_SECONDS = 900;

async function markSeen(db: Database, keyId: string): Promise<void> {
  await db.update(devices).set({ lastSeenAt: sql`now()` }).where(eq(devices.id, keyId));
}

export async function issueChallenge(db: Database, keyId: string): Promise<string> {
  const challenge = newSecret();
  await db
    .insert(challenges)
    .values({ challengeHash: hashOf(challenge), keyId, expiresAt: inSeconds(CHALLENGE_SECONDS) });
  return challenge;
}

/** Trades a signed challenge for a token. Only the key's holder learns why it gets none. */
export async function issueToken(
  db: Database,
  { keyId, challenge, signature }: { keyId: string; challenge: string; signature: string },
): Promise<TokenResponse> {
  const used = await db
    .delete(challenges)
    .where(
      and(
        eq(challenges.challengeHash, hashOf(challenge)),
        eq(challenges.keyId, keyId),
        gt(challenges.expiresAt, sql`now()`),
      ),
    )
    .returning();
  if (used.length === 0) throw serverError("unauthorized");
  const [found] = await db
    .select({ device: devices, disabledAt: accounts.disabledAt })
    .from(devices)
    .innerJoin(accounts, eq(accounts.id, devices.accountId))
    .where(eq(devices.id, keyId));
  if (!found) throw serverError("device_unknown");
  const { device, disabledAt } = found;
  if (!isSignedBy(fromBase64(device.signingKey), challengeMessage(keyId, challenge), fromBase64(signature))) {
    throw serverError("unauthorized");
  }
  if (device.revokedAt) return { status: "revoked", entries: await readEntries(db, device.accountId) };
  if (disabledAt) throw serverError("account_disabled");
  if (device.suspendedAt) throw serverError("device_suspended");
  const token = newSecret();
  await db.insert(tokens).values({ tokenHash: hashOf(token), keyId, expiresAt: inSeconds(TOKEN_SECONDS) });
  await markSeen(db, keyId);
  return { status: "live", token };
}

/** Finds a token's caller. Nothing is cached, so a suspension holds at once on every replica. */
export function authenticator(db: Database): (token: string) => Promise<Caller> {
  const query = db
    .select({
      accountId: devices.accountId,
      keyId: devices.id,
      role: devices.role,
      signingKey: devices.signingKey,
      seenLately: sql<boolean | null>`${devices.lastSeenAt} > now() - interval '1 minute'`,
    })
    .from(tokens)
    .innerJoin(devices, eq(devices.id, tokens.keyId))
    .innerJoin(accounts, eq(accounts.id, devices.accountId))
    .where(sql`${tokens.tokenHash} = ${sql.placeholder("hash")} and ${tokens.expiresAt} > now() and ${inGoodStanding}`)
    // No name: PgBouncer in transaction mode cannot keep a named statement.
    .prepare("");

  return async (token) => {
    const [found] = await query.execute({ hash: Buffer.from(hashOf(token), "hex") });
    if (!found) throw serverError("unauthorized");
    const { seenLately, ...caller } = found;
    if (!seenLately) await markSeen(db, caller.keyId);
    return caller;
  };
}
