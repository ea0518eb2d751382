import { serverError } from "@junior-sealed/protocol";
import { and, eq, gt, sql } from "drizzle-orm";
import { type Database, inSeconds } from "../database/database.ts";
import { accounts, invitations } from "../schema/index.ts";
import { hashOf, newSecret } from "./secrets.ts";

const INVITATION_SECONDS = 7 * 86_400;
const SIGN_ON_INVITATION_SECONDS = 600;

async function refuseSecondAccount(db: Database, email: string): Promise<void> {
  const existing = await db.select({ disabledAt: accounts.disabledAt }).from(accounts).where(eq(accounts.email, email));
  if (existing.some(({ disabledAt }) => disabledAt)) throw serverError("account_disabled");
  if (existing.length > 0) throw serverError("account_exists");
}

/** A code that makes one account. `email` is in lower case. */
export async function createInvitation(
  db: Database,
  { email, fromSignOn = false }: { email: string | null; fromSignOn?: boolean },
): Promise<string> {
  if (fromSignOn && email) await refuseSecondAccount(db, email);
  const code = newSecret();
  const expiresAt = inSeconds(fromSignOn ? SIGN_ON_INVITATION_SECONDS : INVITATION_SECONDS);
  await db.insert(invitations).values({ codeHash: hashOf(code), email, fromSignOn, expiresAt });
  return code;
}

/** Uses an invitation up, and says whose it was. */
export async function redeemInvitation(tx: Database, code: string): Promise<string | null> {
  const [invitation] = await tx
    .delete(invitations)
    .where(and(eq(invitations.codeHash, hashOf(code.trim().toLowerCase())), gt(invitations.expiresAt, sql`now()`)))
    .returning();
  if (!invitation) throw serverError("invite_invalid");
  const { email, fromSignOn } = invitation;
  if (fromSignOn && email) {
    // Two sign-ins may each have got an invitation before either was used.
    await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${email}))`);
    await refuseSecondAccount(tx, email);
  }
  return email;
}
