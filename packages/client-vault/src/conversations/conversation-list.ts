import { peekEvent } from "@junior-sealed/crypto-envelope/seal";
import { fromBase64, tampered } from "@junior-sealed/crypto-envelope/verify";
import {
  type ConversationPage,
  conversationPageSchema,
  JuniorError,
  type OpenedEvent,
  type StoredRow,
  storedRowSchema,
} from "@junior-sealed/protocol";
import type { Account, AccountView } from "../account/account.ts";
import { checkConversationId } from "../account/server-link.ts";
import { conversationKeys } from "./conversation-keys.ts";
import { withStateAndKeys } from "./conversation-state.ts";
import { decodePage, eventPages } from "./event-pages.ts";
import { noteExpiries } from "./expiries.ts";
import { GoneConversations } from "./gone.ts";
import { Pins } from "./pins.ts";
import { receiptsForMissing, vanished } from "./receipts.ts";
import { waitingOnClock } from "./retention.ts";

type Row = ConversationPage["conversations"][number];

/** `settings` is the newest settings event, signed and unsealed, but not placed in its chain: show it, never act on it. */
export type ListedConversation = Omit<Row, "settings" | "keys"> &
  ({ settings: OpenedEvent } | { problem: JuniorError });

export interface ConversationList {
  /** Most recently active first. */
  conversations: ListedConversation[];
  /** Conversations that are pinned or named in the signed log, and that the server no longer lists, with no valid Receipt. */
  missing: { id: string; problem: JuniorError }[];
  /** Those that have gone with a valid Receipt since the last listing. */
  deleted: string[];
  /** What keeps the list from being checked in full: the audit log, a clock in doubt, or a damaged pin. */
  auditProblem?: JuniorError;
}

/** The server's rows, unverified, in order of id. */
export async function* conversationRows(account: Account): AsyncIterable<Row> {
  for (let after = "", more = true; more; ) {
    const page = await account.link.json(
      { path: `/conversations${after && `?after=${after}`}` },
      conversationPageSchema,
    );
    more = page.more && page.conversations.length > 0;
    for (const row of page.conversations) {
      if (row.id <= after) throw tampered("it lists a Conversation twice");
      after = row.id;
      yield row;
    }
  }
}

function openRow({ settings, keys, ...summary }: Row, view: AccountView): ListedConversation {
  try {
    const [event] = decodePage(fromBase64(settings));
    const opened = event && peekEvent(event, conversationKeys(view, summary.id, keys));
    if (opened?.header.type !== "conversation_created" && opened?.header.type !== "settings_changed") {
      throw tampered("a Conversation has no settings");
    }
    return { ...summary, settings: opened };
  } catch (error) {
    if (error instanceof JuniorError) return { ...summary, problem: error };
    throw error;
  }
}

/** The account must have just been refreshed. */
async function openRows(account: Account): Promise<ListedConversation[]> {
  for (let attempt = 1; ; attempt++) {
    const { view } = account;
    const listed: ListedConversation[] = [];
    for await (const row of conversationRows(account)) listed.push(openRow(row, view));
    // A row may have failed only because the account changed while it was being listed.
    const suspect = attempt < 3 && listed.some((row) => "problem" in row);
    if (!suspect || (await account.refresh()).log.head === view.log.head) return listed;
  }
}

/** Gives each Conversation whose pin is damaged that problem. Returns one that belongs to none of them, if any does. */
async function reportDamagedPins(
  pins: Pins,
  damaged: JuniorError[],
  conversations: ListedConversation[],
): Promise<JuniorError | undefined> {
  const unclaimed = new Map(damaged.map((problem) => [problem.message, problem]));
  for (const [position, row] of damaged.length > 0 ? conversations.entries() : []) {
    await pins.get(row.id).catch((problem: JuniorError) => {
      const { id, head, lastActivityAt, expiresAt, held, lastTurnEvent } = row;
      conversations[position] = { id, head, lastActivityAt, expiresAt, held, lastTurnEvent, problem };
      unclaimed.delete(problem.message);
    });
  }
  return [...unclaimed.values()][0];
}

/** Lists without replaying. It also collects the Receipts of those that have gone, and drops what was kept for them. */
export async function listConversations(account: Account): Promise<ConversationList> {
  const [pins, gone] = [new Pins(account.vault), new GoneConversations(account.vault)];
  // Before the list, or a Conversation that another process starts meanwhile would seem to have vanished.
  const { pins: pinned, damaged } = await pins.survey();
  const named = await gone.namedIn((await account.refresh()).log);
  const conversations = (await openRows(account)).sort((a, b) => b.lastActivityAt - a.lastActivityAt);
  const strayPin = await reportDamagedPins(pins, damaged, conversations);

  const expected = new Set([...pinned.map(({ conversationId }) => conversationId), ...named]);
  for (const row of conversations) {
    expected.delete(row.id);
    await gone.revive(row.id);
  }
  await noteExpiries(account.vault, conversations);
  let auditProblem: JuniorError | undefined;
  await receiptsForMissing(account, [...expected]).catch((error) => {
    if (!(error instanceof JuniorError)) throw error;
    auditProblem = error;
  });

  const [deleted, unexplained]: [string[], string[]] = [[], []];
  for (const id of expected) ((await gone.has(id)) && !(await pins.has(id)) ? deleted : unexplained).push(id);
  const waiting = unexplained.length > 0 ? await waitingOnClock(account) : undefined;
  const missing = unexplained
    .filter((id) => !waiting?.ids.has(id))
    .map((id) => ({ id, problem: auditProblem ?? vanished() }));
  const problem = auditProblem ?? waiting?.problem ?? strayPin;
  return { conversations, missing, deleted, ...(problem && { auditProblem: problem }) };
}

/** The newest `count` events, each signed and linked to the next, but not to the pin: show them, never act on them. */
export function peekNewest(account: Account, id: string, count: number): Promise<OpenedEvent[]> {
  return withStateAndKeys(account, id, async ({ state, keys }) => {
    const events: OpenedEvent[] = [];
    const end = state.head.seq + 1;
    for await (const page of eventPages(account.link, id, Math.max(0, end - count), end)) {
      for (const sealed of page) {
        const event = peekEvent(sealed, keys);
        const previous = events.at(-1);
        if (previous && previous.eventHash !== event.header.previousHash) throw tampered("events are out of order");
        events.push(event);
      }
    }
    const last = events.at(-1);
    const revokedAt = last && keys.log.members.get(last.header.authorDeviceId)?.revokedAt;
    if (revokedAt !== undefined && keys.log.fixedHeads.get(revokedAt)?.get(id)?.hash !== last?.eventHash) {
      throw tampered("a Conversation ends in an event that a revoked device may have added");
    }
    return events;
  });
}

/** An event's row as the server says that it stores it. */
export async function storedRow(account: Account, id: string, seq: number): Promise<StoredRow> {
  checkConversationId(id);
  return account.link.json({ path: `/conversations/${id}/rows/${Math.trunc(seq)}` }, storedRowSchema);
}
