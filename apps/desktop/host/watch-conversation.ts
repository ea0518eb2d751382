import {
  type Conversation,
  type ConversationOverview,
  describeRule,
  type Problem,
  problemOf,
} from "@junior-sealed/agent";
import { type ReviewCell, type ReviewRow, readReviewTable } from "@junior-sealed/agent/review-table";
import { serverError } from "@junior-sealed/protocol";
import type { UnlockedCall } from "./procedure.ts";
import { isTemporary, pause, RETRY_MS } from "./retry.ts";
import type { Activity } from "./run.ts";
import { type ShownItem, type ShownQuotation, shownItems, shownQuotation } from "./shown-items.ts";

export const PAGE_EVENTS = 80;
const LONGEST_WAIT_MS = 60_000;

export type ShownOverview = Omit<ConversationOverview, "rules"> & {
  rules: { seq: number; allows: string }[];
  /** What "always" would allow for the approval that waits. */
  always?: string;
};

export type ShownCell = Omit<ReviewCell, "quotations"> & { quotations: ShownQuotation[] };

export interface ShownTable {
  questions: string[];
  byModel?: boolean;
  rows: (Omit<ReviewRow, "cells"> & { cells: (ShownCell | null)[] })[];
}

/** Only what has changed. */
export interface ConversationUpdate {
  /** A new start: drop every item. History before this `seq` has not been sent. */
  from?: number;
  items?: ShownItem[];
  /** Sent only once the whole history has been verified. */
  overview?: ShownOverview;
  table?: ShownTable;
  activity?: Activity;
  offline?: Problem | null;
}

type Watch = UnlockedCall<ConversationUpdate>;

async function shownOverview(conversation: Conversation): Promise<ShownOverview> {
  const overview = await conversation.overview();
  const rule = overview.approval?.rule;
  const rules = overview.rules.map((standing) => ({ seq: standing.seq, allows: describeRule(standing) }));
  return { ...overview, rules, ...(rule && { always: describeRule(rule) }) };
}

async function shownTable(conversation: Conversation): Promise<ShownTable | undefined> {
  const table = await readReviewTable(conversation);
  const shown = (cell: ReviewCell | null): ShownCell | null =>
    cell && { ...cell, quotations: cell.quotations.map(shownQuotation) };
  return table && { ...table, rows: table.rows.map((row) => ({ ...row, cells: row.cells.map(shown) })) };
}

/** Where the newest page starts. A table's rows are no messages, so they take up none of it. */
function newestPageOf({ events }: Conversation): number {
  const shown = events.filter((event) => !(event.type === "tool_result" && event.content?.table));
  return shown.at(-PAGE_EVENTS)?.seq ?? 0;
}

/** Only a tool's item changes once it has been sent. */
const versionOf = (item: ShownItem): string =>
  item.kind === "tool" ? `${Boolean(item.approval)} ${item.approval?.decision} ${item.result?.seq}` : "";

/** Takes in what any device adds, and rejects when the Conversation may no longer be shown. */
async function follow(conversation: Conversation, { app, emit, signal }: Watch, synced: () => void): Promise<void> {
  let offline = false;
  let isFirst = true;
  while (!signal.aborted) {
    const { expiresAt, held, approval } = await conversation.overview();
    const never = Number.POSITIVE_INFINITY;
    const left = Math.min(held ? never : expiresAt, approval?.expiresAt ?? never) - Date.now();
    const due = AbortSignal.timeout(Math.min(Math.max(left, 1000), LONGEST_WAIT_MS));
    try {
      if (offline || isFirst) await conversation.sync();
      else {
        await conversation.nextChange(AbortSignal.any([signal, due])).catch((error) => {
          if (!due.aborted) throw error;
          return conversation.sync();
        });
      }
      if (offline || isFirst) await app.recover(conversation);
      isFirst = false;
      if (offline) emit({ offline: null });
      offline = false;
      synced();
      app.changes.announce();
    } catch (error) {
      if (signal.aborted) return;
      if (!isTemporary(error)) throw error;
      // With no server to ask, this device's clock decides that the Conversation has expired.
      if (!held && expiresAt <= Date.now()) throw serverError("conversation_expired");
      offline = true;
      emit({ offline: problemOf(error) });
      await pause(RETRY_MS, signal);
    }
  }
}

/** Sends the newest page, or all from `seq` on, and then every change, until the page goes away. */
export async function watchConversation({ id, seq }: { id: string; seq?: number }, call: Watch): Promise<void> {
  const { agent, app, emit, signal } = call;
  if (!app.isOpen(id)) emit({ items: shownItems(await agent.peek(id, PAGE_EVENTS)) });
  // One that is in memory is shown at once, even if the server is away. `follow` brings it up to date.
  const conversation = await app.openFromMemory(id);
  const from = Math.max(0, Math.min(newestPageOf(conversation), seq ?? Number.POSITIVE_INFINITY));
  const sent = new Map<string, string>();
  let syncs = 0;
  let shown: string | undefined;

  async function show(): Promise<void> {
    if (app.gone.has(id)) throw serverError("conversation_expired");
    const state = `${conversation.events.length} ${app.isRunning(id)} ${syncs} ${app.settingsVersion}`;
    if (state === shown) return emit({ activity: app.activity(conversation) });
    const activityBefore = app.activity(conversation);
    const [overview, table] = [await shownOverview(conversation), await shownTable(conversation)];
    const items = shownItems(conversation.transcript(from)).filter((item) => sent.get(item.key) !== versionOf(item));
    for (const item of items) sent.set(item.key, versionOf(item));
    // A Turn that ended meanwhile still counts as running, or this overview would pass for an interrupted one.
    const activity = app.activity(conversation);
    activity.running ||= activityBefore.running;
    emit({ ...(shown === undefined && { from }), items, overview, table, activity });
    shown = state;
  }

  await app.showing(conversation, () =>
    Promise.race([app.changes.watch(signal, show), follow(conversation, call, () => syncs++)]),
  );
}
