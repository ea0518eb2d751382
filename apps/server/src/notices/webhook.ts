// Notices to a team's chat channel: the channel's address, what each notice says, and sending those that are due.
import { JuniorError, type Policy } from "@junior-sealed/protocol";
import { claimNotices, type Database, type Notice, settleNotices } from "@junior-sealed/server-store";
import { isLoopback, networkFault } from "@junior-sealed/system/network";
import { wholeNumber } from "../settings.ts";

const TIMEOUT_MS = 10_000;
const DEFAULT_WAIT_SECONDS = 60;
/** Discord's own form. With `/slack` at its end, the same address takes Slack's. */
const DISCORD_PATH = /^\/api(\/v\d+)?\/webhooks\/[^/]+\/[^/]+\/?$/;
const DISCORD_SUPPRESS_EMBEDS = 4;

/** A chat channel. Its address is a secret, so it stays in here, and no error quotes it. */
export interface Webhook {
  /** How long an approval waits before it is announced, and a failed delivery before it is tried again. */
  waitSeconds: number;
  /** Rejects unless the channel took it. */
  post(text: string, signal: AbortSignal): Promise<void>;
}

function checkAddress(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const safe = url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname));
  if (url && safe && !url.username && !url.password) return url;
  throw new JuniorError("invalid_setting", "JUNIOR_WEBHOOK_URL must be an https:// address with no user or password.");
}

function message(url: URL, text: string): object {
  return DISCORD_PATH.test(url.pathname)
    ? { content: text, allowed_mentions: { parse: [] }, flags: DISCORD_SUPPRESS_EMBEDS }
    : { text, mrkdwn: false, link_names: false, unfurl_links: false, unfurl_media: false };
}

/** Undefined when JUNIOR_WEBHOOK_URL is not set. */
export function webhookFromEnv(env: NodeJS.ProcessEnv): Webhook | undefined {
  if (!env.JUNIOR_WEBHOOK_URL) return undefined;
  const url = checkAddress(env.JUNIOR_WEBHOOK_URL);
  return {
    waitSeconds: wholeNumber(env, "JUNIOR_WEBHOOK_WAIT_SECONDS", 1, 3600) ?? DEFAULT_WAIT_SECONDS,
    async post(text, signal) {
      const limit = new AbortController();
      const timer = setTimeout(() => limit.abort(), TIMEOUT_MS);
      const response = await fetch(url, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(message(url, text)),
        redirect: "manual",
        signal: AbortSignal.any([signal, limit.signal]),
      })
        .catch((error: unknown) => {
          const fault = networkFault(error, "the webhook");
          if (fault) throw new JuniorError("invalid_setting", fault.message);
        })
        .finally(() => clearTimeout(timer));
      await response?.body?.cancel().catch(() => {});
      if (response?.ok) return;
      const cause = response ? `answered HTTP ${response.status}` : "did not answer";
      throw new JuniorError("invalid_setting", `The webhook ${cause}. Check JUNIOR_WEBHOOK_URL.`);
    },
  };
}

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
