import type { Policy } from "@junior-sealed/protocol";
import { claimNotices, type Database, type Notice, settleNotices } from "@junior-sealed/server-store";
import type { Webhook } from "./webhook.ts";

/** Well inside Discord's 2,000 characters. */
const NOTICES_PER_MESSAGE = 12;

/** Enough of an id to find it in `junior-sealed server accounts`. */
const shortId = (id: string): string => id.slice(0, 8);

function noticeText(notice: Notice): string {
  switch (notice.kind) {
    case "approval_waits":
      return `An approval is waiting in Conversation ${shortId(notice.conversationId)} of account ${shortId(notice.accountId)}.`;
    case "device_added":
      return `Device ${shortId(notice.deviceId)} was added to account ${shortId(notice.accountId)}.`;
    case "device_revoked":
      return `Device ${shortId(notice.deviceId)} was revoked from account ${shortId(notice.accountId)}.`;
    case "purge_overdue":
      return "A purge is overdue: expired Conversations are still stored. Look in the server's log.";
  }
}

/** Sends what is due as one message. What fails, or does not fit, goes in a later round. */
export async function sendNotices(db: Database, webhook: Webhook, policy: Policy, signal: AbortSignal): Promise<void> {
  const { waitSeconds } = webhook;
  const overdueSeconds = 2 * policy.purgeIntervalSeconds + waitSeconds;
  const times = { waitSeconds, approvalSeconds: policy.approvalSeconds, overdueSeconds };
  const notices = await claimNotices(db, times, NOTICES_PER_MESSAGE);
  if (notices.length === 0) return;
  try {
    await webhook.post(notices.map((notice) => `Junior Sealed: ${noticeText(notice)}`).join("\n"), signal);
  } catch (error) {
    await settleNotices(db, notices, waitSeconds);
    throw error;
  }
  await settleNotices(db, notices);
}
