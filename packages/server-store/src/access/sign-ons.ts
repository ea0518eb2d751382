import { createCipheriv, createDecipheriv, hash } from "node:crypto";
import { serverError } from "@junior-sealed/protocol";
import { and, eq, gt, lte, type SQL, sql } from "drizzle-orm";
import { type Database, inSeconds } from "../database/database.ts";
import { signOns } from "../schema/index.ts";
import { hashOf, newSecret } from "./secrets.ts";

const TAG_BYTES = 16;
/** A handle is random and seals one message, so its nonce can be fixed. */
const NONCE = Buffer.alloc(12);
const keyOf = (handle: string): Buffer => hash("sha256", `junior-sealed/1/sign-on/${handle}`, "buffer");

const isOpen = (handle: string): SQL | undefined =>
  and(eq(signOns.handleHash, hashOf(handle)), gt(signOns.expiresAt, sql`now()`));

/** Keeps the provider's device code where any replica can use it, though only when given the handle. */
export async function openSignOn(
  db: Database,
  {
    deviceCode,
    intervalSeconds,
    expiresInSeconds,
  }: { deviceCode: string; intervalSeconds: number; expiresInSeconds: number },
): Promise<string> {
  const handle = newSecret();
  const cipher = createCipheriv("aes-256-gcm", keyOf(handle), NONCE);
  await db.insert(signOns).values({
    handleHash: hashOf(handle),
    sealedDeviceCode: Buffer.concat([cipher.update(deviceCode), cipher.final(), cipher.getAuthTag()]),
    intervalSeconds,
    nextPollAt: sql`now() - interval '1 second'`,
    expiresAt: inSeconds(expiresInSeconds),
  });
  return handle;
}

/** The device code, or undefined while it is too soon to ask the provider again. */
export async function claimSignOnPoll(db: Database, handle: string): Promise<string | undefined> {
  const [due] = await db
    .update(signOns)
    .set({ nextPollAt: sql`now() + make_interval(secs => ${signOns.intervalSeconds})` })
    .where(and(isOpen(handle), lte(signOns.nextPollAt, sql`now()`)))
    .returning({ sealed: signOns.sealedDeviceCode });
  if (!due) {
    if ((await db.$count(signOns, isOpen(handle))) === 0) throw serverError("sign_on_refused");
    return undefined;
  }
  const decipher = createDecipheriv("aes-256-gcm", keyOf(handle), NONCE).setAuthTag(due.sealed.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(due.sealed.subarray(0, -TAG_BYTES)), decipher.final()]).toString();
}

/** RFC 8628, section 3.5: each `slow_down` adds five seconds. */
export async function slowSignOn(db: Database, handle: string): Promise<void> {
  await db
    .update(signOns)
    .set({
      intervalSeconds: sql`${signOns.intervalSeconds} + 5`,
      nextPollAt: sql`${signOns.nextPollAt} + interval '5 seconds'`,
    })
    .where(isOpen(handle));
}

export async function closeSignOn(db: Database, handle: string): Promise<void> {
  await db.delete(signOns).where(isOpen(handle));
}
