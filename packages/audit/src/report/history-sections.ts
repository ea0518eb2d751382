// The sections that say what happened in the period.

import type { WireProvider } from "@junior-sealed/protocol";
import { counted, dateAndTime, duration, number } from "../words.ts";
import { describeAction } from "./actions.ts";
import type { ReportFacts } from "./facts.ts";
import { unrecoverable } from "./headline.ts";
import { type Content, type Html, html, nowrap, shortId, table, typed } from "./html.ts";

const PROVIDER_NAMES: Record<WireProvider, string> = {
  anthropic: "Anthropic",
  openai: "OpenAI",
  gateway: "Vercel AI Gateway",
  "openai-compatible": "Azure OpenAI, Bedrock, Vertex or an OpenAI-compatible service, which may be a local one",
};

const when = (time: number): Html => nowrap(dateAndTime(time));

export function countsSection({ created, deletions, stored }: ReportFacts): Html {
  const deleted = (reason: string): number => deletions.filter(({ receipt }) => receipt.reason === reason).length;
  const tiles = (counts: [string, number][]): Content =>
    counts.map(([label, count]) => html`<div><dt>${label}</dt><dd>${number(count)}</dd></div>`);
  return html`<h3>Conversations in the period</h3>
<dl class="tiles">${tiles([
    ["Created", created],
    ["Deleted on expiry", deleted("expired")],
    ["Deleted by their owner", deleted("deleted")],
    ["Deleted by a reset", deleted("account_reset")],
  ])}</dl>
<h3>Stored when this report was made</h3>
<dl class="tiles">${tiles([
    ["Conversations", stored.length],
    ["Sealed events in them", stored.reduce((sum, { row }) => sum + row.events, 0)],
    ["On hold", stored.filter(({ status }) => status === "held").length],
    ["Overdue", stored.filter(({ status }) => status === "overdue").length],
  ])}</dl>`;
}

export function latenessSection({ deletions }: ReportFacts): Html {
  const purges = deletions
    .filter(({ receipt }) => receipt.reason === "expired")
    .map((deletion) => ({ ...deletion, delay: deletion.receipt.time - deletion.dueAt }))
    .sort((a, b) => b.delay - a.delay);
  const late = purges.filter(({ isLate }) => isLate).length;
  const [longest, middle] = [purges[0], purges[Math.floor((purges.length - 1) / 2)]];
  const summary =
    longest &&
    middle &&
    html`<p>Of ${counted(purges.length, "expired Conversation")}, <b>${late === 0 ? "none" : number(late)}</b> waited longer than the
purge interval. The median delay was ${duration(middle.delay)}, and the longest ${duration(longest.delay)}.</p>`;
  const rows = table(
    purges,
    {
      Conversation: ({ receipt }) => shortId(receipt.conversationId),
      Due: ({ dueAt }) => when(dueAt),
      Deleted: ({ receipt }) => when(receipt.time),
      "Unrecoverable since": unrecoverable,
      "Delay, longest first": ({ delay, isLate }) => {
        if (delay < 0) return html`<b class="bad">${duration(-delay)} early</b>`;
        return isLate ? html`<b class="warn">${duration(delay)} (late)</b>` : duration(delay);
      },
    },
    { empty: "No Conversation was purged in this period.", file: "receipts.csv", limit: 15 },
  );
  const requested = table(
    deletions.filter(({ receipt }) => receipt.reason !== "expired").reverse(),
    {
      Conversation: ({ receipt }) => shortId(receipt.conversationId),
      "Deleted by": ({ receipt: { request } }) =>
        request ? html`Its owner's device ${shortId(request.deviceId)}` : "An account reset",
      Deleted: ({ receipt }) => when(receipt.time),
      "Unrecoverable since": unrecoverable,
    },
    { empty: "No owner or administrator deleted a Conversation in this period.", file: "receipts.csv", limit: 15 },
  );
  return html`<p>A Conversation is due when it has expired and no Hold covers it. From then on the server refuses to
hand it out, and the next purge deletes it and leaves a Receipt. A server that is switched off purges when it next starts.</p>
${summary}${rows}<h3>Deleted on request</h3>${requested}`;
}

export function holdsSection({ holds }: ReportFacts): Html {
  const rows = table(
    holds.toReversed().sort((a, b) => Number(Boolean(a.released)) - Number(Boolean(b.released))),
    {
      Covers: ({ placed }) =>
        html`${placed.conversationId ? "Conversation" : "Whole account"}<br>${shortId(placed.conversationId ?? placed.accountId)}`,
      Matter: ({ placed }) => typed(placed.matter),
      Placed: ({ placed }) => html`${when(placed.time)}<br>by ${typed(placed.by)}`,
      Released: ({ released }) =>
        released ? html`${when(released.time)}<br>by ${typed(released.by)}` : html`<b>In force</b>`,
    },
    { empty: "No Hold was in force in this period.", file: "holds.csv" },
  );
  return html`<p>Held history stays sealed. Only its owner can produce it, since no one else has a key.</p>${rows}`;
}

export function rotationsSection({ rotations }: ReportFacts): Html {
  const rows = table(
    rotations.toReversed(),
    {
      Account: ({ accountId }) => shortId(accountId),
      "New key": ({ generation }) => `Generation ${generation}`,
      Started: ({ startedAt }) => when(startedAt),
      Completed: ({ completedAt }) => (completedAt ? when(completedAt) : html`<b class="warn">Not completed</b>`),
      "Old keys erased": ({ erasure }) => {
        if (erasure?.erasedAt === undefined) return "No";
        const limit = erasure.reach === "since_rotation" && html`<br>Except those stored before erasure was on`;
        return [when(erasure.erasedAt), limit];
      },
    },
    { empty: "No key was rotated in this period.", file: "actions.csv" },
  );
  return html`<p>When a device is lost, its account's history is sealed again under new keys, and the old ones are deleted.</p>${rows}`;
}

export function providersSection({ providers }: ReportFacts): Html {
  const rows = table(
    providers,
    {
      Provider: ({ provider }) => PROVIDER_NAMES[provider],
      Route: ({ route }) => (route === "relay" ? "Through this server" : "Directly from the device"),
      Replies: ({ calls }) => number(calls),
    },
    { empty: "No stored Conversation has a model's reply from this period." },
  );
  return html`<p>A provider sees the text that it is asked about. These counts are the devices' own word, and cover
only Conversations that are still stored.</p>${rows}`;
}

export function actionsSection({ actions }: ReportFacts): Html {
  return table(
    actions.flatMap((record) => ("by" in record && record.by ? { record, by: record.by } : [])).reverse(),
    {
      Time: ({ record }) => when(record.time),
      Action: ({ record }) => describeAction(record),
      Account: ({ record }) => ("accountId" in record && record.accountId ? shortId(record.accountId) : "–"),
      By: ({ by }) => typed(by),
    },
    { empty: "No administrator acted in this period.", file: "actions.csv", limit: 25 },
  );
}
