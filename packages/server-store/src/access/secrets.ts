import { hash, randomBytes } from "node:crypto";
import { lt, type SQL, sql } from "drizzle-orm";
import type { Database } from "../database/database.ts";
import { challenges, invitations, notices, pairings, signOns, tokens, usage } from "../schema/index.ts";

/** 192 random bits in hex, so that none starts with a dash and passes for a command's option. */
export const newSecret = (): string => randomBytes(24).toString("hex");

/** All that the database keeps of a token, an invitation, a challenge or a handle. */
export const hashOf = (secret: string): string => hash("sha256", secret);

export const inSeconds = (seconds: number): SQL<Date> => sql`now() + make_interval(secs => ${seconds})`;

/** Deletes the short-lived rows whose time is up. Every reader already ignores them. */
export async function sweep(db: Database): Promise<void> {
  for (const table of [challenges, invitations, notices, pairings, signOns, tokens, usage]) {
    await db.delete(table).where(lt(table.expiresAt, sql`now()`));
  }
}
