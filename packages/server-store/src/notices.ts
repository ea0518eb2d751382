// The notices for the webhook. They are derived from what is stored, so they add no work to any request.
import { and, eq, gt, inArray, isNotNull, lte, type SQL, sql } from "drizzle-orm";
import { hashOf } from "./access/secrets.ts";
import { type Database, inSeconds } from "./database/database.ts";
import { expiresAt, isExpired } from "./retention/index.ts";
import { conversationEvents, conversations, devices, notices } from "./schema/index.ts";

const NEWS_SECONDS = 86_400;
/** Longer than any notice stays due, so that none is sent twice. */
const KEEP_SECONDS = NEWS_SECONDS + 3600;
/** Longer than a delivery may take. Should the sender die, another replica then takes over. */
const CLAIM_SECONDS = 60;
const ROWS_PER_LOOK = 5000;

export type Notice =
  | { kind: "approval_waits"; accountId: string; conversationId: string; seq: number }
  | { kind: "device_added" | "device_revoked"; accountId: string; deviceId: string }
  | { kind: "purge_overdue"; conversationId: string };

export interface NoticeTimes {
  /** How long an approval waits before it is announced. */
  waitSeconds: number;
  /** The policy's limit, after which an approval has expired. */
  approvalSeconds: number;
  /** How long an expired Conversation must be seen to stay. */
  overdueSeconds: number;
}

const keyOf = (notice: Notice): string => hashOf(JSON.stringify(notice));
const ago = (seconds: number): SQL => inSeconds(-seconds);

async function waitingApprovals(db: Database, { waitSeconds, approvalSeconds }: NoticeTimes): Promise<Notice[]> {
  const { seq, createdAt, conversationId, type } = conversationEvents;
  const request = db
    .select({ seq, createdAt })
    .from(conversationEvents)
    .where(and(eq(conversationId, sql`junior_conversations.id`), eq(type, "approval_requested")))
    .orderBy(sql`${seq} desc`)
    .limit(1)
    .as("request");
  const rows = await db
    .select({ accountId: conversations.accountId, conversationId: conversations.id, seq: request.seq })
    .from(conversations)
    .crossJoinLateral(request)
    .where(
      and(
        eq(conversations.lastTurnEvent, "approval_requested"),
        lte(request.createdAt, ago(waitSeconds)),
        gt(request.createdAt, ago(Math.min(approvalSeconds, NEWS_SECONDS))),
        sql`not ${isExpired}`,
      ),
    )
    .orderBy(sql`${request.createdAt} desc`)
    .limit(ROWS_PER_LOOK);
  return rows.map((row) => ({ kind: "approval_waits", ...row }));
}

async function changedDevices(db: Database, kind: "device_added" | "device_revoked"): Promise<Notice[]> {
  const time = kind === "device_added" ? devices.addedAt : devices.revokedAt;
  const rows = await db
    .select({ accountId: devices.accountId, deviceId: devices.id })
    .from(devices)
    .where(and(eq(devices.role, "device"), gt(time, ago(NEWS_SECONDS))))
    .orderBy(sql`${time} desc`)
    .limit(ROWS_PER_LOOK);
  return rows.reverse().map((row) => ({ kind, ...row }));
}

/** Only the Conversation that expired first is reported, so a backlog gives one notice. */
async function unpurged(db: Database): Promise<Notice[]> {
  const rows = await db
    .select({ conversationId: conversations.id })
    .from(conversations)
    .where(isExpired)
    .orderBy(expiresAt, conversations.id)
    .limit(1);
  return rows.map((row) => ({ kind: "purge_overdue", ...row }));
}

/** Up to `limit` notices that are true now and yet to be sent. For a minute no other replica gets them. */
export async function claimNotices(db: Database, times: NoticeTimes, limit: number): Promise<Notice[]> {
  const found = [
    ...(await unpurged(db)),
    ...(await changedDevices(db, "device_added")),
    ...(await changedDevices(db, "device_revoked")),
    ...(await waitingApprovals(db, times)),
  ].map((notice) => ({ notice, key: keyOf(notice) }));
  if (found.length === 0) return [];

  const known = new Set((await db.select({ key: notices.key }).from(notices)).map(({ key }) => key));
  const fresh = found
    .filter(({ key }) => !known.has(key))
    // In one order on every replica, or two inserts could deadlock.
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ key, notice }) => {
      // Counted from first sight, not from expiry: releasing a Hold leaves history that expired long ago.
      const delay = notice.kind === "purge_overdue" ? times.overdueSeconds : 0;
      return { key, dueAt: inSeconds(delay), expiresAt: inSeconds(delay + KEEP_SECONDS) };
    });
  if (fresh.length > 0) await db.insert(notices).values(fresh).onConflictDoNothing();

  const keys = found.map(({ key }) => key);
  const due = db
    .select({ key: notices.key })
    .from(notices)
    .where(and(inArray(notices.key, keys), lte(notices.dueAt, sql`now()`)))
    .orderBy(notices.dueAt)
    .limit(limit)
    .for("update", { skipLocked: true });
  const claimed = await db
    .update(notices)
    .set({ dueAt: inSeconds(CLAIM_SECONDS) })
    // As an array the choice is made once. With IN, the planner may repeat it and pass the limit.
    .where(sql`${notices.key} = any(array(${due}))`)
    .returning({ key: notices.key });
  return found.filter(({ key }) => claimed.some((row) => row.key === key)).map(({ notice }) => notice);
}

/** Ends a claim: the notices were sent, or may be tried again after `retrySeconds`. */
export async function settleNotices(db: Database, claimed: Notice[], retrySeconds?: number): Promise<void> {
  await db
    .update(notices)
    .set({ dueAt: retrySeconds === undefined ? null : inSeconds(retrySeconds) })
    .where(and(inArray(notices.key, claimed.map(keyOf)), isNotNull(notices.dueAt)));
}
