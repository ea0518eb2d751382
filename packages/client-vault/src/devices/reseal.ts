import { type ConversationKey, resealEvent } from "@junior-sealed/crypto-envelope/seal";
import { checkEventHash, parseAnyHeader, tampered } from "@junior-sealed/crypto-envelope/verify";
import {
  type EventPlace,
  encodeReseal,
  hasCode,
  JuniorError,
  type Reseal,
  type SealedEvent,
} from "@junior-sealed/protocol";
import type { Account } from "../account/account.ts";
import type { ConversationKeys } from "../conversations/conversation-keys.ts";
import { conversationRows } from "../conversations/conversation-list.ts";
import { fetchStateAndKeys } from "../conversations/conversation-state.ts";
import { decodePage } from "../conversations/event-pages.ts";

/** A thief may have corrupted a key as well as an event. Either way the event does not open. */
function reseal(event: SealedEvent, keys: ConversationKeys, to: ConversationKey): Uint8Array | undefined {
  try {
    return resealEvent(event, keys.keyFor(event.generation), to);
  } catch (error) {
    if (error instanceof JuniorError) return undefined;
    throw error;
  }
}

/**
 * Moves a Conversation's events from older generations to the current one, and returns those that would not open.
 * It does not need the chain to verify: a Conversation that a thief broke must still leave the thief's keys.
 * One page is fetched, one resealed and two stored at a time, so memory stays flat.
 */
async function resealConversation(
  account: Account,
  conversationId: string,
  { onReached, signal }: { onReached: (seq: number) => void; signal?: AbortSignal },
): Promise<EventPlace[]> {
  const { state, keys } = await fetchStateAndKeys(account, conversationId);
  const base = `/conversations/${conversationId}`;
  const { key, sealedKey } = keys.forWriting();
  const inBackground = <T>(work: Promise<T>): Promise<T> => {
    work.catch(() => {});
    return work;
  };
  const fetchFrom = (from: number): Promise<SealedEvent[]> =>
    inBackground(
      account.link
        .bytes({ path: `${base}/events?from=${from}&to=${state.head.seq + 1}&stale=1`, signal })
        .then(decodePage),
    );

  const unreadable: EventPlace[] = [];
  const storing: Promise<unknown>[] = [];
  let reached = 0;
  let page = await fetchFrom(0);
  for (let last = page.at(-1); last; last = page.at(-1)) {
    const end = parseAnyHeader(last.header).seq + 1;
    if (end <= reached) throw tampered("events are out of order");
    reached = end;
    const next = end > state.head.seq ? [] : fetchFrom(end);
    // Lets the request be sent before resealing this page blocks the thread.
    await new Promise(setImmediate);
    const batch: Reseal = { generation: key.generation, sealedKey, events: [] };
    for (const event of page) {
      // The owner may be asked to clear this event, so its hash must really be its own.
      const { header, eventHash } = checkEventHash(event);
      if (header.conversationId !== conversationId) throw tampered("an event belongs to another Conversation");
      const { seq } = header;
      const ciphertext = reseal(event, keys, key);
      if (ciphertext) batch.events.push({ seq, ciphertext });
      else unreadable.push({ conversationId, seq, hash: eventHash });
    }
    if (storing.length === 2) await storing.shift();
    storing.push(
      inBackground(account.link.bytes({ method: "POST", path: `${base}/reseal`, bytes: encodeReseal(batch), signal })),
    );
    onReached(end);
    page = await next;
  }
  await Promise.all(storing);
  return unreadable;
}

export interface ResealOptions {
  /** Counted in events. */
  onProgress?: (progress: { done: number; total: number }) => void;
  signal?: AbortSignal;
}

/** What prevents the older keys from being deleted. */
export interface ResealBlockers {
  /** Events that will not open. The owner may clear them. */
  unreadable: EventPlace[];
  /** Conversations whose signed parts are altered, or whose keys a restore did not bring back. They can only be deleted. */
  damaged: string[];
}

interface Stale {
  id: string;
  events: number;
  keyless: boolean;
}

/** The Conversations that the server lists with a key older than `generation`, or with none at all. */
export async function staleConversations(account: Account, generation: number): Promise<Stale[]> {
  const stale: Stale[] = [];
  for await (const { id, head, keys } of conversationRows(account)) {
    const keyless = keys.length === 0;
    if (keyless || keys.some((key) => key.generation < generation)) stale.push({ id, events: head.seq + 1, keyless });
  }
  return stale;
}

/** One pass over every Conversation that has an older key. One that fails does not hold up the rest. */
export async function resealAll(
  account: Account,
  generation: number,
  { onProgress, signal }: ResealOptions,
): Promise<ResealBlockers> {
  const found = await staleConversations(account, generation);
  const stale = found.filter(({ keyless }) => !keyless);
  const total = stale.reduce((sum, { events }) => sum + events, 0);
  const blockers: ResealBlockers = {
    unreadable: [],
    damaged: found.filter(({ keyless }) => keyless).map(({ id }) => id),
  };
  let done = 0;
  for (const { id, events } of stale) {
    const onReached = (seq: number): void => onProgress?.({ done: done + Math.min(seq, events), total });
    try {
      for (const event of await resealConversation(account, id, { onReached, signal })) blockers.unreadable.push(event);
    } catch (error) {
      if (hasCode(error, "history_tampered", "upgrade_needed")) blockers.damaged.push(id);
      // Deleted meanwhile, or another device got there first. The next pass sees what is left.
      else if (!hasCode(error, "conversation_expired", "key_exists", "log_stale")) throw error;
    }
    onReached(events);
    done += events;
  }
  return blockers;
}
